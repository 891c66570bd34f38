"""The limits on what one worker holds at a time, and the 503 of a request that has to give way."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug.exceptions import ServiceUnavailable

from fhat.web.settings import Settings

_RETRY_SECONDS = (1, 5)
"""The range of `Retry-After`. It is spread out, so that refused clients don't return together."""
_ROOM = 1.25
"""In bodies of the largest size. A chunked one may be that, and must fit beside the start of a slow one."""


def busy(setting: str) -> ServiceUnavailable:
    """Return the refusal of a request that the setting of this name had no room for."""
    detail = f"The service is busy. Try again shortly, add replicas, or raise {setting}."
    return ServiceUnavailable(detail, retry_after=random.randint(*_RETRY_SECONDS))


class Pool:
    """An amount that threads borrow from."""

    def __init__(self, capacity: int, setting: str) -> None:
        self._free, self._setting = capacity, setting
        self._returned = threading.Condition()

    @contextmanager
    def borrow(self, amount: int, needed: int, timeout: float) -> Iterator[None]:
        """Hold `amount` inside the block, once `needed` is free. Raise a 503 after `timeout` seconds.

        Borrowers that take a piece at a time say how much they still need. Whoever got the last piece can
        then finish, so they never block each other for good.
        """
        with self._returned:
            if not self._returned.wait_for(lambda: needed <= self._free, timeout):
                raise busy(self._setting)
            self._free -= amount
        try:
            yield
        finally:
            with self._returned:
                self._free += amount
                self._returned.notify_all()


class Admission:
    """One worker's pools. Uploads take no lane, so that a slow client stops nobody's computing."""

    def __init__(self, settings: Settings) -> None:
        self.seats = Pool(settings.max_requests_in_flight, "FHAT_MAX_REQUESTS_IN_FLIGHT")
        self.body_bytes = Pool(round(_ROOM * settings.max_body_bytes), "FHAT_QUEUE_TIMEOUT_SECONDS")
