import pytest

from tests.readers.reading import conversation, refusal, said


@pytest.fixture(params=["vtt", "srt"])
def cues(request, saved):
    def save(*texts):
        mark, top = (".", "WEBVTT\n\n") if request.param == "vtt" else (",", "")
        blocks = [
            f"{n}\n00:00:0{n}{mark}000 --> 00:00:0{n}{mark}900\n{text}\n"
            for n, text in enumerate(texts, 1)
        ]
        return saved(f"call.{request.param}", top + "\n".join(blocks))

    return save


@pytest.mark.parametrize(
    "layout",
    ["{}: {}", "<v {}>{}", "<v.loud {}>{}</v>", "[{}] {}", "[{}]\n{}", ">> {}: {}", "- {}: {}"],
)
def test_a_sentence_cut_across_cues_is_whole(cues, layout):
    parts = [("Speaker 0", "I cannot"), ("Speaker 0", "refund it."), ("Speaker 1", "Why?")]
    found = conversation(cues(*(layout.format(*part) for part in parts)), "speaker 0")
    assert said(found) == [("agent", "I cannot refund it."), ("customer", "Why?")]
    assert (found.transcript[0].start_seconds, found.transcript[0].end_seconds) == (1, 2.9)


@pytest.mark.parametrize("both", ["<v Sam>Yes?</v> <v Dana>No.", "- Sam: Yes?\n- Dana: No."])
def test_two_speakers_may_share_a_cue(cues, both):
    assert said(conversation(cues(both), "Sam")) == [("agent", "Yes?"), ("customer", "No.")]


def test_markup_goes_and_other_angle_brackets_stay(cues):
    path = cues("Sam: <i>Q&amp;A</i> <sam@example.com>", "dana lee: One thing: 1 < 2\nSo: no.")
    assert said(conversation(path, "Sam")) == [
        ("agent", "Q&A <sam@example.com>"),
        ("customer", "One thing: 1 < 2 So: no."),
    ]


def test_a_cue_with_no_name_goes_on_with_a_note(cues):
    found = conversation(
        cues("[music]", "Sam: Well,", "here is the thing: no.", "Dana: Oh."), "Sam"
    )
    assert said(found)[0] == ("agent", "Well, here is the thing: no.")
    assert "no name" in found.notes[0]


def test_a_new_speaker_with_no_name_is_refused(cues):
    assert "does not name" in refusal(cues("Sam: Hi.", ">> Hello.", "Dana: Oh."), "Sam")


def test_captions_without_speakers_are_refused(cues):
    assert "does not say who said 'Hello." in refusal(cues("Hello.", "Hi."), "Sam")


@pytest.mark.parametrize(
    "damage", [("00:00:02", "00:00:xx"), ("00:00:02", "O:00:02"), ("-->", "->")]
)
def test_a_cue_is_never_lost_to_a_bad_time(cues, damage):
    path = cues("Sam: Hi.", "Dana: Oh.", "Sam: Bye.", "Dana: Bye.")
    head, _, rest = path.read_text().partition("Sam: Hi.")
    path.write_text(head + "Sam: Hi." + rest.replace(*damage, 1))
    assert "cue" in refusal(path, "Sam")


@pytest.mark.parametrize("tag", ["<v >", "<v>"])
def test_a_voice_with_no_name_is_not_the_speaker_before_it(saved, tag):
    text = f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v Sam>Hi\n\n00:03.000 --> 00:04.000\n{tag}Sorry\n"
    assert said(conversation(saved("c.vtt", text), "Sam")) == [
        ("agent", "Hi"),
        ("customer", "Sorry"),
    ]


def test_a_cue_with_no_words_is_passed_over(cues):
    found = conversation(cues("Sam: Hi.", "", "Dana: Oh."), "Sam")
    assert said(found) == [("agent", "Hi."), ("customer", "Oh.")]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_first_cue_with_a_bad_time_is_not_taken_for_the_header(saved, gap):
    rest = "00:03.000 --> 00:04.000\nDana: Oh.\n\n00:05.000 --> 00:06.000\nSam: Bye.\n"
    text = f"WEBVTT{gap}00:01.000 -> 00:02.000\nSam: Hi.\n\n{rest}"
    assert "cue" in refusal(saved("c.vtt", text), "Sam")


def test_colours_are_no_part_of_the_words(cues):
    path = cues('<font color="#ff0000">Sam: Hi.</font>', "<FONT color=blue>Dana:</FONT> Oh.")
    assert said(conversation(path, "Sam")) == [("agent", "Hi."), ("customer", "Oh.")]
