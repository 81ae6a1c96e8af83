"""protoc and buf, run on the contract with no network."""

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
from google.rpc import error_details_pb2

# The wheel ships no validate.proto, only this private copy of its descriptor.
from protovalidate._gen.buf.validate import validate_pb

ROOT = Path(__file__).resolve().parents[2]
PROTOS = ROOT / "protos"
TOOLS = Path(sys.executable).parent
VALIDATE = "buf/validate/validate.proto"
_IMPORTED = (
    annotations_pb2,
    httpbody_pb2,
    error_details_pb2,
    duration_pb2,
    empty_pb2,
    field_mask_pb2,
    struct_pb2,
    timestamp_pb2,
)


def sources() -> list[str]:
    return sorted(path.relative_to(PROTOS).as_posix() for path in PROTOS.rglob("*.proto"))


def protoc(*arguments: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        known = Path(scratch, "imports.binpb")
        known.write_bytes(_imports().SerializeToString())
        command = [sys.executable, "-m", "grpc_tools.protoc", f"--descriptor_set_in={known}"]
        subprocess.run([*command, "-I.", *arguments], cwd=PROTOS, check=True)


def buf(*arguments: str | Path, cwd: Path = PROTOS) -> None:
    subprocess.run([TOOLS / "buf", *arguments], cwd=cwd, check=True)


def build_image(path: Path) -> None:
    """Write the contract, its imports, its comments and its errors' details as a descriptor set."""
    details = error_details_pb2.DESCRIPTOR.name
    protoc("--include_imports", "--include_source_info", f"-o{path}", *sources(), details)


def _imports() -> descriptor_pb2.FileDescriptorSet:
    """What the contract imports, taken from installed packages so that nothing is vendored."""
    found: dict[str, bytes] = {}

    def add(file: FileDescriptor) -> None:
        for dependency in file.dependencies:
            add(dependency)
        found[file.name] = file.serialized_pb

    for module in _IMPORTED:
        add(module.DESCRIPTOR)
    found[VALIDATE] = validate_pb.desc().proto.to_binary()
    files = map(descriptor_pb2.FileDescriptorProto.FromString, found.values())
    return descriptor_pb2.FileDescriptorSet(file=files)
