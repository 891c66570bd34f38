"""Several raters' labels of an item as one label, and what the answer says about them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fhat.stats.agreement import Tally
from fhat.stats.types import Notice
from fhat.wire.answers import BLANK, IGNORED, SKIPPED, Codes
from fhat.wire.formats.grid import Cells, Grid
from fhat.wire.reading import Agreement
from fhat.wire.tables import cells, join
from fhat.wire.tables.items import CategoryName, Items
from fhat.wire.tables.rows import Positions, TableColumn, take
from fhat.wire.tables.sheet import Sheet
from fhat.words import say

_Given = tuple[Items, TableColumn, Positions]
"""A table, its labels of one category, and their items' positions in the batch."""


def one_label_each(batch: Items, name: CategoryName, given: Sequence[_Given]) -> Codes:
    """Return one label for each of the category's items.

    The tables that name their raters vote together. Where those differ, a label in any other settles it.
    """
    rated = [_only(rating, rating[1].values != BLANK) for rating in given if join.has_raters(rating[0].sheet)]
    plain = [(column, places) for table, column, places in given if not join.has_raters(table.sheet)]
    if not rated:
        return join.merged(batch, name, plain)
    tally = _tally(batch, name, rated)
    rule = rated[0][0].sheet.layout.raters or "unanimous"
    differ = tally.differ()
    outcome = tally.winners(otherwise=SKIPPED)
    if rule == "unanimous":
        outcome[differ] = SKIPPED
    is_settled = differ & (join.merged(batch, name, plain) >= 0 if plain else False)
    outcome[is_settled] = SKIPPED
    outcome[_ignored_by_all(rated, len(outcome))] = IGNORED
    if several := int((tally.raters() > 1).sum()):
        ids = batch.ids_or_positions(name)
        differing, unsettled = (
            tuple(ids.filter(mask).cast(pa.string()).to_pylist()) for mask in (differ, differ & ~is_settled)
        )
        agreed = 1 - len(differing) / several
        found = Agreement(name, rule, several, agreed, tally.alpha(), differing, unsettled)
        rated[0][0].sheet.agreement.append(found)
    voted = []
    for rating in rated:
        # Only the rows that won stay, so that a conflict with another table names one of them.
        _, column, places = _only(
            rating, (outcome[rating[2]] == rating[1].values) | (outcome[rating[2]] == SKIPPED)
        )
        voted.append((replace(column, values=outcome[places].astype(column.values.dtype)), places))
    return join.merged(batch, name, plain + voted)


def _ignored_by_all(rated: Sequence[_Given], size: int) -> NDArray[np.bool_]:
    """Return a mask of the items to which no rater has given anything but `ignore_label`."""
    is_ignored, is_kept = np.zeros((2, size), np.bool_)
    for _, column, places in rated:
        is_ignored[places[column.values == IGNORED]] = True
        is_kept[places[column.values != IGNORED]] = True
    return np.logical_and(is_ignored, ~is_kept)


def _only(given: _Given, kept: NDArray[np.bool_]) -> _Given:
    table, column, places = given
    return table, column.only(kept), places[kept]


def _names(grid: Grid, at: int) -> Cells:
    return pc.utf8_trim_whitespace(cells.expanded(grid, at).cast(pa.string()).fill_null(""))


def _raters_of(table: Items, column: TableColumn) -> Cells:
    at = table.sheet.require("rater")
    names = take(table.sheet.read(_names, at), column.rows)
    if (empty := cells.first_true(pc.equal(names, ""))) is not None:
        raise table.grid.error(say("cell_empty.rater"), column.row(empty), at)
    return names


def _tally(batch: Items, name: CategoryName, rated: Sequence[_Given]) -> Tally:
    """Count the votes. A rater has one on an item, though a later table may repeat it. A skip is no vote."""
    names = pa.concat_arrays([_raters_of(table, column) for table, column, _ in rated])
    raters: NDArray[Any] = names.dictionary_encode().indices.to_numpy()
    sizes = [len(places) for _, _, places in rated]
    tables = np.repeat(np.arange(len(rated)), sizes)
    items = np.concatenate([places for _, _, places in rated])
    labels = np.concatenate([column.values for _, column, _ in rated])

    def repeats(rows: Positions) -> tuple[Positions, Positions]:
        """Return the earlier and the later of each two successive `rows` of the same rater and item."""
        order = rows[np.lexsort((raters[rows], items[rows]))]
        earlier, later = order[:-1], order[1:]
        is_repeat = (items[earlier] == items[later]) & (raters[earlier] == raters[later])
        return earlier[is_repeat], later[is_repeat]

    def refuse(earlier: Positions, later: Positions, is_fault: NDArray[np.bool_]) -> None:
        for original, repeat in zip(earlier[is_fault], later[is_fault], strict=True):
            (before, first), (column, second) = (
                (rated[tables[row]][1], int(row) - sum(sizes[: tables[row]])) for row in (original, repeat)
            )
            raise column.grid.error(
                say(
                    "rater_twice",
                    rater=names[int(repeat)].as_py(),
                    item=join.described(batch, name, int(items[repeat])),
                    table=before.grid.source.name,
                    place=before.grid.place(before.row(first)),
                ),
                column.row(second),
            )

    earlier, later = repeats(np.arange(len(items)))
    refuse(earlier, later, tables[earlier] == tables[later])
    votes = np.flatnonzero(labels >= 0)
    earlier, later = repeats(votes)
    refuse(earlier, later, labels[earlier] != labels[later])
    votes = np.setdiff1d(votes, later, assume_unique=True)
    return Tally.of(items[votes], labels[votes], batch.size(name))


def refuse_among_scores(batch: Items) -> None:
    """Refuse raters in the table of scores, where a row per rater would count each item several times."""
    chosen = batch.sheet.layout.columns.get("rater")
    if chosen and (at := batch.sheet.named(chosen)) is not None:
        raise batch.grid.error(say("raters_among_scores"), None, at)


def notices(sheets: Sequence[Sheet], agreement: Sequence[Agreement]) -> Iterator[Notice]:
    """Yield notices on what became of the disagreements, or that the options for raters had no effect."""
    layout = sheets[0].layout
    chosen = layout.columns.get("rater")
    of_labels = [sheet for sheet in sheets if sheet.grid.source.part == "labels"]
    if chosen and of_labels and not any(map(join.has_raters, of_labels)):
        yield Notice.of("option_unused.rater", chosen=chosen)
    if layout.raters is not None and not agreement:
        yield Notice.of("option_unused.raters")
    if not (ids := list(dict.fromkeys(id_ for entry in agreement for id_ in entry.unsettled))):
        return
    if agreement[0].rule == "majority":
        yield Notice.of("raters_voted", count=len(ids), ids=ids)
    else:
        yield Notice.of("raters_differ", count=len(ids), ids=ids)
