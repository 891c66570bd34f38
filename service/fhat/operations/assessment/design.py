"""What a category's labels may speak for. The design is chosen here, and nowhere else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.columns import NO_LABELS
from fhat.stats.data.review import as_planned
from fhat.stats.designs.by_unit import labels_together
from fhat.stats.designs.clustered import is_by_cluster, looks_self_weighting
from fhat.stats.designs.judged import looks_independent
from fhat.stats.designs.planned import QueueSample, planned_sample
from fhat.stats.designs.random import looks_random, one_stratum, post_stratified
from fhat.stats.designs.sample import Crosstab, Sample
from fhat.stats.designs.selected import selected
from fhat.stats.designs.stratified import stratified
from fhat.stats.designs.weighted import fits_chances, weighted
from fhat.stats.estimators.finding import Method, Objection
from fhat.stats.planning.plan import Plan
from fhat.stats.types import Ints, Mismatch, Notice
from fhat.wire.errors import InputError

_UNDECLARED = Objection(None, "Nothing says that the labelled set is a random sample.")
_ASSUMED = {None: "sampling_assumed", "stratified": "sampling_assumed.strata"}
"""The notice for each `sampling` that leaves it open whether a fully labelled set is a fair sample."""


_MANY_WAITING = 100
"""Classes' lists overlap widely, but the others seldom bring so many of one queue's next items in a row."""


@dataclass(frozen=True)
class Design:
    """How the labels are treated."""

    sample: Sample | None = None
    """The labels and how they were drawn, or None without labels."""
    method: Method | None = None
    """The estimate that the design gives. None if its labels speak for no other items."""
    is_simple: bool = False
    """Whether the labels are a simple random sample, so that they may also be counted as they are."""
    notices: tuple[Notice, ...] = ()
    objection: Objection | None = None
    """It is set if every item is labelled, and nothing says that they are a fair sample of the future."""
    has_gap: bool = False
    """Whether a queue's head ends before its list does."""
    ignores_judge: bool = False
    """Whether the judge is left out, because it may know which items were labelled, or how."""

    @property
    def is_selected(self) -> bool:
        """Whether the labels settle their own items and nothing else."""
        return self.sample is not None and self.method is None

    @property
    def is_queue(self) -> bool:
        """Whether the labels come from a queue, which may be read after each of them."""
        return isinstance(self.sample, QueueSample)

    @property
    def is_held_up(self) -> bool:
        """Whether a queue's labeller has plainly passed over an item."""
        return self.has_gap and isinstance(self.sample, QueueSample) and self.sample.waiting >= _MANY_WAITING


def refusal(category: Category, error: Mismatch) -> InputError:
    """Return a mismatch with a plan as an error in the input."""
    return InputError(("" if error.field == "plan" else category.at) + "/" + error.field, error.message)


def designs_of(categories: Sequence[Category], batch: Batch) -> Iterator[Design]:
    """Yield the designs of these categories, each with notices of what the caller may not expect."""
    top = batch.top_class
    of_top = _declared(top, batch, Design()) if top and not batch.plan else Design()
    designs = (_design(category, batch, Design() if category is top else of_top) for category in categories)
    yield from _pooling_labels(categories, list(designs)) if batch.plan and len(categories) > 1 else designs


def _pooling_labels(categories: Sequence[Category], designs: Sequence[Design]) -> Iterator[Design]:
    """Yield a plan's designs, without the notice on unused labels where other categories drew all of them.

    A queue that is held up keeps the notice, which names its gap.
    """
    samples = [design.sample.labels if design.sample else NO_LABELS for design in designs]
    used = np.concatenate(
        [own.ids.codes[drawn.index] for own, drawn in zip(categories, samples, strict=True)]
    )
    labelled = np.concatenate([own.ids.codes[own.labels.index] for own in categories])
    is_any_lost = not np.isin(labelled, used, kind="sort").all()  # NumPy 2.0's table overflows on hashes.
    for design in designs:
        kept = tuple(notice for notice in design.notices if notice.code != "labels_outside_plan")
        yield design if is_any_lost or design.is_held_up else replace(design, notices=kept)


def design_of(category: Category, batch: Batch) -> Design:
    """Return one category's design."""
    return next(designs_of([category], batch))


def _design(category: Category, batch: Batch, of_top: Design) -> Design:
    if batch.review and (whole := as_planned(batch)) is not batch:
        return _within(whole.by_name[category.name], whole, batch.review.decided[category.name])
    design = _planned(category, batch, batch.plan) if batch.plan else _declared(category, batch, of_top)
    if design.sample is None:
        return design
    if _is_judge_leaking(category, batch, design):
        plain = _design(replace(category, judge=None), batch, of_top)
        return replace(plain, notices=(*plain.notices, Notice.of("judge_unused")), ignores_judge=True)
    notices, labels = list(design.notices), design.sample.labels
    skips = labels.index[category.skips_among(labels)]
    if design.method and (skipped := category.unweighted.weight(skips).sum()):
        notices.append(Notice.of("labels_skipped", skipped=skipped))
    return replace(design, notices=tuple(notices))


