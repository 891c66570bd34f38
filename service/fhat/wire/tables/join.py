"""Matching a second table's rows to the batch's items by id."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fhat.wire.answers import BLANK, SKIPPED, Codes
from fhat.wire.errors import MAX_FAULTS, Flaw, InputError
from fhat.wire.formats import label_studio
from fhat.wire.formats.grid import Cells
from fhat.wire.names import Finder, heading_key, is_row_index
from fhat.wire.tables.cells import expanded, first_true
from fhat.wire.tables.items import CategoryName, Items
from fhat.wire.tables.parts import PARTS, Slot
from fhat.wire.tables.rows import Positions, TableColumn, take
from fhat.wire.tables.sheet import Sheet
from fhat.words import Message, say, shown

_RESPELT = r"^\s+|(\.0+)?\s*$"
"""What two writers of one value may differ in: spaces around it, and 7.0 for 7."""
_MULTIPLES = [slot for slot in PARTS["scores"] if slot.role in ("count", "weight")]
_RESAVED = 1e-3
"""The share by which two writers of one weight may differ, if one has rounded it."""
_ONLY_NAMING = {"labels": ("decision", "baseline_decision"), "baseline": ("label",)}
"""The roles that a second table is searched for just to find the classes."""


def _refuse(flaws: Iterable[Flaw]) -> None:
    if first := list(islice(flaws, MAX_FAULTS)):
        raise InputError.of(*first)


def _within(name: CategoryName) -> str:
    return "" if name is None else f" in the category {shown(name)}"


def _item(batch: Items, name: CategoryName, position: int) -> str:
    ids = batch.ids(name)
    return f"position {position}" if ids is None else f"the id {shown(str(ids[position].as_py()))}"


def described(batch: Items, name: CategoryName, position: int) -> str:
    """Return the words by which a message names an item of a category."""
    return _item(batch, name, position) + _within(name)


def has_raters(sheet: Sheet) -> bool:
    """Tell whether this is a table of labels that names raters, and so may have several rows for an item."""
    return sheet.grid.source.part == "labels" and sheet.find("rater") is not None


def match(batch: Items, other: Items, name: CategoryName) -> Positions:
    """Return the position in the batch of the item in each of the category's rows in `other`."""
    places = _places(batch, other, name)
    for slot in _MULTIPLES:
        # Weights may differ where ids show that the items are the same.
        if slot.role == "weight" and other.sheet.joined_by != "order":
            continue
        if batch.sheet.find(slot.role) is not None and other.sheet.find(slot.role) is not None:
            _refuse_other_multiples(slot, batch, other, name, places)
    return places


def _refuse_other_multiples(
    slot: Slot, batch: Items, other: Items, name: CategoryName, places: Positions
) -> None:
    """Refuse a row whose count or weight is not that of its item, as in two models' confusion matrices."""
    known = batch.column(slot, name)
    sent = other.column(slot, name)
    assert known is not None and sent is not None
    tolerance = _RESAVED if slot.role == "weight" else 0
    differs = ~np.isclose(known.values[places], sent.values, rtol=tolerance, atol=0)
    if differs.any():
        message = say("multiples_differ", role=slot.role, table=batch.grid.source.name)
        raise InputError.of(sent.flaw(message, int(differs.argmax())))


def _places(batch: Items, other: Items, name: CategoryName) -> Positions:
    role = "position" if batch.sheet.find("id") is None else "id"
    if (at := other.sheet.find(role)) is None:
        return _in_order(batch, other, name)
    other.sheet.joined_by = "position" if role == "position" else "id"
    known = batch.ids_or_positions(name)
    sent = other.ids(name, role)
    assert sent is not None
    if role == "position" and "id" not in batch.sheet.layout.columns:
        _refuse_own_positions(batch, other, name, at)
    if known.type != sent.type:
        known = known.cast(pa.string())
        sent = sent.cast(pa.string())
    keys = TableColumn(sent, other.grid, other.groups[name], {"": at})
    places: Positions = pc.index_in(sent, value_set=known).fill_null(-1).to_numpy().astype(np.intp)
    is_unsure = other.sheet.read(label_studio.may_be_task_numbers, at)
    if places.min() < 0:
        _refuse(_find_respelt(keys, places, batch, name, is_unsure))
    if is_unsure:
        _refuse_other_items(batch, other, name, places)
    if not has_raters(other.sheet) and np.bincount(places).max() > 1:
        _refuse(_repeats(keys, places, name))
    return places


