"""An unmodulated carrier."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...dsp.arrays import Samples


@dataclass(frozen=True)
class Carrier:
    bandwidth: float  # of the channel that it stands in
    label: str = "CW"

    def emit(self, count: int, rng: Generator) -> Samples:
        return np.ones(count, np.complex64)


DRAWERS = {"CW": lambda label, bandwidth, rng: Carrier(bandwidth)}
