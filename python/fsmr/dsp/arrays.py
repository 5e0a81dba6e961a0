"""Names for the array types that pass between modules, and the one operation that all layers share."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.complex64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


def unit(rows: Floats) -> Floats:
    """Each row at unit length, or zero."""
    return rows / (np.sqrt(np.einsum("...i,...i->...", rows, rows))[..., np.newaxis] + np.finfo(np.float32).tiny)
