"""What `--errors` writes: every wrong item, with the other columns of its table."""

from collections.abc import Sequence
from contextlib import suppress

from fhat.cli.csv_files import csv_of
from fhat.cli.shown import texts
from fhat.operations.explain.wrong_items import WrongItem
from fhat.wire.errors import InputError
from fhat.wire.escapes import as_text
from fhat.wire.names import is_row_index
from fhat.wire.tables.items import Items
from fhat.wire.tables.rows import row_numbers
from fhat.wire.tables.sheet import ROW_INDEX

HEADINGS = ("mistake", "id", "category", "label", "decision", "score", "newly_wrong")
"""The list's own columns, by which a file of this kind is known. Without ids, the second is `position`."""
_REPEATED = ("id", "category", "label", "decision", "score")
"""The roles whose columns are among the `HEADINGS` already."""


def as_csv(items: Sequence[WrongItem], batch: Items | None) -> bytes:
    """Return the list, the most confident first. `batch` is their table, if they came from one."""
    rows = [
        [number, item.id, item.category, item.label, item.decision, item.score, item.newly_wrong]
        for number, item in enumerate(items, 1)
    ]
    columns = {
        name: ["" if row[at] is None else str(row[at]) for row in rows] for at, name in enumerate(HEADINGS)
    }
    if batch and batch.sheet.find("id") is None:
        columns = {"position" if name == "id" else name: cells for name, cells in columns.items()}
    others = _other_columns(items, batch) if batch else []
    others = [(name + " (source)" * (name in columns), cells) for name, cells in others]
    lines = zip(*([name, *cells] for name, cells in (*columns.items(), *others)), strict=True)
    return csv_of([list(map(as_text, line)) for line in lines], quotes_all=True)


def _other_columns(items: Sequence[WrongItem], batch: Items) -> list[tuple[str, list[str]]]:
    grid = batch.grid
    roles = batch.sheet.roles()
    found = []
    of_category = {name: row_numbers(grid, rows) for name, rows in batch.groups.items()}
    rows = [int(of_category[item.category if batch.names else None][item.position]) for item in items]
    repeated = {at for role in _REPEATED for at in roles.get(role, ())}
    for at, name in enumerate(grid.names):
        if at not in repeated and not ("id" in roles and is_row_index(name)):
            with suppress(InputError):  # It cannot be read, and nothing else has needed it.
                found.append((ROW_INDEX if is_row_index(name) else name, texts(grid.column(at), rows)))
    return found
