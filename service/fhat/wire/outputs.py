"""What a model gave for each item: a score, a decision, or both."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.category import Category
from fhat.stats.data.doubt import Doubt
from fhat.stats.data.ids import Ids, rounded
from fhat.stats.types import Bools, Ints, Notice, Scale
from fhat.wire import batch_fields, item_fields
from fhat.wire.answers import Codes
from fhat.wire.column import Column
from fhat.wire.errors import InputError, pointer, within
from fhat.wire.kinds import SentLabels
from fhat.wire.limits import Limits
from fhat.wire.vocabulary import Vocabulary
from fhat.words import say

_ROUNDING = 1e-3
"""Some tools add a small constant to every probability, as fastText's 1.00001 shows."""


@dataclass(frozen=True)
class Rules:
    """The settings that govern all the columns of a request."""

    scale: Scale
    float32: bool
    vocabulary: Vocabulary
    score_of: batch_fields.ScoreOf | None = None
    """What a score speaks for. None if the request does not say, which means `positive`."""
    ranks: bool = False
    """Whether a metric of the ranking is asked for."""
    known: dict[tuple[str, int | Column], Any] = field(default_factory=dict)
    """What categories share. It is read once, and is one object, so that it is also hashed once."""
    notices: dict[Notice, None] = field(default_factory=dict)
    """The notices on the request as a whole, each once and in order."""
    doubts: dict[Notice, Doubt] = field(default_factory=dict)
    """The doubts on the request as a whole, each once and in order."""

    @property
    def limits(self) -> Limits:
        return self.vocabulary.limits

    def add(self, remarks: Iterable[Doubt | Notice]) -> None:
        """Keep these doubts and notices on the request as a whole."""
        for remark in remarks:
            if isinstance(remark, Doubt):
                self.doubts[remark.notice] = remark
            else:
                self.notices[remark] = None

    def on_any_scale(self) -> "Rules":
        """Return the rules for scores that only rank, and so may be on any scale."""
        return replace(self, scale="margin")


def read_scores(name: str, sent: Column, rules: Rules, matrix: bool = False) -> NDArray[Any]:
    """Return the scores of the field `name`, on the request's scale and at the precision for comparing."""
    column: NDArray[Any] = sent.values
    if column.size == 0:
        raise InputError(pointer(name), say("no_scores.empty", name=name))
    if column.shape[1:] == (1,) and not matrix:  # As a network with one output gives them.
        column = column[:, 0]
    if column.ndim == 2 and not matrix:
        raise InputError(
            pointer(name),
            say("scores_per_class"),
        )
    if rules.scale == "probability" and (column.min() < 0 or column.max() > 1):
        valid = (column >= -_ROUNDING) & (column <= 1 + _ROUNDING)
        with within(pointer(name)):
            key = "not_probability.logarithm" if column.max() <= 0 else "not_probability"
            replace(sent, values=column).require(valid, key)
        rules.notices[Notice.of("scores_clipped", name=name, rounding=_ROUNDING)] = None
        column = column.clip(0, 1)
    return rounded(column) if rules.float32 else column


def sent_scores(fields: item_fields.CategoryFields, scale: Scale) -> tuple[str, Column | None]:
    """Return the name under which the scores came, and the scores. A model may give only decisions."""
    if fields.probabilities is None:
        if fields.scores is None and fields.decisions is None:
            raise InputError("/scores", say("no_scores"))
        return "scores", fields.scores
    if fields.scores is not None or scale != "probability":
        raise InputError("/probabilities", say("scores_and_probabilities"))
    return "probabilities", fields.probabilities


def require_length(name: str, column: Any, size: int) -> None:
    if column is not None and len(column) != size:
        raise InputError(pointer(name), say("length_differs", name=name, count=len(column), size=size))


def default_threshold(scale: Scale) -> float:
    """Return the score at which a positive is as likely as a negative."""
    return 0.5 if scale == "probability" else 0.0


def read_decisions(name: str, sent: Column | None, rules: Rules, size: int | None = None) -> Codes | None:
    """Return the codes of the field `name`, for a yes-or-no question."""
    if sent is None:
        return None
    require_length(name, sent, len(sent) if size is None else size)
    with within(pointer(name)):
        return rules.vocabulary.decisions(sent)


def ignored_rows(sent: object, vocabulary: Vocabulary) -> Ints:
    """Return the items that have `ignore_label`, if these are labels as they were sent."""
    if not isinstance(sent, SentLabels) or vocabulary.ignore_label is None:
        return np.empty(0, np.int64)
    return sent.rows(np.flatnonzero(vocabulary.ignored(sent.column)))


def flagged_by(codes: Codes | None) -> Bools | None:
    """Return which items these decisions flag. An invalid one flags none."""
    return None if codes is None else codes == 1


def as_margins(decisions: Bools) -> NDArray[Any]:
    """Return a stand-in for the scores of a model that has none. Stored plans rest on it: never change it."""
    return np.subtract(decisions, 0.5, dtype=np.float32)


def of_positive(scores: NDArray[Any], decisions: Bools | None, rules: Rules, at: str) -> NDArray[Any]:
    """Return the scores for the positive class. `at` points to where the decisions belong."""
    if rules.score_of != "decision":
        return scores
    if decisions is None:
        raise InputError(at, say("score_of_needs_decision.each", field=at[1:]))
    return np.where(decisions, scores, 1 - scores if rules.scale == "probability" else -scores)


def read_output(
    name: str, sent: Column | None, threshold: float | None, decided: Column | None, rules: Rules
) -> Category:
    """Return a category with the scores of the field `name` and their decisions, and nothing else yet."""
    scores = None if sent is None else read_scores(name, sent, rules)
    codes = read_decisions("decisions", decided, rules, None if scores is None else len(scores))
    decisions, invalid = flagged_by(codes), None
    if codes is not None and codes.min(initial=0) < 0:
        invalid = codes < 0
    reported = default_threshold(rules.scale) if threshold is None else threshold
    if rules.scale == "probability" and not 0 <= reported <= 1:
        raise InputError("/threshold", say("threshold_invalid", reported=reported))
    if decisions is not None and threshold is not None:
        raise InputError("/decisions", say("decisions_and_threshold"))
    if scores is None:
        if decisions is None or not len(decisions):
            raise InputError("/decisions", say("no_decisions"))
        ids = _positions(len(decisions), rules)
        return Category(
            "", as_margins(decisions), "margin", ids, decisions=decisions, has_scores=False, invalid=invalid
        )
    cut = float(rounded(np.array(reported))) if scores.dtype == np.float32 else reported
    wide = np.ascontiguousarray(of_positive(scores, decisions, rules, "/decisions"), dtype=np.float64)
    ids = _positions(len(scores), rules)
    if decisions is not None:
        return Category("", wide, rules.scale, ids, cut=cut, decisions=decisions, invalid=invalid)
    return Category("", wide, rules.scale, ids, reported, cut, is_cut_by_default=threshold is None)


def _positions(size: int, rules: Rules) -> Ids:
    ids: Ids = rules.known.setdefault(("positions", size), Ids(size))
    return ids


def unused_options(request: batch_fields.BatchRequest) -> Iterator[Notice]:
    """Yield a notice for each option about scores, in a request in which no model has any."""
    for name in ("scale", "score_of", "float32", "bins"):
        if getattr(request, name) != type(request).model_fields[name].default:
            yield Notice.of("option_unused.without_scores", name=name)
