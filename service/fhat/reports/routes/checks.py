"""A gate's checks as cells and as tests, on all the items and on each slice."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from fhat.operations.choose.answer import CandidateChoice, CategoryChoice
from fhat.operations.gate.answer import CategoryVerdict, GateAnswer, every_check
from fhat.operations.gate.blockers import WORST_FIRST, lead
from fhat.operations.gate.checks import Check
from fhat.operations.gate.goals import SliceVerdict
from fhat.reports.routes import parts
from fhat.reports.rows import Case, Cell, Row, Span, Table
from fhat.reports.words import level, some
from fhat.stats.metrics.table import metric_named

Owner: TypeAlias = CategoryVerdict | CategoryChoice
Judged: TypeAlias = GateAnswer | CandidateChoice
"""Anything with checks, slices and categories."""


def _is_maximum(check: Check) -> bool:
    return check.max is not None


def all_of(answer: Judged) -> list[Check]:
    """Return the checks of the gate, of its categories and of their slices."""
    return [
        *every_check(answer),
        *(check for category in answer.categories for check in every_check(category)),
    ]


def name(check: Check) -> str:
    """Return the name of what is checked."""
    if check.kind == "min_categories":
        return "categories that pass"
    metric = check.title
    if check.kind == "max_gap":
        return f"gap in {metric} by {check.by}"
    return f"change in {metric}" if check.kind == "max_drop" else metric


class Cells:
    """The maker of cells for checks. Those of one metric and kind share an axis, so they can be compared."""

    def __init__(self, checks: Iterable[Check], categories: int) -> None:
        self._categories = categories
        alike: dict[tuple[str, str], list[float | None]] = {}
        for check in checks:
            alike.setdefault((check.metric, check.kind), []).extend([check.low, check.high, check.limit])
        self._axes = {
            (metric, kind): parts.axis(metric, numbers, kind in ("max_drop", "max_gap"))
            for (metric, kind), numbers in alike.items()
            if kind != "min_categories"
        }

    def value(self, check: Check, claim: float | None = None) -> Cell:
        """Return a cell for the check's value, with its bounds."""
        if check.value is None or check.low is None or check.high is None or check.basis is None:
            return Cell("undefined" if check.basis else "unknown")
        numbers = (check.value, check.low, check.high)
        marks = (check.basis, check.verdict, check.limit)
        if check.kind == "min_categories":
            span = Span(*numbers, *marks, most=self._categories)
            return Cell(f"{span.value:.0f}", f"[{span.low:.0f}, {span.high:.0f}]", span=span)
        least, most = self._axes[check.metric, check.kind]
        least = 0 if check.kind == "max_gap" else least
        return parts.spanning(Span(*numbers, *marks, claim, least, most, _is_maximum(check)))

    def row(self, check: Check, claim: float | None = None) -> Row:
        """Return the cells that every table shows of a check."""
        hint, limit = check.suggests, parts.number(f"{check.limit:z.12g}")
        return {
            "Check": Cell(name(check)),
            "Verdict": Cell(
                check.verdict, f"(suggests {hint})" if hint in ("pass", "fail") else "", "verdict"
            ),
            "Minimum": Cell("") if _is_maximum(check) else limit,
            "Maximum": limit if _is_maximum(check) else Cell(""),
            "Value": self.value(check, claim),
            "Rests on": parts.basis(check.basis),
        }


def _reasons(owned: Sequence[tuple[Owner | None, Check]]) -> Iterator[str]:
    """Yield why checks are undecided. A reason names its categories, unless all undecided ones share it."""
    undecided = [(owner, check) for owner, check in owned if check.verdict == "undecided"]
    whose: dict[str, dict[str, None]] = {}
    for owner, check in undecided:
        if check.reason:
            whose.setdefault(check.reason, {}).update({owner.name: None} if owner else {})
    everyone = {owner.name for owner, _ in undecided if owner}
    for reason, names in whose.items():
        yield f"In {some(list(names))}: {reason}" if 0 < len(names) < len(everyone) else reason


def table(title: str, rows: Sequence[Row], owned: Sequence[tuple[Owner | None, Check]], *more: str) -> Table:
    """Return a table of these checks, with a note on how to read it. `more` goes in the fine print."""
    checks = [check for _, check in owned]
    pairs = [
        (check.high_confidence, check.low_confidence)
        if _is_maximum(check)
        else (check.low_confidence, check.high_confidence)
        for check in checks
    ]
    passing, failing = (" or ".join(sorted({level(pair[end]) for pair in pairs})) for end in (0, 1))
    levels = f"The bounds are one-sided, at {passing}."
    if passing != failing:
        levels = (
            f"The bounds are one-sided: at {passing} to pass and at {failing} to fail, since a verdict that "
            "has several chances to be wrong must be surer of each."
        )
    rule = "A check is undecided while its limit lies between the bounds in brackets."
    if any(to_fail > to_pass for to_pass, to_fail in pairs):
        rule += " The more checks and slices there are, the further out lies the bound that fails."
    reasons = list(_reasons(owned))
    why = ["Why checks are undecided:", *reasons] if reasons else []
    return Table(title, rows, rule, fine_print=" ".join([levels, *more, *why]))


def _sliced(answer: Judged) -> list[tuple[Owner | None, SliceVerdict, Check]]:
    """Return each check on a slice, with its category and its slice, worst first."""
    owners = [(None, answer.slices), *((category, category.slices) for category in answer.categories)]
    found = [(owner, slice, check) for owner, slices in owners for slice in slices for check in slice.checks]
    return sorted(found, key=lambda entry: (WORST_FIRST.index(entry[2].verdict), lead(entry[2])))


def slices(answer: Judged, cells: Cells) -> list[Table]:
    """Return the table of the slices' checks, if there are any."""
    found, categories = _sliced(answer), answer.categories
    rows = [
        {
            "Category": parts.category(owner.name, categories) if owner else Cell(""),
            "Slice": parts.slice_name(slice),
            "Items": parts.count(slice.items),
            **cells.row(check),
        }
        for owner, slice, check in found
    ]
    owned = [(owner, check) for owner, _, check in found]
    return [table("Slices, worst first", rows, owned)] if rows else []


def cases(answer: Judged, cells: Cells, summary: str) -> Iterator[Case]:
    """Yield a test case for the verdict, and one for each check."""

    def case(owner: Owner | None, check: Check, where: str = "") -> Case:
        title = name(check) + where
        kind = "maximum" if _is_maximum(check) else "minimum"
        message = (
            f"{check.verdict.upper()}: {title} is {cells.value(check).whole}, and the {kind} is "
            f"{check.limit:z.12g}. Rests on: {check.basis or 'none'}. {check.reason or ''}"
        )
        group = f"category.{owner.name}" if owner else "gate"
        # A metric for which no way is better may have a minimum as well.
        is_second = check.kind == "at_most" and metric_named(check.metric).better == 0
        return Case(
            group,
            f"most {title}" if is_second else title,
            check.verdict,
            message.strip(),
            answer.verdict != "pass",
        )

    yield Case("gate", "verdict", answer.verdict, summary)
    yield from (case(None, check) for check in answer.checks)
    yield from (case(category, check) for category in answer.categories for check in category.checks)
    for owner, slice, check in _sliced(answer):
        yield case(owner, check, f" in {parts.slice_name(slice).text}")
