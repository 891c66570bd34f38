"""Signs, in a request's own numbers, that they may mean something other than what they were read as.

Each doubt says which changes to the request give its other reading. Those are the options that its message
names, so a request that has them raises the doubt no more.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.category import Category
from fhat.stats.data.doubt import Doubt
from fhat.stats.designs.tallied import is_tally
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import OF_DECISIONS, AnyStatistic
from fhat.stats.types import Bools, Notice
from fhat.wire import direction
from fhat.wire.batch_fields import BatchRequest, own_fields, sent_fields
from fhat.wire.item_fields import CategoryFields
from fhat.wire.outputs import default_threshold
from fhat.wire.requests import ChoiceFields, ChooseRequest, limited_metrics

_MOST_BY_CHANCE = 3
"""So few items may well all be flagged."""
_OF_THE_SAMPLE = ("cluster", "weight", "count", "label")
"""The roles of the columns that make the sample what it is, at any threshold."""


def were_sent_together(request: BatchRequest, categories: Sequence[Category]) -> bool:
    """Tell whether all the categories were sent for the same rows, as for classes or a table in wide form."""
    tables = request.input.tables if request.input else ()
    is_wide = any(table.part == "scores" and "category" not in table.columns for table in tables)
    return is_wide or not categories[0].at


def share_rows(request: BatchRequest, categories: Sequence[Category]) -> bool:
    """Tell whether a row is the same item in all the categories, also after each has left some out."""
    first, *others = (category.sent_rows for category in categories)
    are_same = (rows is first or np.array_equal(np.asarray(rows), np.asarray(first)) for rows in others)
    return were_sent_together(request, categories) and all(are_same)


def is_paired(statistic: AnyStatistic) -> bool:
    """Tell whether the statistic depends on the baseline."""
    return statistic.paired


def _ranks_baseline(statistic: AnyStatistic) -> bool:
    return statistic.paired and not isinstance(statistic, Statistic)


def _needs_unflagged(statistic: AnyStatistic) -> bool:
    """Tell whether the statistic depends on the unflagged items, as all but precision do."""
    if statistic.metric.name in OF_DECISIONS:  # No threshold moves those.
        return False
    return not isinstance(statistic, Statistic) or 0 in Statistic(statistic.metric).groups


def _all_flagged(category: Category) -> Doubt:
    key = "all_flagged" if category.scale == "probability" else "all_flagged.margins"
    return Doubt(Notice.of(key), affects=_needs_unflagged)


def _looks_like_confidence(scores: NDArray[Any], flagged: Bools) -> bool:
    """Tell whether no score is under one half, and yet no threshold gives the decisions."""
    if scores[0] < 0.5 or scores.min() < 0.5 or scores.max() > 1:
        return False
    return bool(scores[~flagged].max(initial=0) > scores[flagged].min(initial=1))


def _baseline_is_cut_by_default(fields: CategoryFields) -> bool:
    """Tell whether there is a baseline whose threshold nobody gave."""
    baseline = fields.baseline
    return baseline is not None and baseline.threshold is None and baseline.decisions is None


def is_searched(request: BatchRequest, category: Category) -> bool:
    """Tell whether the request is for a choice, which searches for the threshold that nobody gave."""
    if not isinstance(request, ChoiceFields) or request.review is not None:
        return False
    return category.is_cut_by_default and (isinstance(request, ChooseRequest) or request.is_choice)


def _has_no_threshold(request: BatchRequest, category: Category) -> bool:
    """Tell whether a band or a search takes the threshold's place."""
    return getattr(request, "review", None) is not None or is_searched(request, category)


def of_outputs(request: BatchRequest, category: Category, is_class: bool) -> Iterator[Doubt]:
    """Yield the doubts about what one category's scores are, going by the rows that count."""
    if category.items <= _MOST_BY_CHANCE:
        return
    scores = category.scores
    knows_score_of = is_class or request.score_of is not None
    if category.decisions is None:
        # Margins have no confidence to be mistaken for, so only a threshold can be amiss with them.
        is_replaced = _has_no_threshold(request, category)
        is_in_doubt = category.is_cut_by_default and (category.scale == "probability" or not is_replaced)
        if is_in_doubt and scores[0] >= category.cut and scores.min() >= category.cut:
            yield _all_flagged(category)
    elif (
        not knows_score_of
        and category.scale == "probability"
        and _looks_like_confidence(scores, category.flagged)
    ):
        yield Doubt(Notice.of("score_of_assumed"), {"confidences": {"score_of": "decision"}})
    ranked, decided = category.baseline_scores, category.baseline
    if (
        not knows_score_of
        and ranked is not None
        and decided is not None
        and _looks_like_confidence(ranked, decided)
    ):
        readings = {"confidences": {"score_of": "decision"}}
        yield Doubt(Notice.of("score_of_assumed.baseline"), readings, _ranks_baseline)
    has_threshold = not is_class or request.task == "multilabel"
    is_assumed = has_threshold and _baseline_is_cut_by_default(own_fields(request, category))
    if is_assumed and category.baseline is not None and category.baseline.all():
        yield Doubt(Notice.of("all_flagged.baseline"), affects=is_paired)


