"""One category's fields, checked against each other and turned into a `Category`.

Errors point from the category on. The caller knows where in the request that stands.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.calibration.calibrator import Calibrator
from fhat.stats.data.batch import Category
from fhat.stats.data.columns import NO_LABELS, Labels, Strata, Training
from fhat.stats.data.ids import Ids, name_text
from fhat.stats.data.units import Clusters
from fhat.stats.types import Bools, Floats, Ints, Scale
from fhat.wire import requests
from fhat.wire.columns import SentLabels, binary_labels, graded_opinions, require_all
from fhat.wire.doubts import of_outputs
from fhat.wire.errors import InputError, entry_error, pointer, repeat_error, shown, within
from fhat.wire.model import Model
from fhat.wire.names import first_spellings
from fhat.wire.outputs import (
    Rules,
    as_margins,
    of_positive,
    read_decisions,
    read_output,
    read_scores,
    require_length,
    sent_scores,
)
from fhat.wire.weighting import sent_for

_ATTRIBUTES = {"inclusion_probabilities": "inclusion", "weights": "sent_weights"}
"""A column goes to the attribute of `Category` that has its name, except for these."""
_NO_CLUSTER = ("", "na", "n/a", "nan", "null", "none", "<na>", "\\n")
_LIGHTEST = 1e-15
"""Of the heaviest weight. A smaller one adds nothing to a sum with that."""


def _repeat(values: NDArray[Any]) -> list[int]:
    """The first two positions of some value that stands twice, if one does."""
    ordered = np.sort(values)
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    return list(np.flatnonzero(values == twice[0])[:2].tolist()) if len(twice) else []


def read_labels(
    sent: SentLabels | Labels | None, size: int, read: Callable[[Any], Labels] = binary_labels
) -> Labels:
    """Dense or sparse labels, as sparse ones. `read` turns the values into codes."""
    if not isinstance(sent, SentLabels):  # Those of a class have been read already.
        return sent or NO_LABELS
    if sent.index is None:
        require_length("labels", sent.values, size)
    else:
        _check_positions(sent.index, size)
    with within("/labels" if sent.index is None else "/labels/value"):
        labels = read(sent.values)
    if sent.index is None:
        return labels
    rows = sent.index[labels.index]
    order = np.argsort(rows)
    return Labels(rows[order], labels.value[order])


def _check_positions(index: Ints, size: int) -> None:
    with within("/labels/index"):
        require_all(index < size, index, f"Positions count from 0, and there are {size:,} items.")
        if pair := _repeat(index):
            raise repeat_error(f" both label position {index[pair[0]]}. Keep one.", pair[0], pair[1])


def _ids(sent: Any, rules: Rules) -> Ids:
    ids = Ids(len(sent), sent)
    if pair := _repeat(ids.codes):
        name = shown(ids.take(np.array(pair))[0])
        remedy = (
            "If they are one item, scored more than once, they are not independent: send those names as "
            "`clusters` instead, or for a table say so in `columns`: cluster=id. Otherwise give each its own."
        )
        raise repeat_error(f" have the same id, {name}. {remedy}", pair[0], pair[1])
    return ids


def _strata(sent: Any, rules: Rules) -> Strata:
    """Stratum names, numbered in sorted order."""
    numbers: dict[Any, int] = {}
    if isinstance(sent, np.ndarray):
        distinct, codes = np.unique(sent, return_inverse=True)
    else:
        codes = np.fromiter((numbers.setdefault(name, len(numbers)) for name in sent), np.int64, len(sent))
    rules.limits.check("max_strata", int(codes.max(initial=0)) + 1, "strata")
    texts = [name_text(name) for name in (distinct.tolist() if isinstance(sent, np.ndarray) else numbers)]
    names = {name: at for at, name in enumerate(sorted(set(texts)))}
    return Strata(tuple(names), np.array([names[text] for text in texts], np.int64)[codes])


def _counts(counts: Floats, rules: Rules) -> Floats | None:
    require_all(counts >= 1, counts, "A row stands for at least one item. Leave out the empty ones.")
    rules.limits.check("max_count", float(counts.sum()), "items in `counts`")
    return counts if counts.max() > 1 else None


def _members(column: NDArray[Any], rules: Rules) -> Floats:
    if column.ndim != 2 or column.size == 0:
        raise InputError("", "Send a row per item, with a margin for each member of the committee.")
    return column.astype(np.float64, copy=False)


def _clusters(sent: Any, rules: Rules) -> Clusters:
    """Return the clusters of these names. All spellings of a name are one cluster."""
    if isinstance(sent, np.ndarray):
        return Clusters.of(Ids(len(sent), sent))
    texts = {each: name_text(each).strip() for each in dict.fromkeys(sent)}
    for each, text in texts.items():
        if text.lower() in _NO_CLUSTER:
            remedy = "Give an item that belongs to no cluster a name of its own, such as its id."
            raise entry_error(
                f" is {shown(each)}, which stands for a missing value. {remedy}", sent.index(each)
            )
        texts[each] = text.removesuffix(".0") if text.removesuffix(".0").lstrip("-").isdecimal() else text
    as_spelt = Ids(len(sent), [texts[each] for each in sent])
    first = first_spellings(sorted(texts.values()))
    if all(name == spelling for name, spelling in first.items()):
        return Clusters.of(as_spelt)
    merged = Clusters.of(Ids(len(sent), [first[texts[each]] for each in sent]))
    return replace(merged, as_spelt=as_spelt.codes)


def _weights(weights: Floats, rules: Rules) -> Floats:
    require_all(weights >= 0, weights, "Send a weight from 0 up.")
    is_visible = (weights == 0) | (weights >= weights.max() * _LIGHTEST)
    require_all(
        is_visible, weights, f"Beside a weight of {weights.max():g}, that is lost in rounding. Send 0."
    )
    return weights


_READERS: dict[str, Callable[[Any, Rules], Any]] = {
    "ids": _ids,
    "strata": _strata,
    "counts": _counts,
    "members": _members,
    "clusters": _clusters,
    "weights": _weights,
    "judge": lambda sent, rules: graded_opinions(sent),
}
"""The columns that need more than the checks of their kind."""


def _other_columns(fields: Model, size: int, rules: Rules) -> dict[str, Any]:
    """Every column but the labels and the models' outputs, by its attribute of `Category`."""
    columns = {}
    for name in requests.ROLES:
        sent = getattr(fields, name, None)
        if sent is None or name in ("scores", "decisions", "labels", "plan_scores", "plan_decisions"):
            continue
        require_length(name, sent, size)
        key = (name, id(sent))
        if name in _READERS and key not in rules.known:
            with within(pointer(name)):
                rules.known[key] = _READERS[name](sent, rules)
        columns[_ATTRIBUTES.get(name, name)] = rules.known.get(key, sent)
    return columns


