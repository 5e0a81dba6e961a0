"""The odds that two transmissions, of whatever sample rates, come from one transmitter."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ..dsp.arrays import Floats, Indices
from ..recognition.clips import USUAL_FILL
from ..recognition.examples import Entry
from ..recognition.matching import matching_of
from ..recognition.traits import Traits, compare
from ..recognition.views import Views

_NEIGHBOURS = (-1, 0, 1)  # octaves, since the measured width of a keyed carrier follows its SNR
_UNLIKE = -10.0  # log-odds of two signals whose widths are too far apart to be compared


@dataclass(frozen=True)
class _Octave:
    """The signals that can be seen at one sample rate."""

    rows: Indices  # for each signal; -1 if it is not here
    traits: Traits


class Likeness:
    """The transmitter part only compares windows of one rate, so each signal is embedded at three powers of two."""

    def __init__(self, signals: list[Entry], views: Views) -> None:
        self._matching = matching_of(views.backbone)
        members = defaultdict(list)
        for index, entry in enumerate(signals):
            own = round(math.log2(entry.bandwidth * _rate(entry) / USUAL_FILL))
            for step in _NEIGHBOURS:
                members[own + step].append(index)
        self._octaves = []
        for octave, held in members.items():
            rows = np.full(len(signals), -1)
            rows[held] = np.arange(len(held))
            wanted = [(signals[index], 2.0**octave / _rate(signals[index])) for index in held]
            self._octaves.append(_Octave(rows, views.traits(views.embed(wanted))))

    def __call__(self, some: Indices, others: Indices) -> Floats:
        """Log-odds, (some, others): the mean over the rates at which both signals can be seen."""
        total, count = np.zeros((2, len(some), len(others)), np.float32)
        for octave in self._octaves:
            left, right = (np.flatnonzero(octave.rows[each] >= 0) for each in (some, others))
            a, b, cells = octave.rows[some[left]], octave.rows[others[right]], np.ix_(left, right)
            total[cells] += self._matching.device_odds(compare(octave.traits[a], octave.traits[b]))
            count[cells] += 1
        return np.where(count > 0, total / np.maximum(count, 1), np.float32(_UNLIKE))


def _rate(entry: Entry) -> float:
    """Recordings of unknown rate are taken to share one, of 1 Hz, which keeps them apart from the others."""
    return entry.samp_rate or 1 / entry.zoom
