"""Scores or decisions with class names, as the fields of one category per class."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.batch import TOP_CLASS
from fhat.stats.data.category import Category
from fhat.stats.types import Bools, Ints, Notice
from fhat.wire import class_doubts, invalid
from fhat.wire.asked import refuse_misleading
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.class_matrix import Matrix, MatrixReader
from fhat.wire.class_names import Answers
from fhat.wire.column import Column
from fhat.wire.errors import InputError, pointer, within
from fhat.wire.item_fields import ROLES, SHARED, CategoryFields, Reference
from fhat.wire.model import Model
from fhat.wire.names import Finder, nearest
from fhat.wire.outputs import Rules, ignored_rows, require_length, sent_scores
from fhat.wire.requests import PlanRequest
from fhat.wire.vocabulary import Vocabulary
from fhat.wire.weighting import class_shares, refusal_of_weights
from fhat.words import say

PER_CLASS = ("threshold", "require", "at_most", "calibrator", "prevalence")
"""What `categories` may give a class."""


_SPLIT = ("scores", "decisions", "labels", "plan_scores", "plan_decisions", "judge")
_UNSPLIT = {*ROLES, "training"} - {*SHARED, *_SPLIT}
_OF_ONE_CATEGORY = [name for name in CategoryFields.model_fields if name in _UNSPLIT]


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


def _spread_over(request: BatchRequest, classes: int, vocabulary: Vocabulary) -> int:
    """Return how many classes share what a confidence leaves, or 0 if the scores are no confidences.

    A plan is drawn on the resulting scores, so it keeps one number, for all its candidates and whatever
    classes are known later.
    """
    if request.score_of != "decision":
        return 0
    if request.plan:
        return request.plan.spread_over if request.plan.spread_over > 1 else classes
    if isinstance(request, PlanRequest) and request.candidates and request.classes is None:
        decisions = [own.decisions for own in request.candidates.values() if own.decisions is not None]
        return max(len(Answers(vocabulary, decisions, [], as_lists=False).classes()), 2)
    return classes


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
        self._spread_over = _spread_over(request, len(names), rules.vocabulary)
        # Low confidences rank differently among more classes, and a plan must not move a metric.
        ranks_own = rules.ranks and self._spread_over and not isinstance(request, PlanRequest)
        self._reader = MatrixReader(
            self._names, self.single, rules, len(names) if ranks_own else self._spread_over
        )
        self.rules, self._are_seen = self._reader.rules, are_seen
        self._invalid: tuple[Bools | None, Bools | None] = None, None
        """The rows of the batch and of the reference whose decision is invalid, once those are read."""
        self._tops: tuple[Ints, Ints] | None = None
        """The classes that their rows are put in, where no other category shows those."""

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
        request = self.request
        matrix = self._reader.read(
            *sent_scores(request, self._reader.sent_rules.scale), request.decisions, request.labels
        )
        planned = self._planned()
        with within("/baseline"):
            old = request.baseline
            baseline = self._reader.read("scores", old.scores, old.decisions) if old else None
        with within("/reference"):
            sent = request.reference
            reference = sent and self._reader.read("scores", sent.scores, sent.decisions, sent.labels)
        self._review(matrix, baseline)
        self._invalid = matrix.invalid, reference.invalid if reference else None
        if request.positive and self.single and sent and reference and class_doubts.has_known_mix(sent):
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

    def _planned(self) -> Matrix | None:
        """Return the output that the plan was drawn on, unless that is the one to be judged."""
        request, reader = self.request, replace(self._reader, spread_over=self._spread_over)
        if request.plan_scores is not None or request.plan_decisions is not None:
            return reader.read("plan_scores", request.plan_scores, request.plan_decisions)
        if reader.spread_over == self._reader.spread_over:
            return None
        return reader.read(*sent_scores(request, reader.sent_rules.scale), request.decisions)

    def marked(self, category: Category) -> Category:
        """Return a category that was read from `categories`, with what its fields could not say."""
        invalid, of_reference = self._invalid
        if category.name == TOP_CLASS and category.reference:
            category = replace(category, reference=replace(category.reference, invalid=of_reference))
        if self._tops and category.reference:
            reference = replace(category.reference, decided_class=self._tops[1])
            category = replace(category, decided_class=self._tops[0], reference=reference)
        is_mixed = self.single and len(self._names) > 2
        return replace(category, invalid=invalid, has_mixed_negatives=is_mixed, spread_over=self._spread_over)

    def _judged(self, matrix: Matrix) -> NDArray[Any] | None:
        """Return for each item whether the judge names each class, or NaN where it gave no answer."""
        if (sent := self.request.judge) is None:
            return None
        rows = matrix.scores if matrix.decided is None else matrix.decided
        assert rows is not None
        require_length("judge", sent, len(rows))
        with within("/judge"):
            codes = self._reader.codes(sent, "opinion_unknown.class")
        return np.where(codes >= 0, codes, np.nan)

    def _by_class(
        self, holder: BatchRequest | Reference, matrix: Matrix, own: dict[str, Any]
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

    def _review(self, matrix: Matrix, baseline: Matrix | None) -> None:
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
        elif self._are_seen and labels is None and isinstance(request, PlanRequest) and not request.positive:
            rules.add([Notice.of("classes_unmatched.planned", names=self._names)])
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
