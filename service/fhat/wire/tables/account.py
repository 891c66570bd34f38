"""An account of how the tables were read, with the doubts that it leaves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from fhat.stats.types import Notice
from fhat.wire.answers import OTHER, is_no, is_yes
from fhat.wire.formats.label_studio import may_be_task_numbers
from fhat.wire.names import is_row_index, name_key
from fhat.wire.outputs import default_threshold
from fhat.wire.reading import Cut, Input, TableDoubt, TableReading
from fhat.wire.tables import own_decisions, raters
from fhat.wire.tables.candidates import with_each_model
from fhat.wire.tables.sheet import Sheet

_MOST_UNUSED = 100
"""The most unused columns that are listed. A table of features may have thousands of columns."""


def account_of(
    sheets: Sequence[Sheet],
    document: Mapping[str, Any],
    unused_options: Sequence[Notice],
    more: Sequence[Notice],
    doubts: Sequence[TableDoubt],
    classes_seen: bool,
) -> Input:
    """Return the account of how `sheets` were read into the request `document`.

    `more` and `doubts` are the notices and the doubts that have been found so far.
    """
    batches = [document | system for system in document.get("systems", {}).values()] or [document]
    batches = [model for batch in batches for model in with_each_model(batch)]
    cuts = dict.fromkeys(cut for batch in batches for cut in _cuts(batch))
    notices = [*unused_options, *_unused_positive(sheets, batches)]
    readings = _by_file(sheets)
    notices += [
        Notice.of("joined_in_order", table=reading.name)
        for reading in readings
        if reading.joined_by == "order"
    ]
    agreement = tuple(dict.fromkeys(entry for sheet in sheets for entry in sheet.agreement))
    notices += dict.fromkeys([*_by_task_number(sheets), *raters.notices(sheets, agreement), *more])
    of_decisions = [
        doubt
        for model in dict.fromkeys(cut.model for cut in cuts)
        for doubt in _of_decisions(sheets, [cut for cut in cuts if cut.model == model])
    ]
    found = tuple(dict.fromkeys([*of_decisions, *doubts]))
    return Input(readings, tuple(cuts), tuple(notices), found, agreement, classes_seen)


def _of_decisions(sheets: Sequence[Sheet], cuts: Sequence[Cut]) -> list[TableDoubt]:
    """Return the first doubt about each column that may hold one model's decisions."""
    found: dict[str | None, TableDoubt] = {}
    for doubt in (doubt for cut in cuts for sheet in sheets for doubt in own_decisions.doubts(sheet, cut)):
        found.setdefault(doubt.column, doubt)
    return list(found.values())


def _unused_positive(sheets: Sequence[Sheet], batches: Sequence[Mapping[str, Any]]) -> Iterator[Notice]:
    """Yield a notice if the option `positive` has had no effect.

    Where there are labels or decisions, it must be a word in them or one of the model's classes.
    """
    positive = sheets[0].layout.positive
    if positive is None or any("positive" in batch for batch in batches):
        return
    word = name_key(positive)
    categories = {name_key(name) for batch in batches for name in batch.get("categories", ())}
    said = set(_answers(sheets))
    is_usual = is_yes(positive) or is_no(positive)
    if word in categories:
        yield Notice.of("option_unused.positive")
    elif said and not is_usual and said.isdisjoint((word, OTHER)):
        yield Notice.of("option_unused.positive_word", name=positive)


def _answers(sheets: Sequence[Sheet]) -> Iterator[str]:
    """Yield the different words in each column of labels or decisions."""
    for sheet in sheets:
        for role, columns in sheet.roles().items():
            for at in columns if role.endswith(("label", "decision", "judge")) else ():
                yield from sheet.words_in(at, as_lists=True)


def _is_by_task_number(sheet: Sheet) -> bool:
    return sheet.joined_by == "id" and bool(sheet.read(may_be_task_numbers, sheet.require("id")))


def _by_task_number(sheets: Sequence[Sheet]) -> Iterator[Notice]:
    for sheet in sheets:
        if _is_by_task_number(sheet):
            yield Notice.of("joined_by_task_number", table=sheet.grid.source.name)


def _reading(sheet: Sheet) -> TableReading:
    source = sheet.grid.source
    names = [name[: sheet.limits.max_name_length] for name in sheet.grid.names]
    columns = {role: tuple(names[at] for at in found) for role, found in sheet.roles().items()}
    unused = [name for at, name in enumerate(names) if at not in sheet.used and not is_row_index(name)]
    # A work list gives its labels their positions, but a baseline may have been numbered after a sort.
    is_numbered = (source.part, sheet.joined_by) == ("baseline", "position")
    is_unvouched = sheet.joined_by == "order" or is_numbered or _is_by_task_number(sheet)
    is_assumed = is_unvouched and "id" not in sheet.layout.columns
    shown_unused = tuple(unused[:_MOST_UNUSED])
    return TableReading(source.part, source.name, columns, shown_unused, sheet.joined_by, is_assumed)


def _by_file(sheets: Sequence[Sheet]) -> tuple[TableReading, ...]:
    """Return one reading of each file, also of one that has a sheet for each of several models."""
    files: dict[object, TableReading] = {}
    for sheet in sheets:
        reading = _reading(sheet)
        file = sheet if sheet.grid.source.system is None else (reading.part, reading.name)
        so_far = files.get(file, reading)
        files[file] = replace(
            reading if reading.joined_by else so_far,
            columns=so_far.columns | reading.columns,
            unused=tuple(name for name in so_far.unused if name in reading.unused),
        )
    return tuple(files.values())


def _cuts(batch: Mapping[str, Any]) -> Iterator[Cut]:
    if "runs" in batch:
        return
    is_multiclass = "classes" in batch and batch.get("task") != "multilabel"
    for category in [batch] if "classes" in batch else batch.get("categories", {"": batch}).values():
        models: dict[Literal["scores", "baseline"], Any] = {
            "scores": {"threshold": batch.get("threshold"), **category},
            "baseline": category.get("baseline"),
        }
        for model, fields in models.items():
            if not isinstance(fields, Mapping):
                continue
            if fields.get("decisions") is not None:
                yield Cut(model, "decisions")
            elif is_multiclass:
                yield Cut(model, "top_class")
            elif isinstance(fields.get("threshold"), int | float):
                yield Cut(model, "given", float(fields["threshold"]))
            else:
                yield Cut(model, "default", default_threshold(batch.get("scale", "probability")))
