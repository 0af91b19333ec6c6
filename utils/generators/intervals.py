"""The range of results that rounding alone could give a formula.

Poles and exponentials give infinities. Any other overflow, and anything that may be NaN or is
outside a function's domain, raises `UndefinedError`: no result is promised there.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

# A zero whose sign may change lies between this and its negation.
SPECK = 1e-300


class UndefinedError(Exception):
    pass


@dataclass(frozen=True)
class Precision:
    # A few units in the last place.
    error: float
    least_normal: float
    largest: float


SINGLE = Precision(2**-20, 2**-126, 3.4e38)
HALF = Precision(2**-9, 2**-14, 65504)


@dataclass(frozen=True)
class Interval:
    low: float
    high: float
    precision: Precision

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def size(self) -> float:
        """The largest finite magnitude of its ends."""
        return max((abs(end) for end in (self.low, self.high) if math.isfinite(end)), default=0)

    def exactly(self, value: float) -> "Interval":
        return Interval(value, value, self.precision)

    def rounded(self, *ends: float, slack: float = 0, may_overflow: bool = False) -> "Interval":
        """Spans those ends, with their rounding and any underflow."""
        error, least, largest = vars(self.precision).values()
        if any(map(math.isnan, ends)):
            raise UndefinedError
        low, high = (
            end * (1 + math.copysign(error, end) * way) + slack * way
            for end, way in ((min(ends), -1), (max(ends), 1))
        )
        if not may_overflow and any(largest < abs(end) < math.inf for end in (low, high)):
            raise UndefinedError
        if any(0 < abs(end) < least for end in ends):
            low = -least if -least < low < 0 else min(low, 0) if low < least else low
            high = least if 0 < high < least else max(high, 0) if high > -least else high
        return Interval(low, math.inf if high > largest else high, self.precision)

    def __neg__(self) -> "Interval":
        return Interval(-self.high or -SPECK, -self.low or SPECK, self.precision)

    def __abs__(self) -> "Interval":
        return Interval(max(self.low, -self.high, 0), max(-self.low, self.high), self.precision)

    def __add__(self, other: "Interval") -> "Interval":
        """The error is that of the terms, since a sum may be taken in any order."""
        if math.isnan(self.low + other.high) or math.isnan(self.high + other.low):
            raise UndefinedError
        slack = self.precision.error * (self.size() + other.size())
        return self.rounded(self.low + other.low, self.high + other.high, slack=slack)

    def __sub__(self, other: "Interval") -> "Interval":
        return self + -other

    def __mul__(self, other: "Interval") -> "Interval":
        for first, second in ((self, other), (other, self)):
            if 0 in first and abs(second).high == math.inf:
                raise UndefinedError
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return self.rounded(*ends, slack=SPECK * (min(self.low, other.low) < 0))

    def __truediv__(self, other: "Interval") -> "Interval":
        # Vulkan asks for no precision beyond this, and a reciprocal may be flushed.
        if other.low < 0 <= other.high or other.size() > 2.0**126:
            raise UndefinedError
        low, high = (1 / end if end else math.inf for end in (other.high, other.low))
        return self * Interval(low, high, self.precision)

    def bounded(self, choose: Callable[[float, float], float], other: "Interval") -> "Interval":
        return Interval(choose(self.low, other.low), choose(self.high, other.high), self.precision)

    def sqrt(self) -> "Interval":
        if self.low < 0:
            raise UndefinedError
        return self.rounded(math.sqrt(self.low), math.sqrt(self.high))

    def log2(self) -> "Interval":
        if self.low < 0:
            raise UndefinedError
        ends = (math.log2(end) if end else -math.inf for end in (self.low, self.high))
        return self.rounded(*ends, slack=self.precision.error)

    def exp2(self) -> "Interval":
        blurred = self.rounded(self.low, self.high)
        ends = (2 ** max(-900, min(end, 900)) for end in (blurred.low, blurred.high))
        return self.rounded(*ends, may_overflow=True)

    def mix(self, other: "Interval", weight: "Interval") -> "Interval":
        """A weight of 1 gives `other`, however large this is."""
        rest = self.exactly(0) if weight.low == weight.high == 1 else self.exactly(1) - weight
        return self * rest + other * weight
