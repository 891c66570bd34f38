"""Decisions that are empty or none of the classes, as an LLM's are now and then. Each flags nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, TypeAlias

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.columns import NO_LABELS, Labels
from fhat.stats.data.doubt import Doubt
from fhat.stats.metrics.counts import TN
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import OF_DECISIONS, AnyStatistic
from fhat.stats.types import Bools, Ints, Notice
from fhat.wire.answers import BLANK, STRAY, Codes, spelt_decisions
from fhat.wire.column import Column, Word
from fhat.wire.doubts import as_changes, is_paired
from fhat.wire.item_fields import CategoryFields
from fhat.wire.outputs import Rules, ignored_rows

_Readings: TypeAlias = dict[str, dict[str, Any]]
"""The changes to the request that give each other reading, by its name."""

_FEWEST_ALIKE = 5
"""The fewest labelled items of a class that must get a stray word. Fewer may be failed answers."""


def _strays(column: Column, is_stray: Bools) -> list[str]:
    """Return the words in these rows, the commonest first."""
    counts = np.bincount(column.words.codes[is_stray])
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return [column.words.values[code] for code in order.tolist()]


def _with_lists(column: Column, rows: Ints, marks: Bools, names: Sequence[str]) -> list[Word]:
    """Return the words of a column of lists, in which these rows now name the marked classes."""
    words = column.words.tolist()
    for row, marked in zip(rows.tolist(), marks, strict=True):
        words[row] = tuple(compress(names, marked))
    return words


def notice_of(column: Column, codes: Codes) -> Iterator[Notice]:
    """Yield the notice on a model's invalid decisions, if it has any."""
    if count := np.count_nonzero(codes < 0):
        words = _strays(column, codes == STRAY)
        yield Notice.of("decisions_invalid.stray" if words else "decisions_invalid", count=count, words=words)


def of_baseline(column: Column, codes: Codes, names: Sequence[str], labels: Labels | None) -> Iterator[Doubt]:
    """Yield the doubt whether a baseline's stray words are its own names for a class.

    It would then seem to miss that class, and a worse model would pass. `labels` have a column per name.
    """
    if not labels or codes.min(initial=0) > STRAY or len(codes) <= labels.index.max(initial=0):
        return
    is_stray = codes == STRAY
    positive = labels.value.reshape(len(labels), -1) == 1
    counts = positive[is_stray[labels.index]].sum(axis=0)
    sizes = positive.sum(axis=0)
    if (is_meant := counts >= np.maximum(sizes / 2, np.minimum(sizes, _FEWEST_ALIKE).clip(1))).any():
        words = _strays(column, is_stray)
        name = names[int(is_meant.argmax())]
        yield Doubt(Notice.of("classes_unmatched.baseline_strays", words=words, name=name), affects=is_paired)


def of_baseline_gaps(
    fields: CategoryFields,
    codes: Codes,
    names: Sequence[str] | None,
    labels: Labels | None,
    ignored: Ints,
    category: Category | None = None,
    as_lists: bool = False,
) -> Iterator[Doubt]:
    """Yield the doubt whether a baseline's empty decisions are rows that were lost, as in a merge.

    As misses, they would let a worse model pass. In the other reading, the baseline was right on all of them.
    `names` are the model's classes, or else `category` is its one question.
    """
    is_empty = (codes == BLANK) & ~np.isin(np.arange(len(codes)), ignored)
    readings = {}
    if fields.baseline is None or fields.baseline.decisions is None or not is_empty.any():
        return
    is_complete = labels is not None and len(labels) + len(ignored) == len(codes)
    if labels and is_complete and labels.index.max() < len(codes):
        is_filled = is_empty[labels.index]
        rows, is_true = labels.index[is_filled], labels.value[is_filled] == 1
        if names and as_lists:
            words = _with_lists(fields.baseline.decisions, rows, is_true, names)
        else:
            filled = codes.copy()
            filled[rows] = is_true.argmax(axis=1) if names else is_true
            words = spelt_decisions(filled, fields.baseline.decisions, names)
        right = {"baseline": fields.baseline.model_copy(update={"decisions": Column(words)})}
        where = f" in {category.name}" if category else ""
        readings[f"baseline right{where}"] = as_changes({category: right}) if category else right
    key = "baseline_incomplete.classes" if names else "baseline_incomplete"
    yield Doubt(Notice.of(key, count=int(is_empty.sum())), readings, is_paired)


