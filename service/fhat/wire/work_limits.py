"""The work that the service allows one request. The command line and the Python functions allow any."""

from typing import Annotated

from pydantic import Field, PrivateAttr

from fhat.wire.errors import TooLarge
from fhat.wire.limits import SMALL, Allowance, Limits, SlowReader
from fhat.wire.work import SMALL_WORK_SECONDS
from fhat.words import say

Seconds = Annotated[float, Field(gt=0, le=86_400)]
"""A length of time of at most a day, which every timer of the system can hold."""

_SMALL_MEMORY, _LARGE_MEMORY = 256 * 2**20, 2.5 * 2**30
"""Bytes that a request may keep. Its passing needs and the process's own come on top."""
_SMALL_UNPACKED = 24 * 2**20
"""Bytes that a small body may have once it is decompressed. Columns of that size are read in 2 s."""
_SMALL_BY_READER = {
    "records": (8 * 2**20, "bytes of records"),
    "lists": (4 * 2**20, "bytes of lists in cells"),
    "workbook": (12 * 2**20, "bytes in a workbook, which is a zip file"),
}
"""The same for the slow readers, which then take 5 to 8 s. Records also take 40 times their size."""
_OF_SMALL_BODY = {
    "max_rows": 1_000_000,
    "max_runs": 100_000,
    "max_budget": 250_000,
    "max_class_scores": 20_000_000,
}
"""What a small body may hold. `benchmarks.limits` shows that so much is read in 10 s and 500 MiB."""


class NotQuick(Exception):
    """A request is predicted to take longer than it has. That is no fault of it, and it can be run later."""


class WorkLimits(Limits):
    """The limits on a request's size, and those on its work."""

    max_work_seconds: Seconds = 240
    """The most work that one request's dimensions may predict."""
    max_small_work_seconds: Seconds = SMALL_WORK_SECONDS
    """The same, for a request whose body or data is under a mebibyte."""

    def allowance(self, is_small: bool) -> Allowance:
        """Return a request's allowance. An operator who allows more time allows more memory in proportion."""
        setting = "max_small_work_seconds" if is_small else "max_work_seconds"
        memory = self._raised(setting) * (_SMALL_MEMORY if is_small else _LARGE_MEMORY)
        return Allowance(getattr(self, setting), memory, setting.upper())

    def of_small_body(self, most_seconds: float = 0) -> Limits:
        """Return the limits of a body that has under a mebibyte apart from blanks.

        If `most_seconds` is not 0, they raise `NotQuick` as soon as more work than that is predicted.
        """
        limits = _OfSmallBody.model_construct(self.model_fields_set, **dict(self))
        limits._most_seconds = most_seconds
        return limits

    def _raised(self, setting: str) -> float:
        """Return the factor by which the operator has raised a setting."""
        return float(max(getattr(self, setting) / WorkLimits.model_fields[setting].default, 1))


class _OfSmallBody(WorkLimits):
    """A small body is cheap to send, so it must be cheap to answer, however well it is compressed."""

    _shares: dict[str, float] = PrivateAttr(default_factory=dict)
    """Each slow table's share of what its reader may have. The parts of a form must make do together."""
    _most_seconds: float = PrivateAttr(default=0)

    def expect(self, seconds: float) -> None:
        if 0 < self._most_seconds < seconds:
            raise NotQuick

    def counted_bytes(self, of_data: int) -> int:
        return min(of_data, SMALL - 1)

    def check_unpacked(self, size: int) -> None:
        super().check_unpacked(size)
        self._check_small(_SMALL_UNPACKED, size, "bytes after decompression")

    def check_slow_table(self, name: str, size: int, reader: SlowReader) -> None:
        most, what = _SMALL_BY_READER[reader]
        self._shares[name] = size / most
        self._check_small(most, most * sum(self._shares.values()), what)

    def check(self, limit: str, amount: float, what: str, at: str = "") -> None:
        super().check(limit, amount, what, at)
        if limit in _OF_SMALL_BODY:
            self._check_small(_OF_SMALL_BODY[limit], amount, what, at)

    def _check_small(self, by_default: int, amount: float, what: str, at: str = "") -> None:
        most = round(by_default * self._raised("max_small_work_seconds"))
        if amount > most:
            raise TooLarge(at, say("over_limit.small_body", most=most, what=what))
