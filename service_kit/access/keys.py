"""API keys. Only their hashes are stored."""

import hashlib
import re
import secrets
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import sqlalchemy as sa

from service_kit.access.roles import ROLES, SCOPES, holder
from service_kit.access.store import keys
from service_kit.storage.database import Database
from sparring.contract.errors import Invalid, NotFound, Unauthenticated, quoted
from sparring.v1.workspace_service_pb2 import Caller

WORKSPACE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_NAME_LENGTH = 200  # As much as a run's `target_id` holds.
_UNWRITABLE = re.compile("[\\x00-\\x1f\\ud800-\\udfff]")
_REMEMBERED_SECONDS = 1.0


class Keys:
    def __init__(self, database: Database, unstored: Mapping[str, Caller] | None = None) -> None:
        """`unstored` keys hold for the life of this process alone."""
        self._database = database
        self._unstored = {_digest(key): caller for key, caller in (unstored or {}).items()}
        self._remembered: dict[str, tuple[float, Caller]] = {}

    def create(self, workspace: str, name: str, role: str = "", scopes: Sequence[str] = ()) -> str:
        """Return the new key. It cannot be read again."""
        _check(workspace, name, role, scopes)
        key_id = secrets.token_hex(4)
        key = f"spr_{key_id}_{secrets.token_hex(24)}"
        row = keys.insert().values(
            id=key_id,
            digest=_digest(key),
            workspace=workspace,
            # A name says whose assessments a key may read, so a nameless key gets its own.
            name=name.strip() or f"key-{key_id}",
            role=role,
            scopes=" ".join(sorted(set(scopes))),
            created_at=datetime.now(UTC),
        )
        with self._database.transaction() as connection:
            connection.execute(row)
        return key

    def all(self) -> Sequence[sa.RowMapping]:
        shown = (column for column in keys.c if column is not keys.c.digest)
        with self._database.transaction(writes=False) as connection:
            return (
                connection.execute(sa.select(*shown).order_by(keys.c.created_at)).mappings().all()
            )

    def revoke(self, key_or_id: str) -> None:
        """Returns once every running service refuses the key."""
        key_or_id = _UNWRITABLE.sub("?", key_or_id.strip())
        named = (keys.c.id == key_or_id) | (keys.c.digest == _digest(key_or_id))
        revoked_at = sa.func.coalesce(keys.c.revoked_at, datetime.now(UTC))
        with self._database.transaction() as connection:
            if not connection.execute(
                keys.update().where(named).values(revoked_at=revoked_at)
            ).rowcount:
                raise NotFound("There is no such key. `sparring keys list` shows their ids.")
        time.sleep(_REMEMBERED_SECONDS)

    async def authenticate(self, authorization: str) -> Caller:
        scheme, _, key = authorization.partition(" ")
        if scheme.lower() != "bearer" or not key.strip():
            raise Unauthenticated("Send an API key as `authorization: Bearer KEY`.")
        digest, now = _digest(key.strip()), time.monotonic()
        if caller := self._unstored.get(digest):
            return caller
        if (known := self._remembered.get(digest)) and now - known[0] < _REMEMBERED_SECONDS:
            return known[1]

        query = sa.select(keys).where(keys.c.digest == digest, keys.c.revoked_at.is_(None))
        row = await self._database.read(lambda connection: connection.execute(query).first())
        if row is None:
            raise Unauthenticated("The API key is unknown or has been revoked.")
        caller = holder(row.workspace, row.name, row.role, row.scopes.split())
        self._remembered[digest] = (now, caller)
        return caller


def _digest(key: str) -> str:
    # Keys are long and random, so a slow hash would add nothing.
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _check(workspace: str, name: str, role: str, scopes: Sequence[str]) -> None:
    if not WORKSPACE_NAME.fullmatch(workspace):
        raise Invalid.field("workspace", "must be up to 64 letters, digits, dots or dashes")
    if len(name) > _NAME_LENGTH or _UNWRITABLE.search(name.strip()):
        raise Invalid.field("name", f"must be one line of up to {_NAME_LENGTH} characters")
    if not role and not scopes:
        raise Invalid("A key needs a role or a scope.")
    if role and role not in ROLES:
        raise Invalid.field("role", f"must be one of {', '.join(ROLES)}, not {quoted(role)}")
    for scope in set(scopes) - SCOPES:
        raise Invalid.field(
            "scope", f"must be one of {', '.join(sorted(SCOPES))}, not {quoted(scope)}"
        )
