"""A deployed agent that implements `AgentService`."""

from collections.abc import Sequence

import grpc

from simulator_service.agents.endpoints import session_headers
from simulator_service.agents.text_agent import MAX_REPLY_BYTES, Session
from simulator_service.conversation import AgentFailed
from sparring.contract.connection import Address
from sparring.v1.agent_pb2 import AgentSpec
from sparring.v1.agent_service_pb2 import RespondResponse
from sparring.v1.agent_service_pb2_grpc import AgentServiceStub
from sparring.v1.transcript_pb2 import Entry, ToolCall

_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_reconnect_backoff_ms", 1000),
)


def open_channel(address: Address) -> grpc.aio.Channel:
    # Without the scheme, gRPC would read a host called `unix` as a socket file.
    target = f"dns:///{str(address).partition('://')[2]}"
    if address.tls:
        return grpc.aio.secure_channel(target, grpc.ssl_channel_credentials(), _OPTIONS)
    return grpc.aio.insecure_channel(target, _OPTIONS)


class GrpcResponder:
    def __init__(self, channel: grpc.aio.Channel, spec: AgentSpec, session: Session) -> None:
        self._stub = AgentServiceStub(channel)
        self._spec = spec
        self._session = session
        self._metadata = tuple(session_headers(spec.grpc.headers, session.id).items())

    async def __call__(
        self, transcript: Sequence[Entry], results: Sequence[ToolCall]
    ) -> RespondResponse:
        request = self._session.request(transcript, results)
        request.prompt, request.model = self._spec.prompt, self._spec.model
        try:
            response: RespondResponse | None = await self._stub.Respond(
                request, metadata=self._metadata
            )
        except grpc.aio.AioRpcError as failure:
            # The details are left out: they may echo the agent's credentials.
            raise AgentFailed(f"The call to the agent failed: {failure.code().name}.") from None
        if response is None:
            raise AgentFailed("The agent's reply is not a RespondResponse.")
        return response
