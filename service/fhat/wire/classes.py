"""Scores or decisions with class names, as the fields of one category per class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from fhat.stats.data.columns import Labels
from fhat.stats.data.ids import name_text, rounded
from fhat.stats.lazy import cached_property
from fhat.stats.types import SKIP, Bools, Ints, Notice
from fhat.wire import class_doubts
from fhat.wire.asked import refuse_misleading
from fhat.wire.categories import read_labels
from fhat.wire.class_names import MARK, are_classes_seen, as_list
from fhat.wire.columns import SentLabels, skip_word
from fhat.wire.errors import InputError, entry_error, pointer, shown, within
from fhat.wire.model import Model
from fhat.wire.names import (
    Finder,
    nearest,
)
from fhat.wire.outputs import Rules, read_scores, require_length, sent_scores
from fhat.wire.requests import ROLES, SHARED, BatchRequest, CategoryFields, Reference
from fhat.wire.weighting import class_shares, refusal_of_weights

PER_CLASS = ("threshold", "require", "at_most", "calibrator", "prevalence")
"""What `categories` may give a class."""
TOP_CLASS = ""
"""The name of the question "is the top class right?". No class can have it."""

_SPLIT = ("scores", "decisions", "labels", "plan_scores", "plan_decisions", "judge")
_UNSPLIT = {*ROLES, "training"} - {*SHARED, *_SPLIT}
_OF_ONE_CATEGORY = [name for name in CategoryFields.model_fields if name in _UNSPLIT]
_PIECE = 2**16
"""Scores that fit in the processor's cache."""
_LARGEST_LOGIT = 1e300
"""The softmax subtracts logits, and their difference must stay finite."""
_SPREAD = Notice(
    "scores_spread",
    "Only the predicted class has a probability, so the rest is spread evenly over the others. Without "
    "labels, a class's recall and F1 rest on that too.",
)


@dataclass(frozen=True)
class _Matrix:
    """One model's scores, decisions and labels, with a column per class."""

    scores: NDArray[Any] | None
    decided: Bools | None
    """None where thresholds decide."""
    labels: Labels | None

    def column(self, matrix: NDArray[Any], at: int | None, rows: Any = slice(None)) -> NDArray[Any]:
        """Of one class, in a matrix that has these rows. None stands for each item's top class."""
        return matrix[:, at] if at is not None else matrix[np.arange(len(matrix)), self._top[rows]]

    def fields(self, at: int | None) -> dict[str, Any]:
        """The scores, decisions and labels of one class."""
        fields: dict[str, Any] = {
            "scores": None if self.scores is None else self.column(self.scores, at),
            "decisions": None if self.decided is None else self.column(self.decided, at),
        }
        if labels := self.labels:
            fields["labels"] = Labels(labels.index, self.column(labels.value, at, labels.index))
        return fields

    @cached_property
    def _top(self) -> Ints:
        assert self.decided is not None
        return _top_class(self.decided)


def is_one_share(holder: BatchRequest | Reference) -> bool:
    """Its `prevalence` is that of the `positive` class, and says nothing of the others."""
    return isinstance(holder.prevalence, float | list)


