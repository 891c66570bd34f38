"""Matching a second table's rows to the batch's items by id."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fhat.wire.errors import MAX_FAULTS, Flaw, InputError, shown
from fhat.wire.formats import label_studio
from fhat.wire.formats.grid import Cells
from fhat.wire.names import Finder, heading_key, is_row_index
from fhat.wire.tables.cells import expanded, first_true
from fhat.wire.tables.items import CategoryName, Items
from fhat.wire.tables.labels import BLANK, SKIPPED, Codes
from fhat.wire.tables.piece import Piece, Positions, row_numbers, take
from fhat.wire.tables.sheet import Sheet

_TASK_NUMBERS = (
    "Label Studio's id is its own number for the task. If the tasks had your ids, export as JSON, which "
    "keeps them. Otherwise name a column that tells the items apart in both tables, in `columns`: id=NAME."
)
_RESPELT = r"^\s+|(\.0+)?\s*$"
"""What two writers of one value may differ in: spaces around it, and 7.0 for 7."""


def _refuse(flaws: Iterable[Flaw]) -> None:
    if first := list(islice(flaws, MAX_FAULTS)):
        raise InputError.of(*first)


def _within(name: CategoryName) -> str:
    return "" if name is None else f" in the category {shown(name)}"


def _item(batch: Items, name: CategoryName, position: int) -> str:
    ids = batch.ids(name)
    return f"position {position}" if ids is None else f"the id {shown(str(ids[position].as_py()))}"


def described(batch: Items, name: CategoryName, position: int) -> str:
    """An item of a category, for a message."""
    return _item(batch, name, position) + _within(name)


def has_raters(sheet: Sheet) -> bool:
    """Whether the table may have several rows for an item."""
    return sheet.grid.source.part == "labels" and sheet.find("rater") is not None


def match(batch: Items, other: Items, name: CategoryName) -> Positions:
    """For each of the category's rows in `other`, its item's position in the batch."""
    role = "position" if batch.sheet.find("id") is None else "id"
    if (at := other.sheet.find(role)) is None:
        return _in_order(batch, other, name)
    other.sheet.joined_by = "position" if role == "position" else "id"
    known, sent = batch.ids_or_positions(name), other.ids(name, role)
    assert sent is not None
    if known.type != sent.type:
        known, sent = known.cast(pa.string()), sent.cast(pa.string())
    keys = Piece(sent, other.grid, other.groups[name], {"": at})
    places: Positions = pc.index_in(sent, value_set=known).fill_null(-1).to_numpy().astype(np.intp)
    is_unsure = other.sheet.read(label_studio.may_be_task_numbers, at)
    if places.min() < 0:
        _refuse(_find_respelt(keys, places, batch, name, _TASK_NUMBERS if is_unsure else None))
    if is_unsure:
        _refuse_other_items(batch, other, name, places)
    if not has_raters(other.sheet) and np.bincount(places).max() > 1:
        _refuse(_repeats(keys, places, name))
    return places


def _shared_columns(batch: Items, other: Items, name: CategoryName) -> Iterator[tuple[int, Cells, Cells]]:
    """Each unused column of `other` that the batch has too: where it is, the batch's cells, and its own."""
    ours = {_key(heading): at for at, heading in enumerate(batch.grid.names)}
    for at, heading in enumerate(other.grid.names):
        if at in other.sheet.used or _key(heading) not in ours:
            continue
        try:
            both = _texts(batch, ours[_key(heading)], name), _texts(other, at, name)
        except InputError:  # Such as a column of records, which is no key.
            continue
        yield at, *both


def _refuse_other_items(batch: Items, other: Items, name: CategoryName, places: Positions) -> None:
    """A row with another item's value, in a column of both tables, shows that its id is not the item's."""
    data = label_studio.data_columns(other.grid)
    for at, known, sent in _shared_columns(batch, other, name):
        is_foreign = pc.and_(pc.not_equal(sent, known.take(places)), pc.is_in(sent, value_set=known))
        if at in data and (row := first_true(pc.and_(is_foreign, pc.not_equal(sent, "")))) is not None:
            cause = f"In {batch.grid.source.name}, this is not {_item(batch, name, int(places[row]))}."
            piece = Piece(sent, other.grid, other.groups[name], {"": at})
            raise InputError.of(piece.flaw(f"{cause} {_TASK_NUMBERS}", row))


def _texts(items: Items, at: int, name: CategoryName) -> Cells:
    return take(expanded(items.grid, at), items.groups[name]).cast(pa.string()).fill_null("")


def _in_order(batch: Items, other: Items, name: CategoryName) -> Positions:
    size, ours = batch.size(name), batch.grid.source.name
    if batch.sheet.find("id") is not None:
        raise other.sheet.missing("id")
    if other.sheet.find("id") is not None:
        detail = f"{ours} has no id column to match this one. Add one, or name it in `columns`: id=NAME."
        raise other.grid.error(detail, None, other.sheet.find("id"))
    if other.size(name) != size:
        cause = f"It has {other.size(name):,} rows{_within(name)}, and {ours} has {size:,}."
        raise other.grid.error(
            f"{cause} Without ids, rows are matched in order. Give both tables an id column."
        )
    if "id" not in batch.sheet.layout.columns:  # An empty name says to go by the order.
        _refuse_another_order(batch, other, name)
    other.sheet.joined_by = "order"
    return np.arange(size)


