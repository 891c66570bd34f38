"""The work list: the plan's items in labelling order, with what a labeller needs and none of the scores."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pyarrow as pa

from fhat.cli import spelling
from fhat.cli.csv_files import csv_of
from fhat.cli.shown import shown_columns, texts
from fhat.cli.whole_request import has_lists
from fhat.operations.plan import PlanAnswer
from fhat.wire.answers import BLANK, IGNORED, OTHER, SKIPPED, skip_word
from fhat.wire.errors import InputError, pointer
from fhat.wire.escapes import as_text, as_workbook_text, without_controls
from fhat.wire.names import Finder, folded, name_key
from fhat.wire.tables.items import CategoryName, Items
from fhat.wire.tables.request import TableRequest
from fhat.wire.tables.rows import row_numbers
from fhat.words import say

_EXCEL_CELL = 32_767
"""The most characters that Excel keeps in a cell."""
_EXCEL_LIST = 250
"""Excel takes 255 characters in a drop-down list, with its quotes."""
_NARROWEST, _WIDEST, _MARGIN = 8, 100, 4
"""A column's widths, in characters: room to type a label, and a text that still fits the screen."""
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class WorkList:
    """A row per item and category, or per item for a multiclass model."""

    keys: dict[str, tuple[list[str], Finder]]
    """The columns that find the item again, each with all the values that it could have."""
    roles: Sequence[str]
    """The roles of the columns in `keys`."""
    label_heading: str
    labels: list[str]
    choices: Sequence[str]
    order_heading: str
    """The heading of the rows' numbers, by which a sort can be undone."""
    shown: list[tuple[str, list[str]]]
    needed_by: list[tuple[str, ...]]
    """The categories that wait for each row's label."""

    @property
    def skip(self) -> str:
        """The label for an item that the labeller cannot judge."""
        return skip_word(self.choices)

    def spelt_keys(self, spell: Callable[[str, Finder], str]) -> list[list[str]]:
        """Return the columns that find the item again, as `spell` writes them."""
        return [[spell(cell, finder) for cell in cells] for cells, finder in self.keys.values()]

    def spelt_labels(self, spell: Callable[[str, Finder], str]) -> dict[str, str]:
        """Return each label that may be given, with the text that `spell` writes for it."""
        finder = Finder(self.choices)
        return {name: spell(name, finder) for name in self.choices} | {self.skip: self.skip}

    def spelt_column(self, spell: Callable[[str, Finder], str]) -> list[str]:
        """Return each row's label as `spell` writes it. One that is no choice is the `ignore_label`."""
        spelt = self.spelt_labels(spell) | {"": ""}
        return [spelt[label] if label in spelt else spell(label, Finder([label])) for label in self.labels]

    def _columns(self, spell: Callable[[str, Finder], str], protect: Callable[[str], str]) -> list[list[str]]:
        """Return the columns with headings. `spell` is for what is read back, `protect` for the rest."""
        headings = [*self.keys, self.label_heading, self.order_heading, *(name for name, _ in self.shown)]
        columns = [
            *self.spelt_keys(spell),
            self.spelt_column(spell),
            [str(at + 1) for at in range(len(self.labels))],
            *(list(map(protect, cells)) for _, cells in self.shown),
        ]
        return [[protect(heading), *cells] for heading, cells in zip(headings, columns, strict=True)]

    def csv_rows(self) -> list[list[str]]:
        """Return the header and the rows, as a CSV file has them."""
        return list(map(list, zip(*self._columns(spelling.for_csv, as_text), strict=True)))

    def as_csv(self) -> bytes:
        """Return the list as CSV."""
        return csv_of(self.csv_rows())

    def as_xlsx(self) -> bytes:
        """Return the list as a workbook. All but the order is text, and labels have a drop-down list."""
        import openpyxl
        from openpyxl.styles import Alignment, Font
        from openpyxl.utils import get_column_letter
        from openpyxl.worksheet.datavalidation import DataValidation

        book = openpyxl.Workbook()
        sheet = book.active
        sheet.title, sheet.freeze_panes = "Labels", "A2"
        wrapped = Alignment(wrap_text=True, vertical="top")
        for at, cells in enumerate(self._columns(spelling.for_workbook, as_workbook_text), 1):
            for row, text in enumerate(cells, 1):
                cell = sheet.cell(row, at, _NOT_IN_XML.sub("\ufffd", text)[:_EXCEL_CELL] or None)
                cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
            sheet.cell(1, at).font = Font(bold=True)
            width = _MARGIN + max(_NARROWEST, *map(len, cells))
            sheet.column_dimensions[get_column_letter(at)].width = min(width, _WIDEST)
        for number in range(1, len(self.labels) + 1):  # As text, 10 would sort before 2.
            sheet.cell(number + 1, len(self.keys) + 2, number).number_format = "0"
        choices = ",".join(self.spelt_labels(spelling.for_workbook).values())
        if len(choices) < _EXCEL_LIST and '"' not in choices and choices.count(",") == len(self.choices):
            label = get_column_letter(len(self.keys) + 1)
            where = f"{label}2:{label}{len(self.labels) + 1}"
            sheet.add_data_validation(DataValidation("list", f'"{choices}"', allow_blank=True, sqref=where))
        file = io.BytesIO()
        book.save(file)
        return file.getvalue()


