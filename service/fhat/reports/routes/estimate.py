"""An estimate, whose tables also stand behind a gate's checks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, replace

from fhat.operations.estimate import CategoryEstimate, EstimateAnswer
from fhat.operations.matrix import MatrixAnswer
from fhat.operations.matrix.category_curve import CategoryReach
from fhat.reports.routes import calibration, drawn, matrix, parts, slices, why
from fhat.reports.routes.parts import MAIN_METRICS
from fhat.reports.rows import Block, Cell, Fold, Report, Row, Section, Table
from fhat.reports.words import counted, decimal, heading, in_sentence, in_words, level, percent
from fhat.stats.estimators.finding import Estimate, Interval, Metrics
from fhat.stats.metrics.table import is_of_model
from fhat.words import route

_RESTS_ON = {"labels": "labels", "reference": "the reference", "scores": "the scores alone"}
_HOW_AVERAGED = (
    "Micro sums the categories' counts. Macro is the mean of their metrics, and weighted is that mean "
    "weighted by their positives."
)


def _next_step(basis: str | None) -> str:
    labelling = f"label the items that {route('plan')} picks"
    return {
        "labels": f"For a verdict against a minimum, ask {route('gate')}. More labels narrow the bounds.",
        "reference": f"Now and then, check the reference: {labelling}.",
        "scores": f"Before you rely on this, {labelling}.",
        None: "Send randomly drawn labels or a reference.",
    }[basis]


def warnings(owner: parts.Owner) -> list[Cell]:
    """Return a tag for each of a category's warnings."""
    return [Cell(notice.code.replace("_", " ")) for notice in parts.notices((), [owner]) if notice.serious]


def report(answer: EstimateAnswer) -> Report:
    overall, categories = answer.overall, answer.categories
    lowest_first = sorted(categories, key=lambda category: (category.best and category.best.f1.value) or 0)
    return Report(
        title=parts.titled("Estimate", answer),
        summary=_summary(answer),
        next_step=_next_step(overall.basis if overall else None),
        facts=facts(answer),
        notices=parts.notices(answer.notices, categories),
        sections=[
            *sections(
                answer, answer.matrix, {category.name: warnings(category) for category in lowest_first}
            ),
            *why.sections(answer, lowest_first, (), is_wanted=False),
            *matrix.embedded(answer.matrix),
        ],
    )


def _averages(answer: EstimateAnswer) -> dict[str, Estimate | None]:
    return {"micro": answer.overall, "macro": answer.macro, "weighted": answer.weighted}


def facts(answer: EstimateAnswer) -> list[str]:
    categories = answer.categories

    def each_has(noun: str, counts: Sequence[int]) -> str:
        least, most = min(counts), max(counts)
        return f"{least:,} to " * (least < most) + counted(most, noun) if most else f"no {noun}s"

    items = [category.items for category in categories]
    labels = [category.labeled for category in categories]
    sizes = f"{each_has('item', items)} and {each_has('label', labels)}"
    several = f"{len(categories):,} categories, each with " * (len(categories) > 1)
    return [several + sizes, *drawn.facts(categories), *parts.terms(answer)]


def _summary(answer: EstimateAnswer) -> str:
    overall = answer.overall

    def clause(name: str, found: Interval) -> str:
        return f"{name} is {'undefined' if found.value is None else in_words(found)}"

    if overall is None:
        invalid = (
            f" {clause('The share of invalid decisions', answer.invalid_rate)}."
            if answer.invalid_rate
            else ""
        )
        return f"There is no overall estimate yet.{invalid}"
    if answer.accuracy and answer.macro:
        text = clause("Accuracy", answer.accuracy) + " and " + clause("macro F1", answer.macro.f1)
    else:
        f1, precision, recall = (
            clause(in_sentence(metric), overall.interval(metric)) for metric in ("f1", "precision", "recall")
        )
        text = "Over all categories, " * (len(answer.categories) > 1) + f"{f1}, {precision} and {recall}"
    if answer.review and answer.review_rate:
        text += f". That is without the {percent(answer.review_rate.value)} of items that go to review"
    return f"{text}. This rests on {_RESTS_ON[overall.basis]}.{slices.worst(answer)}"


