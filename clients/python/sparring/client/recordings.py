"""Having a call's recording written down. The simulator does the listening, and keeps nothing."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

import grpc

from sparring.contract.errors import Invalid
from sparring.v1.recording_service_pb2 import SIDE_LEFT, SIDE_RIGHT, TranscribeRecordingRequest
from sparring.v1.recording_service_pb2_grpc import RecordingServiceStub
from sparring.v1.transcript_pb2 import Entry

# The service reads the first two, and tells how to convert the others.
_SUFFIXES = (".wav", ".flac", ".mp3", ".m4a", ".ogg", ".opus")
_SIDES = {"left": SIDE_LEFT, "right": SIDE_RIGHT}
_PIECE_BYTES = 2**20


def is_recording(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


async def transcribe(channel: grpc.aio.Channel, path: Path, agent: str | None) -> list[Entry]:
    """`agent` is the agent's channel: `left` or `right`."""
    if not (side := _SIDES.get((agent or "").strip().lower())):
        raise Invalid("Say which channel of the recording is the agent: --agent left or right.")
    try:
        file = await asyncio.to_thread(path.open, "rb")
    except OSError as error:
        raise Invalid(f"The recording cannot be read: {error.strerror}.") from None

    async def pieces() -> AsyncIterator[TranscribeRecordingRequest]:
        yield TranscribeRecordingRequest(agent_side=side)
        while data := await asyncio.to_thread(file.read, _PIECE_BYTES):
            yield TranscribeRecordingRequest(data=data)

    with file:
        responses = RecordingServiceStub(channel).TranscribeRecording(pieces())
        return [response.entry async for response in responses]