def _refuse_own_positions(batch: Items, other: Items, name: CategoryName, at: int) -> None:
    """Refuse positions that are all in the batch's own column `position`, unless that counts its rows.

    A work list has row numbers, and shows the batch's own column beside them.
    """
    if (
        own := batch.sheet.named("position")
    ) is None or f"{batch.grid.names[own]} (source)" in other.grid.names:
        return
    known = _texts(batch, own, name)
    is_known = pc.all(pc.is_in(_texts(other, at, name), value_set=known)).as_py()
    if is_known and _are_distinct(known) and not known.equals(batch.ids_or_positions(name).cast(pa.string())):
        message = say("order_differs", table=batch.grid.source.name, column=other.grid.names[at])
        raise other.grid.error(message, None, at)


def _shared_columns(
    batch: Items, other: Items, name: CategoryName, also: Collection[int] = ()
) -> Iterator[tuple[int, Cells, Cells]]:
    """Yield each column of `other` that the batch has too: its place, the batch's cells, and its own.

    Those are the unused ones, and those at the places `also`.
    """
    ours = {_key(heading): at for at, heading in enumerate(batch.grid.names)}
    for at, heading in enumerate(other.grid.names):
        if (at in other.sheet.used and at not in also) or _key(heading) not in ours:
            continue
        try:
            both = _texts(batch, ours[_key(heading)], name), _texts(other, at, name)
        except InputError:  # Such as a column of records, which is no key.
            continue
        yield at, *both


def _refuse_other_items(batch: Items, other: Items, name: CategoryName, places: Positions) -> None:
    """Refuse a row with another item's value in a column of both tables, since its id is not the item's."""
    data = label_studio.data_columns(other.grid)
    for at, known, sent in _shared_columns(batch, other, name):
        is_foreign = pc.and_(pc.not_equal(sent, known.take(places)), pc.is_in(sent, value_set=known))
        if at in data and (row := first_true(pc.and_(is_foreign, pc.not_equal(sent, "")))) is not None:
            column = TableColumn(sent, other.grid, other.groups[name], {"": at})
            raise InputError.of(
                column.flaw(
                    say(
                        "task_number_is_no_id",
                        table=batch.grid.source.name,
                        item=_item(batch, name, int(places[row])),
                    ),
                    row,
                )
            )


def _texts(items: Items, at: int, name: CategoryName) -> Cells:
    return take(expanded(items.grid, at), items.groups[name]).cast(pa.string()).fill_null("")


def _in_order(batch: Items, other: Items, name: CategoryName) -> Positions:
    size, ours = batch.size(name), batch.grid.source.name
    if batch.sheet.find("id") is not None:
        raise other.sheet.missing("id")
    if other.sheet.find("id") is not None:
        raise other.grid.error(say("id_column_missing", ours=ours), None, other.sheet.find("id"))
    if other.size(name) != size:
        raise other.grid.error(
            say("row_counts_differ", rows=other.size(name), within=_within(name), ours=ours, size=size)
        )
    if "id" not in batch.sheet.layout.columns:  # An empty name says to go by the order.
        _refuse_another_order(batch, other, name)
    other.sheet.joined_by = "order"
    return np.arange(size)


def _is_reordered(known: Cells, sent: Cells) -> bool:
    """Tell whether two columns have the same values in another order. Of distinct values, most are enough."""
    if known.equals(sent):
        return False
    known, sent = (pc.replace_substring_regex(column, _RESPELT, "") for column in (known, sent))
    if not (_are_distinct(known) and _are_distinct(sent)):
        return bool(not known.equals(sent) and known.sort().equals(sent.sort()))
    # An index that counts from 1, beside one that counts from 0, is in the same order.
    places = pc.index_in(sent, value_set=known).drop_null().to_numpy()
    return 2 * len(places) > len(known) and bool((np.diff(places) < 0).any())


def _are_distinct(column: Cells) -> bool:
    return len(column.unique()) == len(column)


