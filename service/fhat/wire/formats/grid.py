"""What every reader makes of a file: named columns of cells, and where each row stands in the file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fhat.wire.errors import Flaw, InputError, Spot, pointer
from fhat.wire.layout import Layout
from fhat.wire.limits import Limits
from fhat.words import Message

Cells: TypeAlias = Any
"""A pyarrow `Array` of numbers, booleans or strings. Strings may be dictionary-encoded."""

COLUMNS_PER_CLASS = 4
"""A wide table has a score, a label, the baseline's score and the plan's. This bounds a table's width."""
CELLS_PER_SCORE = 8
"""The columns of a long table, beside each score. This bounds the cells of one that is both long and wide."""
OBJECT_GROWTH = 16
"""About how many times its size a file's content takes as Python objects."""


@dataclass(frozen=True)
class Source:
    """Where a file came from, and how it is to be read."""

    part: str
    """What the file is for, such as `scores` or `labels`."""
    name: str
    """What the caller knows it as: a file's path, or the part's name."""
    limits: Limits
    layout: Layout = field(default_factory=Layout)
    system: str | None = None
    """The name of its model, when several are compared."""
    notes: list[str] = field(default_factory=list)
    """What a reader chose or left out, for a front end that can say so."""

    def error(self, message: Message, kind: type[InputError] = InputError, **place: Any) -> InputError:
        """Return the error for a fault of this file. `place` has fields of a `Spot`."""
        return kind.of(Flaw(pointer(self.part), message, spot=Spot(self.name, **place)))

    def note(self, message: Message) -> None:
        """Record a choice that the caller may want to know of."""
        self.notes.append(f"{self.name}: {message}")


class _SomeLines(Sequence[int]):
    """The numbers of some of a file's rows, which are looked up only for a message."""

    def __init__(self, lines: Sequence[int], rows: NDArray[np.intp]) -> None:
        self._lines, self._rows = lines, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: Any) -> Any:
        return self._lines[int(self._rows[row])]


@dataclass(frozen=True)
class Grid:
    """A table whose columns are read on demand, so that unused ones cost nothing and may be of any type."""

    source: Source
    names: Sequence[str]
    column: Callable[[int], Cells]
    lines: Sequence[int]
    """Each row's number in the file."""
    unit: str = "line"
    types: Sequence[Any] = ()
    """Each column's pyarrow type in the file, for a format that has types."""
    parts: Sequence["Grid"] = ()
    """The files whose rows these are, if there are several."""

    omits_blanks: bool = False
    """Whether the format lets a file leave out a column in which it has no value."""

    vectors: Mapping[int, Callable[[], Any]] = field(default_factory=dict)
    """By place, the readers of typed lists of numbers, such as scores or tokens. They are slow as text."""

    def __len__(self) -> int:
        return len(self.lines)

    def is_nested(self, at: int) -> bool:
        """Tell whether the file's own type for the column is one of lists or records."""
        return at < len(self.types) and bool(pa.types.is_nested(self.types[at]))

    def only(self, rows: NDArray[np.intp]) -> "Grid":
        """Return the table of these rising rows. Each keeps its file and its line, for messages."""
        starts = list(accumulate(map(len, self.parts), initial=0))
        parts = [
            part.only(rows[(start <= rows) & (rows < end)] - start)
            for part, (start, end) in zip(self.parts, pairwise(starts), strict=True)
        ]

        def picked(read: Callable[..., Cells]) -> Callable[..., Cells]:
            return lambda *at: read(*at).take(rows)

        vectors = {at: picked(read) for at, read in self.vectors.items()}
        lines = _SomeLines(self.lines, rows)
        return replace(self, column=picked(self.column), lines=lines, parts=parts, vectors=vectors)

    def _origin(self, row: int) -> tuple["Grid", int]:
        """Return the file that the row stands in, and its place there."""
        for part in self.parts:
            if row < len(part):
                return part, part.lines[row]
            row -= len(part)
        return self, self.lines[row]

    def place(self, row: int) -> str:
        """Return where a person finds the row, such as `line 7`."""
        file, line = self._origin(row)
        return f"{file.unit} {line}" + (f" of {file.source.name}" if self.parts else "")

    def flaw(self, message: Message, row: int | None = None, column: int | None = None) -> Flaw:
        """Return a flaw in a cell, a row, a column or the whole table."""
        file, line = (self, None) if row is None else self._origin(row)
        heading = None if column is None else self.names[column]
        return Flaw(pointer(self.source.part), message, spot=Spot(file.source.name, line, heading, file.unit))

    def error(self, message: Message, row: int | None = None, column: int | None = None) -> InputError:
        """Return the error for a flaw in a cell, a row, a column or the whole table."""
        return InputError.of(self.flaw(message, row, column))
