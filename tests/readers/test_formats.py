"""Every sample holds the same three lines, in another format."""

import json
from datetime import UTC, datetime

import pytest

from sparring.readers import read
from tests.readers.reading import SAMPLES, calls, conversation, refusal, said

SAID = [
    ("agent", "Hello, how can I help?"),
    ("customer", "My parcel is late."),
    ("agent", "It arrives on Friday."),
]
NAMES = sorted(path.name for path in SAMPLES.iterdir())
UNSTATED = {
    "assemblyai_words.json": "A",
    "azure_channels.json": "0",
    "azure_fast.json": "1",
    "deepgram_channels.json": "1",
    "deepgram_words.json": "0",
    "google_speech.json": "1",
    "google_speech_channels.json": "1",
    "named.srt": "Sam",
    "teams.vtt": "Sam",
    "transcribe_channels.json": "ch_1",
    "transcribe_speakers.json": "spk_0",
}
WITH_CALLS = ["anthropic", "openai", "openai_responses", "retell_webhook", "vapi_webhook"]


def sample(name):
    return json.loads((SAMPLES / name).read_text())


@pytest.mark.parametrize("name", NAMES)
def test_every_format_gives_the_same_transcript(name):
    found = conversation(SAMPLES / name, UNSTATED.get(name))
    assert said(found) == SAID
    assert found.tool_calls_visible == (name.removesuffix(".json") in WITH_CALLS)


@pytest.mark.parametrize("name", NAMES)
def test_a_file_saved_on_windows_reads_the_same(name, saved):
    text = "\ufeff" + (SAMPLES / name).read_text().replace("\n", "\r\n") + "\r\n"
    assert said(conversation(saved(name.upper(), text), UNSTATED.get(name))) == SAID


@pytest.mark.parametrize("name", UNSTATED)
def test_the_agent_is_never_guessed(name):
    message = refusal(SAMPLES / name)
    assert "--agent" in message
    assert f"'{UNSTATED[name]}': 'Hello, how can I help?'" in message
    assert "My parcel is late." in message


@pytest.mark.parametrize("name", WITH_CALLS)
def test_a_tool_call_goes_with_the_words_that_follow_it(name):
    track = {"name": "track", "arguments": {"parcel": 7}, "result": "Friday"}
    assert calls(conversation(SAMPLES / f"{name}.json")) == [[], [], [track]]


@pytest.mark.parametrize(
    "name", ["connect_chat", "intercom_webhook", "retell_webhook", "vapi_webhook", "vcon_text"]
)
def test_a_vendors_id_agent_and_time_are_kept(name):
    found = conversation(SAMPLES / f"{name}.json")
    assert (found.id, found.agent_name) == ("c1", "Sam")
    assert found.started_at == datetime(2026, 3, 14, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "name",
    ["azure_channels.json", "azure_fast.json", "contact_lens_voice.json", "vapi_webhook.json"],
)
def test_timing_is_in_seconds(name):
    entry = conversation(SAMPLES / name, UNSTATED.get(name)).transcript[1]
    assert (entry.start_seconds, entry.end_seconds) == (3, 5)


def test_what_is_left_out_is_noted():
    assert conversation(SAMPLES / "intercom_webhook.json").notes == [
        "Left out 1 line of 'bot'.",
        "Left out 1 line of 'private note'.",
    ]


def test_a_list_of_calls_is_many_conversations(saved):
    call = sample("retell_webhook.json")["call"]
    path = saved("calls.json", {"items": [call, call | {"call_id": None}]})
    assert [each.id for each in read(path)] == ["c1", "calls.json#2"]


def test_words_on_two_channels_do_not_cut_each_other_up(saved):
    def channel(*words):
        timed = [{"word": word, "start": start, "end": start + 0.2} for word, start in words]
        return {"alternatives": [{"words": timed}]}

    channels = [channel(("I", 0), ("cannot", 0.4), ("refund.", 0.8)), channel(("Hm.", 0.5))]
    path = saved("call.json", {"results": {"channels": channels}})
    assert said(conversation(path, "0")) == [("agent", "I cannot refund."), ("customer", "Hm.")]


def test_two_speakers_on_one_channel_can_be_told_apart(saved):
    utterances = [
        {"speaker": who, "channel": who[0], "text": who, "start": at, "end": at, "confidence": 1}
        for at, who in enumerate(["1A", "2A", "1B"])
    ]
    path = saved("call.json", {"utterances": utterances})
    assert said(conversation(path, "1")) == [("agent", "1A"), ("customer", "2A"), ("agent", "1B")]
    assert [role for role, _ in said(conversation(path, "1A"))] == ["agent", "customer", "customer"]


@pytest.mark.parametrize(
    ("html", "words"),
    [
        ("<p>One</p><p>Two &amp; <a href='x?a>b'>three</a><br>four</p>", "One\nTwo & three\nfour"),
        ("<style>p {}</style><!-- x <b> -->1 <2 <a and <![x]>so", "1 <2 <a and so"),
        ('<img src="x.png">', "[image]"),
    ],
)
def test_html_gives_the_words_that_a_reader_sees(saved, html, words):
    data = sample("intercom_webhook.json")
    data["data"]["item"]["source"]["body"] = html
    assert said(conversation(saved("chat.json", data)))[0] == ("agent", words)


