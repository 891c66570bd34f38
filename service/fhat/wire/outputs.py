"""What a model gave for each item: a score, a decision, or both."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.batch import Category
from fhat.stats.data.doubt import Doubt
from fhat.stats.data.ids import Ids, rounded
from fhat.stats.types import Bools, Notice, Scale
from fhat.wire import requests
from fhat.wire.columns import binary_decisions, require_all
from fhat.wire.errors import InputError, pointer, within
from fhat.wire.limits import Limits

_ROUNDING = 1e-3
"""Some tools add a small constant to every probability, as fastText's 1.00001 shows."""


@dataclass(frozen=True)
class Rules:
    """The settings that govern all the columns of a request."""

    scale: Scale
    float32: bool
    limits: Limits
    score_of: requests.ScoreOf | None = None
    """None if the request does not say. It is then `positive`."""
    ranks: bool = False
    """A metric of the ranking is asked for."""
    known: dict[tuple[str, int], Any] = field(default_factory=dict)
    """What categories share. It is read once, and is one object, so that it is also hashed once."""
    notices: dict[Notice, None] = field(default_factory=dict)
    """On the request as a whole, each once and in order."""
    doubts: dict[Notice, Doubt] = field(default_factory=dict)
    """Those that concern every category, each once and in order."""

    def add(self, remarks: Iterable[Doubt | Notice]) -> None:
        """Keep these doubts and notices on the request as a whole."""
        for remark in remarks:
            if isinstance(remark, Doubt):
                self.doubts[remark.notice] = remark
            else:
                self.notices[remark] = None

    def on_any_scale(self) -> "Rules":
        """For scores that only rank."""
        return replace(self, scale="margin")


def read_scores(name: str, column: NDArray[Any], rules: Rules, matrix: bool = False) -> NDArray[Any]:
    """The field `name`, on the request's scale and at the precision in which it is to be compared."""
    if column.size == 0:
        raise InputError(pointer(name), f"`{name}` is empty. Send a score for each item.")
    if column.shape[1:] == (1,) and not matrix:  # As a network with one output gives them.
        column = column[:, 0]
    if column.ndim == 2 and not matrix:
        raise InputError(
            pointer(name),
            "Each item has a list of numbers. Send just the positive class's column, such as "
            "predict_proba(X)[:, 1], or name the columns with `classes`.",
        )
    if rules.scale == "probability" and (column.min() < 0 or column.max() > 1):
        remedy = "Divide percentages by 100, or set `scale` to `logit` or `margin`."
        valid = (column >= -_ROUNDING) & (column <= 1 + _ROUNDING)
        with within(pointer(name)):
            require_all(valid, column, f"A probability lies in [0, 1]. {remedy}")
        message = (
            f"Some of `{name}` lie up to {_ROUNDING} beyond 0 or 1. They are taken as rounded, and clipped."
        )
        rules.notices[Notice("scores_clipped", message)] = None
        column = column.clip(0, 1)
    return rounded(column) if rules.float32 else column


def sent_scores(fields: requests.CategoryFields, scale: Scale) -> tuple[str, NDArray[Any] | None]:
    """Under which of their two names the scores came, and the scores. A model may give only decisions."""
    if fields.probabilities is None:
        if fields.scores is None and fields.decisions is None:
            detail = (
                'Send `scores`, one number per item, such as {"scores": [0.9, 0.2]}, or else `decisions`.'
            )
            raise InputError("/scores", detail)
        return "scores", fields.scores
    if fields.scores is not None or scale != "probability":
        detail = "`probabilities` stands for `scores` with `scale: probability`. Send just one."
        raise InputError("/probabilities", detail)
    return "probabilities", fields.probabilities


def require_length(name: str, column: Any, size: int) -> None:
    if column is not None and len(column) != size:
        detail = f"`{name}` has {len(column):,} entries for {size:,} items. Send one per item."
        raise InputError(pointer(name), detail)


def default_threshold(scale: Scale) -> float:
    """Where a positive is as likely as a negative."""
    return 0.5 if scale == "probability" else 0.0


def read_decisions(name: str, sent: Any, size: int | None = None) -> Bools | None:
    """The field `name`, for a yes-or-no question."""
    if sent is None:
        return None
    require_length(name, sent, len(sent) if size is None else size)
    with within(pointer(name)):
        return binary_decisions(sent)


def as_margins(decisions: Bools) -> NDArray[np.float64]:
    """What stands in for the scores of a model that has none. Stored plans rest on it: never change it."""
    return np.where(decisions, 0.5, -0.5)


def of_positive(scores: NDArray[Any], decisions: Bools | None, rules: Rules, at: str) -> NDArray[Any]:
    """The scores for the positive class. `at` is where the decisions belong."""
    if rules.score_of != "decision":
        return scores
    if decisions is None:
        raise InputError(at, f"With `score_of: decision`, each score needs its class. Send `{at[1:]}`.")
    return np.where(decisions, scores, 1 - scores if rules.scale == "probability" else -scores)


def read_output(
    name: str, sent: NDArray[Any] | None, threshold: float | None, decided: Any, rules: Rules
) -> Category:
    """A category with the scores of the field `name` and their decisions, and nothing else yet."""
    scores = None if sent is None else read_scores(name, sent, rules)
    decisions = read_decisions("decisions", decided, None if scores is None else len(scores))
    reported = default_threshold(rules.scale) if threshold is None else threshold
    if rules.scale == "probability" and not 0 <= reported <= 1:
        raise InputError("/threshold", f"{reported} is no probability. Send one in [0, 1], or set `scale`.")
    if decisions is not None and threshold is not None:
        raise InputError("/decisions", "Send `decisions` or `threshold`, not both.")
    if scores is None:
        if decisions is None or not len(decisions):
            raise InputError("/decisions", "Send a decision for each item, or `scores`.")
        ids = _positions(len(decisions), rules)
        return Category("", as_margins(decisions), "margin", ids, decisions=decisions, has_scores=False)
    cut = float(rounded(np.array(reported))) if scores.dtype == np.float32 else reported
    wide = np.ascontiguousarray(of_positive(scores, decisions, rules, "/decisions"), dtype=np.float64)
    ids = _positions(len(scores), rules)
    return Category("", wide, rules.scale, ids, reported if decisions is None else None, cut, decisions)


def _positions(size: int, rules: Rules) -> Ids:
    ids: Ids = rules.known.setdefault(("positions", size), Ids(size))
    return ids


def unused_options(request: requests.BatchRequest) -> Iterator[Notice]:
    """For a request in which no model has scores."""
    for name in ("scale", "score_of", "float32", "bins"):
        if getattr(request, name) != type(request).model_fields[name].default:
            yield Notice("option_unused", f"There are no scores, so `{name}` is not used.")
