"""Rows of samples with a label each, in NumPy's and HDF5's files."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...dsp.arrays import Indices, Samples
from ...dsp.windows import WINDOW
from ...errors import FsmrError
from ..radioml import CLASSES
from .signals import Signals, chosen, windows_of

ENDINGS = (".npy", ".npz", ".h5", ".hdf5")
LARGEST_NPZ = 2**32  # bytes, unpacked: unlike the other two kinds, it can only be read whole
_BATCH_SAMPLES = 1 << 19
_SAMPLES, _LABELS = ("iq", "samples", "X", "x"), ("labels", "label", "Y", "y")
_SNRS, _CLASSES, _RATES = ("snr_db", "snr", "snrs", "Z"), ("classes",), ("sample_rate", "samp_rate")
_BLOCK = 1 << 14  # rows of a column at a time: RadioML's labels alone take half a gigabyte


def read_arrays(path: Path, most: int, most_windows: int) -> Iterator[Signals]:
    try:
        with _opened(path) as arrays:
            yield from _signals(arrays, most, most_windows)
    except FsmrError as error:
        raise FsmrError(f"{path}: {error}") from error
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise FsmrError(
            f"{path}: damaged, or it holds something other than arrays of numbers and text; "
            "save it again, with labels as numpy.array(labels, str)"
        ) from error


@contextmanager
def _opened(path: Path) -> Iterator[Mapping[str, Any]]:
    """Nothing is unpickled, since that would run the file's code."""
    if path.suffix.lower() == ".npy":  # one class a file, named after it
        samples = np.lib.format.open_memmap(path, "r")
        samples = samples[np.newaxis] if samples.ndim == 1 else samples
        yield {"iq": samples, "labels": np.broadcast_to(path.stem, samples.shape[:1])}
    elif path.suffix.lower() == ".npz":
        with np.lib.npyio.NpzFile(path) as arrays:  # type: ignore[arg-type]
            if sum(item.file_size for item in arrays.zip.infolist()) > LARGEST_NPZ:
                raise FsmrError(f"over {LARGEST_NPZ >> 30} GiB unpacked; save it as HDF5, which is read in parts")
            yield arrays
    else:
        import h5py

        with h5py.File(path) as file:
            yield {name: each for name, each in file.items() if isinstance(each, h5py.Dataset)}


def _signals(arrays: Mapping[str, Any], most: int, most_windows: int) -> Iterator[Signals]:
    def find(names: tuple[str, ...]) -> Any:
        return next((arrays[name] for name in names if name in arrays), None)

    samples, labels, snrs, rate = find(_SAMPLES), find(_LABELS), find(_SNRS), find(_RATES)
    if samples is None or labels is None:
        raise FsmrError(f"it holds {', '.join(arrays) or 'no array'}; name the samples iq and their labels labels")
    length, count = _length(samples), samples.shape[0]
    if (
        labels.shape[:1] != (count,)
        or labels.ndim > 2
        or (snrs is not None and snrs.shape not in ((count,), (count, 1)))
    ):
        raise FsmrError(f"its labels and SNRs are not one for each of its {count} rows of samples; make them so")
    is_radioml = {"X", "Y", "Z"} <= {*arrays} and labels.shape[1:] == (len(CLASSES),) and length == WINDOW
    classes, rows = find(_CLASSES), chosen(count, most)
    names = _names(_column(labels, rows), (CLASSES if is_radioml else None) if classes is None else classes[...])
    snrs_db = np.full(len(rows), np.nan) if snrs is None else _column(snrs, rows).astype(float).ravel()
    samp_rate = None if rate is None else float(rate[...].item())
    step = max(_BATCH_SAMPLES // max(length, WINDOW), 1)
    for part in (slice(first, first + step) for first in range(0, len(rows), step)):
        runs = np.split(rows[part], np.flatnonzero(np.diff(rows[part]) != 1) + 1)
        block = _complex(np.concatenate([samples[run[0] : run[-1] + 1] for run in runs]))
        yield Signals(windows_of(block, most_windows), names[part], snrs_db[part], samp_rate)


def _length(samples: Any) -> int:
    shape, kind = samples.shape, samples.dtype.kind
    if all(shape) and ((kind == "c" and len(shape) == 2) or (kind in "fiu" and len(shape) == 3 and 2 in shape[1:])):
        return int(max(shape[1:]))
    raise FsmrError(
        f"its samples are {samples.dtype} of shape {shape}; "
        "give complex (n, length), or I and Q as (n, length, 2) or (n, 2, length)"
    )


def _complex(block: NDArray[Any]) -> Samples:
    if block.dtype.kind == "u":
        block = block - np.iinfo(block.dtype).max / 2
    with np.errstate(over="ignore"):
        if block.dtype.kind != "c":
            pairs = block if block.shape[2] == 2 else block.transpose(0, 2, 1)
            block = np.ascontiguousarray(pairs, np.float32).view(np.complex64)[..., 0]
        block = block.astype(np.complex64, copy=False)
    if not np.isfinite(block).all():
        raise FsmrError("some samples are not finite numbers; remove those rows")
    return block


def _column(array: Any, rows: Indices) -> NDArray[Any]:
    blocks = np.split(rows, np.flatnonzero(np.diff(rows // _BLOCK)) + 1)
    return np.concatenate([array[block[0] : block[-1] + 1][block - block[0]] for block in blocks])


def _names(labels: NDArray[Any], classes: Any) -> list[str]:
    """From text, from numbers of classes, or from one-hot rows."""
    if labels.ndim == 2:
        labels = labels[:, 0] if labels.shape[1] == 1 else labels.astype(float).argmax(axis=1)
    if labels.dtype.kind in "biuf":
        if classes is None or not np.isin(labels, np.arange(len(classes))).all():
            raise FsmrError("its labels are numbers; add an array classes that has a name for each, counting from 0")
        labels = np.asarray(classes)[labels.astype(int)]
    return [
        each.decode(errors="backslashreplace") if isinstance(each, bytes) else str(each) for each in labels.tolist()
    ]
