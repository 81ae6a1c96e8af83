"""The scores of unfinished jobs, so that running one again pays only for what is left.

A score quotes its transcript. Each is therefore sealed under a key made from its whole request:
the journal is unreadable without the transcript, and a changed request finds nothing.
"""

import base64
import hashlib
import os
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cryptography.fernet import Fernet
from platformdirs import user_data_path

from sparring.contract.errors import Invalid
from sparring.v1.score_pb2 import Score

_KEPT_SECONDS = 7 * 24 * 3600
_SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS scores (name BLOB PRIMARY KEY, job TEXT, kept_at REAL, sealed BLOB);
"""


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._job = secrets.token_hex(8)

    def recall(self, request: bytes) -> Score | None:
        name, seal = _derive(request)
        adopt = "UPDATE scores SET job = ? WHERE name = ? AND job != ? RETURNING sealed"
        rows = self._database.execute(adopt, (self._job, name, self._job)).fetchall()
        return Score.FromString(seal.decrypt(rows[0][0])) if rows else None

    def keep(self, request: bytes, score: Score) -> None:
        name, seal = _derive(request)
        row = (name, self._job, time.time(), seal.encrypt(score.SerializeToString()))
        self._database.execute("INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?)", row)

    def finish(self) -> None:
        """Nothing is left to do, so the same job run again is judged afresh."""
        self._database.execute("DELETE FROM scores WHERE job = ?", (self._job,))


@contextmanager
def open_journal() -> Iterator[Journal]:
    home = Path(os.environ.get("SPARRING_HOME") or user_data_path("sparring")).expanduser()
    path = home / "unfinished.db"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=30, isolation_level=None)
        database.executescript(_SETUP)
        database.execute("DELETE FROM scores WHERE kept_at < ?", (time.time() - _KEPT_SECONDS,))
    except (OSError, sqlite3.Error) as error:
        raise Invalid(f"{path}: {error}. SPARRING_HOME must be a writable folder.") from None
    with closing(database):
        yield Journal(database)


def _derive(request: bytes) -> tuple[bytes, Fernet]:
    digest = hashlib.sha512(request).digest()
    return digest[:32], Fernet(base64.urlsafe_b64encode(digest[32:]))
