"""Scores or decisions with class names, as the fields of one category per class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from fhat.stats.data.batch import TOP_CLASS
from fhat.stats.data.category import Category
from fhat.stats.data.columns import Labels
from fhat.stats.data.ids import rounded
from fhat.stats.types import Bools, Floats, Ints, Notice
from fhat.wire import class_doubts, invalid
from fhat.wire.answers import Codes
from fhat.wire.asked import refuse_misleading
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.categories import read_labels
from fhat.wire.column import Column
from fhat.wire.errors import InputError, pointer, within
from fhat.wire.item_fields import ROLES, SHARED, CategoryFields, Reference
from fhat.wire.kinds import SentLabels
from fhat.wire.model import Model
from fhat.wire.names import Finder, nearest
from fhat.wire.outputs import Rules, ignored_rows, read_scores, require_length, sent_scores
from fhat.wire.weighting import class_shares, refusal_of_weights
from fhat.words import say

PER_CLASS = ("threshold", "require", "at_most", "calibrator", "prevalence")
"""What `categories` may give a class."""


_SPLIT = ("scores", "decisions", "labels", "plan_scores", "plan_decisions", "judge")
_UNSPLIT = {*ROLES, "training"} - {*SHARED, *_SPLIT}
_OF_ONE_CATEGORY = [name for name in CategoryFields.model_fields if name in _UNSPLIT]
_PIECE = 2**16
"""Scores that fit in the processor's cache."""
_LARGEST_LOGIT = 1e300
"""The softmax subtracts logits, and their difference must stay finite."""


@dataclass(frozen=True)
class _Matrix:
    """One model's scores, decisions and labels, with a column per class."""

    scores: NDArray[Any] | None
    decided: Bools | None
    """Whether the model gave each item each class, or None where thresholds decide."""
    labels: Labels | None
    decision_codes: Codes | None = None
    """The codes of the decisions as they were sent, which show those that are invalid."""
    confidence: NDArray[Any] | None = None
    """The scores as they were sent, where each is the model's confidence in its decision."""

    @cached_property
    def invalid(self) -> Bools | None:
        """The rows whose decision is empty or none of the classes, if there are any."""
        codes = self.decision_codes
        return codes < 0 if codes is not None and codes.min(initial=0) < 0 else None

    def column(self, matrix: NDArray[Any], at: int | None, rows: Any = slice(None)) -> NDArray[Any]:
        """Return class `at`'s column of a matrix that has these `rows`. None means each item's top class."""
        return matrix[:, at] if at is not None else matrix[np.arange(len(matrix)), self.top[rows]]

    def fields(self, at: int | None) -> dict[str, Any]:
        """Return the scores, decisions and labels of class `at`, or for None of each item's top class."""
        scores, decided = (
            None if matrix is None else self.column(matrix, at) for matrix in (self.scores, self.decided)
        )
        labels = self.labels and Labels(
            self.labels.index, self.column(self.labels.value, at, self.labels.index)
        )
        if at is None and self.invalid is not None:  # No class is on top there, so the answer is wrong.
            if self.scores is not None and scores is not None:
                highest = self.scores.max(axis=1) if self.confidence is None else self.confidence
                scores = np.where(self.invalid, highest, scores)
            decided = np.ones_like(self.invalid)
            if labels:
                labels.value[self.invalid[labels.index] & (labels.value == 1)] = 0
        columns = {"scores": scores, "decisions": decided}
        fields: dict[str, Any] = {
            name: None if values is None else Column(values) for name, values in columns.items()
        }
        return fields | ({"labels": labels} if labels else {})

    @cached_property
    def top(self) -> Ints:
        """The position of the class that each item is put in. It is 0 for an invalid decision."""
        assert self.decided is not None
        return _top_class(self.decided)


def is_one_share(holder: BatchRequest | Reference) -> bool:
    """Tell whether `prevalence` is that of the `positive` class alone, and says nothing of the others."""
    return isinstance(holder.prevalence, float | list)


def positive_of(request: BatchRequest, names: list[str]) -> str:
    """Return the class that `positive` names, as `names` spell it. No other may have limits of its own."""
    sent = str(request.positive)
    if (at := Finder(names).find(sent)) is None:
        raise InputError("/positive", say("positive_unknown.class", positive=sent, hint=nearest(sent, names)))
    for name, fields in (request.categories or {}).items():
        if name != names[at] and any(getattr(fields, field, None) for field in ("require", "at_most")):
            raise InputError(pointer("categories", name), say("limits_beside_positive", name=name))
    return names[at]


