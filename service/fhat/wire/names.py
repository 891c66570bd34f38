"""Names as people type them: how they are compared, and how a message offers them."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import lru_cache

from fhat.wire.escapes import unescaped
from fhat.words import Message, say

_SOMEONE_ELSES = r"(.*_)?(baseline|old|prev|previous|prod|production|human|manual|expert|gold|true)(_|$)"
ANSWER_WORDS = "(pred|decision|flag|verdict)"
"""The words by which a column's name shows that it holds some model's answers."""
LIKE_DECISIONS = re.compile(
    rf"(?!{_SOMEONE_ELSES})(.*{ANSWER_WORDS}.*|y_?hat|(response[._])?outputs?([._]label)?)"
)
"""The names of a model's own answers, and not of another model's."""
LIKE_LABELS = re.compile(
    r"y|class|outcome|expected([._](output|answer|class))?|.*(label|truth|true|gold|actual|target).*"
)
"""The names of the right answers."""
_NOUGHTS = re.compile(r"^([+−-]?\d+)(?!,000$)([.,]0+)?(e[+-]?0+)?$")
"""A whole number with needless noughts. The version 2.1.0 is none, and 1,000 may be a thousand."""
_LONGEST_HEADING = 500
"""Only so much of a heading is compared. In a table without a header, it may be a whole document."""
_LONGEST_GUESS = 200
"""Only so much of a name is searched for, since difflib's time grows with its square."""


def folded(text: str) -> str:
    """Return `text` without the differences that come from typing it: case, width, spaces, a full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


@lru_cache(maxsize=2**12)  # Lists of classes repeat a few names a million times.
def name_key(text: str) -> str:
    """Return what all spellings of a name have in common: the one rule for classes, slices and clusters.

    Beside what `folded` drops, a whole number is the same as 7, 7.0 and 7E+00, as spreadsheets save it.
    """
    return _NOUGHTS.sub(r"\1", folded(unescaped(text))).replace("−", "-")


def first_spellings(names: Iterable[str], key: Callable[[str], Hashable] = name_key) -> dict[str, str]:
    """Return, for each name, the first of `names` that is a spelling of it."""
    first: dict[Hashable, str] = {}
    return {name: first.setdefault(key(name), name) for name in names}


def spelt_two_ways(decided: Iterable[str], labelled: Iterable[str]) -> list[str]:
    """Return spellings of one name that the model and the labellers both use, and so may tell apart."""
    shared = sorted(set(map(tidy, decided)) & set(map(tidy, labelled)))
    return next(([first, name] for name, first in first_spellings(shared).items() if name != first), [])


def tidy(text: str) -> str:
    """Return a name in the one spelling that fhat keeps."""
    return unicodedata.normalize("NFC", text.strip())


def _as_number(text: str) -> str:
    """Return what is left of a name such as 007 or 7.0 once it has been a number."""
    match = re.fullmatch(r"(\d+)(?:[.,]0+)?", text.strip(), re.ASCII)
    return (match[1].lstrip("0") or "0") if match else tidy(text)


class Finder:
    """Finds known names as they come back: exactly, or else changed in a way that fits only one."""

    def __init__(self, known: Iterable[str], any_case: bool = True) -> None:
        names = list(known)
        self._exact = {name: at for at, name in enumerate(names)}
        self._key: Callable[[str], str] = (
            (lambda text: _as_number(name_key(text))) if any_case else _as_number
        )
        self._near: dict[str, int | None] = {}
        for name, at in self._exact.items():
            key = self._key(name)
            self._near[key] = None if key in self._near else at

    def find(self, text: str) -> int | None:
        """Return the position of the name that `text` stands for, if there is one."""
        if text in self._exact:
            return self._exact[text]
        forms = (tidy(text), text.strip().removeprefix("'"), unescaped(text.strip()))
        exact = next((self._exact[form] for form in forms if form in self._exact), None)
        return self._near.get(self._key(forms[1])) if exact is None else exact


def heading_key(name: str) -> str:
    """Return what all spellings of a column's name have in common."""
    return re.sub(r"[ -]", "_", folded(name[:_LONGEST_HEADING]))


def is_row_index(name: str) -> bool:
    """Tell whether this is the name that pandas or R gives a data frame's row numbers."""
    return re.fullmatch(r"|unnamed: \d+(\.\d+)?|__index_level_\d+__", name.strip().lower()) is not None


def closest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """Return the one of `known` that `name` is most likely a slip for, if any has that `likeness`."""
    by_key = {folded(candidate): candidate for candidate in known}
    near = difflib.get_close_matches(folded(name[:_LONGEST_GUESS]), by_key, 1, likeness)
    return by_key[near[0]] if near else None


def nearest(name: str, known: Collection[str]) -> Message:
    """Return a sentence that offers the likeliest of `known`, or else all of them."""
    near = closest(name, known)
    return (
        say("there_are", names=list(dict.fromkeys(known))) if near is None else say("did_you_mean", name=near)
    )
