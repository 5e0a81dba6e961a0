"""The network's evidence on each signal, pooled over its life and kept apart for each zoom."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ...dsp.arrays import Floats, Samples
from ...labels import CARRIER, NOISE, UNKNOWN
from .crew import Crew

if TYPE_CHECKING:
    from ...recognition.recognizer import Recognizer

_FORGETTING = 0.95  # a look, so that the name of an endless signal can change
_BATCH = 32  # windows a call to the network, whatever the number of threads
_STALE = 4.0  # a view with this many times fewer windows than another starts to count for less
# Any modulation looks like one of these at the wrong zoom, so they yield to one that is fairly sure.
_MERITS = {NOISE: 0.05, UNKNOWN: 0.1, CARRIER: 0.75}


@dataclass(frozen=True)
class Name:
    label: str = UNKNOWN
    confidence: float = 0.0
    taught: bool = False
    family: str | None = None
    family_confidence: float = 0.0

    @property
    def merit(self) -> float:
        if self.taught:
            return _STALE + self.confidence
        return _MERITS.get(self.label, (self.confidence + self.family_confidence) / 2)


@dataclass
class _View:
    evidence: Floats
    windows: float = 0.0
    name: Name = field(default_factory=Name)


class Views:
    """A signal's key is its id, and a zoom's is its factor."""

    def __init__(self, recognizer: "Recognizer", samp_rate: float | None, crew: Crew) -> None:
        self._recognizer, self._samp_rate, self._crew = recognizer, samp_rate, crew
        self._views: dict[int, dict[int, _View]] = {}

    def add(self, looks: Sequence[tuple[int, int, Samples]]) -> list[Floats]:
        """Pool each signal's windows at a zoom, and return their own rows of evidence. The windows share batches."""
        if not looks:
            return []
        joined = np.concatenate([windows for *_, windows in looks])
        batches = [joined[first : first + _BATCH] for first in range(0, len(joined), _BATCH)]
        observed = np.concatenate(self._crew.map(self._recognizer.observe, batches))
        parts = np.split(observed, np.cumsum([len(windows) for *_, windows in looks])[:-1])
        changed: dict[int, list[_View]] = {}
        for (key, factor, _), rows in zip(looks, parts, strict=True):
            # Only taught labels depend on the rate, so without a library one decision serves every zoom.
            changed.setdefault(factor if self._recognizer.library is not None else 1, []).append(
                self._pool(key, factor, rows)
            )
        for factor, views in changed.items():
            for view, name in zip(views, self.decide(np.stack([v.evidence for v in views]), factor), strict=True):
                view.name = name
        return parts

    def best(self, key: int) -> tuple[int, Name] | None:
        """The zoom that names the signal best, and that name."""
        if not (views := self._views.get(key)):
            return None
        most = max(view.windows for view in views.values())
        factor = max(views, key=lambda f: views[f].name.merit * min(1, _STALE * views[f].windows / most))
        return factor, views[factor].name

    def has(self, key: int, factor: int) -> bool:
        return factor in self._views.get(key, ())

    def forget(self, key: int) -> None:
        self._views.pop(key, None)

    def decide(self, rows: Floats, factor: int) -> list[Name]:
        result = self._recognizer.decide(rows, self._samp_rate / factor if self._samp_rate else None, factor)
        columns = result.labels, result.confidence, result.taught, result.families, result.family_confidence
        return [Name(*values) for values in zip(*(column.tolist() for column in columns), strict=True)]

    def _pool(self, key: int, factor: int, rows: Floats) -> _View:
        views = self._views.setdefault(key, {})
        view = views.setdefault(factor, _View(np.zeros_like(rows[0])))
        for each in views.values():
            each.evidence *= _FORGETTING
            each.windows *= _FORGETTING
        view.evidence += rows.sum(axis=0)
        view.windows += len(rows)
        return view
