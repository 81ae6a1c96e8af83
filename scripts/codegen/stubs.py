"""Each language's stubs. Java's are made by its own build."""

import subprocess
from pathlib import Path

from scripts.codegen.compiler import PROTOS, ROOT, TOOLS, VALIDATE, buf, protoc, sources

PYTHON_FILES = ("clients/python/sparring/v1/*_pb2*", "clients/python/buf/validate/*_pb2*")
OTHER_FILES = ("clients/go/gen/**/*.go", "clients/typescript/src/gen/**/*.ts")


def python(root: Path) -> None:
    out = root / "clients" / "python"
    out.mkdir(parents=True)
    typed = [f"--plugin={TOOLS / 'protoc-gen-mypy'}", f"--mypy_out=quiet:{out}"]
    protoc(f"--python_out={out}", *typed, *sources(), VALIDATE)
    typed = [f"--plugin={TOOLS / 'protoc-gen-mypy_grpc'}", f"--mypy_grpc_out=quiet:{out}"]
    services = [name for name in sources() if name.endswith("_service.proto")]
    protoc(f"--grpc_python_out={out}", *typed, *services)


def go(image: Path, root: Path) -> None:
    _generate("go", image, root, "sparring")


def typescript(image: Path, root: Path) -> None:
    package = ROOT / "clients" / "typescript"
    installed, locked = package / "node_modules/.package-lock.json", package / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < locked.stat().st_mtime:
        install = ["npm", "ci", "--loglevel=error", "--no-audit", "--no-fund"]
        subprocess.run(install, cwd=package, check=True)
    # Go has modules for the last three. npm has none from their makers.
    _generate("typescript", image, root, "sparring", "buf/validate", "google/api", "google/rpc")


def _generate(language: str, image: Path, root: Path, *folders: str) -> None:
    """The plugins run in the client's folder, at the versions that its lock file pins."""
    client = Path("clients", language)
    template = PROTOS / f"buf.gen.{language}.yaml"
    paths = [f"--path={folder}" for folder in folders]
    buf("generate", image, "--template", template, "-o", root / client, *paths, cwd=ROOT / client)