@within("/reference")
def _reference(sent: requests.Reference, own: Category, rules: Rules) -> Category:
    if (sent.decisions is None) != (own.decisions is None):
        raise InputError(
            "/decisions", "Send `decisions` for both the batch and its reference, or for neither."
        )
    if (sent.scores is not None) != own.has_scores:
        raise InputError("/scores", "Send `scores` for both the batch and its reference, or for neither.")
    output = read_output("scores", sent.scores, own.threshold, sent.decisions, rules)
    labels = read_labels(sent.labels, len(output.scores))
    if not len(labels.answered()):
        raise InputError("/labels", "The reference has no labels. Send 0 or 1 for its items.")
    columns, prevalence = _other_columns(sent, len(output.scores), rules), sent_for(own.name, sent.prevalence)
    return replace(output, name=own.name, labels=labels, sent_prevalence=prevalence, **columns)


@within("/baseline")
def _baseline(sent: requests.Baseline, size: int, rules: Rules) -> Bools:
    if (
        sent.threshold is None
        and (decisions := read_decisions("decisions", sent.decisions, size)) is not None
    ):
        return decisions
    if sent.scores is None:
        raise InputError("/scores", "Send the baseline's `scores` and `threshold`, or else its `decisions`.")
    require_length("scores", sent.scores, size)
    if sent.threshold is not None:
        rules = replace(rules.on_any_scale(), score_of="positive")  # Only its decisions matter.
    elif sent.scores.size and not _look_like(sent.scores, rules.scale):
        raise InputError(
            "/threshold",
            f"The baseline's scores don't look like the batch's scale, `{rules.scale}`, whose default "
            "threshold would misjudge it. Send `baseline.threshold`, such as 0.5 for probabilities or "
            "0 for margins.",
        )
    return read_output("scores", sent.scores, sent.threshold, sent.decisions, rules).flagged


