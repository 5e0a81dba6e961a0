"""OFDM with cyclic prefixes, pilots, preambles and idle carriers."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import fft

from ...dsp.arrays import Samples
from ..chance import log_uniform, pick
from ..constellations import CONSTELLATIONS
from ..pulses import INTERPOLATOR, stretch

RESOURCE_BLOCK = 12  # carriers that a cellular scheduler switches together
FULLEST = 0.84  # Wi-Fi's 53 of 64 carriers at its own rate; no receiver samples OFDM more tightly


@dataclass(frozen=True)
class Ofdm:
    bandwidth: float
    size: int
    carriers: int
    prefix: int
    points: str = "QPSK"
    pilot_spacing: int = 0
    load: float = 1.0  # share of resource blocks in use; below 1, reference signals stand in the idle ones
    frame_symbols: int = 0  # a preamble starts each frame
    centre_null: bool = True
    label: str = "OFDM"

    def emit(self, count: int, rng: Generator) -> Samples:
        factor = self.carriers / self.size / self.bandwidth
        needed, period = INTERPOLATOR.symbols_for(count, factor), self.size + self.prefix
        start = int(rng.random() * period)
        bins = np.arange(self.carriers) - self.carriers // 2
        spectrum = np.zeros(((start + needed) // period + 1, self.size), np.complex64)
        spectrum[:, bins + (self.centre_null & (bins >= 0))] = self._grid(len(spectrum), rng)
        symbols = fft.ifft(spectrum) * (self.size / self.carriers**0.5)
        wave = np.concatenate([symbols[:, self.size - self.prefix :], symbols], axis=1).ravel()
        return stretch(wave[start : start + needed], factor, count, rng)

    def _grid(self, count: int, rng: Generator) -> Samples:
        points = CONSTELLATIONS[self.points][0]
        grid = points[rng.integers(len(points), size=(count, self.carriers))]
        number = np.arange(count) + int(rng.random() * 1000)
        if self.load < 1:
            busy = rng.random((count // 7 + 2, self.carriers // RESOURCE_BLOCK + 1)) < self.load
            used = busy[number // 7 - number[0] // 7].repeat(RESOURCE_BLOCK, axis=1)[:, : self.carriers]
            used[number % 7 % 4 == 0, :: pick(rng, (3, 6))] = True
            used[number % 14 == 0] |= rng.random(self.carriers) < 0.5  # the control region
            grid *= used
        if self.pilot_spacing:
            grid[:, self.pilot_spacing // 2 :: self.pilot_spacing] = 4 / 3 * np.sign(rng.standard_normal((count, 1)))
        if self.frame_symbols:
            training = np.sign(rng.standard_normal(self.carriers))
            grid[number % self.frame_symbols < 4] = training
            grid[number % self.frame_symbols < 2] = 2 * training * (np.arange(self.carriers) % 4 == 2)
        return grid


def draw_ofdm(label: str, bandwidth: float, rng: Generator) -> Ofdm:
    bandwidth = min(bandwidth, FULLEST)
    points, system = pick(rng, ("BPSK", "QPSK", "QPSK", "16QAM", "64QAM")), rng.random()
    if system < 0.25:  # Wi-Fi
        frame = int(log_uniform(rng, 6, 100))
        return Ofdm(bandwidth, 64, pick(rng, (52, 52, 56)), pick(rng, (16, 16, 8)), points, 14, frame_symbols=frame)
    if system < 0.5:  # LTE
        size, carriers = pick(rng, ((128, 72), (128, 72), (256, 180), (512, 300), (1024, 600)))
        load = pick(rng, (0.0, rng.random(), rng.random(), 0.99))
        return Ofdm(bandwidth, size, carriers, size * 9 // 128, points, load=load)
    size = pick(rng, (32, 64, 64, 128, 128, 256, 256, 512, 1024))
    prefix = int(size * pick(rng, (1 / 4, 1 / 4, 1 / 8, 1 / 16, rng.uniform(0, 0.4))))
    carriers, pilots = int(size * rng.uniform(0.5, 0.8)), pick(rng, (0, 0, 0, 8, 12))
    return Ofdm(bandwidth, size, carriers, prefix, points, pilots, centre_null=rng.random() < 0.5)


DRAWERS = {"OFDM": draw_ofdm}
WIDTHS = {"OFDM": {(1 / 20, 1 / 12): 0.05, (1 / 13, 0.45): 0.55, (0.45, 1.0): 0.4}}
