"""The simulator's line to the judge. It has no scoring code of its own."""

from collections.abc import Awaitable, Callable, Sequence
from types import ModuleType, SimpleNamespace
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from service_kit.context import current_call
from service_kit.serving.endpoint import Service, handler_name
from service_kit.telemetry import trace_headers
from sparring.contract.connection import REQUEST_ID_HEADER, WORKSPACE_HEADER
from sparring.contract.errors import Forbidden, JudgeUnavailable, Unauthenticated, Unavailable
from sparring.contract.status import from_rpc_error
from sparring.v1.judge_service_pb2 import JudgeModel, ListJudgeModelsRequest, ScoreRequest
from sparring.v1.judge_service_pb2_grpc import JudgeServiceStub
from sparring.v1.score_pb2 import Score


class Judge:
    def __init__(self, channel: grpc.aio.Channel, token: str | None) -> None:
        self._channel = channel
        self._stub = JudgeServiceStub(channel)
        self._token = token and token.strip()

    async def score(self, request: ScoreRequest) -> Score:
        score: Score = await self._as_service(self._stub.Score, request)
        return score

    async def models(self) -> Sequence[JudgeModel]:
        """The judge's supported list, the default first. It fails if the judge could not score."""
        listed = await self._as_service(self._stub.ListJudgeModels, ListJudgeModelsRequest())
        return list(listed.models)

    def relay(self, contract: ModuleType) -> Service:
        """One of the judge's services on the simulator's ports, so that callers need one address.

        Calls go on under the caller's own key, never the simulator's.
        """
        (descriptor,) = contract.DESCRIPTOR.services_by_name.values()
        handlers = {handler_name(method): self._relayed(method) for method in descriptor.methods}
        return Service(descriptor, SimpleNamespace(**handlers), relayed=True)

    def _relayed(self, method: MethodDescriptor) -> Callable[[Message], Awaitable[Any]]:
        rpc: Any = self._channel.unary_unary(
            f"/{method.containing_service.full_name}/{method.name}",
            request_serializer=GetMessageClass(method.input_type).SerializeToString,
            response_deserializer=GetMessageClass(method.output_type).FromString,
        )
        return lambda request: _call(rpc, request, ("authorization", current_call().authorization))

    async def _as_service(self, rpc: Any, request: Message) -> Any:
        if not self._token:
            raise JudgeUnavailable("The simulator has no key for the judge. Set JUDGE_API_TOKEN.")
        workspace = (WORKSPACE_HEADER, current_call().caller.workspace)
        try:
            return await _call(rpc, request, ("authorization", f"Bearer {self._token}"), workspace)
        except (Unauthenticated, Forbidden):
            raise JudgeUnavailable("The judge refuses the simulator's JUDGE_API_TOKEN.") from None


async def _call(rpc: Any, request: Message, *headers: tuple[str, str]) -> Any:
    call = current_call()
    metadata = (*headers, (REQUEST_ID_HEADER, call.request_id), *trace_headers())
    try:
        return await rpc(request, metadata=metadata, timeout=call.seconds_left())
    except grpc.aio.AioRpcError as failure:
        if failure.code() == grpc.StatusCode.UNIMPLEMENTED:
            raise JudgeUnavailable("What answers at JUDGE_API_BASE_URL is no judge.") from None
        error = from_rpc_error(failure)
    if isinstance(error, Unavailable):
        raise JudgeUnavailable("The judge, or its database, cannot be reached.", retry_after=1)
    raise error
