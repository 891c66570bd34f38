"""One candidate against the requirements, at the settings that it was given or at the best that pass."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.choose.category_search import CategorySearch
from fhat.operations.choose.class_search import ClassSearch
from fhat.operations.choose.search import Objective, Search
from fhat.operations.gate.checks import Levels
from fhat.operations.gate.goals import Outcome, Subject
from fhat.operations.gate.readings import Reading, Readings
from fhat.operations.gate.verdict import (
    Judgement,
    Standing,
    chances_to_pass,
    checked_goals,
    enough_categories,
    judgement_of,
)
from fhat.stats.choosing.grid import Grid
from fhat.stats.data.batch import Batch
from fhat.stats.data.doubt import Doubt
from fhat.stats.metrics.table import REVIEW_RATE, is_of_model, metric_named
from fhat.stats.types import Verdict
from fhat.wire.allowances import Ledger
from fhat.wire.asked import is_of_ranking
from fhat.wire.candidates import Entrant
from fhat.wire.errors import InputError
from fhat.wire.requests import limited_metrics
from fhat.words import say

Searching = TypeVar("Searching", CategorySearch, ClassSearch)
_NOT_SEARCHED = "That is one of many settings that were tried, and the others leave it open."


@dataclass(frozen=True)
class Picked:
    """What came of a search."""

    search: Search
    verdict: Verdict
    setting: int
    share: float
    """The share of the error rate at which the setting passed, or else about that at which it did not."""
    passed: Sequence[int]
    doubt: Doubt | None

    @property
    def band(self) -> tuple[float, float]:
        """The band of the setting that was picked."""
        return self.search.band(self.setting)

    def held(self, outcome: Outcome) -> Outcome:
        """Return the setting's checks, of which none may decide where the search as a whole has not."""
        if self.verdict != "undecided" or (outcome.verdict == "undecided" and not self.doubt):
            return outcome
        if doubt := self.doubt:
            return outcome.changed(lambda judged: judged.in_doubt(doubt))
        return outcome.changed(lambda judged: judged.held_back(_NOT_SEARCHED))


@dataclass(frozen=True)
class Contender:
    """A candidate that has been judged."""

    entrant: Entrant
    assessed: AssessedBatch
    """The candidate's batch, before any setting was searched for."""
    judgement: Judgement
    picked: dict[str, Picked] = field(default_factory=dict)
    """What came of each search, by the category's name. The band of a multiclass model has the empty name."""


def _pick(search: Searching, readings: Readings, name: str | None) -> Picked:
    """Return the best setting that passes under every reading of the input, or else the nearest."""
    passed = set(search.passed)
    verdict: Verdict = "pass" if passed else "fail" if search.fails else "undecided"

    def doubts_in(batch: Batch) -> list[Doubt]:
        categories = [category for category in batch.categories if name in (None, category.name)]
        doubts = dict.fromkeys(doubt for category in categories for doubt in category.doubts)
        return [
            doubt
            for doubt in doubts
            if any(doubt.may_undo(statistic, verdict) for statistic in search.statistics)
        ]

    def agrees(reading: Reading) -> bool:
        if not search.fits(reading.assessed) or (reading.asks_more and verdict == "pass"):
            return False
        other = search.on(reading.assessed)
        passed.intersection_update(other.passed if passed else ())
        return bool(passed) if verdict == "pass" else verdict != "fail" or other.fails

    doubt = readings.dissent(doubts_in, agrees)
    if passed and not doubt:
        setting = search.pick_among(passed)
        return Picked(search, verdict, setting, search.passed[setting], sorted(passed), None)
    share = search.guided_share
    if verdict == "undecided" and search.gives("pass", [search.nearest], share):
        share = search.unguided_share  # No path brought it more, or it would have passed.
    return Picked(search, "undecided" if doubt else verdict, search.nearest, share, (), doubt)


def _is_moved(name: str) -> bool:
    """Tell whether a threshold or a band moves this metric of a category's counts."""
    return name == REVIEW_RATE.name or not (is_of_model(name) or is_of_ranking(metric_named(name)))


