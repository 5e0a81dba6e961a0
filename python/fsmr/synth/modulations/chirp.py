"""Chirps: LoRa's cyclically shifted sweeps, and plain sweeps up, down or both."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...dsp.arrays import Samples
from ..chance import log_uniform, pick
from ..waves import phasor

SLOWEST_SWEEP = 3 / 1024**2  # cycles a sample, each sample: three bins a window. Slower is a drifting carrier


@dataclass(frozen=True)
class Chirp:
    bandwidth: float
    chips: float  # a sweep's duration times its bandwidth; 2 to the spreading factor in LoRa
    shifted: float = 0.0  # share of sweeps that start at a random frequency, and so carry data
    falling: float = 0.0  # share of sweeps that go down
    label: str = "CSS"

    def emit(self, count: int, rng: Generator) -> Samples:
        time = np.arange(count) * (self.bandwidth / self.chips) + rng.random()
        sweep = time.astype(int)
        shifted, start, falling = rng.random((3, sweep[-1] + 1))
        position = (time + (start * (shifted < self.shifted))[sweep]) % 1 - 0.5
        return phasor(np.cumsum(position * np.where(falling < self.falling, -self.bandwidth, self.bandwidth)[sweep]))


def draw_chirp(label: str, bandwidth: float, rng: Generator) -> Chirp:
    if rng.random() < 0.6:
        chips, shifted, falling = 2.0 ** rng.integers(5, 13), pick(rng, (0.7, 1)), pick(rng, (0, 0, 0.1, 1))
    else:
        chips, shifted, falling = log_uniform(rng, 12, 4096), 0, pick(rng, (0, 0.5, 1))
    return Chirp(bandwidth, min(chips, bandwidth**2 / SLOWEST_SWEEP), shifted, falling)


DRAWERS = {"CSS": draw_chirp}
