"""Compile the contract: format and lint the protos, then write what is generated from them."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from scripts.codegen import stubs
from scripts.codegen.compiler import PROTOS, ROOT, buf, build_image

BASELINE = PROTOS / "baseline.binpb"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--all", action="store_true", help="the documents, Go and TypeScript as well as Python"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--check", action="store_true", help="write nothing; fail on a stale file or a break"
    )
    mode.add_argument(
        "--baseline", action="store_true", help="make this the contract that must not be broken"
    )
    options = parser.parse_args()

    buf("format", *(["--diff", "--exit-code"] if options.check else ["--write"]))
    with tempfile.TemporaryDirectory() as scratch:
        build_image(image := Path(scratch, "image.binpb"))
        buf("lint", image, "--path=sparring")
        if options.check:
            refuse_breaks(image)
        if options.baseline:
            buf("build", image, "--path=sparring", "--exclude-source-info", "-o", BASELINE)

        fresh = Path(scratch)
        stubs.python(fresh)
        sync(read(fresh, stubs.PYTHON_FILES), stubs.PYTHON_FILES, options.check)
        if options.all:
            # This imports the Python stubs, so it has to wait until they are written.
            from scripts.codegen.documents import documents

            written = documents(image)
            sync(written, written, options.check)
            stubs.go(image, fresh)
            stubs.typescript(image, fresh)
            sync(read(fresh, stubs.OTHER_FILES), stubs.OTHER_FILES, options.check)


def refuse_breaks(image: Path) -> None:
    buf("breaking", image, "--against", BASELINE, "--exclude-imports")


def read(root: Path, patterns: Iterable[str]) -> dict[str, bytes]:
    paths = (path for pattern in patterns for path in root.glob(pattern))
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def sync(fresh: dict[str, bytes], patterns: Iterable[str], check: bool) -> None:
    """Make the project's files that match `patterns` equal to `fresh`."""
    present = read(ROOT, patterns)
    stale = sorted(name for name in {*fresh, *present} if fresh.get(name) != present.get(name))
    if check and stale:
        sys.exit(f"Stale, run `make protos`: {', '.join(stale)}")
    for name in stale:
        if name in fresh:
            (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
            (ROOT / name).write_bytes(fresh[name])
        else:
            (ROOT / name).unlink()


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)  # The tool has said why.
