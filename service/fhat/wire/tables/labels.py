"""Labels in all the ways that people write them, as one code per row."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fhat.wire.columns import LEFT_OUT, SKIP_WORDS, Checked, skip_word
from fhat.wire.errors import shown
from fhat.wire.formats.grid import Grid
from fhat.wire.names import Finder, closest, name_key, nearest, tidy
from fhat.wire.tables.cells import Words, is_text, words
from fhat.wire.tables.piece import Positions

Codes: TypeAlias = NDArray[np.signedinteger[Any]]
"""Per row 0 or 1, or a class's position, or one of the three below."""
BLANK = -1
SKIPPED = -2
IGNORED = -3
OTHER = "other"
"""A work list's word for what is not `positive`. The user's own word may stand beside it."""

_YES = ("1", "+1", "true", "t", "yes", "y", "positive", "pos", "wahr", "ja", "vrai", "oui", "verdadero", "sí")
_NO = ("0", "false", "f", "no", "n", "negative", "neg", "falsch", "nein", "faux", "non", "falso")
_BINARY = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0)
_UNJUDGED = dict.fromkeys(("", "na", "nan", "null", "<na>", "\\n"), BLANK)
_UNJUDGED |= dict.fromkeys(SKIP_WORDS, SKIPPED)
NO_ANSWER = tuple(_UNJUDGED)
_BITS = {"0": 0, "false": 0, "1": 1, "true": 1}
"""Two spellings of the same values, so `positive` may name either."""
_NO_CLASS = ("none", "[]", "()", "{}", "set()")
_BRACKETED = re.compile(r"\[(.*)\]|\((.*)\)|\{(.*)\}", re.DOTALL)
"""A list, a tuple, or a set or an SQL array."""
_MORE_CLASSES = "For more classes, name them all in `classes`."
_SPELLINGS = 10
"""The ways in which one class may be typed in a column."""
_COMBINATIONS = 100
"""The lists of classes that a column may have, for each class."""


def _unjudged(grid: Grid) -> dict[str, int]:
    """The words that are no answer, and their codes."""
    ignored = grid.source.layout.ignore_label
    return _UNJUDGED if ignored is None else _UNJUDGED | {name_key(str(ignored)): IGNORED}


def is_mark(text: str) -> bool:
    """A negative number mostly marks the rows to leave out."""
    return re.fullmatch(r"-\d+", name_key(text)) is not None


def is_yes(text: str) -> bool:
    """Whether this is a usual word for yes."""
    return name_key(text) in _YES


def is_no(text: str) -> bool:
    """Whether this is a usual word for no."""
    return name_key(text) in _NO


def _or_ignore(text: str, remedy: str) -> str:
    if not is_mark(text):
        return remedy
    return f"If it marks rows to leave out, set `ignore_label: {name_key(text)}`. {_MORE_CLASSES}"


def _coded(grid: Grid, at: int, found: Words, code: Callable[[str], int | str], kind: type[Any]) -> Codes:
    """`code` gives a value's code, or what is wrong with it."""
    codes = []
    for position, value in enumerate(found.values):
        if isinstance(result := code(value), str):
            raise grid.error(f"{shown(value)} {result}", found.first_row(position), at)
        codes.append(result)
    coded: Codes = np.array(codes, dtype=kind)[found.codes]
    return coded


def binary(grid: Grid, at: int, refusal: str | None = None) -> Codes:
    """Yes or no per row. With the option `positive`, that word is yes and one other is no.

    `refusal` follows a word that is neither, where the column does not hold labels.
    """
    column, positive = grid.column(at), grid.source.layout.positive
    unjudged = _unjudged(grid)
    if (
        positive is None
        and not unjudged.keys() & {"0", "1"}
        and not is_text(column)
        and (plain := _zeros_and_ones(column)) is not None
    ):
        return plain
    found = words(column, grid.source.limits, "different labels", _SPELLINGS)
    said = [name_key(value) for value in found.values]
    meanings = _BINARY | {"-1": 0} | unjudged
    remedy = "Write 1 or 0, yes or no, skip, or nothing. For two other words, name the `positive` one."
    if positive is not None and name_key(positive) in _BITS and set(said) <= {*_BITS, *unjudged}:
        meanings = {word: int(bit == _BITS[name_key(positive)]) for word, bit in _BITS.items()} | unjudged
    elif positive is not None and (name_key(positive) in said or not set(said) <= set(meanings)):
        others = [word for word in said if word not in (*unjudged, OTHER, name_key(positive))]
        if name_key(positive) not in said and closest(positive, others) is not None:
            detail = f"No label is {shown(positive)} (`positive`). {nearest(positive, others)}"
            raise grid.error(detail, None, at)
        meanings = unjudged | dict.fromkeys([OTHER, *others[:1]], 0) | {name_key(positive): 1}
        remedy = f"It is a third word, beside {shown(positive)} (`positive`) and {shown([*others, ''][0])}."
    elif "-1" in said and "-1" not in unjudged and 0 in (known := [_BINARY.get(word) for word in said]):
        zero = known.index(0)
        detail = (
            f"-1 stands beside {shown(found.values[zero])} ({grid.place(found.first_row(zero))}), so it may "
            "mean no or not labelled. Write 0 for no, and leave the cell empty for no label. " + _MORE_CLASSES
        )
        raise grid.error(detail, found.first_row(said.index("-1")), at)

    def code(text: str) -> int | str:
        advice = _or_ignore(text, f"{remedy} {_MORE_CLASSES}")
        return meanings.get(name_key(text), refusal or f"is not a label. {advice}")

    return _coded(grid, at, found, code, np.int8)


