"""One category's fields, checked against each other and turned into a `Category`.

Errors point from the category on. The caller knows where in the request that stands.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.calibration.calibrator import Calibrator
from fhat.stats.data.category import Category
from fhat.stats.data.columns import NO_LABELS, Labels, Strata, Training
from fhat.stats.data.constant import positions
from fhat.stats.data.ids import Ids, name_text
from fhat.stats.data.units import Clusters
from fhat.stats.types import LARGEST_WHOLE, SKIP, Bools, Floats, Ints, Scale
from fhat.wire import item_fields
from fhat.wire.answers import SKIPPED, Codes
from fhat.wire.column import Column
from fhat.wire.errors import InputError, pointer, within
from fhat.wire.invalid import of_yes_or_no
from fhat.wire.kinds import SentLabels
from fhat.wire.model import Model
from fhat.wire.names import first_spellings
from fhat.wire.outputs import (
    Rules,
    as_margins,
    flagged_by,
    of_positive,
    read_decisions,
    read_output,
    read_scores,
    require_length,
    sent_scores,
)
from fhat.wire.weighting import sent_for
from fhat.words import say

_ATTRIBUTES = {"inclusion_probabilities": "inclusion", "weights": "sent_weights"}
"""A column goes to the attribute of `Category` that has its name, except for these."""
_NO_CLUSTER = ("", "na", "n/a", "nan", "null", "none", "<na>", "\\n")
_LIGHTEST = 1e-15
"""The least weight, as a share of the heaviest. A smaller one adds nothing to a sum with that."""


def _repeat(values: NDArray[Any]) -> list[int]:
    """Return the first two positions of some value that stands twice, if one does."""
    ordered = np.sort(values)
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    return list(np.flatnonzero(values == twice[0])[:2].tolist()) if len(twice) else []


def read_labels(
    sent: SentLabels | Labels | None, size: int, rules: Rules, read: Callable[[Column], Codes] | None = None
) -> Labels:
    """Return dense or sparse labels as sparse ones, without the ignored.

    `read` gives a row of codes for each label, one for each class. By default they are a yes or a no.
    """
    if not isinstance(sent, SentLabels):  # Those of a class have been read already.
        return sent or NO_LABELS
    if sent.index is None:
        require_length("labels", sent.column, size)
    else:
        _check_positions(sent.index, size)
    with within("/labels" if sent.index is None else "/labels/value"):
        codes = (read or rules.vocabulary.binary)(sent.column)
    first = codes if codes.ndim == 1 else codes[:, 0]
    is_drawn = (first >= 0) | (first == SKIPPED)
    drawn = positions(len(first)) if is_drawn.all() else np.flatnonzero(is_drawn)
    if sent.index is not None:
        drawn = drawn[np.argsort(sent.index[drawn])]
    values = codes if sent.index is None and len(drawn) == len(codes) else codes[drawn]
    if first.min(initial=0) <= SKIPPED:
        values = np.where(values == SKIPPED, np.int8(SKIP), values)
    return Labels(sent.rows(drawn), np.asarray(values, np.int8, order="F"))


def _check_positions(index: Ints, size: int) -> None:
    with within("/labels/index"):
        column = Column(index)
        column.require(index < size, "position_unknown", size=size)
        if pair := _repeat(index):
            raise column.error(
                say("position_twice", position=index[pair[0]], place=column.place(pair[0])), pair[1]
            )


def _ids(sent: Column, rules: Rules) -> Ids:
    ids = Ids(len(sent), sent.values)
    # Python's own hashes show that texts differ in a tenth of the time of the codes, which few routes need.
    are_texts = isinstance(sent.values, list) and set(map(type, sent.values)) == {str}
    if are_texts and not _repeat(np.fromiter(map(hash, sent.values), np.int64, len(sent))):
        return ids
    if pair := _repeat(ids.codes):
        raise sent.error(say("id_twice", id=ids.take(np.array(pair))[0], place=sent.place(pair[0])), pair[1])
    return ids


def _strata(column: Column, rules: Rules) -> Strata:
    """Return the strata of these names, numbered in sorted order."""
    sent = column.values
    numbers: dict[Any, int] = {}
    if isinstance(sent, np.ndarray):
        distinct, codes = np.unique(sent, return_inverse=True)
    else:
        codes = np.fromiter((numbers.setdefault(name, len(numbers)) for name in sent), np.int64, len(sent))
    rules.limits.check("max_strata", int(codes.max(initial=0)) + 1, "strata")
    texts = [name_text(name) for name in (distinct.tolist() if isinstance(sent, np.ndarray) else numbers)]
    names = {name: at for at, name in enumerate(sorted(set(texts)))}
    return Strata(tuple(names), np.array([names[text] for text in texts], np.int64)[codes])


def _counts(sent: Column, rules: Rules) -> Floats | None:
    counts: Floats = sent.values
    sent.require(counts >= 1, "count_zero")
    rules.limits.check("max_count", float(counts.sum()), "items in `counts`")
    return counts if counts.max() > 1 else None


def _members(sent: Column, rules: Rules) -> Floats:
    column: NDArray[Any] = sent.values
    if column.ndim != 2 or column.size == 0:
        raise InputError("", say("members_shape"))
    return column.astype(np.float64, copy=False)


def _clusters(column: Column, rules: Rules) -> Clusters:
    """Return the clusters of these names. All spellings of a name are one cluster."""
    sent = column.values
    if isinstance(sent, np.ndarray):
        return Clusters.of(Ids(len(sent), sent))
    texts = {name: name_text(name).strip() for name in dict.fromkeys(sent)}
    for name, text in texts.items():
        if text.lower() in _NO_CLUSTER:
            raise column.error(say("cluster_missing", value=name), sent.index(name))
        texts[name] = text.removesuffix(".0") if text.removesuffix(".0").lstrip("-").isdecimal() else text
    as_spelt = Ids(len(sent), [texts[name] for name in sent])
    first = first_spellings(sorted(texts.values()))
    if all(name == spelling for name, spelling in first.items()):
        return Clusters.of(as_spelt)
    merged = Clusters.of(Ids(len(sent), [first[texts[name]] for name in sent]))
    return replace(merged, as_spelt=as_spelt.codes)


def _weights(sent: Column, rules: Rules) -> Floats:
    weights: Floats = sent.values
    sent.require(weights >= 0, "weight_negative")
    sent.require((weights == 0) | (weights >= weights.max() * _LIGHTEST), "weight_lost", most=weights.max())
    return weights


def _opinions(sent: Column, rules: Rules) -> Floats:
    """Return a judge's answers as numbers, with NaN where it gave none."""
    values = sent.values
    if isinstance(values, list) and not {str, list}.isdisjoint(map(type, values)):
        codes = rules.vocabulary.binary(sent, "opinion_unknown")
        return np.where(codes >= 0, codes, np.nan)
    try:
        grades = np.array(values, np.float64)
    except OverflowError:
        grades = np.array(
            [math.inf if value and abs(value) > LARGEST_WHOLE else value for value in values], float
        )
    Column(grades).require(~(np.abs(grades) > LARGEST_WHOLE), "grade_too_large")
    return grades


