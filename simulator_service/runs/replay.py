"""Seeds. Models take none, so a seeded run records their replies, and later ones copy them."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, replace

import sqlalchemy as sa
from pydantic import TypeAdapter

from service_kit.models.prompt import Prompt, Reply
from simulator_service.agents.chat import Think, tool_call
from simulator_service.conversation import Customer, Line
from simulator_service.runs.patience import patiently
from simulator_service.runs.redaction import Redactor
from simulator_service.runs.store import Attempt, Record, RunStore, digest_of
from simulator_service.runs.tables import replies, runs
from sparring.contract.to_json import to_dict
from sparring.v1.judge_service_pb2 import ScoreRequest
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

    def customer(self, customer: Customer) -> Customer:
        return _RecordedCustomer(self, customer)

    async def line(self, customer: Customer, transcript: Sequence[Entry]) -> Line:
        async def ask() -> bytes:
            line = await customer.speak(transcript)
            said = self._redact([*transcript[-1:], Entry(role=ROLE_CUSTOMER, content=line.text)])
            return json.dumps([said[-1].content, line.stop]).encode()

        # The customer's model sees words alone, so an agent's tool results and timing do not count.
        words = [(entry.role, entry.content) for entry in transcript if entry.content]
        request = [self._record.run.proxy_model, to_dict(self._record.scenario), words]
        return Line(*json.loads(await self._once("customer", request, ask)))

    def thinking(self, think: Think) -> Think:
        codec = TypeAdapter(Reply)

        async def recorded(prompt: Prompt) -> Reply:
            async def ask() -> bytes:
                return codec.dump_json(self._masked(prompt, await think(prompt)))

            return codec.validate_json(await self._once("agent", asdict(prompt), ask))

        return recorded

    async def score(self, request: ScoreRequest, judge: Callable[[], Awaitable[Score]]) -> Score:
        paid = Usage(cost_cents=0)

        async def ask() -> bytes:
            score = await judge()
            paid.CopyFrom(score.usage)
            return score.SerializeToString()

        score = Score.FromString(await self._once("judge", to_dict(request), ask))
        score.usage.CopyFrom(paid)
        return score

    def _masked(self, prompt: Prompt, reply: Reply) -> Reply:
        heard = Entry(role=ROLE_CUSTOMER, content=" ".join(prompt.messages[-1].parts))
        calls = map(tool_call, reply.tool_uses)
        written = [
            Entry(role=ROLE_AGENT, content=reply.text, tool_calls=calls),
            *(Entry(role=ROLE_AGENT, content=block.get("thinking")) for block in reply.blocks),
        ]
        if (masked := self._redact([heard, *written])[1:]) == written:
            return reply
        uses = zip(reply.tool_uses, masked[0].tool_calls, strict=True)
        return Reply(
            masked[0].content, [replace(use, arguments=to_dict(c.arguments)) for use, c in uses]
        )

    async def _once(self, kind: str, request: object, ask: Callable[[], Awaitable[bytes]]) -> bytes:
        """When two runs ask at once, the first answer to be recorded is used by both."""
        key = digest_of([self._record.workspace, self._record.run.seed, kind, request])
        query = sa.select(replies.c.run_id, replies.c.reply).where(replies.c.key == key)
        found = await patiently(lambda: self._database.read(lambda c: c.execute(query).first()))
        if not found:
            reply = await ask()
            row = sa.select(sa.literal(key), runs.c.id, sa.literal(reply, sa.LargeBinary))
            row = row.where(self._attempt.holds).with_for_update(read=True, key_share=True)
            insert = self._database.insert(replies).from_select(replies.c, row)

            def record(connection: sa.Connection) -> sa.Row[str, bytes] | None:
                connection.execute(insert.on_conflict_do_nothing())
                return connection.execute(query).first()

            if not (found := await patiently(lambda: self._database.write(record))):
                return reply
        self.copied |= found.run_id != self._attempt.run_id
        return bytes(found.reply)


class _RecordedCustomer:
    def __init__(self, replay: Replay, customer: Customer) -> None:
        self._replay = replay
        self._customer = customer

    async def speak(self, transcript: Sequence[Entry]) -> Line:
        return await self._replay.line(self._customer, transcript)
