"""`sparring keys`."""

import json
from datetime import UTC, datetime
from typing import Annotated

import typer

from service_kit.access.keys import Keys
from service_kit.access.roles import ROLES
from sparring.cli.operator.store import key_store
from sparring.cli.output import AsJson, note, print_table

keys = typer.Typer()


@keys.command()
def create(
    workspace: Annotated[
        str,
        typer.Option(envvar="SPARRING_WORKSPACE", help="The workspace that the key belongs to."),
    ] = "default",
    role: Annotated[str, typer.Option(help=f"One of {', '.join(ROLES)}.")] = "",
    scope: Annotated[
        list[str] | None, typer.Option(help="A scope to hold. May be repeated.")
    ] = None,
    name: Annotated[str, typer.Option(help="Who holds the key.")] = "",
    link: Annotated[
        str,
        typer.Option(metavar="URL", help="The studio's address. Also shows a link that signs in."),
    ] = "",
) -> None:
    """Create a key and print it. It cannot be shown again."""
    with key_store() as store:
        key = Keys(store).create(workspace, name, role.lower(), scope or ())
    print(key)
    if link:
        note(f"Sign in at {sign_in_link(link, key)}")


@keys.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """List the keys, without their secrets."""
    with key_store() as store:
        rows = [
            {
                **{name: key[name] for name in ("id", "workspace", "name", "role")},
                "scopes": key["scopes"].split(),
                "createdAt": _utc(key["created_at"]),
                "revokedAt": key["revoked_at"] and _utc(key["revoked_at"]),
            }
            for key in Keys(store).all()
        ]
    if as_json:
        print(json.dumps({"keys": rows}, indent=2))
    else:
        cells = ((row | {"scopes": " ".join(row["scopes"])}).values() for row in rows)
        headers = ("Id", "Workspace", "Name", "Role", "Scopes", "Created", "Revoked")
        print_table(headers, ([cell or "" for cell in row] for row in cells))


@keys.command()
def revoke(key: Annotated[str, typer.Argument(help="The key's id, or the key itself.")]) -> None:
    """Revoke a key. By the time this returns, running services refuse it."""
    with key_store() as store:
        Keys(store).revoke(key)
    note("Revoked.")


def sign_in_link(studio: str, key: str) -> str:
    # A browser never sends the fragment, so the key reaches no server's log.
    return f"{studio.rstrip('/')}/#key={key}"


def _utc(moment: datetime) -> str:
    # SQLite gives back what it was given, which is UTC, but without the zone.
    return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%dT%H:%M:%SZ}"
