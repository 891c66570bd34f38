"""Labels and decisions in all the ways that people and models write them, as one code per row.

Tables, JSON and Python are all read here, so a word means the same in each.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fhat.wire.column import Column, Word, Words
from fhat.wire.limits import Limits
from fhat.wire.names import Finder, closest, folded, name_key, nearest, tidy
from fhat.words import Message, say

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

_YES = ("1", "+1", "true", "t", "yes", "y", "positive", "pos", "wahr", "ja", "vrai", "oui", "verdadero", "sí")
_NO = ("0", "false", "f", "no", "n", "negative", "neg", "falsch", "nein", "faux", "non", "falso")
_BINARY = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0)
_BITS = {"0": 0, "false": 0, "1": 1, "true": 1}
"""Two spellings of the same values, so `positive` or a class may name either."""
_FAMILIES = (
    {"positive", "pos", "negative", "neg"},
    {"yes", "y", "no", "n", "ja", "nein", "oui", "non", "sí"},
    {"true", "t", "false", "f", "wahr", "falsch", "vrai", "faux", "verdadero", "falso"},
    {"1", "+1", "-1"},
)
"""Words that name the two classes of one question."""
_NO_CLASS = ("none", "[]", "()", "{}", "set()")
_BRACKETED = re.compile(r"\[(.*)\]|\((.*)\)|\{(.*)\}", re.DOTALL)
"""A list, a tuple, or a set or an SQL array."""
_NUMBER = re.compile(r"[+-]?[\d.,]*\d(e[+-]?\d+)?|[+-]?inf")
_SPELLINGS = 10
"""The ways in which one class may be typed in a column."""
_COMBINATIONS = 100
"""The lists of classes that a column may have, for each class."""
_LONGEST_STRAY = 100
"""The most characters of a stray answer that are passed on. It may be a whole essay."""


def key_of(word: Word) -> str:
    """Return what all spellings of a word have in common."""
    return name_key(str(list(word)) if isinstance(word, tuple) else word or "")


def _are_class_names(answers: set[str], positive: str) -> bool:
    """Tell whether these words for yes and no are classes, and `positive` names the no, as
    "negative" does."""
    is_plainly_no = positive in _BITS or (positive in _NO and "-1" in answers)
    return is_plainly_no or any({positive, *answers} <= family for family in _FAMILIES)


def _may_be_a_class(answer: str, beside: str) -> bool:
    """Tell whether a column's one usual word may be a class beside the positive one, and not a yes to it."""
    if beside in (*_NO, "-1"):
        return True
    return answer in ("true", "positive", "pos") or (answer == "1" and is_number(beside))


def is_mark(word: Word) -> bool:
    """Tell whether the word is a negative number, which mostly marks the rows to leave out."""
    return re.fullmatch(r"-\d+", key_of(word)) is not None


def is_number(word: Word) -> bool:
    """Tell whether the word is a number, which no model gives as a failed answer."""
    return _NUMBER.fullmatch(key_of(word)) is not None


def is_yes(word: Word) -> bool:
    """Tell whether this is a usual word for yes."""
    return key_of(word) in _YES


def is_no(word: Word) -> bool:
    """Tell whether this is a usual word for no."""
    return key_of(word) in _NO


def skip_word(classes: Sequence[str]) -> str:
    """Return the label for a skip that is not also the name of a class."""
    taken = set(map(folded, classes))
    return next((word for word in SKIP_WORDS if word not in taken), SKIP_WORDS[-1])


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


def first_list(names: Sequence[str]) -> str | None:
    """Return the first of these classes that is rather a list: one in brackets, or made of the others."""
    known = set(map(name_key, names))
    for name in names:
        is_bracketed = _BRACKETED.fullmatch(name) and len(names_listed(name)) > 1
        pieces = re.split(r"[\s;|,]+", name)
        if is_bracketed or (len(pieces) > 1 and set(map(name_key, pieces)) <= known):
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


def _coded(column: Column, code: Callable[[Word], int | Message], kind: type[Any]) -> Codes:
    """Return each row's code. `code` gives that of a word, or what is wrong with it."""
    codes = []
    for at, word in enumerate(column.words.values):
        if isinstance(result := code(word), Message):
            raise column.error(result, column.words.first_row(at))
        codes.append(result)
    coded: Codes = np.array(codes, dtype=kind)[column.words.codes]
    return coded


