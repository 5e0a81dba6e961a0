"""What two receptions are compared by: both parts of the embedding and, for a keyed carrier, its pulse lengths."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..dsp.arrays import Floats, Indices, unit
from ..dsp.pulse_lengths import BINS
from ..labels import FAMILIES

FAMILY_NAMES = tuple(FAMILIES)
KEYED = FAMILY_NAMES.index("amplitude")
NO_FAMILY = len(FAMILY_NAMES)
_HALF_TRUSTED = 4.0  # pulses and gaps, for a histogram to count by half


@dataclass(frozen=True)
class Traits:
    """Of some receptions, each pooled over its windows. Vectors lie along the last axis, at unit length or zero."""

    classes: Floats
    transmitters: Floats
    pulses: Floats  # roots of shares, so that a product is the overlap of two histograms
    trust: Floats  # in the pulses, from 0 to 1
    brevity: Floats  # one over the number of windows
    family: Indices  # in FAMILY_NAMES

    def __getitem__(self, rows: Any) -> "Traits":
        return Traits(*(values[rows] for values in vars(self).values()))


@dataclass(frozen=True)
class Comparison:
    """Of pairs of receptions: three cosines, and what says how far they may fall for one transmitter."""

    classes: Floats
    transmitters: Floats
    pulses: Floats
    trust: Floats
    brevity: Floats
    family: Indices


def traits_of(classes: Floats, transmitters: Floats, pulses: Floats, windows: Floats, family: Any = KEYED) -> Traits:
    """From sums over `windows`. A query leaves its `family` open: that of the example decides whether pulses count."""
    halves = pulses.reshape(*pulses.shape[:-1], 2, BINS)
    runs = halves.sum(axis=-1, keepdims=True)
    roots = np.sqrt(halves / (2 * runs + np.float32(1e-20))).reshape(pulses.shape)
    total = runs.sum(axis=(-2, -1))
    family = np.broadcast_to(family, windows.shape)
    trust = total / (total + _HALF_TRUSTED) * (family == KEYED)
    return Traits(unit(classes), unit(transmitters), roots, trust, 1 / np.maximum(windows, 1), family)


def compare(some: Traits, others: Traits) -> Comparison:
    """Each of `some`, (..., n), with each of `others`, (..., m), as (..., n, m)."""
    pairs = (some.classes, others.classes), (some.transmitters, others.transmitters), (some.pulses, others.pulses)
    classes, transmitters, pulses = (a @ b.swapaxes(-1, -2) for a, b in pairs)
    trust = some.trust[..., np.newaxis] * others.trust[..., np.newaxis, :]
    brevity = some.brevity[..., np.newaxis] + others.brevity[..., np.newaxis, :]
    return Comparison(classes, transmitters, pulses, trust, brevity, others.family[..., np.newaxis, :])
