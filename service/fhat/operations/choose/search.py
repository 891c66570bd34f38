"""The search for the setting that passes and is best."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.cuts import AHEAD
from fhat.operations.gate.checks import Check, Levels
from fhat.stats.choosing.grid import Grid, most_in_review, sureness
from fhat.stats.choosing.paths import Path, certified
from fhat.stats.metrics.statistic import DIGITS
from fhat.stats.metrics.table import REVIEW_RATE, AnyStatistic, statistic_of
from fhat.stats.requirement import Requirement
from fhat.stats.types import Bools, Floats, Side, Verdict
from fhat.wire.errors import InputError, pointer
from fhat.wire.requests import ChoiceFields
from fhat.words import say

_UNGUIDED = 0.08
"""The share of the error rate for a path from every setting. With it, enough labels find a setting that
passes, however wrong the scores' promise is. It moves the other bounds out by a fortieth."""
_UNGUIDED_STARTS = 8
"""The most settings from which unguided paths are tested, beside the likeliest."""
_HOPEFUL = 3
"""The standard errors by which an estimate must lead to have a chance on an unguided path."""


class Objective(NamedTuple):
    """What makes one setting better than another."""

    statistic: AnyStatistic
    sign: Side
    """It is 1 where more is better, and −1 where less is."""