def _is_reordered(known: Cells, sent: Cells) -> bool:
    """Whether they have the same values in another order. Of distinct values, most are enough."""
    if known.equals(sent):
        return False
    known, sent = (pc.replace_substring_regex(each, _RESPELT, "") for each in (known, sent))
    if not (_are_distinct(known) and _are_distinct(sent)):
        return bool(not known.equals(sent) and known.sort().equals(sent.sort()))
    # An index that counts from 1, beside one that counts from 0, is in the same order.
    places = pc.index_in(sent, value_set=known).drop_null().to_numpy()
    return 2 * len(places) > len(known) and bool((np.diff(places) < 0).any())


def _are_distinct(column: Cells) -> bool:
    return len(column.unique()) == len(column)


def _refuse_another_order(batch: Items, other: Items, name: CategoryName) -> None:
    """A column that both tables have, with its values in another order, shows that their rows differ."""
    with_roles = {_key(batch.grid.names[at]) for at in batch.sheet.used}
    for at, known, sent in _shared_columns(batch, other, name):
        if not _is_reordered(known, sent):
            continue
        heading = other.grid.names[at]
        what, remedy = "This column", f"To match by it, say so in `columns`: id={heading}."
        if is_row_index(heading):
            what, remedy = "The index", "To match by it, save both tables with it as a column named id."
        elif _key(heading) in with_roles or not _are_distinct(known):
            remedy = "Give both tables an id column."
        raise other.grid.error(
            f"{what} is in another order than in {batch.grid.source.name}, so rows that are matched in order "
            f"are not the same items. {remedy} If the order is right, say so in `columns`: id=.",
            None,
            at,
        )


def _key(heading: str) -> str:
    return "" if is_row_index(heading) else heading_key(heading)


def _find_respelt(
    keys: Piece, places: Positions, batch: Items, name: CategoryName, advice: str | None
) -> Iterator[Flaw]:
    """Fill in the places of ids that a spreadsheet has changed, and yield a flaw for each other one."""
    finder = Finder(batch.ids_or_positions(name).cast(pa.string()).to_pylist(), any_case=False)
    missed = np.flatnonzero(places < 0)
    for row, text in zip(missed, keys.values.take(missed).cast(pa.string()).to_pylist(), strict=True):
        if (found := finder.find(text)) is not None:
            places[row] = found
            continue
        remedy = advice or "Correct it, or remove the row."
        if "e+" in text.lower():
            remedy = "A spreadsheet has rounded it. Copy the ids from the first work list, as text."
        cause = f"{batch.grid.source.name} has none such{_within(name)}"
        yield keys.flaw(f"The id {shown(text)} is unknown: {cause}. {remedy}", int(row))


def _repeats(keys: Piece, places: Positions, name: CategoryName) -> Iterator[Flaw]:
    remedy = "Keep one row for it."
    if keys.grid.source.part == "labels":
        rater = label_studio.RATER if label_studio.is_export(keys.grid) else "NAME"
        remedy += f" If the rows are several raters', name their column in `columns`: rater={rater}."
    _, first, inverse = np.unique(places, return_index=True, return_inverse=True)
    for row in np.flatnonzero(first[inverse] != np.arange(len(places)))[:MAX_FAULTS].tolist():
        id_, earlier = shown(str(keys.values[row].as_py())), keys.grid.place(keys.row(first[inverse[row]]))
        yield keys.flaw(f"The id {id_} is a duplicate of {earlier}{_within(name)}. {remedy}", row)


def aligned(piece: Piece, places: Positions, batch: Items, name: CategoryName, remedy: str) -> Piece:
    """A second table's values in the batch's order. Every item needs one, or else `remedy` applies."""
    order = np.full(batch.size(name), -1)
    order[places] = np.arange(len(places))
    if order.min() < 0:
        raise piece.grid.error(
            f"It lacks {int((order < 0).sum()):,} of the items{_within(name)}, first "
            f"{_item(batch, name, int(order.argmin()))}. {remedy}"
        )
    return replace(piece, values=piece.values[order], rows=row_numbers(piece.grid, piece.rows)[order])


def merged(batch: Items, name: CategoryName, given: Sequence[tuple[Piece, Positions]]) -> Codes:
    """One label per item from several tables. A label replaces a blank or a skip, and never another label."""
    codes = np.full(batch.size(name), BLANK, given[0][0].values.dtype)
    tables, positions = np.zeros((2, len(codes)), np.intp)
    spelt = batch.classes or (0, 1)

    def conflict(piece: Piece, position: int, item: int) -> Flaw:
        before = given[tables[item]][0]
        where = f"{before.grid.source.name}, {before.grid.place(before.row(positions[item]))}"
        both = f"{shown(spelt[piece.values[position]])} here, and {shown(spelt[codes[item]])} in {where}"
        labels = f"The labels of {described(batch, name, item)}"
        return piece.flaw(f"{labels} conflict: {both}. Correct one.", position)

    for number, (piece, places) in enumerate(given):
        old, new = codes[places], piece.values
        clashes = np.flatnonzero((old >= 0) & (new >= 0) & (old != new))
        _refuse(conflict(piece, int(at), places[at]) for at in clashes)
        taken = np.flatnonzero((new >= 0) | ((new <= SKIPPED) & (old == BLANK)))
        codes[places[taken]], tables[places[taken]], positions[places[taken]] = new[taken], number, taken
    return codes
