"""From the paths that a person names to the conversations in them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from sparring.client.recordings import is_recording
from sparring.contract.errors import Invalid
from sparring.qa.manifest import Listing
from sparring.readers import Conversation, Source, Unreadable, files_in, read
from sparring.readers.files import found_in

Found = Conversation | Unreadable


@dataclass(frozen=True, slots=True)
class Recording(Conversation):
    """It has no transcript until the job has it written down."""

    agent_side: str | None = None


def files_to_score(paths: Sequence[Path], besides: Sequence[Path | None]) -> list[Path]:
    """`besides` are the job's own files, such as its rubric, which a folder may hold too."""
    own = {path.resolve() for path in besides if path}
    files = []
    for file in files_in(paths):
        if file.resolve() not in own:
            files.append(file)
        elif file in paths or isinstance(next(read(file)), Conversation):
            raise Invalid(f"{file} is named both as a transcript and in an option.")
    if not files:
        raise Invalid(f"There are no transcript files in {', '.join(map(str, paths))}.")
    return files


def conversations(
    files: Sequence[Path], speaker: str | None, manifest: Mapping[Path, Listing] | None
) -> Iterator[Found]:
    namesakes: dict[str, Path] = {}
    for file in files:
        folder = _folder_apart(file, namesakes.setdefault(file.name, file))
        if manifest is None:
            yield from _within(folder, _read(file, speaker, insist=len(files) == 1))
        elif listing := manifest.get(file.resolve()):
            found = _read(file, listing.speaker or speaker, insist=bool(listing.speaker))
            yield from _as_listed(_within(folder, found), listing)
        else:
            yield _refused(file, "is not in the manifest")


def count_conversations(files: Sequence[Path]) -> int:
    """A file that cannot be read counts as one, as it does among the results."""
    total = 0
    for file in files:
        try:
            for _ in found_in(file):
                total += 1
        except (Invalid, OSError):
            total += 1
    return total


def _folder_apart(file: Path, first: Path) -> str:
    """What tells a file from the first of its name.

    The first keeps its bare name, so that its call is not stored again once a namesake appears.
    """
    if file == first:
        return ""
    here, there = file.parent.resolve(), first.parent.resolve()
    shared = os.path.commonpath([here.parent, there])
    return f"{here.relative_to(shared).as_posix()}/"


def _within(folder: str, found: Iterator[Found]) -> Iterator[Found]:
    for each in found:
        if isinstance(each, Conversation) and each.id == each.source.name:
            each = replace(each, id=folder + each.id)
        yield each


def _read(file: Path, speaker: str | None, insist: bool) -> Iterator[Found]:
    if is_recording(file):
        return iter([Recording(file.name, Source(file), transcript=[], agent_side=speaker)])
    return read(file, speaker, insist=insist)


def _as_listed(found: Iterator[Found], listing: Listing) -> Iterator[Found]:
    if listing.call_id:
        if len(top := list(islice(found, 2))) > 1:
            yield _refused(listing.file, "holds several calls, so the manifest can give it no id")
            return
        found = iter(top)
    for each in found:
        if isinstance(each, Conversation):
            each = replace(
                each,
                id=listing.call_id or each.id,
                agent_name=listing.agent or each.agent_name,
                started_at=listing.started_at or each.started_at,
                objective=listing.objective or each.objective,
                labels=each.labels | listing.labels,
            )
        yield each


def _refused(file: Path, reason: str) -> Unreadable:
    return Unreadable(Source(file), Invalid(f"{file}: {reason}"))
