"""`RecordingService`. It keeps nothing: the sound stays in memory, for the length of the call."""

import asyncio
import io
from collections.abc import AsyncIterator
from functools import partial
from importlib import import_module

from simulator_service.voice.phone import require_voice
from simulator_service.voice.settings import VoiceSettings
from sparring.contract.errors import DeadlineExceeded, Invalid
from sparring.v1.recording_service_pb2 import (
    SIDE_LEFT,
    TranscribeRecordingRequest,
    TranscribeRecordingResponse,
)

MAX_BYTES = 256 * 2**20
_UPLOAD_SECONDS = 300
# Each holds its whole recording in memory, and they share one recogniser.
_AT_ONCE = 2


class RecordingService:
    def __init__(self, settings: VoiceSettings) -> None:
        self._model = settings.whisper_model
        self._places = asyncio.Semaphore(_AT_ONCE)

    async def transcribe_recording(
        self, requests: AsyncIterator[TranscribeRecordingRequest]
    ) -> AsyncIterator[TranscribeRecordingResponse]:
        first = await anext(requests)
        if not first.agent_side:
            raise Invalid.field("agent_side", "is required in the first message: left or right")
        require_voice()
        await asyncio.to_thread(import_module, "simulator_service.voice.recording")
        from simulator_service.voice.recognition import ears
        from simulator_service.voice.recording import read_channels, transcribe

        async with self._places:
            left, right = await asyncio.to_thread(read_channels, await _whole(first.data, requests))
            agent, customer = (left, right) if first.agent_side == SIDE_LEFT else (right, left)
            async for entry in transcribe(agent, customer, partial(ears, self._model)):
                yield TranscribeRecordingResponse(entry=entry)


async def _whole(first: bytes, rest: AsyncIterator[TranscribeRecordingRequest]) -> bytes:
    file = io.BytesIO()  # Its value, unlike a bytearray's, becomes bytes with no copy.
    file.write(first)
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for request in rest:
                file.write(request.data)
                if file.tell() > MAX_BYTES:
                    raise Invalid("The recording is over 256 MB. FLAC, or 16 kHz, is smaller.")
    except TimeoutError:
        raise DeadlineExceeded("The recording took over 5 minutes to arrive.") from None
    return file.getvalue()
