"""Linear modulations: ASK, PAM, PSK, QAM and APSK."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...dsp.arrays import Samples
from ..chance import log_uniform, pick
from ..constellations import CONSTELLATIONS
from ..payloads import Style, draw_style, payload
from ..pulses import Pulse, rectangle
from ..waves import phasor

MIN_SPS = 1.5


@dataclass(frozen=True, eq=False)
class Linear:
    label: str
    points: Samples
    sps: float
    pulse: Pulse
    style: Style = "random"

    @property
    def bandwidth(self) -> float:
        return _excess(self.pulse) / self.sps

    def emit(self, count: int, rng: Generator) -> Samples:
        indices = payload(self.style, len(self.points), self.pulse.symbols_for(count, self.sps), rng)
        symbols, start = self.points[indices], rng.random()
        if self.label == "PI4-DQPSK":
            symbols = phasor(np.cumsum(2 * indices + 1) / 8)
        if self.label == "OQPSK":
            early = self.pulse.shape(symbols.real, self.sps, count, start + 0.5)
            return early + np.complex64(1j) * self.pulse.shape(symbols.imag, self.sps, count, start)
        return self.pulse.shape(symbols, self.sps, count, start)


def draw_linear(label: str, bandwidth: float, rng: Generator) -> Linear:
    points = pick(rng, CONSTELLATIONS[label])
    pulse = _draw_pulse(label, len(points), bandwidth, rng)
    return Linear(label, points, max(_excess(pulse) / bandwidth, MIN_SPS), pulse, draw_style(len(points), rng))


def _excess(pulse: Pulse) -> float:
    """Bandwidth over symbol rate; the main lobe, where the pulse is not band-limited."""
    return 1 + pulse.width if pulse.kind.endswith("raised-cosine") else 2.0


def _draw_pulse(label: str, order: int, bandwidth: float, rng: Generator) -> Pulse:
    if label == "PI4-DQPSK" and rng.random() < 0.25:  # P25 simulcast
        return Pulse("cosine", rng.uniform(1.3, 2.4))
    if rng.random() < (0.25 if order <= 4 else 0.03):  # simple transmitters barely filter
        if rng.random() < 0.35 and label not in ("OQPSK", "OOK"):  # OQPSK with a cosine pulse is MSK
            return Pulse("cosine", rng.uniform(1.1, 2.0))
        return pick(rng, (rectangle(2 / bandwidth), Pulse("gaussian", log_uniform(rng, 0.4, 1.5))))
    roll_off = rng.uniform(0.1, 0.5) if rng.random() < 0.88 else rng.uniform(0.5, 1.0)
    return Pulse("root-raised-cosine" if rng.random() < 0.86 else "raised-cosine", roll_off)


DRAWERS = {label: draw_linear for label in CONSTELLATIONS if label != "OOK"}  # which is mostly keyed, not shaped
