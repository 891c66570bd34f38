"""Signs that a request's classes mean something other than what they were read as."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.category import Category
from fhat.stats.data.columns import Labels
from fhat.stats.data.doubt import Doubt
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import AnyStatistic, is_within_classes
from fhat.stats.types import Bools, Notice
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.column import Column
from fhat.wire.doubts import is_paired
from fhat.wire.invalid import counts_right_noes
from fhat.wire.item_fields import Reference
from fhat.wire.weighting import sent_for

_FEWEST_ALIKE = 5
"""The fewest labelled items of a class that must get one other name. Fewer may be stray answers."""
_HARDLY = 0.1
"""A name that the labels have under this share as often as the decisions is hardly one of theirs."""
_FEWEST_LABELS = 30
"""The fewest labels that show there are just two classes. With fewer, a third may lack one by chance."""
_SUM_TOLERANCE = 0.05
"""Rounded probabilities may miss a sum of 1 by this much."""
_TRACE = 1e-6
"""The share of the negatives that an extreme mix leaves to each other class, which must have some."""


def _synonyms(names: Sequence[str], decided: Bools, labels: Labels, in_part: bool) -> tuple[str, str] | None:
    """Return a name that the labels hardly have, and the class for which the decisions plainly use it.

    If `in_part`, they may now and then use the class's own name too.
    """
    positive, answers = labels.value == 1, decided[labels.index]
    sizes, said = positive.sum(axis=0), answers.sum(axis=0)
    for name in np.flatnonzero((said >= _FEWEST_ALIKE) & (sizes < _HARDLY * said)).tolist():
        counts = positive[answers[:, name]].sum(axis=0)
        is_meant = (counts >= np.maximum(sizes / 2, _FEWEST_ALIKE)) & (said < (counts if in_part else 1))
        if is_meant.any():
            return names[name], names[int(is_meant.argmax())]
    return None


def of_synonyms(names: Sequence[str], decided: Bools, labels: Labels, is_baseline: bool) -> Iterator[Doubt]:
    """Yield the doubt whether a model has another name for a class. It would seem to miss all of that."""
    # A baseline that scores too little lets a worse model pass. A model's own vague answers are just misses.
    if (pair := _synonyms(names, decided, labels, in_part=is_baseline)) is None:
        return
    notice = Notice.of(
        "classes_unmatched.synonym", whose="baseline" if is_baseline else "model", name=pair[1], word=pair[0]
    )
    yield Doubt(notice, affects=is_paired) if is_baseline else Doubt(notice)


def of_listed_classes(categories: Sequence[Category]) -> Iterator[Doubt | Notice]:
    """Yield what there is to say of the names in a table's lists, which became categories."""
    values = np.zeros((len(categories[0].scores), len(categories)), np.int8)
    is_labelled = np.zeros(len(values), np.bool_)
    for at, category in enumerate(categories):
        values[category.labels.index, at] = category.labels.value
        is_labelled |= category.is_labelled
    rows = np.flatnonzero(is_labelled)
    names = [category.name for category in categories]
    labels = Labels(rows, values[rows])
    decided = np.column_stack([category.flagged for category in categories])
    synonyms = list(of_synonyms(names, decided, labels, False))
    yield from synonyms
    yield from of_overlap(names, decided, labels, may_advise=not synonyms)
    if baselines := [category.baseline for category in categories if category.baseline is not None]:
        yield from of_synonyms(names, np.column_stack(baselines), labels, True)


def _as_positive(name: str, names: Sequence[str]) -> dict[str, Any]:
    """Return the changes that make one class the positive, so that the others have no limits of their own."""
    others = {other: {"require": None, "at_most": None} for other in names if other != name}
    return {"positive": name, "categories": others}


def _of_strays(names: Sequence[str], decided: Bools, labels: Labels) -> Iterator[Doubt]:
    """Yield the doubt whether a yes-or-no model's stray answers have made classes of its yes and its no.

    An average over those would count each right no as a hit, and a stray would fail as a class of its own.
    """
    is_labelled = (labels.value == 1).any(axis=0)
    strays = list(compress(names, decided[labels.index].any(axis=0) & ~is_labelled))
    if strays and is_labelled.sum() == 2 and len(labels) >= _FEWEST_LABELS:
        readings = {f"positive {name}": _as_positive(name, names) for name in compress(names, is_labelled)}
        yield Doubt(
            Notice.of("classes_unmatched.strays", labelled=compress(names, is_labelled), strays=strays),
            readings,
            spares_trend=True,
            categories=strays,
        )


def _only_suffers(statistic: AnyStatistic) -> bool:
    """Tell whether a class without positives can only make the statistic worse.

    It can flatter the others: it has many right noes, and its drop from a baseline is 0.
    """
    return isinstance(statistic, Statistic) and not (statistic.paired or counts_right_noes(statistic))


