"""Short ways to state how a file should read."""

from pathlib import Path

from sparring.contract.to_json import to_dict
from sparring.readers import Conversation, Unreadable, read

SAMPLES = Path(__file__).parent / "samples"


def conversation(path, agent=None, **options):
    (result,) = read(path, agent, **options)
    assert isinstance(result, Conversation), result.error.message
    return result


def refusal(path, agent=None, **options):
    (result,) = read(path, agent, **options)
    assert isinstance(result, Unreadable), said(result)
    assert result.error.message.startswith(str(path))
    return result.error.message


def said(found):
    return [(entry["role"], entry["content"]) for entry in map(to_dict, found.transcript)]


def calls(found):
    return [to_dict(entry)["toolCalls"] for entry in found.transcript]