def _within(category: Category, batch: Batch, rows: Ints) -> Design:
    """Return the design of some rows of a category, whose labels keep their chances."""
    design = design_of(category, batch)
    sample = design.sample and design.sample.within(rows, Crosstab(category, design.sample))
    return replace(design, sample=sample) if sample and len(sample.labels) else Design(notices=design.notices)


def _is_judge_leaking(category: Category, batch: Batch, design: Design) -> bool:
    """Tell whether the judge's grades seem to depend on which items were labelled.

    A plan fixes its judge before any label is drawn, so that one cannot.
    """
    if category.judge is None or category.fully_labelled or not (design.sample and design.method):
        return False
    if design.sample.by_cluster or (batch.plan and batch.plan.by_name[category.name].judged_by):
        return False
    sample = one_stratum(category) if design.is_simple else design.sample
    return not looks_independent(Crosstab(category, sample), category.judge)


def design_of_reference(reference: Category) -> Design:
    """Return the design of a reference, which is a random sample by its very name."""
    return design_of(reference, Batch((), sampling="random"))


def _declared(category: Category, batch: Batch, of_top: Design) -> Design:
    """Return the design that `sampling` declares, if the labels bear it out.

    `of_top` is the design of a multiclass model's top class.
    """
    declared = batch.sampling
    if not len(category.labels):
        return Design()
    if category.fully_labelled and (declared != "selected" or batch.scope == "batch"):
        return _whole(category, batch)
    if declared is None:
        return _selected(category, "sampling_undeclared")
    if declared == "selected":
        design = _selected(category, "labels_selected")
        # If every item is one of them, the items themselves were selected, and so were their scores.
        return replace(design, objection=_UNDECLARED if category.fully_labelled else None)
    if of_top.is_selected:
        # Labels on the surest items may look random in each of many classes.
        return Design(selected(category), notices=of_top.notices)
    if declared == "stratified":
        return Design(_as_drawn(category, stratified(category)), "stratified")
    if declared == "weighted":
        if fits_chances(category):
            return Design(_as_drawn(category, weighted(category)), "weighted")
        key = "sample_not_random.weighted"
    elif not looks_self_weighting(category):
        key = "sample_not_random.clusters"
    else:
        # A score band's labels could all be of one cluster, so labels that come by cluster stay one stratum.
        plain = _as_drawn(category, one_stratum(category)) if category.clusters else None
        if plain and plain.by_cluster:
            if looks_random(category, labels_together(Crosstab(category, plain))):
                return Design(plain, "stratified")
        elif looks_random(category):
            return Design(post_stratified(category), "stratified", is_simple=True)
        key = "sample_not_random"
    return _selected(category, key)


def _as_drawn(category: Category, sample: Sample) -> Sample:
    is_clustered = category.clusters and is_by_cluster(Crosstab(category, sample))
    return replace(sample, by_cluster=True) if is_clustered else sample


def _whole(category: Category, batch: Batch) -> Design:
    """Return the design of a fully labelled set. It matters only whether it fairly samples the future."""
    if batch.sampling == "weighted":
        return Design(selected(category), "weighted")
    design = Design(selected(category), "weighted" if category.weights else "stratified", is_simple=True)
    if batch.sampling not in _ASSUMED:
        return design
    notice = Notice.of(_ASSUMED[batch.sampling])
    return replace(design, notices=(notice,), objection=_UNDECLARED if batch.scope == "future" else None)


def _selected(category: Category, key: str) -> Design:
    notice = Notice.of(key)
    return Design(selected(category), notices=(notice,))


def _planned(category: Category, batch: Batch, plan: Plan) -> Design:
    try:
        sample = planned_sample(category, plan)
    except Mismatch as error:
        raise refusal(category, error) from None
    if not len(category.labels):
        return Design()
    # A queue's last look at the future is one of many, and gets no more of the error rate than its share.
    if category.fully_labelled and (plan.stopping == "fixed" or batch.scope == "batch"):
        return Design(selected(category), "stratified", is_simple=True)
    notices = []
    has_gap = len(sample.labels) < plan.by_name[category.name].budget
    if unused := len(np.setdiff1d(category.labels.index, sample.labels.index, assume_unique=True)):
        notices.append(_outside_plan(category, sample, has_gap, unused))
    if category.plan_scores is not None:
        notices.append(Notice.of("labels_reused"))
    if not len(sample.labels):
        return Design(notices=tuple(notices), has_gap=True)
    return Design(sample, "stratified", notices=tuple(notices), has_gap=has_gap)


def _outside_plan(category: Category, sample: Sample, has_gap: bool, count: int) -> Notice:
    """Return the notice on the labels that a plan does not use."""
    if not isinstance(sample, QueueSample):
        return Notice.of("labels_outside_plan", count=count)
    if not has_gap:
        return Notice.of("labels_outside_plan.further_on", count=count)
    (next_id,) = category.ids.take(np.array([sample.next_row]))
    return Notice.of("labels_outside_plan.gap", count=count, id=next_id)
