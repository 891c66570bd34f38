"""How much work and memory one request may buy."""

from itertools import accumulate
from pickle import PickleBuffer
from typing import Literal, NamedTuple, TypeAlias

from pydantic import PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from fhat.wire.errors import TooLarge
from fhat.words import say

SMALL = 2**20
"""Bytes of a body or of its data, below which a request may buy little work."""
SlowReader: TypeAlias = Literal["records", "lists", "workbook"]
"""The readers that make a Python object of each cell."""


def is_slight(body: bytes | PickleBuffer) -> bool:
    """Tell whether a body has under `SMALL` bytes apart from blanks. It is counted only as far as needed."""
    view = memoryview(body)
    pieces = (bytes(view[at : at + SMALL]).translate(None, b" \t\r\n") for at in range(0, len(view), SMALL))
    return all(size < SMALL for size in accumulate(map(len, pieces)))


class Allowance(NamedTuple):
    """The work that one request may buy."""

    seconds: float
    memory: float
    setting: str
    """What an operator raises to allow more, less its prefix."""


class Limits(BaseSettings):
    """Each limit is also read from the environment, as `FHAT_` and its name in capitals."""

    model_config = SettingsConfigDict(env_prefix="FHAT_", frozen=True, use_attribute_docstrings=True)

    max_body_bytes: PositiveInt = 512 * 2**20
    """Bytes of a body, also after decompression."""
    max_option_bytes: PositiveInt = 32 * 2**20
    """Bytes of JSON outside the per-item columns: plans, calibrators, backtest runs."""
    max_rows: PositiveInt = 20_000_000
    """Scores in a request, over all its categories, references and systems."""
    max_class_scores: PositiveInt = 64_000_000
    """Items times classes, which take less memory than so many rows. If only `max_rows` is set, that
    holds."""
    max_categories: PositiveInt = 10_000
    """Categories in a request, over all its systems. Also the slices of all the categories."""
    max_strata: PositiveInt = 10_000
    """Distinct strata in a category."""
    max_metrics: PositiveInt = 32
    """Further metrics in a request."""
    max_bins: PositiveInt = 100
    """Bins of a reliability table."""
    max_levels: PositiveInt = 101
    """Precision levels of a matrix, and recall levels."""
    max_cells: PositiveInt = 2_000_000
    """Categories times the bins or matrix cells that each is reported in."""
    max_count: PositiveInt = 10**13
    """Items that a category's `counts` stand for."""
    max_name_length: PositiveInt = 200
    """Characters in a name or an id."""
    max_budget: PositiveInt = 1_000_000
    """Labels that a plan asks for, over all its categories."""
    max_candidates: PositiveInt = 100
    """Candidates of a choice."""
    max_systems: PositiveInt = 20
    """Systems side by side in a matrix."""
    max_methods: PositiveInt = 100
    """Methods in a backtest."""
    max_runs: PositiveInt = 500_000
    """Runs in a backtest."""
    max_record_bytes: PositiveInt = 128 * 2**20
    """Bytes of records in a trend."""
    max_periods: PositiveInt = 20_000
    """Periods of a trend, over all its categories."""

    def allowance(self, is_small: bool) -> Allowance | None:
        """Return the allowance of a request with little data or with much. Only the service sets one."""
        return None

    def expect(self, seconds: float) -> None:
        """Take note of the work that a request is predicted to be. Only a job that is in a hurry does."""

    def counted_bytes(self, of_data: int) -> int:
        """Return the size by which a request with so many bytes of data buys work."""
        return of_data

    def check_unpacked(self, size: int) -> None:
        """Refuse a body that has too many bytes once it is decompressed."""
        self.check("max_body_bytes", size, "bytes after decompression")

    def check_slow_table(self, name: str, size: int, reader: SlowReader) -> None:
        """Refuse the table of that name if its reader may not have so many bytes. Only a small body does."""

    def check(self, limit: str, amount: float, what: str, at: str = "") -> None:
        """Refuse `amount` of `what` if it is over the limit of that name."""
        if limit == "max_class_scores" and self.model_fields_set & {limit, "max_rows"} == {"max_rows"}:
            limit = "max_rows"
        most = getattr(self, limit)
        if amount > most:
            raise TooLarge(at, say("over_limit", most=most, what=what, limit=limit.upper()))