def _inclusion(sent: Column, rules: Rules) -> Floats:
    chances: Floats = sent.values
    sent.require((chances >= 0) & (chances <= 1), "chance_invalid")
    return chances


_READERS: dict[str, Callable[[Column, Rules], Any]] = {
    "ids": _ids,
    "strata": _strata,
    "counts": _counts,
    "members": _members,
    "clusters": _clusters,
    "weights": _weights,
    "judge": _opinions,
    "inclusion_probabilities": _inclusion,
}
"""The reader of each column but the labels and the models' outputs."""


def _other_columns(fields: Model, size: int, rules: Rules) -> dict[str, Any]:
    """Read every column but the labels and the models' outputs, keyed by its attribute of `Category`."""
    columns = {}
    for name, read in _READERS.items():
        if (sent := getattr(fields, name, None)) is None:
            continue
        require_length(name, sent, size)
        key = (name, sent)
        if key not in rules.known:
            with within(pointer(name)):
                rules.known[key] = read(sent, rules)
        columns[_ATTRIBUTES.get(name, name)] = rules.known[key]
    return columns


@within("/reference")
def _reference(sent: item_fields.Reference, own: Category, rules: Rules) -> Category:
    if (sent.decisions is None) != (own.decisions is None):
        raise InputError("/decisions", say("reference_decisions"))
    if (sent.scores is not None) != own.has_scores:
        raise InputError("/scores", say("reference_scores"))
    output = read_output("scores", sent.scores, own.threshold, sent.decisions, rules)
    labels = read_labels(sent.labels, len(output.scores), rules)
    if not len(labels.answered()):
        raise InputError("/labels", say("reference_unlabelled"))
    columns = _other_columns(sent, len(output.scores), rules)
    prevalence = sent_for(own.name, sent.prevalence)
    return replace(output, name=own.name, labels=labels, sent_prevalence=prevalence, **columns)


@within("/baseline")
def _baseline(sent: item_fields.Baseline, size: int, rules: Rules) -> Bools:
    if (
        sent.threshold is None
        and (codes := read_decisions("decisions", sent.decisions, rules, size)) is not None
    ):
        return np.asarray(codes == 1)
    if sent.scores is None:
        raise InputError("/scores", say("baseline_empty"))
    require_length("scores", sent.scores, size)
    if sent.threshold is not None:
        rules = replace(rules.on_any_scale(), score_of="positive")  # Only its decisions matter.
    elif sent.scores.values.size and not _look_like(sent.scores.values, rules.scale):
        raise InputError(
            "/threshold",
            say("baseline_scale", scale=rules.scale),
        )
    return read_output("scores", sent.scores, sent.threshold, sent.decisions, rules).flagged


