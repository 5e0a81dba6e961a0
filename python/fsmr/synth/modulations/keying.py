"""On-off keying as remotes, sensors, transponders and radars do it: pulse codes on a cheap oscillator."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from ...dsp.arrays import Samples
from ..chance import log_uniform, pick
from ..payloads import payload
from ..waves import phasor
from . import NARROWEST, Transmitter
from .linear import draw_linear

Code = tuple[tuple[float, float], tuple[float, float]]  # how long the two halves of a 0 and of a 1 last, in units


@dataclass(frozen=True)
class Keyed:
    unit: float  # samples in the shortest pulse
    code: Code | None  # None sends one bit a unit
    manchester: bool = False
    packet_bits: int = 64
    gap_units: float = 0.0
    rise: float = 0.5  # time constant of the edges, in samples
    leak: float = 0.0  # amplitude while off
    overshoot: float = 0.0  # extra amplitude as a pulse starts
    pull: float = 0.0  # extra frequency as a pulse starts, in cycles a sample
    jitter: float = 0.0  # of the frequency from pulse to pulse, in cycles a sample
    uneven_db: float = 0.0  # of the level from packet to packet, where several senders share a channel
    coherent: bool = True  # false where the oscillator restarts for each pulse
    label: str = "OOK"

    @property
    def bandwidth(self) -> float:
        return min(2 / self.unit + abs(self.pull), 1.0)

    def emit(self, count: int, rng: Generator) -> Samples:
        gate = self._gate(count, rng)
        number = np.cumsum(np.diff(gate > 0.5, prepend=False) & (gate > 0.5))
        settled = _lag(gate, 0.4 * self.unit)
        envelope = _lag(gate * (1 + self.overshoot * (1 - settled)), self.rise)
        turns = np.cumsum(self.pull * gate * (1 - settled) + self.jitter * rng.standard_normal(number[-1] + 1)[number])
        packet = (number + int(rng.random() * self.packet_bits)) // self.packet_bits
        envelope *= 10 ** (-self.uneven_db / 20 * rng.random(packet[-1] + 1))[packet]
        if not self.coherent:
            turns += rng.random(number[-1] + 1)[number]
        return phasor(turns) * (self.leak + (1 - self.leak) * envelope).astype(np.float32)

    def _gate(self, count: int, rng: Generator) -> np.ndarray:
        """The share of each sample for which the carrier is on."""
        size = int(count / self.unit) + self.packet_bits + 4
        if self.code:
            bits = payload("packets", 2, size, rng)
            lengths, on = np.array(self.code)[bits].ravel(), np.tile([1, 0], size)
        else:
            on = payload("manchester" if self.manchester else "random", 2, 2 * size, rng)
            lengths = np.ones(2 * size)
        last = slice(2 * self.packet_bits - 1, None, 2 * self.packet_bits)
        lengths[last] += self.gap_units
        on[last] = 0
        edges = np.concatenate([[0], np.cumsum(lengths)]) * self.unit
        on_time = np.concatenate([[0], np.cumsum(lengths * on)]) * self.unit
        start = rng.random() * edges[2 * self.packet_bits]
        return np.diff(np.interp(start + np.arange(count + 1), edges, on_time))


def _lag(wave: np.ndarray, samples: float) -> np.ndarray:
    keep = np.exp(-1 / samples)
    return np.asarray(lfilter([1 - keep], [1, -keep], wave, zi=[keep * wave[0]])[0])


def draw_keyed(bandwidth: float, rng: Generator) -> Keyed:
    unit = 2 / bandwidth
    long, space = rng.uniform(1.8, 4), log_uniform(rng, 1, 5)
    radar = (1.0, min(log_uniform(rng, 5, 60), max(600 / unit, 3)))
    codes: tuple[Code | None, ...] = (
        ((1, long), (long, 1)),  # pulse width, fixed period
        ((1, long), (long, 1)),
        ((1, space), (long, space)),  # pulse width, fixed gap
        ((1, space), (1, space * rng.uniform(1.7, 2.5))),  # pulse position
        ((1, space), (1, space * long)),
        None,
        None,
        None,
        (radar, radar),
    )
    return Keyed(
        unit=unit,
        code=pick(rng, codes),
        manchester=rng.random() < 0.65,
        packet_bits=int(log_uniform(rng, 12, 130)),
        gap_units=log_uniform(rng, 3, 200),
        rise=log_uniform(rng, 0.2, max(0.25 * unit, 0.6)),
        leak=log_uniform(rng, 0.01, 0.35) if rng.random() < 0.2 else 0.0,
        overshoot=rng.uniform(-0.4, 0.8) if rng.random() < 0.3 else 0.0,
        pull=float(np.clip(rng.normal() * log_uniform(rng, 0.1, 6) / unit, -0.1, 0.1)) if rng.random() < 0.45 else 0.0,
        jitter=min(log_uniform(rng, 0.1, 4) / unit, 0.04) if rng.random() < 0.12 else 0.0,
        uneven_db=rng.uniform(0, 12) if unit < 6 and rng.random() < 0.3 else 0.0,
        coherent=rng.random() < 0.5,
    )


def _draw_ook(label: str, bandwidth: float, rng: Generator) -> Transmitter:
    shaped = rng.random() < 0.3 and bandwidth > NARROWEST
    return draw_linear(label, bandwidth, rng) if shaped else draw_keyed(bandwidth, rng)


DRAWERS = {"OOK": _draw_ook}
# From 1400 samples a pulse to one.
WIDTHS = {"OOK": {(1 / 700, 1 / 250): 0.05, (1 / 250, 1 / 12): 0.37, (1 / 13, 0.45): 0.43, (0.4, 2.0): 0.15}}
