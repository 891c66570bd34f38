"""The P&R matrix of one system or of several, with the R@P curve and threshold advice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from fhat.operations.estimate import CategoryEstimate
from fhat.operations.matrix import Matrix, MatrixAnswer, SystemMatrix
from fhat.operations.matrix.category_curve import Advice, CategoryReach
from fhat.reports.routes import heat_maps, parts
from fhat.reports.rows import Block, Cell, Chart, Fold, Point, Report, Row, Section, Series, Table
from fhat.reports.words import counted, decimal, level, some
from fhat.stats.estimators.finding import Estimate
from fhat.stats.types import Notice
from fhat.wire.digits import Digits
from fhat.words import option

_PREFER_CERTIFIED = (
    "Prefer the certified thresholds: their numbers allow for chance. The others were picked on these "
    "items, and flatter a little."
)


def report(answer: MatrixAnswer) -> Report:
    systems, size = answer.systems, len(answer.categories)
    # A system's notices, and one of each code for its categories.
    owners = [replace(system, notices=(*system.notices, *_of_categories(system))) for system in systems]
    if size > 1:
        summary = " ".join(_summary(answer, system) for system in _systems(answer))
        sections = [*_of_several(answer), Section("Each category", [], lambda: _curves(_systems(answer)))]
    else:
        summary = _comparison(answer)
        sections = _of_one(answer, [chart for fold in _curves(_systems(answer)) for chart in fold.blocks])
    return Report(
        title="P&R matrix",
        summary=summary,
        next_step=_next_step(answer),
        facts=[
            *([counted(len(systems), "system")] if systems else []),
            counted(size, "category", "categories"),
            *parts.terms(answer),
        ],
        notices=parts.notices((), owners, "systems")
        if systems
        else parts.notices(answer.notices, answer.categories),
        sections=sections,
    )


def _systems(answer: MatrixAnswer) -> Sequence[Matrix]:
    return answer.systems or [answer]


def _next_step(answer: MatrixAnswer) -> str:
    if any(category.advice.certified for system in _systems(answer) for category in system.categories):
        return _PREFER_CERTIFIED
    return (
        "No threshold is certified. That takes enough randomly drawn labels, and fewer at a lower "
        f"{option('min_precision')}."
    )


def _of_categories(system: Matrix) -> list[Notice]:
    return [Notice(grouped.code, grouped.text) for grouped in parts.notices((), system.categories)]


def _comparison(answer: MatrixAnswer) -> str:
    """Return the summary for one category: each system's most recall at the wanted precision, best first."""

    def recall(system: Matrix) -> float:
        point = system.categories[0].advice.most_recall
        return float(point.recall) if point else 0.0

    def clause(system: Matrix) -> str:
        certified = system.categories[0].advice.certified
        sure = f"{Digits().lower(certified.recall)} is" if certified else "none is"
        whose = f" with '{system.name}'" if isinstance(system, SystemMatrix) else ""
        return f"{decimal(recall(system))}{whose}, of which {sure} certified"

    systems = sorted(_systems(answer), key=recall, reverse=True)
    recalls = "; ".join(map(clause, systems))
    text = (
        f"At a precision of {answer.min_precision:g}, the most recall is {recalls}. "
        f"Rests on: {parts.bases_of(systems)}."
    )
    untested = (
        f" The difference may be chance: to test it, gate one with the other as its {option('baseline')}."
    )
    return text + untested * (len(systems) > 1)


def _summary(answer: MatrixAnswer, system: Matrix) -> str:
    categories = system.categories
    reached = sum(bool(category.advice.most_recall) for category in categories)
    certified = sum(bool(category.advice.certified) for category in categories)
    text = (
        f"A precision of {answer.min_precision:g} is within reach, at some recall, for {reached:,} of "
        f"{counted(len(categories), 'category', 'categories')}, "
        f"going by the {system.basis}, and certified for {certified:,}."
    )
    if unusable := system.unusable:
        text += f" In no cell with a precision above 0: {some(unusable)}."
    return f"With '{system.name}': a{text[1:]}" if isinstance(system, SystemMatrix) else text