def _of_failed_answers(
    request: BatchRequest, names: Sequence[str], decided: Bools, labels: Labels
) -> Iterator[Doubt]:
    """Yield the doubt whether names that no label has are failed answers, which would each fail as a class.

    Settings of its own show that a name is meant as a class.
    """
    is_labelled = (labels.value == 1).any(axis=0)
    fewest = 1 if len(labels) == len(decided) else _FEWEST_ALIKE  # A sample may lack a rare class by chance.
    unlabelled = compress(names, (decided[labels.index].sum(axis=0) >= fewest) & ~is_labelled)
    strays = [name for name in unlabelled if name not in (request.categories or {})]
    if strays and is_labelled.sum() > 2 and len(labels) >= _FEWEST_LABELS:
        reading = {"classes": Column([name for name in names if name not in strays])}
        notice = Notice.of("classes_unmatched.decided", only_decided=strays)
        yield Doubt(
            notice,
            {"failed answers": reading},
            affects=lambda statistic: statistic.metric.name != "accuracy",  # The item is wrong either way.
            spares_pass=lambda statistic: _only_suffers(statistic) and not getattr(request, "max_gap", None),
            spares_trend=True,
            categories=strays,
        )


def of_seen_classes(
    request: BatchRequest, names: Sequence[str], decided: Bools, baseline: Bools | None, labels: Labels
) -> Iterator[Doubt]:
    """Yield the doubts about classes that are known only from the items."""
    yield from of_synonyms(names, decided, labels, is_baseline=False)
    # A baseline of another length is refused later, with its own message.
    if baseline is not None and len(baseline) > labels.index.max(initial=0):
        yield from of_synonyms(names, baseline, labels, is_baseline=True)
    if request.task != "multilabel" and not request.positive:
        yield from _of_strays(names, decided, labels)
        yield from _of_failed_answers(request, names, decided, labels)


def of_overlap(
    names: Sequence[str], decided: Bools, labels: Labels, may_advise: bool
) -> Iterator[Doubt | Notice]:
    """Yield what there is to say of names that only the decisions have. Having none in common is a doubt.

    An average is offered as a way round failed answers only if `may_advise`.
    """
    is_decided = decided.any(axis=0)
    is_labelled = (labels.value == 1).any(axis=0)
    only_decided = list(compress(names, is_decided & ~is_labelled))
    only_labelled = list(compress(names, is_labelled & ~is_decided))
    if only_decided and only_labelled:
        notice = Notice.of("classes_unmatched", only_decided=only_decided, only_labelled=only_labelled)
        yield notice if (is_decided & is_labelled).any() else Doubt(notice)  # No model is always wrong.
    elif only_decided and len(labels) == len(decided) and may_advise:
        yield Notice.of("classes_unmatched.decided", only_decided=only_decided)


def of_sums(by_class: Iterable[NDArray[Any]]) -> Iterator[Doubt]:
    """Yield the doubt whether a model whose probabilities do not sum to 1 decides each class by itself."""
    total = sum(float(scores.mean(dtype=np.float64)) for scores in by_class)
    if abs(total - 1) > _SUM_TOLERANCE:
        yield Doubt(Notice.of("not_multiclass", total=total), {"multilabel": {"task": "multilabel"}})


def _mixes_of_others(
    names: Sequence[str], positive: int, prevalence: Sequence[float], decided: Bools, labels: Labels
) -> dict[str, dict[str, float]]:
    """Return each class's share under the extreme mixes of the negatives, by a name for the mix.

    The false positive rate is the mean of the other classes' own, so it is highest where all negatives are of
    the class that is most often flagged, and lowest likewise. Each end of the `prevalence` gets both.
    """
    of_class = labels.value == 1
    flagged = (of_class & decided[labels.index, positive, None]).sum(axis=0)
    sizes = of_class.sum(axis=0)
    others = np.setdiff1d(np.flatnonzero(sizes), [positive])
    # Adding one error and one success to each breaks ties in favour of the classes that are known least.
    rates = (flagged[others] + 1) / (sizes[others] + 2)
    mixes = {}
    for extreme in others[[rates.argmax(), rates.argmin()]] if len(others) > 1 else ():
        for share in prevalence:
            shares = np.full(len(names), (1 - share) * _TRACE)
            shares[[positive, extreme]] = share, 1 - share
            mixes[f"{names[extreme]} beside {share}"] = dict(zip(names, shares.tolist(), strict=True))
    return mixes


def has_known_mix(reference: Reference) -> bool:
    """Tell whether the reference stands for some mix of all the classes, and is not tried at extreme ones."""
    shares = reference.prevalence
    if reference.sampling != "by_class":
        return True
    return isinstance(shares, dict) and not any(
        isinstance(share, float) and share <= _TRACE for share in shares.values()
    )


def _needs_negatives(statistic: AnyStatistic) -> bool:
    """Tell whether the statistic depends on the negatives, as all but recall and its complement do."""
    return not is_within_classes(statistic.metric, (1,))


def of_mix(
    holder: BatchRequest | Reference, names: Sequence[str], positive: int, decided: Bools, labels: Labels
) -> Iterator[Doubt]:
    """Yield the doubt that one `prevalence` leaves: how the negatives are shared among their classes."""
    mixes = _mixes_of_others(names, positive, sent_for("", holder.prevalence) or (), decided, labels)
    readings: dict[str, dict[str, Any]] = {name: {"prevalence": mix} for name, mix in mixes.items()}
    if isinstance(holder, Reference):
        readings = {
            name: {"reference": holder.model_copy(update=changes)} for name, changes in readings.items()
        }
    if readings:
        yield Doubt(Notice.of("class_mix_assumed"), readings, _needs_negatives, is_of_sample=True)
