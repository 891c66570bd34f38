"""A table's rows by category, in long form or in wide."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fhat.wire.errors import shown
from fhat.wire.formats.grid import Cells, Grid
from fhat.wire.names import Finder, first_spellings, name_key, nearest, spelt_two_ways, tidy
from fhat.wire.tables import cells, labels, opinions
from fhat.wire.tables.parts import Column
from fhat.wire.tables.piece import ALL, Piece, Rows, row_numbers, take
from fhat.wire.tables.proposal import no_scores
from fhat.wire.tables.sheet import Sheet

CategoryName: TypeAlias = str | None
"""None is a batch's only category, or all the classes of a multiclass model."""

_READERS: dict[str, Callable[[Grid, int], NDArray[Any]]] = {
    "numbers": cells.numbers,
    "counts": partial(cells.numbers, whole=True),
    "names": cells.names,
    "decisions": labels.decisions,
    "opinions": opinions.yes_or_grade,
}
"""By what the cells hold."""


def split(
    grid: Grid, at: int, rows: Rows = ALL, known: Sequence[str] | None = None, strict: bool = True
) -> dict[Any, Rows]:
    """`rows` by their name in column `at`, in the order of appearance. Names are matched to `known`."""
    what = f"different names in {shown(grid.names[at])}"
    found = cells.words(take(grid.column(at), rows), grid.source.limits, what)
    finder = Finder(known or ())
    positions: dict[str, int] = {}
    spellings: dict[str, tuple[str, int]] = {}
    merged = []

    def row_of(code: int) -> int:
        return int(row_numbers(grid, rows)[found.first_row(code)])

    for code, value in enumerate(found.values):
        cells.check_length(grid, at, len(value))
        if not (name := tidy(value)):
            raise grid.error("The cell is empty. Every row needs a name here.", row_of(code), at)
        if known is None:
            first, first_code = spellings.setdefault(name_key(name), (name, code))
            if first != name:
                detail = f"Is {shown(name)} the same as {shown(first)} ({grid.place(row_of(first_code))})?"
                raise grid.error(f"{detail} Spell them alike, or rename one.", row_of(code), at)
        elif (match := finder.find(value)) is not None:
            name = known[match]
        elif strict:
            raise grid.error(f"The scores have no {shown(name)}. {nearest(name, known)}", row_of(code), at)
        merged.append(positions.setdefault(name, len(positions)))
    codes = found.codes if len(positions) == len(merged) else np.array(merged)[found.codes]
    return dict(zip(positions, _rows_by_code(codes, len(positions), rows, grid), strict=True))


def _rows_by_code(codes: NDArray[Any], count: int, rows: Rows, grid: Grid) -> Iterator[Rows]:
    if isinstance(rows, slice) and (codes[1:] >= codes[:-1]).all():
        edges = (np.searchsorted(codes, np.arange(count + 1, dtype=codes.dtype)) + (rows.start or 0)).tolist()
        yield from map(slice, edges, edges[1:])
    else:
        narrow = codes.astype(np.min_scalar_type(count))
        order = np.argsort(narrow, kind="stable")
        starts = np.searchsorted(narrow[order], np.arange(1, count, dtype=narrow.dtype))
        yield from np.split(order if rows is ALL else row_numbers(grid, rows)[order], starts)