def _zeros_and_ones(column: Any) -> Codes | None:
    if column.null_count and not pa.types.is_floating(column.type):
        if not {extreme.as_py() for extreme in pc.min_max(column).values()} <= {0, 1, None}:
            return None
        known: Codes = column.cast(pa.int8()).fill_null(BLANK).to_numpy()
        return known
    values = column.to_numpy(zero_copy_only=False)
    ones = values == 1
    blank = np.isnan(values) if values.dtype.kind == "f" else np.False_
    if np.count_nonzero(values) != np.count_nonzero(ones) + np.count_nonzero(blank):
        return None
    codes: Codes = ones.view(np.int8) - blank.astype(np.int8)
    return codes


def decisions(grid: Grid, at: int) -> NDArray[np.bool_]:
    """Flagged or not, for every row."""
    codes = binary(grid, at)
    if codes.min() < 0:
        raise grid.error("Every row needs a decision: 1 or 0.", int((codes < 0).argmax()), at)
    return codes.view(np.bool_)


def are_yes_or_no(grid: Grid, at: int) -> bool:
    """Whether the column has just the usual words for those, or `positive` and one other."""
    if not is_text(grid.column(at)) and _zeros_and_ones(grid.column(at)) is not None:
        return True
    said = set(
        map(name_key, words(grid.column(at), grid.source.limits, "different labels", _SPELLINGS).values)
    )
    said -= set(_UNJUDGED)
    return said <= {*_BINARY, "-1"} or (grid.source.layout.positive is not None and len(said) <= 2)


def classes_in(grid: Grid, at: int, as_lists: bool) -> list[str]:
    """The classes that a column names, each in its first spelling."""
    found = words(
        grid.column(at), grid.source.limits, "different labels", _COMBINATIONS if as_lists else _SPELLINGS
    )
    texts = [text for text in found.values if name_key(text) not in (*_unjudged(grid), *_NO_CLASS * as_lists)]
    return [tidy(name) for text in texts for name in (_listed(text) if as_lists else [text])]


def _listed(text: str) -> list[str]:
    """NumPy separates quoted names, and numbers in brackets, by spaces alone."""
    separators = r"""[;|,]|(?<=['"])\s+(?=['"])"""
    if bracketed := _BRACKETED.fullmatch(text.strip()):
        text = "".join(bracketed.groups(""))
        separators += r"|\s+" if re.fullmatch(r"[\d.\s]*", text) else ""
    pieces = re.split(separators, text.strip().strip("[]"))
    return [name for piece in pieces if (name := piece.strip().strip("'\""))]


def first_list(names: Sequence[str]) -> str | None:
    """The first of these classes that is rather a list of them: one in brackets, or made of the others."""
    known = set(map(name_key, names))
    for name in names:
        is_bracketed = _BRACKETED.fullmatch(name) and len(_listed(name)) > 1
        pieces = re.split(r"[\s;|,]+", name)
        if is_bracketed or (len(pieces) > 1 and set(map(name_key, pieces)) <= known):
            return name
    return None


def decided_classes(grid: Grid, at: int, classes: Sequence[str]) -> NDArray[Any]:
    """The name of each row's class."""
    finder = Finder(classes)

    def code(text: str) -> int | str:
        if (found := finder.find(text)) is not None:
            return found
        if not text.strip():
            return "is empty. Every row needs a decision: the name of a class."
        return f"is not a class. {nearest(text, classes)} {_MORE_CLASSES}"

    found = words(grid.column(at), grid.source.limits, "different labels", _SPELLINGS)
    return np.array(classes, dtype=object)[_coded(grid, at, found, code, np.int32)]


