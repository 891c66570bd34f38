"""A table's rows by category, in long form or in wide."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fhat.wire.answers import BLANK, Codes, spelt_decisions
from fhat.wire.class_names import Answers
from fhat.wire.formats.grid import Cells, Grid
from fhat.wire.names import Finder, name_key, nearest, tidy
from fhat.wire.stored import planned_names
from fhat.wire.tables import cells, opinions
from fhat.wire.tables.parts import Slot
from fhat.wire.tables.proposal import no_scores
from fhat.wire.tables.rows import ALL, Rows, TableColumn, take
from fhat.wire.tables.sheet import Sheet
from fhat.wire.vocabulary import ClassLists, Vocabulary
from fhat.words import say, shown

CategoryName: TypeAlias = str | None
"""None is a batch's only category, or all the classes of a multiclass model."""

_READERS: dict[str, Callable[[Grid, int], Any]] = {
    "numbers": cells.numbers,
    "counts": partial(cells.numbers, whole=True),
    "names": cells.names,
}
"""The reader of a column, by what its cells hold."""


def split(grid: Grid, at: int, known: Sequence[str] | None = None, strict: bool = True) -> dict[Any, Rows]:
    """Group the rows by their name in column `at`, in order of appearance. Names are matched to `known`."""
    what = f"different names in {shown(grid.names[at])}"
    found = TableColumn.of(grid, at).words
    grid.source.limits.check("max_categories", len(found.values), what)
    finder = Finder(known or ())
    positions: dict[str, int] = {}
    spellings: dict[str, tuple[str, int]] = {}
    merged = []

    for code, value in enumerate(found.values):
        cells.check_length(grid, at, len(value))
        if not (name := tidy(value)):
            raise grid.error(say("cell_empty.name"), found.first_row(code), at)
        if known is None:
            first, first_code = spellings.setdefault(name_key(name), (name, code))
            if first != name:
                raise grid.error(
                    say(
                        "name_spelt_twice",
                        name=name,
                        first=first,
                        place=grid.place(found.first_row(first_code)),
                    ),
                    found.first_row(code),
                    at,
                )
        elif (match := finder.find(value)) is not None:
            name = known[match]
        elif strict:
            raise grid.error(
                say("category_unknown", name=name, hint=nearest(name, known)), found.first_row(code), at
            )
        merged.append(positions.setdefault(name, len(positions)))
    codes = found.codes if len(positions) == len(merged) else np.array(merged)[found.codes]
    return dict(zip(positions, _rows_by_code(codes, len(positions)), strict=True))


def _rows_by_code(codes: NDArray[Any], count: int) -> Iterator[Rows]:
    if (codes[1:] >= codes[:-1]).all():
        edges = np.searchsorted(codes, np.arange(count + 1, dtype=codes.dtype)).tolist()
        yield from map(slice, edges, edges[1:])
    else:
        narrow = codes.astype(np.min_scalar_type(count))
        order = np.argsort(narrow, kind="stable")
        starts = np.searchsorted(narrow[order], np.arange(1, count, dtype=narrow.dtype))
        yield from np.split(order, starts)