class Items:
    """The rows of one table, or of one system in it, and their values by category and role."""

    def __init__(self, sheet: Sheet, groups: dict[CategoryName, Rows], classes: Sequence[str] | None = None):
        self.sheet, self.grid, self.groups = sheet, sheet.grid, groups
        self.classes = classes
        """Those of a multiclass model."""
        self.names = [name for name in groups if name is not None]
        self.is_wide = bool(self.names) and sheet.find("category") is None
        """Whether every category has every row."""
        self.named_twice: list[str] = []
        """Spellings that were taken as one class, although the decisions and the labels both use each."""
        self.classes_seen = False
        """The classes are those that appear in the decisions and the labels, since nothing named them."""
        self._by_class: dict[str, dict[str, int]] = {}

    @classmethod
    def of_batch(
        cls, sheet: Sheet, rows: Rows, settings: Mapping[str, Any], others: Sequence[Sheet]
    ) -> "Items":
        """The table that says which categories there are. The `others` may name further classes."""
        category, task = sheet.find("category"), settings.get("task")
        is_multilabel, classes = task == "multilabel", _classes(sheet, settings, others)
        if classes is None:
            return cls(sheet, {None: rows} if category is None else split(sheet.grid, category, rows))
        if len(classes) < (1 if is_multilabel else 2):
            if sheet.find("decision") is not None:
                raise sheet.grid.error(
                    "There is just one class. Name all in `classes`, or this one as `positive`."
                )
            if sheet.family("decision"):
                raise sheet.grid.error("A column of decisions per class needs `task: multilabel`.")
            raise no_scores(sheet, others)
        if category is not None:
            detail = "A table with a column per class has no category column. If it holds the true class, "
            raise sheet.grid.error(detail + "say so in `columns`: label=category.", None, category)
        sheet.limits.check("max_categories", len(classes), "classes in a table")
        sheet.limits.check("max_class_scores", len(classes) * len(sheet.grid), "scores in a table")
        items = (
            cls(sheet, dict.fromkeys(classes, rows)) if is_multilabel else cls(sheet, {None: rows}, classes)
        )
        has_score_per_class = sheet.find("score") is None and sheet.family("score")
        if sheet.find("decision") is not None and not (sheet.layout.classes or has_score_per_class):
            items.classes_seen = True
            decided, labelled = (
                _named([sheet, *others], role, is_multilabel) for role in ("decision", "label")
            )
            items.named_twice = spelt_two_ways(decided, labelled)
        return items

    def view(self, sheet: Sheet, rows: Rows, strict: bool) -> "Items":
        """A second table, by this one's categories. If `strict`, it may have no others."""
        category = sheet.find("category")
        if category is not None and self.names:
            return Items(sheet, split(sheet.grid, category, rows, self.names, strict))
        if category is not None and len(split(sheet.grid, category, rows)) > 1:
            cause = f"There are several categories here, and {self.grid.source.name} has none."
            remedy = "If this column holds the true class, rename it to label."
            raise sheet.grid.error(f"{cause} {remedy}", None, category)
        return Items(sheet, dict.fromkeys(self.groups, rows), self.classes)

    def size(self, name: CategoryName) -> int:
        """How many rows the category has."""
        rows = self.groups[name]
        return len(range(len(self.grid))[rows] if isinstance(rows, slice) else rows)

    def ids(self, name: CategoryName, role: str = "id") -> Cells | None:
        """The category's ids, if the table has any."""
        at = self.sheet.find(role)
        return None if at is None else take(self.sheet.read(cells.identifiers, at), self.groups[name])

    def ids_or_positions(self, name: CategoryName) -> Cells:
        """What identifies the category's items in an answer."""
        ids = self.ids(name)
        return pa.array(np.arange(self.size(name))) if ids is None else ids

    def piece(self, column: Column, name: CategoryName) -> Piece | None:
        """The category's values in that column, as a request takes them."""
        found, rows = self._positions(column, name), self.groups[name]
        if not found:
            return None
        if column.cells == "opinions" and (self.classes or found == [self.sheet.find(column.role)]):
            if self.classes and len(found) > 1:
                raise self.grid.error(
                    "With one class per item, the judge names it in one column.", None, found[0]
                )
            if self.classes:
                return self._piece(name, opinions.judged_classes, found[0], self.classes)
            if self.is_wide and len(self.names) > 1:
                listed = self._in_lists(name, found[0])
                return replace(listed, values=opinions.of_codes(listed.values))
        elif column.cells == "decisions" and found == [self.sheet.find(column.role)]:
            if self.classes:
                return self._piece(name, labels.decided_classes, found[0], self.classes)
            if self.is_wide and len(self.names) > 1:
                return self._in_lists(name, found[0], every_row=True)
        elif column.cells == "decisions" and self.classes:
            detail = (
                "A column of decisions per class needs `task` set to multilabel. With one class per item, "
            )
            raise self.grid.error(detail + f"write its name in one column, {column.role}.", None, found[0])
        if len(found) == 1:
            reader = cells.clusters if column.role == "cluster" else _READERS[column.cells]
            return self._piece(name, reader, found[0])
        matrix = self.sheet.read(cells.matrix, tuple(found))
        return Piece(matrix[rows], self.grid, rows, {str(step): at for step, at in enumerate(found)})

    def labels(self, name: CategoryName) -> Piece | None:
        """The category's labels, as codes."""
        at = self.sheet.find("label")
        if at is None and self.classes and self.sheet.family("label"):
            columns = tuple(self._positions(Column("label", (), "labels"), name))
            codes = self.sheet.read(labels.marked_class, columns)
            return Piece(codes[self.groups[name]], self.grid, self.groups[name], {})
        if at is None and self.is_wide:
            at = self._of_classes("label").get(str(name))
        elif at is not None and self.classes:
            return self._piece(name, labels.one_class, at, self.classes)
        elif at is not None and self.is_wide and len(self.names) > 1:
            return self._in_lists(name, at)
        return None if at is None else self._piece(name, labels.binary, at)

    def _in_lists(self, name: CategoryName, at: int, every_row: bool = False) -> Piece:
        """Whether each row's list of classes has this one.

        With `every_row`, an empty cell is an empty list.
        """
        codes = self.sheet.read(labels.ClassLists, at, self.names, every_row).of(str(name))
        return Piece(codes[self.groups[name]], self.grid, self.groups[name], {"": at})

    def _piece(self, name: CategoryName, reader: Callable[..., Any], at: int, *more: object) -> Piece:
        rows = self.groups[name]
        return Piece(self.sheet.read(reader, at, *more)[rows], self.grid, rows, {"": at})

    def _positions(self, column: Column, name: CategoryName) -> list[int]:
        """Where the table has the column: once, or once per class or per member of a committee."""
        role = column.role
        if role == "member":
            return list(self.sheet.family(role).values()) if len(self.sheet.family(role)) > 1 else []
        at = self.sheet.find(role)
        if not column.shared and (self.classes or self.is_wide):
            found, wanted = self._of_classes(role), self.classes or [str(name)]
            if found and (absent := next((each for each in wanted if each not in found), None)):
                pattern = self.sheet.layout.columns.get(role, "")
                heading = pattern.replace("*", absent) if "*" in pattern else f"{role}_{absent}"
                raise self.grid.error(f"The class {shown(absent)} has no {role} column. Add {heading}.")
            if found:
                return [found[each] for each in wanted]
            is_of_decision = self.classes and self.sheet.find(role.replace("score", "decision")) is not None
            if (
                at is not None
                and len(self.names) != 1
                and not (is_of_decision or column.cells in ("decisions", "opinions"))
            ):
                remedy = f"Add a category column, or a column per class, such as {role}_{wanted[0]}."
                raise self.grid.error(
                    f"There are several categories, and one {role} column. {remedy}", None, at
                )
        return [] if at is None else [at]

    def _of_classes(self, role: str) -> dict[str, int]:
        if role not in self._by_class:
            known = self.classes or self.names
            finder, found = Finder(known), {}
            for suffix, at in self.sheet.family(role).items():
                if (match := finder.find(suffix)) is not None:
                    found[known[match]] = at
                elif not self.sheet.layout.classes:
                    detail = f"The scores have no {shown(suffix)}. {nearest(suffix, known)}"
                    raise self.grid.error(detail, None, at)
            self._by_class[role] = found
        return self._by_class[role]


