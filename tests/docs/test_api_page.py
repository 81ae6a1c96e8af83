"""The tables of docs/api.md say what the code does."""

from inspect import getmembers, isclass
from pathlib import Path

from service_kit.access.roles import ROLES, SCOPES
from sparring.contract import errors
from sparring.contract.errors import SparringError

PAGE = Path(__file__).parents[2] / "docs" / "api.md"


def table(first_heading):
    text = next(
        part for part in PAGE.read_text().split("\n\n") if part.startswith(f"| {first_heading}")
    )
    head, _, *rows = ([cell.strip(" `") for cell in row.split("|")] for row in text.splitlines())
    return [dict(zip(head, row, strict=True)) for row in rows]


def test_the_scopes_and_roles_are_the_real_ones():
    rows = table("Scope")
    assert {row["Scope"] for row in rows} == SCOPES
    shown = {role: {row["Scope"] for row in rows if row.get(role, "all")} for role in ROLES}
    assert shown == ROLES


def test_the_errors_are_the_real_ones():
    shown = {(row["code` or `reason"], int(row["HTTP"]), row["gRPC"]) for row in table("`code`")}
    kinds = [kind for _, kind in getmembers(errors, isclass) if issubclass(kind, SparringError)]
    assert shown == {(kind.reason, kind.http_status, kind.grpc_status) for kind in kinds}
