"""A second plausible reading of the input, as the readers hand it to the gate."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.types import Notice, Verdict


@dataclass(frozen=True, eq=False)
class Doubt:
    """A sign that the input may mean something other than what it was read as."""

    notice: Notice
    """Its message names the option that settles the doubt."""
    readings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The changes to the request that give each other reading, by a name that stands for those changes.
    There are none where the other reading cannot be computed."""
    affects: Callable[[AnyStatistic], bool] = lambda statistic: True
    """Whether a statistic depends on the reading."""
    is_of_sample: bool = False
    """The doubt is about how the items or the labels were drawn, and so holds at every threshold."""
    spares_pass: Callable[[AnyStatistic], bool] = lambda statistic: False
    """Whether the first reading is the harder one on a statistic, so that a pass needs no other."""
    spares_fail: bool = False
    """Whether a fail needs no other reading, since what was sent cannot ship as it is."""
    spares_trend: bool = False
    """Whether a trend needs no other reading, as when it moves only the bounds."""
    categories: Collection[str] = ()
    """The categories that it concerns, with the averages over them. By default, all."""

    def may_undo(self, statistic: AnyStatistic, verdict: Verdict) -> bool:
        """Tell whether a verdict on this statistic must hold under the other readings too."""
        is_spared = (
            self.spares_pass(statistic) if verdict == "pass" else verdict == "fail" and self.spares_fail
        )
        return self.affects(statistic) and not is_spared
