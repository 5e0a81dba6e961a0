"""The recent past of a stream, in bounded memory."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_ROOM = 3  # times what is kept: the more room, the more rarely it is moved


class History:
    """Keeps at least the last `keep` items, contiguous and addressed by their place in the stream.

    A writer may run ahead of the readers, who see the items up to `end`.
    """

    def __init__(self, keep: int, dtype: DTypeLike, shape: tuple[int, ...] = ()) -> None:
        self.keep = keep
        self.end = self.written = 0
        self._buffer = np.empty((_ROOM * keep, *shape), dtype)
        self._origin = 0

    @property
    def start(self) -> int:
        """The oldest item on offer. More may be held, but how much depends on the chunking."""
        return max(0, self.end - self.keep)

    def grow(self, count: int) -> NDArray[Any]:
        """Room for the next `count` items, at most `keep`, for the caller to fill."""
        room = self.reserve(count)
        self.end = self.written
        return room

    def reserve(self, count: int) -> NDArray[Any]:
        """`grow`, but it leaves `end` for the caller to move.

        While the writer is at most half of `keep` ahead, views of what lies beyond `end` stay whole.
        """
        if self.written + count - self._origin > len(self._buffer):
            self._buffer[: self.written - self.start] = self.since(self.start, self.written)
            self._origin = self.start
        self.written += count
        return self.since(self.written - count, self.written)

    def since(self, first: int, stop: int | None = None) -> NDArray[Any]:
        """A view of the items from `first`, which is `start` or later, to `stop` or the end."""
        return self._buffer[first - self._origin : (self.end if stop is None else stop) - self._origin]
