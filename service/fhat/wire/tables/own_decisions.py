"""Unused columns that look like a model's own answers, and that differ from what was made of its scores."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from fhat.stats.types import Notice
from fhat.wire.answers import BLANK, Codes
from fhat.wire.errors import InputError
from fhat.wire.names import ANSWER_WORDS, LIKE_DECISIONS, heading_key
from fhat.wire.reading import Cut, TableDoubt
from fhat.wire.tables import cells
from fhat.wire.tables.rows import TableColumn
from fhat.wire.tables.sheet import Sheet
from fhat.wire.vocabulary import Vocabulary

_MOST_CELLS = 1_000_000
"""In a table of up to so many cells, every unused column is tried, whatever its name, in milliseconds."""
_FIRST_CELLS, _MOST_SPELLINGS = 1000, 200
"""More values than that in a column's first cells are not yes and no. All of a long text take seconds."""
_FEWEST_OF_EACH = 10
"""A column with so many yeses and so many noes is not sorted by the score by chance."""
_LEAST_GAP = 0.5
"""The least gap between the mean scores of yeses and noes, in standard deviations. A cut gives over 1.5."""
_LIKE_BASELINE_DECISIONS = re.compile(rf"(?=.*(base|old|prev|prod))(?=.*{ANSWER_WORDS}).*")
_LIKE_THRESHOLDS = re.compile("((decision|score|model)_)?(threshold|cut_?off)")
_THRESHOLD = {"scores": "threshold", "reference": "threshold", "baseline": "baseline_threshold"}
"""The option that cuts each table's scores."""


def doubts(sheet: Sheet, cut: Cut) -> Iterator[TableDoubt]:
    """Yield a doubt for each unused column of decisions that contradicts a `cut` which no option has set."""
    if (sheet.grid.source.part, cut.model, cut.source) == ("scores", "baseline", "default"):
        assert cut.threshold is not None
        yield from _against_baselines_threshold(sheet, cut.threshold)
    if sheet.grid.source.part == cut.model:
        yield from _against(sheet, cut)
    elif (sheet.grid.source.part, cut.model) == ("reference", "scores"):
        yield from _of_reference(sheet, cut)


def _of_reference(sheet: Sheet, cut: Cut) -> Iterator[TableDoubt]:
    """Yield the doubts about a reference's columns, which the batch lacks for another reading."""
    key = "threshold_unused.other_class" if cut.source == "top_class" else "threshold_unused.elsewhere"
    with suppress(InputError):  # It has no scores of the classes.
        for doubt in _against(sheet, cut):
            name, table = doubt.parameters["name"], sheet.grid.source.name
            notice = Notice.of(key, name=name, table=table, threshold=cut.threshold)
            yield TableDoubt.of(notice, column=doubt.column)


def _against(sheet: Sheet, cut: Cut) -> Iterator[TableDoubt]:
    if cut.source == "top_class" and "decision" not in sheet.layout.columns:
        yield from _against_top_class(sheet)
    elif cut.source == "default":
        assert cut.threshold is not None
        yield from _of_thresholds(sheet, cut.threshold)
        yield from _against_threshold(sheet, cut.threshold)


def _of_thresholds(sheet: Sheet, default: float) -> Iterator[TableDoubt]:
    """Yield a doubt for an unused column of thresholds that are on the scores' scale, and not the default."""
    for name in sheet.unused(_LIKE_THRESHOLDS):
        with suppress(InputError):  # It holds something else.
            values = np.unique(cells.numbers(sheet.grid, sheet.grid.names.index(name)))
            is_on_scale = default == 0 or 0 <= values[0] <= values[-1] <= 1
            if is_on_scale and (values != default).any():
                key = "threshold_unused" if len(values) == 1 else "threshold_unused.several"
                field = _THRESHOLD[sheet.grid.source.part]
                notice = Notice.of(key, name=name, value=values[0], field=field, threshold=default)
                yield TableDoubt.of(notice, column=name)


def _doubt(key: str, name: str, rows: int, column: str, role: str = "decision", **more: Any) -> TableDoubt:
    return TableDoubt.of(Notice.of(key, name=name, rows=rows, role=role, column=column, **more), role, column)


def _unused(sheet: Sheet) -> Iterator[tuple[int, str, bool]]:
    """Yield each column without a role: its place, its name, and whether that is a name for decisions."""
    for at, name in enumerate(sheet.grid.names):
        is_named = LIKE_DECISIONS.fullmatch(heading_key(name)) is not None
        if name.endswith("_type") and name.removesuffix("type") + "indices" in sheet.grid.names:
            continue  # It says whether a Spark vector is sparse.
        if at not in sheet.used and (is_named or not sheet.grid.is_nested(at)):
            yield at, name, is_named


def _against_top_class(sheet: Sheet) -> Iterator[TableDoubt]:
    columns = sheet.family("score")
    for at, name, is_named in _unused(sheet):
        if not is_named or len(columns) < 2:
            continue
        try:
            decided = sheet.vocabulary.one_class(TableColumn.of(sheet.grid, at), list(columns))
        except InputError:  # It holds something else.
            continue
        scores = cells.matrix(sheet.grid, tuple(columns.values()))
        is_lower = scores[np.arange(len(scores)), decided.clip(0)] < scores.max(axis=1)
        if differing := int((is_lower & (decided >= 0)).sum()):
            yield _doubt("decisions_unused.top_class", name, differing, name)


