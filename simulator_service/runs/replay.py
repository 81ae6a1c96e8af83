"""Seeds. Models take none, so a seeded run records their replies, and later ones copy them."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, replace

import sqlalchemy as sa
from pydantic import TypeAdapter

from service_kit.models.prompt import OnText, Prompt, Reply
from simulator_service.agents.chat import Think, tool_call
from simulator_service.customer.facts import spoken
from simulator_service.customer.protocol import Improviser
from simulator_service.runs.patience import patiently
from simulator_service.runs.redaction import Redactor
from simulator_service.runs.store import Attempt, Record, RunStore, digest_of
from simulator_service.runs.tables import replies, runs
from sparring.contract.to_json import to_dict
from sparring.v1.judge_service_pb2 import ScoreRequest
from sparring.v1.practice_service_pb2 import TurnResponse
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.score_pb2 import Score
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Entry
from sparring.v1.usage_pb2 import Usage


class Replay:
    """A reply is masked before it is recorded, and the run that records it goes on with that.

    It belongs to that run alone. Copies record nothing, so deleting the run ends its replay.
    """

    def __init__(self, store: RunStore, attempt: Attempt, record: Record) -> None:
        self.copied = False
        self._database = store.database
        self._attempt = attempt
        self._record = record
        self._redact = Redactor(record.scenario)

    def improvising(self, improviser: Improviser) -> Improviser:
        return _RecordedImproviser(self, improviser, self._redact)

    def thinking(self, think: Think) -> Think:
        codec = TypeAdapter(Reply)

        async def recorded(prompt: Prompt) -> Reply:
            async def ask() -> bytes:
                return codec.dump_json(self._masked(prompt, await think(prompt)))

            return codec.validate_json(await self.once("agent", asdict(prompt), ask))

        return recorded

    async def score(self, request: ScoreRequest, judge: Callable[[], Awaitable[Score]]) -> Score:
        paid = Usage(cost_cents=0)

        async def ask() -> bytes:
            score = await judge()
            paid.CopyFrom(score.usage)
            return score.SerializeToString()

        score = Score.FromString(await self.once("judge", to_dict(request), ask))
        score.usage.CopyFrom(paid)
        return score

    def _masked(self, prompt: Prompt, reply: Reply) -> Reply:
        heard = Entry(role=ROLE_CUSTOMER, content=" ".join(prompt.messages[-1].parts))
        calls = map(tool_call, reply.tool_uses)
        written = [
            Entry(role=ROLE_AGENT, content=reply.text, tool_calls=calls),
            *(Entry(role=ROLE_AGENT, content=block.get("thinking", "")) for block in reply.blocks),
        ]
        if (masked := self._redact([heard, *written])[1:]) == written:
            return reply
        uses = zip(reply.tool_uses, masked[0].tool_calls, strict=True)
        return Reply(
            masked[0].content, [replace(use, arguments=to_dict(c.arguments)) for use, c in uses]
        )

    async def once(self, kind: str, request: object, ask: Callable[[], Awaitable[bytes]]) -> bytes:
        """When two runs ask at once, the first answer to be recorded is used by both."""
        key = digest_of([self._record.workspace, self._record.run.seed, kind, request])
        query = sa.select(replies.c.run_id, replies.c.reply).where(replies.c.key == key)
        found = await patiently(lambda: self._database.read(lambda c: c.execute(query).first()))
        if not found:
            reply = await ask()
            row = sa.select(sa.literal(key), runs.c.id, sa.literal(reply, replies.c.reply.type))
            row = row.where(self._attempt.holds).with_for_update(read=True, key_share=True)
            insert = self._database.insert(replies).from_select(replies.c, row)

            def record(connection: sa.Connection) -> sa.Row[str, bytes] | None:
                connection.execute(insert.on_conflict_do_nothing())
                return connection.execute(query).first()

            if not (found := await patiently(lambda: self._database.write(record))):
                return reply
        self.copied |= found.run_id != self._attempt.run_id
        return bytes(found.reply)


class _RecordedImproviser:
    def __init__(self, replay: Replay, improviser: Improviser, redact: Redactor) -> None:
        self.model = improviser.model
        self._replay = replay
        self._improviser = improviser
        self._redact = redact

    async def improvise(
        self, scenario: Scenario, transcript: Sequence[Entry], on_text: OnText | None = None
    ) -> TurnResponse:
        async def ask() -> bytes:
            turn = await self._improviser.improvise(scenario, transcript)
            said = Entry(role=ROLE_CUSTOMER, content=turn.message)
            turn.message = self._redact([*transcript[-1:], said])[-1].content
            return turn.SerializeToString()

        request = [self.model, to_dict(scenario), [to_dict(entry) for entry in spoken(transcript)]]
        turn = TurnResponse.FromString(await self._replay.once("customer", request, ask))
        if on_text:
            on_text(turn.message)
        return turn
