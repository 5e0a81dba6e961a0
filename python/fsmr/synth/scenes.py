"""Whole recordings: signals placed in time and frequency over a noise floor, with the truth about each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..dsp.arrays import Samples
from .chance import log_uniform, pick, white_noise
from .modulations import Transmitter
from .pulses import INTERPOLATOR, stretch
from .transmitters import draw_transmitter
from .waves import amplitude, shift, unit_power

NOISE_DB = -40.0  # relative to full scale, which leaves room for many strong signals
NATIVE_WIDTH = 0.25  # signals are modulated at this share of their own rate, then interpolated
USABLE_BAND = 0.9  # receivers roll off outside it


@dataclass(frozen=True)
class Placement:
    """One transmission. `oversampling` is the scene's rate over the transmitter's own."""

    transmitter: Transmitter
    sample_start: int
    sample_count: int
    offset: float = 0.0  # cycles a sample
    snr_db: float = 20.0  # in the signal's own band
    oversampling: float = 1.0

    @property
    def label(self) -> str:
        return self.transmitter.label

    @property
    def bandwidth(self) -> float:
        return self.transmitter.bandwidth / self.oversampling


def place(
    label: str, bandwidth: float, start: int, count: int, rng: Generator, offset: float = 0.0, snr_db: float = 20.0
) -> Placement:
    """A random transmitter of about `bandwidth` cycles a sample, however narrow."""
    native = max(bandwidth, NATIVE_WIDTH)
    return Placement(draw_transmitter(label, rng, native), start, count, offset, snr_db, native / bandwidth)


def render(placements: Sequence[Placement], count: int, rng: Generator) -> Samples:
    """The signals over white noise at `NOISE_DB`."""
    samples = white_noise(rng, count)
    for one in placements:
        if one.oversampling == 1:
            wave = one.transmitter.emit(one.sample_count, rng)
        else:
            native = one.transmitter.emit(INTERPOLATOR.symbols_for(one.sample_count, one.oversampling), rng)
            wave = stretch(native, one.oversampling, one.sample_count, rng)
        wave = unit_power(wave) * (amplitude(one.snr_db) * one.bandwidth**0.5)
        samples[one.sample_start : one.sample_start + one.sample_count] += shift(wave, one.offset, rng.random())
    return samples * np.float32(amplitude(NOISE_DB))


def in_turn(labels: Sequence[str], count: int, rng: Generator, snr_db: float = 20.0) -> list[Placement]:
    """One signal after another near the centre, with noise between them."""
    slot = count // len(labels)
    return [
        place(
            label, log_uniform(rng, 0.06, 0.3), i * slot + slot // 8, slot * 3 // 4, rng, rng.uniform(-0.1, 0.1), snr_db
        )
        for i, label in enumerate(labels)
    ]


def side_by_side(labels: Sequence[str], count: int, rng: Generator, snr_db: float = 20.0) -> list[Placement]:
    """Each signal in a channel of its own; about half are on throughout."""
    spacing, placements = USABLE_BAND / len(labels), []
    for i, label in enumerate(labels):
        length = max(pick(rng, (count, int(count * rng.uniform(0.2, 0.7)))), 1)
        start, offset = int(rng.integers(count - length + 1)), (i + rng.uniform(0.4, 0.6)) * spacing - USABLE_BAND / 2
        placements.append(place(label, spacing * log_uniform(rng, 0.15, 0.5), start, length, rng, offset, snr_db))
    return placements