def _against_threshold(sheet: Sheet, threshold: float) -> Iterator[TableDoubt]:
    field = _THRESHOLD[sheet.grid.source.part]
    for at, name, is_named in _unused(sheet):
        score, column = _scores_for(sheet, name, is_named) or (None, name)
        with suppress(InputError):  # It holds something else.
            if score is None:
                differing = _differing_lists(sheet, at, threshold) if is_named else 0
            else:
                differing = _differing(sheet, at, score, threshold, is_named)
            if differing:
                yield _doubt("decisions_unused", name, differing, column, field=field, threshold=threshold)


def _against_baselines_threshold(sheet: Sheet, threshold: float) -> Iterator[TableDoubt]:
    """Yield a doubt for the decisions of a baseline whose scores stand beside the model's."""
    if (score := sheet.find("baseline_score")) is None:
        return
    role, field = "baseline_decision", _THRESHOLD["baseline"]
    for name in sheet.unused(_LIKE_BASELINE_DECISIONS):
        with suppress(InputError):  # It holds something else.
            if differing := _differing(sheet, sheet.grid.names.index(name), score, threshold, is_named=True):
                yield _doubt(
                    "decisions_unused", name, differing, name, role, field=field, threshold=threshold
                )


def _scores_for(sheet: Sheet, name: str, is_named: bool) -> tuple[int, str] | None:
    """Return the scores that a column could be the decisions of, and what `columns` would call it."""
    if (score := sheet.find("score")) is not None:
        is_small = len(sheet.grid) * len(sheet.grid.names) <= _MOST_CELLS
        return (score, name) if is_named or is_small else None
    for class_, score in sheet.family("score").items() if is_named else ():
        pattern = re.sub(rf"(?<![^\W_]){re.escape(class_)}(?![^\W_])", "*", name, count=1)
        if pattern != name:
            return score, pattern
    return None


def _differing(sheet: Sheet, at: int, score: int, threshold: float, is_named: bool) -> int:
    """Count the rows where the column and the threshold disagree, or return 0 if it is not like decisions."""
    column = TableColumn.of(sheet.grid, at)
    if len(pc.unique(column.values[:_FIRST_CELLS])) > _MOST_SPELLINGS:
        return 0
    try:
        codes = sheet.vocabulary.binary(column)
        has_own_words = False
    except InputError:
        if not is_named:
            return 0
        codes, has_own_words = _two_words(sheet, at), True
    if codes.max() < 0:
        return 0
    scores = sheet.read(cells.numbers, score)[codes >= 0]
    decided = codes[codes >= 0] == 1
    if has_own_words and scores[decided].mean() < scores[~decided].mean():
        decided = ~decided
    # A score that was rounded to the threshold may have lain on either side of it.
    differing = int(((decided != (scores >= threshold)) & (scores != threshold)).sum())
    is_named &= not has_own_words
    if differing and (
        _looks_decided(scores, decided, threshold, is_named) or _are_grades(sheet, score, codes)
    ):
        return differing
    return 0


def _are_grades(sheet: Sheet, score: int, decisions: Codes) -> bool:
    """Tell whether the scores say which of these decisions are right, as an evaluation tool writes them."""
    if (at := sheet.find("label")) is None:
        return False
    labels = sheet.answers(Vocabulary.binary, at)
    known = (labels >= 0) & (decisions >= 0)
    is_right = (labels == decisions)[known]
    return len(is_right) >= _FEWEST_OF_EACH and bool(
        (sheet.read(cells.numbers, score)[known] == is_right).all()
    )


def _differing_lists(sheet: Sheet, at: int, threshold: float) -> int:
    """Count the rows where a column lists other classes than those whose scores reach the threshold."""
    columns = sheet.family("score")
    if len(columns) < 2:
        return 0
    lists = sheet.vocabulary.class_lists(TableColumn.of(sheet.grid, at), list(columns), are_decisions=True)
    if not any(lists.holders):
        return 0
    differs = np.zeros(len(sheet.grid), np.bool_)
    for place, column in enumerate(columns.values()):
        scores = cells.numbers(sheet.grid, column)
        differs |= ((lists.of(place) == 1) != (scores >= threshold)) & (scores != threshold)
    return int((differs & (lists.otherwise == 0)).sum())


def _two_words(sheet: Sheet, at: int) -> Codes:
    """Return the codes of a column that has just two words. For any other, all are blank."""
    said = sorted(sheet.words_in(at))
    return (
        sheet.vocabulary.one_class(sheet.column(at), said)
        if len(said) == 2
        else np.full(len(sheet.grid), BLANK)
    )


def _looks_decided(scores: NDArray[Any], decided: NDArray[Any], threshold: float, is_named: bool) -> bool:
    """Tell whether a column follows the scores, or is named like decisions and they do not belie it."""
    yes = scores[decided].astype(np.float64)
    no = scores[~decided].astype(np.float64)
    if min(len(yes), len(no)) < _FEWEST_OF_EACH:
        return is_named
    if no.max() <= yes.min():
        return True
    may_be_confidence = scores.min() >= threshold
    is_related = abs(yes.mean() - no.mean()) >= _LEAST_GAP * scores.std(dtype=np.float64)
    return is_named and bool(may_be_confidence or is_related)
