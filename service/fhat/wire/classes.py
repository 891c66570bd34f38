"""Scores or decisions with class names, as the fields of one category per class."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from fhat.stats.data.batch import Doubt, Labels
from fhat.stats.data.ids import name_text, rounded
from fhat.stats.lazy import cached_property
from fhat.stats.metrics.table import AnyStatistic, is_within_classes
from fhat.stats.types import SKIP, Bools, Ints, Notice
from fhat.wire import class_doubts
from fhat.wire.asked import refuse_misleading
from fhat.wire.categories import read_labels
from fhat.wire.columns import SentLabels, skip_word
from fhat.wire.errors import InputError, entry_error, pointer, shown, within
from fhat.wire.model import Model
from fhat.wire.names import (
    Finder,
    first_spellings,
    listed,
    name_key,
    nearest,
    spelt_two_ways,
    tidy,
)
from fhat.wire.outputs import Rules, read_scores, require_length, sent_scores
from fhat.wire.requests import ROLES, SHARED, BatchRequest, CategoryFields, Reference
from fhat.wire.weighting import class_shares, refusal_of_weights, sent_for

PER_CLASS = ("threshold", "require", "at_most", "calibrator", "prevalence")
"""What `categories` may give a class."""
TOP_CLASS = ""
"""The name of the question "is the top class right?". No class can have it."""

_SPLIT = ("scores", "decisions", "labels", "plan_scores", "plan_decisions", "judge")
_UNSPLIT = {*ROLES, "training"} - {*SHARED, *_SPLIT}
_OF_ONE_CATEGORY = [name for name in CategoryFields.model_fields if name in _UNSPLIT]
_MARK = re.compile(r"-\d+")
_PIECE = 2**16
"""Scores that fit in the processor's cache."""
_LARGEST_LOGIT = 1e300
"""The softmax subtracts logits, and their difference must stay finite."""
_SPREAD = Notice(
    "scores_spread",
    "Only the predicted class has a probability, so the rest is spread evenly over the others. Without "
    "labels, a class's recall and F1 rest on that too.",
)
_MIX_ASSUMED = Notice(
    "class_mix_assumed",
    "The other classes are taken to be mixed in production as they are in this set, which may have been "
    "balanced among them too. Give each class its own `prevalence`.",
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


def class_names(request: BatchRequest) -> Any:
    """The request's `classes` or, where its decisions are names, all that they and the labels name."""
    if request.classes is not None or request.decisions is None:
        return request.classes
    has_scores = request.scores is not None or request.probabilities is not None
    if (has_scores and request.score_of == "positive") or (
        request.task is None and _are_binary(request.decisions)
    ):
        return None
    parts = [request, request.baseline, request.reference]
    decided = _names_in(part.decisions for part in parts if part and part.decisions is not None)
    labelled = _names_in(part.labels.values for part in (request, request.reference) if part and part.labels)
    # A negative number that is never a decision mostly marks the rows to leave out, and gets an error.
    names = [*decided, *(name for name in labelled if not _MARK.fullmatch(name))]
    # A stored plan must draw the same items, so the classes that it names stay as it has them.
    planned = [name for name in names if request.plan and name in request.plan.by_name]
    first = first_spellings([*planned, *map(tidy, names)])
    return sorted({*planned, *first.values()})


def are_classes_seen(request: BatchRequest) -> bool:
    """Tell whether the request's classes, if it has any, are just those that appear in its items."""
    if request.input and request.input.classes_seen:
        return True
    return request.classes is None and request.decisions is not None


def is_one_share(holder: BatchRequest | Reference) -> bool:
    """Its `prevalence` is that of the `positive` class, and says nothing of the others."""
    return isinstance(holder.prevalence, float | list)


def _names_in(columns: Iterable[Any]) -> list[str]:
    """Return the different names in these columns, in the order in which they first appear."""
    entries = (entry for column in columns for entry in _as_list(column))
    names = dict.fromkeys(
        name for entry in entries for name in (entry if isinstance(entry, list) else [entry])
    )
    texts = (name_text(name) for name in names if name is not None and name == name)
    return [text for text in texts if name_key(text) != "skip"]


def _are_binary(decisions: Any) -> bool:
    """A missing one is no class's name, and gets its own error."""
    if isinstance(decisions, np.ndarray):
        return bool((np.isin(decisions, (0, 1)) | (decisions % 1 != 0)).all())
    return all(each in (0, 1, None) or (isinstance(each, float) and each % 1) for each in decisions)


class Classes:
    """Splits a request that has classes."""

    def __init__(self, request: BatchRequest, names: Any, rules: Rules) -> None:
        self.request, self.single = request, request.task != "multilabel"
        rules.limits.check("max_categories", len(names), "classes", "/classes")
        self.columns = {name_text(name): at for at, name in enumerate(_as_list(names))}
        if len(self.columns) < max(len(names), 1 + self.single) or TOP_CLASS in self.columns:
            detail = "Send a different, non-empty name for each column. Multiclass needs two or more."
            raise InputError("/classes", detail)
        self._finder = Finder(self.columns)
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

    @cached_property
    def _names(self) -> list[str]:
        return list(self.columns)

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
        if are_classes_seen(request):
            self._doubt_names(matrix, baseline)
        if request.decisions is not None:
            self._check_overlap(matrix)
        elif request.task is None and self.rules.scale == "probability" and matrix.scores is not None:
            self._doubt(class_doubts.of_sums(matrix.scores.T))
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
            if self.single and len(self.columns) > 2:
                self._doubt_mix(holder, matrix)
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

    def _doubt(self, doubts: Iterable[Doubt]) -> None:
        self.rules.doubts.update({doubt.notice: doubt for doubt in doubts})

    def _doubt_mix(self, holder: BatchRequest | Reference, matrix: _Matrix) -> None:
        """Raise the doubt that one `prevalence` leaves: how the negatives are shared among their classes."""
        if matrix.decided is None or matrix.labels is None:
            return
        positive = self.columns[str(self.request.positive)]
        ends = sent_for("", holder.prevalence) or ()
        mixes = class_doubts.mixes_of_others(
            list(self.columns), positive, ends, matrix.decided, matrix.labels
        )
        readings: dict[str, dict[str, Any]] = {name: {"prevalence": mix} for name, mix in mixes.items()}
        if isinstance(holder, Reference):
            readings = {name: {"reference": holder.model_copy(update=own)} for name, own in readings.items()}
        if readings:
            self._doubt([Doubt(_MIX_ASSUMED, readings, _needs_negatives, is_of_sample=True)])

    def _doubt_names(self, matrix: _Matrix, baseline: _Matrix | None) -> None:
        """Raise the doubts about classes that are known only from the items."""
        request, names = self.request, list(self.columns)
        if matrix.labels is None or request.labels is None:
            return
        if twice := spelt_two_ways(_names_in([request.decisions]), _names_in([request.labels.values])):
            self._doubt([Doubt(class_doubts.of_two_spellings(twice))])
        for model in filter(None, (matrix, baseline)):
            if model.decided is not None and len(model.decided) > matrix.labels.index.max(initial=0):
                self._doubt(class_doubts.of_synonyms(names, model.decided, matrix.labels, model is baseline))
        if self.single and not request.positive and matrix.decided is not None:
            self._doubt(class_doubts.of_strays(names, matrix.decided, matrix.labels))

    def _check_overlap(self, matrix: _Matrix) -> None:
        """The model and the labellers may have different names for one class."""
        if matrix.labels is None or matrix.decided is None:
            return
        decided, labelled = matrix.decided.any(axis=0), (matrix.labels.value == 1).any(axis=0)
        only_decided = list(compress(self.columns, decided & ~labelled))
        only_labelled = list(compress(self.columns, labelled & ~decided))
        if only_decided and only_labelled:
            message = (
                f"Only the decisions name {listed(only_decided)}, and only the labels name "
                f"{listed(only_labelled)}. If those are the same classes, spell them alike."
            )
            notice = Notice("classes_unmatched", message)
            if (decided & labelled).any():
                self.rules.notices[notice] = None
            else:  # No model is wrong on every item.
                self._doubt([Doubt(notice)])
        elif only_decided and len(matrix.labels) == len(matrix.decided) and matrix.scores is None:
            if self.request.positive or self.rules.doubts:
                return
            message = (
                f"Only the decisions name {listed(only_decided)}, and each counts as a category. If they are "
                "failed answers, they already count as misses of the true classes. Then gate on an average, "
                "with `over: weighted`. Each true class can still have its own minimum, in the request or "
                "the policy file."
            )
            self.rules.notices[Notice("classes_unmatched", message)] = None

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
        labels = _as_list(labels)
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
            if _MARK.fullmatch(unknown[0]):
                fault += f" If it marks items to leave out, set `ignore_label: {unknown[0]}`."
        elif self.single and len(names) != 1:
            fault = "A multiclass item has exactly one class. For several or none, set `task: multilabel`."
        elif len(set(names)) < len(names):
            fault = "A class stands twice. Send the names of the item's classes, not a row of 0s and 1s."
        else:
            return names
        raise entry_error(f": {fault}", at)


def _needs_negatives(statistic: AnyStatistic) -> bool:
    """Tell whether the statistic depends on the negatives, as all but recall and its complement do."""
    return not is_within_classes(statistic.metric, (1,))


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


def _as_list(column: Any) -> Any:
    return column.tolist() if isinstance(column, np.ndarray) else column
