"""Lists of messages: Sparring's entries, OpenAI's chat and Responses items, Anthropic's blocks.

They share `role` and `content` and are often mixed in one log, so one reader takes them all.
"""

from itertools import groupby
from typing import Any

from sparring.contract.errors import Invalid, quoted
from sparring.readers.draft import PRIVATE_NOTE, Call, Draft, Line, Part, Speaker
from sparring.readers.values import as_flag, as_seconds, as_text, fields, first, folded, objects

ROLE_FIELDS = ("role", "speakerrole", "participantrole", "sendertype", "authortype", "speakertype")
NAME_FIELDS = (
    *("speaker", "speakername", "speakerlabel", "speakerid"),
    *("sender", "sendername", "author", "authorname", "from"),
)
TEXT_FIELDS = ("content", "text", "messagetext", "message", "utterance", "body", "value")
_INSTRUCTIONS = ("system", "developer")
_UNSPOKEN = (
    *("thinking", "redacted_thinking", "reasoning"),
    *("mcp_list_tools", "mcp_approval_request", "mcp_approval_response"),
)
_PRIVATE = ("private", "internal", "note", "privatenote", "internalnote")
_PRIVATE_FLAGS = (*_PRIVATE, *(f"is{name}" for name in _PRIVATE))
_KIND_FIELDS = ("type", "messagetype", "commenttype", "parttype", "kind", "visibility")
_MEDIA = ("image", "audio", "file", "document", "video")


def is_message(item: dict[str, Any]) -> bool:
    has_speaker = first(item, *ROLE_FIELDS, *NAME_FIELDS) is not None
    return has_speaker and any(name in item for name in (*TEXT_FIELDS, "toolcalls"))


def is_private(item: dict[str, Any]) -> bool:
    public = first(item, "public", "ispublic", "commentpublic", "publiccomment")
    return (
        (public not in (None, "") and not as_flag(public))
        or any(as_flag(item[name]) for name in item.keys() & _PRIVATE_FLAGS)
        or any(folded(str(item[name])) in _PRIVATE for name in item.keys() & _KIND_FIELDS)
    )


def speaker_of(item: dict[str, Any]) -> Speaker:
    if is_private(item):
        return PRIVATE_NOTE
    if item.get("role") in _INSTRUCTIONS:
        return Speaker(item["role"], Part.ASIDE)
    name = first(item, *NAME_FIELDS, "name")
    if isinstance(name, dict):
        return Speaker.called(first(fields(name), "role", "type"), fields(name).get("name"))
    return Speaker.called(first(item, *ROLE_FIELDS), name)


def add(draft: Draft, message: dict[str, Any]) -> None:
    role = folded(as_text(message.get("role")))
    content = first(message, *TEXT_FIELDS, "parts", "refusal")
    if (role in _INSTRUCTIONS and not draft.lines) or message.get("type") in _UNSPOKEN:
        return
    if role in ("tool", "function"):
        draft.answer(first(message, "toolcallid", "name"), _result(content))
    elif role or is_message(message) or content is not None:
        _add_speech(draft, message, content)
    elif "type" in message and message["type"] != "message":
        _add_block(draft, message)
    elif message.keys() & {*ROLE_FIELDS, *NAME_FIELDS}:
        _add_speech(draft, message, None)
    else:
        raise Invalid(f"needs a role and content, but has {quoted(', '.join(message), 100)}")


def _add_speech(draft: Draft, message: dict[str, Any], content: object) -> None:
    speaker = speaker_of(message)
    times = first(message, "startseconds", "start"), first(message, "endseconds", "end")
    start, end = map(as_seconds, times)
    if (start, end).count(None) > times.count(None):
        draft.notes.append("Left out times that are not a number of seconds.")
    calls = objects(message.get("toolcalls", []))
    # Our own calls hold their results and precede the words. A model's follow its words.
    own = [call for call in calls if "function" not in call and "id" not in call]
    if content is None and "audio" in message:
        content = fields(message["audio"]).get("transcript", "[audio]")
    if content is None and not calls and "functioncall" not in message:
        _refuse_misnamed_content(message)
        draft.notes.append(f"Left out a message of {speaker} that has no content.")

    draft.lines.append(line := Line(speaker, "", start, end, [own_call(call) for call in own]))
    blocks = [
        (_words(each), each) for each in (content if isinstance(content, list) else [content])
    ]
    for is_speech, run in groupby(blocks, key=lambda pair: pair[0] is not None):
        if not is_speech:
            for _, block in run:
                _add_block(draft, fields(block))
            continue
        if draft.lines[-1] is not line:
            draft.lines.append(line := Line(speaker, ""))
        line.text = "\n".join(filter(None, [line.text, *(words for words, _ in run)]))

    for call in calls:
        if "function" in call or "id" in call:
            add_call(draft, call)
    if "functioncall" in message:
        add_call(draft, fields(message["functioncall"]))


def _refuse_misnamed_content(message: dict[str, Any]) -> None:
    known = {*ROLE_FIELDS, *NAME_FIELDS, "name", "id", "type", "status", "reasoningcontent"}
    if stray := [name for name, value in message.items() if value and name not in known]:
        raise Invalid(f"has no content, but has {quoted(stray[0])}")


def own_call(call: dict[str, Any]) -> Call:
    arguments = first(call, "arguments", "args", "input")
    result = {"error": call["error"]} if call.get("error") else first(call, "result", "output")
    return Call(call.get("name"), arguments, result)


def add_call(draft: Draft, call: dict[str, Any]) -> None:
    """A call in OpenAI's shape, which other vendors use too."""
    made = own_call(call | fields(first(call, "function", "custom") or {}))
    call_id = first(call, "callid", "toolcallid", "id")
    draft.call(call_id, made.name, made.arguments)
    if made.result is not None:
        draft.answer(call_id or made.name, made.result)


def _words(block: object) -> str | None:
    """What a content block says aloud, or None if it is not speech."""
    if not isinstance(block, dict):
        return as_text(block)
    known = fields(block)
    kind = as_text(known.get("type", "text"))
    if kind in ("text", "input_text", "output_text", "refusal"):
        text = known["refusal" if kind == "refusal" else "text"]
        return as_text(text["value"] if isinstance(text, dict) else text)
    media = (as_text(known.get("transcript", f"[{name}]")) for name in _MEDIA if name in kind)
    return None if kind.endswith(("_call", "_result")) else next(media, None)


def _add_block(draft: Draft, block: dict[str, Any]) -> None:
    kind = as_text(block["type"])
    if kind.endswith("tool_result"):
        result = _result(block.get("content", ""))
        draft.answer(block["tooluseid"], {"error": result} if block.get("iserror") else result)
    elif kind.endswith("call_output"):
        draft.answer(block["callid"], _result(block.get("output")))
    elif kind.endswith(("tool_use", "_call")):
        add_call(draft, {"name": kind.removesuffix("_call")} | block)
    elif kind not in _UNSPOKEN:
        raise Invalid(f"has content of an unknown type, {quoted(kind)}")


def _result(content: object) -> object:
    match content:
        case [{"type": "text", "text": text}]:
            return text
    return content