def _recall_chart(answer: MatrixAnswer, systems: Sequence[Matrix]) -> Chart:
    series = []
    for system in systems:
        levels = zip(answer.precision_levels, system.recall_at_precision, strict=True)
        defined = sorted((precision, recall) for precision, recall in levels if recall is not None)
        points = [Point(x, y, tip=f"At precision {x:g}: recall {y:.3f}") for x, y in defined]
        series.append(Series((parts.name_of(system) or "Recall"), "line", points))
    note = (
        "The most recall at each precision, as a mean over the categories that have positives. "
        f"Rests on: {parts.bases_of(systems)}."
    )
    return Chart("Recall at precision (R@P)", "Precision of at least", "Recall", series, note)


def _recall_table(answer: MatrixAnswer, systems: Sequence[Matrix]) -> Table:
    rows = [
        {
            "System": Cell(parts.name_of(system)),
            **{
                repr(at): parts.number(decimal(recall))
                for at, recall in zip(answer.precision_levels, system.recall_at_precision, strict=True)
            },
            "Micro F1": parts.number(decimal(system.micro_f1)),
            "Rests on": parts.basis(system.basis),
        }
        for system in systems
    ]
    return Table(
        "Mean recall at each precision", rows, "Micro F1 pools the categories, as the model decides now."
    )


def _recall_of_one(answer: MatrixAnswer, systems: Sequence[Matrix]) -> Table:
    """Return a table in place of one category's grids: a row per precision level, a column per system."""

    def cell(system: Matrix, row: int) -> Cell:
        point = system.categories[0].certified_points[row]
        certified = f"({Digits().lower(point.recall)})" if point else ""
        return Cell(decimal(system.recall_at_precision[row]), certified)

    rows = [
        {"Precision of at least": Cell(repr(precision))}
        | {
            f"Recall with '{system.name}'" if isinstance(system, SystemMatrix) else "Recall": cell(
                system, row
            )
            for system in systems
        }
        for row, precision in enumerate(answer.precision_levels)
        if precision > 0
    ]
    note = f"Rests on: {parts.bases_of(systems)}."
    if any(entry.detail for row in rows for entry in row.values()):
        note += (
            " In brackets: the recall that is certified by lower bounds, which hold for all rows together at "
            f"{level(answer.confidence)} confidence."
        )
    return Table("Most recall at each precision", rows, note)


def _advised(answer: MatrixAnswer, advice: Advice) -> Row:
    def at(point: Any, metric: str, written: Callable[[float], str] = decimal) -> Cell:
        # A threshold is given in full: rounded up, it would no longer flag the item that it was taken from.
        return Cell(written(getattr(point, metric)), f"from {point.threshold!r}") if point else Cell("none")

    cells = {
        "Best F1": at(advice.best_f1, "f1"),
        f"Recall at precision {answer.min_precision:g}": at(advice.most_recall, "recall"),
        "Certified recall": at(advice.certified, "recall", Digits().lower),
    }
    if advice.least_cost:
        cells["Least cost"] = at(advice.least_cost, "cost")
        cells["Certified cost"] = at(advice.certified_cost, "cost", Digits().upper)
    if answer.max_fpr is not None:
        cells[f"Recall at FPR {answer.max_fpr:g}"] = at(advice.most_recall_at_fpr, "recall")
        cells["Certified at that FPR"] = at(advice.certified_at_fpr, "recall", Digits().lower)
    return cells


def _advice(answer: MatrixAnswer, title: str, owners: Sequence[tuple[Row, CategoryReach]]) -> Table:
    """Return a table of advised thresholds. Each owner is the cells that begin its row, and a category."""
    rows = [
        {**first, **_advised(answer, category.advice), "Rests on": parts.basis(category.basis)}
        for first, category in owners
    ]
    note = (
        "After 'from' stands the threshold: flag the scores from there up. The certified recall allows for "
        "the choice of threshold: it is a lower bound, with a precision of at least "
        f"{answer.min_precision:g}."
    )
    if "F1 in use" in rows[0]:
        note += " 'In use' is the model as it decides now."
    if rows[0].keys() & {"Certified cost", "Certified at that FPR"}:
        note += (
            " The other certified columns allow for it too, each at its own risk. A cost is an upper bound."
        )
    if len(answer.categories) > 1:
        note += f" A multiclass model's gate takes thresholds only with {option('task', 'multilabel')}."
    return Table(title, rows, note)


def _outline(name: str, reached: CategoryReach) -> Series:
    return Series(name, "line", [Point(point.recall, point.precision) for point in reached.curve])


def _curve_chart(series: Sequence[Series], note: str) -> Chart:
    return Chart("Precision and recall", "Recall", "Precision", series, note)


