"""Grouping transmissions by transmitter, without being told how many there are."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from ..dsp.arrays import Floats, Indices
from ..dsp.windows import spread
from ..errors import FsmrError
from ..labels import CARRIER
from ..recognition.backbone import Backbone
from ..recognition.examples import Entry, Example
from ..recognition.heads.prototype import label_means
from ..recognition.lessons import MOST_STRETCHES
from ..recognition.library import Library
from ..recognition.views import Views
from .likeness import Likeness
from .untaught import Heard

MOST_SIGNALS = 20_000  # their samples wait on disk, up to 100 kB each
_JOIN = 0.0  # two groups are one if the mean log-odds between their members are above this
_AT_ONCE = 1500  # signals that are clustered together, which takes memory by the square; the others join them
_BATCH = 256  # signals stored in one transaction

Odds = Callable[[Indices, Indices], Floats]


@dataclass(frozen=True)
class Group:
    """What seems to be one transmitter."""

    modulation: str  # the commonest among its signals
    members: list[tuple[str, int]]  # each signal's file and first sample
    examples: list[Example]  # of its most typical signals


@dataclass(frozen=True)
class _Spooled:
    entry: Entry
    modulation: str
    place: tuple[str, int]


def group_signals(signals: Iterable[Heard], backbone: Backbone) -> list[Group]:
    """The largest group first."""
    with TemporaryDirectory(prefix="fsmr-") as folder:
        spool = Library(Path(folder, "signals.fsmr"))
        heard = _spooled(signals, spool)
        likeness = Likeness([signal.entry for signal in heard], Views(spool, backbone))
        carriers = np.array([signal.modulation == CARRIER for signal in heard], bool)
        # Nothing tells one bare carrier from another.
        clusters = cluster(np.flatnonzero(~carriers), likeness) + [np.flatnonzero(carriers)] * int(carriers.any())
        groups = []
        for members in sorted(clusters, key=lambda members: (-len(members), members[0])):
            ((modulation, _),) = Counter(heard[index].modulation for index in members).most_common(1)
            typical = [heard[index].entry for index in _most_typical(members, likeness)]
            places = [heard[index].place for index in members]
            groups.append(Group(modulation, places, list(spool.examples(typical))))
        return groups


def cluster(signals: Indices, odds: Odds) -> list[Indices]:
    """Average linkage, over a sample if there are many. Those that join none of its groups get the next round."""
    clusters = []
    while len(signals):
        sample = np.sort(np.random.default_rng(0).permutation(signals)[:_AT_ONCE])
        numbers = _linked(odds(sample, sample))
        order, rest = np.argsort(numbers, kind="stable"), np.setdiff1d(signals, sample)
        joined = np.full(len(rest), -1)
        for first in range(0, len(rest), _AT_ONCE):
            means = label_means(odds(sample[order], rest[first : first + _AT_ONCE]), numbers[order])
            joined[first : first + _AT_ONCE] = np.where(means.max(axis=0) > _JOIN, means.argmax(axis=0), -1)
        clusters += [np.union1d(sample[numbers == each], rest[joined == each]) for each in range(numbers.max() + 1)]
        signals = rest[joined < 0]
    return clusters


def _linked(odds: Floats) -> Indices:
    if len(odds) == 1:
        return np.zeros(1, np.intp)
    top = max(float(odds.max()), _JOIN) + 1  # distances must be positive
    model = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=top - _JOIN)
    return model.fit_predict(top - (odds + odds.T) / 2)


def _most_typical(members: Indices, odds: Odds) -> Indices:
    sample = np.array(spread(members.tolist(), _BATCH))
    return sample[np.argsort(-odds(sample, sample).mean(axis=1), kind="stable")[:MOST_STRETCHES]]


def _spooled(signals: Iterable[Heard], spool: Library) -> list[_Spooled]:
    """Move the samples to the disk, so that memory does not grow with them."""
    heard: list[_Spooled] = []
    signals = iter(signals)
    while batch := list(itertools.islice(signals, _BATCH)):
        spool.store(signal.example for signal in batch)
        heard += [_Spooled(each.example.entry, each.modulation, (each.file, each.sample_start)) for each in batch]
        if len(heard) > MOST_SIGNALS:
            raise FsmrError(
                f"{heard[-1].place[0]}: over {MOST_SIGNALS:,} untaught signals by here; "
                "give fewer recordings, or teach the commonest signals first"
            )
    return heard
