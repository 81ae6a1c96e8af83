"""The files to read among the paths that a person names."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sparring.readers.files import SUFFIXES

_PAPERWORK = ("readme", "license", "licence", "changelog", "notice", "manifest", "rubric")


def files_in(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file once, in a stable order. A named file always counts; a folder's may not."""
    seen: set[Path] = set()
    for path in paths:
        for file in filter(_is_taken, _walk(path)) if path.is_dir() else [path]:
            if (real := file.resolve()) not in seen:
                seen.add(real)
                yield file


def passed_over(paths: Sequence[Path]) -> list[Path]:
    """What folders hold that is not read, and yet may be a conversation."""
    named = set(paths)
    found = (file for path in paths if path.is_dir() for file in _walk(path))
    return [file for file in found if not _is_taken(file) and file not in named]


def _is_taken(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES or (path.is_dir() and not path.is_symlink())


def _walk(folder: Path) -> Iterator[Path]:
    try:
        children = sorted(folder.iterdir())
    except OSError:
        yield folder  # Reading it reports the reason.
        return
    for child in children:
        if child.name.startswith((".", "~$", "__MACOSX")):
            continue
        if child.is_dir() and not child.is_symlink():
            yield from _walk(child)
        elif child.stem.lower() not in _PAPERWORK:
            yield child