def _of_tables(request: BatchRequest, categories: Sequence[Category]) -> Iterator[Doubt]:
    """Yield the doubts that reading the tables left, with the other readings that came with them."""
    sent = getattr(request, "readings", None) or {}
    for doubt in request.input.doubts if request.input else ():
        if doubt.code == "threshold_unused":
            if not all(_has_no_threshold(request, category) for category in categories):
                yield Doubt(doubt.notice, affects=lambda statistic: isinstance(statistic, Statistic))
            continue
        readings = {doubt.reading: sent_fields(sent[doubt.reading])} if doubt.reading in sent else {}
        if readings and doubt.role == "count":  # One label a row gives the wider bounds of the two ways.
            readings[doubt.reading]["labels_per"] = request.labels_per or "row"
        is_of_sample = doubt.role in _OF_THE_SAMPLE or doubt.code == "training_rows"
        yield Doubt(doubt.notice, readings, is_of_sample=is_of_sample, spares_trend=doubt.role == "cluster")


def as_changes(own: Mapping[Category, dict[str, Any]]) -> dict[str, Any]:
    """Return changes to some categories' own fields as changes to the request."""
    first = next(iter(own))
    return {"categories": {category.name: own[category] for category in own}} if first.at else own[first]


def _own_threshold(category: Category, fields: CategoryFields, default: float) -> float | None:
    """Return the model's threshold, as given or as its decisions show it, unless that may be the default."""
    if category.threshold is not None:
        return None if category.threshold == default else category.threshold
    scores, flagged = category.scores, category.flagged
    if fields.decisions is None or not category.has_scores or flagged.all() or not flagged.any():
        return None
    below = float(scores[~flagged].max())
    above = float(scores[flagged].min())
    return above if below <= above and not below <= default <= above else None


def _of_baseline_threshold(request: BatchRequest, categories: Sequence[Category]) -> Iterator[Doubt]:
    """Yield the doubt whether a baseline without a threshold has that of the model."""
    default = default_threshold(request.scale)
    if request.classes is not None and request.task != "multilabel":
        return
    thresholds, changes = {}, {}
    searched = []
    for category in categories:
        fields = own_fields(request, category)
        if fields.baseline and _baseline_is_cut_by_default(fields):
            if is_searched(request, category) and getattr(request, "max_drop", None):
                searched.append(category.name)
            thresholds[category] = threshold = _own_threshold(category, fields, default)
            if threshold is not None:
                changes[category] = {"baseline": fields.baseline.model_copy(update={"threshold": threshold})}
    if searched:
        yield Doubt(Notice.of("baseline_threshold_assumed.searched"), affects=is_paired, categories=searched)
    if not changes:
        return
    first = next(iter(changes))
    # Classes share one baseline, which cannot take a different threshold for each.
    is_computable = first.at or len(set(thresholds.values())) == 1
    readings = {"baseline at the model's threshold": as_changes(changes)} if is_computable else {}
    yield Doubt(
        Notice.of("baseline_threshold_assumed", threshold=thresholds[first], default=default),
        readings,
        is_paired,
    )


def _of_rows(request: BatchRequest, categories: Sequence[Category]) -> Iterator[Doubt | Notice]:
    """Yield the doubts whether a labelled row stands for items that nobody has labelled.

    Rows that are plainly a tally of labelled items get only the notice.
    """
    if request.labels_per == "item":
        return
    if request.scope == "batch" and any(category.weights for category in categories):
        future = {"future": {"scope": "future"}}
        yield Doubt(Notice.of("weights_exact"), future, is_of_sample=True, spares_trend=True)
    references = [category.reference for category in categories if category.reference]
    counted = []
    for samples in (categories, references):
        found = [sample.unweighted for sample in samples if _has_counted_labels(sample.unweighted)]
        counted += [found] if found and share_rows(request, categories) else [[sample] for sample in found]
    if request.labels_per is None and counted:
        readings = {"labelled once": {"labels_per": "row"}}
        notice = Notice.of("counts_labelled")
        doubt = Doubt(notice, readings, is_of_sample=True, spares_trend=True)
        yield notice if all(map(is_tally, counted)) else doubt


def _has_counted_labels(category: Category) -> bool:
    """Tell whether a labelled row stands for several items, which no cluster holds together."""
    if category.counts is None or category.clusters:
        return False
    return bool(category.counts[category.labels.index].max(initial=1) > 1)


def _is_accuracy(statistic: AnyStatistic) -> bool:
    return statistic.metric.name == "accuracy"


def _of_exclusive(request: BatchRequest, categories: Sequence[Category]) -> Iterator[Doubt]:
    """Yield the doubt whether categories are a multiclass model's classes, whose accuracy is far lower."""
    if (
        request.task
        or len(categories) < 3
        or not categories[0].at
        or "accuracy" not in limited_metrics(request)
    ):
        return
    shapes = {(category.ids.fingerprint(), len(category.labels)) for category in categories}
    positives = sum(np.count_nonzero(category.labels.value == 1) for category in categories)
    if len(shapes) == 1 and 0 < positives == len(categories[0].labels.answered()):
        yield Doubt(Notice.of("categories_exclusive"), affects=_is_accuracy)


def of_request(request: BatchRequest, categories: Sequence[Category]) -> Iterator[Doubt | Notice]:
    """Yield the doubts that one option settles for all the categories, or just their notices."""
    yield from _of_tables(request, categories)
    yield from _of_baseline_threshold(request, categories)
    yield from direction.doubts(request, categories)
    yield from _of_rows(request, categories)
    yield from _of_exclusive(request, categories)
