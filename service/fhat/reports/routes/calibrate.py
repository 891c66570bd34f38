"""Each calibrator, and the probabilities before and after it."""

from collections.abc import Iterator

from fhat.operations.calibrate import CalibrateAnswer, CategoryCalibration
from fhat.reports.routes import calibration, parts
from fhat.reports.rows import Cell, Chart, Fold, Point, Report, Section, Series, Table
from fhat.reports.words import counted, decimal
from fhat.stats.calibration.diagnostics import Calibration


def _measured(category: CategoryCalibration) -> dict[str, Calibration]:
    diagnostics = {"Before": category.before, "After": category.after}
    return {when: found for when, found in diagnostics.items() if found and found.ece is not None}


def _curve(category: CategoryCalibration) -> Chart:
    curve = category.curve
    is_probability = category.calibrator.scale == "probability"
    # In halves, since the distance between two margins may overflow.
    halves = [point.score / 2 for point in curve]
    least, most = (0, 0.5) if is_probability else parts.round_axis(halves)
    points = [
        Point((half - least) / (most - least), point.probability)
        for half, point in zip(halves, curve, strict=True)
    ]
    series = [Series("Unchanged", "line", [Point(0, 0), Point(1, 1)], faint=True)] * is_probability
    series.append(Series("Calibrator", "line", points))
    ticks = [f"{2 * (least + (most - least) / 5 * step):z.4g}" for step in range(6)]
    note = "The probability that it gives each score, over the scores that it learnt from."
    return Chart("The calibrator's curve", "Score", "Probability", series, note, ticks=ticks)


def _charts(category: CategoryCalibration) -> list[Chart]:
    charts = [_curve(category)] if category.curve else []
    charts += [calibration.reliability(measured)] if (measured := _measured(category)) else []
    return [*charts, calibration.whereabouts(category.after)]


def _summary(answer: CalibrateAnswer) -> str:
    first, *others = categories = answer.categories
    if others:
        kept = sum(category.calibrator.method == "identity" for category in categories)
        return f"{len(categories):,} calibrators turn scores into probabilities." + (
            f" In {counted(kept, 'category', 'categories')}, the scores stay as they are." * bool(kept)
        )
    text = f"The calibrator's method is `{first.calibrator.method}`."
    errors = [f"{decimal(found.ece)} {when.lower()}" for when, found in _measured(first).items()]
    return (
        f"On average, the probabilities are off by {' and '.join(errors)} (ECE). {text}" if errors else text
    )


def report(answer: CalibrateAnswer) -> Report:
    categories = answer.categories
    calibrators = [
        {
            "Category": parts.category(category.name, categories),
            "Method": Cell(category.calibrator.method),
            "Labels": parts.count(category.calibrator.labeled),
            "Score range": Cell("{:.4g} to {:.4g}".format(*category.calibrator.score_range)),
            "Positives": parts.number("" if (share := category.positive_share) is None else f"{share:.2%}"),
            "Mean probability": parts.number(f"{category.calibrator.prevalence:.2%}"),
            "Rests on": parts.basis(category.calibrator.basis),
        }
        for category in categories
    ]
    effects = [
        {
            "Category": parts.category(category.name, categories),
            "When": Cell(when.lower()),
            **calibration.row(found),
        }
        for category in categories
        for when, found in _measured(category).items()
    ]
    tables = [
        Table(
            "Calibrators",
            calibrators,
            "What each learnt from, and what its estimates will rest on. 'Positives' is their "
            "share by the labels, which the mean probability should be near.",
        ),
        Table(
            "Before and after",
            effects,
            f"'After' is measured on labels held back from the fit. {calibration.NOTE}",
        ),
    ]

    def folds() -> Iterator[Fold]:
        for category in categories:
            yield Fold(category.name, [Cell(category.calibrator.method)], _charts(category))

    numbers = Section("Calibrators", tables)
    pictures = (
        Section("Each category", [], folds=folds)
        if len(categories) > 1
        else Section("Probabilities", _charts(categories[0]))
    )
    return Report(
        title="Calibration",
        summary=_summary(answer),
        next_step=f"Store {'each' if categories[1:] else 'the'} calibrator, and send it with later batches "
        "of the same model.",
        facts=[counted(len(categories), "category", "categories")],
        notices=parts.notices((), categories),
        sections=[pictures, numbers] if len(categories) == 1 else [numbers, pictures],
    )