def marked_class(grid: Grid, columns: tuple[int, ...]) -> Codes:
    """Each row's class, as the position of the one column that says yes."""
    marks = np.stack([binary(grid, at) for at in columns], axis=1)
    is_one_hot = ((marks == 1).sum(axis=1) == 1) & (marks.min(axis=1) == 0)
    is_unjudged = (marks == marks[:, :1]).all(axis=1) & (marks[:, 0] < 0)
    if not (is_valid := is_one_hot | is_unjudged).all():
        detail = "This row has not exactly one class. For several or none, set `task` to multilabel."
        raise grid.error(detail, int(is_valid.argmin()))
    codes: Codes = np.where(is_one_hot, marks.argmax(axis=1), marks[:, 0]).astype(np.int32)
    return codes


def one_class(grid: Grid, at: int, classes: Sequence[str], advice: str | None = None) -> Codes:
    """Each row's class, as its position in `classes`. `advice` is for a column that does not hold labels."""
    finder, unjudged = Finder(classes), _unjudged(grid)

    def code(text: str) -> int | str:
        if unjudged.get(name_key(text)) != IGNORED and (found := finder.find(text)) is not None:
            return found
        remedy = _or_ignore(text, "A list of classes needs `task` set to multilabel.")
        if all(map(str.isdecimal, classes)) and len(_listed(text)) == 1 and not is_mark(text):
            remedy = "If those are places in a list of scores, give their names in `classes`, in order."
        return unjudged.get(name_key(text), f"is not a class. {nearest(text, classes)} {advice or remedy}")

    found = words(grid.column(at), grid.source.limits, "different labels", _SPELLINGS)
    return _coded(grid, at, found, code, np.int32)


class ClassLists:
    """A column whose cells each name some of the classes: `cat; dog`, `["cat"]` or `none`."""

    def __init__(self, grid: Grid, at: int, classes: Sequence[str], every_row: bool) -> None:
        """With `every_row`, they are decisions, and none may be missing."""
        self._found = words(grid.column(at), grid.source.limits, "different lists of labels", _COMBINATIONS)
        self._finder, self._classes = Finder(classes), classes
        self._holders: dict[str, list[int]] = {name: [] for name in classes}
        self._seen, self._unjudged = 0, _unjudged(grid)
        self._absent = _coded(grid, at, self._found, self._read, np.int8)
        said = [name_key(value) for value in self._found.values]
        if every_row:
            self._absent[self._found.codes == (said.index("") if "" in said else -1)] = 0
            if self._absent.min() < 0:
                detail = "Every row needs a decision: its classes, or none."
                raise grid.error(detail, int(self._absent.argmin()), at)
        elif "" in said and not set(said) & set(_NO_CLASS):
            detail = (
                "An empty cell may mean no class or no label. Write none for an item that has no class, "
                "and NA for one that is not labelled."
            )
            raise grid.error(detail, self._found.first_row(said.index("")), at)

    def _read(self, text: str) -> int | str:
        value, self._seen = self._seen, self._seen + 1
        if self._finder.find(text) is not None:
            names = [text]
        elif name_key(text) in self._unjudged or name_key(text) in _NO_CLASS:
            return self._unjudged.get(name_key(text), 0)
        else:
            names = _listed(text)
        bits = [_BITS.get(name_key(name)) for name in names]
        if None not in bits and len(set(bits)) < len(bits):
            return "has a 0 or 1 for each class. List the names of the item's classes, or give each a column."
        for name in names:
            if (found := self._finder.find(name)) is None:
                return f"names {shown(name)}, which is not a category. {nearest(name, self._classes)}"
            self._holders[self._classes[found]].append(value)
        return 0

    def of(self, name: str) -> Codes:
        """The binary labels of one class."""
        holds = np.zeros(len(self._found.values), np.int8)
        holds[self._holders[name]] = 1
        codes: Codes = self._absent + holds[self._found.codes]
        return codes


def spelt(codes: Codes, classes: Sequence[str] | None = None) -> Checked:
    """Each code as JSON has it: 0 or 1 or a class's name, "skip" or None."""
    entries = [*(classes or (0, 1)), LEFT_OUT, skip_word(classes or ()), None]
    return Checked(np.array(entries, dtype=object)[codes])


def for_request(codes: Codes, classes: Sequence[str] | None = None, listed: Sequence[Positions] = ()) -> Any:
    """Return `codes` as a request's `labels`, or None if there are none.

    The items that are `listed` in tables of labels stay in it even if blank, since they may have been drawn.
    """
    index = None
    if codes.min() < 0:
        is_sent = codes != BLANK
        if not is_sent.any():
            return None
        # A table that lists every item says nothing of which were drawn.
        for places in (places for places in listed if len(places) < len(codes)):
            is_sent[places] = True
        index = np.flatnonzero(is_sent)
        codes = codes[index]
    values: Any = codes
    if classes is not None or codes.min() < 0:
        values = spelt(codes, classes)
    return values if index is None else {"index": index, "value": values}
