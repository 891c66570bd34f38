"""A verdict, its checks, and the estimates behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fhat.operations.gate.answer import CategoryVerdict, GateAnswer, every_check
from fhat.operations.gate.blockers import WORST_FIRST, worst_first
from fhat.operations.gate.checks import Check
from fhat.reports.routes import blockers, checks, estimate, matrix, parts, why
from fhat.reports.rows import Cell, Notice, Report, Row, Section, Table
from fhat.reports.words import decimal, percent, some
from fhat.stats.types import Basis, Scope, weakest
from fhat.words import option, route

_LEAST_CHANCE = 0.001
"""A chance rests on an approximation, which can never show certainty. This shows as "<1%"."""
_AFTER_A_FAIL = "Do not ship it. Improve the model, and gate that on fresh labels."
_BRIEF_CHECKS = 5
"""The rows of checks beside the table of blockers, so that both fit a screen. Without it, twice as many."""
_PROVIDED = {
    "reference": "a score still means what it meant in the reference set",
    "scores": "the scores are calibrated probabilities",
}
_CAUTIONS = {
    "labels": "",
    "reference": " It takes the reference on trust.",
    "scores": " These numbers are the scores' own claim, which nothing has verified. Wrong scores are "
    "often just as sure.",
}


def report(answer: GateAnswer) -> Report:
    verdict, estimates, trust = answer.verdict, answer.estimate, answer.trust
    categories = worst_first(answer.categories)
    tags = {category.name: [*_verdict_tag(category), *estimate.warnings(category)] for category in categories}
    numbers, pictures = estimate.sections(estimates, answer.matrix, tags)
    details = [
        pictures,
        replace(numbers, blocks=[*numbers.blocks, *_odds(answer)]),
        *matrix.embedded(answer.matrix),
    ]
    cells = checks.Cells(checks.all_of(answer), len(categories))
    held_up = blockers.table(answer)
    checked = [_checks(answer, categories, cells), *checks.slices(answer, cells)]
    by_name = {category.name: category for category in estimates.categories}
    blocked = [name for blocker in answer.blockers for name in blocker.categories]
    brief_rows = _BRIEF_CHECKS * (1 if held_up.rows else 2)
    return Report(
        title=parts.titled("Gate", answer),
        verdict=verdict,
        summary=answer.headline,
        next_step={"pass": _after_a_pass, "fail": _after_a_fail, "undecided": _advice}[verdict](answer),
        facts=[*estimate.facts(estimates), *([] if trust == "labels" else [f"trusts the {trust}"])],
        notices=_notices(answer, categories),
        sections=[
            Section(held_up.title, [held_up], rank="lead"),
            Section("Checks", [replace(table, brief_rows=brief_rows) for table in checked], rank="lead"),
            *why.sections(
                estimates, [by_name[category.name] for category in categories], blocked, verdict != "pass"
            ),
            *(replace(section, rank="detail") for section in details),
        ],
        has_blockers=bool(held_up.rows),
        cases=list(checks.cases(answer, cells, answer.summary)),
    )


def _verdict_tag(category: CategoryVerdict) -> list[Cell]:
    return [Cell(category.verdict, kind="verdict")] if every_check(category) else []


def _notices(answer: GateAnswer, categories: Sequence[CategoryVerdict]) -> list[Notice]:
    """Return the gate's notices, with some marked as detail.

    The next step says what a second look costs, and a macro average matters only where it is gated.
    """
    details = {"one_look"}
    if not any(check.over == "macro" for check in checks.all_of(answer)):
        details.add("macro_incomplete")
    found = parts.notices(answer.notices, categories)
    return [replace(notice, is_detail=notice.code in details) for notice in found]


def _weakest(answer: checks.Judged, verdicts: Sequence[str] = WORST_FIRST) -> Basis:
    """Return the weakest basis of the checks with these verdicts."""
    return weakest(check.basis for check in checks.all_of(answer) if check.verdict in verdicts) or "scores"


def _doubt(answer: GateAnswer) -> str:
    """Return a space and a caution for a fail that does not rest on labels, and otherwise nothing."""
    if answer.verdict != "fail" or (basis := _weakest(answer, ["fail"])) == "labels":
        return ""
    check = f"To check that: label the items that {route('plan')} picks."
    return f" But this fail holds only if {_PROVIDED[basis]}. {check}"


def _advice(answer: GateAnswer) -> str:
    assert answer.next_step is not None
    return f"Hold the release. {answer.next_step.advice}"


def _after_a_fail(answer: GateAnswer) -> str:
    if any(notice.code == "scores_reversed" for category in answer.categories for notice in category.notices):
        return "Do not ship it. First check whether the scores point the other way, as the warning says."
    if answer.another_threshold_may_pass:
        return (
            f"Do not ship it as it is. Another threshold may pass, and {route('choose')} can "
            f"tell.{_doubt(answer)}{_to_explain(answer)}"
        )
    return _AFTER_A_FAIL + _doubt(answer) + _to_explain(answer)


def _to_explain(answer: GateAnswer) -> str:
    """Return a sentence after a space, if the table has columns that might say why."""
    unused = [
        name
        for table in (answer.input.tables if answer.input else ())
        if table.part == "scores"
        for name in table.unused
    ]
    if answer.estimate.explained or not unused or _weakest(answer, ["fail"]) != "labels":
        return ""
    return f" To see what its errors have in common in {some(unused)}, add {option('explain', 'all')}."


def after_a_pass(judged: checks.Judged, scope: Scope, has_drifted: bool = False) -> str:
    """Return what a pass allows, with the condition on which it does."""
    of_batch = scope == "batch"
    basis = _weakest(judged, ["pass"])
    text = "Use the model's decisions on these items" if of_batch else "It may ship"
    if basis != "labels":
        check = "The scores have drifted, so check that first" if has_drifted else "To check that"
        text += f" only if {_PROVIDED[basis]}. {check}: label the items that {route('plan')} picks"
    others = (
        f" Other items are another question, {option('scope', 'future')}, with its own chance of a false "
        "pass."
    )
    return f"{text}." + others * bool(of_batch)


def _after_a_pass(answer: GateAnswer) -> str:
    drifts = (category.drift for category in answer.estimate.categories)
    return after_a_pass(answer, answer.scope, any(drift and drift.drifted for drift in drifts))


def _is_held_by_a_slice(category: CategoryVerdict) -> bool:
    return category.verdict != "pass" and all(check.verdict != category.verdict for check in category.checks)


def _checks(answer: GateAnswer, categories: Sequence[CategoryVerdict], cells: checks.Cells) -> Table:
    estimates = {category.name: category for category in answer.estimate.categories}
    owned: list[tuple[CategoryVerdict | None, Check]] = [(None, check) for check in answer.checks]
    owned += [(category, check) for category in categories for check in category.checks]

    def rank(pair: tuple[CategoryVerdict | None, Check]) -> tuple[bool, int]:
        owner, check = pair
        return owner is not None, WORST_FIRST.index(
            owner.verdict if owner and _is_held_by_a_slice(owner) else check.verdict
        )

    owned.sort(key=rank)

    # Too few of them is the usual reason why a category among many is undecided.
    shows_positives = len(categories) > 1 and any(category.verdict == "undecided" for category in categories)
    shows_positives &= any(category.labeled for category in estimates.values())

    def row(owner: CategoryVerdict | None, check: Check) -> Row:
        claimant = owner if check.kind in ("require", "at_most") else None
        claim = estimate.claim(estimates[claimant.name], check.metric, check.basis) if claimant else None
        unseen, needed = check.unseen_positives_to_overturn, Cell("")
        if owner and owner.verdict != "pass" and (owner.verdict == "undecided" or len(categories) > 1):
            alike = (other for other in owner.checks if other.verdict == owner.verdict)
            if check is next(alike, None):
                needed = blockers.need_of(owner, answer)  # Once, since the same labels serve all its checks.
        positives = estimates[owner.name].labeled_positive if owner and shows_positives else None
        whose = parts.category(owner.name, categories) if owner else Cell("(all)" * (len(categories) > 1))
        room = Cell(f"{unseen:,}" if unseen else "", kind="number", is_detail=True)
        shown = dict(cells.row(check, claim))
        if owner and len(categories) > 1 and _is_held_by_a_slice(owner):
            shown = dict(cells.row(replace(check, verdict=owner.verdict), claim))
            shown["Verdict"] = Cell(owner.verdict, "(in a slice)", "verdict")
        return {
            "Category": whose,
            **shown,
            "Labelled positives": Cell("") if positives is None else parts.count(positives),
            "Needs": needed,
            "Room for misses": room,
        }

    rows = [row(*pair) for pair in owned]
    return checks.table("Checks", rows, owned, *_meanings(rows))


def _meanings(rows: Sequence[Row]) -> Iterator[str]:
    """Yield what the columns mean that do not say so themselves."""
    if any(row["Room for misses"].text for row in rows):
        yield "Room for misses: so many more missed positives would take the value past its limit."


def _odds(answer: GateAnswer) -> Iterator[Table]:
    if (loss := answer.expected_loss) and answer.probability_met is not None:
        basis = _weakest(answer)
        chance = percent(min(max(answer.probability_met, _LEAST_CHANCE), 1 - _LEAST_CHANCE))
        row = {
            "Chance that all is met": parts.number(chance, "(claimed)" * (basis == "scores")),
            "Loss if deployed": parts.number(decimal(loss.deploy)),
            "Loss if rejected": parts.number(decimal(loss.reject)),
            "Rests on": parts.basis(basis),
        }
        yield Table(
            "Expected loss, as the scores claim it" if basis == "scores" else "Expected loss",
            [row],
            f"In the unit of {option('costs')}. It is advice, and never changes the "
            f"verdict.{_CAUTIONS[basis]}",
        )
