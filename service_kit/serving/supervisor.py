"""A service's side of being started by the CLI or the SDK, which pass `--supervised`."""

import json
import os
import signal
import sys
import threading

from service_kit.access.roles import holder


class Supervisor:
    """The parent sends one line of JSON, which keeps its secrets out of the process list.

    The line has `environment` variables to add, and `keys` that hold for this process alone.
    The service stops when its input closes, so it cannot outlive the parent.
    """

    def __init__(self) -> None:
        self._present = "--supervised" in sys.argv
        orders = json.loads(sys.stdin.readline() or sys.exit()) if self._present else {}
        os.environ.update(orders.get("environment", {}))
        self.keys = {key: holder(**who) for key, who in orders.get("keys", {}).items()}
        if self._present:
            threading.Thread(target=_stop_with_parent, daemon=True).start()

    def tell(self, **news: object) -> None:
        if self._present:
            print(json.dumps(news), flush=True)


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
