"""One model's scores, decisions and labels, read into a matrix with a column per class."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from fhat.stats.data.columns import Labels
from fhat.stats.data.ids import rounded
from fhat.stats.types import Bools, Floats, Ints, Notice
from fhat.wire.answers import Codes
from fhat.wire.categories import read_labels
from fhat.wire.column import Column
from fhat.wire.errors import InputError, pointer, within
from fhat.wire.kinds import SentLabels
from fhat.wire.outputs import Rules, read_scores, require_length
from fhat.words import say

_PIECE = 2**16
"""Scores that fit in the processor's cache."""
_LARGEST_LOGIT = 1e300
"""The softmax subtracts logits, and their difference must stay finite."""


@dataclass(frozen=True)
class Matrix:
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


@dataclass(frozen=True)
class MatrixReader:
    """Reads the columns of a batch, of its baseline and of its reference by the same classes."""

    names: list[str]
    single: bool
    """Whether each item is of just one class."""
    sent_rules: Rules
    spread_over: int
    """The number of classes that share what a confidence leaves."""

    @cached_property
    def rules(self) -> Rules:
        """The rules for the classes' own scores, which have been through the softmax if they were logits."""
        rules = replace(self.sent_rules, score_of="positive")
        return replace(rules, scale="probability") if self.single and rules.scale == "logit" else rules

    def read(
        self, field: str, sent: Column | None, decisions: Column | None, labels: SentLabels | None = None
    ) -> Matrix:
        """Return the matrix of one model's columns. `field` names its scores, for errors."""
        decided, codes, confidence = None, None, None
        if decisions is not None:
            decided, codes = self._decided(
                "plan_decisions" if field == "plan_scores" else "decisions", decisions
            )
        if sent is not None and decided is not None:
            require_length(field, sent, len(decided))
        if sent is None and decided is not None:
            scores, size = None, len(decided)
        elif self.sent_rules.score_of == "decision":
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
        read = None if labels is None else read_labels(labels, size, self.rules, self.codes)
        return Matrix(scores, decided, read, codes, confidence)

    def _decided(self, field: str, sent: Column) -> tuple[Bools, Codes]:
        """Return whether each item has each class, and its code, which is negative if it is invalid."""
        vocabulary, count = self.rules.vocabulary, len(self.names)
        vocabulary.limits.check("max_class_scores", len(sent) * count, "items times classes", pointer(field))
        with within(pointer(field)):
            if self.single:
                codes = vocabulary.decisions(sent, self.names)
                return (codes == np.arange(count)[:, None]).T, codes
            lists = vocabulary.class_lists(sent, self.names, are_decisions=True)
        return np.array([lists.of(at) == 1 for at in range(count)]).T, lists.otherwise

    def codes(self, sent: Column, refusal: str = "class_unknown") -> Codes:
        """Return a row for each label, with its yes-or-no code for each class."""
        vocabulary, count = self.rules.vocabulary, len(self.names)
        if not self.single:
            lists = vocabulary.class_lists(sent, self.names)
            return np.array([lists.of(at) for at in range(count)]).T
        codes = vocabulary.one_class(sent, self.names, refusal)
        by_class = np.zeros((len(codes), count), np.int8, order="F")
        named = np.flatnonzero(codes >= 0)
        others = np.flatnonzero(codes < 0)
        by_class[named, codes[named]] = 1
        by_class[others] = codes[others, None]
        return by_class

    def _spread(self, field: str, sent: Column | None, decided: Bools | None) -> tuple[Floats, Floats]:
        """Return the confidence in each decision, and scores that spread the rest over the other classes."""
        rules, count = self.sent_rules, self.spread_over
        if sent is None or decided is None or not self.single or rules.scale != "probability":
            raise InputError(pointer(field), say("score_of_needs_decision"))
        if count > 2:
            rules.add([Notice.of("scores_spread")])
        confidence = read_scores(field, sent, rules)
        others = (1 - confidence) / (count - 1)
        return confidence, np.asfortranarray(np.where(decided, confidence[:, None], others[:, None]))

    def _scores(self, field: str, sent: Column | None, decided: Bools | None) -> NDArray[Any]:
        rules, count = self.sent_rules, len(self.names)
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
