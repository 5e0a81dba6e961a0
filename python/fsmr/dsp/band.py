"""A stretch of spectrum, and how far to zoom in on it."""

import math
from dataclasses import dataclass

import numpy as np

from .arrays import Indices

# A zoomed signal fills between half this share of the new rate and this share: enough samples a symbol to see
# its shape, and enough symbols in a window to see its alphabet.
MAX_FILL = 1 / 3


def wrap(frequency: float) -> float:
    """The alias of a frequency in [-0.5, 0.5) cycles a sample."""
    return (frequency + 0.5) % 1.0 - 0.5


@dataclass(frozen=True)
class Band:
    """A range of frequencies, in cycles a sample. It may reach past ±0.5, where the spectrum wraps round."""

    center: float
    width: float

    @property
    def low(self) -> float:
        return self.center - self.width / 2

    @property
    def high(self) -> float:
        return self.center + self.width / 2

    def overlap(self, other: "Band") -> float:
        """The width that the two share, or minus the gap between them."""
        reach = (self.width + other.width) / 2 - abs((self.center - other.center + 0.5) % 1.0 - 0.5)
        return min(reach, self.width, other.width)

    def bins(self, size: int) -> Indices:
        """Its bins, at least one, in a spectrum of `size` that has 0 Hz in the middle."""
        return np.arange(round((self.low + 0.5) * size), round((self.high + 0.5) * size) + 1)[:size] % size

    def slices(self, size: int) -> tuple[slice, slice]:
        """The same bins, before the wrap and after it."""
        first, last = round((self.low + 0.5) * size), round((self.high + 0.5) * size)
        stop = first % size + min(last + 1 - first, size)
        return slice(first % size, stop), slice(max(0, stop - size))


def zoom_factor(width: float) -> int:
    """The power of two to decimate by so that a signal this wide fills 1/6 to 1/3 of the new rate; 1 if it is wider."""
    return 1 << max(0, math.floor(math.log2(MAX_FILL / width)))
