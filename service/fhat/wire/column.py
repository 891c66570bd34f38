"""A per-item column, which knows where its values came from.

Every front end hands its columns on as these. A fault is worded by the column that it is found in: by its
position for a list or an array, and by its file, line and heading for a table.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fhat.stats.data.ids import name_text
from fhat.stats.types import Bools
from fhat.wire.errors import Flaw, InputError, pointer
from fhat.words import Message, say

Word: TypeAlias = str | tuple[str, ...] | None
"""What a label or a decision says: a name or a number as text, a list of them, or nothing."""


@dataclass(frozen=True)
class Words:
    """A column of few different values, as those values and a code for each row."""

    values: list[Any]
    codes: NDArray[Any]
    """Each row's position in `values`."""

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Words":
        return Words(self.values, self.codes[rows])

    def first_row(self, code: int) -> int:
        """Return the first row that has `values[code]`."""
        return int((self.codes == code).argmax())

    def tolist(self) -> list[Any]:
        """Return each row's value."""
        rows: list[Any] = np.fromiter(self.values, object, len(self.values))[self.codes].tolist()
        return rows


@dataclass(frozen=True, eq=False)
class Column:
    """A value for each item, as it came in a list or an array."""

    values: Any
    """A list, `Words`, or an array of NumPy or Arrow."""

    def __len__(self) -> int:
        return len(self.values)

    def tolist(self) -> Any:
        """Return the values as JSON has them."""
        return self.values if isinstance(self.values, list) else self.values.tolist()

    def place(self, position: int) -> str:
        """Return where a person finds the value at `position`."""
        return f"item {position}"

    def flaw(self, message: Message, position: int | None = None, key: str | int = "") -> Flaw:
        """Return a fault in the whole column, in the value at `position`, or in that value's part `key`."""
        steps = [step for step in (position, key) if step not in (None, "")]
        return Flaw(pointer(*map(str, steps)), message, entry=position)

    def error(self, message: Message, position: int | None = None, key: str | int = "") -> InputError:
        """Return the error for a fault in the column, in the value at `position`, or in its part `key`."""
        return InputError.of(self.flaw(message, position, key))

    def require(self, valid: Bools, code: str, **parameters: Any) -> None:
        """Refuse the first number that is not `valid`. The message `code` gets it as `value`."""
        if not valid.all():
            place = tuple(int(step) for step in np.unravel_index(int(valid.argmin()), valid.shape))
            raise self.error(say(code, value=self.values[place], **parameters), *place)

    @cached_property
    def words(self) -> Words:
        """The different values, each as a `Word`, in the order of their first rows."""
        values = self.values
        if isinstance(values, list):
            values = _coded(values)
        elif isinstance(values, Words):
            values = _in_use(values)
        else:
            return _of_arrow(pa.array(values, from_pandas=True) if isinstance(values, np.ndarray) else values)
        return Words(list(map(_word, values.values)), values.codes)


def _word(value: Any) -> Word:
    if isinstance(value, tuple):
        return tuple(map(name_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else name_text(value)


def _coded(values: list[Any]) -> Words:
    try:
        distinct = dict.fromkeys(values)
    except TypeError:  # Lists cannot be keys.
        values = [tuple(value) if isinstance(value, list) else value for value in values]
        distinct = dict.fromkeys(values)
    places = {value: at for at, value in enumerate(distinct)}
    return Words(list(distinct), np.fromiter(map(places.__getitem__, values), np.int32, len(values)))


def _in_use(words: Words) -> Words:
    coded = pa.array(words.codes).dictionary_encode()
    return Words([words.values[code] for code in coded.dictionary.to_pylist()], coded.indices.to_numpy())


def _of_arrow(column: Any) -> Words:
    is_coded = pa.types.is_dictionary(column.type)
    coded = pc.dictionary_encode(column.indices if is_coded else column, null_encoding="encode")
    values = column.dictionary.take(coded.dictionary) if is_coded else coded.dictionary
    return Words(values.cast(pa.string()).to_pylist(), coded.indices.to_numpy())
