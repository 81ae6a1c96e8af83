"""Real PostgreSQL and Redis, each on a free loopback port with its data in a temporary folder.

They need Debian's `postgresql` and `redis-server` packages, or the same programs on the PATH.
"""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.stack import eventually


@contextmanager
def postgres():
    """Yield the URL of a new server. `new_database` makes an empty database on it."""
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder}
        setup = ["--auth=trust", "--username=sparring", "--encoding=UTF8", "--no-locale"]
        initdb = [_program("initdb"), *setup, "--no-sync", "data"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)
        port = _free_port()
        address = ["-h", "127.0.0.1", "-p", str(port)]
        server = [_program("postgres"), "-D", "data", "-F", "-k", "", *address]
        with _running(server, [_program("pg_isready"), *address], **options):
            yield f"postgresql://sparring@127.0.0.1:{port}/postgres"


def new_database(server_url):
    name = f"d{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


@contextmanager
def redis():
    """Yield the URL of a new server."""
    port = str(_free_port())
    server = [_program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    ping = [_program("redis-cli"), "-h", "127.0.0.1", "-p", port, "ping"]
    with tempfile.TemporaryDirectory() as folder, _running(server, ping, cwd=folder):
        yield f"redis://127.0.0.1:{port}"


@contextmanager
def _running(server, probe, **options):
    def ready():
        assert process.poll() is None, f"{server[0]} stopped: {log.read_text()}"
        return subprocess.run(probe, capture_output=True).returncode == 0

    log = Path(options["cwd"], "server.log")
    with (
        log.open("wb") as output,
        subprocess.Popen(server, stdout=output, stderr=output, **options) as process,
    ):
        try:
            eventually(ready, seconds=60)
            yield
        finally:
            process.send_signal(signal.SIGINT)  # On SIGTERM, PostgreSQL waits for its clients.


def _program(name):
    # Debian keeps PostgreSQL's server programs off the PATH.
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default="")
    assert found, f"{name} is missing. On Debian: apt-get install postgresql redis-server"
    return str(found)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
