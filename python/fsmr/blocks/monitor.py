"""The block that finds and names every signal in a band."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any

import pmt

from ..pipeline.monitor import CLIP_SAMPLES, Clip, Monitor, Skipped
from ..pipeline.monitor.shedding import buffered_samples
from ..pipeline.monitor.spurs import Ignored
from ..recognition.library import Library
from ..recognition.recognizer import Recognizer
from ..status import Status
from .messages import EVENTS, PDUS, make_pdu, to_dict, to_pmt
from .models import block_recognizer, warn_if_missing
from .stream import MAX_BATCH, StreamBlock, StreamCore

STATUS = pmt.intern("status")


class _Core(StreamCore):
    recognizer: Recognizer
    on_clip: Callable[[Clip], None] | None = None

    def start(self) -> bool:
        started = super().start()
        warn_if_missing(self, self.recognizer)
        self._sends_pdus = not pmt.is_null(self.message_subscribers(PDUS))  # extraction costs more than naming
        self.pipeline.on_clip = self._publish_clip if self._sends_pdus or self.on_clip else None
        self.pipeline.on_status = self._publish_status
        self._was_behind = False
        return started

    def publish(self, results: list[Any]) -> None:
        super().publish(results)
        skipped = self.pipeline.skipped
        if (skipped.looks or skipped.samples) and (self.finished_stream or not self._was_behind):
            self._was_behind = True
            self.logger.warn(f"{skipped}; lower the sample rate or raise threads")

    def _publish_clip(self, clip: Clip) -> None:
        if self.on_clip:
            self.on_clip(clip)
        if self._sends_pdus:
            keys = {"rx_rate": clip.tuning.samp_rate, "rx_freq": clip.tuning.center_freq, "decimation": clip.decimation}
            self.message_port_pub(PDUS, make_pdu(to_dict(keys, to_pmt(clip.event)), clip.samples))

    def _publish_status(self, status: Status) -> None:
        self.message_port_pub(STATUS, to_pmt(status))


class monitor(StreamBlock):
    """Find and name every signal in a wideband stream.

    Port `events` carries one event for each transmission. Port `pdus` carries its first `clip_samples` samples, at
    0 Hz and decimated, with the event's keys and their own `rx_rate` and `rx_freq`. Port `status` says each minute
    how much was analysed.

    `ignore` lists spurs in hertz, as frequencies or (low, high) ranges. With `shed`, a live stream that cannot be kept
    up with has its analysis skipped; a `recording_source` never has.
    """

    def __init__(
        self,
        samp_rate: float | None,
        center_freq: float | None = None,
        library: Library | str | PathLike[str] | None = None,
        head: str = "knn",
        backbone: str | PathLike[str] | None = None,
        runtime: str = "auto",
        ignore: Iterable[Ignored] = (),
        clip_samples: int = CLIP_SAMPLES,
        shed: bool = False,
        threads: int = 1,
    ) -> None:
        recognizer = block_recognizer(library, head, backbone, runtime)

        def make_pipeline() -> Monitor:
            return Monitor(recognizer, ignore=ignore, clip_samples=clip_samples, shed=shed, threads=threads)

        core = _Core("monitor", make_pipeline, samp_rate, center_freq, ports=(EVENTS, PDUS, STATUS))
        core.recognizer = recognizer
        if shed:
            core.feeder.set_min_output_buffer(0, buffered_samples(samp_rate or 1e7) + 4 * MAX_BATCH)
        super().__init__(core)

    @property
    def on_clip(self) -> Callable[[Clip], None] | None:
        """Set before the flowgraph starts, this is given what `pdus` would carry, on the block's thread."""
        listener: Callable[[Clip], None] | None = self.core.on_clip
        return listener

    @on_clip.setter
    def on_clip(self, listener: Callable[[Clip], None] | None) -> None:
        self.core.on_clip = listener

    @property
    def skipped(self) -> Skipped:
        """What this run has left out so far."""
        skipped: Skipped = self.core.pipeline.skipped
        return skipped
