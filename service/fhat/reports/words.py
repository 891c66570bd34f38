"""Names, numbers and phrases as every format shows them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from math import floor, log10

from fhat.stats.estimators.finding import Interval
from fhat.stats.metrics.table import metric_named
from fhat.wire.digits import Digits
from fhat.words import capitalized

BASES = {
    "labels": "The bounds hold if the labelled items were drawn as declared. With few positives, the "
    "value leans on the scores.",
    "reference": "Holds only if a score still means what it meant in the reference set.",
    "scores": "Holds only if the scores are calibrated probabilities. It is the model's own claim.",
}

_UNUSUAL = re.compile(r"[^ -~]")
_JOINERS = "\u200c\u200d"  # Persian and emoji are spelt with these.
_LOG_COMMAND = re.compile(r"(?<!\S):(?=:)|#(?=#(?:vso)?\[)")
_FIELD = re.compile(r"(?<!['\w`])`((?:--)?\w[-\w.:=, \"{}]*[\w=\"}])`(?![\w`])")
_MOST_NAMED = 3
"""The most names in a list, so that it fits a sentence."""


def plain(text: str) -> str:
    """Return the text on one line, escaping whatever would steer a terminal or a CI runner, or break XML."""

    def visible(match: re.Match[str]) -> str:
        char = match[0]
        steers = unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") or char in "\ufffe\uffff"
        return char.encode("unicode_escape").decode() if steers and char not in _JOINERS else char

    return _LOG_COMMAND.sub(lambda match: f"\\x{ord(match[0]):x}", _UNUSUAL.sub(visible, text))


def pieces(prose: str) -> Iterator[tuple[str, bool]]:
    """Yield the runs of a message, and whether each is a field's name that stood in backticks."""
    return ((piece, bool(at % 2)) for at, piece in enumerate(_FIELD.split(plain(prose))))


def decimal(number: float | None, signed: bool = False) -> str:
    """Return the number in three decimals. It is not for bounds, which `Digits` rounds outwards."""
    return "-" if number is None else Digits(signed=signed).value(number)


def in_words(interval: Interval) -> str:
    """Return a value with its bounds, for a sentence."""
    assert interval.value is not None and interval.low is not None and interval.high is not None
    return Digits().interval(interval.value, interval.low, interval.high)


def percent(share: float | None) -> str:
    """Return the share as a percentage, which is never rounded to 0% or 100%."""
    if share is None:
        return "-"
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def level(confidence: float) -> str:
    """Return the confidence as a percentage, with more digits the nearer it is to 100%."""
    return f"{100 * confidence:.{2 + max(-floor(log10(1 - confidence)), 1)}g}%"


def counted(number: float, one: str, many: str = "") -> str:
    return f"{number:,.0f} {one if number == 1 else many or one + 's'}"


def some(names: Sequence[str]) -> str:
    """Return the first few names in quotes, and how many more there are."""
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f"'{name}'" for name in names[:_MOST_NAMED]) + more


def in_sentence(metric: str) -> str:
    """Return the metric's title as it reads in a sentence."""
    return metric_named(metric).title


def heading(metric: str) -> str:
    return capitalized(in_sentence(metric))
