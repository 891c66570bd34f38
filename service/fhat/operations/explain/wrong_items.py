"""The labelled items that the model got wrong, and which classes it took for which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.types import SKIP, TINY, Bools, Floats, Ints

_MOST_CONFUSIONS = 10_000
"""The most confusions in an answer, which are all those of a hundred classes."""
_EXCERPT = 160
"""The characters that are shown of a text, about two lines."""
_NO_CLASS = -1


@dataclass(frozen=True)
class Mistake:
    """The items of one class that a multiclass model gives to another."""

    label: str
    decision: str | None
    """Null for an invalid decision."""
    items: float
    """Under a sample or weights, an estimate for the whole batch."""
    labeled: int
    """The labelled items that this rests on."""


@dataclass(frozen=True)
class WrongItem:
    """A labelled item whose decision is not its label."""

    id: int | float | str
    """Without ids, its position."""
    position: int
    """Among its category's items as they were sent."""
    category: str
    """For a multiclass model, its true class."""
    label: int | str
    """0 or 1, or a class."""
    decision: int | str | None
    score: float | None
    """For a multiclass model, that of its decision."""
    newly_wrong: bool | None
    """With a baseline: that had it right."""
    columns: dict[str, str] = field(default_factory=dict, hash=False)
    """What it has in the columns of `explain`. A long text is cut."""


@dataclass(frozen=True)
class Wrong:
    """How many labelled items are wrong. With several labels an item, each counts."""

    items: int
    fixed: int | None
    """With a baseline: those that only it gets wrong."""
    broken: int | None
    """Those that only the model gets wrong."""


def excerpt(text: str, word: str | None = None) -> str:
    """Return the text, or the part of it at its start or around a word."""
    start = max(text.lower().find(word) - _EXCERPT // 2, 0) if word and len(text) > _EXCERPT else 0
    return "..." * bool(start) + text[start : start + _EXCERPT] + "..." * (start + _EXCERPT < len(text))


def confidence(category: Category, rows: Ints) -> Floats:
    """Return how far each row's score lies on its decision's side. For probabilities, from 0 to 1."""
    scores, flagged = category.scores[rows], category.flagged[rows]
    if category.scale != "probability":
        return np.where(flagged, scores - category.cut, category.cut - scores)
    return np.where(
        flagged, (scores - category.cut) / (1 - category.cut + TINY), 1 - scores / (category.cut + TINY)
    )


def _classes(marks: Iterator[Ints], size: int) -> Ints:
    """Return each row's class, from the rows that each class has."""
    found = np.full(size, _NO_CLASS)
    for at, rows in enumerate(marks):
        found[rows] = at
    return found


def _true_classes(batch: Batch) -> Ints:
    marks = (category.labels.index[category.labels.value == 1] for category in batch.categories)
    return _classes(marks, len(batch.categories[0].scores))


def confusions(batch: Batch, assessments: Sequence[Assessment]) -> tuple[Mistake, ...]:
    """Return the commonest mistakes of a multiclass model.

    Each is the Horvitz-Thompson estimate from the sample of the class that was decided, where a plan has most
    of them. An invalid decision goes by that of the true class.
    """
    true = _true_classes(batch)
    names = list(batch.by_name)
    found = []
    for at, assessment in enumerate(assessments):
        if (table := assessment.table()) is None:
            continue
        category, index, labels = assessment.category, table.labels.index, table.labels.value
        is_taken = category.flagged[index] & (labels == 0)
        is_lost = (labels == 1) & (False if category.invalid is None else category.invalid[index])
        rows = index[is_taken | is_lost]
        weights = category.weight(rows) * table.chance_weights(rows)
        totals = np.bincount(true[rows] + 1, weights)[1:]
        seen = np.bincount(true[rows] + 1, category.unweighted.weight(rows))[1:]
        for label in np.flatnonzero(totals).tolist():
            decision = None if label == at else names[at]
            found.append(Mistake(names[label], decision, float(totals[label]), round(seen[label])))
    return tuple(sorted(found, key=lambda mistake: -mistake.items)[:_MOST_CONFUSIONS])


@dataclass(frozen=True)
class _Marked:
    """One question's answered rows, with the model's decisions and the baseline's."""

    category: Category
    rows: Ints
    labels: Ints
    decisions: Ints
    baseline: Ints | None
    names: Sequence[str] | None = None

    @property
    def is_wrong(self) -> Bools:
        return np.asarray(self.labels != self.decisions)

    def item(self, at: int) -> WrongItem:
        category = self.category
        row = self.rows[at : at + 1]
        names = self.names
        label = int(self.labels[at])
        decision = int(self.decisions[at])
        sent = category.as_sent(row)
        is_invalid = decision == _NO_CLASS or (category.invalid is not None and category.invalid[row[0]])
        (identity,) = category.ids.take(row)
        return WrongItem(
            id=identity,
            position=int(sent[0]),
            category=names[label] if names else category.name,
            label=names[label] if names else label,
            decision=None if is_invalid else names[decision] if names else decision,
            score=float(category.scores[row[0]]) if category.has_scores else None,
            newly_wrong=None if self.baseline is None else bool(self.baseline[at] == label),
            columns={
                name: excerpt(column.values[int(sent[0])].as_py()) for name, column in category.traits.items()
            },
        )


def _marked(batch: Batch) -> Iterator[_Marked]:
    if (top := batch.top_class) is None:
        for category in batch.categories:
            labels = category.labels.only(category.labels.value != SKIP)
            old = None if category.baseline is None else category.baseline[labels.index].astype(np.int64)
            decided = category.flagged[labels.index].astype(np.int64)
            yield _Marked(category, labels.index, labels.value.astype(np.int64), decided, old)
        return
    true, size = _true_classes(batch), len(top.scores)
    rows = np.flatnonzero(true != _NO_CLASS)
    decided = _classes((np.flatnonzero(category.flagged) for category in batch.categories), size)[rows]
    baselines = [
        np.flatnonzero(category.baseline) for category in batch.categories if category.baseline is not None
    ]
    old = _classes(iter(baselines), size)[rows] if baselines else None
    yield _Marked(top, rows, true[rows], decided, old, list(batch.by_name))


def wrong_items(batch: Batch, most: int) -> tuple[Wrong, tuple[WrongItem, ...]]:
    """Return how many items are wrong, and the `most` confident. Of equal ones, the newly wrong lead."""
    questions = list(_marked(batch))
    keys = []
    totals = np.zeros(3)
    for number, marked in enumerate(questions):
        places = np.flatnonzero(marked.is_wrong)
        copies = marked.category.unweighted.weight(marked.rows)
        was_wrong = (
            np.zeros_like(marked.is_wrong) if marked.baseline is None else marked.baseline != marked.labels
        )
        totals += (
            np.array([marked.is_wrong, was_wrong & ~marked.is_wrong, marked.is_wrong & ~was_wrong]) @ copies
        )
        sureness = confidence(marked.category, marked.rows[places])
        keys.append(np.array([places, np.full(len(places), number), was_wrong[places], -sureness]))
    table = np.hstack(keys)
    first = table[:2, np.lexsort(table)[:most]].astype(np.int64).T.tolist()
    count, fixed, broken = map(round, totals.tolist())
    has_baseline = any(marked.baseline is not None for marked in questions)
    counted = Wrong(count, fixed, broken) if has_baseline else Wrong(count, None, None)
    return counted, tuple(questions[number].item(at) for at, number in first)
