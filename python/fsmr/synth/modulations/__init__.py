"""One kind of transmitter a file.

Each file's `DRAWERS` gives, for its labels, the function that draws a random transmitter. Its `WIDTHS`, if any, say
for a label how often each range of bandwidths is drawn.
"""

from typing import Protocol

from numpy.random import Generator

from ...dsp.arrays import Samples

NARROWEST = 1 / 40  # of the sampled band, but for hard keying


class Transmitter(Protocol):
    """One device: fixed settings, and new content in each emission."""

    @property
    def label(self) -> str: ...

    @property
    def bandwidth(self) -> float:
        """Nominal, in cycles a sample."""

    def emit(self, count: int, rng: Generator) -> Samples:
        """Clean samples centred on 0 Hz, of the order of unit power, from a random point of a transmission."""