class Search(ABC):
    """The settings of one grid against a goal. `levels` are those of the whole search."""

    def __init__(self, assessment: Assessment, grid: Grid, levels: Levels, objective: Objective) -> None:
        self.assessment, self.grid, self.levels, self.objective = assessment, grid, levels, objective

    @property
    @abstractmethod
    def guides(self) -> Sequence[Requirement]:
        """The requirements on the grid's own counts, by which starts and likely settings are found."""

    @property
    @abstractmethod
    def ways(self) -> Sequence[int]:
        """The ways in which a path may go to a better setting: 1 to higher thresholds, and −1 to lower."""

    @property
    @abstractmethod
    def paths(self) -> Sequence[Path]:
        """The order of the tests, from where the scores promise a pass."""

    @property
    @abstractmethod
    def merits(self) -> Floats:
        """The estimate of the objective at each setting, times its sign."""

    @abstractmethod
    def gives(self, verdict: Verdict, settings: Sequence[int], share: float) -> bool:
        """Tell whether the first of these settings gets a pass or a fail. The others may be asked next."""

    @abstractmethod
    def band(self, setting: int) -> tuple[float, float]:
        """Return the ends of the band of scores that go to people. They are equal where none do."""

    @abstractmethod
    def review_rate(self, setting: int) -> float:
        """Return the share of these items that go to people."""

    @abstractmethod
    def line(self, setting: int) -> dict[int, float]:
        """Return the settings that differ from this one in just one threshold, with that threshold."""

    @abstractmethod
    def checks(self, setting: int, share: float) -> tuple[Check, ...]:
        """Return the checks on all the items."""

    @cached_property
    def counts(self) -> Floats:
        """The estimate of each setting's counts."""
        return self.grid.expected(self.assessment.chances)

    def _sureness_of(self, requirements: Sequence[Requirement], grid: Grid, chances: Floats | None) -> Floats:
        category = self.assessment.category
        labelled = (sum(category.items_by_label) / category.items or 1) / category.unit_size
        return sureness(grid.unpaired(requirements, chances), labelled * grid.expected(chances))

    def sureness_on(self, grid: Grid) -> Floats:
        """Return by about how many standard errors each setting's estimates meet the limits."""
        return self._sureness_of(self.guides, grid, self.assessment.chances)

    @cached_property
    def sureness(self) -> Floats:
        """The `sureness_on` its own grid, but at most 0 where too many items may go to people."""
        found = self.sureness_on(self.grid)
        return np.where(self.grid.may_start(self.guides), found, np.minimum(found, 0))

    @cached_property
    def is_worthwhile(self) -> Bools:
        """Whether each setting is good enough to ship."""
        return np.ones(len(self.grid.low), np.bool_)

    def _certified(self, paths: Sequence[Path]) -> dict[int, float]:
        return certified(paths, lambda settings, share: self.gives("pass", settings, share))

    @cached_property
    def passed_on_guided_paths(self) -> dict[int, float]:
        """As `passed`, but on the paths from where the scores promise a pass, and worthwhile or not."""
        return self._certified([path._replace(share=(1 - _UNGUIDED) * path.share) for path in self.paths])

    @cached_property
    def passed(self) -> dict[int, float]:
        """The worthwhile settings that pass, each with the share of the error rate at which it did."""

        def worthwhile(found: dict[int, float]) -> dict[int, float]:
            return {setting: share for setting, share in found.items() if self.is_worthwhile[setting]}

        return worthwhile(self.passed_on_guided_paths) or worthwhile(self._certified(self._unguided_paths()))

    @property
    def guided_share(self) -> float:
        """The largest share of the error rate with which a path starts."""
        return (1 - _UNGUIDED) * max(path.share for path in self.paths)

    @property
    def unguided_share(self) -> float:
        """The share with which each of the paths starts that the scores did not pick."""
        return _UNGUIDED / len(self.grid.low) / len(self.ways)

    def _unguided_paths(self) -> list[Path]:
        """Return the paths that are worth a test, of those that start at every setting."""
        hopeful = np.flatnonzero(self.sureness >= min(_HOPEFUL, self.sureness.max()))
        spread = hopeful[np.linspace(0, len(hopeful) - 1, _UNGUIDED_STARTS).astype(np.int64)]
        starts = dict.fromkeys([self.nearest, *spread.tolist()])
        return [
            Path(self.unguided_share, self.grid.path_from(start, way))
            for start in starts
            for way in self.ways
        ]

    @cached_property
    def fails(self) -> bool:
        """Whether every setting fails. That is wrong only if a good one does, so they share no error rate."""
        likeliest_first = np.argsort(-self.sureness, kind="stable").tolist()
        queues = (likeliest_first[at : at + AHEAD] for at in range(len(likeliest_first)))
        return all(self.gives("fail", settings, 1) for settings in queues) and not self._is_open_between()

    def _is_open_between(self) -> bool:
        """Tell whether the estimates miss the limits at every setting, but leave one between them open."""

        def surest(grid: Grid) -> float:
            is_allowed = grid.review_rates <= most_in_review(self.guides)
            return float(self.sureness_on(grid)[is_allowed].max(initial=-np.inf))

        return surest(self.grid) < 0 and surest(self.grid.finer()) >= float(ndtri(self.levels.failing))

    def rank_of(self, setting: int) -> tuple[float, float]:
        """Return what orders the settings: their merit and, where that is equal, their sureness."""
        return round(float(self.merits[setting]), DIGITS), float(self.sureness[setting])

    def best_of(self, settings: Iterable[int]) -> int:
        """Return the setting of the highest rank."""
        return max(settings, key=self.rank_of)

    def pick_among(self, passed: Collection[int]) -> int:
        """Return the setting to ship, of those that have passed."""
        return self.best_of(passed)

    def nearest_among(self, is_allowed: Bools) -> int:
        """Return the allowed setting that comes nearest to a pass."""
        sureness = np.where(is_allowed, self.sureness, -np.inf)
        return self.best_of(np.flatnonzero(sureness == sureness.max()).tolist())

    @cached_property
    def nearest(self) -> int:
        """The worthwhile setting that comes nearest to a pass."""
        return self.nearest_among(self.is_worthwhile)

    @cached_property
    def hopeful(self) -> int:
        """The best setting that might yet pass."""
        is_open = self.sureness >= ndtri(self.levels.failing)
        return self.best_of([self.nearest, *np.flatnonzero(is_open).tolist()])


def objective_of(request: ChoiceFields) -> Objective:
    """Return what the request picks by, or else what its other fields imply."""
    usual = REVIEW_RATE.name if request.review == "search" else "cost" if request.error_costs else "f1"
    metric = request.metric(request.maximize or request.minimize or usual)
    sign: Side = -1 if request.minimize or (not request.maximize and metric.better < 0) else 1
    if sign * metric.better < 0:
        given, right = ("maximize", "minimize")[::sign]
        better = "less" if sign > 0 else "more"
        raise InputError(
            pointer(given), say("objective_reversed", metric=metric.title, better=better, field=right)
        )
    return Objective(statistic_of(metric), sign)
