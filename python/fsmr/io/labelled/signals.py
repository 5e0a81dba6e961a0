"""What every reader of labelled data gives."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...dsp.arrays import Indices, Samples
from ...dsp.windows import WINDOW, replicate


@dataclass(frozen=True)
class Signals:
    """A batch of signals of one length."""

    windows: Samples  # (signals, windows of each, WINDOW)
    labels: list[str]
    snrs_db: NDArray[np.float64]  # NaN where the data give none
    samp_rate: float | None = None  # of the windows


def chosen(count: int, most: int) -> Indices:
    """Ascending rows. They are drawn at random, since files are sorted by class and SNR in cycles of any length."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))


def window_starts(length: int, most: int) -> list[int]:
    """Where up to `most` windows begin, spread evenly over a signal."""
    return np.linspace(0, max(length - WINDOW, 0), min(-(-length // WINDOW), most), dtype=int).tolist()


def windows_of(rows: Samples, most: int) -> Samples:
    """(n, length) to (n, windows, WINDOW)."""
    return np.stack([replicate(rows[:, at : at + WINDOW]) for at in window_starts(rows.shape[1], most)], axis=1)
