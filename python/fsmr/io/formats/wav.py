"""WAV and RF64 as SDR programs write them.

The chunks are walked here, because audio libraries skip the `auxi` chunk that holds the tuning, stop at the first of
KiwiSDR's many `data` chunks, and believe a size that has overflowed.
"""

import struct
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from ...errors import FsmrError
from ...tuning import Tuning
from ..datatypes import Datatype
from ..names import names_audio, tuning_from_name
from ..recording import Capture, Extent, Recording

_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_DATATYPES = {(_PCM, 8): "u8", (_PCM, 16): "i16", (_PCM, 24): "i24", (_PCM, 32): "i32"}
_DATATYPES |= {(_FLOAT, 32): "f32", (_FLOAT, 64): "f64"}
_WRAP = 1 << 32  # of a 32-bit field
_MOST_SMALL_CHUNKS = 10_000  # but for KiwiSDR's time stamps, a true file has a handful
_HEAD = 64  # bytes; every field that is read lies within a chunk's first


def read_wav(path: Path) -> Recording:
    heads: dict[bytes, bytes] = {}
    spans = []
    with path.open("rb") as file:
        for name, offset, size in _chunks(file, path.stat().st_size):
            if name == b"data":
                spans.append((offset, size))
            elif name in (b"fmt ", b"auxi"):
                heads[name] = file.read(min(size, _HEAD)).ljust(_HEAD, b"\0")
    if b"fmt " not in heads:
        raise FsmrError("the WAV header is cut short or damaged; to read it as raw samples, pass --format cs16")
    datatype, rate = _layout(heads[b"fmt "], names_audio(path.stem))
    tuning = _with_auxi(replace(tuning_from_name(path.stem), samp_rate=rate), heads.get(b"auxi", bytes(_HEAD)))
    return Recording(
        path=path,
        container="WAV",
        datatype=datatype,
        captures=[Capture(0, tuning)],
        extents=[Extent(offset, size // datatype.size) for offset, size in spans],
        open_data=lambda: path.open("rb"),
    )


def _chunks(file: IO[bytes], file_size: int) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's name, offset and true size, with the file standing at that offset."""
    riff = file.read(12)
    if riff[:4] not in (b"RIFF", b"RF64", b"BW64") or riff[8:] != b"WAVE":
        raise FsmrError("not a WAV file; if it holds raw samples, pass --format cu8, cs8, cs16 or cf32")
    offset, long_size, small = 12, 0, 0
    while offset + 8 <= file_size:
        file.seek(offset)
        name, size = struct.unpack("<4sI", file.read(8))
        if not all(32 <= byte < 127 for byte in name):
            return
        offset += 8
        left = file_size - offset
        if name == b"ds64":
            long_size = int.from_bytes(file.read(16)[8:], "little")
        elif name == b"data":
            if size in (0, _WRAP - 1):  # RF64, or a recorder that was stopped before it wrote the size
                size = long_size or left
            size += max(left - size, 0) // _WRAP * _WRAP
        if (small := small + (size < _HEAD and name != b"kiwi")) > _MOST_SMALL_CHUNKS:
            raise FsmrError("the WAV header is damaged; to read it as raw samples, pass --format cs16")
        yield name, offset, min(size, left)
        offset += size + size % 2


def _layout(fmt: bytes, is_audio: bool) -> tuple[Datatype, float]:
    code, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", fmt)
    if code == _EXTENSIBLE:
        (code,) = struct.unpack_from("<H", fmt, 24)
    if (code, bits) not in _DATATYPES:
        raise FsmrError(f"WAV encoding {code} with {bits} bits is not supported; convert it to PCM or float")
    if channels not in (1, 2):
        raise FsmrError(f"a WAV of {channels} channels is neither audio nor I/Q; keep one or two of them")
    datatype = Datatype.parse("r" + _DATATYPES[code, bits])
    is_complex = channels == 2 and not is_audio
    return replace(datatype, is_complex=is_complex, channels=1 if is_complex else channels), float(rate)


def _with_auxi(named: Tuning, auxi: bytes) -> Tuning:
    """Add the chunk of SDR#, HDSDR and SDRuno: two Windows SYSTEMTIMEs (start, stop), then the frequency."""
    year, month, _, day, hour, minute, second, millisecond, frequency = struct.unpack_from("<8H16xI", auxi)
    try:
        start = datetime(year, month, day, hour, minute, second, 1000 * millisecond, UTC)
    except ValueError:  # absent, or SDR Console's XML
        return named
    fits = frequency and (named.center_freq or 0) < _WRAP
    return replace(named, time=start.timestamp(), center_freq=float(frequency) if fits else named.center_freq)
