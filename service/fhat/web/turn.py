"""One request's turn: which lane it runs in, how much it may cost, and whether its client still waits."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack

from werkzeug.exceptions import HTTPException

from fhat.stats.progress import Supervisor, Work
from fhat.web.admission import Admission, Pool
from fhat.web.settings import Settings
from fhat.wire.errors import TooLarge
from fhat.words import say

SMALL = 2**20
"""Bytes of plain text, below which reading a request cannot need much time or memory."""

_QUICK_SECONDS = 0.5
"""What other small requests can wait for."""
_SMALL_MEMORY, _LARGE_MEMORY = 300 * 2**20, 2.5 * 2**30
"""What a request may keep. Its passing needs and the worker's own come on top."""
_LOOK_SECONDS = 0.02
"""Between two looks at the client and at the processor's clock, which are system calls."""


class ClientGone(HTTPException):
    """NGINX's status for it. Nobody reads the answer, but the log and the metrics show it."""

    code = 499
    name = "Client Closed Request"
    description = "The client closed the connection, so the work was given up."


class Turn(Supervisor):
    """A request starts in the small lane if it can, and moves to the large one once it proves dearer."""

    def __init__(
        self, settings: Settings, admission: Admission, has_gone: Callable[[], bool], held: ExitStack
    ) -> None:
        """`held` gives the lane back."""
        self._settings, self._admission, self._has_gone = settings, admission, has_gone
        self._borrowed = held.enter_context(ExitStack())
        self._lane: Pool | None = None
        self._seconds, self._memory = Counter[str](), Counter[str]()
        self._started, self._next_look, self._granted = time.thread_time(), 0.0, 0.0
        self.is_small = False
        """It holds under a mebibyte of data, and so may buy little work."""

    def take(self, large: bool) -> None:
        """Wait for that lane, unless the request is in the large one already."""
        lane = self._admission.large_work if large else self._admission.small_work
        if self._lane not in (lane, self._admission.large_work):
            self._borrowed.close()
            self._borrowed.enter_context(lane.borrow(1, self._settings.queue_timeout_seconds))
            self._lane = lane
            self.require_client()

    def expect(self, work: Work) -> None:
        self._seconds.update(work.seconds)
        self._memory.update(work.memory)
        if self._memory.total() > (most := _SMALL_MEMORY if self.is_small else _LARGE_MEMORY) * self._scale:
            cause = f"would take over {most * self._scale / 2**20:,.0f} MiB"
            raise self._refusal(cause, self._memory)
        self._weigh(self._seconds.total())
        self._granted = min(work.granted, self._settings.max_work_seconds)

    def check(self) -> None:
        if (now := time.monotonic()) >= self._next_look:
            self._next_look = now + _LOOK_SECONDS
            self.require_client()
            self._weigh(time.thread_time() - self._started, self._granted)

    @property
    def _setting(self) -> str:
        return "max_small_work_seconds" if self.is_small else "max_work_seconds"

    @property
    def _scale(self) -> float:
        """An operator who allows more time allows more memory in proportion."""
        default: float = Settings.model_fields[self._setting].default
        return max(float(getattr(self._settings, self._setting)) / default, 1)

    def _weigh(self, seconds: float, granted: float = 0) -> None:
        if seconds > (most := max(getattr(self._settings, self._setting), granted)):
            raise self._refusal(f"takes over {most:g} seconds of work", self._seconds)
        if seconds > _QUICK_SECONDS:
            self.take(large=True)

    def _refusal(self, cause: str, parts: Counter[str]) -> TooLarge:
        dearest = max(parts, key=lambda each: parts[each], default="scores")
        return TooLarge("", say("too_much_work", cause=cause, dearest=dearest, setting=self._setting.upper()))

    def require_client(self) -> None:
        """Raise `ClientGone` if it has."""
        if self._has_gone():
            raise ClientGone