def make_work_list(
    request: TableRequest, answer: PlanAnswer, show: Sequence[str], notes: list[str]
) -> WorkList:
    """Return the work list of a plan, with the labels that are known already.

    The rows follow the answer's `items`: an `anytime` plan counts only the unbroken head of that order.
    """
    batch = request.filler.batch
    if has_lists(batch, request.document):
        raise InputError("/task", say("lists_beside_request"))
    places: dict[tuple[CategoryName, str], tuple[int, int]] = {}
    for category in answer.categories:
        name = category.name if batch.names else None
        rows = row_numbers(batch.grid, batch.groups[name])
        ids = batch.ids_or_positions(name)
        for index, id_ in zip(category.indices, texts(ids, category.indices), strict=True):
            places[name, id_] = index, int(rows[index])
    entries = [
        (name, str(item.id)) for item in answer.items for name in (item.categories if batch.names else [None])
    ]
    at = batch.sheet.find("id")
    every_id = [] if at is None else batch.grid.column(at).unique().cast(pa.string()).to_pylist()
    id_finder = Finder(map(str.strip, every_id), any_case=False)
    roles = ["position" if at is None else "id", *["category"] * bool(batch.names)]
    keys = {_heading(batch, roles[0]): ([id_ for _, id_ in entries], id_finder)}
    if batch.names:
        keys[_heading(batch, "category")] = [str(name) for name, _ in entries], Finder(batch.names)
    heading = _heading(batch, "label")
    if folded(heading) in map(folded, keys):
        raise InputError(pointer("columns"), say("label_heading_taken", heading=heading))
    if "label" in batch.sheet.layout.chosen and "label" not in batch.sheet.layout.columns:
        heading = "labels"  # The other usual name, since the model's answers have this one.
    positive = batch.sheet.vocabulary.positive
    choices = batch.classes or _no_and_yes(positive)
    marks = {SKIPPED: skip_word(choices), BLANK: "", IGNORED: str(batch.sheet.layout.ignore_label)}
    words = dict(enumerate(choices)) | marks
    labels = [
        words[request.filler.labels[name][places[name, id_][0]] if name in request.filler.labels else BLANK]
        for name, id_ in entries
    ]
    order = "order"
    while order in map(folded, batch.sheet.layout.columns.values()):
        order = f"list_{order}"
    carried = shown_columns(batch, show, [places[entry][1] for entry in entries], order, notes)
    needed_by: list[tuple[str, ...]] = [(str(name),) for name, _ in entries]
    if not batch.names:
        needed_by = [item.categories for item in answer.items]
    offered = choices if batch.classes else choices[::-1]
    return WorkList(keys, roles, heading, labels, offered, order, carried, needed_by)


def _no_and_yes(positive: str | None) -> tuple[str, str]:
    if positive is None:
        return "0", "1"
    return "rest" if name_key(positive) == OTHER else OTHER, positive


def _heading(batch: Items, role: str) -> str:
    """Return the user's own name for the column, unless it is a pattern or would need protection."""
    chosen = batch.sheet.layout.columns.get(role)
    is_usable = chosen and "*" not in chosen and chosen == as_workbook_text(as_text(without_controls(chosen)))
    return chosen if chosen and is_usable else role