def curve(reached: CategoryReach, estimated: CategoryEstimate) -> Iterator[Chart]:
    """Yield a category's precision-recall and ROC curves, if it has any, marked with its own decisions."""
    series, best = [_outline("Any threshold", reached)], estimated.best
    if best and (recall := best.recall.value) is not None and (precision := best.precision.value) is not None:
        point = Point(recall, precision, tip=f"Precision {precision:.3f}, recall {recall:.3f}")
        series.append(Series("In use", "dots", [point]))
    if reached.curve:
        note = f"{'Exact on these items' if reached.exact else 'Estimated'}. Rests on: {reached.basis}."
        yield _curve_chart(series, note)
        yield from _roc(reached, best, note)


def _roc(reached: CategoryReach, best: Estimate | None, note: str) -> Iterator[Chart]:
    """Yield the ROC curve that follows from the precision-recall curve.

    With the odds o of a positive, a point's false positive rate is o · recall · (1/precision − 1).
    """
    if not 0 < reached.prevalence < 1:
        return
    odds = reached.prevalence / (1 - reached.prevalence)
    points = [Point(0, 0)]
    for point in (point for point in reached.curve if point.precision):
        rate = min(odds * point.recall * (1 / point.precision - 1), 1)
        tip = f"From {point.threshold:.6g}: false positive rate {rate:.4f}, recall {point.recall:.3f}"
        points.append(Point(rate, point.recall, tip=tip))
    series = [
        Series("Chance", "line", [Point(0, 0), Point(1, 1)], faint=True),
        Series("Any threshold", "line", [*points, Point(1, 1)]),
    ]
    if best and best.recall.value is not None:
        counts, recall = best.confusion, best.recall.value
        rate = counts.fp / (counts.fp + counts.tn or 1)
        tip = f"False positive rate {rate:.4f}, recall {recall:.3f}"
        series.append(Series("In use", "dots", [Point(rate, recall, tip=tip)]))
    yield Chart("ROC curve", "False positive rate", "Recall", series, note)


def _curves(systems: Sequence[Matrix]) -> Iterator[Fold]:
    indexed = [{category.name: category for category in system.categories} for system in systems]
    for name in indexed[0]:
        of_name = [
            replace(by_name[name], name=parts.name_of(system) or "Any threshold")
            for system, by_name in zip(systems, indexed, strict=True)
        ]
        if series := [_outline(reached.name, reached) for reached in of_name if reached.curve]:
            yield Fold(name, [], [_curve_chart(series, f"Rests on: {parts.bases_of(of_name)}.")])


def embedded(answer: MatrixAnswer | None) -> list[Section]:
    """Return a matrix's sections for another answer. Its notices are about it alone, so stand under it."""
    if answer is None:
        return []
    remarks = [notice.message for notice in answer.notices]
    return _of_several(answer, remarks) if answer.categories[1:] else _of_one(answer, [], remarks)


def _of_several(answer: MatrixAnswer, remarks: Sequence[str] = ()) -> list[Section]:
    systems = _systems(answer)
    grids = [
        *(heat_maps.grid(answer, system, remarks) for system in systems),
        *(heat_maps.difference(answer, pair) for pair in answer.differences),
    ]

    def advice(system: Matrix) -> Table:
        owners = [
            ({"Category": Cell(category.name, kind="category")}, category) for category in system.categories
        ]
        return _advice(answer, parts.of_system("Thresholds", system), owners)

    return [
        Section("P&R matrix", [*grids, _recall_chart(answer, systems), _recall_table(answer, systems)]),
        Section("Thresholds", list(map(advice, systems))),
    ]


def _of_one(answer: MatrixAnswer, charts: Sequence[Block], remarks: Sequence[str] = ()) -> list[Section]:
    """Return the sections for one category. They have no grid, which would hold only zeros and ones."""
    systems = _systems(answer)
    title = "The systems compared" if answer.systems else "Thresholds"
    owners = [
        (
            {"System": Cell(parts.name_of(system)), "F1 in use": parts.number(decimal(system.micro_f1))},
            system.categories[0],
        )
        for system in systems
    ]
    recalls = _recall_of_one(answer, systems)
    recalls = replace(recalls, note=" ".join([recalls.note, *remarks]))
    return [Section(title, [_advice(answer, title, owners), *charts, recalls])]