def claim(category: CategoryEstimate, metric: str, basis: str | None) -> float | None:
    """Return the metric's value by the scores alone, for comparison with a number on another basis."""
    lewis = category.estimates.get("lewis")
    return lewis.interval(metric).value if lewis and basis != "scores" else None


def _metrics(
    found: Metrics | None,
    category: CategoryEstimate | None = None,
    names: Sequence[str] = MAIN_METRICS,
    reach: float = 0,
) -> Row:
    """Return a cell per metric and one for the basis. With `reach`, the axis is of differences around 0."""
    cells = {}
    for name in names:
        claimed = claim(category, name, found.basis) if category and found else None
        cells[heading(name)] = parts.estimated(found, name, (-reach, reach or 1), claimed)
    return cells | {"Rests on": parts.basis(found.basis if found else None)}


def _further(answer: EstimateAnswer, categories: Sequence[CategoryEstimate]) -> Table:
    """Return the table of further metrics, with a row per metric and per category or average."""
    owners: list[tuple[Cell, Estimate | None, Metrics | None]] = [
        (parts.category(category.name, categories), category.best, category.difference)
        for category in categories
    ]
    if len(categories) > 1:
        owners = [(Cell(f"({name})"), average, None) for name, average in _averages(answer).items()] + owners
    rows, reasons = [], dict[str | None, None]()
    _, estimates, differences = zip(*owners, strict=True)
    for name in parts.further_metrics(answer):
        axes = (
            parts.axis(name, parts.ends(estimates, name)),
            parts.axis(name, parts.ends(differences, name), True),
        )
        # A metric of the whole model is the same in every average.
        for whose, best, difference in owners[:1] if is_of_model(name) else owners:
            rows.append(
                {
                    "Metric": Cell(heading(name)),
                    "Category": Cell("") if is_of_model(name) else whose,
                    "Value": parts.estimated(best, name, axes[0]),
                    "Less the baseline": parts.estimated(difference, name, axes[1])
                    if difference
                    else Cell(""),
                    "Rests on": parts.basis_of(best),
                }
            )
            reasons |= {
                found.interval(name).reason: None
                for found in (best, difference)
                if found and parts.has_metric(found, name)
            }
    why = ["Why values are undefined:", *filter(None, reasons)] if any(reasons) else []
    return Table("Further metrics", rows, " ".join([_note(answer, ()), *why]))


def _note(answer: EstimateAnswer, estimates: Sequence[Metrics | None]) -> str:
    reasons = dict.fromkeys(
        reason
        for estimate in estimates
        if estimate
        for metric in MAIN_METRICS
        if (reason := estimate.interval(metric).reason)
    )
    why = ["Why values are undefined:", *reasons] if reasons else []
    return " ".join([f"In brackets: two-sided {level(answer.confidence)} intervals.", *why])


def _methods(answer: EstimateAnswer, category: CategoryEstimate) -> Table:
    """Return the table of estimates by method. Those that agree share a row, as when all is labelled."""
    best = category.best and category.best.method
    ordered = sorted(category.estimates.values(), key=lambda estimate: estimate.method != best)
    alike: dict[tuple[str, ...], list[Estimate]] = {}
    for estimate in ordered:
        alike.setdefault(tuple(cell.whole for cell in _metrics(estimate).values()), []).append(estimate)
    rows = []
    for place, same in enumerate(alike.values()):
        names = Cell(", ".join(estimate.method for estimate in same), is_detail=True)
        cells = {name: replace(cell, is_detail=place > 0) for name, cell in _metrics(same[0]).items()}
        rows.append({"Method": names, **cells})
    fine_print = ["Act on the first row."] if len(rows) > 1 else []
    if "lewis" in category.estimates:
        fine_print.append("`lewis` is what the scores claim.")
    return Table("Estimates", rows, _note(answer, ordered), fine_print=" ".join(fine_print))


