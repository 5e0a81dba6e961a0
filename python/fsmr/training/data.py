"""Training data: pairs of receptions of one transmitter, generated or taken from labelled windows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..dsp.arrays import Samples
from ..dsp.conditioning import condition, usable_powers
from ..dsp.windows import WINDOW, replicate
from ..labels import MODULATIONS, NOISE, UNKNOWN
from ..synth.chance import log_uniform, pick_weighted, white_noise
from ..synth.modulations import NARROWEST
from ..synth.receptions import draw_source, receive
from ..synth.transmitters import draw_transmitter, retimed
from ..synth.waves import amplitude, unit_power

BUILT_IN = (*MODULATIONS, NOISE, UNKNOWN)
# How often each label is drawn. Where a window could be either of two, the one that is commoner on the air should win;
# and labels that cover many kinds of transmitter need more examples.
PRIOR = (
    dict.fromkeys(BUILT_IN, 1.0)
    | dict.fromkeys(("32PSK", "64APSK", "128APSK", "128QAM", UNKNOWN), 0.35)
    | dict.fromkeys(("4ASK", "8ASK", "16APSK", "32APSK", "8FSK", "PI4-DQPSK", "AM-SSB-WC", "CW"), 0.6)
    | dict.fromkeys(("BPSK", "4FSK", "GMSK", "OFDM", "AM-DSB-WC"), 1.5)
    | {"2FSK": 2.0, "FM": 2.0, NOISE: 2.0, "OOK": 3.0}
)
CLOCK_SPREAD = 0.012  # between two receptions: cheap transmitters time their pulses with an RC oscillator


@dataclass(frozen=True)
class Labelled:
    windows: Samples  # (n, length), at most WINDOW long
    labels: NDArray[Any]  # (n,) strings


@dataclass(frozen=True)
class Pairs:
    """Chunk after chunk of conditioned pairs. A chunk depends on the seed and its number alone."""

    seed: int
    size: int  # pairs in a chunk
    labelled: Labelled | None = None
    labelled_share: float = 0.0

    @property
    def labels(self) -> list[str]:
        own = sorted(set(map(str, self.labelled.labels))) if self.labelled else []
        return own if self.labelled_share == 1 else list(dict.fromkeys([*BUILT_IN, *own]))

    def __getitem__(self, number: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[np.int64]]:
        """Traces and statistics, each (size, 2, ...), and the pairs' indices into `labels`."""
        windows, targets = self.windows(number)
        flat = windows.reshape(-1, WINDOW)
        conditioned = condition(flat, usable_powers(flat))
        traces, statistics = (each.reshape(self.size, 2, *each.shape[1:]) for each in vars(conditioned).values())
        return traces, statistics, targets

    def windows(self, number: int) -> tuple[Samples, NDArray[np.int64]]:
        rng, index = np.random.default_rng([self.seed, number]), {label: i for i, label in enumerate(self.labels)}
        windows, targets = np.empty((self.size, 2, WINDOW), np.complex64), np.empty(self.size, np.int64)
        generated = _generated(rng)
        for i in range(self.size):
            own = self.labelled if rng.random() < self.labelled_share else None
            label, windows[i, 0], windows[i, 1] = _taken(own, rng) if own else next(generated)
            targets[i] = index[label]
        return windows, targets


def _generated(rng: Generator) -> Iterator[tuple[str, Samples, Samples]]:
    """Transmitters come in twos of one label, often alike, so that telling them apart takes more than their width."""
    while True:
        label = pick_weighted(rng, PRIOR)
        first, second = draw_source(label, rng), draw_source(label, rng)
        if first and label != UNKNOWN and (kinship := rng.random()) < 0.5:
            slower = retimed(first, 1 / log_uniform(rng, 1.08, 1.5))
            second = slower if kinship < 0.2 else draw_transmitter(label, rng, max(first.bandwidth, NARROWEST))
        for source in (first, second):
            again = retimed(source, 1 + CLOCK_SPREAD * rng.normal()) if source and label != UNKNOWN else source
            yield label, receive(source, rng), receive(again, rng)


def _taken(labelled: Labelled, rng: Generator) -> tuple[str, Samples, Samples]:
    """A window, and in place of a second reception the same one, begun elsewhere and a little noisier."""
    row = int(rng.random() * len(labelled.labels))
    window = unit_power(replicate(labelled.windows[row]))
    other = np.roll(window, int(rng.random() * WINDOW)) + amplitude(rng.uniform(-40, -15)) * white_noise(rng, WINDOW)
    return str(labelled.labels[row]), window, other
