"""Columns of labels and decisions, as one code per row.

Tables, JSON and Python are all read here, so a word means the same in each.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.wire.answers import (
    BINARY,
    BITS,
    BLANK,
    IGNORED,
    NO_ANSWER,
    STRAY,
    Codes,
    is_bracketed,
    is_mark,
    is_number,
    is_record,
    is_yes,
    key_of,
    names_listed,
    skip_word,
    zeros_and_ones,
)
from fhat.wire.column import Column, Word, Words
from fhat.wire.limits import Limits
from fhat.wire.names import Finder, name_key, nearest, tidy
from fhat.wire.yes_or_no import Meanings, meanings_in
from fhat.words import Message, say

_NO_CLASS = ("none", "[]", "()", "{}", "set()")
_SPELLINGS = 10
"""The ways in which one class may be typed in a column."""
_COMBINATIONS = 100
"""The lists of classes that a column may have, for each class."""


def _coded(column: Column, code: Callable[[Word], int | Message], kind: type[Any]) -> Codes:
    """Return each row's code. `code` gives that of a word, or what is wrong with it."""
    codes = []
    for at, word in enumerate(column.words.values):
        if isinstance(result := code(word), Message):
            raise column.error(result, column.words.first_row(at))
        codes.append(result)
    coded: Codes = np.array(codes, dtype=kind)[column.words.codes]
    return coded


_OUTSIDE = "O"
"""The tag of a token that is no entity, in the IOB scheme. A list of an item's classes never repeats it."""


class _ClassFinder(Finder):
    """A finder of classes that also takes false and true for 0 and 1, and 2 for a transformers LABEL_2."""

    def of(self, word: Word) -> int | None:
        if isinstance(word, tuple) and len(word) == 1:
            (word,) = word
        if not isinstance(word, str):
            return None
        if (found := self.find(word)) is not None:
            return found
        number = str(BITS.get(name_key(word), name_key(word)))
        found = self.find(number)
        return self.find(f"LABEL_{number}") if found is None and number.isdecimal() else found


@dataclass(frozen=True)
class ClassLists:
    """A column whose values each name some of the classes."""

    otherwise: Codes
    """Each row's code for a class that it does not name: 0, or the reason why it names none."""
    words: Words
    holders: Sequence[Sequence[int]]
    """For each class, the positions of the words that name it."""

    def of(self, at: int) -> Codes:
        """Return the yes-or-no codes of the class at that position."""
        holds = np.zeros(len(self.words.values), np.int8)
        holds[self.holders[at]] = 1
        codes: Codes = self.otherwise + holds[self.words.codes]
        return codes


