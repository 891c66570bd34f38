"""Numbers in messages and reports. Rounding never makes one claim more than it does in full."""

import operator
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

_FLOAT_DIGITS = 17
"""The digits that tell any two floats apart."""
_TRUSTED_DIGITS = 12
"""Beyond these digits lies the noise of arithmetic, as in 0.1 + 0.2, which must not move a bound outwards."""


@dataclass(frozen=True)
class Digits:
    """A format for numbers: `places` decimals, or as many as show whether a number meets `limit`."""

    places: int = 3
    signed: bool = False
    limit: float | None = None
    is_maximum: bool = False

    def _written(self, number: float, rounding: str) -> str:
        meets = operator.le if self.is_maximum else operator.ge
        for places in range(self.places, _FLOAT_DIGITS + 1):
            known = Decimal(repr(round(float(number), max(places, _TRUSTED_DIGITS))))
            rounded = float(known.scaleb(places).to_integral_value(rounding).scaleb(-places))
            if self.limit is None or meets(rounded, self.limit) == meets(number, self.limit):
                break
        return f"{rounded:{'+' * self.signed}z.{places}f}"

    def value(self, number: float) -> str:
        """Write the number rounded to the nearest, except that one short of a perfect 1 does not become 1."""
        would_be_perfect = number < 1 == round(number, self.places)
        return self._written(number, ROUND_FLOOR if would_be_perfect else ROUND_HALF_EVEN)

    def lower(self, bound: float) -> str:
        """Write a lower bound, rounded down."""
        return self._written(bound, ROUND_FLOOR)

    def upper(self, bound: float) -> str:
        """Write an upper bound, rounded up."""
        return self._written(bound, ROUND_CEILING)

    def bounds(self, low: float, high: float) -> tuple[str, str]:
        """Write both bounds, rounded outwards. Bounds that are one number stay one."""
        if low == high:
            return self.value(low), self.value(high)
        return self.lower(low), self.upper(high)

    def interval(self, value: float, low: float, high: float) -> str:
        """Write a value and its bounds for a sentence, as in 0.829 (0.777 to 0.892)."""
        return "{} ({} to {})".format(self.value(value), *self.bounds(low, high))
