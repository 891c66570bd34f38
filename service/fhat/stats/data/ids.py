"""Ids, and the random key that each id gets. Stored plans rest on these hashes: never change them."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.types import Floats, Hashes, Ints

_WORD = 2**64
_FLOAT32_MAX = float(np.finfo(np.float32).max)


def name_text(name: int | float | str) -> str:
    """Return the one spelling of a name: 7, 7.0 and "7" are the same, and "007" is another."""
    return str(int(name) if isinstance(name, float) and name.is_integer() else name)


def text_code(text: str) -> int:
    """Return a text's 64-bit code: a plain decimal integer itself, and any other text's BLAKE2b hash."""
    digits = text.removeprefix("-")
    if digits.isascii() and digits.isdigit() and len(digits) < 20:
        number = int(text)
        if str(number) == text and -(2**63) <= number < 2**63:
            return number % _WORD
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest(), "little")


def mix(words: Hashes) -> Hashes:
    """Scramble 64-bit words one to one, by the output function of SplitMix64."""
    mixed = words + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def rounded(scores: Floats) -> NDArray[np.float32]:
    """Return the scores at the precision that survives any file format."""
    return np.clip(scores, -_FLOAT32_MAX, _FLOAT32_MAX).astype(np.float32) + np.float32(0)


@dataclass(frozen=True, eq=False)
class Ids:
    """The items' ids. Without `sent`, they are the positions."""

    size: int
    sent: list[int | float | str] | Ints | None = None

    @cached_property
    def codes(self) -> Hashes:
        """A well-mixed word per id."""
        if isinstance(self.sent, list):
            return mix(np.fromiter((text_code(name_text(name)) for name in self.sent), np.uint64, self.size))
        return mix((np.arange(self.size, dtype=np.int64) if self.sent is None else self.sent).view(np.uint64))

    def take(self, index: Ints) -> list[int | float | str]:
        """Return the ids at these positions, as they were sent."""
        if isinstance(self.sent, list):
            return [self.sent[at] for at in index.tolist()]
        return list((index if self.sent is None else self.sent[index]).tolist())

    def only(self, index: Ints) -> "Ids":
        """Return the ids of the items at these positions, as the `Ids` of a smaller set."""
        if isinstance(self.sent, list):
            return Ids(len(index), self.take(index))
        return Ids(len(index), index if self.sent is None else self.sent[index])

    def keys(self, seed: int) -> Floats:
        """Return each item's key, uniform on [0, 1)."""
        words = mix(self.codes ^ mix(mix(np.array([seed], dtype=np.uint64))))
        words >>= np.uint64(11)
        return np.asarray(words.view(np.int64) * 2.0**-53, np.float64)

    def fingerprint(self, values: NDArray[Any] | None = None) -> str:
        """Return a hash of the ids, or of which id has which whole number, that ignores the rows' order."""
        words = self.codes if values is None else mix(self.codes + values.astype(np.uint64))
        return f"{int(words.sum(dtype=np.uint64)):016x}"