@dataclass(frozen=True)
class Vocabulary:
    """The words that a request gives a meaning of its own, and the readers that follow from them."""

    limits: Limits
    positive: str | None = None
    ignore_label: int | str | None = None

    @property
    def unjudged(self) -> dict[str, int]:
        """The labels that are no answer, and their codes."""
        if self.ignore_label is None:
            return NO_ANSWER
        return NO_ANSWER | {name_key(str(self.ignore_label)): IGNORED}

    def said(self, column: Column, as_lists: bool = False) -> list[Word]:
        """Return the different words of a column, unless they are more than any set of classes would have."""
        slack = _COMBINATIONS if as_lists else _SPELLINGS
        self.limits.check(
            "max_categories", len(column.words.values) // slack, f"sets of {slack} different labels"
        )
        return column.words.values

    def spellings(self, column: Column, as_lists: bool = False) -> list[str]:
        """Return every name in a column, with those that mean no answer."""
        names: list[str] = []
        said = self.said(column, as_lists)
        if as_lists and (filled := list(filter(None, said))) and all(map(is_record, filled)):
            raise column.error(say("records_as_classes", value=filled[0]))
        for word in said:
            if as_lists and key_of(word) in _NO_CLASS:
                continue
            is_list = isinstance(word, tuple) or (as_lists and key_of(word) not in self.unjudged)
            names += names_listed(word) if is_list else [str(word or "")]
        return list(map(tidy, dict.fromkeys(names)))

    def names_in(self, column: Column, as_lists: bool = False) -> list[str]:
        """Return the classes that a column names, in each of their spellings."""
        unjudged = self.unjudged
        return [name for name in self.spellings(column, as_lists) if name_key(name) not in unjudged]

    def ignored(self, column: Column) -> NDArray[np.bool_]:
        """Tell for each row whether it has `ignore_label`."""
        unjudged = self.unjudged
        is_ignored = [unjudged.get(key_of(word)) == IGNORED for word in self.said(column, as_lists=True)]
        return np.array(is_ignored, np.bool_).take(column.words.codes)

    def are_yes_or_no(self, column: Column) -> bool:
        """Tell whether the column has just the usual words for yes and no, or `positive` and one other."""
        if zeros_and_ones(column.values) is not None:
            return True
        said = set(map(key_of, self.said(column))) - set(self.unjudged)
        return said <= {*BINARY, "-1"} or (self.positive is not None and len(said) <= 2)

    def _meanings(self, column: Column) -> Meanings:
        return meanings_in(column, list(map(key_of, self.said(column))), self.positive, self.unjudged)

    def binary(self, column: Column, refusal: str = "label_unknown") -> Codes:
        """Return yes or no per row. `refusal` is the code of the error for a word that is neither."""
        if (codes := self._plain(column)) is not None:
            return codes
        meanings, advice = self._meanings(column)

        def code(word: Word) -> int | Message:
            if key_of(word) in meanings:
                return meanings[key_of(word)]
            return say(
                refusal, value=word, advice=say("may_be_mark", mark=key_of(word)) if is_mark(word) else advice
            )

        return _coded(column, code, np.int8)

    def _plain(self, column: Column) -> Codes | None:
        has_own_words = self.positive is not None or not self.unjudged.keys().isdisjoint(BITS)
        return None if has_own_words else zeros_and_ones(column.values)

    def one_class(self, column: Column, classes: Sequence[str], refusal: str = "class_unknown") -> Codes:
        """Return each row's class, as its position in `classes`."""
        finder, unjudged = _ClassFinder(classes), self.unjudged

        def code(word: Word) -> int | Message:
            if unjudged.get(key_of(word)) != IGNORED and (found := finder.of(word)) is not None:
                return found
            if key_of(word) in unjudged:
                return unjudged[key_of(word)]
            advice = say("may_be_mark", mark=key_of(word)) if is_mark(word) else say("may_be_list")
            if all(map(str.isdecimal, classes)) and len(names_listed(word)) == 1 and not is_mark(word):
                advice = say("may_be_places")
            elif key_of(word).isdecimal():
                advice = say("may_be_numbered")
            return say(refusal, value=word, hint=nearest(key_of(word), classes), advice=advice)

        self.said(column)
        return _coded(column, code, np.int32)

    def decisions(self, column: Column, classes: Sequence[str] | None = None) -> Codes:
        """Return each row's yes or no, or its class. An empty one is `BLANK`, and any other word `STRAY`.

        A column that is all such holds something else, and is refused. So is one with a number beside yes and
        no, or with more numbers than names, and one whose stray word may be its yes.
        """
        if classes is None and (codes := self._plain(column)) is not None:
            return self._with_answer(column, codes)
        meanings, advice = ({}, None) if classes else Vocabulary(self.limits, self.positive)._meanings(column)
        finder = _ClassFinder(classes or ())
        words = self.said(column)
        may_be_number = bool(classes) and (
            any(map(is_number, classes or ()))
            or np.array(list(map(is_number, words)))[column.words.codes].mean() < 0.5
        )

        def code(word: Word) -> int | Message:
            if (found := finder.of(word) if classes else meanings.get(key_of(word))) is not None:
                return max(found, BLANK)
            if key_of(word) in NO_ANSWER:
                return BLANK
            if not classes and self.positive and not is_yes(self.positive):
                return say("label_unknown", value=word, advice=advice)  # Nothing tells it from the no.
            if isinstance(word, tuple) and word:
                return say("list_of_tags" if word.count(_OUTSIDE) > 1 else "decision_list", value=list(word))
            if is_number(word) and not may_be_number:
                return say("decision_number", value=word)
            return STRAY

        return self._with_answer(column, _coded(column, code, np.int32 if classes else np.int8), classes)

    def _with_answer(self, column: Column, codes: Codes, classes: Sequence[str] | None = None) -> Codes:
        lacks_yes = classes is None and codes.min(initial=0) == STRAY and codes.max() < 1
        if lacks_yes or (len(codes) and codes.max() < 0):
            said = column.words.values
            if not (codes == STRAY).any():
                raise column.error(say("decisions_unknown.empty"))
            message = say("decisions_unknown.classes", values=said, classes=classes) if classes else None
            raise column.error(message or say("decisions_unknown", values=said))
        return codes

    def class_lists(self, column: Column, classes: Sequence[str], are_decisions: bool = False) -> ClassLists:
        """Return the classes of a column whose values are such as `cat; dog`, `["cat"]` or `none`.

        An empty decision names no class, unless the column has another way to say that. One that names an
        unknown class is `STRAY` as a whole.
        """
        finder = _ClassFinder(classes)
        unjudged = NO_ANSWER if are_decisions else self.unjudged
        said = self.said(column, as_lists=True)
        holders: list[list[int]] = [[] for _ in classes]
        places = iter(range(len(said)))
        no_classes = (word for word in said if isinstance(word, tuple) or finder.of(word) is None)
        is_empty_none = are_decisions and not any(
            key_of(word) in _NO_CLASS or is_bracketed(word) for word in no_classes
        )

        def code(word: Word) -> int | Message:
            at, key = next(places), key_of(word)
            is_class = unjudged.get(key) != IGNORED and finder.of(word) is not None
            if not is_class and (key in _NO_CLASS or (is_empty_none and word == "")):
                return 0
            if not is_class and key in unjudged:
                return BLANK if are_decisions else unjudged[key]
            names = [word] if is_class else names_listed(word)
            bits = [BITS.get(key_of(name)) for name in names]
            if None not in bits and len(set(bits)) < len(bits):
                return say("list_of_bits", value=names)
            found = [finder.of(name) for name in names]
            if names.count(_OUTSIDE) > 1:
                return say("list_of_tags", value=names)
            if None in found and are_decisions:
                return STRAY
            if None in found:
                name = key_of(names[found.index(None)])
                advice = say("may_be_mark", mark=name) if is_mark(name) else ""
                return say(
                    "class_unknown",
                    value=names[found.index(None)],
                    hint=nearest(name, classes),
                    advice=advice,
                )
            for place in found:
                holders[place or 0].append(at)
            return 0

        otherwise = _coded(column, code, np.int8)
        if are_decisions:
            self._with_answer(column, otherwise, classes)
        elif "" in said and set(map(key_of, said)).isdisjoint(_NO_CLASS):
            raise column.error(say("list_empty"), column.words.first_row(said.index("")))
        return ClassLists(otherwise, column.words, holders)

    def spelt(self, codes: Codes, classes: Sequence[str] | None = None) -> Any:
        """Return labels in words that these readers take as the same codes, and that JSON can hold."""
        if classes is None and self.ignore_label is None and codes.min(initial=0) >= 0:
            return codes
        # The label to ignore may be 0 or 1.
        answers = classes or ((0, 1) if self.ignore_label is None else (False, True))
        return Words([self.ignore_label, skip_word(classes or ()), None, *answers], codes - IGNORED)
