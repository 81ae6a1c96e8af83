"""Google's contact centre: chat logs for Insights, its conversations, Dialogflow's messages."""

from typing import Any

from sparring.contract.errors import Invalid
from sparring.readers.draft import Draft, Part, Speaker
from sparring.readers.values import as_moment, as_text, fields, first, first_item, objects

NAME = "Google Contact Center Insights"
_PARTS = {"ANY_AGENT": Part.AGENT}


def matches(data: dict[str, Any]) -> bool:
    transcript = data.get("transcript")
    return (
        "text" in first_item(data.get("entries"))
        or (isinstance(transcript, dict) and "transcriptsegments" in fields(transcript))
        or {"participantrole", "createtime"} <= first_item(data.get("messages")).keys()
    )


def read(data: dict[str, Any]) -> Draft:
    if "messages" in data and data.get("nextpagetoken"):
        raise Invalid("is one page of a longer transcript; join the pages and drop nextPageToken")
    listed = first(data, "entries", "messages") or fields(data["transcript"])["transcriptsegments"]
    items = objects(listed)
    if "messages" in data:
        items.reverse()  # Dialogflow lists the newest first, also among equal times.
        items.sort(key=_moment)
        # A message's name is its conversation's, and then its own.
        data = {"name": as_text(items[0].get("name")).partition("/messages/")[0]} | data

    about = fields(data.get("conversationinfo", {})) | data
    draft = Draft(
        id=as_text(first(about, "conversationid", "name")).rpartition("/")[2],
        agent_name=as_text(data.get("agentid")),
        started_at=as_moment(data.get("starttime")) or _moment(items[0]),
    )
    call = fields(data.get("callmetadata", {}))
    channels = {call.get("agentchannel"): "AGENT", call.get("customerchannel"): "CUSTOMER"}
    for item in items:
        who = item | fields(item.get("segmentparticipant", {}))
        role = first(who, "role", "participantrole")
        if role in (None, "ROLE_UNSPECIFIED"):
            channel = item.get("channeltag")
            role = channels.get(channel, channel) if channel else who.get("userid")
        draft.say(Speaker.called(role, part=_PARTS.get(role)), first(item, "text", "content"))
    return draft


def _moment(item: dict[str, Any]) -> Any:
    return as_moment(first(item, "starttimestampusec", "messagetime", "sendtime", "createtime"))
