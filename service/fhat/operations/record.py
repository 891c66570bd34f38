"""A batch as the record that `/v1/trend` adds up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from hashlib import blake2b

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.stats.data.category import Category
from fhat.stats.data.ids import mix, rounded
from fhat.stats.designs.random import one_stratum
from fhat.stats.designs.sample import Crosstab, Sample
from fhat.stats.designs.stratified import stratified
from fhat.stats.designs.weighted import by_chance
from fhat.stats.logistic import logit
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.records.auditing import audit_of
from fhat.stats.records.record import (
    SAMPLED_CLUSTERS,
    Audit,
    CategoryRecord,
    Drawn,
    Record,
    RecordedBands,
    RecordedDoubt,
    SliceRecord,
)
from fhat.stats.types import Notice
from fhat.wire.errors import InputError
from fhat.wire.requests import EstimateRequest, GateRequest
from fhat.words import say

_KIND_STEP = 1.5
"""A plan's strata are of one kind if their guessed log odds round alike to this. Its bands differ by more."""


def _digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(errors="surrogatepass"), digest_size=8).hexdigest()


def _fingerprint(assessment: Assessment) -> str:
    """Return a fingerprint of all the scores that were sent, in any order, with or without ids.

    Decisions alone say too little without their order, so each is tied to its id. So are scores of two
    values, if they have ids.
    """
    review, category = assessment.batch.review, assessment.category
    whole = review.whole.by_name[category.name] if review else category
    category = whole.sent or whole
    scores = category.scores
    has_two_values = category.ids.sent is not None and np.isin(scores, (scores.min(), scores.max())).all()
    if not category.has_scores or has_two_values:
        return category.ids.fingerprint(category.flagged)
    words = mix(rounded(category.scores).view(np.uint32).astype(np.uint64))
    return str(
        (words * category.unweighted.weight(np.arange(len(words))).astype(np.uint64)).sum(dtype=np.uint64)
    )


def _declared(assessment: Assessment) -> tuple[Drawn, Sample, Sequence[str]] | None:
    """Return how the labels were drawn, their sample and each stratum's kind, or None without an audit.

    The cells of a random sample do not depend on the scores of its partition, so that partitions add.
    """
    category, batch, design = assessment.category, assessment.batch, assessment.design
    if design.is_selected or (design.sample and design.is_queue and design.has_gap):
        return None
    if batch.plan and design.sample:
        if category.fully_labelled:
            return "random", one_stratum(category), ["all"]
        steps = np.rint(logit(np.array(batch.plan.by_name[category.name].guesses)) / _KIND_STEP)
        return "planned", design.sample, [str(int(step)) for step in steps]
    if batch.sampling == "random":
        return "random", one_stratum(category), ["all"]
    if batch.sampling == "stratified":
        return "stratified", (sample := stratified(category)), [_digest(stratum) for stratum in sample.strata]
    if batch.sampling == "weighted":
        return "weighted", (sample := by_chance(category)), list(map(str, sample.strata))
    return None


def _audits(assessment: Assessment) -> tuple[Audit | None, tuple[SliceRecord, ...]]:
    """Return the category's audit, and the record of each of its slices."""
    category, declared = assessment.category, _declared(assessment)
    audit, audits = None, {}
    if declared:
        drawn, sample, kinds = declared
        sample = replace(sample, by_cluster=bool(assessment.sampled and assessment.sampled.sample.by_cluster))
        audit = audit_of(category, drawn, sample, kinds)
        table = Crosstab(category, sample)
        for slice in category.slice_sizes:
            part = sample.within(category.rows_of(slice), table)
            audits[slice] = audit_of(assessment.within(slice).category, drawn, part, kinds)
    slices = (
        SliceRecord(
            by=slice.by,
            value=slice.value,
            items=items,
            labeled=_labeled(assessment.within(slice).category),
            audit=audits.get(slice),
            unit_size=category.unit_size if category.clusters else 1.0,
            cluster_keys=_cluster_keys(category),
        )
        for slice, items in category.slice_sizes.items()
    )
    return audit, tuple(slices)


