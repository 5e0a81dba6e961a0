"""Frequency-shift keying of any order, index and filter."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from ...dsp.arrays import Samples
from ..chance import log_uniform, pick
from ..payloads import Style, draw_style, payload
from ..pulses import Pulse, rectangle
from ..waves import phasor

ORDERS = {"2FSK": 2, "GFSK": 2, "GMSK": 2, "4FSK": 4, "8FSK": 8}
SYMBOLS_A_WINDOW = 3  # two tones need a few symbols to show; more tones need as many each
MIN_SPS = 1.8


@dataclass(frozen=True)
class Fsk:
    label: str
    sps: float
    index: float  # tone spacing over symbol rate
    pulse: Pulse
    style: Style = "random"
    ringing: float = 0.0  # a synthesiser's loop overshoots at each step: its period in symbols
    phase_jumps: bool = False  # switched oscillators, rather than one that is pulled

    @property
    def bandwidth(self) -> float:
        return ((ORDERS[self.label] - 1) * self.index + 1) / self.sps

    def emit(self, count: int, rng: Generator) -> Samples:
        order = ORDERS[self.label]
        levels = payload(self.style, order, self.pulse.symbols_for(count, self.sps), rng) - (order - 1) / 2
        tone = self.pulse.shape(levels, self.sps, count, rng.random()).real.astype(np.float64)
        if self.ringing:
            pole = np.exp((-0.4 + 1j) * 2 * np.pi / max(self.ringing * self.sps, 4))
            tone = lfilter([abs(1 - pole) ** 2], [1, -2 * pole.real, abs(pole) ** 2], tone)
        if self.phase_jumps:
            return phasor((np.floor(tone) + 0.5) * (self.index / self.sps * np.arange(count) + rng.random()))
        return phasor(np.cumsum(tone) * (self.index / self.sps))


def draw_fsk(label: str, bandwidth: float, rng: Generator) -> Fsk:
    order, pulse = ORDERS[label], None
    if label == "GMSK":
        index = 0.5
        pulse = Pulse("gaussian", rng.uniform(0.17, 0.55)) if rng.random() < 0.7 else None
    elif label == "GFSK":
        index = rng.uniform(0.25, 0.45) if rng.random() < 0.3 else log_uniform(rng, 0.6, 5)
        pulse = Pulse("gaussian", rng.uniform(0.3, 0.9))
    elif label == "2FSK":
        index = pick(rng, (1.0, log_uniform(rng, 0.55, 2), log_uniform(rng, 0.55, 6), log_uniform(rng, 2, 25)))
    elif rng.random() < (0.45 if order == 4 else 0.1):  # P25, DMR, NXDN and their kin: a low index, Nyquist-filtered
        index = rng.uniform(0.2, 0.4)
        pulse = Pulse(pick(rng, ("root-raised-cosine", "raised-cosine")), rng.uniform(0.15, 0.6))
    else:
        index = pick(rng, (1.0, log_uniform(rng, 0.25, 1.5), log_uniform(rng, 0.5, 4)))
        pulse = Pulse("gaussian", log_uniform(rng, 0.3, 1.5)) if rng.random() < 0.4 else None
    sps = float(np.clip(((order - 1) * index + 1) / bandwidth, MIN_SPS, 1024 / SYMBOLS_A_WINDOW / order))
    index = min(index, max((bandwidth * sps - 1) / (order - 1), 0.6))  # too narrow to be slower: closer tones
    if pulse:
        return Fsk(label, sps, index, pulse, draw_style(order, rng))
    edges = rectangle(sps) if rng.random() < 0.6 else Pulse("gaussian", log_uniform(rng, 1, 4))
    ringing = rng.uniform(0.15, 0.7) if rng.random() < 0.15 else 0.0
    return Fsk(label, sps, index, edges, draw_style(order, rng), ringing, index > 1.5 and rng.random() < 0.06)


DRAWERS = dict.fromkeys(ORDERS, draw_fsk)
