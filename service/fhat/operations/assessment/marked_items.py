"""The share of items that a model marks: as invalid, or for review.

It is the false positive rate of the question "is this an item to ignore?", if that flags the marked items.
Mostly the answer is no for every item, and takes no labeller. But where only a sample has been looked at,
its labels have to show how many items have `ignore_label`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fhat.operations.assessment.design import design_of
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.columns import Labels
from fhat.stats.data.review import as_planned
from fhat.stats.designs.by_unit import at_last_checkpoint
from fhat.stats.designs.reweighted import relative_weights, reweighted
from fhat.stats.designs.sample import Crosstab
from fhat.stats.types import Bools, Floats, Ints


@dataclass(frozen=True)
class _Draw:
    """The rows that a labeller has looked at, and each row's chance of being among them."""

    rows: Ints
    chances: Floats
    share: float = 1.0
    """The share of the error rate at which they may be read."""


def _draw_of(category: Category, batch: Batch) -> _Draw | None:
    """Return the category's sample, or None if its labels are none.

    A queue's is that of its last checkpoint.
    """
    design = design_of(category, batch)
    if not (design.sample and design.method):
        return None
    table, share = at_last_checkpoint(Crosstab(category, design.sample))
    weights = table.weights(np.arange(len(category.scores)))
    chances = np.divide(1, weights, out=np.zeros(len(weights)), where=weights > 0)
    return _Draw(table.labels.index, chances, share)


def _draw_with_band(category: Category, batch: Batch) -> _Draw | None:
    """Return the sample of a category that has the band's rows too.

    If it was drawn outside the band, a label within it speaks for its own item alone.
    """
    review = batch.review
    assert review is not None
    labelled = category.labels.index
    in_band = labelled[review.is_reviewed(category.name)[labelled]]
    # Reviewers may have marked the band's items to ignore, and nothing else.
    is_of_whole = as_planned(batch) is not batch if batch.plan else category.is_kept(in_band).any()
    if is_of_whole and (draw := _draw_of(category, review.whole)):
        return draw
    if (draw := _draw_of(batch.by_name[category.name], batch)) is None:
        return None
    decided = review.decided[category.name]
    chances = np.zeros(len(category.scores))
    chances[decided] = draw.chances
    return _Draw(np.union1d(decided[draw.rows], in_band), chances, draw.share)


def _question(category: Category, is_marked: Bools, draw: _Draw | None) -> Category:
    rows = np.arange(len(category.scores)) if draw is None else draw.rows
    is_ignored = ~category.is_kept(rows)
    question = Category(
        name=category.name,
        scores=np.ones(len(is_marked)),
        scale="margin",
        ids=category.ids,
        decisions=is_marked,
        labels=Labels(rows, is_ignored.astype(np.int8)),
        counts=category.counts,
        clusters=category.clusters,
        weights=category.weights,
        mean_weight=category.mean_weight,
        strata=category.strata,
        inclusion=category.inclusion,
        slices=category.slices,
        has_scores=False,
    )
    if draw is None:
        return question
    # The value takes the items that no label speaks for to be like the others. The bounds do not.
    sampled = is_ignored[draw.chances[rows] > 0]
    guess = (np.count_nonzero(sampled) + 0.5) / (len(sampled) + 1)
    is_known = (draw.chances == 0) & ~category.is_kept(np.arange(len(is_marked)))
    return replace(
        question, scores=np.where(is_known, 1.0, guess), scale="probability", inclusion=draw.chances
    )


def _by_id(questions: Sequence[Category]) -> list[Category]:
    """Return questions in which an id's rows share one item's weight, and are flagged if any is."""
    _, item, rows = np.unique(
        np.concatenate([question.ids.codes for question in questions]),
        return_inverse=True,
        return_counts=True,
    )
    is_marked = np.bincount(item, np.concatenate([question.flagged for question in questions])) > 0
    by_question = np.split(item, np.cumsum([len(question.scores) for question in questions])[:-1])
    marked = [
        replace(question, decisions=is_marked[own])
        for question, own in zip(questions, by_question, strict=True)
    ]
    if rows.min() == rows.max():
        return marked
    return [
        reweighted(question, scale * (question.weights.each if question.weights else 1.0) / rows[own])
        for question, own, scale in zip(marked, by_question, relative_weights(questions), strict=True)
    ]


def _may_have_ignored(category: Category, batch: Batch) -> bool:
    """Tell whether unlabelled items may be ones to ignore.

    They are not if those were padding, and have gone.
    """
    if category.ignored is not None and category.ignored.any():
        return True
    return batch.expects_ignored and category.sent is None and not category.fully_labelled


def _of_marks(batch: Batch, marks: Sequence[Bools], draw_of: Callable[[Category], _Draw | None]) -> Batch:
    """Return the batch whose micro average is the share of marked items. `marks` has each category's.

    Unless they are a test set, the items are a random sample.
    """
    categories = batch.categories
    sampling = batch.sampling if all(map(batch.is_test_set, categories)) else "random"
    if batch.shares_rows:
        categories, marks = categories[:1], [np.any(marks, axis=0)]
    draws = [draw_of(category) if _may_have_ignored(category, batch) else None for category in categories]
    questions = list(map(_question, categories, marks, draws))
    if len(questions) > 1 and all(category.ids.sent is not None for category in categories):
        questions = _by_id(questions)
    if not all(question.fully_labelled for question in questions):
        sampling = "weighted"
    share = min((draw.share for draw in draws if draw), default=1.0)
    return Batch(
        tuple(questions), batch.scope, batch.confidence, sampling, tries=batch.tries, look_share=share
    )


def _invalid(category: Category) -> Bools:
    return np.zeros(len(category.scores), np.bool_) if category.invalid is None else category.invalid


def of_invalid(batch: Batch) -> Batch:
    """Return the batch whose micro average is the share of invalid decisions."""
    return _of_marks(batch, list(map(_invalid, batch.categories)), partial(_draw_of, batch=batch))


def of_reviewed(batch: Batch) -> Batch:
    """Return the batch whose micro average is the share of items in the review band, which it must have."""
    assert batch.review is not None
    marks = list(map(batch.review.is_reviewed, batch.review.decided))
    return _of_marks(batch.review.whole, marks, partial(_draw_with_band, batch=batch))
