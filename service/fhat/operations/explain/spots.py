"""The weak spots of a batch, in the columns of `explain`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.operations.explain.segments import Found, Segment, families_of, segments_of
from fhat.operations.explain.wrong_items import confidence, excerpt
from fhat.stats.data.batch import Batch
from fhat.stats.designs.sample import Crosstab
from fhat.stats.types import SKIP, Ints
from fhat.stats.weak_spots import Errors

Kind: TypeAlias = Literal["false_negative", "false_positive", "wrong_class"]

_EXAMPLES = 3


@dataclass(frozen=True)
class Example:
    """A wrong item in a weak spot."""

    id: int | float | str
    """Without ids, its position."""
    value: str
    """What it has in that column. A long text is cut."""


@dataclass(frozen=True)
class WeakSpot:
    """A segment in which one kind of error is commoner than elsewhere, by more than the search
    could explain."""

    column: str
    where: str
    """Such as `age < 18` or `has "oil"`."""
    error: Kind
    labeled: int
    """The segment's labelled items that could have had that error."""
    rate: float
    """The share of errors among such items. It was picked for being high, so it overstates a little."""
    rate_elsewhere: float
    by: str | None
    """For a table, the option `by` that would gate it."""
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class _Search:
    """One kind of error in one category."""

    assessment: Assessment
    kind: Kind
    rows: Ints
    segments: Sequence[Segment]
    errors: Errors

    def spot(self, at: int) -> WeakSpot:
        segment, errors, category = self.segments[at], self.errors, self.assessment.category
        inside = errors.inside(at)
        wrong = self.rows[inside & errors.is_wrong]
        shown = wrong[np.argsort(-confidence(category, wrong), kind="stable")[:_EXAMPLES]]
        values = category.traits[segment.column].values.take(category.as_sent(shown)).to_pylist()
        examples = map(Example, category.ids.take(shown), (excerpt(value, segment.word) for value in values))
        labelled = round(float(errors.copies @ inside))
        rates = (errors.rate(inside), errors.rate(~inside))
        return WeakSpot(
            segment.column, segment.where, self.kind, labelled, *rates, segment.by, tuple(examples)
        )


def _errors(assessment: Assessment, table: Crosstab, places: Ints, members: Any, families: Ints) -> Errors:
    """Return the errors among the labels at these places of the table's."""
    category, index = assessment.category, table.labels.index
    rows, copies = index[places], category.unweighted.weight(index)
    weights = table.chance_weights(index) * (category.weights.each[index] if category.weights else 1)
    is_wrong = category.flagged[rows] != table.labels.value[places]
    units = None
    heaviest = (1.0, 1.0)
    # A row that may have been labelled just once for all its items is one cluster.
    is_clustered = category.clusters or any(
        "labelled once" in (doubt.readings or ()) for doubt in category.doubts
    )
    if not assessment.is_simple or is_clustered:
        whole = category.clusters.codes[index] if category.clusters else np.arange(len(index))
        units = np.unique(whole[places], return_inverse=True)[1]
        # An item with either decision might have had this label.
        sides = [
            category.flagged[index] == (table.labels.value[places[0]] != wrong) for wrong in (False, True)
        ]
        if is_clustered:
            sides = [np.isin(np.arange(len(index)), places)] * 2
        right, wrong = (np.bincount(whole[side], (copies * weights)[side], 1).max() for side in sides)
        heaviest = float(right), float(wrong)
    return Errors(members.tocsc(), families, is_wrong, copies[places], weights[places], units, heaviest)


def _searches(assessment: Assessment, known: dict[Any, Found], is_whole: bool) -> Iterator[_Search]:
    """Yield a search for each kind of error. `known` keeps the segments that other categories share."""
    category, table = assessment.category, assessment.sampled
    if table is None or not category.traits:
        return
    index, labels = table.labels.index, table.labels.value
    rows = category.as_sent(index)
    if (key := (*category.traits.values(), rows.tobytes())) not in known:
        known[key] = segments_of(category.traits, rows, category.unweighted.weight(index))
    segments, members = known[key]
    families = families_of(segments)
    kinds: dict[Kind, Any] = {"false_negative": labels == 1, "false_positive": labels == 0}
    if assessment.batch.top_class:
        kinds = {"wrong_class": labels != SKIP if is_whole else labels == 1}
    for kind, could_be in kinds.items():
        if len(places := np.flatnonzero(could_be)):
            errors = _errors(assessment, table, places, members[places], families)
            yield _Search(assessment, kind, index[places], segments, errors)


def weak_spots(
    batch: Batch, categories: Sequence[Assessment], top_class: Assessment | None
) -> dict[str, list[WeakSpot]]:
    """Return the weak spots by category, with those of a multiclass model as a whole under the empty name.

    Where the columns have nothing to do with the errors, there is any at most as often as a verdict is wrong.
    The searches share that rate by their numbers of errors, on which Fisher's test is conditional.
    """
    known: dict[Any, Found] = {}
    searches = [
        search for assessment in categories for search in _searches(assessment, known, is_whole=False)
    ]
    searches += _searches(top_class, known, is_whole=True) if top_class else []
    searches = [search for search in searches if search.errors.count and search.segments]
    total = sum(search.errors.count for search in searches)
    found = dict[str, list[WeakSpot]]()
    for search in searches:
        alpha = search.errors.level((1 - batch.confidence) * search.errors.count / total)
        found.setdefault(search.assessment.category.name, []).extend(
            map(search.spot, search.errors.spots(alpha))
        )
    return found
