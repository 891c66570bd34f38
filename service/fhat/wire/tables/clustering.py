"""Unused columns that may name clusters, so that a table's items may not be independent."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fhat.stats.data.units import size_biased_mean
from fhat.stats.metrics.table import INVALID_RATE
from fhat.stats.types import Bools, Ints, Notice
from fhat.wire.answers import Codes
from fhat.wire.errors import InputError
from fhat.wire.formats.grid import Cells, Grid
from fhat.wire.names import heading_key, is_row_index
from fhat.wire.reading import TableDoubt
from fhat.wire.requests import LIMIT_FIELDS
from fhat.wire.tables.items import CategoryName, Items
from fhat.wire.tables.outcomes import Outcomes, are_fractions, has_fractions, outcomes_of
from fhat.wire.tables.rows import Positions, row_numbers
from fhat.wire.tables.sheet import ROW_INDEX, Sheet
from fhat.words import say

Joined: TypeAlias = Mapping[CategoryName, Sequence[tuple[Items, Positions]]]
"""For each category, its second tables, each with the places of its rows among the category's items."""

LIKE_UNITS = re.compile(
    r"(.*_)?(user|author|customer|account|patient|speaker|subject|sender|doc|document|video|conversation|conv|"
    r"dialog(ue)?|chat|thread|session|query|sample|item|image|question)(_?(id|uuid|key|name|no))?|[uq]id"
)
"""The names of things that are drawn whole, and of which the future will have others."""
_LIKE_GROUPS = re.compile(
    r"(.*_)?(page|file|topic|group|cluster|site|hospital|clinic|school|store|device|camera)"
    r"(_?(id|key|name|no))?|.+_(id|uuid|key)"
)
"""The names of what may be such things, or just kinds of item."""
_LIKE_CONFIDENCES = re.compile(r"(.*_)?(conf|confidence|prob|proba|probability)")
_FEWEST_VALUES = 8
"""A column with fewer values, such as a language, lists kinds of item that the future will have too, unless
its name says otherwise. Errors differ between kinds without making the items depend on each other."""
_FEWEST_SLICES = 20
"""As `_FEWEST_VALUES`, for a column in `by`, whose values the caller expects to differ and to come back."""
_SPARING_SLICES = ("slice_require", "slice_at_most", "min_slice_items")
"""Without these settings every slice must meet the whole's limits, so no bad one can hide among the rest."""
_LEAST_SIZE = 1.5
"""The least mean size of a labelled item's group. Smaller groups could hardly widen a bound."""
_LONGEST_KEY = 8
"""A list of more numbers is an embedding or a text's tokens, and no name. It is slow to write out."""
_MOST_DOUBTED = 2
"""The most columns that get a doubt. Those with the largest design effects widen the bounds most."""
_SAMPLE = 20_000
"""The cells that show whether its fractions repeat. Of ten million rows in twos, they hold about 20 pairs."""
_EMPTY = -1


def as_reference(document: Mapping[str, Any]) -> dict[str, Any]:
    """Return the part of a request that `doubts` reads, with each reference in the place of its batch."""

    def of_reference(fields: Mapping[str, Any]) -> dict[str, Any]:
        settings = {name: fields[name] for name in ("scale", "threshold") if name in fields}
        sent = fields.get("reference")
        return settings | (sent if isinstance(sent, dict) else {})

    categories = {name: of_reference(fields) for name, fields in document.get("categories", {}).items()}
    return of_reference(document) | {"categories": categories}


def limits_invalid_rate(document: Mapping[str, Any]) -> bool:
    """Tell whether a verdict depends on the invalid decisions, which show without any label."""
    limits = (document.get(field) for field in LIMIT_FIELDS)
    return any(isinstance(limit, dict) and INVALID_RATE.name in limit for limit in limits)


def _questions(
    batch: Items, labels: Mapping[CategoryName, Codes], document: Mapping[str, Any]
) -> Iterator[tuple[CategoryName, Outcomes, Bools]]:
    """Yield each kind of outcome that may cluster, with its category and the items that show it."""
    for name, codes in labels.items():
        yield name, outcomes_of(batch, name, codes, document), codes >= 0
    for name in batch.groups if limits_invalid_rate(document) else ():
        found = outcomes_of(batch, name, np.zeros(batch.size(name), np.int8), document)
        for decided in found.decided[:1]:  # Here a decision is wrong just where it is invalid.
            yield (
                name,
                replace(found, labels=decided.clip(0), decided=[decided], scores=None),
                np.ones(len(decided), np.bool_),
            )


