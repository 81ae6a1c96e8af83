import socket
from contextlib import contextmanager


@contextmanager
def reserved_port():
    """A port that a test's server can leave and come back to, and that is given to no other."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
