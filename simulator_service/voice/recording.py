"""A recording with one speaker on each channel, written down as a transcript."""

import asyncio
import io
import math
from collections.abc import AsyncIterator, Callable, Iterator

import numpy as np
import soundfile
import soxr

from service_kit.embedded.worker import in_worker
from simulator_service.voice.audio import MODEL_RATE, from_floats
from simulator_service.voice.detection import Classifier, Detector, Floats
from simulator_service.voice.recognition import MURMUR, Transcriber
from simulator_service.voice.timeline import Span, timed_entry, turns, utterances
from simulator_service.voice.track import Track
from sparring.contract.errors import Invalid
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Entry

MAX_MINUTES = 90
_RATES = range(8000, 192_001)
_BLOCK_SECONDS = 10
# Two voices have next to nothing in common. One mix, however it is panned, has nearly all.
_MOST_IN_COMMON = 0.5
# What a recorder that streams its output puts for a length that it cannot know yet.
_UNKNOWN_LENGTH = 0x7F000000
_UNKNOWN_FRAMES = 2**63 - 1  # What libsndfile makes of that in a FLAC file.
# Of an MP3 or Ogg file, libsndfile may decode only a part, and say nothing.
_FORMATS = ("WAV", "WAVEX", "FLAC")
_CONVERT = "This is not a whole WAV or FLAC file. `ffmpeg -i FILE call.flac` converts other audio."
_ONE_EACH = "The agent and the customer must each have a channel of their own."


def read_channels(data: bytes) -> tuple[Track, Track]:
    """Left and right. It blocks."""
    if data[:4] == b"RIFF" and len(data) < int.from_bytes(data[4:8], "little") < _UNKNOWN_LENGTH:
        raise Invalid("The recording is cut short: it has less sound than its header says.")
    tracks = Track(MODEL_RATE), Track(MODEL_RATE)
    products = np.zeros((2, 2))
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            _check(file)
            for block in _blocks(file):
                for track, sound in zip(tracks, block.T, strict=True):
                    track.add(from_floats(sound), track.end)
                _check_length(tracks[0].end)
                centred = block - block.mean(axis=0)
                products += centred.T @ centred
    except soundfile.SoundFileError:
        raise Invalid(_CONVERT) from None
    if abs(products[0, 1]) > _MOST_IN_COMMON * np.sqrt(products[0, 0] * products[1, 1]):
        raise Invalid(f"Both channels of the recording hold the same sound. {_ONE_EACH}")
    return tracks


async def transcribe(
    agent: Track, customer: Track, ears: Callable[[], tuple[Classifier, Transcriber]]
) -> AsyncIterator[Entry]:
    """`ears` makes what listens to one speaker. It blocks."""
    classify_agent, agents = await in_worker(ears)
    classify_customer, customers = await in_worker(ears)
    agent_speech = await _speech(agent, classify_agent)
    if not agent_speech:
        raise Invalid("There is no speech on the agent's channel. Is it the other one?")
    customer_speech = await _speech(customer, classify_customer)
    if not customer_speech:
        raise Invalid(f"There is no speech on the customer's channel. {_ONE_EACH}")

    spoken = [(turn, ROLE_AGENT) for turn in turns(agent_speech, utterances(customer_speech))]
    spoken += [(turn, ROLE_CUSTOMER) for turn in turns(customer_speech, utterances(agent_speech))]
    for turn, role in sorted(spoken):
        if role == ROLE_AGENT:
            words = await agents.words(agent, turn, may_miss=MURMUR)
        else:
            # Only the agent is graded, so only its words must all be understood.
            words = await customers.words(customer, turn, may_miss=math.inf)
        yield timed_entry(role, words, turn)


async def _speech(track: Track, classify: Classifier) -> list[Span]:
    detector = Detector(track.rate, classify)
    # The silence past the end closes speech that runs right up to it.
    for start in range(0, int(track.end) + 2, _BLOCK_SECONDS):
        await asyncio.to_thread(detector.feed, track.between(start, start + _BLOCK_SECONDS))
    return detector.speech


def _check(file: soundfile.SoundFile) -> None:
    if file.format not in _FORMATS:
        raise Invalid(_CONVERT)
    if file.channels != 2:
        has = "is mono" if file.channels == 1 else f"has {file.channels} channels"
        raise Invalid(f"The recording {has}, so it does not show who is speaking. {_ONE_EACH}")
    if file.samplerate not in _RATES:
        raise Invalid(f"The recording's rate is {file.samplerate} Hz; it must be 8 to 192 kHz.")
    if file.frames != _UNKNOWN_FRAMES:
        _check_length(file.frames / file.samplerate)


def _check_length(seconds: float) -> None:
    if seconds > MAX_MINUTES * 60:
        raise Invalid(f"The recording is longer than {MAX_MINUTES} minutes.")


def _blocks(file: soundfile.SoundFile) -> Iterator[Floats]:
    resampler = soxr.ResampleStream(file.samplerate, MODEL_RATE, 2)
    size, last = _BLOCK_SECONDS * file.samplerate, False
    while not last:
        block = np.nan_to_num(file.read(size, dtype="float32")).clip(-1, 1)
        last = len(block) < size
        if len(block := resampler.resample_chunk(block, last)):
            yield block
