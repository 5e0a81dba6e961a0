"""The head of relation networks."""

from collections.abc import Callable

from ...dsp.arrays import Floats, Indices
from .prototype import label_means


class Relation:
    """A learned head: the backbone's own network scores each query against each label's mean."""

    def __init__(self, relate: Callable[[Floats, Floats], Floats], features: Floats, targets: Indices) -> None:
        self._relate, self._means = relate, label_means(features, targets)

    def __call__(self, features: Floats) -> Floats:
        return self._relate(features, self._means)
