"""An estimate's slices, worst first."""

import math

from fhat.operations.estimate import EstimateAnswer, SliceEstimate
from fhat.reports.routes import parts
from fhat.reports.rows import Cell, Table
from fhat.reports.words import heading, in_words, level

_MOST_FURTHER = 2
"""The most further metrics beside F1, so that a row fits a terminal."""


def _f1(slice: SliceEstimate) -> float:
    value = slice.best.f1.value if slice.best else None
    return math.inf if value is None else float(value)


def _worst_first(answer: EstimateAnswer) -> list[tuple[Cell, SliceEstimate]]:
    """Return the slices of the micro average and then of the categories, each with a cell for its owner."""
    categories = answer.categories
    pooled: list[tuple[Cell, SliceEstimate]] = [(Cell("(micro)"), slice) for slice in answer.slices]
    of_categories = [
        (parts.category(category.name, categories), slice)
        for category in categories
        for slice in category.slices
    ]
    return [
        pair for found in (pooled, of_categories) for pair in sorted(found, key=lambda pair: _f1(pair[1]))
    ]


def worst(answer: EstimateAnswer) -> str:
    """Return a space and the summary's sentence on the worst slice, or nothing if there is none."""
    slice = next((slice for _, slice in _worst_first(answer) if _f1(slice) < math.inf), None)
    if slice is None or slice.best is None or answer.overall is None:
        return ""
    f1, best = slice.best.f1, slice.best
    value = f"'{slice.value}'" if slice.value else "(empty)"
    basis = "" if best.basis == answer.overall.basis else f", going by the {best.basis}"
    return f" The worst slice is {slice.by} {value}, where F1 is {in_words(f1)}{basis}."


def table(answer: EstimateAnswer) -> Table:
    """Return the table of estimates by slice, with the main metrics and the first few further ones."""
    found = _worst_first(answer)
    further = [name for name in parts.further_metrics(answer) if name not in parts.MAIN_METRICS]
    names = [*parts.MAIN_METRICS, *further[:_MOST_FURTHER]]
    axes = {name: parts.axis(name, parts.ends([slice.best for _, slice in found], name)) for name in names}
    rows = [
        {
            "Category": whose,
            "Slice": parts.slice_name(slice),
            "Items": parts.count(slice.items),
            "Labelled": parts.count(slice.labeled),
            **{heading(name): parts.estimated(slice.best, name, axes[name]) for name in names},
            "Rests on": parts.basis_of(slice.best),
        }
        for whose, slice in found
    ]
    note = f"Lowest F1 first. In brackets: two-sided {level(answer.confidence)} intervals."
    return Table(
        "Estimates by slice", rows, note + " The JSON has every metric." * (len(further) > _MOST_FURTHER)
    )