class Items:
    """The rows of one table, and their values by category and role."""

    def __init__(self, sheet: Sheet, groups: dict[CategoryName, Rows], classes: Sequence[str] | None = None):
        self.sheet, self.grid, self.groups = sheet, sheet.grid, groups
        self.classes = classes
        """The classes of a multiclass model."""
        self.names = [name for name in groups if name is not None]
        self.is_wide = bool(self.names) and sheet.find("category") is None
        """Whether every category has every row."""
        self.seen_in: Answers | None = None
        """The columns in which the classes appear, if nothing else named them."""
        self.positive: str | None = None
        """The one class to judge, if the option of that name picks one."""
        self._by_class: dict[str, dict[str, int]] = {}

    @classmethod
    def of_batch(cls, sheet: Sheet, settings: Mapping[str, Any], others: Sequence[Sheet]) -> "Items":
        """Return the items of the table that settles the categories. The `others` may name more classes."""
        category = sheet.find("category")
        task = settings.get("task")
        is_multilabel = task == "multilabel"
        found = _classes(sheet, settings, others)
        classes = found.classes() if isinstance(found, Answers) else found
        if classes is None:
            return cls(sheet, {None: ALL} if category is None else split(sheet.grid, category))
        if len(classes) < (1 if is_multilabel else 2):
            if sheet.find("decision") is not None:
                raise sheet.grid.error(say("one_class_only"))
            if sheet.family("decision"):
                raise sheet.grid.error(say("decisions_per_class"))
            raise no_scores(sheet, others)
        if category is not None:
            raise sheet.grid.error(say("category_beside_classes"), None, category)
        sheet.limits.check("max_categories", len(classes), "classes in a table")
        sheet.limits.check("max_class_scores", len(classes) * len(sheet.grid), "scores in a table")
        items = cls(sheet, dict.fromkeys(classes, ALL)) if is_multilabel else cls(sheet, {None: ALL}, classes)
        items.seen_in = found if isinstance(found, Answers) else None
        return items

    def view(self, sheet: Sheet, strict: bool) -> "Items":
        """Return a second table's items, by this one's categories. If `strict`, it may have no others."""
        category = sheet.find("category")
        if category is not None and self.names:
            return Items(sheet, split(sheet.grid, category, self.names, strict))
        if category is not None and len(split(sheet.grid, category)) > 1:
            raise sheet.grid.error(
                say("categories_in_second_table", table=self.grid.source.name), None, category
            )
        return Items(sheet, dict.fromkeys(self.groups, ALL), self.classes)

    def size(self, name: CategoryName) -> int:
        """Return how many rows the category has."""
        rows = self.groups[name]
        return len(range(len(self.grid))[rows] if isinstance(rows, slice) else rows)

    def ids(self, name: CategoryName, role: str = "id") -> Cells | None:
        """Return the category's ids, if the table has any."""
        at = self.sheet.find(role)
        return None if at is None else take(self.sheet.read(cells.identifiers, at), self.groups[name])

    def ids_or_positions(self, name: CategoryName) -> Cells:
        """Return what identifies the category's items in an answer: their ids, or else their positions."""
        ids = self.ids(name)
        return pa.array(np.arange(self.size(name))) if ids is None else ids

    def column(self, slot: Slot, name: CategoryName) -> TableColumn | None:
        """Return the category's values in that slot, as a request takes them."""
        found = self._positions(slot, name)
        rows = self.groups[name]
        sheet = self.sheet
        if not found:
            return None
        if slot.cells in ("decisions", "opinions"):
            is_one = found == [sheet.find(slot.role)]
            if self.classes and not is_one:
                raise self.grid.error(say("answers_per_class", role=slot.role), None, found[0])
            read = self._decisions if slot.cells == "decisions" else self._opinions
            return self._of_rows(name, read(name, found[0], is_one and self._has_lists), found[0])
        if len(found) == 1:
            reader = cells.clusters if slot.role == "cluster" else _READERS[slot.cells]
            return self._of_rows(name, sheet.read(reader, found[0]), found[0])
        matrix = sheet.read(cells.matrix, tuple(found))
        return TableColumn(matrix[rows], self.grid, rows, {str(step): at for step, at in enumerate(found)})

    def labels(self, name: CategoryName) -> TableColumn | None:
        """Return the category's labels, as codes."""
        sheet, at = self.sheet, self.sheet.find("label")
        if at is None and self.classes and sheet.family("label"):
            codes = self._marked_classes(self._positions(Slot("label", (), "labels"), name))
            return TableColumn(codes[self.groups[name]], self.grid, self.groups[name], {})
        if at is not None and self.classes:
            return self._of_rows(name, sheet.answers(Vocabulary.one_class, at, self.classes), at)
        if at is not None and self._has_lists:
            return self._of_rows(name, self._lists(at).of(self.names.index(str(name))), at)
        if at is None and self.is_wide:
            at = self._of_classes("label").get(str(name))
        return None if at is None else self._of_rows(name, sheet.answers(Vocabulary.binary, at), at)

    @property
    def _has_lists(self) -> bool:
        """Whether one column of answers serves several categories, by listing them."""
        return self.is_wide and len(self.names) > 1

    def _lists(self, at: int, are_decisions: bool = False) -> ClassLists:
        lists: ClassLists = self.sheet.answers(Vocabulary.class_lists, at, self.names, are_decisions)
        return lists

    def _decisions(self, name: CategoryName, at: int, are_lists: bool) -> Any:
        if are_lists:
            codes = self._lists(at, are_decisions=True).of(self.names.index(str(name)))
            if codes.max() < 1:  # Beside nothing but noes, a stray word would be suspected of being the yes.
                codes = np.maximum(codes, BLANK)
        else:
            codes = self.sheet.answers(Vocabulary.decisions, at, self.classes)
        return spelt_decisions(codes, self.sheet.column(at), self.classes)

    def _opinions(self, name: CategoryName, at: int, are_lists: bool) -> Any:
        if are_lists:
            return opinions.of_codes(self._lists(at).of(self.names.index(str(name))))
        if self.classes:
            return self.sheet.read(opinions.judged_classes, at, self.classes, self.sheet.vocabulary)
        return self.sheet.read(opinions.yes_or_grade, at, self.sheet.vocabulary)

    def _marked_classes(self, columns: Sequence[int]) -> Codes:
        """Return each row's class, as the position of the one column that says yes."""
        marks = np.stack([self.sheet.answers(Vocabulary.binary, at) for at in columns], axis=1)
        is_one_hot = ((marks == 1).sum(axis=1) == 1) & (marks.min(axis=1) == 0)
        is_unjudged = (marks == marks[:, :1]).all(axis=1) & (marks[:, 0] < 0)
        if not (is_valid := is_one_hot | is_unjudged).all():
            raise self.grid.error(say("not_one_hot"), int(is_valid.argmin()))
        codes: Codes = np.where(is_one_hot, marks.argmax(axis=1), marks[:, 0]).astype(np.int32)
        return codes

    def _of_rows(self, name: CategoryName, values: Any, at: int) -> TableColumn:
        """Return the category's part of values that were read from the whole column `at`."""
        return TableColumn(values[self.groups[name]], self.grid, self.groups[name], {"": at})

    def _positions(self, slot: Slot, name: CategoryName) -> list[int]:
        """Return the places of the slot's columns: one, or one per class or per member of a committee."""
        role = slot.role
        if role == "member":
            return list(self.sheet.family(role).values()) if len(self.sheet.family(role)) > 1 else []
        at = self.sheet.find(role)
        if not slot.shared and (self.classes or self.is_wide):
            found = self._of_classes(role)
            wanted = self.classes or [str(name)]
            if found and (absent := next((class_ for class_ in wanted if class_ not in found), None)):
                pattern = self.sheet.layout.columns.get(role, "")
                heading = pattern.replace("*", absent) if "*" in pattern else f"{role}_{absent}"
                raise self.grid.error(say("class_column_missing", absent=absent, role=role, heading=heading))
            if found:
                return [found[class_] for class_ in wanted]
            is_of_decision = self.classes and self.sheet.find(role.replace("score", "decision")) is not None
            if (
                at is not None
                and len(self.names) != 1
                and not (is_of_decision or slot.cells in ("decisions", "opinions"))
            ):
                raise self.grid.error(say("one_column_for_all", role=role, name=wanted[0]), None, at)
        return [] if at is None else [at]

    def _of_classes(self, role: str) -> dict[str, int]:
        if role not in self._by_class:
            known = self.classes or self.names
            finder, found = Finder(known), {}
            for suffix, at in self.sheet.family(role).items():
                if (match := finder.find(suffix)) is not None:
                    found[known[match]] = at
                elif not self.sheet.layout.classes:
                    raise self.grid.error(
                        say("category_unknown.column", suffix=suffix, hint=nearest(suffix, known)), None, at
                    )
            self._by_class[role] = found
        return self._by_class[role]


