"""Signs that a request's classes mean something other than what they were read as."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.batch import Doubt, Labels
from fhat.stats.types import Bools, Notice
from fhat.wire.doubts import is_paired
from fhat.wire.errors import shown
from fhat.wire.names import NO_WORDS, YES_WORDS, listed, name_key

_FEWEST_ALIKE = 5
"""Of a class's labelled items that get one name which no label has. Fewer may be stray answers."""
_SUM_TOLERANCE = 0.05
"""Rounded probabilities may miss a sum of 1 by this much."""
_TRACE = 1e-6
"""The share of the negatives that an extreme mix leaves to each other class, which must have some."""


def of_two_spellings(spellings: Sequence[str]) -> Notice:
    """Return the notice on spellings that were taken as one class, although they may be two."""
    message = (
        f"The decisions and the labels both have {listed(spellings)}, which are taken as one class. Name all "
        "the classes in `classes`: with both of these if they are two, and otherwise with one."
    )
    return Notice("classes_unmatched", message)


def _synonyms(names: Sequence[str], decided: Bools, labels: Labels) -> tuple[str, str] | None:
    """Return a name that only the decisions have, and the class for which they plainly use it."""
    positive = labels.value == 1
    only_decided = np.flatnonzero(decided.any(axis=0) & ~positive.any(axis=0))
    for true in (
        np.flatnonzero(positive.any(axis=0) & ~decided.any(axis=0)).tolist() if len(only_decided) else ()
    ):
        answers = decided[np.ix_(labels.index[positive[:, true]], only_decided)]
        counts = answers.sum(axis=0)
        if counts.max() >= max(len(answers) / 2, _FEWEST_ALIKE):
            return names[only_decided[counts.argmax()]], names[true]
    return None


def of_synonyms(names: Sequence[str], decided: Bools, labels: Labels, is_baseline: bool) -> Iterator[Doubt]:
    """Yield the doubt whether a model has another name for a class. It would seem to miss all of that."""
    if (pair := _synonyms(names, decided, labels)) is None:
        return
    message = (
        f"The {'baseline' if is_baseline else 'model'} never says {shown(pair[1])}, and calls most such "
        f"items {shown(pair[0])}, which no label does. If those are one class, give them one name. If they "
        "are two, name all the classes in `classes`."
    )
    notice = Notice("classes_unmatched", message)
    yield Doubt(notice, affects=is_paired) if is_baseline else Doubt(notice)


def of_strays(labelled: Sequence[str], strays: Sequence[str]) -> Iterator[Doubt]:
    """Yield the doubt whether a yes-or-no model's stray answers have made classes of its yes and its no.

    An average over those would count each right no as a hit.
    """
    if strays and all(name_key(name) in (*YES_WORDS, *NO_WORDS) for name in labelled):
        message = (
            f"The labels say only yes or no, and the decisions also {listed(strays)}, so each is taken as a "
            "class. To judge the yes against all else, name it as `positive`. To judge each as a class, name "
            "them all in `classes`."
        )
        yield Doubt(Notice("classes_unmatched", message))


def of_sums(by_class: Iterable[NDArray[Any]]) -> Iterator[Doubt]:
    """Yield the doubt whether a model whose probabilities do not sum to 1 decides each class by itself."""
    total = sum(float(scores.mean(dtype=np.float64)) for scores in by_class)
    if abs(total - 1) > _SUM_TOLERANCE:
        message = (
            f"An item's probabilities sum to {total:.2f} on average, not 1. If it may have several classes "
            "or none, set `task: multilabel`. If its highest score decides, say so with `task: multiclass`."
        )
        yield Doubt(Notice("not_multiclass", message), {"multilabel": {"task": "multilabel"}})


def mixes_of_others(
    names: Sequence[str], positive: int, prevalence: Sequence[float], decided: Bools, labels: Labels
) -> dict[str, dict[str, float]]:
    """Return each class's share under the extreme mixes of the negatives, by a name for the mix.

    The false positive rate is the mean of the other classes' own, so it is highest where all negatives are of
    the class that is most often flagged, and lowest likewise. Each end of the `prevalence` gets both.
    """
    of_class = labels.value == 1
    flagged = (of_class & decided[labels.index, positive, None]).sum(axis=0)
    sizes = of_class.sum(axis=0)
    others = np.setdiff1d(np.flatnonzero(sizes), [positive])
    # Adding one error and one success to each breaks ties in favour of the classes that are known least.
    rates = (flagged[others] + 1) / (sizes[others] + 2)
    mixes = {}
    for extreme in others[[rates.argmax(), rates.argmin()]] if len(others) > 1 else ():
        for share in prevalence:
            shares = np.full(len(names), (1 - share) * _TRACE)
            shares[[positive, extreme]] = share, 1 - share
            mixes[f"{names[extreme]} beside {share}"] = dict(zip(names, shares.tolist(), strict=True))
    return mixes
