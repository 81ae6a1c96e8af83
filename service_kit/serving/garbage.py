"""When the cycle collector runs.

A call that succeeds is freed by reference counts, and collecting meanwhile only walks the calls in
flight. One that fails leaves its request in a cycle with the exception. Python counts that as a
few objects however large it is, so bytes are counted here as well.
"""

import asyncio
import gc

_OBJECTS = 200_000
_BYTES = 16 * 2**20
_received = 0


def start_collecting() -> None:
    """Call once start-up is over. What exists by then lives for ever."""
    gc.freeze()
    gc.set_threshold(_OBJECTS)
    gc.enable()


def count_received(size: int) -> None:
    global _received
    _received += size
    if _received >= _BYTES:
        _received = 0
        asyncio.get_running_loop().call_soon(gc.collect)