def _refuse_another_order(batch: Items, other: Items, name: CategoryName) -> None:
    """Refuse to join by order if a column that both tables have holds its values in another order."""
    with_roles = {_key(batch.grid.names[at]) for at in batch.sheet.used}
    roles = other.sheet.roles()
    naming = {at for role in _ONLY_NAMING.get(other.grid.source.part, ()) for at in roles.get(role, ())}
    for at, known, sent in _shared_columns(batch, other, name, naming):
        if not _is_reordered(known, sent):
            continue
        heading = other.grid.names[at]
        key = "order_differs"
        if is_row_index(heading):
            key = "order_differs.index"
        elif _key(heading) in with_roles or not _are_distinct(known):
            key = "order_differs.no_id"
        raise other.grid.error(say(key, table=batch.grid.source.name, column=heading), None, at)


def _key(heading: str) -> str:
    return "" if is_row_index(heading) else heading_key(heading)


def _find_respelt(
    keys: TableColumn, places: Positions, batch: Items, name: CategoryName, may_be_task_numbers: bool
) -> Iterator[Flaw]:
    """Fill in the places of ids that a spreadsheet has changed, and yield a flaw for each other one."""
    finder = Finder(batch.ids_or_positions(name).cast(pa.string()).to_pylist(), any_case=False)
    missed = np.flatnonzero(places < 0)
    for row, text in zip(missed, keys.values.take(missed).cast(pa.string()).to_pylist(), strict=True):
        if (found := finder.find(text)) is not None:
            places[row] = found
            continue
        key = "id_unknown.task_number" if may_be_task_numbers else "id_unknown"
        key = "id_unknown.rounded" if "e+" in text.lower() else key
        yield keys.flaw(say(key, id=text, table=batch.grid.source.name, within=_within(name)), int(row))


def _repeats(keys: TableColumn, places: Positions, name: CategoryName) -> Iterator[Flaw]:
    key = "id_twice.labels" if keys.grid.source.part == "labels" else "id_twice.joined"
    rater = label_studio.RATER if label_studio.is_export(keys.grid) else "NAME"
    _, first, inverse = np.unique(places, return_index=True, return_inverse=True)
    for row in np.flatnonzero(first[inverse] != np.arange(len(places)))[:MAX_FAULTS].tolist():
        id_ = str(keys.values[row].as_py())
        earlier = keys.place(first[inverse[row]])
        yield keys.flaw(say(key, id=id_, place=earlier, within=_within(name), rater=rater), row)


def aligned(
    column: TableColumn, places: Positions, batch: Items, name: CategoryName, remedy: Message
) -> TableColumn:
    """Return a second table's values in the batch's order. Every item needs one, or else `remedy` applies."""
    order = np.full(batch.size(name), -1)
    order[places] = np.arange(len(places))
    if order.min() < 0:
        raise column.grid.error(
            say(
                "items_missing",
                count=int((order < 0).sum()),
                within=_within(name),
                item=_item(batch, name, int(order.argmin())),
                remedy=remedy,
            )
        )
    return column.only(order)


def merged(batch: Items, name: CategoryName, given: Sequence[tuple[TableColumn, Positions]]) -> Codes:
    """Return one label per item from several tables. A label may replace only a blank or a skip."""
    codes = np.full(batch.size(name), BLANK, given[0][0].values.dtype)
    tables, positions = np.zeros((2, len(codes)), np.intp)
    spelt = batch.classes or (0, 1)

    def conflict(column: TableColumn, position: int, item: int) -> Flaw:
        before = given[tables[item]][0]
        return column.flaw(
            say(
                "labels_conflict",
                item=described(batch, name, item),
                label=spelt[column.values[position]],
                earlier=spelt[codes[item]],
                table=before.grid.source.name,
                place=before.grid.place(before.row(positions[item])),
            ),
            position,
        )

    for number, (column, places) in enumerate(given):
        old, new = codes[places], column.values
        clashes = np.flatnonzero((old >= 0) & (new >= 0) & (old != new))
        _refuse(conflict(column, int(at), places[at]) for at in clashes)
        taken = np.flatnonzero((new >= 0) | ((new <= SKIPPED) & (old == BLANK)))
        codes[places[taken]], tables[places[taken]], positions[places[taken]] = new[taken], number, taken
    return codes