@within("/baseline")
def _baseline_scores(sent: item_fields.Baseline, size: int, rules: Rules) -> Floats | None:
    """Return the baseline's scores, which are kept only for metrics of the ranking."""
    if sent.scores is None or not rules.ranks:
        return None
    require_length("scores", sent.scores, size)
    if rules.scale != "probability" or not _look_like(sent.scores.values, "probability"):
        rules = rules.on_any_scale()
    rules = replace(rules, score_of=None if sent.decisions is None else rules.score_of)
    return read_output("scores", sent.scores, None, sent.decisions, rules).scores


@within("/slices")
def _slices(sent: dict[str, Strata], size: int) -> dict[str, Strata]:
    for by, column in sent.items():
        require_length(by, column.codes, size)
    return sent


@within("/explain")
def _traits(sent: dict[str, Column], size: int) -> dict[str, Column]:
    for name, column in sent.items():
        require_length(name, column, size)
    return sent


def _look_like(scores: NDArray[Any], scale: Scale) -> bool:
    if scale == "probability":
        return bool(scores.min() >= 0 and scores.max() <= 1)
    return bool(scores.min() < 0)


@within("/training")
def _training(sent: item_fields.Training, rules: Rules) -> Training:
    size = len(sent.labels.column)
    labels = read_labels(sent.labels, size, rules).answered()
    if len(labels) < size or size == 0:
        raise InputError("/labels", say("training_unlabelled"))

    def checked(name: str, column: Column | None) -> Floats | None:
        require_length(name, column, size)
        return None if column is None else read_scores(name, column, rules).astype(np.float64)

    scores = checked("scores", sent.scores)
    held_out = checked("held_out", sent.held_out)
    return Training(labels.value == 1, scores, _other_columns(sent, size, rules).get("members"), held_out)


def _check_calibrator(calibrator: Calibrator, own: Category) -> None:
    if own.reference is not None:
        raise InputError("/calibrator", say("calibrator_and_reference"))
    if calibrator.scale != own.scale:
        raise InputError("/calibrator", say("calibrator_scale", scale=calibrator.scale, sent=own.scale))
    if calibrator.basis == "reference" and (calibrator.threshold is None) != (own.threshold is None):
        raise InputError("/calibrator", say("calibrator_decisions"))
    width = 0 if own.members is None else own.members.shape[1]
    if calibrator.members and width != len(calibrator.members) and width <= max(calibrator.members):
        raise InputError("/members", say("members_missing", columns=list(calibrator.members)))


def _planned_on(fields: item_fields.CategoryFields, own: Category, rules: Rules) -> dict[str, Any]:
    """Return the output of the model that the plan was drawn on, if that was another."""
    size, scores = len(own.scores), None
    decisions = flagged_by(read_decisions("plan_decisions", fields.plan_decisions, rules, size))
    require_length("plan_scores", fields.plan_scores, size)
    if fields.plan_scores is not None:
        scores = read_scores("plan_scores", fields.plan_scores, rules.on_any_scale())
        scores = of_positive(scores, decisions, rules, "/plan_decisions")
    elif decisions is not None and not own.has_scores:
        scores = as_margins(decisions)
    return {"plan_scores": scores, "plan_decisions": decisions}


def read_category(name: str, fields: item_fields.CategoryFields, rules: Rules, at: str = "") -> Category:
    """Check one category's fields against each other, and return them as the `Category` that stands `at`."""
    output = read_output(*sent_scores(fields, rules.scale), fields.threshold, fields.decisions, rules)
    size = len(output.scores)
    own = replace(output, name=name, at=at, **_other_columns(fields, size, rules))
    for field in ("calibrator", "training", "members") if not own.has_scores else ():
        if getattr(fields, field) is not None:
            raise InputError(pointer(field), say("needs_scores", field=field))
    category = replace(
        own,
        **_planned_on(fields, own, rules),
        labels=read_labels(fields.labels, size, rules),
        reference=_reference(fields.reference, own, rules) if fields.reference else None,
        baseline=_baseline(fields.baseline, size, rules) if fields.baseline else None,
        baseline_scores=_baseline_scores(fields.baseline, size, rules) if fields.baseline else None,
        slices=_slices(fields.slices or {}, size),
        traits=_traits(fields.explain or {}, size),
        training=_training(fields.training, rules) if fields.training else None,
        calibrator=fields.calibrator,
        sent_prevalence=sent_for(name, fields.prevalence),
    )
    if fields.inclusion_probabilities is not None and category.inclusion is not None:
        with within("/inclusion_probabilities"):
            fields.inclusion_probabilities.require(
                (category.inclusion > 0) | ~category.is_labelled, "chance_invalid"
            )
    if category.calibrator is not None:
        _check_calibrator(category.calibrator, category)
    return of_yes_or_no(category, fields, rules)
