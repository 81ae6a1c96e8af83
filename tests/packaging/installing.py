"""Fresh environments, outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).parent / "uv"


def run(*command, cwd, environment=None, input="", exits=0):
    """The command's output. It must end with `exits`."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | {"PYTHONPATH": ""} | (environment or {}),
        input=input,
        capture_output=True,
        text=True,
    )
    assert done.returncode == exits, done.stdout + done.stderr
    return done.stderr if exits else done.stdout


def build_wheel(project, folder):
    """By way of an sdist, as a release is built."""
    run(UV, "build", "--quiet", "--python", sys.executable, "-o", folder, project, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    return wheel


def install(requirement, folder):
    """Into an environment in `folder`, which is made if it is new. Returns its programs' folder."""
    venv = folder / "venv"
    run(UV, "venv", "--allow-existing", "--python", sys.executable, venv, cwd=folder)
    pinned = ROOT / "constraints.txt"
    run(UV, "pip", "install", "--python", venv, "-c", pinned, requirement, cwd=folder)
    return venv / "bin"