def _check_search(entrant: Entrant, batch: Batch) -> None:
    request, category = entrant.request, batch.categories[0]
    if request.review != "search":
        if request.over != "each" and len(batch.categories) > 1:
            raise InputError("/over", say("search_unsupported"))
        return
    if len(batch.categories) > 1:
        raise InputError("/review", say("search_unsupported.categories"))
    if request.threshold is not None or category.threshold is None:
        raise InputError("/review", say("search_unsupported.threshold"))
    for name in (*limited_metrics(request), *category.require, *category.at_most):
        if not _is_moved(name):
            raise InputError("/review", say("search_unsupported.ranking", name=name))


def _by_category(
    entrant: Entrant, assessed: AssessedBatch, readings: Readings, objective: Objective
) -> Contender:
    """Return the candidate with a search in each category that needs one.

    Each search may end on a bad setting, so they share the error rate. What no setting moves is tested once,
    and shares nothing with them (Berger, 1982).
    """
    batch, request = assessed.batch, entrant.request
    over, pooled, goals = checked_goals(request, batch)
    has_band = request.review == "search"
    if has_band or request.over != "each":  # There is one category, which is its own average.
        own = pooled.only(_is_moved)
        pooled = pooled.only(lambda name: not _is_moved(name))
        goals = [goals[0].with_those_of(own)]
    # A fail needs every candidate to fail, so the candidates do not share its error rate.
    failing = (1 - batch.confidence) / request.tries / (len(pooled) + sum(map(len, goals)))
    bases = max(1, *(chances_to_pass(assessment, request.trust) for assessment in assessed.categories))
    levels = Levels(batch.alpha / len(goals), failing, request.trust)
    of_unmoved = replace(levels, passing=levels.passing / bases, failing=failing / bases)
    standings, picked = [], {}
    for category, goal in zip(batch.categories, goals, strict=True):
        subject = Subject(assessed, "each", category.name)
        sizes = category.slice_sizes
        if not (has_band or entrant.is_searched(category)):
            standings.append(Standing(subject, goal, subject.judge(goal, sizes, of_unmoved, readings)))
            continue
        grid = Grid.of_bands(category) if has_band else Grid.of_thresholds(category)
        search = CategorySearch(assessed, grid, goal.only(_is_moved), levels, objective)
        picked[category.name] = found = _pick(search, readings, category.name)
        unmoved = subject.judge(goal.only(lambda name: not _is_moved(name)), sizes, of_unmoved, readings)
        moved = found.held(search.outcome(found.setting, found.share))
        outcome = Outcome.of({**moved.judged, **unmoved.judged}, sizes, moved.failing | unmoved.failing)
        standings.append(Standing(subject, goal, outcome))
    whole = Subject(assessed, over)
    shared = Standing(
        whole, pooled, whole.judge(pooled, batch.slice_sizes if pooled else {}, levels, readings)
    )
    wanted = request.min_categories
    outcomes = [standing.outcome for standing in standings]
    enough = enough_categories(outcomes, wanted, batch.confidence) if wanted else None
    return Contender(entrant, assessed, Judgement(levels, shared, standings, enough), picked)


def _by_top_class(
    entrant: Entrant, assessed: AssessedBatch, readings: Readings, objective: Objective
) -> Contender:
    batch = assessed.batch
    assert batch.top_class is not None
    levels = Levels(batch.alpha, batch.alpha, entrant.request.trust)
    search = ClassSearch(entrant.request, assessed, Grid.of_thresholds(batch.top_class), levels, objective)
    found = _pick(search, readings, None)
    judgement = search.judgement(found.setting, found.share)
    if judgement.verdict != found.verdict or found.doubt:
        judgement = judgement.held(found.held, found.verdict)
    return Contender(entrant, assessed, judgement, {"": found})


def contender(entrant: Entrant, batch: Batch, objective: Objective, ledger: Ledger) -> Contender:
    """Return what becomes of a candidate, at the error rate that its batch may spend."""
    request = entrant.request
    assessed = AssessedBatch(batch, entrant.request.bins)

    def read(other: Any) -> Batch:
        return ledger.charged(replace(entrant.read(other), tries=batch.tries), entrant)

    readings = Readings(batch, request, read)
    if request.review == "search" and batch.top_class:
        return _by_top_class(entrant, assessed, readings, objective)
    if request.review == "search" or any(map(entrant.is_searched, batch.categories)):
        _check_search(entrant, batch)
        return _by_category(entrant, assessed, readings, objective)
    return Contender(entrant, assessed, judgement_of(request, assessed, readings))