def _is_measurement(column: Cells) -> bool:
    """Tell whether the column holds fractions that hardly repeat, which measure an item and name nothing.

    Gaps and whole numbers are not counted as repeats, since many measurements pile up at 0 or at a limit.
    """
    if len(column) < 2 or not has_fractions(column):
        return False
    rows = np.random.default_rng(0).choice(len(column), min(len(column), _SAMPLE), replace=False)
    values, counts = pc.value_counts(column.take(rows)).flatten()
    is_repeated = pc.greater(counts, 1)
    sizes = counts.filter(is_repeated).filter(are_fractions(values.filter(is_repeated))).to_numpy()
    chance_of_match = sizes @ (sizes - 1) / (len(rows) * (len(rows) - 1))
    return bool(1 + chance_of_match * (len(column) - 1) < _LEAST_SIZE)


def _never_repeats(column: Cells, rows: Positions, outcomes: Outcomes) -> bool:
    """Tell whether samples of very many rows show no value twice, as of a text, which is slow to number.

    The errors are sampled apart, since a small group may hold most of them.
    """
    if len(rows) <= _SAMPLE or outcomes.clusters is not None:
        return False
    rng = np.random.default_rng(0)
    kinds = (rows, *(rows[is_wrong] for is_wrong in outcomes.errors))
    samples = (rng.choice(kind, min(len(kind), _SAMPLE), replace=False) for kind in kinds)
    return all(len(column.take(sample).unique()) == len(sample) for sample in samples)


def _only_rises(column: Cells) -> bool:
    """Tell whether the column counts the rows, which is quicker to see than that no value repeats."""
    return pa.types.is_integer(column.type) and bool(
        pc.all(pc.less(column[:-1], column[1:]), skip_nulls=False).as_py()
    )


def _is_bulky(grid: Grid, at: int) -> bool:
    """Tell whether a column holds long lists of numbers, or records, whose fields are columns too."""
    if at in grid.vectors:
        return len(grid.vectors[at]().flatten()) > _LONGEST_KEY * len(grid)
    return grid.is_nested(at) and pa.types.is_struct(grid.types[at])


def _candidates(sheet: Sheet, spares_slices: bool) -> Iterator[tuple[str, Cells]]:
    """Yield the columns that could name clusters, each under the name that `columns` would give it."""
    roles = sheet.roles()
    slices = set(roles.pop("slice", ()))
    only_slices = slices.difference(*roles.values())
    for at, name in enumerate(sheet.grid.names):
        is_unit = at in slices and LIKE_UNITS.fullmatch(heading_key(name))
        if at in sheet.used and not (is_unit or (spares_slices and at in only_slices)):
            continue
        with suppress(InputError):  # It cannot be read.
            if _is_bulky(sheet.grid, at):
                continue
            column = sheet.grid.column(at)
            lists_kinds = at in slices and not is_unit and len(column.unique()) < _FEWEST_SLICES
            if not (lists_kinds or _is_measurement(column) or _only_rises(column)):
                yield ROW_INDEX if is_row_index(name) else name, column


def _values(column: Cells) -> Ints:
    """Return a number from 0 up for each cell's value, or `_EMPTY`."""
    coded = pc.dictionary_encode(column)
    values: Ints = coded.indices.fill_null(_EMPTY).to_numpy().astype(np.int64)
    texts = coded.dictionary.cast(pa.string())
    for gap in ("", "nan"):
        values[values == pc.index(texts, gap).as_py()] = _EMPTY
    return values


