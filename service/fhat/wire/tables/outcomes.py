"""What a table's model got right and wrong, and how an unused column may follow that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fhat.stats.data.tally import combined
from fhat.stats.designs.clustered import design_effect_of_errors
from fhat.stats.types import Bools, Floats, Ints
from fhat.wire.answers import Codes
from fhat.wire.column import Column, Words
from fhat.wire.formats.grid import Cells
from fhat.wire.outputs import default_threshold
from fhat.wire.tables.items import CategoryName, Items
from fhat.wire.tables.rereading import hashed
from fhat.wire.tables.rows import Positions

_NESTED = 0.9
"""The share of the items that must have their cluster's value in a coarser column. A few clusters may
straddle two values, as a session does two days."""
_FEWEST_REPEATED = 20
"""Fewer groups with one outcome each may be finer classes, and not repeats of an item."""
_FRACTION = r"^\s*[+-]?\d*[.,]\d*[1-9]\d*([eE][+-]?\d+)?\s*$"
_GLANCE = 100
"""The cells that show whether a column holds fractions."""
_NO_CLASS = -1


def are_fractions(column: Cells) -> Cells:
    return pc.match_substring_regex(column.cast(pa.string()), _FRACTION)


def has_fractions(column: Cells) -> bool:
    """Tell whether most of the column's cells are fractional numbers."""
    fractions = are_fractions(column[:_GLANCE])
    return bool(pc.sum(fractions, min_count=0).as_py() > len(fractions) / 2)


@dataclass(frozen=True)
class Outcomes:
    """Some labelled items of one category."""

    labels: Ints
    decided: Sequence[Ints]
    """The model's decisions and any baseline's, numbered as the labels are."""
    scores: Floats | None
    clusters: Ints | None
    """Each item's cluster, if `columns` names them."""

    def only(self, places: Positions) -> "Outcomes":
        """Return the outcomes of the items at these places."""
        scores = None if self.scores is None else self.scores[places]
        clusters = None if self.clusters is None else np.unique(self.clusters[places], return_inverse=True)[1]
        return Outcomes(
            self.labels[places], [decisions[places] for decisions in self.decided], scores, clusters
        )

    @property
    def are_flawless(self) -> bool:
        """Whether each label is the model's decision, or would be at some threshold."""
        if self.decided and (self.decided[0] == self.labels).all():
            return True
        if self.scores is None:
            return False
        negatives, positives = (self.scores[self.labels == label] for label in (0, 1))
        return bool(negatives.max(initial=-np.inf) <= positives.min(initial=np.inf))

    def of_units(self, groups: Ints) -> Ints | None:
        """Return the group of each unit that is taken as independent, or None if the groups split those."""
        if self.clusters is None:
            return groups
        of_clusters: Ints = groups[np.unique(self.clusters, return_index=True)[1]]
        return of_clusters if np.mean(of_clusters[self.clusters] == groups) >= _NESTED else None

    @cached_property
    def errors(self) -> list[Bools]:
        """Each model's errors, and those of the ranking: where as many are flagged as there are positives.

        There is one for each unit. A cluster counts as wrong if it has more than its share of the errors.
        """
        decided = list(self.decided)
        if self.scores is not None and (positives := int(self.labels.sum())):
            decided.append(self.scores >= np.partition(self.scores, -positives)[-positives])
        errors = [decisions != self.labels for decisions in decided]
        if self.clusters is None:
            return errors
        return [np.bincount(self.clusters, wrong - wrong.mean()) > 0 for wrong in errors]

    def design_effect(self, groups: Ints, tests: int) -> float:
        """Return the largest design effect of any kind of error, given the group of each unit."""
        return max((design_effect_of_errors(errors, groups, tests) for errors in self.errors), default=1.0)

    def are_restated_by(self, values: Ints) -> bool:
        """Tell whether the values follow from the label and the decisions, or are bands of the score."""
        known = [self.labels, *self.decided]
        if _distinct(*known, values) == _distinct(*known):
            return True
        if self.scores is None:
            return False
        bands = 1 + np.count_nonzero(np.diff(values[np.argsort(self.scores, kind="stable")]))
        return bool(bands == _distinct(values) < len(np.unique(self.scores)))

    def are_rescaled_in(self, column: Cells) -> bool:
        """Tell whether the column holds the score on another scale, such as a logit or a confidence.

        Such fractions are equal where the scores are, and turn at most once as the scores rise.
        """
        if self.scores is None or not has_fractions(column):
            return False
        try:
            numbers = pc.replace_substring(column.cast(pa.string()), ",", ".").cast(pa.float64())
        except pa.ArrowInvalid:
            return False
        order = np.argsort(self.scores)
        ordered = numbers.to_numpy(zero_copy_only=False)[order]
        changes = np.flatnonzero(ordered[1:] != ordered[:-1])
        rises = ordered[changes + 1] > ordered[changes]
        return bool(np.diff(self.scores[order])[changes].all() and np.count_nonzero(np.diff(rises)) <= 1)

    def are_repeats(self, groups: Ints) -> bool:
        """Tell whether each of many groups has one label and one decision, as the repeats of an item have."""
        member = np.zeros(groups.max() + 1, np.int64)
        member[groups] = np.arange(len(groups))
        is_alike = all(
            (column == column[member[groups]]).all() for column in (self.labels, *self.decided[:1])
        )
        return is_alike and _distinct(groups) >= _FEWEST_REPEATED


def _distinct(*columns: Ints) -> int:
    """Return the number of different rows in these columns."""
    return int(combined(columns).max()) + 1


def _values_of(fields: Mapping[str, Any], name: str) -> Any:
    """Return the values of a column that a table gave, or None."""
    return column.values if isinstance(column := fields.get(name), Column) else None


def _decided(model: Mapping[str, Any], classes: Sequence[str] | None, threshold: Any) -> Ints | None:
    """Return a model's decisions, or None if it has none or the request will be refused."""
    scores = _values_of(model, "scores")
    decided = _values_of(model, "decisions")
    if isinstance(decided, Words):
        places = {word: at for at, word in enumerate(classes or (0, 1))}
        decided = np.array([places.get(word, _NO_CLASS) for word in decided.values])[decided.codes]
    threshold = model.get("threshold", threshold)
    if decided is None and isinstance(scores, np.ndarray) and isinstance(threshold, int | float):
        decided = scores.argmax(axis=1) if scores.ndim > 1 else scores >= threshold
    return decided.astype(np.int64) if isinstance(decided, np.ndarray) else None


def outcomes_of(batch: Items, name: CategoryName, labels: Codes, document: Mapping[str, Any]) -> Outcomes:
    """Return the outcomes of all the category's items, from the request that was made of them."""
    category = document if name is None else document["categories"][name]
    default = default_threshold(document.get("scale", "probability"))
    models = ((category, document.get("threshold", default)), (category.get("baseline") or {}, default))
    decided = (_decided(model, batch.classes, threshold) for model, threshold in models)
    scores = _values_of(category, "scores")
    is_ranking = isinstance(scores, np.ndarray) and scores.ndim == 1 and not batch.classes
    found = [decisions for decisions in decided if decisions is not None]
    names = _values_of(category, "clusters") if "cluster" in batch.sheet.layout.columns else None
    clusters = None if names is None else hashed(names)
    return Outcomes(labels.astype(np.int64), found, scores if is_ranking else None, clusters)