def _cluster_keys(category: Category) -> tuple[int, ...]:
    return tuple(category.clusters.short_keys[:SAMPLED_CLUSTERS].tolist()) if category.clusters else ()


def _labeled(category: Category) -> float:
    return float(category.unweighted.weight(category.labels.answered().index).sum())


def _doubts(category: Category) -> Iterator[RecordedDoubt]:
    """Yield the doubts behind which an alarm could hide, without their messages, which may quote items."""
    for doubt in category.doubts:
        metrics = tuple(name for name, statistic in HEADLINE.items() if doubt.affects(statistic))
        if metrics and not doubt.spares_trend:
            yield RecordedDoubt(doubt.notice.code, metrics)


def _category(assessment: Assessment) -> CategoryRecord:
    # A trend cannot try another reading, so it gets the one under which an alarm cannot hide.
    if (blanks := assessment.category.doubted_blanks) is not None:
        assessment = Assessment(assessment.category.with_skips(blanks), assessment.batch)
    category, calibrated, prior = assessment.category, assessment.calibrated, assessment.prior
    items = category.unweighted.items
    audit, slices = _audits(assessment)
    mean = category.items / items  # Of the weights. It is not 1 where a review band has taken items out.
    claimed = None if prior is None else (category.expected(prior)[1::2] / mean).tolist()
    review = assessment.batch.review
    record = CategoryRecord(
        name=category.name,
        threshold=category.threshold,
        review=review.band if review else None,
        mean_weight=category.mean_weight and category.mean_weight * mean,
        items=items,
        flagged=min(category.sides[1].size / mean, items),
        labeled=_labeled(category),
        claimed=(claimed[0], claimed[1]) if claimed else None,
        reference=None,
        banded=(),
        audit=audit,
        unit_size=category.unit_size / mean,
        slices=slices,
        doubts=tuple(dict.fromkeys(_doubts(category))),
        cluster_keys=_cluster_keys(category),
    )
    # The bands' bounds do not allow for another prevalence, so such a claim counts as the scores'.
    if (
        not calibrated
        or calibrated.basis != "reference"
        or calibrated.is_adjusted
        or len(calibrated.at_prevalences) > 1
    ):
        return record
    low, high = calibrated.calibrator.bands_at(calibrated.calibrator.threshold)
    names = ("items", "negatives", "positives", "skipped", "expected")
    reference = RecordedBands(len(low.items), *(getattr(low, name) + getattr(high, name) for name in names))
    return replace(record, reference=reference, banded=tuple(calibrated.banded.tolist()))


def _has_labels_by_class(request: EstimateRequest | GateRequest) -> bool:
    """Tell whether a table's rows say yes or no to one class each, and so nothing of a class not asked."""
    return request.input is not None and any("category" in table.columns for table in request.input.tables)


def record_of(
    assessments: Sequence[Assessment], request: EstimateRequest | GateRequest, time: datetime
) -> tuple[Record, tuple[Notice, ...]]:
    """Return the batch's record, and the notices of what it leaves out."""
    if assessments[0].batch.sampling == "by_class":
        raise InputError("/include_record", say("record_by_class"))
    # A class that only the labels name must not make another batch of it when they come.
    named = [found for found in assessments if not found.batch.classes_seen or found.category.flagged.any()]
    prints = sorted((assessment.category.name, _fingerprint(assessment)) for assessment in named)
    batch_id = request.batch_id or _digest(time.isoformat(), prints)
    is_cut_short = any(assessment.design.is_queue and assessment.design.has_gap for assessment in assessments)
    are_classes = assessments[0].batch.top_class is not None
    categories = tuple(map(_category, assessments))
    record = Record(
        version=2,
        time=time,
        batch_id=batch_id,
        model=request.model,
        categories=categories,
        are_classes=are_classes,
        classes_seen=assessments[0].batch.classes_seen and not _has_labels_by_class(request),
    )
    return record, (Notice.of("audit_incomplete"),) * is_cut_short
