"""The one sampler of C-way K-shot episodes, for training and for tests."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..dsp.arrays import Indices, Samples


@dataclass(frozen=True)
class Episodes:
    """A method answers each query with a place among its episode's classes, in an array shaped like `query`."""

    classes: Indices  # (episodes, way)
    support: Indices  # (episodes, way, shot): rows of the windows
    query: Indices  # (episodes, way, queries)

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, which: slice | Indices) -> "Episodes":
        return Episodes(self.classes[which], self.support[which], self.query[which])

    @property
    def way(self) -> int:
        return int(self.classes.shape[1])

    @property
    def support_targets(self) -> Indices:
        """The place among an episode's classes of each of its support windows, flattened."""
        return np.repeat(np.arange(self.way), self.support.shape[2])

    @property
    def query_targets(self) -> Indices:
        return np.repeat(np.arange(self.way), self.query.shape[2])


def draw_episodes(
    rng: Generator, cells: Indices, count: int, way: int, shot: int, queries: int, reserved: int = 0
) -> Episodes:
    """Draw from rows laid out as (classes, groups, frames of each). No support window is a query of its episode.

    A class gives `queries` from each of its groups, in their order, and `shot` from all of them together.
    With `reserved`, support comes only from the first so many of each group, and queries only from the rest.
    """
    classes = rng.permuted(np.tile(np.arange(len(cells)), (count, 1)), axis=1)[:, :way]
    support = np.empty((count, way, shot), np.intp)
    query = np.empty((count, way, cells.shape[1] * queries), np.intp)
    pools = cells[..., : reserved or None].reshape(len(cells), -1)
    for place, kind in np.ndenumerate(classes):
        asked = np.concatenate([rng.choice(group[reserved:], queries, replace=False) for group in cells[kind]])
        spare = 0 if reserved else len(asked)
        drawn = rng.choice(pools[kind], shot + spare, replace=False)
        support[place], query[place] = drawn[(drawn[:, np.newaxis] != asked).all(axis=1)][:shot], asked
    return Episodes(classes, support, query)


def join(parts: list[Episodes]) -> Episodes:
    """Interleave equally long lists of episodes: the first of each, then the second of each."""

    def woven(arrays: list[Indices]) -> Indices:
        return np.stack(arrays, axis=1).reshape(-1, *arrays[0].shape[1:])

    return Episodes(*(woven([getattr(part, name) for part in parts]) for name in ("classes", "support", "query")))


def compact(windows: Samples, episodes: Episodes) -> tuple[Samples, Episodes]:
    """The same episodes over only the windows that they use, so that no other is embedded."""
    used = np.union1d(episodes.support, episodes.query)
    support, query = (np.searchsorted(used, rows) for rows in (episodes.support, episodes.query))
    return windows[used], Episodes(episodes.classes, support, query)
