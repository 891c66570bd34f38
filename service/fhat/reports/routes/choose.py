"""A choice: the candidates side by side, the checks of the first, and how those move with its threshold."""

from collections.abc import Iterator
from dataclasses import replace

from fhat.operations.choose.answer import CandidateChoice, CategoryChoice, ChooseAnswer, Searched
from fhat.operations.gate.blockers import WORST_FIRST
from fhat.operations.gate.checks import Check
from fhat.reports.routes import checks, parts
from fhat.reports.routes.gate import after_a_pass
from fhat.reports.rows import Cell, Chart, Point, Report, Row, Section, Series, Table
from fhat.reports.words import counted, decimal, heading, percent
from fhat.words import capitalized

_BRIEF_ROWS = 10
"""The rows of each table in a brief text, so that the candidates and the checks both fit a screen."""
_MOST_METRICS = 3
"""The most checks beside the objective, so that a candidate's row fits a terminal."""
_NEXT = {
    "fail": "Ship none of them. Improve a model, and choose on fresh labels.",
    "undecided": "Hold the release.",
}


def report(answer: ChooseAnswer) -> Report:
    first = answer.candidates[0]
    cells = checks.Cells(
        [check for candidate in answer.candidates for check in checks.all_of(candidate)],
        len(first.categories),
    )
    # With one category, the candidate has that one's checks as its own.
    shown = first if len(first.categories) > 1 else replace(first, categories=())
    checked = [
        replace(table, brief_rows=_BRIEF_ROWS)
        for table in (_checks(shown, cells), *checks.slices(shown, cells))
    ]
    action = after_a_pass(first, answer.scope) if answer.verdict == "pass" else _NEXT[answer.verdict]
    lines = [f"  {line}" for line in answer.policy.splitlines()]
    return Report(
        title=parts.titled("Choice", answer),
        verdict=answer.verdict,
        summary=answer.headline,
        next_step=f"{action} {answer.next_step.advice if answer.next_step else ''}".strip(),
        steps=["To gate it this way, put this in fhat.toml, beside the requirements:", *lines]
        if lines
        else [],
        facts=[counted(len(answer.candidates), "candidate"), *parts.terms(answer)],
        notices=parts.notices(answer.notices, []),
        sections=[
            Section("Candidates", [_candidates(answer, cells)], rank="lead"),
            Section("Checks", checked, rank="lead"),
            Section("By threshold", list(_charts(first))),
        ],
        cases=list(checks.cases(shown, cells, answer.summary)),
    )


def _setting(threshold: float | None) -> Cell:
    return parts.number("" if threshold is None else f"{threshold:.12g}")


def _candidates(answer: ChooseAnswer, cells: checks.Cells) -> Table:
    def row(own: CandidateChoice) -> Row:
        is_chosen = answer.chosen is not None and own is answer.candidates[0]
        of_checks = {
            capitalized(checks.name(check)): cells.value(check) for check in own.checks[:_MOST_METRICS]
        }
        objective = f"{heading(answer.objective)} ({'maximized' if answer.is_maximized else 'minimized'})"
        return {
            "Candidate": Cell(own.name, "(chosen)" * is_chosen, "names"),
            "Verdict": Cell(own.verdict, kind="verdict"),
            "Threshold": _setting(None if own.review else own.threshold),
            "Review": Cell("{:.12g} to {:.12g}".format(*own.review), f"({percent(own.review_rate)})")
            if own.review
            else Cell(""),
            **of_checks,
            objective: parts.number(decimal(own.value)),
            "Could be best": Cell("yes" if own.could_be_best else "no"),
        }

    rows = list(map(row, answer.candidates)) if len(answer.candidates) > 1 else []
    note = "Each is at its best setting that passes, or else at its nearest. The bounds allow for the choice."
    return Table("Candidates", rows, note, _BRIEF_ROWS)


def _checks(candidate: CandidateChoice, cells: checks.Cells) -> Table:
    owned: list[tuple[CategoryChoice | None, Check]] = [(None, check) for check in candidate.checks]
    owned += [(category, check) for category in candidate.categories for check in category.checks]
    owned.sort(key=lambda pair: WORST_FIRST.index(pair[1].verdict))
    rows = [
        {
            "Category": Cell(category.name if category else "", kind="names"),
            "Threshold": _setting(category.threshold if category else None),
            **cells.row(check),
        }
        for category, check in owned
    ]
    return checks.table("Checks", rows, owned)


def _chart(searched: Searched, first: Check, whose: str, x: str) -> Chart | None:
    """Return a chart of one check against the threshold, or None if it has no value at any."""
    least, most = parts.round_axis([trial.threshold for trial in searched.trials])

    def along(threshold: float) -> float:
        return (threshold - least) / (most - least)

    points = [
        Point(
            along(trial.threshold),
            check.value,
            check.low,
            check.high,
            f"{trial.threshold:g}: {check.value:.3f}",
        )
        for trial in searched.trials
        for check in trial.checks
        if (check.metric, check.kind) == (first.metric, first.kind) and check.value is not None
    ]
    if not points:
        return None
    bottom, top = parts.round_axis(
        [first.limit, *(end or 0 for point in points for end in (point.low, point.high))]
    )
    at, title = along(searched.at), checks.name(first)
    return Chart(
        title=f"{whose}{capitalized(title)}",
        x=x,
        y=title,
        series=[
            Series("value and bounds", "band", points),
            Series("limit", "line", [Point(0, first.limit), Point(1, first.limit)]),
            Series("chosen" if searched.passing else "nearest", "rule", [Point(at, bottom), Point(at, top)]),
        ],
        note="Every requirement passes in the shaded range." if searched.passing else "No setting passes.",
        ticks=[f"{least + (most - least) * step / 5:zg}" for step in range(6)],
        bottom=bottom,
        top=top,
        shaded=[(along(start), along(end)) for start, end in searched.passing],
    )


def _charts(candidate: CandidateChoice) -> Iterator[Chart]:
    is_several = len(candidate.categories) > 1
    found = [(f"{category.name}: " * is_several, category.searched) for category in candidate.categories]
    for whose, searched in [("", candidate.searched), *found]:
        if searched is None:
            continue
        x = (
            "Least top score to decide"
            if candidate.searched
            else "Reject under"
            if candidate.review
            else "Threshold"
        )
        kinds = {(check.metric, check.kind): check for trial in searched.trials for check in trial.checks}
        drawn = (
            _chart(searched, check, whose, x) for check in kinds.values() if check.kind != "min_categories"
        )
        yield from filter(None, drawn)