class _ClassFinder(Finder):
    """A finder of classes that also takes false and true for the classes 0 and 1."""

    def of(self, word: Word) -> int | None:
        if isinstance(word, tuple) and len(word) == 1:
            (word,) = word
        if not isinstance(word, str):
            return None
        found = self.find(word)
        return self.find(str(_BITS[name_key(word)])) if found is None and name_key(word) in _BITS else found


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
        for word in self.said(column, as_lists):
            if as_lists and key_of(word) in _NO_CLASS:
                continue
            is_list = isinstance(word, tuple) or (as_lists and key_of(word) not in self.unjudged)
            names += names_listed(word) if is_list else [str(word or "")]
        return list(map(tidy, names))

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
        return said <= {*_BINARY, "-1"} or (self.positive is not None and len(said) <= 2)

    def _meanings(self, column: Column) -> tuple[dict[str, int], Message]:
        """Return the code of each word that a yes-or-no column may have, and the advice for any other."""
        said, unjudged = list(map(key_of, self.said(column))), self.unjudged
        usual, yes = _BINARY | {"-1": 0} | unjudged, name_key(self.positive or "")
        if yes in _BITS and set(said) <= {*_BITS, *unjudged}:
            return {word: int(bit == _BITS[yes]) for word, bit in _BITS.items()} | unjudged, say(
                "use_yes_or_no"
            )
        answers = set(said) - set(unjudged)
        if self.positive is not None and yes not in (*said, *_YES) and answers <= set(usual):
            # The usual words mark the positive items, unless they are the other class's name.
            if _are_class_names(answers, yes):
                return {word: 1 - usual[word] for word in answers} | unjudged, say("use_yes_or_no")
            if len(answers) == 1 and _may_be_a_class(min(answers), yes):
                raise column.error(say("positive_unclear", name=self.positive, value=answers.pop()))
        if self.positive is not None and (yes in said or not set(said) <= set(usual)):
            others = [word for word in said if word not in (*unjudged, OTHER, yes)]
            if yes not in said and closest(self.positive, others) is not None:
                raise column.error(
                    say("positive_unknown", name=self.positive, hint=nearest(self.positive, others))
                )
            noes = [word for word in others if word in _NO] if yes in _YES else []
            meanings = unjudged | dict.fromkeys([OTHER, *(noes or others[:1])], 0) | {yes: 1}
            return meanings, say("third_word", positive=self.positive, other=[*noes, *others, ""][0])
        zero = next((at for at, word in enumerate(said) if word in _NO), None)
        if "-1" in said and "-1" not in unjudged and zero is not None:
            words = column.words
            message = say("minus_one", word=words.values[zero], place=column.place(words.first_row(zero)))
            raise column.error(message, words.first_row(said.index("-1")))
        return usual, say("use_yes_or_no")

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
        has_own_words = self.positive is not None or not self.unjudged.keys().isdisjoint(_BITS)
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
        finder, words = _ClassFinder(classes or ()), self.said(column)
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
                return say("decision_list", value=list(word))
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

        An empty decision names no class. One that names an unknown class is `STRAY` as a whole.
        """
        finder, unjudged = _ClassFinder(classes), NO_ANSWER if are_decisions else self.unjudged
        said = self.said(column, as_lists=True)
        holders: list[list[int]] = [[] for _ in classes]
        places = iter(range(len(said)))

        def code(word: Word) -> int | Message:
            at, key = next(places), key_of(word)
            is_class = unjudged.get(key) != IGNORED and finder.of(word) is not None
            if not is_class and (key in _NO_CLASS or (are_decisions and word == "")):
                return 0
            if not is_class and key in unjudged:
                return BLANK if are_decisions else unjudged[key]
            names = [word] if is_class else names_listed(word)
            bits = [_BITS.get(key_of(name)) for name in names]
            if None not in bits and len(set(bits)) < len(bits):
                return say("list_of_bits", value=names)
            found = [finder.of(name) for name in names]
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
