"""What a plan costs, and what its labels are expected to show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

from fhat.operations.plan import PlanAnswer
from fhat.operations.plan.planner import CategoryItems
from fhat.reports.routes import parts
from fhat.reports.rows import Cell, Chart, Fold, Point, Report, Row, Section, Series, Table
from fhat.reports.words import counted, decimal, heading, in_sentence, percent
from fhat.stats.designs.one_sample import is_of_top_class
from fhat.stats.metrics.table import metric_named
from fhat.wire.digits import Digits
from fhat.words import shown

_NARROW = 0.01
"""A narrower interval does not show in two decimals."""
_TICKS = 5
"""The number of steps along a chart's axis."""
_SHOWN = 10
"""The number of ids that are shown, to give a taste of the work list in one line."""


def _slices(categories: Sequence[CategoryItems]) -> Table:
    """Return the table of the slices' forecasts, with the least likely to be decided first."""
    found = [(owner, slice) for owner in categories for slice in owner.forecast.slices]
    rows = []
    for owner, slice in sorted(
        found, key=lambda pair: (not pair[1].too_small, pair[1].chance_of_verdict or 0)
    ):
        row = {
            "Category": parts.category(owner.name, categories),
            "Slice": parts.slice_name(slice),
            "Items": parts.count(slice.items),
            "Labels": parts.count(slice.labels),
        }
        if slice.chance_of_verdict is not None:
            row["Chance of a verdict"] = parts.number(percent(slice.chance_of_verdict))
            row["Budget needed"] = (
                parts.number("too small") if slice.too_small else parts.forecast(slice.labels_needed, None)
            )
        rows.append(row)
    return Table("Slices", rows, "Each slice's share of the labels. A budget is that of the whole plan.")


def _round_end(labels: int) -> int:
    """Return the end of an axis that holds this many labels, in round steps."""
    step = ceil(labels / _TICKS)
    unit: int = 10 ** (len(str(step)) - 1) // 2 or 1
    return _TICKS * unit * ceil(step / unit)


def _chart(category: CategoryItems) -> list[Chart]:
    """Return a chart of the bounds as the budget grows, if the forecast has them."""
    if not (curve := category.forecast.curve):
        return []
    value, limit, budget = curve.value, curve.limit, category.budget
    metric = metric_named(curve.metric)
    end = _round_end(max(curve.budgets[-1], budget))
    highs = curve.high if curve.is_change else [min(high, metric.range[1]) for high in curve.high]
    bottom, top = parts.round_axis([*curve.low, *highs, value if limit is None else limit])
    points = [
        Point(
            labels / end,
            value,
            low,
            high,
            "{:,} labels: {} to {}".format(labels, *Digits().bounds(low, high)),
        )
        for labels, low, high in zip(curve.budgets, curve.low, highs, strict=True)
    ]
    series = [Series("Expected bounds", "band", points)]
    note = f"The band is the interval to expect if the true value is {decimal(value)}, as forecast."
    if limit is not None:
        kind = "limit" if curve.is_change else "minimum" if metric.better > 0 else "maximum"
        series.append(Series(f"{kind.title()}, {limit:g}", "line", [Point(0, limit), Point(1, limit)]))
        note += f" A verdict comes once it is clear of the {kind}."
        note += " The true value may lie nearer to that, and the chance of a verdict allows for it."
    line = [Point(budget / end, bottom), Point(budget / end, top)]
    series.append(Series(f"This plan, {counted(budget, 'label')}", "line", line, faint=True))
    name = f"Change in {in_sentence(curve.metric)}" if curve.is_change else heading(curve.metric)
    ticks = [f"{end * step / _TICKS:,.0f}" for step in range(_TICKS + 1)]
    return [
        Chart(f"{name} as the budget grows", "Labels", name, series, note, top, ticks=ticks, bottom=bottom)
    ]


def report(answer: PlanAnswer) -> Report:
    items, plan = answer.items, answer.plan
    categories = answer.categories
    if is_of_top_class(plan):  # All the classes have the model's one forecast.
        categories = (replace(categories[0], name="default"),)

    def row(category: CategoryItems) -> Row:
        forecast = category.forecast
        cells = {
            "Category": parts.category(category.name, categories),
            "Budget": parts.count(category.budget),
        }
        for metric in [name for name in forecast.expected if name != "accuracy"] or forecast.expected:
            value, width = forecast.expected[metric], forecast.width[metric]
            cells[heading(metric)] = (
                Cell("undefined")
                if value is None or width is None
                else Cell(decimal(value), f"({width:{'.2f' if width >= _NARROW else '.2g'}} wide)")
            )
        if forecast.chance_of_verdict is not None:
            chances = " to ".join(map(percent, forecast.chance_of_verdict_range or ()))
            chance = percent(forecast.chance_of_verdict)
            cells["Chance of a verdict"] = parts.number(chance, chances and f"({chances})")
            needed, between = forecast.labels_needed, forecast.labels_needed_range
            cells["Labels needed"] = parts.forecast(needed, between)
        return cells | {"Rests on": parts.basis(forecast.basis) if forecast.basis else Cell("a guess")}

    note = (
        "Forecasts, not findings: expected values, and how wide their intervals should be with this budget."
    )
    if any(category.forecast.chance_of_verdict is not None for category in categories):
        note += (
            " The labels needed give a verdict four times in five, and unknown means that no number is "
            "likely to. The ranges allow for probabilities that are wrong."
        )

    def folds() -> Iterator[Fold]:
        return (Fold(category.name, [], charts) for category in categories if (charts := _chart(category)))

    answers = sum(category.budget for category in categories)
    alone = _chart(categories[0]) if len(categories) == 1 else []
    first = ", ".join(shown(item.id) for item in items[:_SHOWN])
    more = f", and {len(items) - _SHOWN:,} more" if len(items) > _SHOWN else ""
    return Report(
        title="Labelling plan",
        summary=answer.summary,
        next_step="Label the plan's items, and send the plan back with the labels. "
        f"Their ids, including any that have a label already, are {first}{more}.",
        facts=[
            f"{counted(len(items), 'item')} to label",
            *[f"{answers:,} answers if each category is asked apart"] * (answers != len(items)),
            "stop at a verdict" if plan.stopping == "anytime" else "label them all",
            f"seed {plan.seed}",
        ],
        notices=parts.notices((), answer.categories),
        sections=[
            Section(
                "Forecast", [*alone, Table("Forecast", list(map(row, categories)), note), _slices(categories)]
            ),
            Section("Each category", [], folds if len(categories) > 1 else tuple),
        ],
    )