def _suspicion(name: str, column: Cells, outcomes: Outcomes, tests: int) -> float | None:
    """Return the design effect that a column shows, or None if nothing suggests that it names clusters.

    The effect is 1 where only its name or its repeats do. The errors may then lie in the few bad clusters
    that the sample happens to lack.
    """
    values = _values(column)
    groups, is_empty = values.copy(), values == _EMPTY
    groups[is_empty] = values.max() + 1 + np.arange(np.count_nonzero(is_empty))
    if (of_units := outcomes.of_units(groups)) is None:
        return None
    sizes = np.bincount(of_units)
    is_unit, is_group = (bool(names.fullmatch(heading_key(name))) for names in (LIKE_UNITS, _LIKE_GROUPS))
    has_many = np.count_nonzero(np.bincount(values[~is_empty])) >= _FEWEST_VALUES
    if sizes.max() == 1 or not (has_many or is_unit or is_group):
        return None
    if _LIKE_CONFIDENCES.fullmatch(heading_key(name)) and has_fractions(column):
        return None  # Errors go with a model's own confidence, though no items were drawn by it.
    effect = outcomes.design_effect(of_units, tests)
    is_repeated = has_many and size_biased_mean(sizes) >= _LEAST_SIZE
    if effect > 1 or (is_repeated and (is_unit or outcomes.are_repeats(groups))):
        return None if outcomes.are_restated_by(values) or outcomes.are_rescaled_in(column) else effect
    return None


def _names_the_labels(column: Cells, labels: Codes, classes: Sequence[str] | None) -> bool:
    """Tell whether the column mostly has each item's class, as a rater's vote or a model's answer does."""
    if not classes:
        return False
    named = pc.index_in(column.cast(pa.string()), pa.array(classes)).fill_null(-1).to_numpy()
    return bool(np.mean(named == labels) > 0.5)


def _doubt(column: str, effect: float, named: str | None) -> TableDoubt:
    """Return the doubt about a column. `named` is the one that `columns` gives as the cluster."""
    key = "errors_cluster" if effect > 1 else "column_unused.repeats"
    advice = say("use_cluster.coarser" if named else "use_cluster", column=column, named=named)
    return TableDoubt.of(Notice.of(key, column=column, advice=advice), "cluster", column)


def _known_rows(
    batch: Items, name: CategoryName, joined: Joined, every: Outcomes, is_known: Bools
) -> Iterator[tuple[Items, Positions, Outcomes]]:
    """Yield each of the category's tables, with its rows whose outcome is known, and those outcomes."""
    rows = row_numbers(batch.grid, batch.groups[name])
    if is_known.all() and every.clusters is None:
        yield batch, rows, every
    else:
        yield batch, rows[is_known], every.only(np.flatnonzero(is_known))
    for items, places in joined.get(name, ()):
        labelled = np.flatnonzero(is_known[places])
        # Several raters give an item several rows, of which the first is taken.
        places, first = np.unique(places[labelled], return_index=True)
        yield items, row_numbers(items.grid, items.groups[name])[labelled[first]], every.only(places)


def doubts(
    batch: Items, labels: Mapping[CategoryName, Codes], joined: Joined, document: Mapping[str, Any]
) -> Iterator[TableDoubt]:
    """Yield a doubt for the columns that most likely name clusters, unless `columns` says there are none."""
    named = batch.sheet.layout.columns.get("cluster")
    if named == "":
        return
    # A batch's own clusters matter only where its labels may have been drawn a cluster at a time.
    if document.get("scope") == "batch" and (
        "plan" in document or all(codes.min() >= 0 for codes in labels.values())
    ):
        return
    tables = dict.fromkeys([batch, *(other for seconds in joined.values() for other, _ in seconds)])
    spares_slices = any(document.get(setting) not in (None, 0) for setting in _SPARING_SLICES)
    columns = {items: list(_candidates(items.sheet, spares_slices)) for items in tables}
    for rival in (items for items in tables if items is not batch and items.grid.source.part == "scores"):
        columns[rival] = [found for found in columns[rival] if found[0] not in batch.grid.names]
    tests = max(len(labels), 1) * sum(map(len, columns.values()))
    effects: dict[str, float] = {}
    for name, every, is_known in _questions(batch, labels, document) if any(columns.values()) else ():
        for items, rows, outcomes in _known_rows(batch, name, joined, every, is_known):
            for heading, column in columns[items] if len(rows) else ():
                if _never_repeats(column, rows, outcomes):
                    continue
                cells = column.take(rows)
                if _names_the_labels(cells, outcomes.labels, batch.classes):
                    continue
                if effect := _suspicion(heading, cells, outcomes, tests):
                    effects[heading] = max(effect, effects.get(heading, 1))
    for heading in sorted(effects, key=effects.__getitem__, reverse=True)[:_MOST_DOUBTED]:
        yield _doubt(heading, effects[heading], named)
