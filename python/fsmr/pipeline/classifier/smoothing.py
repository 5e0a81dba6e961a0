"""Grouping one signal's windows, each named alone, into the stretches that deserve one label."""

import itertools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...dsp.arrays import Floats, Indices, Mask
from ...labels import CARRIER, FAMILIES, NOISE
from ..stamper import Finding

if TYPE_CHECKING:
    from ...recognition.recognizer import Result

_CHANGE_SHARE = 0.25  # of `smoothing`: this many sure windows of another label prove a change
_GAP_SHARE = 0.5  # of `smoothing`: this many windows of noise, or of bare carrier, end a signal
_LEAK = 0.1  # a window: a rival must earn its lead quickly, since chance alone would get there in the end
_FAMILY_CODES: dict[str | None, int] = {family: code for code, family in enumerate(FAMILIES)}


@dataclass(frozen=True)
class Group:
    first: int
    stop: int
    continues: bool  # it belongs with the signal's last group before these windows


@dataclass
class Smoother:
    """Follows one signal from call to call."""

    smoothing: int
    pause: int  # windows of bare carrier that speech may leave
    hang: float  # windows of silence that part two transmissions
    label: str | None = None  # of the last group
    family: str | None = None
    taught: bool = False
    _quiet: int = 0  # windows since the last modulated one
    _doubts: dict[str, float] = field(default_factory=dict)

    @property
    def _gap(self) -> int:
        return max(1, int(min(self.smoothing * _GAP_SHARE, self.hang)))

    def split(self, result: "Result", goes_on: bool) -> list[Group]:
        """Groups that cover the windows. Noise and bare carrier make groups of their own only where they last."""
        labels, gap = result.labels, self._gap
        noise = labels == NOISE
        modulated = np.flatnonzero(~noise & (labels != CARRIER))
        cuts = set(self._changes(result, modulated))
        edges = np.concatenate([[-1], modulated, [len(labels)]])
        for index in np.flatnonzero(np.diff(edges) > 1):
            first, stop = int(edges[index]) + 1, int(edges[index + 1])
            near = [result.families[i] for i in (first - 1, stop) if 0 <= i < len(labels)]
            speech = "analog" in (near + [self.family] * (first == 0)) and not noise[first:stop].all()
            lasts = stop - first + self._quiet * (first == 0) > (max(gap, self.pause) if speech else gap)
            outside = noise[first:stop].all() and (
                (stop == len(labels) and not goes_on) or (first == 0 and not self.label)
            )
            if lasts or outside:
                cuts |= self._quiet_cuts(noise, first, stop, gap)
        self._quiet = len(labels) - 1 - int(modulated[-1]) if len(modulated) else self._quiet + len(labels)
        bounds = sorted(cuts | {0, len(labels)})
        return [Group(a, b, a == 0 and 0 not in cuts and bool(self.label)) for a, b in itertools.pairwise(bounds)]

    def settle(self, finding: Finding) -> None:
        """The last group's evidence has been pooled, with this result."""
        self.label, self.family, self.taught = finding.label, finding.family, finding.taught

    def skip(self, windows: int) -> None:
        """The signal was not sighted for so many windows. After a long gap it may be another."""
        if windows > self._gap and self.family != "analog":
            self.forget()

    def forget(self) -> None:
        self.label, self.family, self._doubts = None, None, {}

    def _quiet_cuts(self, noise: Mask, first: int, stop: int, gap: int) -> set[int]:
        """Cut round a stretch without modulation, and inside it between noise and carrier."""
        cuts = {first, stop}
        turns = [first, *(first + 1 + np.flatnonzero(np.diff(noise[first:stop]))).tolist(), stop]
        for a, b in itertools.pairwise(turns):
            if noise[a] and (b - a > gap or a == first or b == stop):
                cuts |= {a, b}
        return cuts

    def _changes(self, result: "Result", windows: Indices) -> list[int]:
        """Where the modulation changes."""
        if not len(windows):
            return []
        labels, known = result.labels[windows].tolist(), self.label not in (None, NOISE, CARRIER)
        kinds: dict[Any, tuple[Any, Any]] = {self.label: (self.family, self.taught)} if known else {}
        for label, window in dict(zip(labels, windows.tolist(), strict=True)).items():
            kinds.setdefault(label, (result.families[window], result.taught[window]))
        codes = {label: code for code, label in enumerate(kinds)}
        families = np.array([_FAMILY_CODES.get(family, -1 - code) for code, (family, _) in enumerate(kinds.values())])
        taught = np.array([taught for _, taught in kinds.values()], bool)
        doubts = np.array([self._doubts.get(label, 0.0) for label in kinds])
        threshold = self.smoothing * _CHANGE_SHARE
        sure = result.confidence[windows], result.family_confidence[windows]
        changes = _find_changes(
            np.array([codes[label] for label in labels]), *sure, families, taught, doubts, threshold
        )
        self._doubts = dict(zip(kinds, doubts.tolist(), strict=True))
        # A new signal's first few windows only set the starting point.
        return [int(windows[at]) if at else 0 for at in changes if known or at >= threshold]


@njit(cache=True, nogil=True)
def _find_changes(
    labels: NDArray[np.int64],
    sure: Floats,
    family_sure: Floats,
    families: NDArray[np.int64],
    taught: Mask,
    doubts: NDArray[np.float64],
    threshold: float,
) -> NDArray[np.int64]:
    """Page's test of every label against the current one, which starts as label 0. `doubts` carries its sums."""
    current, count = 0, 0
    changes, began, votes = np.empty(len(labels), np.int64), np.zeros(len(doubts), np.int64), np.empty(len(doubts))
    for window, label in enumerate(labels):
        for other in range(len(doubts)):
            if families[other] != families[label]:
                votes[other] = 0
            elif other == label or taught[other] != taught[label]:  # whether a taught label applies takes pooling
                votes[other] = sure[window]
            else:  # a window that is torn between two members of a family hardly speaks against either
                votes[other] = min(sure[window], max(0, family_sure[window] - sure[window]))
        for other in range(len(doubts)):
            if doubts[other] == 0:
                began[other] = window
            doubts[other] = max(0.0, doubts[other] + votes[other] - votes[current] - _LEAK)
        if doubts[label] > threshold:
            current, changes[count], count = label, began[label], count + 1
            doubts[:] = 0
    return changes[:count]