class Classes:
    """A request that has classes, to be split into one category for each."""

    def __init__(self, request: BatchRequest, names: list[str], are_seen: bool, rules: Rules) -> None:
        self.request, self.single = request, request.task != "multilabel"
        rules.limits.check("max_categories", len(names), "classes", "/classes")
        self.columns = {name: at for at, name in enumerate(names)}
        if len(self.columns) < max(len(names), 1 + self.single) or TOP_CLASS in self.columns:
            raise InputError("/classes", say("classes_invalid"))
        self._names = list(self.columns)
        self._finder = Finder(self.columns)
        self.request = request = self._with_own_spellings(request)
        self._check_fields()
        self._sent_rules, self._are_seen = rules, are_seen
        self._invalid: tuple[Bools | None, Bools | None] = None, None
        """The rows of the batch and of the reference whose decision is invalid, once those are read."""
        self._tops: tuple[Ints, Ints] | None = None
        """The classes that their rows are put in, where no other category shows those."""
        self.rules = replace(rules, score_of="positive")
        """The rules for the classes' own scores, which have been through the softmax if they were logits."""
        if self.single and rules.scale == "logit":
            self.rules = replace(self.rules, scale="probability")

    def _spelling(self, name: str) -> str:
        """Return a class's name as `classes` has it, or any other text as it is."""
        at = self._finder.find(name)
        return name if at is None else self._names[at]

    def _with_own_spellings(self, request: BatchRequest) -> BatchRequest:
        """Return the request with the classes that its settings name spelt as `classes` has them."""
        changes: dict[str, Any] = {}
        for field in ("categories", "prevalence"):
            if isinstance(by_name := getattr(request, field), dict):
                changes[field] = {self._spelling(name): setting for name, setting in by_name.items()}
                if len(changes[field]) < len(by_name):
                    raise InputError(pointer(field), say("class_twice.spellings"))
        request = request.model_copy(update=changes)
        return request.model_copy(update={"positive": request.positive and positive_of(request, self._names)})

    def categories(self) -> dict[str, CategoryFields]:
        """Return the fields of each class and, for multiclass, of `TOP_CLASS`."""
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
        self._invalid = matrix.invalid, reference.invalid if reference else None
        # For a reference that was drawn for one class's share, the other classes' mix has a doubt of its own.
        if request.positive and self.single and sent and reference and not is_one_share(sent):
            self._tops = matrix.top, reference.top
        own_shares = {name: fields.prevalence for name, fields in (request.categories or {}).items()}
        drawn = self._by_class(request, matrix, own_shares)
        with within("/reference"):
            drawn_reference = self._by_class(sent, reference, {}) if sent and reference else None
        judged = self._judged(matrix)
        categories = {}
        for name in [request.positive] if request.positive else [*self.columns, *[TOP_CLASS] * self.single]:
            at = self.columns.get(name)
            fields = matrix.fields(at) | drawn(at)
            if judged is not None:
                fields["judge"] = Column(matrix.column(judged, at))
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

    def marked(self, category: Category) -> Category:
        """Return a category that was read from `categories`, with what its fields could not say."""
        invalid, of_reference = self._invalid
        if category.name == TOP_CLASS and category.reference:
            category = replace(category, reference=replace(category.reference, invalid=of_reference))
        if self._tops and category.reference:
            reference = replace(category.reference, decided_class=self._tops[1])
            category = replace(category, decided_class=self._tops[0], reference=reference)
        return replace(category, invalid=invalid, has_mixed_negatives=self.single and len(self._names) > 2)

    def _judged(self, matrix: _Matrix) -> NDArray[Any] | None:
        """Return for each item whether the judge names each class, or NaN where it gave no answer."""
        if (sent := self.request.judge) is None:
            return None
        rows = matrix.scores if matrix.decided is None else matrix.decided
        assert rows is not None
        require_length("judge", sent, len(rows))
        with within("/judge"):
            codes = self._codes(sent, "opinion_unknown.class")
        return np.where(codes >= 0, codes, np.nan)

    def _by_class(
        self, holder: BatchRequest | Reference, matrix: _Matrix, own: dict[str, Any]
    ) -> Callable[[int | None], dict[str, Any]]:
        """Return a function that gives a class its `prevalence` and `weights`, in a set drawn by class.

        The weights give the other classes their mix.
        """
        if holder.sampling != "by_class":
            return lambda at: {}
        if holder.weights is not None:
            raise refusal_of_weights("by_class")
        positive = self.request.positive
        if not (self.single or positive):
            raise InputError("/sampling", say("by_class_of_labels"))
        if positive and (not self.single or is_one_share(holder)):
            decided, labels = matrix.decided, matrix.labels
            if self.single and len(self.columns) > 2 and decided is not None and labels is not None:
                self.rules.add(
                    class_doubts.of_mix(holder, self._names, self.columns[positive], decided, labels)
                )
            return lambda at: {}
        shares = class_shares(holder.prevalence, list(self.columns), own)
        labels = matrix.labels
        if shares is None or labels is None:
            return lambda at: {}
        rows = matrix.scores if matrix.decided is None else matrix.decided
        assert rows is not None
        require_length("counts", holder.counts, len(rows))
        true = labels.value.argmax(axis=1)
        counts = None if holder.counts is None else holder.counts.values[labels.index]
        sizes = np.bincount(true, counts, len(shares))
        mix = np.ones(len(rows))
        if not sizes.all():
            absent = list(self.columns)[int(sizes.argmin())]
            raise InputError("/labels", say("class_not_drawn", absent=absent))
        mix[labels.index] = (shares / sizes)[true]
        weights = Column(mix)
        return lambda at: {"weights": weights, "prevalence": None if at is None else shares[at]}

    def _review(self, matrix: _Matrix, baseline: _Matrix | None) -> None:
        """Add the doubts and notices on whether these classes are what the caller means."""
        request, rules, decided, labels = self.request, self.rules, matrix.decided, matrix.labels
        ignored = ignored_rows(request.labels, rules.vocabulary)
        if (sent := request.decisions) is not None and matrix.invalid is not None:
            codes = matrix.decision_codes
            assert codes is not None
            rules.add(invalid.notice_of(sent, codes))
            if not self.single:
                rules.add(invalid.of_lists(sent, codes, self._names, labels, ignored))
            elif request.positive:
                at = self.columns[request.positive]
                rules.add(invalid.of_positive_class(sent, codes, self._names, at, labels, ignored))
        old = request.baseline and request.baseline.decisions
        if old and baseline and (codes := baseline.decision_codes) is not None:
            rules.add(invalid.of_baseline(old, codes, self._names, labels))
            as_lists = not self.single
            rules.add(
                invalid.of_baseline_gaps(request, codes, self._names, labels, ignored, as_lists=as_lists)
            )
        if request.decisions is None:
            if request.task is None and rules.scale == "probability" and matrix.scores is not None:
                rules.add(class_doubts.of_sums(matrix.scores.T))
        elif decided is not None and labels is not None:
            if self._are_seen:
                of_baseline = baseline.decided if baseline else None
                rules.add(class_doubts.of_seen_classes(request, self._names, decided, of_baseline, labels))
            may_advise = matrix.scores is None and not (request.positive or rules.doubts)
            rules.add(class_doubts.of_overlap(self._names, decided, labels, may_advise))

    def _check_fields(self) -> None:
        request = self.request
        parts: dict[str, Model | None] = {"": request, "/reference": request.reference}
        parts["/baseline"] = request.baseline
        for name, fields in (request.categories or {}).items():
            at = pointer("categories", name)
            if name not in self.columns:
                raise InputError(at, say("class_unknown.setting", name=name))
            if others := [field for field, sent in fields if sent is not None and field not in PER_CLASS]:
                raise InputError(f"{at}/{others[0]}", say("not_per_class"))
            parts[at] = fields
        for at, part in parts.items():
            for field in _OF_ONE_CATEGORY:
                if getattr(part, field, None) is not None:
                    raise InputError(f"{at}/{field}", say("not_with_classes", field=field))
            if self.single and getattr(part, "threshold", None) is not None:
                raise InputError(f"{at}/threshold", say("threshold_for_classes"))
        if self.single and len(self.columns) > 2 and not request.positive:
            refuse_misleading(request)
        if request.calibrator is not None:
            raise InputError("/calibrator", say("calibrator_per_class"))

    def _matrix(
        self, field: str, sent: Column | None, decisions: Column | None, labels: SentLabels | None = None
    ) -> _Matrix:
        decided, codes, confidence = None, None, None
        if decisions is not None:
            decided, codes = self._decided(
                "plan_decisions" if field == "plan_scores" else "decisions", decisions
            )
        if sent is not None and decided is not None:
            require_length(field, sent, len(decided))
        if sent is None and decided is not None:
            scores, size = None, len(decided)
        elif self._sent_rules.score_of == "decision":
            confidence, scores = self._spread(field, sent, decided)
            size = len(scores)
        else:
            scores = self._scores(field, sent, decided)
            size = len(scores)
        if sent is not None and decided is None and self.single:  # The first of equal scores wins.
            decided = np.zeros(sent.values.shape, np.bool_, order="F")
            decided[
                np.arange(size), _top_class(rounded(sent.values) if self.rules.float32 else sent.values)
            ] = True
        read = None if labels is None else read_labels(labels, size, self.rules, self._codes)
        return _Matrix(scores, decided, read, codes, confidence)

    def _decided(self, field: str, sent: Column) -> tuple[Bools, Codes]:
        """Return whether each item has each class, and its code, which is negative if it is invalid."""
        vocabulary, count = self.rules.vocabulary, len(self._names)
        vocabulary.limits.check("max_class_scores", len(sent) * count, "items times classes", pointer(field))
        with within(pointer(field)):
            if self.single:
                codes = vocabulary.decisions(sent, self._names)
                return (codes == np.arange(count)[:, None]).T, codes
            lists = vocabulary.class_lists(sent, self._names, are_decisions=True)
        return np.array([lists.of(at) == 1 for at in range(count)]).T, lists.otherwise

    def _codes(self, sent: Column, refusal: str = "class_unknown") -> Codes:
        """Return a row for each label, with its yes-or-no code for each class."""
        vocabulary, count = self.rules.vocabulary, len(self._names)
        if not self.single:
            lists = vocabulary.class_lists(sent, self._names)
            return np.array([lists.of(at) for at in range(count)]).T
        codes = vocabulary.one_class(sent, self._names, refusal)
        by_class = np.zeros((len(codes), count), np.int8, order="F")
        named = np.flatnonzero(codes >= 0)
        others = np.flatnonzero(codes < 0)
        by_class[named, codes[named]] = 1
        by_class[others] = codes[others, None]
        return by_class

    def _spread(self, field: str, sent: Column | None, decided: Bools | None) -> tuple[Floats, Floats]:
        """Return the confidence in each decision, and scores that spread the rest over the other classes.

        Those are the plan's classes where its labels have named more, since it was drawn on such scores.
        """
        rules, plan, count = self._sent_rules, self.request.plan, len(self.columns)
        if sent is None or decided is None or not self.single or rules.scale != "probability":
            raise InputError(pointer(field), say("score_of_needs_decision"))
        if plan and 1 < len(plan.by_name) < count:
            count = len(plan.by_name)
        if count > 2:
            rules.add([Notice.of("scores_spread")])
        confidence = read_scores(field, sent, rules)
        others = (1 - confidence) / (count - 1)
        return confidence, np.asfortranarray(np.where(decided, confidence[:, None], others[:, None]))

    def _scores(self, field: str, sent: Column | None, decided: Bools | None) -> NDArray[Any]:
        rules, count = self._sent_rules, len(self.columns)
        if sent is None or sent.values.shape[1:] != (count,):
            key = "scores_shape.confidence" if decided is not None and self.single else "scores_shape"
            raise InputError(pointer(field), say(key, count=count))
        scores = read_scores(field, sent, rules, matrix=True)
        if self.rules.scale != rules.scale:
            scores = softmax(np.clip(scores.astype(np.float64), -_LARGEST_LOGIT, _LARGEST_LOGIT), axis=1)
        return _by_column(scores)


def _top_class(scores: NDArray[Any]) -> Ints:
    """Return the first of each row's highest columns. `argmax` would copy a matrix stored by column."""
    if not scores.flags.f_contiguous:
        return np.asarray(scores.argmax(axis=1))
    highest = scores.max(axis=1)
    top = np.zeros(len(scores), np.int64)
    for at in reversed(range(scores.shape[1])):
        top[scores[:, at] == highest] = at
    return top


def _by_column(scores: NDArray[Any]) -> NDArray[Any]:
    """Return what `np.asfortranarray` would, but copy in pieces that stay in the processor's cache."""
    if scores.flags.f_contiguous:
        return scores
    found = np.empty_like(scores, order="F")
    rows = max(_PIECE // scores.shape[1], 16)
    for at in range(0, len(scores), rows):
        found[at : at + rows] = scores[at : at + rows]
    return found
