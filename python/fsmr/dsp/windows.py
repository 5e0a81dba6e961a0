"""Cutting samples into the windows that a backbone takes."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from .arrays import Samples

WINDOW = 1024

Item = TypeVar("Item")


def replicate(windows: Samples, length: int = WINDOW) -> Samples:
    """Pad the last axis to `length` by repeating it, which keeps a short signal's statistics where zeros would not."""
    have = windows.shape[-1]
    return windows if have == length else np.take(windows, np.arange(length) % have, axis=-1)


def cut(samples: Samples) -> Samples:
    """Cover a non-empty stretch with windows, (n, WINDOW). The last overlaps its neighbour, or is padded."""
    if len(samples) <= WINDOW:
        return replicate(samples[np.newaxis])
    whole = samples[: len(samples) // WINDOW * WINDOW].reshape(-1, WINDOW)
    return np.concatenate([whole, samples[np.newaxis, -WINDOW:]]) if len(samples) % WINDOW else whole


def strongest(samples: Samples, length: int = WINDOW) -> Samples:
    """The `length` samples in a row that hold most energy."""
    if len(samples) <= length:
        return samples
    energy = np.cumsum(abs(samples) ** 2, dtype=float)
    first = int(np.argmax(energy[length:] - energy[:-length])) + 1
    return samples[first : first + length]


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` of the items, evenly spaced."""
    count = min(most, len(items))
    return [items[(2 * i + 1) * len(items) // (2 * count)] for i in range(count)]
