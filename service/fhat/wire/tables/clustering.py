"""Unused columns by which a model's errors cluster, so that its items may not be independent."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fhat.stats.designs.clustered import design_effect_of_errors
from fhat.stats.types import Bools, Ints
from fhat.wire.errors import InputError, shown
from fhat.wire.formats.grid import Cells
from fhat.wire.names import heading_key, is_row_index
from fhat.wire.outputs import default_threshold
from fhat.wire.reading import TableDoubt
from fhat.wire.tables.items import CategoryName, Items
from fhat.wire.tables.labels import Codes
from fhat.wire.tables.piece import Positions, row_numbers
from fhat.wire.tables.sheet import ROW_INDEX, Sheet

Joined: TypeAlias = Mapping[CategoryName, Sequence[tuple[Items, Positions]]]
"""For each category, its tables of labels, each with the places of its rows among the category's items."""

_LIKE_CLUSTERS = re.compile(
    r"(.*_)?(user|author|customer|account|patient|speaker|subject|sender|doc|document|page|file|video|"
    r"conversation|conv|dialog(ue)?|chat|thread|session|query|topic|group|cluster|site|hospital|clinic|"
    r"school|store|device|camera)(_?(id|key|name|no))?|.+_(id|uuid|key)|[uq]id"
)
_FEWEST_VALUES = 8
"""A column with fewer values, such as a language, lists kinds of item that the future will have too, unless
its name says otherwise. Errors differ between kinds without making the items depend on each other."""
_MOST_DOUBTED = 2
"""Of the columns. Those with the largest design effects widen the bounds most."""
_FRACTION = r"^\s*[+-]?\d*[.,]\d*[1-9]\d*([eE][+-]?\d+)?\s*$"
_GLANCE = 100
"""The cells that show whether a column holds fractions."""


def _errors(model: Mapping[str, Any], labels: Codes, classes: Any, threshold: Any) -> Bools | None:
    """Return whether each row's decision differs from its label, or None if the request will be refused."""
    scores, decided = model.get("scores"), model.get("decisions")
    if decided is not None and classes:
        decided = np.array(decided, dtype=object)
        return np.asarray(decided != np.array(classes, dtype=object)[labels.clip(0)])
    if decided is None and isinstance(scores, np.ndarray) and isinstance(threshold, int | float):
        decided = scores.argmax(axis=1) if scores.ndim > 1 else scores >= threshold
    return np.asarray(decided != labels) if isinstance(decided, np.ndarray) else None


def _is_measurement(column: Cells) -> bool:
    """Tell whether the column holds fractions, which measure an item and name nothing."""
    fractions = pc.match_substring_regex(column[:_GLANCE].cast(pa.string()), _FRACTION)
    return bool(pc.sum(fractions, min_count=0).as_py() > len(fractions) / 2)


def _groups(column: Cells, rows: Positions) -> Ints:
    """Return a number for the value in each of these rows. An empty cell is in a group of its own."""
    coded = pc.dictionary_encode(column.take(rows))
    codes: Ints = coded.indices.fill_null(-1).to_numpy().astype(np.int64)
    is_empty = (codes < 0) | (codes == pc.index(coded.dictionary.cast(pa.string()), "").as_py())
    codes[is_empty] = len(coded.dictionary) + np.arange(np.count_nonzero(is_empty))
    return codes


def _restates(groups: Ints, scores: Any) -> bool:
    """Tell whether the groups are just bands of the score, such as its deciles."""
    if not isinstance(scores, np.ndarray) or scores.ndim > 1:
        return False
    bands = 1 + np.count_nonzero(np.diff(groups[np.argsort(scores, kind="stable")]))
    return bool(bands == len(np.unique(groups)) < len(np.unique(scores)))


def _candidates(sheet: Sheet) -> Iterator[tuple[str, Cells]]:
    """Yield the unused columns that could name clusters, each under the name that `columns` would give it."""
    for at, name in enumerate(sheet.grid.names):
        if at in sheet.used:
            continue
        try:
            column = sheet.grid.column(at)
        except InputError:  # It holds lists or records.
            continue
        if not _is_measurement(column):
            yield ROW_INDEX if is_row_index(name) else name, column


def _design_effects(
    own: Mapping[str, Any],
    labels: Codes,
    tables: Sequence[tuple[Items, Positions, Positions]],
    columns: Mapping[Items, Sequence[tuple[str, Cells]]],
    thresholds: Sequence[Any],
    tests: int,
) -> Iterator[tuple[float, str]]:
    """Yield the design effect and the name of each column by which one category's errors cluster.

    Each of the `tables` comes with its rows of the category, and with their places among its items.
    """
    models = zip((own, own.get("baseline") or {}), thresholds, strict=True)
    classes = tables[0][0].classes
    found = (_errors(model, labels, classes, model.get("threshold", cut)) for model, cut in models)
    of_models = [errors for errors in found if errors is not None]
    for items, rows, places in tables:
        is_labelled = labels[places] >= 0
        rows, places = rows[is_labelled], places[is_labelled]
        for name, column in columns[items] if len(rows) else ():
            groups = _groups(column, rows)
            if groups.max() + 1 < _FEWEST_VALUES and not _LIKE_CLUSTERS.fullmatch(heading_key(name)):
                continue
            effects = [design_effect_of_errors(errors[places], groups, tests) for errors in of_models]
            scores = own["scores"][places] if isinstance(own.get("scores"), np.ndarray) else None
            if max(effects, default=1) > 1 and not _restates(groups, scores):
                yield max(effects), name


def doubts(
    batch: Items, labels: Mapping[CategoryName, Codes], joined: Joined, document: Mapping[str, Any]
) -> Iterator[TableDoubt]:
    """Yield a doubt for the columns by which errors cluster most, unless `columns` has settled that."""
    if "cluster" in batch.sheet.layout.columns:
        return
    # A batch's own clusters matter only where its labels may have been drawn a cluster at a time.
    is_whole = all(codes.min() >= 0 for codes in labels.values())
    if document.get("scope") == "batch" and (is_whole or "plan" in document):
        return
    others = {other for own in joined.values() for other, _ in own if other.sheet.find("rater") is None}
    columns = {items: list(_candidates(items.sheet)) for items in (batch, *others)}
    default = default_threshold(document.get("scale", "probability"))
    thresholds = (document.get("threshold", default), default)
    effects: dict[str, float] = {}
    for name, codes in labels.items() if any(columns.values()) else ():
        own = document if name is None else document["categories"][name]
        placed = chain([(batch, np.arange(len(codes)))], joined.get(name, ()))
        tables = [
            (items, row_numbers(items.grid, items.groups[name]), places)
            for items, places in placed
            if items in columns
        ]
        for effect, column in _design_effects(own, codes, tables, columns, thresholds, len(labels)):
            effects[column] = max(effect, effects.get(column, 1))
    for column in sorted(effects, key=effects.__getitem__, reverse=True)[:_MOST_DOUBTED]:
        message = (
            f"Errors cluster by the column {shown(column)}, so bounds that take the items as independent are "
            f"too narrow for new values of it. To allow for that, say so in `columns`: cluster={column}. If "
            "the items were drawn one by one, say so in `columns`: cluster=."
        )
        yield TableDoubt("errors_cluster", message, "cluster", column)
