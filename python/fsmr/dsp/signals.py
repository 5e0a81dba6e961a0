"""The record of a detected transmission, and the measurements that complete it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .arrays import Samples
from .band import Band, wrap, zoom_factor
from .extraction import extract

_CHANNEL_WIDTHS = 2.0  # a channel this much wider than the occupied band leaves pulses and skirts their shape
_EDGE_SMOOTHING = 16  # zoomed samples


@dataclass(frozen=True, kw_only=True)
class Signal:
    """One transmission, as far as it has been seen. Times are in samples of the input."""

    id: int
    final: bool
    start: int
    stop: int
    band: Band  # what it occupies
    channel: Band  # what to extract: the band, and some of the free room beside it
    power: float  # the mean from start to stop, without the noise
    snr: float | None  # while it is on, in its band; None if it has always hidden the floor
    clipped: bool
    wide: bool  # a pedestal under much of the spectrum, which a rise in the noise is too
    spike: bool  # narrow, at 0 Hz and weaker than the DC offset, so perhaps only that offset wandering
    moments: NDArray[np.int64]  # evenly spaced times at which it was on, since it was last handed on
    crossing: tuple[Band, ...]  # narrower signals inside its channel
    line_share: float = 0.0  # of its energy, in its strongest line
    noise: float = 0.0  # the floor's power in its band
    offset: complex = 0  # the receiver's DC offset, where that is in the channel and no part of the signal

    @property
    def energy(self) -> float:
        return self.power * (self.stop - self.start)


def channel_for(band: Band, neighbours: list[Band]) -> Band:
    """Widen a band, on each side by at most half the gap to its nearest neighbour there."""
    below = above = band.width * (_CHANNEL_WIDTHS - 1) / 2
    for neighbour in neighbours:
        if band.overlap(neighbour) < min(band.width, neighbour.width) / 2:
            room = max(0.0, -band.overlap(neighbour) / 2)
            if wrap(neighbour.center - band.center) < 0:
                below = min(below, room)
            else:
                above = min(above, room)
    # The centre stays put, so that the signal comes out at 0 Hz.
    return Band(band.center, min(band.width + 2 * min(below, above), 1.0))


def exact_edges(samples: Samples, band: Band, noise: float, start: int, stop: int, doubt: int) -> tuple[int, int]:
    """Move the edges of `samples[start:stop]`, by up to `doubt`, to where the envelope in `band` passes the `noise`."""
    first, factor = max(0, start - doubt), zoom_factor(band.width)
    zoomed = extract(samples, band, factor, first, min(len(samples), stop + doubt))
    envelope = ndimage.uniform_filter1d(abs(zoomed) ** 2, _EDGE_SMOOTHING)
    level = max(5 * noise, float(envelope.max()) / 8)
    if not envelope.max() > 2 * level:
        return start, stop
    on = first + factor * np.flatnonzero(envelope > level)
    start, stop = min(int(on[0]), start + doubt), max(int(on[-1]) + factor, stop - doubt)
    return start, min(stop, len(samples))