def test_mono_saved_as_stereo_is_read_by_speaker(saved):
    data = sample("deepgram_words.json")
    data["results"]["channels"] *= 2
    assert said(conversation(saved("call.json", data), "0")) == SAID


def test_words_that_google_repeats_are_read_once(saved):
    data = sample("google_speech.json")["response"]
    words = data["results"][1]["alternatives"][0]["words"]
    data["results"].insert(1, {"alternatives": [{"words": words[:5]}]})
    assert said(conversation(saved("call.json", data), "1")) == SAID


def test_channels_that_cannot_be_interleaved_are_refused(saved):
    data = sample("google_speech_channels.json")
    del data["results"][0]["resultEndTime"]
    assert "lacks the times" in refusal(saved("call.json", data), "1")


def test_one_page_of_a_longer_transcript_is_refused(saved):
    data = sample("connect_chat.json") | {"NextToken": "more"}
    assert "one page" in refusal(saved("chat.json", data))


def test_our_row_may_hold_a_vendors_export(saved):
    row = {"id": "r1", "labels": {"met": True}, "transcript": sample("contact_lens_voice.json")}
    found = conversation(saved("rows.jsonl", row))
    assert (found.id, found.labels, said(found)) == ("r1", {"met": True}, SAID)


def test_speech_without_speakers_is_refused(saved):
    data = {"results": {"channels": [{"alternatives": [{"transcript": "Hello. Hi."}]}]}}
    assert "speaker labels" in refusal(saved("call.json", data), "0")


def test_a_recognisers_speaker_number_is_not_a_vcon_party(saved):
    data = sample("vcon_recording.json")
    data["analysis"][1]["body"] = sample("deepgram_words.json")
    path = saved("call.vcon", data)
    assert "--agent" in refusal(path)
    assert said(conversation(path, "0")) == SAID


def test_a_vcon_email_is_read_without_its_mime_wrapping(saved):
    data = sample("vcon_text.json")
    data["dialog"][1] |= {
        "encoding": "none",
        "mediatype": 'multipart/alternative; boundary="b"',
        "body": "--b\nContent-Type: text/html\n\n<p>My parcel is late.</p>\n--b--\n",
    }
    assert said(conversation(saved("mail.json", data))) == SAID


def test_a_vcon_recording_with_no_transcript_is_refused(saved):
    data = sample("vcon_text.json")
    data["dialog"].append({"type": "recording", "url": "https://example.com/call.wav"})
    assert "no transcript" in refusal(saved("call.json", data))


def test_a_conversation_that_intercom_cut_short_is_refused(saved):
    data = sample("intercom_webhook.json")["data"]["item"]
    parts = data["conversation_parts"]["conversation_parts"] * 100
    data["conversation_parts"] = {"conversation_parts": parts, "total_count": 640}
    assert "500 of its 640" in refusal(saved("chat.json", data))


def test_a_missing_field_is_named(saved):
    data = sample("azure_fast.json")
    del data["phrases"][1]["text"]
    assert "looks like Azure, but lacks the field 'text'" in refusal(saved("call.json", data))


def chat_segment(kind, role, time, **fields):
    return {kind: {"ParticipantRole": role, "Time": {"AbsoluteTime": time}, **fields}}


CHAT_SEGMENTS = [
    chat_segment("Transcript", "AGENT", "2026-03-14T09:30:01.5Z", Content="Thanks."),
    chat_segment("Event", "AGENT", "2026-03-14T09:29:00Z", EventType="participant.joined"),
    chat_segment("Transcript", "CUSTOMER", "2026-03-14T09:30:00Z", Content="A photo:"),
    chat_segment("Attachments", "CUSTOMER", "2026-03-14T09:30:01Z", Attachments=[{}]),
]


def test_contact_lens_chat_segments_are_read_by_time_with_their_attachments(saved):
    found = conversation(saved("c.json", {"Status": "COMPLETED", "Segments": CHAT_SEGMENTS}))
    assert said(found) == [
        ("customer", "A photo:"),
        ("customer", "[attachment]"),
        ("agent", "Thanks."),
    ]


@pytest.mark.parametrize(
    ("mark", "why"),
    [
        ({"Status": "IN_PROGRESS"}, "may lack the end"),
        ({"Status": "FAILED"}, "may lack the end"),
        ({"StreamingEventType": "SEGMENTS"}, "one event of a live stream"),
        ({"EventType": "SEGMENTS"}, "one event of a live stream"),
    ],
)
def test_a_part_of_a_live_analysis_is_not_taken_for_the_whole(saved, mark, why):
    assert why in refusal(saved("c.json", {"Segments": CHAT_SEGMENTS} | mark))


def test_dialogflows_messages_give_their_conversations_id(saved):
    name = "projects/p/locations/global/conversations/c-17/messages/m"
    listed = json.loads((SAMPLES / "google_dialogflow.json").read_text())["messages"]
    path = saved("c.json", {"messages": [each | {"name": name} for each in listed]})
    assert conversation(path).id == "c-17"
