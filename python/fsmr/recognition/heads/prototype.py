"""The head of prototypical networks."""

import numpy as np

from ...dsp.arrays import Floats, Indices


class Prototype:
    """The nearest of the labels' means."""

    def __init__(self, features: Floats, targets: Indices) -> None:
        self._means = label_means(features, targets)

    def __call__(self, features: Floats) -> Floats:
        return features @ self._means.T - (self._means**2).sum(axis=1) / 2


fit = Prototype


def label_means(features: Floats, targets: Indices) -> Floats:
    sums = np.add.reduceat(features, np.flatnonzero(np.diff(targets, prepend=-1)))
    return (sums / np.bincount(targets)[:, np.newaxis]).astype(np.float32)