class Classes:
    """Splits a request that has classes."""

    def __init__(self, request: BatchRequest, names: Any, rules: Rules) -> None:
        self.request, self.single = request, request.task != "multilabel"
        rules.limits.check("max_categories", len(names), "classes", "/classes")
        self.columns = {name_text(name): at for at, name in enumerate(as_list(names))}
        if len(self.columns) < max(len(names), 1 + self.single) or TOP_CLASS in self.columns:
            detail = "Send a different, non-empty name for each column. Multiclass needs two or more."
            raise InputError("/classes", detail)
        self._names, self._finder = list(self.columns), Finder(self.columns)
        self.request = request = self._with_own_spellings(request)
        self._check_fields()
        self._sent_rules = rules
        self.rules = replace(rules, score_of="positive")
        """For the classes' own scores, which have been through the softmax if they were logits."""
        if self.single and rules.scale == "logit":
            self.rules = replace(self.rules, scale="probability")

    def _spelling(self, name: str) -> str:
        """Return a class's name as `classes` has it, or any other text as it is."""
        at = self._finder.find(name)
        return name if at is None else self._names[at]

    def _with_own_spellings(self, request: BatchRequest) -> BatchRequest:
        """Return the request with the classes that its settings name spelt as `classes` has them."""
        changes: dict[str, Any] = {"positive": request.positive and self._spelling(request.positive)}
        for field in ("categories", "prevalence"):
            if isinstance(by_name := getattr(request, field), dict):
                changes[field] = {self._spelling(name): own for name, own in by_name.items()}
                if len(changes[field]) < len(by_name):
                    raise InputError(pointer(field), "Two of these names are of one class. Keep one.")
        return request.model_copy(update=changes)

    def categories(self) -> dict[str, CategoryFields]:
        """The fields of each class and, for multiclass, of `TOP_CLASS`."""
        request, planned = self.request, None
        matrix = self._matrix(
            *sent_scores(request, self._sent_rules.scale), request.decisions, request.labels
        )
        if request.plan_scores is not None or request.plan_decisions is not None:
            planned = self._matrix("plan_scores", request.plan_scores, request.plan_decisions)
        with within("/baseline"):
            old = request.baseline
            baseline = self._matrix("scores", old.scores, old.decisions) if old else None
        with within("/reference"):
            sent = request.reference
            reference = sent and self._matrix("scores", sent.scores, sent.decisions, sent.labels)
        self._review(matrix, baseline)
        own_shares = {name: own.prevalence for name, own in (request.categories or {}).items()}
        drawn = self._by_class(request, matrix, own_shares)
        with within("/reference"):
            drawn_reference = self._by_class(sent, reference, {}) if sent and reference else None
        judged = self._judged(matrix)
        categories = {}
        for name in [request.positive] if request.positive else [*self.columns, *[TOP_CLASS] * self.single]:
            at = self.columns.get(name)
            fields = matrix.fields(at) | drawn(at)
            if judged is not None:
                fields["judge"] = matrix.column(judged, at)
            if request.reference and reference and drawn_reference:
                update = reference.fields(at) | drawn_reference(at)
                fields["reference"] = request.reference.model_copy(update=update)
            if request.baseline and baseline and at is not None:
                fields["baseline"] = request.baseline.model_copy(update=baseline.fields(at))
            if planned and at is not None:
                fields |= {f"plan_{key}": column for key, column in planned.fields(at).items()}
            own = (request.categories or {}).get(name, CategoryFields())
            categories[name] = own.model_copy(update=fields)
        return categories

    def _judged(self, matrix: _Matrix) -> NDArray[Any] | None:
        """Whether the judge names each class, or NaN where it gave no answer."""
        if (sent := self.request.judge) is None:
            return None
        rows = matrix.scores if matrix.decided is None else matrix.decided
        assert rows is not None
        require_length("judge", sent, len(rows))
        with within("/judge"):
            named = self._labels(sent)
        judged = np.full(rows.shape, np.nan, order="F")
        judged[named.index] = np.where(named.value == SKIP, np.nan, named.value)
        return judged

    def _by_class(
        self, holder: BatchRequest | Reference, matrix: _Matrix, own: dict[str, Any]
    ) -> Callable[[int | None], dict[str, Any]]:
        """For a set drawn by class, what gives each class its `prevalence`, and the others their mix."""
        if holder.sampling != "by_class":
            return lambda at: {}
        if holder.weights is not None:
            raise refusal_of_weights("by_class")
        positive = self.request.positive
        if not (self.single or positive):
            detail = (
                "One set of items cannot have been drawn by each of several labels. Name the one that it was "
                "balanced for as `positive`, or send each label's own set under `categories`."
            )
            raise InputError("/sampling", detail)
        if positive and (not self.single or is_one_share(holder)):
            decided, labels = matrix.decided, matrix.labels
            if self.single and len(self.columns) > 2 and decided is not None and labels is not None:
                self.rules.add(
                    class_doubts.of_mix(holder, self._names, self.columns[positive], decided, labels)
                )
            return lambda at: {}
        shares, labels = class_shares(holder.prevalence, list(self.columns), own), matrix.labels
        if shares is None or labels is None:
            return lambda at: {}
        rows = matrix.scores if matrix.decided is None else matrix.decided
        assert rows is not None
        require_length("counts", holder.counts, len(rows))
        true, counts = (
            labels.value.argmax(axis=1),
            None if holder.counts is None else holder.counts[labels.index],
        )
        sizes, mix = np.bincount(true, counts, len(shares)), np.ones(len(rows))
        if not sizes.all():
            absent = shown(list(self.columns)[int(sizes.argmin())])
            raise InputError("/labels", f"No item is of the class {absent}. Draw some of every class.")
        mix[labels.index] = (shares / sizes)[true]
        return lambda at: {"weights": mix, "prevalence": None if at is None else shares[at]}

    def _review(self, matrix: _Matrix, baseline: _Matrix | None) -> None:
        """Add the doubts and notices on whether these classes are what the caller means."""
        request, rules, decided, labels = self.request, self.rules, matrix.decided, matrix.labels
        if request.decisions is None:
            if request.task is None and rules.scale == "probability" and matrix.scores is not None:
                rules.add(class_doubts.of_sums(matrix.scores.T))
        elif decided is not None and labels is not None:
            if are_classes_seen(request):
                of_baseline = baseline.decided if baseline else None
                rules.add(class_doubts.of_seen_classes(request, self._names, decided, of_baseline, labels))
            may_advise = matrix.scores is None and not (request.positive or rules.doubts)
            rules.add(class_doubts.of_overlap(self._names, decided, labels, may_advise))

    def _check_fields(self) -> None:
        request = self.request
        parts: dict[str, Model | None] = {"": request, "/reference": request.reference}
        parts["/baseline"] = request.baseline
        for name, own in (request.categories or {}).items():
            at = pointer("categories", name)
            if name not in self.columns:
                raise InputError(at, f"{shown(name)} is not one of `classes`. Correct it, or remove it.")
            if others := [field for field, sent in own if sent is not None and field not in PER_CLASS]:
                detail = (
                    "A class takes only `threshold`, `require`, `at_most`, `calibrator` and `prevalence`."
                )
                raise InputError(f"{at}/{others[0]}", detail)
            parts[at] = own
        for at, part in parts.items():
            for field in _OF_ONE_CATEGORY:
                if getattr(part, field, None) is not None:
                    detail = f"`{field}` belongs to one category. Send `categories` in place of `classes`."
                    raise InputError(f"{at}/{field}", detail)
            if self.single and getattr(part, "threshold", None) is not None:
                detail = "Multiclass flags each item's top class. For thresholds, set `task: multilabel`."
                raise InputError(f"{at}/threshold", detail)
        if self.single and len(self.columns) > 2 and not request.positive:
            refuse_misleading(request)
        if request.positive is not None and request.positive not in self.columns:
            detail = f"{shown(request.positive)} is not a class. {nearest(request.positive, self.columns)}"
            raise InputError("/positive", detail)
        if request.calibrator is not None:
            raise InputError(
                "/calibrator", "Send each class's calibrator as `categories.<class>.calibrator`."
            )

    def _matrix(
        self, field: str, sent: NDArray[Any] | None, decisions: Any, labels: SentLabels | None = None
    ) -> _Matrix:
        decided = (
            None if decisions is None else self._decided(field.replace("scores", "decisions"), decisions)
        )
        scores = None if sent is None and decided is not None else self._scores(field, sent, decided)
        if scores is not None and decided is None and self.single:  # The first of equal scores wins.
            assert sent is not None
            decided = np.zeros(scores.shape, np.bool_, order="F")
            decided[np.arange(len(scores)), _top_class(rounded(sent) if self.rules.float32 else sent)] = True
        size = len(decisions if scores is None else scores)
        read = None if labels is None else read_labels(labels, size, self._labels)
        return _Matrix(scores, decided, read)

    def _decided(self, field: str, sent: Any) -> Bools:
        field = field.replace("probabilities", "decisions")
        self.rules.limits.check(
            "max_rows", len(sent) * len(self.columns), "items times classes", pointer(field)
        )
        with within(pointer(field)):
            named = self._labels(sent)
            missing = np.setdiff1d(np.arange(len(sent)), named.index[named.value[:, 0] != SKIP])
            if len(missing):
                raise entry_error(" has no class. Send the model's answer for every item.", int(missing[0]))
        return named.value.astype(np.bool_)

    def _scores(self, field: str, sent: NDArray[Any] | None, decided: Bools | None) -> NDArray[Any]:
        rules, count = self._sent_rules, len(self.columns)
        if sent is not None and decided is not None:
            require_length(field, sent, len(decided))
        if rules.score_of == "decision":
            if sent is None or decided is None or not self.single or rules.scale != "probability":
                detail = "`score_of: decision` needs one class under `decisions`, and its probability."
                raise InputError(pointer(field), detail)
            own = read_scores(field, sent, rules)[:, None]
            if count > 2:
                rules.notices[_SPREAD] = None
            return np.asfortranarray(np.where(decided, own, (1 - own) / (count - 1)))
        if sent is None or sent.ndim != 2 or sent.shape[1] != count:
            detail = f"Send a row per item, with a score for each of the {count} `classes`."
            if decided is not None and self.single:
                detail += " If the one score is the confidence in the decision, set `score_of: decision`."
            raise InputError(pointer(field), detail)
        scores = read_scores(field, sent, rules, matrix=True)
        if self.rules.scale != rules.scale:
            scores = softmax(np.clip(scores.astype(np.float64), -_LARGEST_LOGIT, _LARGEST_LOGIT), axis=1)
        return _by_column(scores)

    def _labels(self, labels: Any) -> Labels:
        """Each label that is there, as a row with a code per class."""
        labels = as_list(labels)
        drawn = [at for at, label in enumerate(labels) if label is not None and label == label]
        codes = np.zeros((len(drawn), len(self.columns)), np.int8, order="F")
        skips = [word for word in ("skip", skip_word(self.columns)) if self._finder.find(word) is None]
        for row, at in enumerate(drawn):
            if isinstance(labels[at], str) and labels[at].strip().lower() in skips:
                codes[row] = SKIP
                continue
            for name in self._named(labels[at], at):
                codes[row, self.columns[name]] = 1
        return Labels(np.array(drawn, np.int64), codes)

    def _named(self, label: Any, at: int) -> list[str]:
        names = [name_text(name) for name in (label if isinstance(label, list) else [label])]
        names = [name if name in self.columns else self._spelling(name) for name in names]
        if isinstance(label, bool) and names[0] not in self.columns:
            names = [name_text(int(label))]
        if unknown := [name for name in names if name not in self.columns]:
            wanted = "a class name" if self.single else "a list of the names of the item's classes"
            skip = skip_word(self.columns)
            fault = f'{shown(unknown[0])} is not one of `classes`. Send {wanted}, null or "{skip}".'
            if MARK.fullmatch(unknown[0]):
                fault += f" If it marks items to leave out, set `ignore_label: {unknown[0]}`."
        elif self.single and len(names) != 1:
            fault = "A multiclass item has exactly one class. For several or none, set `task: multilabel`."
        elif len(set(names)) < len(names):
            fault = "A class stands twice. Send the names of the item's classes, not a row of 0s and 1s."
        else:
            return names
        raise entry_error(f": {fault}", at)


def _top_class(scores: NDArray[Any]) -> Ints:
    """The first of each row's highest. NumPy would copy a matrix that is stored by column to find it."""
    if not scores.flags.f_contiguous:
        return np.asarray(scores.argmax(axis=1))
    highest, top = scores.max(axis=1), np.zeros(len(scores), np.int64)
    for at in reversed(range(scores.shape[1])):
        top[scores[:, at] == highest] = at
    return top


def _by_column(scores: NDArray[Any]) -> NDArray[Any]:
    """`np.asfortranarray`, in pieces that stay in the processor's cache."""
    if scores.flags.f_contiguous:
        return scores
    found, rows = np.empty_like(scores, order="F"), max(_PIECE // scores.shape[1], 16)
    for at in range(0, len(scores), rows):
        found[at : at + rows] = scores[at : at + rows]
    return found
