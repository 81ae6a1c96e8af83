"""Compile the contract: format and lint the protos, then write the Python stubs.

With --check nothing is written, and a stale stub or an unformatted proto fails.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from google.api import annotations_pb2, httpbody_pb2
from google.protobuf import (
    descriptor_pb2,
    duration_pb2,
    empty_pb2,
    field_mask_pb2,
    struct_pb2,
    timestamp_pb2,
)
from google.protobuf.descriptor import FileDescriptor

# The wheel ships no validate.proto, only this private copy of its descriptor.
from protovalidate._gen.buf.validate import validate_pb

ROOT = Path(__file__).resolve().parents[1]
PROTOS = ROOT / "protos"
STUBS = ROOT / "clients" / "python"
TOOLS = Path(sys.executable).parent
VALIDATE = "buf/validate/validate.proto"
IMPORTED = (
    annotations_pb2,
    httpbody_pb2,
    duration_pb2,
    empty_pb2,
    field_mask_pb2,
    struct_pb2,
    timestamp_pb2,
)


def sources() -> list[str]:
    return sorted(path.relative_to(PROTOS).as_posix() for path in PROTOS.rglob("*.proto"))


def imports() -> descriptor_pb2.FileDescriptorSet:
    """What the contract imports, taken from installed packages so that nothing is vendored."""
    found: dict[str, bytes] = {}

    def add(file: FileDescriptor) -> None:
        for dependency in file.dependencies:
            add(dependency)
        found[file.name] = file.serialized_pb

    for module in IMPORTED:
        add(module.DESCRIPTOR)
    found[VALIDATE] = validate_pb.desc().proto.to_binary()
    files = map(descriptor_pb2.FileDescriptorProto.FromString, found.values())
    return descriptor_pb2.FileDescriptorSet(file=files)


def protoc(*arguments: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        known = Path(scratch, "imports.binpb")
        known.write_bytes(imports().SerializeToString())
        command = [sys.executable, "-m", "grpc_tools.protoc", f"--descriptor_set_in={known}"]
        subprocess.run([*command, "-I.", *arguments], cwd=PROTOS, check=True)


def buf(*arguments: str) -> None:
    subprocess.run([TOOLS / "buf", *arguments], cwd=PROTOS, check=True)


def build_image(path: Path) -> None:
    """Write the whole contract, with its imports and comments, as one descriptor set."""
    protoc("--include_imports", "--include_source_info", f"-o{path}", *sources())


def generate(out: Path) -> None:
    typed = [f"--plugin={TOOLS / 'protoc-gen-mypy'}", f"--mypy_out=quiet:{out}"]
    protoc(f"--python_out={out}", *typed, *sources(), VALIDATE)
    typed = [f"--plugin={TOOLS / 'protoc-gen-mypy_grpc'}", f"--mypy_grpc_out=quiet:{out}"]
    services = [name for name in sources() if name.endswith("_service.proto")]
    protoc(f"--grpc_python_out={out}", *typed, *services)


def stubs(root: Path) -> dict[Path, bytes]:
    paths = [*root.glob("sparring/v1/*_pb2*"), *root.glob("buf/validate/*_pb2*")]
    return {path.relative_to(root): path.read_bytes() for path in paths}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check

    buf("format", *(["--diff", "--exit-code"] if check else ["--write"]))
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch, "image.binpb")
        build_image(image)
        buf("lint", str(image), "--path", "sparring")
        generate(Path(scratch))
        fresh, committed = stubs(Path(scratch)), stubs(STUBS)

    stale = sorted(name for name in {*fresh, *committed} if fresh.get(name) != committed.get(name))
    if check and stale:
        sys.exit(f"Stale stubs, run `make protos`: {', '.join(map(str, stale))}")
    for name in stale:
        if name in fresh:
            (STUBS / name).parent.mkdir(parents=True, exist_ok=True)
            (STUBS / name).write_bytes(fresh[name])
        else:
            (STUBS / name).unlink()


if __name__ == "__main__":
    main()
