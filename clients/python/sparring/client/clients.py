"""A connection to Sparring. Any generated stub works on its `channel`."""

from collections.abc import Iterable, Sequence
from typing import Self, cast

import grpc

from sparring.client.channels import AsyncChannel, SyncChannel
from sparring.client.practice import AsyncPractice, Practice
from sparring.contract.connection import Address
from sparring.v1.judge_service_pb2 import ScoreRequest
from sparring.v1.judge_service_pb2_grpc import JudgeServiceStub
from sparring.v1.practice_service_pb2 import ListScenariosRequest
from sparring.v1.practice_service_pb2_grpc import PracticeServiceStub
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.score_pb2 import Score
from sparring.v1.transcript_pb2 import Entry


class Client:
    def __init__(self, url: str, key: str) -> None:
        self.channel = cast(grpc.Channel, SyncChannel(Address.parse(url), key))

    def scenarios(self) -> Sequence[Scenario]:
        return PracticeServiceStub(self.channel).ListScenarios(ListScenariosRequest()).scenarios

    def practice(self, scenario: str | Scenario, transcript: Iterable[Entry] = ()) -> Practice:
        """Start on a preset's id or a scenario of your own, or take up an earlier transcript."""
        return Practice(self.channel, scenario, transcript)

    def score(self, request: ScoreRequest) -> Score:
        return JudgeServiceStub(self.channel).Score(request)

    def close(self) -> None:
        self.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient:
    """`Client`, awaited. Make it inside the event loop that uses it."""

    def __init__(self, url: str, key: str) -> None:
        self.channel = cast(grpc.aio.Channel, AsyncChannel(Address.parse(url), key))

    async def scenarios(self) -> Sequence[Scenario]:
        listed = await PracticeServiceStub(self.channel).ListScenarios(ListScenariosRequest())
        return listed.scenarios

    def practice(self, scenario: str | Scenario, transcript: Iterable[Entry] = ()) -> AsyncPractice:
        return AsyncPractice(self.channel, scenario, transcript)

    async def score(self, request: ScoreRequest) -> Score:
        return await JudgeServiceStub(self.channel).Score(request)

    async def close(self) -> None:
        await self.channel.close(None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
