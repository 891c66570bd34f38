"""The segments that a column offers: each of its names, a few cuts of its numbers, or each of its words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from fhat.stats.types import Floats, Ints
from fhat.stats.weak_spots import FEWEST
from fhat.wire.column import Column
from fhat.wire.tables.cells import has_unclear_commas

_FEW_NUMBERS = 12
"""A column with no more different numbers than this may hold names, such as months."""
_MOST_NAMES = 200
"""A column with more different values, some of them of several words, is text."""
_LONGEST_NAME = 60
"""A column that has a value of more characters than this is text."""
_CUTS = np.array([0.02, 0.05, 0.1, 0.2, 0.33, 0.5, 0.67, 0.8, 0.9, 0.95, 0.98])
"""The shares of the items under each cut. Weak spots of a number mostly lie at its ends."""
_NUMBER = r"^\s*([-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?)?\s*$"
_WORD = re.compile(r"\w\w+")


@dataclass(frozen=True)
class Segment:
    """Some of the items, as one column tells them."""

    column: str
    where: str
    by: str | None = None
    """The option `by` that would make it a slice."""
    word: str | None = None
    side: str | None = None
    """The segment's side of a cut. All the segments on that side of the column's cuts hold each other."""


def families_of(segments: Sequence[Segment]) -> Ints:
    """Return a number for each segment, which is the same for those that hold each other."""
    first: dict[tuple[str, str | int], int] = {}
    return np.array(
        [first.setdefault((segment.column, segment.side or at), at) for at, segment in enumerate(segments)],
        np.int64,
    )


Found = tuple[list[Segment], Any]
"""Segments, and a sparse matrix with a row for each item and a column for each of them."""


def _marks(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Any:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def _of_names(name: str, texts: Any) -> Found:
    coded = pc.utf8_trim_whitespace(texts).dictionary_encode()
    values = coded.dictionary.to_pylist()
    by = name if len(values) <= _MOST_NAMES else None
    segments = [Segment(name, f'{name} = "{value}"' if value else f"{name} is empty", by) for value in values]
    return segments, _marks(np.arange(len(texts)), coded.indices.to_numpy(), (len(texts), len(values)))


def _of_numbers(name: str, numbers: Floats) -> Found:
    known = numbers[~np.isnan(numbers)]
    cuts = np.unique(np.quantile(known, _CUTS, method="higher"))
    # Three digits read better, unless the numbers differ only after those.
    short = np.unique([float(f"{cut:.3g}") for cut in cuts])
    segments = [Segment(name, f"{name} is empty")]
    columns = [np.isnan(numbers)]
    for cut in (short if len(short) == len(cuts) else cuts).tolist():
        by = f"{name}:{cut:.12g}"
        segments += [
            Segment(name, f"{name} < {cut:.12g}", by, side="<"),
            Segment(name, f"{name} >= {cut:.12g}", by, side=">="),
        ]
        columns += [numbers < cut, numbers >= cut]
    return segments, sparse.csr_array(np.column_stack(columns), dtype=np.float32)


def _of_words(name: str, texts: Any) -> Found:
    """Return a segment for each word of the texts.

    Arrow splits the texts at blanks, and only the different pieces are then searched for words.
    """
    pieces = pc.utf8_split_whitespace(pc.utf8_lower(texts))
    coded = pieces.flatten().dictionary_encode()
    rows = pc.list_parent_indices(pieces).to_numpy()
    places: dict[str, int] = {}
    pairs = [
        (at, places.setdefault(word, len(places)))
        for at, piece in enumerate(coded.dictionary.to_pylist())
        for word in _WORD.findall(piece)
    ]
    of_texts = _marks(rows, coded.indices.to_numpy(), (len(texts), len(coded.dictionary)))
    at, words = np.array(pairs, np.int64).reshape(-1, 2).T
    members = (of_texts @ _marks(at, words, (len(coded.dictionary), len(places)))).sign()
    return [Segment(name, f'has "{word}"', word=word) for word in places], members


def _of_column(name: str, texts: Any) -> list[Found]:
    distinct = texts.unique()
    if not pc.all(pc.match_substring_regex(distinct, _NUMBER)).as_py() or has_unclear_commas(distinct):
        is_long = pc.max(pc.utf8_length(distinct)).as_py() > _LONGEST_NAME
        has_phrases = pc.any(pc.match_substring(distinct, " ")).as_py()
        if is_long:
            return [_of_words(name, texts)]
        is_many = len(distinct) > min(_MOST_NAMES, len(texts) / FEWEST)
        return [_of_names(name, texts), *([_of_words(name, texts)] if has_phrases and is_many else [])]
    plain = pc.replace_substring(pc.utf8_trim_whitespace(texts), ",", ".")
    numbers = pc.if_else(pc.equal(plain, ""), "nan", plain).cast(pa.float64()).to_numpy()
    found = [_of_names(name, texts)] if len(distinct) <= _FEW_NUMBERS else []
    return found + ([_of_numbers(name, numbers)] if len(distinct) > 3 else [])


def segments_of(columns: Mapping[str, Column], rows: Ints, copies: Floats) -> Found:
    """Return the segments that enough of these rows are in, each of which stands for so many items."""
    found = [
        offered for name, column in columns.items() for offered in _of_column(name, column.values.take(rows))
    ]
    segments = [segment for offered, _ in found for segment in offered]
    members = sparse.hstack([marks for _, marks in found], format="csr")
    kept = np.flatnonzero(copies @ members >= FEWEST)
    return [segments[at] for at in kept.tolist()], members[:, kept]
