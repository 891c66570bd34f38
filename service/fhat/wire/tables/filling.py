"""One batch's fields in a request, from its table of scores and the second tables that go with it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fhat.stats.types import Notice
from fhat.wire.answers import BLANK, Codes
from fhat.wire.column import Column
from fhat.wire.errors import InputError, pointer
from fhat.wire.formats.grid import Cells, Grid
from fhat.wire.names import LIKE_LABELS, Finder, nearest, tidy
from fhat.wire.policy import OF_REFERENCE
from fhat.wire.stored import calibrators_in
from fhat.wire.tables import join, raters, systems, unused
from fhat.wire.tables.document import Document, Path
from fhat.wire.tables.explaining import explained
from fhat.wire.tables.items import CategoryName, Items
from fhat.wire.tables.parts import BASELINE_SCORE, ID, PARTS
from fhat.wire.tables.rows import Positions, TableColumn, take
from fhat.wire.tables.sheet import Sheet
from fhat.wire.tables.slicing import slice_values
from fhat.wire.tables.unused import OF_THE_SAMPLE
from fhat.words import say

_SAME_ITEMS = ("baseline", "plan_scores")
_OTHER_ITEMS = ("reference", "training")
_LIKE_OUTCOMES = re.compile("is_.+")
"""Such a column may as well hold what the model did, so it gets a hint and is never proposed."""


def _for_request(codes: Codes, batch: Items, listed: Sequence[Positions]) -> Any:
    """Return `codes` as a request's `labels`, or None if there are none.

    The items that are `listed` in tables of labels stay in it even if blank, since they may have been drawn.
    """
    vocabulary, is_sent = batch.sheet.vocabulary, codes != BLANK
    if codes.min() >= 0:
        return vocabulary.spelt(codes, batch.classes)
    if not is_sent.any():
        return None
    # A table that lists every item says nothing of which were drawn.
    for places in (places for places in listed if np.count_nonzero(np.bincount(places)) < len(codes)):
        is_sent[places] = True
    return {"index": np.flatnonzero(is_sent), "value": vocabulary.spelt(codes[is_sent], batch.classes)}


class Filler:
    """Puts one batch into a document, and keeps what the doubts and a work list need to know of it."""

    def __init__(
        self,
        document: Document,
        batch: Items,
        sheets: Mapping[str, Sequence[Sheet]],
        settings: dict[str, Any],
        system: str | None = None,
        rivals: Sequence[Items] = (),
    ) -> None:
        """Take all the `sheets` by their parts. `rivals` are the tables of a choice's other candidates."""
        self._document, self.batch, self._sheets, self._settings = document, batch, sheets, settings
        self._system, self._rivals = system, rivals
        self._has_baseline_scores = False
        self.labels: dict[CategoryName, Codes] = {}
        self.joined: dict[CategoryName, list[tuple[Items, Positions]]] = {name: [] for name in batch.groups}
        """Each category's second tables, with the places of their rows among its items."""
        self.references: list[tuple[Items, dict[CategoryName, Codes]]] = []
        """The table of the reference, if there is one, with each category's labels."""
        self.notices: list[Notice] = []

    def _path(self, name: CategoryName = None) -> Path:
        """Return the path of a category in the document, or for None that of the batch."""
        root: Path = () if self._system is None else ("systems", self._system)
        return root if name is None else (*root, "categories", name)

    def add_all(self) -> None:
        """Add the batch's own table, and then all that `add_others` does."""
        batch, sheet = self.batch, self.batch.sheet
        others = [other for part in ("labels", *_SAME_ITEMS) for other in self._sheets[part]]
        unused.refuse_misplaced(
            sheet, others + [rival.sheet for rival in self._rivals], "plan" in self._settings
        )
        self._add_classes()
        for step in (self._add_columns, self._add_ids, self._add_slices, self.add_others, self._add_traits):
            step()
            sheet.forget()
        is_settled = self.labels or "label" in sheet.layout.columns
        if not is_settled and (near := sheet.unused(LIKE_LABELS) or sheet.unused(_LIKE_OUTCOMES)):
            batch.grid.source.note(say("labels_unnamed", column=near[0]))

    def _add_classes(self) -> None:
        if classes := self.batch.classes:
            self._document.put((*self._path(), "classes"), list(classes))
        if (positive := self.batch.positive) is not None:
            self._document.put((*self._path(), "positive"), positive)
        if (task := self._settings.get("task")) is not None:
            self._document.put((*self._path(), "task"), task)

    def _put_by_item(self, path: Path, column: Callable[[CategoryName], Column | None]) -> None:
        """Put in a column that describes the items: once in a wide table, and otherwise for each category."""
        batch = self.batch
        for name in batch.names[:1] if batch.is_wide else batch.groups:
            if found := column(name):
                self._document.put((*self._path(None if batch.is_wide else name), *path), found)

    def _of_rows(self, cells: Cells, at: int, name: CategoryName) -> TableColumn:
        rows = self.batch.groups[name]
        return TableColumn(take(cells, rows), self.batch.grid, rows, {"": at})

    def _add_ids(self) -> None:
        self._put_by_item(ID.path, partial(self.batch.column, ID))

    def _add_slices(self) -> None:
        for by in dict.fromkeys(self.batch.sheet.layout.by):
            self._put_by_item(("slices", by), partial(self._of_rows, *slice_values(self.batch.sheet, by)))

    def _add_traits(self) -> None:
        for at, cells in explained(self.batch.sheet).items():
            self._put_by_item(("explain", self.batch.grid.names[at]), partial(self._of_rows, cells, at))

    def add_others(self) -> None:
        """Add the labels, the second tables and each category's settings."""
        labelled = [
            rival
            for rival in self._rivals
            if rival.sheet.find("label") is not None or rival.sheet.family("label")
        ]
        self._add_labels([*labelled, *self._views("labels")])
        for part in _SAME_ITEMS:
            for other in self._views(part):
                self._add_columns(other)
        others = [rival for rival in self._rivals if rival not in labelled]
        for name in self.batch.groups:
            self.joined[name] += [
                (rival, join.match(self.batch, rival, name)) for rival in others if name in rival.groups
            ]
            self._borrow_columns(name)
        for part in _OTHER_ITEMS:
            for other in self._views(part):
                self._add_sample(other)
        self._add_settings()

    def _views(self, part: str) -> list[Items]:
        sheets = [sheet for sheet in self._sheets[part] if self._is_served_by(sheet)]
        for sheet in sheets if part == "reference" and self._system is None else ():
            systems.refuse_stacked_models(sheet)
            if not self._rivals:
                systems.refuse_other_model(self.batch.sheet, sheet)
        return [self.batch.view(sheet, strict=part not in _OTHER_ITEMS) for sheet in sheets]

    def _is_served_by(self, sheet: Sheet) -> bool:
        """Tell whether a second table is for this system. Only labels may serve all without naming any."""
        source = sheet.grid.source
        if self._system is None or (source.system is None and source.part == "labels"):
            return True
        if source.system is None:
            raise sheet.missing("system")
        return Finder([source.system]).find(self._system) is not None

    def _add_columns(self, other: Items | None = None) -> None:
        """Put in the batch's columns, or another table's. Those of the same items go in the batch's order."""
        batch, items = self.batch, other or self.batch
        part = items.grid.source.part
        for name in batch.groups:
            if name not in items.groups and part in _SAME_ITEMS:
                raise items.grid.error(say("category_missing", name=name))
            if name not in items.groups:
                continue
            columns = {slot.path: column for slot in PARTS[part] if (column := items.column(slot, name))}
            needs_scores = part == "reference" and batch.sheet.roles().get("score")
            if not columns or (needs_scores and ("reference", "scores") not in columns):
                raise items.sheet.missing("score")
            if part in _SAME_ITEMS:
                places = join.match(batch, items, name)
                if part == "baseline":
                    self.joined[name].append((items, places))
                remedy = say("use_same_items")
                columns = {
                    path: join.aligned(column, places, batch, name, remedy)
                    for path, column in columns.items()
                }
            for path, column in columns.items():
                self._document.put((*self._path(name), *path), column)
            if BASELINE_SCORE.path in columns and "baseline_threshold" in self._settings:
                path = (*self._path(name), "baseline", "threshold")
                self._document.put(path, self._settings["baseline_threshold"])
                self._has_baseline_scores = True

    def _add_labels(self, others: Sequence[Items]) -> None:
        """Give each category the labels that its own table and the `others` hold."""
        batch = self.batch
        places: dict[Items, Positions] = {}
        for name in batch.groups:
            own_labels = batch.labels(name)
            given = []
            for other in others:
                if name in other.groups and (column := other.labels(name)):
                    if other not in places or not (batch.is_wide and other.is_wide):
                        places[other] = join.match(batch, other, name)
                    given.append((other, column, places[other]))
            self.joined[name] += [(other, where) for other, _, where in given]
            if given:
                first = [(batch, own_labels, np.arange(batch.size(name)))] if own_labels else []
                self.labels[name] = raters.one_label_each(batch, name, first + given)
            elif own_labels:
                raters.refuse_among_scores(batch)
                self.labels[name] = own_labels.values
            listed = [where for _, _, where in given]
            if (own_labels or given) and (sent := _for_request(self.labels[name], batch, listed)) is not None:
                self._document.put((*self._path(name), "labels"), sent)
        for other in others:
            if other not in places:
                raise other.sheet.missing("label")

    def _borrow_columns(self, name: CategoryName) -> None:
        """Take the clusters and the weights from a second table, where that of the scores lacks them."""
        batch = self.batch
        for slot in PARTS["scores"]:
            if slot.role not in OF_THE_SAMPLE or batch.sheet.find(slot.role) is not None:
                continue
            for other, places in self.joined[name]:
                if column := other.column(slot, name):
                    remedy = say("use_table_of_scores", role=slot.role)
                    whole = join.aligned(column, places, batch, name, remedy)
                    self._document.put((*self._path(name), *slot.path), whole)
                    batch.sheet.borrowed.add(slot.role)
                    break

    def _add_sample(self, items: Items) -> None:
        """Add a labelled table of other items: the reference or the training set."""
        common = [name for name in self.batch.groups if name in items.groups]
        if not common:
            raise items.grid.error(say("no_common_category", groups=items.groups))
        if absent := [name for name in self.batch.groups if name not in items.groups]:
            items.grid.source.note(say("categories_absent", absent=absent))
        self._add_columns(items)
        labels: dict[CategoryName, Codes] = {}
        if items.grid.source.part == "reference":
            if (at := items.sheet.find("inclusion_probability")) is not None:
                raise items.grid.error(say("reference_of_chances"), None, at)
            self.references.append((items, labels))
        for name in common:
            if (column := items.labels(name)) is None:
                raise items.sheet.missing("label")
            if (blank := column.values == BLANK).any():
                raise InputError.of(column.flaw(say("cell_empty.label"), blank.argmax()))
            labels[name] = column.values
            sent = replace(column, values=items.sheet.vocabulary.spelt(column.values, items.classes))
            self._document.put((*self._path(name), items.grid.source.part, "labels"), sent)
            for option in OF_REFERENCE if items.grid.source.part == "reference" else ():
                if (value := self._settings.get(option)) is not None:
                    field = option.removeprefix("reference_")
                    self._document.put((*self._path(name), "reference", field), value)

    def _add_settings(self) -> None:
        batch = self.batch
        known = list(batch.classes or batch.names)
        self.spread("categories", self._path(), known, batch.grid)
        may_be_anothers = self._system is not None and self._sheets["baseline"]
        if "baseline_threshold" in self._settings and not (self._has_baseline_scores or may_be_anothers):
            batch.grid.source.note(say("baseline_threshold_unused"))
            self.notices.append(Notice.of("option_unused.baseline_threshold"))
        for option in () if self._sheets["reference"] else OF_REFERENCE:
            if option in self._settings:
                raise InputError(pointer(option), say("reference_needed", option_name=option))
        is_by_class = "by_class" in (self._settings.get("sampling"), self._settings.get("reference_sampling"))
        if is_by_class and batch.is_wide and len(batch.names) > 1 and batch.positive is None:
            raise InputError("/sampling", say("by_class_of_labels.table"))
        if (stored := self._settings.get("calibrator")) is None:
            return
        if self._system is not None:
            raise InputError("/calibrator", say("calibrator_for_systems"))
        for name, calibrator in calibrators_in(stored, known, batch.positive).items():
            self._document.put((*self._path(name), "calibrator"), calibrator)

    def spread(self, key: str, root: Path, known: Sequence[str], grid: Grid) -> None:
        """Give each category, or each system, its own settings. One that the table lacks is an error."""
        given, names = self._settings.get(key, {}), set(known)
        if not isinstance(given, dict):
            raise InputError(pointer(key), say("not_an_object"))
        for name, settings in ((str(name), settings) for name, settings in given.items()):
            if not isinstance(settings, dict):
                raise InputError(pointer(key, name), say("not_an_object"))
            if tidy(name) in names:
                self._document.put((*root, key, tidy(name)), dict(settings))
            elif (key, name) == ("categories", "default") and not names:
                self._settings |= settings
            else:
                hint = nearest(name, known) if known else say("no_category_column")
                message = say(
                    "category_unknown.setting", name=name, kind=key, table=grid.source.name, hint=hint
                )
                raise InputError(pointer(key, name), message)
