"""How much a process takes on at once. Past it, a call is refused at once with a retry delay."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sparring.contract.errors import RateLimited

OnBytes = Callable[[int], None]

_HELD_BYTES = 128 * 2**20
# A few huge requests must not shut out the ordinary ones.
_ALWAYS_FITS_BYTES = 256 * 2**10


class Capacity:
    def __init__(self, calls: int) -> None:
        self._places = calls
        self._bytes = _HELD_BYTES

    @contextmanager
    def place(self) -> Iterator[OnBytes]:
        """Hold a place for one call. Yields what to tell as its request arrives."""
        held = 0

        def hold(size: int) -> None:
            nonlocal held
            held += size
            self._bytes -= size
            if self._bytes < 0 and held > _ALWAYS_FITS_BYTES:
                raise RateLimited("The service has no room for so large a request.", retry_after=1)

        if not self._places:
            raise RateLimited("The service is at capacity.", retry_after=1)
        self._places -= 1
        try:
            yield hold
        finally:
            self._places += 1
            self._bytes += held
