"""The words in which people and models write labels and decisions, and the codes that stand for them."""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fhat.wire.column import Column, Word, Words
from fhat.wire.names import folded, name_key

Codes: TypeAlias = NDArray[np.signedinteger[Any]]
"""A code for each row: 0 or 1, a class's position, or one of the four below."""
BLANK = -1
SKIPPED = -2
IGNORED = -3
STRAY = -4
"""A decision that is none of the classes."""
OTHER = "other"
"""A work list's word for what is not `positive`. The user's own word may stand beside it."""
SKIP_WORDS = ("skip", "?", "<skip>")
"""The labels of an item that nobody could judge. The later ones serve where a class has an earlier name."""
NO_ANSWER = dict.fromkeys(("", "na", "nan", "null", "<na>", "\\n"), BLANK) | dict.fromkeys(
    SKIP_WORDS, SKIPPED
)
"""The words that are no answer, unless a class has that name."""

YES = ("1", "+1", "true", "t", "yes", "y", "positive", "pos", "wahr", "ja", "vrai", "oui", "verdadero", "sí")
NO = ("0", "false", "f", "no", "n", "negative", "neg", "falsch", "nein", "faux", "non", "falso")
BINARY = dict.fromkeys(YES, 1) | dict.fromkeys(NO, 0)
BITS = {"0": 0, "false": 0, "1": 1, "true": 1}
"""Two spellings of the same values, so `positive` or a class may name either."""
_BRACKETED = re.compile(r"\[(.*)\]|\((.*)\)|\{(.*)\}", re.DOTALL)
"""A list, a tuple, or a set or an SQL array."""
_NUMBER = re.compile(r"[+-]?[\d.,]*\d(e[+-]?\d+)?|[+-]?inf")
_LONGEST_STRAY = 100
"""The most characters of a stray answer that are passed on. It may be a whole essay."""


def key_of(word: Word) -> str:
    """Return what all spellings of a word have in common."""
    return name_key(str(list(word)) if isinstance(word, tuple) else word or "")


def is_mark(word: Word) -> bool:
    """Tell whether the word is a negative number, which mostly marks the rows to leave out."""
    return re.fullmatch(r"-\d+", key_of(word)) is not None


def is_number(word: Word) -> bool:
    """Tell whether the word is a number, which no model gives as a failed answer."""
    return _NUMBER.fullmatch(key_of(word)) is not None


def is_yes(word: Word) -> bool:
    """Tell whether this is a usual word for yes."""
    return key_of(word) in YES


def is_no(word: Word) -> bool:
    """Tell whether this is a usual word for no."""
    return key_of(word) in NO


def skip_word(classes: Sequence[str]) -> str:
    """Return the label for a skip that is not also the name of a class."""
    taken = set(map(folded, classes))
    return next((word for word in SKIP_WORDS if word not in taken), SKIP_WORDS[-1])


def is_bracketed(word: Word) -> bool:
    """Tell whether the word is a list in brackets, which would have those even if it were empty."""
    return _BRACKETED.fullmatch(key_of(word)) is not None


def names_listed(word: Word) -> list[str]:
    """Return the names in a list. NumPy separates quoted names, and numbers in brackets, by spaces alone."""
    if not isinstance(word, str):
        return list(word or ())
    separators = r"""[;|,]|(?<=['"])\s+(?=['"])"""
    if bracketed := _BRACKETED.fullmatch(word.strip()):
        word = "".join(bracketed.groups(""))
        separators += r"|\s+" if re.fullmatch(r"[\d.\s]*", word) else ""
    pieces = re.split(separators, word.strip().strip("[]"))
    return [name for piece in pieces if (name := piece.strip().strip("'\""))]


def is_record(word: Word) -> bool:
    """Tell whether the word is an object or a list of them, as JSON or Python writes those."""
    return isinstance(word, str) and bool(re.match(r"""\s*\[?\s*\{["'][^"']*["']:""", word))


def first_list(names: Sequence[str]) -> str | None:
    """Return the first of these classes that is rather a list: one in brackets, or made of the others."""
    known = set(map(name_key, names))
    for name in names:
        is_list = is_bracketed(name) and len(names_listed(name)) > 1
        pieces = re.split(r"[\s;|,]+", name)
        if is_list or (len(pieces) > 1 and set(map(name_key, set(pieces))) <= known):
            return name
    return None


def zeros_and_ones(values: Any) -> Codes | None:
    """Return the codes of an array of 0, 1 and missing values, or None for any other. It is just quicker."""
    if isinstance(values, pa.Array):
        if not pa.types.is_primitive(values.type):
            return None
        if values.null_count and not pa.types.is_floating(values.type):
            is_binary = {extreme.as_py() for extreme in pc.min_max(values).values()} <= {0, 1, None}
            return values.cast(pa.int8()).fill_null(BLANK).to_numpy() if is_binary else None
        values = values.to_numpy(zero_copy_only=False)
    if not isinstance(values, np.ndarray):
        return None
    if values.dtype == np.bool_:
        return values.view(np.int8)
    ones = values == 1
    blank = np.isnan(values) if values.dtype.kind == "f" else np.False_
    if np.count_nonzero(values) != np.count_nonzero(ones) + np.count_nonzero(blank):
        return None
    codes: Codes = ones.view(np.int8) - blank.astype(np.int8)
    return codes


def spelt_decisions(codes: Codes, column: Column, classes: Sequence[str] | None = None) -> Any:
    """Return the decisions read from `column` in words that read back alike. Stray ones keep their own."""
    if classes is None and codes.min(initial=0) >= 0:
        return codes.view(np.bool_)
    answers = [None, *(classes or (0, 1))]
    if codes.min(initial=0) > STRAY:
        return Words(answers, codes - BLANK)
    strays = [f"{word}"[:_LONGEST_STRAY] for word in column.words.values]
    return Words(
        [*answers, *strays], np.where(codes == STRAY, len(answers) + column.words.codes, codes - BLANK)
    )
