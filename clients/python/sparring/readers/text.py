"""Plain text and Markdown: `Agent: Hello`, with or without times, bold, a title or a header."""

import re

from sparring.contract.errors import Invalid, quoted
from sparring.readers.draft import Draft, Line, Speaker
from sparring.readers.labels import is_field, labelled, names_a_speaker, speakers_among

MAX_LINES = 100_000
# Terminal colours and zero-width marks, which would hide the label behind them.
_UNSEEN = re.compile(r"\x1b\[[\d;]{0,30}m|[\u200b\u200e\u200f\ufeff]")
_TAG = re.compile(r"</?(b|i|em|strong|p|div|span)( [^<>]{0,200})?>|<br ?/?>")
_RULE = re.compile(r"[-=*_~]{3,}|```\w*")
# Where a transcript that lost its line breaks had them.
_RUN_ON = re.compile(r" (?=(?:Agent|Customer|AGENT|CUSTOMER): )")
_GREETING = r"(?i:hi|hello|hey|yes|no|ok|okay|thanks?|good|sure|welcome)\b"
_PERSON = re.compile(rf"(?!{_GREETING})[A-Z][\w'’.-]*( [A-Z(#\d][\w'’.()-]*){{0,4}}(?<![.])")
_HEADING = re.compile(
    r"\W{0,20}(conversation|call|chat|dialog(ue)?|transcript)"
    r"( #?\d+| id:\W{1,4}[\w-]{1,64})\W{0,20}",
    re.I,
)
_AFTERWORD = re.compile(
    r"[#*\s]{0,9}(call )?(summary|notes|analysis|disposition|action items)\**(:|$)"
    r"|Transcribed by ",
    re.I,
)
# What a chat or meeting tool says, as in "(10:02:04 AM) *** Dana has rated the chat Good ***".
_NOTICE = re.compile(
    r"[\[(][^\])]{4,40}[\])] \*\*\* .* \*\*\*|[^:]{1,60} (started|stopped) transcription"
    r"|[\[(][^\])]{4,40}[\])][^:]{1,60} (joined|left) the (chat|conversation)\W{0,9}"
)
_ABOUT_THE_CALL = re.compile(r"(call |chat )?(date|time|duration|id|channel|queue|started)", re.I)


def lines_of(text: str) -> list[str]:
    lines = re.split(r"\r\n|\r|\n", _UNSEEN.sub("", text), maxsplit=MAX_LINES)
    if len(lines) > MAX_LINES:
        raise Invalid(f"has more than {MAX_LINES:,} lines")
    return lines


def read(text: str) -> Draft:
    lines = lines_of(_TAG.sub("", text).strip("\r\n"))
    if len(lines) == 1:
        lines = lines_of(_RUN_ON.sub("\n", lines[0]))
    lines = ["" if _RULE.fullmatch(line.strip()) else line for line in lines]
    notices = [line for line in lines if _is_notice(line)]
    lines = [line for line in lines if not _is_notice(line)]
    if len(headings := {line for line in lines if _HEADING.fullmatch(line)}) > 1:
        raise Invalid(
            f"holds several conversations, such as {quoted(min(headings))}; "
            "save each as its own file"
        )
    header = _header_length(lines)
    labels = [None] * header + [labelled(line) for line in lines[header:]]
    speakers = speakers_among(filter(None, labels))
    turns = [(index, label) for index, label in enumerate(labels) if label and label in speakers]
    if not turns:
        raise Invalid('is not a transcript: no line starts with a speaker, as in "Agent: Hello"')

    draft = Draft()
    if notices:
        draft.notes.append(f"Left out notices, from {quoted(notices[0])}.")
    starts = [index for index, _ in turns]
    end = _afterword(lines, starts[-1])
    for (start, label), stop in zip(turns, [*starts[1:], end], strict=True):
        said = [label.text, *map(str.strip, lines[start + 1 : stop])]
        draft.say(Speaker.called(label.name), "\n".join(said))

    for place, skipped in (
        ("above the first", lines[: starts[0]]),
        ("below the last", lines[end:]),
    ):
        if opening := next(filter(str.strip, skipped), None):
            draft.notes.append(f"Left out what is {place} speaker, from {quoted(opening)}.")
    quotations = (label for label in labels if label and label not in speakers)
    if any(label.is_indented and names_a_speaker(label.name) for label in quotations):
        draft.notes.append("Read an indented speaker's label as part of the message above it.")
    if any(_RUN_ON.search(said.text) for said in draft.lines if isinstance(said, Line)):
        draft.notes.append("Read a speaker's label in the middle of a line as part of its message.")
    return draft


def _is_notice(line: str) -> bool:
    return bool(_NOTICE.fullmatch(line.strip()))


def _header_length(lines: list[str]) -> int:
    """A header such as `Date: 3 May`, `Agent: Sam Okafor` describes the call; nobody said it."""
    end, in_fields, has_names = 0, False, False
    for index, line in enumerate(lines):
        label = labelled(line)
        if label and is_field(label.name):
            # "Order number: 12" under "Customer: Help" is a part of that message.
            if has_names and not end and not _ABOUT_THE_CALL.fullmatch(label.name):
                return 0
            end, in_fields = index + 1, True
        elif label and not _PERSON.fullmatch(label.text):
            return end
        elif label:
            has_names = True
        elif in_fields and not line.strip():
            end, in_fields = index, False
    return 0


def _afterword(lines: list[str], last_turn: int) -> int:
    """Where a summary or notes begin, which would otherwise count as the last speaker's words."""
    for index in range(last_turn + 2, len(lines)):
        if not lines[index - 1].strip() and _AFTERWORD.match(lines[index]):
            return index
    return len(lines)
