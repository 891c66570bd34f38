"""Bounds from an anytime queue: a fixed sample's, at set lengths that share the error rate.

`betting` bounds this batch, and a further step to the future would add its width to theirs. A fixed sample's
bounds join the two in one variance, which takes far fewer labels, even after paying for every checkpoint.
For this batch, they serve the metrics that are no single ratio, on which no one bet can be made.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from fhat.stats.intervals.evidence import Evidence, Look
from fhat.stats.summary import Queue
from fhat.stats.types import Floats, Ints

_LENGTHS = (np.array([10, 15, 20, 30, 50, 70]) * 10 ** np.arange(15)[:, None]).ravel()
"""Round numbers, so that most budgets end on one. Stored plans rest on these: never change them."""
_RESERVE = 0.4
"""The share of the error rate that is kept for the whole batch, where no more labels can help. Its bounds
then lie about 1.25 times as far out as a single look's, and the other checkpoints' 1.07 times as far as they
would without it."""
_FAVOUR, _FAVOUR_BEFORE_FOCUS = 0.5, 0.8
"""The shares of the budget that the caller named: where a verdict is expected before it, and where none is.
Flat scores make a plan no better than a random sample, and with only half it then passed less often."""
_FINISHABLE = 5000
"""A larger batch is ever less likely to be labelled to its end, so it keeps less."""
TYPICAL_SHARE = 0.15
"""About the share of the error rate that a checkpoint near the plan's focus gets."""


def checkpoints(items: int, favoured: int = 0) -> Ints:
    """Return the lengths at which the bounds move, with any `favoured` one. The last is the whole batch."""
    return np.union1d(_LENGTHS[items > _LENGTHS], [favoured or items, items])


def next_checkpoint(length: int, items: int) -> int:
    """Return the first checkpoint at or after `length`."""
    lengths = checkpoints(items)
    return int(lengths[lengths.searchsorted(min(length, items))])


def shares(items: int, focus: int, favoured: int = 0) -> Floats:
    """Return each checkpoint's share of the error rate.

    The shares follow a Cauchy density in doublings from the plan's focus, with a reserve for the end. A focus
    that rests on unverified scores may lie far beyond what the caller will ever label, so a `favoured` length
    gets its part first.
    """
    lengths = checkpoints(items, favoured)
    weights = 1 / (1 + np.log2(lengths / focus) ** 2)
    reserve = _RESERVE * min(_FINISHABLE / items, 1)
    found = (1 - reserve) * weights / weights.sum()
    found[-1] += reserve
    if favoured:
        favour = _FAVOUR if focus < favoured else _FAVOUR_BEFORE_FOCUS
        found = (1 - favour) * found + favour * (lengths == favoured)
    return np.asarray(found)


def looks_of(queue: Queue) -> tuple[list[float], Floats]:
    """Return the times of the checkpoints that a queue has passed, and the shares of all.

    A slice is read at the checkpoints of the whole. Before the first, there is a look at no labels.
    """
    whole = queue.whole or queue
    items = round(whole.size.sum())
    lengths = checkpoints(items, whole.favoured).tolist()
    passed = [length for length in lengths if length <= whole.length] or [0]
    return whole.times[passed].tolist(), shares(items, whole.focus, whole.favoured)


def common_checkpoints(queues: Sequence[Queue]) -> list[tuple[list[float], float]]:
    """Return when each queue reached a checkpoint that all have, and its share, for the ones worth reading.

    Each queue may have been stopped at a lucky moment of its own. At one length for all, they are one fixed
    sample, and only the checkpoints share the error rate. A queue that has ended is at every later length.
    Two are worth reading: the budget that the caller named, for its large share, and then the last one.
    """
    wholes = [queue.whole or queue for queue in queues]
    sizes = [round(whole.size.sum()) for whole in wholes]
    items, favoured = max(sizes), max(whole.favoured for whole in wholes)
    unfinished = (whole.length for whole, size in zip(wholes, sizes, strict=True) if whole.length < size)
    lengths = checkpoints(items, favoured)
    passed = lengths[lengths <= min(unfinished, default=items)].tolist() or [0]
    focus = min(whole.focus for whole in wholes)  # An average takes fewer labels than most of its parts.
    return [
        ([float(whole.times[min(length, whole.length)]) for whole in wholes], share)
        for length, share in zip(passed, shares(items, focus, favoured).tolist(), strict=False)
        if length in (favoured, passed[-1])
    ]


def at_checkpoints(
    queue: Queue, future: bool, look_before: Callable[[float], Look], only_last: bool = False
) -> Evidence:
    """Return the evidence of the checkpoints that the queue's head has passed.

    By Bonferroni's inequality their bounds all hold together, so the tightest counts. `look_before` gives the
    labels that came before a time. `only_last` saves time, and gives up what an earlier look showed by luck.
    """
    times, shares = looks_of(queue)

    def look_at(place: int) -> Look:
        later = float(shares[place + 1 :].sum())
        return replace(look_before(times[place]), share=float(shares[place]), later_share=later)

    places = range(len(times) - 1 if only_last else 0, len(times))
    looks = cache(lambda: list(map(look_at, places)))
    return Evidence(queue.after(queue.length).counts, future, lambda _: looks(), anytime=True)
