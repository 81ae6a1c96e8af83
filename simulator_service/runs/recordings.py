"""Voice runs' recordings, on any file system that fsspec knows."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from simulator_service.runs.settings import RunSettings
from sparring.contract.errors import Invalid, NotFound, Unavailable

_PIECE_BYTES = 2**18


class Recordings:
    """Each `start` of a run has its own file, so a superseded one cannot replace another's."""

    def __init__(self, settings: RunSettings) -> None:
        self._url = settings.recordings_url or str(settings.home.expanduser() / "recordings")
        if settings.recordings_url:  # Better to learn of a missing driver now than after a call.
            try:
                self._files = _file_system(self._url)
            except (ImportError, ValueError) as error:
                raise Invalid(f"SPARRING_RECORDINGS_URL: {error}") from None

    async def save(self, run_id: str, start: int, wav: bytes) -> None:
        def write() -> None:
            self._files.makedirs(self._path(run_id), exist_ok=True)
            self._files.pipe_file(self._path(run_id, start), wav)

        with _reaching():
            await asyncio.to_thread(write)

    async def read(self, run_id: str, start: int) -> AsyncGenerator[bytes]:
        with _reaching():
            file = await asyncio.to_thread(lambda: self._files.open(self._path(run_id, start)))
            with file:
                while piece := await asyncio.to_thread(file.read, _PIECE_BYTES):
                    yield piece

    async def remove(self, run_id: str, start: int | None = None) -> None:
        """One recording, or all of a run's."""
        with _reaching(), suppress(FileNotFoundError):
            await asyncio.to_thread(
                lambda: self._files.rm(self._path(run_id, start), recursive=True)
            )

    @cached_property
    def _files(self) -> Any:
        return _file_system(self._url)

    def _path(self, run_id: str, start: int | None = None) -> str:
        folder = f"{self._url.rstrip('/')}/{run_id}"
        return folder if start is None else f"{folder}/{start}.wav"


def _file_system(url: str) -> Any:
    import fsspec  # A slow import that only voice runs need.

    return fsspec.url_to_fs(url)[0]


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise NotFound(
            "The recording is not where this replica looks. "
            "Give every replica the same SPARRING_RECORDINGS_URL."
        ) from None
    except Exception as error:  # Each driver has errors of its own, such as for credentials.
        raise Unavailable("The storage for recordings cannot be reached.") from error
