"""A few blank labels among many: items that were not drawn, or that nobody could judge.

People leave the hard items blank, and the model gets those wrong, so the others would flatter it.
"""

from dataclasses import replace

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.columns import Strata
from fhat.stats.data.doubt import Doubt
from fhat.stats.types import Bools, Ints, Notice
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.item_fields import CategoryFields, Reference
from fhat.wire.kinds import SentLabels
from fhat.wire.outputs import ignored_rows
from fhat.wire.review import decided_rows
from fhat.wire.vocabulary import Vocabulary

_FEW = 1 / 3
"""A share of the items. Hardly anyone draws a sample of over two thirds, or skips over a third."""
_BEYOND_CHANCE = 3
"""Standard deviations of the number of rows that a weighted sample leaves out."""


def _among_few(is_blank: Bools, is_labelled: Bools, category: Category, strata: Strata | None) -> Bools:
    """Return the blank rows if few of the blank and labelled items are blank, in each of any `strata`."""
    if strata is None and category.counts is None:
        blank = np.count_nonzero(is_blank)
        labelled = np.count_nonzero(is_labelled)
        return is_blank & bool(blank < _FEW * (blank + labelled))
    groups = strata.codes if strata else np.zeros(len(is_blank), np.int64)
    blanks, labels = (category.tally(groups, 0, rows.astype(np.float64)) for rows in (is_blank, is_labelled))
    is_few: Bools = blanks < _FEW * (blanks + labels)
    return is_blank & is_few[groups]


def _likely_drawn(is_blank: Bools, category: Category, is_sure: bool) -> Bools:
    """Return the blank rows of a weighted sample that were likely drawn, since they had a high chance.

    There are none if chance alone would leave about as many of those rows out, unless the caller `is_sure`
    that blanks are skips.
    """
    if category.inclusion is None:
        return np.zeros(len(is_blank), np.bool_)
    is_likely = category.inclusion > 1 - _FEW
    expected = float((1 - category.inclusion[is_likely]).sum())
    are_many = np.count_nonzero(is_blank & is_likely) > expected + _BEYOND_CHANCE * np.sqrt(
        expected * category.cluster_size
    )
    return is_blank & is_likely & (are_many or is_sure)


def _blanks(
    category: Category,
    sent: SentLabels,
    ignored: Ints,
    sampling: str | None,
    is_sure: bool,
    decided: Ints | None,
) -> Bools:
    """Return the rows that may have been drawn and left blank.

    Those are the few among all the rows of a stratum, among those that a review band leaves as `decided`,
    or among those that sparse labels list. If the caller `is_sure` of skips, they are all that are listed,
    and where none are listed or few, all that there are.
    """
    is_labelled = category.is_labelled
    is_blank = ~is_labelled
    is_blank[ignored] = False
    is_listed_blank = np.zeros(len(is_blank), np.bool_)
    if sent.index is not None:
        is_listed_blank[sent.index] = is_blank[sent.index]
    strata = category.strata if sampling == "stratified" else None
    few = is_listed_blank if is_sure else _among_few(is_listed_blank, is_labelled, category, strata)
    if sampling == "weighted":  # There the chances say how many of all the rows should be blank.
        return few | _likely_drawn(is_blank, category, is_sure and not few.any())
    few = few | _among_few(is_blank, is_labelled, category, strata)
    if decided is not None:
        is_decided = np.zeros(len(is_blank), np.bool_)
        is_decided[decided] = True
        few |= _among_few(is_blank & is_decided, is_labelled & is_decided, category, strata)
    return few if few.any() or not is_sure else is_blank


def with_blanks(
    category: Category,
    holder: CategoryFields | Reference,
    request: BatchRequest,
    vocabulary: Vocabulary,
    ranking: Category,
) -> Category:
    """Return the category with skips for its blanks if the request says so, or else with a doubt about them.

    `holder` has the labels that the category was read from: it is the request, or a part of it. A review
    band goes by the scores of `ranking`.
    """
    if category.reference and (sent := getattr(holder, "reference", None)):
        reference = with_blanks(
            category.reference, sent, request, vocabulary, ranking.reference or category.reference
        )
        category = replace(category, reference=reference, doubts=category.doubts + reference.doubts)
    if holder.labels is None or category.fully_labelled or request.blank_labels == "not_drawn":
        return category
    is_reference = isinstance(holder, Reference)
    is_sure = request.blank_labels == "skip"
    sampling = "random" if is_reference else request.sampling
    if sampling not in ("random", "stratified", "weighted"):  # A plan knows which items it drew.
        return category
    ignored = ignored_rows(holder.labels, vocabulary)
    is_blank = _blanks(category, holder.labels, ignored, sampling, is_sure, decided_rows(request, ranking))
    if not is_blank.any():
        return category
    if is_sure:
        return category.with_skips(is_blank)
    readings = {"blanks skipped": {"blank_labels": "skip"}}
    doubt = Doubt(Notice.of("labels_blank"), readings, is_of_sample=True, spares_trend=True)
    others = (other for other in category.doubts if other.notice != doubt.notice)
    return replace(category, doubts=(*others, doubt), doubted_blanks=is_blank)
