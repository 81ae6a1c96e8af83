"""IETF vCon: text dialogs, and the transcripts in the analysis of its recordings."""

import base64
from dataclasses import replace
from typing import Any

from sparring.contract.errors import Invalid
from sparring.readers import native, text
from sparring.readers.draft import Call, Draft, Line, Speaker
from sparring.readers.markup import text_of_html
from sparring.readers.values import as_moment, as_text, fields, first, folded, objects, parse_json
from sparring.readers.vendors import amazon_transcribe, assemblyai, azure, deepgram, google_speech

NAME = "a vCon"
_TRANSCRIBERS = (deepgram, amazon_transcribe, assemblyai, azure, google_speech, native)


def matches(data: dict[str, Any]) -> bool:
    return "parties" in data and ("dialog" in data or "analysis" in data)


def read(data: dict[str, Any]) -> Draft:
    parties = [_party(party, index) for index, party in enumerate(objects(data["parties"]))]
    # A recogniser's speaker 0 is whoever spoke first, not party 0, so only names are matched.
    named = {party.name or party.label: party for party in parties}
    named = {name: party for name, party in named.items() if not name.isdigit()}
    dialogs = objects(data.get("dialog", []))
    transcripts: dict[object, dict[str, Any]] = {}
    for analysis in objects(data.get("analysis", [])):
        if as_text(analysis.get("type")).endswith(("transcript", "transcription")):
            of = analysis.get("dialog", 0)
            transcripts.setdefault(of[0] if isinstance(of, list) else of, analysis)

    starts = [as_moment(dialog.get("start")) for dialog in dialogs]
    draft = Draft(id=as_text(data.get("uuid")), started_at=min(filter(None, starts), default=None))
    order = list(enumerate(dialogs or [{"type": "recording"}]))
    if starts and None not in starts:
        order.sort(key=lambda pair: starts[pair[0]] or 0)
    for index, dialog in order:
        kind = folded(dialog["type"])
        if kind == "text":
            draft.say(parties[_originator(dialog)], _message(dialog))
        elif index in transcripts:
            draft.lines += _transcribed(transcripts[index], named)
        elif kind not in ("transfer", "incomplete", "recordingset"):
            raise Invalid(f"dialog {index} is a recording with no transcript in `analysis`")
    return draft


def _party(party: dict[str, Any], index: int) -> Speaker:
    role = (fields(party.get("meta", {})) | party).get("role")
    name = party.get("name") or party.get("tel") or party.get("mailto")
    return Speaker.called(role or name or index, name if role else None)


def _originator(dialog: dict[str, Any]) -> int:
    """The first party, unless another is named."""
    who = first(dialog, "originator", "parties")
    index = who[0] if isinstance(who, list) else who
    if not isinstance(index, int) or index < 0:
        raise Invalid("has a text dialog that does not say which party wrote it")
    return index


def _body(item: dict[str, Any]) -> Any:
    if "body" not in item:
        raise Invalid("keeps its text at a URL, which is never fetched; put it inline as `body`")
    body = item["body"]
    if item.get("encoding") == "base64url":
        return base64.urlsafe_b64decode(body + "==").decode()
    return body


def _message(dialog: dict[str, Any]) -> str:
    kind, body = as_text(first(dialog, "mediatype", "mimetype")), as_text(_body(dialog))
    if kind.startswith(("multipart/", "message/")):
        import email.policy

        has_headers = kind.startswith("message/") or not body.lstrip().startswith("--")
        source = body if has_headers else f"Content-Type: {kind}\n\n{body}"
        mail = email.message_from_bytes(source.encode(), policy=email.policy.default)
        part: Any = mail.get_body(("plain", "html"))
        kind, body = part.get_content_type(), part.get_content()
    return text_of_html(body) if kind.startswith("text/html") else body


def _transcribed(analysis: dict[str, Any], named: dict[str, Speaker]) -> list[Line | Call]:
    body = _body(analysis)
    if isinstance(body, str) and analysis.get("encoding") in ("json", "base64url"):
        body = parse_json(body) if body.lstrip().startswith(("{", "[")) else body
    if isinstance(body, str):
        lines = text.read(body).lines
    else:
        record = fields({"transcript": body} if isinstance(body, list) else body)
        reader = next((each for each in _TRANSCRIBERS if each.matches(record)), native)
        lines = reader.read(record).lines
    return [
        replace(line, speaker=named.get(line.speaker.label, line.speaker))
        if isinstance(line, Line)
        else line
        for line in lines
    ]
