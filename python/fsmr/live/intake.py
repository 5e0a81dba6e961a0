"""Reading a stream on a thread of its own, so that slow analysis costs samples here and never stalls the radio."""

import threading
import time
from collections import deque
from collections.abc import Generator, Iterable

from ..pipeline.monitor.shedding import MOST_BUFFERED
from ..tuning import Tuning
from .timing import Arrival, Item, Lost

QUEUE_S = 2.0
_FASTEST_RADIO = 1.1  # what comes faster than this times its rate is a file in a pipe, and can wait
_WAIT_S = 0.1


class Intake:
    """The items of a stream, with `Lost` in place of those that found no room. A recording waits for room.

    `read` ends when the stream ends or `stop` is set, and all that was read has been given. It raises the stream's
    error after the last item.
    """

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._queue: deque[Item] = deque()
        self._queued, self._ended, self._abandoned = 0, False, False
        self._error: Exception | None = None
        self._changed = threading.Condition()
        self._now = time.time()

    def now(self) -> float:
        """When the last sample that was given was on the air: the host's clock, for a pipeline behind this queue."""
        return self._now

    def read(self, items: Iterable[Item]) -> Generator[Item, None, None]:
        reader, rate = threading.Thread(target=self._read, args=(items,), name="fsmr-intake", daemon=True), 1.0
        reader.start()
        try:
            while (item := self._take()) is not None:
                if isinstance(item, Tuning):
                    rate = item.samp_rate or 1.0
                elif isinstance(item, Arrival):
                    self._now = item.time + len(item.samples) / rate
                else:
                    self._now += item.count / rate
                yield item
        finally:
            self._abandoned = True
            reader.join()
        if self._error:
            raise self._error

    def _take(self) -> Item | None:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._ended)
            item = self._queue.popleft() if self._queue else None
            self._queued -= len(item.samples) if isinstance(item, Arrival) else 0
            self._changed.notify()
            return item

    def _read(self, items: Iterable[Item]) -> None:
        tuning, began, stream_s = Tuning(), time.monotonic(), 0.0
        try:
            for item in items:
                if self._stop.is_set() or self._abandoned:
                    break
                tuning = item if isinstance(item, Tuning) else tuning
                rate = tuning.samp_rate or 1.0
                stream_s += len(item.samples) / rate if isinstance(item, Arrival) else 0
                can_wait = tuning.file is not None or stream_s > _FASTEST_RADIO * (time.monotonic() - began) + 1
                self._put(item, min(QUEUE_S * rate, MOST_BUFFERED), can_wait)
        except Exception as error:
            self._error = error
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify()

    def _put(self, item: Item, room: float, can_wait: bool) -> None:
        with self._changed:
            if isinstance(item, Arrival):
                if not len(item.samples) and self._queue:
                    return
                while can_wait and self._queued >= room and not self._abandoned:
                    self._changed.wait(_WAIT_S)
                # Once it drops, it drops until the queue is half empty: each gap ends every open event.
                dropping = bool(self._queue) and isinstance(self._queue[-1], Lost) and self._queued > room / 2
                if dropping or self._queued >= room:
                    item = Lost(len(item.samples))
                else:
                    self._queued += len(item.samples)
            if isinstance(item, Lost) and self._queue and isinstance(last := self._queue[-1], Lost):
                self._queue[-1] = Lost(last.count + item.count)
            else:
                self._queue.append(item)
            self._changed.notify()
