import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator_service.voice.detection import Detector
from simulator_service.voice.timeline import CutIn, Span, Timeline, turns
from simulator_service.voice.track import Track
from sparring.contract.to_json import to_dict
from tests.voice.tones import by_loudness, silence, tone


def timeline(lines, speech, **more):
    lines, speech = [Span(*each) for each in lines], [Span(*each) for each in speech]
    heard = {Span(turn[0].start, turn[-1].end): "agent" for turn in turns(speech, lines)}
    return Timeline(dict.fromkeys(lines, "customer"), heard, speech, **more)


def test_delay_and_overlap_worked_by_hand():
    call = timeline(lines=[(2, 4), (9, 12)], speech=[(0.5, 1), (4.75, 6), (6.5, 7), (11.5, 14)])
    assert [to_dict(turn) for turn in call.voice_turns()] == [
        {"entry": 1, "overlapSeconds": 0},
        {"entry": 3, "responseDelaySeconds": 0.75, "overlapSeconds": 0},
        {"entry": 5, "responseDelaySeconds": -0.5, "overlapSeconds": 0.5},
    ]


@pytest.mark.parametrize(
    ("stall", "measured"), [((4.2, 4.4), False), ((4.2, 4.25), True), ((6, 9), True)]
)
def test_only_a_long_stall_during_the_wait_voids_a_delay(stall, measured):
    (turn,) = timeline([(2, 4)], [(5, 6)], stalls=[Span(*stall)]).voice_turns()
    assert turn.HasField("response_delay_seconds") == measured


@pytest.mark.parametrize(
    ("speech", "sent_until", "clears", "yielded"),
    [
        pytest.param([(3, 5.4), (9, 10)], 5.1, [], True, id="stops sending"),
        pytest.param([(3, 5.4), (9, 10)], 20, [5.4], True, id="clears"),
        pytest.param([(3, 7), (9, 10)], 20, [7], False, id="stops too late"),
        pytest.param([(3, 12)], 12, [], False, id="talks through"),
        pytest.param([(3, 5.4), (6.4, 12)], 5.1, [], False, id="only draws breath"),
        pytest.param([(3, 5.4), (9, 10)], 5.5, [], None, id="had finished anyway"),
    ],
)
def test_yielding_is_stopping_soon_because_of_the_customer(speech, sent_until, clears, yielded):
    cut_ins = [CutIn(Span(5, 8), sent_until)]
    call = timeline([(1, 2), (5, 8)], speech, cut_ins=cut_ins, clears=clears)
    assert to_dict(call.voice_turns()[0]).get("yielded") is yielded


def apart(gaps):
    edges = np.cumsum(gaps).tolist()
    return list(map(Span, edges[::2], edges[1::2]))


spans = st.lists(st.floats(0.05, 3), max_size=20).map(apart)


@given(spans, spans)
def test_no_speech_is_lost_and_no_overlap_is_counted_twice(lines, speech):
    assert [span for turn in turns(speech, lines) for span in turn] == speech
    call = timeline(lines, speech)
    both = sum(line.shared(span) for line in lines for span in speech)
    assert sum(turn.overlap_seconds for turn in call.voice_turns()) == pytest.approx(both, abs=0.01)
    starts = [entry.start_seconds for entry in call.transcript()]
    assert starts == sorted(starts)


def test_audio_that_comes_all_at_once_plays_in_turn():
    track = Track(16_000)
    assert [track.add(tone(1), at) for at in (2, 2, 9)] == [(2, 3), (3, 4), (9, 10)]


def test_a_frame_that_is_a_little_late_leaves_no_click_but_a_word_after_silence_is_not_moved():
    track = Track(16_000)
    track.add(tone(1)[:8000], 0)
    assert track.add(silence(0.5), 0.53).start == 0.5
    assert track.add(tone(1), 1.03).start == 1.03


def test_a_first_word_that_the_model_misses_is_kept_and_an_earlier_click_is_not():
    faint = tone(0.4) // 10
    sound = [silence(1), faint[:200], silence(0.4), faint, silence(0.1), tone(0.5), silence(1)]
    detector = Detector(16_000, by_loudness)
    detector.feed(np.concatenate(sound))
    assert detector.speech == [pytest.approx((1.41, 2.41), abs=0.02)]


@given(st.floats(0, 2), st.sampled_from([8000, 11_025, 16_000, 48_000]), st.integers(100, 9000))
def test_the_edges_of_speech_are_found_at_any_rate_however_it_is_fed(start, rate, size):
    sound = np.concatenate([silence(start, rate), tone(0.5, rate=rate), silence(0.8, rate)])
    detector = Detector(rate, by_loudness)
    for at in range(0, len(sound), size):
        detector.feed(sound[at : at + size])
    assert detector.speech == [pytest.approx((start, start + 0.5), abs=0.02)]