def _overview(answer: EstimateAnswer, categories: Sequence[CategoryEstimate]) -> list[Table]:
    averages = [
        {"Average": Cell(name), **_metrics(average)} for name, average in _averages(answer).items() if average
    ]
    rows = [
        {
            "Category": parts.category(category.name, categories),
            **_metrics(category.best, category),
            "Labelled": parts.count(category.labeled),
        }
        for category in categories
    ]
    return [
        Table("Averages", averages, _HOW_AVERAGED),
        Table("Estimates by category", rows, _note(answer, [category.best for category in categories])),
    ]


def _counts(category: CategoryEstimate) -> Table:
    best, threshold = category.best, category.threshold
    row = {
        "Threshold": parts.number("" if threshold is None else f"{threshold:.6g}"),
        "Flagged": parts.count(category.predicted_positive),
        "Skipped": parts.number(f"{category.skipped:,}" if category.skipped else ""),
    }
    if best:
        names = ("True pos.", "False pos.", "False neg.", "True neg.")
        counts = zip(names, astuple(best.confusion), strict=True)
        row |= {name: parts.number(f"{count:,.1f}") for name, count in counts}
        shown = _metrics(best, names=["accuracy"])
        row |= {**shown, "Accuracy": replace(shown["Accuracy"], span=None)}
    return Table("Expected counts", [row])


def _differences(answer: EstimateAnswer, categories: Sequence[CategoryEstimate]) -> Table:
    paired = [category for category in categories if category.difference]
    reach = parts.reach(
        end for name in MAIN_METRICS for end in parts.ends([category.difference for category in paired], name)
    )
    rows = [
        {"Category": parts.category(category.name, categories), **_metrics(category.difference, reach=reach)}
        for category in paired
    ]
    return Table(
        "The model less the baseline", rows, _note(answer, [category.difference for category in paired])
    )


def _drift(categories: Sequence[CategoryEstimate]) -> Table:
    rows = [
        {
            "Category": parts.category(category.name, categories),
            "Drifted": Cell("yes" if drift.drifted else "no"),
            "Distance": parts.number(decimal(drift.distance)),
            "Flagged, now over then": parts.number(decimal(drift.flagged_ratio)),
        }
        for category in categories
        if (drift := category.drift)
    ]
    rows.sort(key=lambda row: row["Drifted"].text == "no")
    note = "From the scores alone, so it cannot show whether their meaning changed."
    return Table("Drift of the scores from the reference", rows, note)


def _diagnostics(category: CategoryEstimate, reached: CategoryReach | None) -> Iterator[Block]:
    found = category.calibration
    if found and found.ece is not None:
        yield calibration.reliability({"Found": found})
    if found:
        yield calibration.whereabouts(found)
    if reached:
        yield from matrix.curve(reached, category)
    if found and found.ece is not None:
        yield Table("Calibration", [calibration.row(found)], calibration.NOTE)
        if any(notice.code == "missed_positives" for notice in category.notices):
            yield calibration.near_zero(found)


def sections(
    answer: EstimateAnswer, grid: MatrixAnswer | None, tags: Mapping[str, Sequence[Cell]]
) -> tuple[Section, Section]:
    """Return the sections of estimates and of pictures. `tags` orders the categories and marks each name."""
    by_name = {category.name: category for category in answer.categories}
    categories = [by_name[name] for name in tags]
    reached = {category.name: category for category in grid.categories} if grid else {}

    def folds() -> Iterator[Fold]:
        for category in categories:
            name, basis = category.name, parts.basis_of(category.best)
            blocks = [
                *_diagnostics(category, reached.get(name)),
                _methods(answer, category),
                _counts(category),
            ]
            blocks += [drawn.by_prevalence(category)] if category.by_prevalence else []
            yield Fold(name, [*tags[name], basis], blocks)

    comparisons = [
        _further(answer, categories),
        slices.table(answer),
        _differences(answer, categories),
        _drift(categories),
        *drawn.judge(categories),
    ]
    if len(categories) > 1:
        overview = Section("Estimates", [*_overview(answer, categories), *comparisons])
        return overview, Section("Each category", [], folds)
    (only,) = categories
    estimates = Section(
        "Estimates", [_methods(answer, only), _counts(only), drawn.by_prevalence(only), *comparisons]
    )
    return estimates, Section("Scores", list(_diagnostics(only, reached.get(only.name))), rank="detail")
