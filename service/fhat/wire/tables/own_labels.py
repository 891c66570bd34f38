"""A column `label` that holds the model's own answers, as PyCaret and many pipelines write it."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc

from fhat.stats.types import Notice
from fhat.wire.answers import Codes
from fhat.wire.errors import InputError
from fhat.wire.names import ANSWER_WORDS, LIKE_LABELS, heading_key
from fhat.wire.reading import TableDoubt
from fhat.wire.tables import cells
from fhat.wire.tables.items import CategoryName, Items
from fhat.wire.tables.outcomes import outcomes_of
from fhat.wire.tables.rows import Positions
from fhat.wire.tables.sheet import Sheet
from fhat.wire.vocabulary import Vocabulary

_FIRST_CELLS = 1000
"""The cells that are looked at first. They rule out most columns and most models."""
_LEAST_KAPPA = 0.2
"""A column of any other name must agree with the labels by more than Landis and Koch call slight."""
_STANDARD_ERRORS = 3
"""It must also agree beyond chance. On n unrelated rows, kappa's standard error is at most 1/√n."""


def doubts(sheet: Sheet) -> Iterator[TableDoubt]:
    """Yield a doubt if the table's model would make no error, and an unused column could be the truth."""
    if sheet.grid.source.part in ("scores", "reference"):
        yield from _doubts(sheet, partial(_is_flawless, sheet))


def of_joined(
    sheet: Sheet, batch: Items, labels: Mapping[CategoryName, Codes], document: Mapping[str, Any]
) -> Iterator[TableDoubt]:
    """Yield the same doubt for a table of labels, by the batch's model. A plan's list was filled in anew."""

    def is_flawless(at: int, words: list[str]) -> bool:
        return all(
            outcomes_of(batch, name, codes, document).only(np.flatnonzero(codes >= 0)).are_flawless
            for name, codes in labels.items()
        )

    if "plan" not in document:
        yield from _doubts(sheet, is_flawless)


def _doubts(sheet: Sheet, is_flawless: Callable[[int, list[str]], bool]) -> Iterator[TableDoubt]:
    """Yield a doubt for the unused column that is most like the truth, if the model `is_flawless`."""
    at, unused = sheet.find("label"), _unused(sheet)
    if at is None or not unused or "label" in sheet.layout.columns:
        return
    with suppress(InputError):  # The labels are lists of classes.
        words = sorted(sheet.words_in(at))
        if len(words) < 2 or not is_flawless(at, words):
            return
        labels = sheet.answers(Vocabulary.one_class, at, words)
        if agreements := dict(_agreements(sheet, unused, labels, words)):
            name = max(agreements, key=agreements.__getitem__)
            notice = Notice.of("labels_may_be_decisions", label=sheet.grid.names[at], name=name)
            yield TableDoubt.of(notice, "label", name)


def _unused(sheet: Sheet) -> list[int]:
    """Return the places of the plain columns that have no role, and are not named like a model's answers."""
    return [
        at
        for at, name in enumerate(sheet.grid.names)
        if not (at in sheet.used or sheet.grid.is_nested(at) or re.search(ANSWER_WORDS, heading_key(name)))
    ]


def _is_flawless(sheet: Sheet, at: int, words: list[str]) -> bool:
    """Tell whether each label in column `at` is the model's decision, or would be at some threshold."""
    if (decision := sheet.find("decision")) is not None:
        labels, decided = (sheet.answers(Vocabulary.one_class, column, words) for column in (at, decision))
        return bool((labels == decided)[labels >= 0].all())
    if (score := sheet.find("score")) is not None:
        labels, scores = sheet.answers(Vocabulary.binary, at), sheet.read(cells.numbers, score)
        return bool(scores[labels == 0].max(initial=-np.inf) <= scores[labels == 1].min(initial=np.inf))
    if not (columns := sheet.family("score")):
        return False
    labels = sheet.answers(Vocabulary.one_class, at, list(columns))
    rows = np.flatnonzero(labels >= 0)

    def are_on_top(rows: Positions) -> bool:
        by_class = cells.matrix(sheet.grid.only(rows), tuple(columns.values()))
        return bool((by_class[np.arange(len(rows)), labels[rows]] == by_class.max(axis=1)).all())

    # Nearly every model errs in the first rows, which spares a second matrix of all the scores.
    return are_on_top(rows[:_FIRST_CELLS]) and are_on_top(rows)


def _agreements(
    sheet: Sheet, unused: list[int], labels: Codes, words: list[str]
) -> Iterator[tuple[str, tuple[bool, float]]]:
    """Yield each column that could be the truth, with whether it is named so, and its Cohen's kappa."""
    for at in unused:
        name = sheet.grid.names[at]
        with suppress(InputError):  # It holds something else.
            if len(pc.unique(sheet.grid.column(at)[:_FIRST_CELLS])) > 2 * len(words) + 2:
                continue
            other = sheet.answers(Vocabulary.one_class, at, words)
            kappa = _kappa(labels, other, len(words))
            is_named = bool(LIKE_LABELS.fullmatch(heading_key(name)))
            by_chance = _STANDARD_ERRORS / np.sqrt(np.count_nonzero(labels >= 0))
            if kappa < 1 and (is_named or kappa > max(_LEAST_KAPPA, by_chance)):
                yield name, (is_named, kappa)


def _kappa(first: Codes, second: Codes, classes: int) -> float:
    """Return Cohen's (1960) kappa on the rows where both have a class. It is 1 if they never differ."""
    both = (first >= 0) & (second >= 0)
    first, second = first[both], second[both]
    if (first == second).all():
        return 1.0
    by_chance = (
        np.bincount(first, minlength=classes) @ np.bincount(second, minlength=classes) / len(first) ** 2
    )
    return float((np.mean(first == second) - by_chance) / (1 - by_chance))