@within("/baseline")
def _baseline_scores(sent: requests.Baseline, size: int, rules: Rules) -> Floats | None:
    """They are kept only for metrics of the ranking."""
    if sent.scores is None or not rules.ranks:
        return None
    require_length("scores", sent.scores, size)
    rules = replace(rules.on_any_scale(), score_of=None if sent.decisions is None else rules.score_of)
    return read_output("scores", sent.scores, None, sent.decisions, rules).scores


@within("/slices")
def _slices(sent: dict[str, Strata], size: int) -> dict[str, Strata]:
    for by, column in sent.items():
        require_length(by, column.codes, size)
    return sent


def _look_like(scores: NDArray[Any], scale: Scale) -> bool:
    if scale == "probability":
        return bool(scores.min() >= 0 and scores.max() <= 1)
    return bool(scores.min() < 0)


@within("/training")
def _training(sent: requests.Training, rules: Rules) -> Training:
    size = len(sent.labels.values)
    labels = read_labels(sent.labels, size).answered()
    if len(labels) < size or size == 0:
        raise InputError("/labels", "Every training item needs a label, 0 or 1.")

    def checked(name: str, column: Floats | None) -> Floats | None:
        require_length(name, column, size)
        return None if column is None else read_scores(name, column, rules).astype(np.float64)

    scores, held_out = checked("scores", sent.scores), checked("held_out", sent.held_out)
    return Training(labels.value == 1, scores, _other_columns(sent, size, rules).get("members"), held_out)


def _check_calibrator(calibrator: Calibrator, own: Category) -> None:
    if own.reference is not None:
        raise InputError("/calibrator", "Send `calibrator` or `reference`, not both.")
    if calibrator.scale != own.scale:
        cause = f"It was fitted on the scale `{calibrator.scale}`, not `{own.scale}`."
        raise InputError("/calibrator", f"{cause} Set `scale`, or fit a new one.")
    if calibrator.basis == "reference" and (calibrator.threshold is None) != (own.threshold is None):
        detail = "Send `decisions` both when fitting a calibrator and when using it, or neither time."
        raise InputError("/calibrator", detail)
    width = 0 if own.members is None else own.members.shape[1]
    if calibrator.members and width != len(calibrator.members) and width <= max(calibrator.members):
        detail = f"This committee needs the columns {list(calibrator.members)} of `members`, or all."
        raise InputError("/members", detail)


def _planned_on(fields: requests.CategoryFields, own: Category, rules: Rules) -> dict[str, Any]:
    """The output of the model that the plan was drawn on, if that was another."""
    size, scores = len(own.scores), fields.plan_scores
    decisions = read_decisions("plan_decisions", fields.plan_decisions, size)
    require_length("plan_scores", scores, size)
    if scores is not None:
        scores = read_scores("plan_scores", scores, rules.on_any_scale())
        scores = of_positive(scores, decisions, rules, "/plan_decisions")
    elif decisions is not None and not own.has_scores:
        scores = as_margins(decisions)
    return {"plan_scores": scores, "plan_decisions": decisions}


def read_category(name: str, fields: requests.CategoryFields, rules: Rules) -> Category:
    """A checked category."""
    output = read_output(*sent_scores(fields, rules.scale), fields.threshold, fields.decisions, rules)
    size = len(output.scores)
    own = replace(output, name=name, **_other_columns(fields, size, rules))
    for field in ("calibrator", "training", "members") if not own.has_scores else ():
        if getattr(fields, field) is not None:
            raise InputError(
                pointer(field), f"`{field}` needs `scores`, and this model gives only decisions."
            )
    category = replace(
        own,
        **_planned_on(fields, own, rules),
        labels=read_labels(fields.labels, size),
        reference=_reference(fields.reference, own, rules) if fields.reference else None,
        baseline=_baseline(fields.baseline, size, rules) if fields.baseline else None,
        baseline_scores=_baseline_scores(fields.baseline, size, rules) if fields.baseline else None,
        slices=_slices(fields.slices or {}, size),
        training=_training(fields.training, rules) if fields.training else None,
        calibrator=fields.calibrator,
        sent_prevalence=sent_for(name, fields.prevalence),
    )
    if category.calibrator is not None:
        _check_calibrator(category.calibrator, category)
    doubts = tuple(of_outputs(category, fields, rules.score_of is not None))
    return replace(category, doubts=doubts) if doubts else category
