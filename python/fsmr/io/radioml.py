"""RadioML 2018.01A's HDF5 file: frames in `X`, one-hot classes in `Y`, and SNRs in `Z`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dsp.arrays import Indices, Samples
from ..dsp.windows import WINDOW
from ..errors import FsmrError

# The order of Y's columns. The classes.txt of the first release lists them in another, wrong, order.
CLASSES = (
    *("OOK", "4ASK", "8ASK", "BPSK", "QPSK", "8PSK", "16PSK", "32PSK", "16APSK", "32APSK", "64APSK", "128APSK"),
    *("16QAM", "32QAM", "64QAM", "128QAM", "256QAM", "AM-SSB-WC", "AM-SSB-SC", "AM-DSB-WC", "AM-DSB-SC"),
    *("FM", "GMSK", "OQPSK"),
)
_REMEDY = "pass RadioML 2018.01A's GOLD_XYZ_OSC.0001_1024.hdf5, or a part of it"
_BLOCK = 1 << 16  # rows of Y at a time: whole, it is half a gigabyte


class RadioML:
    """The class and SNR of every row. Frames stay on disk until they are asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as file:
            shapes = [getattr(file.get(name), "shape", None) for name in "XYZ"]
            count = shapes[0][0] if shapes[0] else 0
            if not count or shapes != [(count, WINDOW, 2), (count, len(CLASSES)), (count, 1)]:
                raise FsmrError(f"{path}: X, Y and Z are not (n, {WINDOW}, 2), (n, 24) and (n, 1); {_REMEDY}")
            columns = [file["Y"][start : start + _BLOCK].argmax(axis=1) for start in range(0, count, _BLOCK)]
            self.classes: Indices = np.concatenate(columns)  # places in CLASSES
            self.snrs_db: NDArray[Any] = file["Z"][:][:, 0]

    def read(self, rows: Indices) -> Samples:
        """The frames of `rows`, which ascend, as (n, WINDOW)."""
        with self._open() as file:
            runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
            pairs = np.concatenate([file["X"][run[0] : run[-1] + 1] for run in runs], dtype=np.float32)
        if not np.isfinite(pairs).all():
            raise FsmrError(f"{self.path}: some samples are not finite numbers; fetch the file again")
        return pairs.view(np.complex64)[..., 0]

    @contextmanager
    def _open(self) -> Iterator[Any]:
        import h5py

        if not self.path.is_file():
            raise FsmrError(f"{self.path}: no such file; {_REMEDY}")
        try:
            with h5py.File(self.path) as file:
                yield file
        except OSError as error:
            raise FsmrError(f"{self.path}: cannot be read as HDF5, or is cut short; {_REMEDY}") from error
