"""Tables and settings as one request."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from fhat.wire.batches import read_batch
from fhat.wire.errors import InputError
from fhat.wire.formats.grid import Grid
from fhat.wire.formats.label_studio import as_labels
from fhat.wire.model import validate
from fhat.wire.precision import one_precision
from fhat.wire.reading import Input, TableDoubt
from fhat.wire.requests import MOST_READINGS, GateRequest
from fhat.wire.stored import plan_in
from fhat.wire.tables import clustering, own_labels, unused
from fhat.wire.tables.account import account_of
from fhat.wire.tables.candidates import is_choice, put_candidates, with_each_model
from fhat.wire.tables.document import Document
from fhat.wire.tables.filling import Filler
from fhat.wire.tables.items import Items
from fhat.wire.tables.options import read_options
from fhat.wire.tables.parts import PARTS
from fhat.wire.tables.positive import pick_class
from fhat.wire.tables.proposal import proposed
from fhat.wire.tables.rereading import changes_between, with_options
from fhat.wire.tables.runs import read_runs
from fhat.wire.tables.sheet import Sheet
from fhat.wire.tables.slicing import of_numbers
from fhat.wire.tables.systems import by_system, refuse_stacked_models
from fhat.words import say
from fhat.words.front_ends import INNER_FIELDS

TABLE_PARTS = tuple(PARTS)
_SPREAD = ("categories", "calibrator", *INNER_FIELDS)
"""The settings that are handed to each category, and do not stand at the top of the request."""


def _vouch_for_baselines(fields: Any) -> None:
    """Set `same_order` for the baseline of a request, and for those of its systems and categories."""
    if not isinstance(fields, dict):  # The request will be refused.
        return
    if isinstance(baseline := fields.get("baseline"), dict):
        baseline["same_order"] = True
    for parts in (fields.get("systems"), fields.get("categories")):
        for part in parts.values() if isinstance(parts, dict) else ():
            _vouch_for_baselines(part)


class TableRequest:
    """A document in the making, and what a work list needs to know of its items."""

    def __init__(self, grids: Sequence[Grid], settings: Mapping[str, Any]) -> None:
        """Take grids whose `source.part` says what each is for. Several of scores are several systems."""
        self.document = Document()
        self._grids = grids
        self._given = settings
        self._settings = dict(settings)
        self._fillers: dict[str | None, Filler] = {}
        self._sheets: dict[str, list[Sheet]] = {part: [] for part in PARTS}
        scores = next((grid for grid in grids if grid.source.part == "scores"), None)
        for grid in grids:
            if not len(grid):
                raise grid.error(say("no_rows"))
            self._sheets[grid.source.part].append(
                Sheet(as_labels(grid, grids[0] if scores is None else scores, settings))
            )

    def _open(self, stacked: Collection[str] = ()) -> None:
        """Make the tables ready to read. Those of the `stacked` parts may each hold several models."""
        for part in stacked:
            self._sheets[part] = [own for sheet in self._sheets[part] for own in by_system(sheet)]
        for sheet in self._all_sheets:
            sheet.spread_scores()
        for sheet in (*self._sheets["scores"], *self._sheets["labels"], *self._sheets["reference"]):
            unused.refuse_question_as_label(sheet)
        for sheet in (*self._sheets["scores"], *self._sheets["labels"]):
            unused.refuse_stand_in(sheet, has_others=len(self._all_sheets) > len(self._sheets["scores"]))

    @property
    def filler(self) -> Filler:
        """The filler of the batch or, if there are several systems, of the last one."""
        return next(reversed(self._fillers.values()))

    @property
    def _all_sheets(self) -> list[Sheet]:
        return [sheet for part in self._sheets.values() for sheet in part]

    def build(self, route: str) -> Self:
        """Make the route's request of the tables alone."""
        try:
            self._build(route)
        except InputError as error:
            options = error.flaws[0].options
            if options and self._is_read_with(options):
                raise proposed(self._sheets["scores"][0], options) from None
            raise error.changed(lambda flaw: replace(flaw, options=None)) from None
        self._account()
        if route in ("gate", "choose") and (readings := dict(self._other_readings(route))):
            self.document["readings"] = readings
        return self

    def _is_read_with(self, options: Mapping[str, str]) -> bool:
        """Tell whether the tables give a batch under these further options."""
        limits = self._grids[0].source.limits
        try:
            more = read_options("estimate", options.items(), limits)
            columns = more.pop("columns", {})
            classes = more.pop("classes", None)
            grids = [with_options(grid, columns, classes) for grid in self._grids]
            trial = TableRequest(grids, {**self._given, **more})
            trial._build("estimate")
            fields = {
                name: value for name, value in trial.document.items() if name in GateRequest.model_fields
            }
            read_batch(validate(GateRequest, one_precision(fields), limits), limits)
        except InputError:
            return False
        return True

    def _other_readings(self, route: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield what changes under each doubt's other reading, unless the tables cannot be read that way."""
        account: Input = self.document["input"]
        for doubt in [doubt for doubt in account.doubts if doubt.role][:MOST_READINGS]:
            with suppress(InputError):
                other = TableRequest(
                    [with_options(grid, {str(doubt.role): str(doubt.column)}) for grid in self._grids],
                    self._given,
                )
                other._build(route)
                if "candidates" not in (changes := changes_between(self.document, other.document)):
                    yield doubt.reading, changes

    def _build(self, route: str) -> None:
        is_of_candidates = is_choice(route, self._settings) or (
            route == "plan" and len(self._sheets["scores"]) > 1
        )
        self._open(PARTS if route == "matrix" else ["scores"] if is_of_candidates else ())
        first = self._sheets["scores"][0]
        if route == "backtest":
            self.document.put(("runs",), read_runs(first))
            self._finish()
            return
        models = self._models() if is_of_candidates or route == "matrix" else {}
        for sheet in self._sheets["scores"]:
            refuse_stacked_models(sheet)
        if not models:
            self._fill(Items.of_batch(first, self._settings, self._naming(first)))
        elif is_of_candidates:
            self._add_candidates(models)
        else:
            self._add_systems(models)
        self._finish(without=("task", *_SPREAD), before_labelling=route == "plan")

    def _naming(self, own: Sheet) -> list[Sheet]:
        """Return the other tables that may name a class which this one does not."""
        parts = ("labels", "baseline", "reference", "scores")
        return [sheet for part in parts for sheet in self._sheets[part] if sheet is not own]

    def _fill(self, batch: Items, system: str | None = None, rivals: Sequence[Items] = ()) -> None:
        pick_class(batch, self._all_sheets, batch.is_wide)
        self._fillers[system] = Filler(self.document, batch, self._sheets, self._settings, system, rivals)
        scores = sum(
            filler.batch.size(name) for filler in self._fillers.values() for name in filler.batch.groups
        )
        batch.sheet.limits.check("max_class_scores" if batch.is_wide else "max_rows", scores, "scores")
        self.filler.add_all()

    def _add_systems(self, models: Mapping[str, Sheet]) -> None:
        self._sheets["scores"][0].limits.check("max_systems", len(models), "systems")
        for name, sheet in models.items():
            self._fill(Items.of_batch(sheet, self._settings, self._naming(sheet)), name)
        self._spread("systems", models)

    def _add_candidates(self, models: Mapping[str, Sheet]) -> None:
        """Take the first one's table as the batch, and only their outputs from the others."""
        sheet, *others = models.values()
        batch = Items.of_batch(sheet, self._settings, self._naming(sheet))
        rivals = [batch.view(other, strict=True) for other in others]
        self._fill(batch, rivals=rivals)
        put_candidates(self.document, batch, dict(zip(models, [batch, *rivals], strict=True)))
        self._spread("candidates", models)

    def _spread(self, key: str, models: Mapping[str, Sheet]) -> None:
        """Give each of these models its own part of that setting."""
        self.filler.spread(key, (), list(models), self._sheets["scores"][0].grid)
        self._settings.pop(key, None)

    def extend(self, whole: Mapping[str, Any], outline: Items | None) -> Self:
        """Join the tables to the `outline` of a whole request's items. The settings override its own."""
        self._open()
        kept = [key for key in whole if key == "categories" or key not in self._settings]
        self.document.update({key: whole[key] for key in kept})
        if outline is not None:
            pick_class(outline, self._all_sheets, whole.get("task") == "multilabel")
            self.document.update({"positive": outline.positive} if outline.positive else {})
            self._fillers[None] = Filler(self.document, outline, self._sheets, self._settings)
            self.filler.add_others()
        self._finish(without=() if outline is None else _SPREAD)
        self._account()
        return self

    def _finish(self, without: Sequence[str] = (), before_labelling: bool = False) -> None:
        if self._settings.pop("baseline_same_order", False):
            _vouch_for_baselines(self.document)
        sheets = self._all_sheets
        for role, name in sheets[0].layout.columns.items() if sheets else ():
            found = (sheet.family(role) if "*" in name else sheet.named(name) is not None for sheet in sheets)
            comes_later = role in ("label", "rater") and (before_labelling or self._sheets["labels"])
            if name and not comes_later and not any(found):
                raise sheets[0].missing(role)
        for name, value in self._settings.items():
            if name not in without:
                self.document.put((name,), plan_in(value) if name == "plan" else value)
        if sheets and sheets[0].layout.ignore_label is not None:
            self.document["ignore_label"] = sheets[0].layout.ignore_label

    def _account(self) -> None:
        """Add how the tables were read, with the doubts that their unused columns raise."""
        sheets = self._all_sheets
        if not sheets or "input" in self.document:
            return
        notices = [notice for sheet in sheets for notice in (*unused.notices(sheet), *of_numbers(sheet))]
        seen_in = [filler.batch.seen_in for filler in self._fillers.values() if filler.batch.seen_in]
        doubts = [TableDoubt.of(notice) for answers in seen_in for notice in answers.doubts()]
        doubts += [doubt for sheet in sheets for doubt in (*own_labels.doubts(sheet), *unused.doubts(sheet))]
        doubts += self._of_outcomes() if self._sheets["scores"] and self._fillers else ()
        of_options = dict.fromkeys(notice for filler in self._fillers.values() for notice in filler.notices)
        self.document["input"] = account_of(
            sheets, self.document, list(of_options), notices, doubts, bool(seen_in)
        )

    def _of_outcomes(self) -> Iterator[TableDoubt]:
        """Yield the doubts about unused columns that may be the truth or name clusters."""
        for system, filler in self._fillers.items():
            batch = self.document | self.document.get("systems", {}).get(system, {})
            for model in with_each_model(batch):
                for sheet in self._sheets["labels"]:
                    yield from own_labels.of_joined(sheet, filler.batch, filler.labels, model)
                if filler.labels or clustering.limits_invalid_rate(self.document):
                    yield from clustering.doubts(filler.batch, filler.labels, filler.joined, model)
                for items, labels in filler.references:
                    yield from clustering.doubts(items, labels, {}, clustering.as_reference(model))

    def _models(self) -> dict[str, Sheet]:
        """Return the table of each model that has a name, from its file or from a column `system`."""
        found: dict[str, Sheet] = {}
        for sheet in self._sheets["scores"]:
            source = sheet.grid.source
            if source.system is not None and found.setdefault(source.system, sheet) is not sheet:
                raise source.error(say("system_twice", name=source.system))
        return found
