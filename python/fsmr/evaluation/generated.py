"""The seeded set of the model card: every built-in label, and sweeps over one condition at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from ..dsp.arrays import Samples
from ..dsp.windows import WINDOW
from ..io.labelled.signals import Signals, windows_of
from ..labels import MODULATIONS, NOISE
from ..synth.chance import log_uniform
from ..synth.constellations import CONSTELLATIONS
from ..synth.modulations import Transmitter
from ..synth.receptions import receive
from ..synth.scenes import Placement, render
from ..synth.transmitters import draw_transmitter, retimed

STREAM = 2**32  # beside the seed, so that no seed repeats a training run's signals
WIDTHS = 1 / 12, 1 / 3  # shares of the band, as zooming leaves them
SNRS_DB = 10, 30
SWEEP_SNR_DB = 20
SWEEP_SHARE = 0.1  # of the signals a label, at each point of a sweep
_WITH_SYMBOLS = (*(label for label in CONSTELLATIONS if label != "OOK"), "GMSK")  # as wide as their rate makes them
_SHARP_WIDTH = 0.04  # pulse shapes are drawn for this width, so that an unfiltered one is still sharp when it is slow


def _transmitter(label: str, rng: Generator) -> Transmitter:
    return draw_transmitter(label, rng, log_uniform(rng, *WIDTHS))


def _in_noise(transmitter: Transmitter, rng: Generator, count: int = WINDOW, offset: float = 0.0) -> Samples:
    return render([Placement(transmitter, 0, count, offset, SWEEP_SNR_DB)], count, rng)


def _at_rate(label: str, rng: Generator, sps: float) -> Samples:
    transmitter: Any = draw_transmitter(label, rng, max(1.3 / sps, _SHARP_WIDTH))
    return _in_noise(retimed(transmitter, transmitter.sps / sps), rng)


@dataclass(frozen=True)
class Sweep:
    points: tuple[float, ...]
    make: Callable[[str, Generator, Any], Samples]
    labels: tuple[str, ...] = MODULATIONS


# The first goes through random channels and receivers, and the others through white noise alone.
SWEEPS = {
    "snr_db": Sweep(
        (-3, 0, 3, 6, 10, 15, 20, 25, 30), lambda label, rng, at: receive(_transmitter(label, rng), rng, at)
    ),
    "offset": Sweep(
        (0, 0.1, 0.2, 0.3, 0.4, 0.5), lambda label, rng, at: _in_noise(_transmitter(label, rng), rng, offset=at)
    ),
    "samples_a_symbol": Sweep((1.5, 2, 3, 4, 8, 16, 32, 64), _at_rate, _WITH_SYMBOLS),
    "burst_length": Sweep(
        (32, 64, 128, 256, 512, 1024, 2048, 4096, 8192),
        lambda label, rng, at: _in_noise(_transmitter(label, rng), rng, at),
    ),
}


def every_label(each: int, seed: int) -> Iterator[Signals]:
    """Single windows, through random channels and receivers."""

    def make(label: str, rng: Generator, _: None) -> Samples:
        return receive(None if label == NOISE else _transmitter(label, rng), rng, rng.uniform(*SNRS_DB))

    return _signals(make, (*MODULATIONS, NOISE), None, each, [seed, 0])


def swept(sweep: Sweep, at: float, each: int, seed: int) -> Iterator[Signals]:
    """Every point of a sweep has the same transmitters, so that the curve shows the condition and not chance."""
    return _signals(sweep.make, sweep.labels, at, max(round(each * SWEEP_SHARE), 1), [seed, 1])


def _signals(
    make: Callable[[str, Generator, Any], Samples], labels: tuple[str, ...], at: Any, each: int, seed: list[int]
) -> Iterator[Signals]:
    for place, label in enumerate(labels):
        rows = np.array([make(label, np.random.default_rng([STREAM, *seed, place, n]), at) for n in range(each)])
        yield Signals(windows_of(rows, rows.shape[1]), [label] * each, np.full(each, np.nan))
