"""The default head."""

import numpy as np
from numba import njit

from ...dsp.arrays import Floats, Indices


class Nearest:
    """One nearest neighbour. Among vectors of one length, the nearest is that with the largest product."""

    def __init__(self, features: Floats, targets: Indices) -> None:
        self._features, self._targets = np.ascontiguousarray(features), targets

    def __call__(self, features: Floats) -> Floats:
        return _best_of_each(self._features @ features.T, self._targets).T


fit = Nearest


@njit(cache=True, nogil=True, fastmath=True)
def _best_of_each(products: Floats, targets: Indices) -> Floats:
    """`np.maximum.reduceat` over the rows, which is ten times slower on runs as short as a label's."""
    best = np.full((targets[-1] + 1, products.shape[1]), np.finfo(np.float32).min, products.dtype)
    for row in range(len(products)):
        values, most = products[row], best[targets[row]]
        for column in range(len(values)):
            most[column] = max(most[column], values[column])
    return best