def _classes(sheet: Sheet, settings: Mapping[str, Any], others: Sequence[Sheet]) -> list[str] | None:
    """Those that have a column each, or that the decisions name. None if each row is a yes-or-no question."""
    task, has_score = settings.get("task"), sheet.find("score") is not None
    if has_score and not sheet.layout.classes and settings.get("score_of") != "decision":
        return None
    if (not has_score or sheet.layout.classes) and sheet.family("score"):
        return list(sheet.family("score"))
    if (at := sheet.find("decision")) is None:
        if has_score:
            return None
        is_wide = task == "multilabel" and sheet.family("decision")
        return list(map(tidy, sheet.layout.classes or sheet.family("decision"))) if is_wide else []
    if sheet.layout.classes:
        return list(map(tidy, sheet.layout.classes))
    if sheet.find("category") is not None or (task is None and labels.are_yes_or_no(sheet.grid, at)):
        return None
    return _named_classes([sheet, *others], as_lists=task == "multilabel")


def _named(sheets: Sequence[Sheet], role: str, as_lists: bool) -> list[str]:
    """Return the classes that the tables name in the columns of one role, in each of their spellings."""
    names = []
    for sheet in sheets:
        is_work_list = sheet.find("category") is not None and as_lists  # Its rows say yes or no to one class.
        if not is_work_list and (at := sheet.find(role)) is not None:
            names += labels.classes_in(sheet.grid, at, as_lists)
    return [name for name in names if role != "label" or not labels.is_mark(name)]


def _named_classes(sheets: Sequence[Sheet], as_lists: bool) -> list[str]:
    """All that the decisions and the labels name, each in its first spelling."""
    roles = ("decision", "baseline_decision", "label")
    names = (name for sheet in sheets for role in roles for name in _named([sheet], role, as_lists))
    classes = sorted(set(first_spellings(names).values()))
    if (several := labels.first_list(classes)) is not None:
        remedy = "Put ; between them." if as_lists else "For several per item, set `task: multilabel`."
        detail = f"{shown(several)} looks like several classes. {remedy} If it is one, name all in `classes`."
        raise sheets[0].grid.error(detail)
    return classes
