"""Samples from GNU Radio's ZeroMQ PUB Sink or PUSH Sink, or from any program that sends them raw."""

import math
import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np

from ..errors import FsmrError
from ..io.datatypes import Datatype
from ..io.pmt_bytes import read_value
from ..io.quantities import MAX_RATE, MIN_RATE
from ..io.recording import POLL_SECONDS
from ..tuning import Tuning
from .timing import Chunk, Lost

SCHEMES = ("zmq", "tcp", "zmq+pull")
_ADDRESS = re.compile(r"(?:([\w.-]*|\[[\da-fA-F:]+\]):)?(\d{1,5})/?")
_HEADER = struct.Struct("<HBQQ")  # with Pass Tags: magic, version, the offset of the first sample, the count of tags
_MAGIC = _HEADER.pack(0x5FF0, 1, 0, 0)[:3]
_MOST_FRAME_BYTES = 1 << 28


class ZeroMqStream:
    """`tuning` holds until a tag says otherwise. Only with tags does a stream show that samples were lost."""

    def __init__(self, target: str, datatype: Datatype, tuning: Tuning) -> None:
        scheme, _, address = target.partition("://")
        match = _ADDRESS.fullmatch(address)
        if not match or not 0 < int(match[2]) <= 0xFFFF:
            raise FsmrError(f"{target}: not a ZeroMQ address; write it like {scheme}://HOST:5555")
        if not datatype.is_complex:
            raise FsmrError(f"{target}: its samples must be complex; pass --format cf32, cs16, cs8 or cu8")
        self._name, self._datatype, self._tuning = target, datatype, tuning
        self._endpoint, self._pull = f"tcp://{match[1] or '127.0.0.1'}:{match[2]}", scheme.lower() == "zmq+pull"
        self._last: tuple[int, int] | None = None  # frame's offset in items, and its samples
        self._item = 1  # samples: more if the sender's items are vectors

    def chunks(self) -> Iterator[Chunk]:
        import zmq

        with zmq.Context() as context, context.socket(zmq.PULL if self._pull else zmq.SUB) as socket:
            socket.linger, socket.ipv6, socket.maxmsgsize = 0, "[" in self._endpoint, _MOST_FRAME_BYTES
            if not self._pull:
                socket.subscribe(b"")
            socket.connect(self._endpoint)
            yield self._tuning
            tagged = None  # decided once, since raw samples now and then begin with the magic number too
            while True:
                if not socket.poll(1000 * POLL_SECONDS):
                    yield np.zeros(0, np.complex64)
                elif frame := socket.recv_multipart()[-1]:  # a key is a frame of its own
                    tagged = frame.startswith(_MAGIC) if tagged is None else tagged
                    yield from self._untagged(frame) if tagged else self._samples(frame)

    def _samples(self, data: bytes) -> Iterator[Chunk]:
        if len(data) % self._datatype.size:
            raise FsmrError(
                f"{self._name}: a message is not whole {self._datatype} samples; pass the true --format, "
                "and give a sink of shorts or bytes a vector length of 2"
            )
        if self._tuning.samp_rate is None:
            raise FsmrError(f"{self._name}: the stream does not say its sample rate; pass it, as in --rate 2.4M")
        yield self._datatype.unpack(np.frombuffer(data, np.uint8).copy()).view(np.complex64)

    def _untagged(self, frame: bytes) -> Iterator[Chunk]:
        offset, changes, data = self._parse(frame)
        size, done = self._datatype.size, 0
        if self._last:
            items, samples = offset - self._last[0], self._last[1]
            if 0 < items * self._item < samples and samples % items == 0:
                self._item = samples // items
            if missing := items * self._item - samples:
                yield Lost(missing) if missing > 0 else replace(self._tuning, time=None)
        self._last = offset, len(data) // size
        for position, fields in sorted(changes.items()):
            tuning = replace(self._tuning, **({"time": None} | fields))
            if tuning.time is not None or tuning != replace(self._tuning, time=None):
                if (end := min((position - offset) * self._item * size, len(data))) > done:
                    yield from self._samples(data[done:end])
                    done = end
                self._tuning = tuning
                yield tuning
        yield from self._samples(data[done:])

    def _parse(self, frame: bytes) -> tuple[int, dict[int, dict[str, Any]], bytes]:
        reader = BytesIO(frame)
        changes: dict[int, dict[str, Any]] = {}
        try:
            _, _, offset, count = _HEADER.unpack(reader.read(_HEADER.size))
            for _ in range(count):
                (position,) = struct.unpack("<Q", reader.read(8))
                key, value, _source = (read_value(reader) for _ in range(3))
                if fields := _fields(key, value):
                    changes.setdefault(position, {}).update(fields)
        except (struct.error, LookupError, RecursionError):
            raise FsmrError(f"{self._name}: its tags cannot be read; turn Pass Tags off in the sender") from None
        return offset, changes, reader.read()


def _fields(key: Any, value: Any) -> dict[str, float]:
    """What a tag changes in the tuning; nothing if its value is impossible."""
    parts = value if isinstance(value, list) else [value]  # a time is whole and fractional seconds
    number = float(sum(parts)) if all(isinstance(part, int | float) for part in parts) else math.nan
    if key == "rx_rate" and MIN_RATE <= number <= MAX_RATE:
        return {"samp_rate": number}
    if key == "rx_freq" and abs(number) <= MAX_RATE:
        return {"center_freq": number}
    return {"time": number} if key == "rx_time" and 0 <= number < 1e11 else {}
