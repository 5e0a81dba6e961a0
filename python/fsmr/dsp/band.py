"""A stretch of spectrum, and how far to zoom in on it."""

import math
from dataclasses import dataclass

import numpy as np

from ..tuning import Tuning
from .arrays import Indices

# A zoomed signal fills between half this share of the new rate and this share: enough samples a symbol to see
# its shape, and enough symbols in a window to see its alphabet.
MAX_FILL = 1 / 3
_NARROWEST_BAND = 1e-5  # cycles a sample; bounds the length of the filters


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
        reach = (self.width + other.width) / 2 - abs(wrap(self.center - other.center))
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


def band_between(low: float | None, high: float | None, tuning: Tuning) -> Band | None:
    """A band that a user named, or None if it lies outside the samples. A missing edge is the receiver's own.

    The edges are in hertz, on the air or else from the centre. With the rate unknown they are in cycles a sample.
    """
    rate, center = tuning.samp_rate or 1.0, tuning.center_freq or 0.0
    given = [edge for edge in (low, high) if edge is not None]
    on_air = any(abs(edge - center) <= abs(edge) or abs(edge) > rate for edge in given)
    bottom, top = (
        default if edge is None else min(max((edge - center * on_air) / rate, -0.5), 0.5)
        for edge, default in ((low, -0.5), (high, 0.5))
    )
    return Band((bottom + top) / 2, max(top - bottom, _NARROWEST_BAND)) if bottom < top else None