def counts_right_noes(statistic: AnyStatistic) -> bool:
    """Tell whether the statistic gains from true negatives."""
    if not isinstance(statistic, Statistic) or statistic.metric.name in OF_DECISIONS:
        return False
    return any(part.denominator[TN] for part in statistic.metric.parts)


def _doubt_on_noes(
    is_invalid: Bools, labels: Labels, ignored: Ints, key: str, as_flagged: Callable[[Bools], _Readings]
) -> Iterator[Doubt]:
    """Yield the doubt whether a metric that counts right noes rests on invalid decisions.

    An invalid decision counts as a no, which on a negative is right by luck. If all items are labelled, the
    verdict must also hold with the lucky ones flagged. `as_flagged` returns that reading, given their marks.
    Where `is_invalid` has a column for each class, so have the marks.
    """
    is_lucky = is_invalid.copy()
    is_lucky[ignored] = False
    if len(labels):
        is_lucky[labels.index] &= labels.value != 1
    if is_lucky.any():
        is_complete = len(labels) + len(ignored) == len(is_lucky)
        readings = as_flagged(is_lucky) if is_complete else {}
        # Nearly every day of an LLM has such a decision, so a trend takes it as the no that it acts as.
        yield Doubt(Notice.of(key), readings, counts_right_noes, spares_trend=True)


def of_positive_class(
    column: Column, codes: Codes, names: Sequence[str], at: int, labels: Labels | None, ignored: Ints
) -> Iterator[Doubt]:
    """Yield the doubt on lucky noes, where class `at` is the yes and all the others are the no."""

    def as_flagged(is_lucky: Bools) -> _Readings:
        wrong = spelt_decisions(np.where(is_lucky, at, codes), column, names)
        return {"invalid is wrong": {"decisions": Column(wrong)}}

    own = Labels(labels.index, labels.value[:, at]) if labels else NO_LABELS
    return _doubt_on_noes(codes < 0, own, ignored, "decisions_invalid.lucky", as_flagged)


def of_lists(
    column: Column, codes: Codes, names: Sequence[str], labels: Labels | None, ignored: Ints
) -> Iterator[Doubt]:
    """Yield the doubt on lucky noes for lists of classes, where an invalid decision is a no to each."""

    def as_flagged(is_lucky: Bools) -> _Readings:
        rows = np.flatnonzero(is_lucky.any(axis=1))
        wrong = _with_lists(column, rows, is_lucky[rows], names)
        return {"invalid is wrong": {"decisions": Column(wrong)}}

    is_invalid = np.broadcast_to((codes < 0)[:, None], (len(codes), len(names)))
    return _doubt_on_noes(
        is_invalid, labels or NO_LABELS, ignored, "decisions_invalid.lucky.several", as_flagged
    )


def of_yes_or_no(category: Category, fields: CategoryFields, rules: Rules) -> Category:
    """Return the category with what there is to say of its invalid decisions, and of its baseline's."""
    ignored = ignored_rows(fields.labels, rules.vocabulary)
    if fields.baseline and (old := fields.baseline.decisions) is not None:
        codes = rules.vocabulary.decisions(old)
        strays = of_baseline(old, codes, ["yes"], category.labels)
        gaps = of_baseline_gaps(fields, codes, None, category.labels, ignored, category)
        category = replace(category, doubts=(*category.doubts, *strays, *gaps))
    if category.invalid is None or fields.decisions is None:
        return category
    notices = tuple(notice_of(fields.decisions, rules.vocabulary.decisions(fields.decisions)))

    def as_flagged(is_lucky: Bools) -> _Readings:
        wrong = {"decisions": Column(category.flagged | is_lucky)}
        return {f"invalid is wrong in {category.name}": as_changes({category: wrong})}

    key = "decisions_invalid.lucky.several" if category.at else "decisions_invalid.lucky"
    doubts = _doubt_on_noes(category.invalid, category.labels, ignored, key, as_flagged)
    return replace(category, notices=(*category.notices, *notices), doubts=(*category.doubts, *doubts))
