"""Decides who is the agent and who the customer, or says why that cannot be known."""

from sparring.contract.errors import Invalid, quoted
from sparring.readers.draft import Part, Speaker
from sparring.readers.values import folded

_LISTED = 12

FirstLines = dict[Speaker, str]


def cast(speakers: FirstLines, agent: str | None, insist: bool) -> dict[Speaker, str]:
    """Each speaker's role. Speakers who are neither agent nor customer are left out."""
    if not speakers:
        raise Invalid("has nothing that anyone said")
    if len(speakers) == 1:
        raise _refusal("has only one speaker, and a conversation needs two", speakers)

    agents = _chosen(speakers, agent, insist) if agent else _stated(speakers)
    if not agents:
        ask = "name the agent with --agent SPEAKER, or several with commas between"
        raise _refusal(f"does not say {_doubt(speakers)}; {ask}", speakers)

    others = [speaker for speaker in speakers if speaker not in agents]
    customers = _playing(others, Part.CUSTOMER, Part.UNKNOWN) or (
        # `--agent user` turns the file's roles around, as for the log of a simulated customer.
        _playing(others, Part.AGENT, Part.BOT) if agent else []
    )
    if not customers:
        raise _refusal("has only one side of the conversation: no customer speaks", speakers)
    return dict.fromkeys(agents, "agent") | dict.fromkeys(customers, "customer")


def _stated(speakers: FirstLines) -> list[Speaker]:
    """The agents by the file's own word, provided that nobody else could be one."""
    unknown = _playing(speakers, Part.UNKNOWN)
    if len(unknown) > (0 if _playing(speakers, Part.CUSTOMER) else 1):
        return []
    return _playing(speakers, Part.AGENT) or _playing(speakers, Part.BOT)


def _chosen(speakers: FirstLines, agent: str, insist: bool) -> list[Speaker]:
    # A name may hold a comma itself: "Okafor, Sam".
    names = [agent] if _called(speakers, agent) else agent.split(",")
    found = {name: _called(speakers, name) for name in names}
    missing = [name for name in names if not found[name]]
    chosen = [speaker for name in names for speaker in found[name]]
    # One --agent serves a whole folder, where other files may name their one agent themselves.
    if not chosen and not _playing(speakers, Part.UNKNOWN) and len(_stated(speakers)) == 1:
        chosen = _stated(speakers)
    if not chosen or (insist and missing):
        customers = {folded(each.name) for each in _playing(speakers, Part.CUSTOMER) if each.name}
        what = (
            "is the customer here" if folded(missing[0]) in customers else "is not a speaker here"
        )
        raise _refusal(f"--agent {quoted(missing[0].strip())} {what}", speakers)
    return chosen


def _called(speakers: FirstLines, name: str) -> list[Speaker]:
    """Spelling counts only where it tells two speakers apart."""
    if not (name := name.strip()):
        return []
    exactly = [each for each in speakers if name in _names(each)]
    loosely = [each for each in speakers if folded(name) in map(folded, _names(each))]
    stated = [each for each in speakers if name.upper() == each.part.name == "AGENT"]
    return exactly or loosely or stated


def _names(speaker: Speaker) -> tuple[str, ...]:
    """A customer who shares the agent's name is still the customer."""
    return (speaker.label,) if speaker.part is Part.CUSTOMER else (speaker.label, speaker.name)


def _playing(speakers: FirstLines | list[Speaker], *parts: Part) -> list[Speaker]:
    return [speaker for speaker in speakers if speaker.part in parts]


def _doubt(speakers: FirstLines) -> str:
    if _playing(speakers, Part.AGENT, Part.BOT):
        return f"which side {_playing(speakers, Part.UNKNOWN)[0]} is on"
    return "who the agent is"


def _refusal(reason: str, speakers: FirstLines) -> Invalid:
    listed = [f"  {who}: {quoted(line, 160)}" for who, line in list(speakers.items())[:_LISTED]]
    if len(speakers) > _LISTED:
        listed.append(f"  and {len(speakers) - _LISTED:,} more")
    return Invalid("\n".join([f"{reason}. Speakers and their first lines:", *listed]))
