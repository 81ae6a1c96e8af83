"""`WorkspaceService`."""

from service_kit.access.ledger import Ledger
from service_kit.context import current_call
from sparring.v1.workspace_service_pb2 import (
    Caller,
    GetCallerRequest,
    GetUsageRequest,
    GetUsageResponse,
)


class WorkspaceService:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    async def get_caller(self, _request: GetCallerRequest) -> Caller:
        return current_call().caller

    async def get_usage(self, request: GetUsageRequest) -> GetUsageResponse:
        return await self._ledger.report(current_call().caller.workspace, request.days)
