"""Signs that a baseline, or the labels, are in another order than the items.

No other order can be guessed, so these doubts have no second reading.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.doubt import Doubt
from fhat.stats.data.ids import name_text
from fhat.stats.designs.tallied import is_tally
from fhat.stats.relation import are_ranked_alike, is_unrelated
from fhat.stats.types import Bools, Floats, Notice
from fhat.wire.batch_fields import BatchRequest, own_fields
from fhat.wire.doubts import is_paired

Decided: TypeAlias = Sequence[tuple[Category, Bools]]
"""Categories on the same rows, each with its baseline's decisions."""

_LEAST_AGREEMENT = 1 / 3
"""The least agreement of a baseline that is in order.

Shuffling a share of the rows takes that share off the agreement, so no baseline keeps this much with two
thirds of its rows out of order. An honest one has it from an accuracy of 67% on balanced classes.
"""
_LEAST_OF_CLAIM = 2 / 3
"""The least share of the agreement that a baseline's probabilities claim on its surest rows.

Shuffling spoils those as much as any, while even an overconfident model errs mostly on the others.
"""
_FEWEST_ITEMS = 30
"""The fewest items that show an agreement. With fewer, chance moves it by over 0.18, half of the least."""


def _agreement(pairs: Sequence[tuple[Bools, Bools, Floats | None]]) -> float | None:
    """Return how well two columns of answers agree, from 0 for chance to 1, or None if nothing can show it.

    Each category gives the two columns, and any counts of their rows. The measure is the larger of
    informedness and markedness, so a baseline loses nothing by a cautious or an eager threshold.
    """
    covariance = variance = 0.0
    for first, second, counts in pairs:
        cells = np.bincount(first * np.int8(2) + second, counts, 4).reshape(2, 2)
        if cells.sum() >= _FEWEST_ITEMS:
            shares = cells / cells.sum()
            covariance += shares[0, 0] * shares[1, 1] - shares[0, 1] * shares[1, 0]
            variance += min(shares.sum(axis=0).prod(), shares.sum(axis=1).prod())
    return covariance / variance if variance else None


def _baseline_flags(category: Category) -> Bools | None:
    """Return the baseline's decisions, or its top scores where it ranks items that it decides alike."""
    flags, scores, labels = category.baseline, category.baseline_scores, category.labels.value
    if flags is None or scores is None or flags.min() < flags.max() or not len(labels):
        return flags
    is_top: Bools = scores > np.quantile(scores, np.mean(labels != 1))
    return is_top


def _best_agreement(decided: Decided, weights: Sequence[Floats | None]) -> float:
    """Return the baseline's agreement with the model or with the labels, whichever is larger.

    Each category has a weight for each row, or None. The result is 1 if nothing can show an agreement.
    """
    with_model, with_labels = [], []
    for (category, flags), row_weights in zip(decided, weights, strict=True):
        labelled = category.labels.index
        with_model.append((flags, category.flagged, row_weights))
        with_labels.append(
            (
                flags[labelled],
                category.labels.value == 1,
                None if row_weights is None else row_weights[labelled],
            )
        )
    return max(
        (found for found in map(_agreement, (with_model, with_labels)) if found is not None), default=1
    )


def _probabilities(request: BatchRequest, categories: Sequence[Category]) -> Iterator[Floats]:
    """Yield the baseline's scores for each category, as long as they may be the probability of a positive."""
    classes = [] if request.classes is None else list(map(name_text, request.classes.tolist()))
    for category in categories:
        baseline = own_fields(request, category).baseline
        if baseline is None or baseline.scores is None or baseline.decisions is not None:
            return
        scores = baseline.scores.values
        if scores.ndim > 1:
            scores = scores[:, classes.index(category.name) if classes else 0]
        if scores.min() < 0 or scores.max() > 1:
            return
        yield scores if category.sent_rows is None else scores[category.sent_rows]


def _belies_its_scores(decided: Decided, counts: Sequence[Floats | None], scores: Sequence[Floats]) -> bool:
    """Tell whether the surer half of the baseline's yeses and of its noes are far worse than they claim."""
    weights: list[Floats] = []
    claims = []
    for (_, flags), row_counts, probabilities in zip(decided, counts, scores, strict=True):
        is_sure = np.zeros(len(flags), np.bool_)
        if flags.any() and not flags.all():
            no = np.median(probabilities[~flags])
            yes = np.median(probabilities[flags])
            is_sure = (probabilities < no) | (probabilities > yes)
            claims.append(yes - no)
        weights.append(np.where(is_sure, 1.0 if row_counts is None else row_counts, 0.0))
    return bool(claims and _best_agreement(decided, weights) < _LEAST_OF_CLAIM * np.mean(claims))


def _is_baseline_astray(request: BatchRequest, categories: Sequence[Category]) -> bool:
    """Tell whether the baseline's decisions have too little to do with both the labels and the model."""
    samples = [category.unweighted for category in categories]
    is_tallied = samples[0].counts is not None and (request.labels_per == "item" or is_tally(samples))
    decided = [(sample, flags) for sample in samples if (flags := _baseline_flags(sample)) is not None]
    counts = [sample.counts if is_tallied else None for sample, _ in decided]
    agreement = _best_agreement(decided, counts)
    if agreement < _LEAST_AGREEMENT:
        return True
    scores = list(_probabilities(request, categories)) if agreement < _LEAST_OF_CLAIM else []
    if len(scores) == len(decided) and _belies_its_scores(decided, counts, scores):
        return True
    # A small sample may reach those agreements by chance. The relation in a tally lies in its counts alone.
    with_model = [(flags, sample.scores) for sample, flags in decided]
    with_labels = [(flags[sample.labels.index], sample.labels.value == 1) for sample, flags in decided]
    return not is_tallied and is_unrelated(with_model, with_labels)


def _is_baseline_out_of_order(request: BatchRequest, categories: Sequence[Category]) -> bool:
    """Tell whether the baseline hardly fits the items, or was sorted by its own score as they were.

    Ids and a shared table vouch for nothing, since either may have been added after a sort.
    """
    baseline = own_fields(request, categories[0]).baseline
    if baseline is None or baseline.same_order:
        return False
    for category in categories:
        sent = category.sent or category
        own = own_fields(request, category).baseline
        output = own.scores.values if own and own.scores is not None else sent.baseline
        if output is not None and sent.has_scores and are_ranked_alike(sent.scores, output):
            return True
    return _is_baseline_astray(request, categories)


def doubts(request: BatchRequest, categories: Sequence[Category]) -> Iterator[Doubt]:
    """Yield the doubts about the order of the baseline and the labels. The `categories` share their rows."""
    if _is_baseline_out_of_order(request, categories):
        yield Doubt(Notice.of("rows_unrelated.baseline"), affects=is_paired)
    tables = request.input.tables if request.input else ()
    assumed = [table for table in tables if table.part == "labels" and table.join_assumed]
    if assumed and is_unrelated(
        [(category.labels.value == 1, category.scores[category.labels.index]) for category in categories]
    ):
        column = "id" if assumed[-1].joined_by == "id" else ""
        yield Doubt(Notice.of("rows_unrelated", table=assumed[-1].name, column=column), is_of_sample=True)
