"""A role is a named set of scopes. Each method's proto says which scope it needs."""

from collections.abc import Iterable

from sparring.v1.workspace_service_pb2 import Caller

JUDGE = "sales:simulations:judge"
MANAGE_RUNS = "sales:runs:manage"

_MEMBER = {"sales:practice", "sales:runs:read", "sales:runs:write"}
_STAFF = _MEMBER | {JUDGE, "sales:usage:read"}
_MANAGER = _STAFF | {MANAGE_RUNS, "sales:calls:read", "sales:calls:write"}
_DEVELOPER = _STAFF | {"sales:agents:write", "sales:simulations:run"}

SCOPES = _MANAGER | _DEVELOPER
ROLES = {
    "member": _MEMBER,
    "manager": _MANAGER,
    "developer": _DEVELOPER,
    "admin": SCOPES,
    "owner": SCOPES,
}


def holder(workspace: str, name: str, role: str = "", scopes: Iterable[str] = ()) -> Caller:
    held = ROLES.get(role, set()).union(scopes)
    return Caller(workspace=workspace, name=name, role=role, scopes=sorted(held))


def is_service(caller: Caller) -> bool:
    """The simulator's key at the judge. It names the workspace that it acts for."""
    return list(caller.scopes) == [JUDGE]