def _classes(
    sheet: Sheet, settings: Mapping[str, Any], others: Sequence[Sheet]
) -> list[str] | Answers | None:
    """Return the classes, or else the columns in which they appear. None is a yes-or-no question per row."""
    task = settings.get("task")
    if task == "binary" and not sheet.layout.classes:
        return None
    has_score = sheet.find("score") is not None
    if has_score and not sheet.layout.classes and settings.get("score_of") != "decision":
        return None
    if (not has_score or sheet.layout.classes) and sheet.family("score"):
        return list(sheet.family("score"))
    if sheet.find("decision") is None:
        if has_score:
            return None
        is_wide = task == "multilabel" and sheet.family("decision")
        return list(map(tidy, sheet.layout.classes or sheet.family("decision"))) if is_wide else []
    if sheet.layout.classes:
        return list(map(tidy, sheet.layout.classes))
    if sheet.find("category") is not None:
        return None
    answers = _answers([sheet, *others], task == "multilabel", settings.get("plan"))
    return None if task is None and answers.are_yes_or_no() else answers


def _answers(sheets: Sequence[Sheet], as_lists: bool, plan: Any) -> Answers:
    # The rows of a work list say yes or no to one class each.
    naming = [sheet for sheet in sheets if not (as_lists and sheet.find("category") is not None)]

    def columns(*roles: str) -> list[TableColumn]:
        found = ((sheet, sheet.find(role)) for sheet in naming for role in roles)
        return [sheet.column(at) for sheet, at in found if at is not None]

    decisions = columns("decision", "baseline_decision")
    labels = columns("label")
    return Answers(sheets[0].vocabulary, decisions, labels, as_lists, planned_names(plan))
