"""The pipeline itself: it moves a stream through detection and reporting, and decides what to skip."""

import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from ...dsp.arrays import Samples
from ...dsp.detection import Detector
from ...dsp.signals import Signal
from ...dsp.slices import Slice, Slicer
from ...errors import FsmrError
from ...events import Event
from ...status import Status
from ...tuning import Tuning
from ..clock import Clock
from ..stamper import Stamper
from .clips import CLIP_SAMPLES, MOST_CLIP_SAMPLES, Clip, Clipper
from .coverage import Coverage
from .crew import Crew
from .naming import Namer
from .reporting import Reporter
from .shedding import Backlog, Skipped
from .spurs import Ignored, Spurs

if TYPE_CHECKING:
    from ...recognition.recognizer import Recognizer

MAX_THREADS = 64


class Monitor:
    """Finds and names every signal in a stream. See `Pipeline` for the calls.

    From inside those calls, `on_clip` is given each signal's samples, at most `clip_samples` of them, and `on_status`
    each minute's `Status`. With `shed`, a live stream of known rate that cannot be kept up with has its naming skipped,
    and then its detection; `skipped` counts both. The events do not depend on `threads`, but with more than one they
    come a slice later.
    """

    def __init__(
        self,
        recognizer: "Recognizer",
        *,
        on_clip: Callable[[Clip], None] | None = None,
        on_status: Callable[[Status], None] | None = None,
        clip_samples: int = CLIP_SAMPLES,
        ignore: Iterable[Ignored] = (),
        shed: bool = False,
        threads: int = 1,
        clock: Clock | None = None,
        timer: Callable[[], float] = time.perf_counter,
    ) -> None:
        _check_count("threads", threads, MAX_THREADS)
        _check_count("clip_samples", clip_samples, MOST_CLIP_SAMPLES)
        self.on_clip, self.on_status = on_clip, on_status
        self.skipped = Skipped()
        self._recognizer, self._clip_samples, self._spurs = recognizer, clip_samples, Spurs(ignore)
        self._shed, self._backlog, self._timer = shed, Backlog(), timer
        self._crew = Crew(threads)
        self._stamper = Stamper(clock)
        self._coverage = Coverage(self._stamper)
        self._restart()
        if shed:
            _warm_up(recognizer)

    def retune(self, tuning: Tuning) -> list[Event]:
        events = self._flush()
        self._stamper.retune(tuning)
        self._restart()
        self._tell_status(self._coverage.interrupted)
        return events

    def feed(self, samples: Samples) -> list[Event]:
        self._stamper.advance(len(samples))
        events = []
        while len(samples):
            samples = samples[self._slicer.fill(samples) :]
            if self._slicer.full:
                events += self._step()
        return events

    def skip(self, count: int) -> list[Event]:
        """`count` samples were lost. Open events end, and later offsets and times allow for the gap."""
        events = self._flush()
        self._stamper.advance(count)
        self.skipped.lost += count
        self._coverage.skipped(count)
        self._restart()
        self._tell_status()
        return events

    def finish(self) -> list[Event]:
        events = self._flush()
        self._restart()
        self._tell_status(True)
        return events

    def _restart(self) -> None:
        samp_rate, self._origin = self._stamper.tuning.samp_rate, self._stamper.position
        self._slicer = Slicer(samp_rate, self._crew.pool)
        self._detector = Detector(self._slicer)
        self._namer = Namer(self._recognizer, self._detector, samp_rate, self._crew)
        self._reporter = Reporter(self._detector, self._namer, Clipper(self._clip_samples), self._stamper, self._crew)

    def _flush(self) -> list[Event]:
        return self._analyse(self._slicer.catch_up()) + self._report(self._detector.finish(self._namer.is_signal))

    def _step(self) -> list[Event]:
        tuning, began = self._stamper.tuning, self._timer()
        events = self._analyse(self._slicer.cut(measure=self._backlog.can_detect))
        if self._shed and tuning.file is None and tuning.samp_rate:
            self._backlog.spend(self._timer() - began, self._slicer.grid.slice_samples, tuning.samp_rate)
        else:
            self._backlog = Backlog()
        return events

    def _analyse(self, slices: list[Slice | None]) -> list[Event]:
        events = []
        for latest in slices:
            if latest:
                judge = self._namer.is_signal if self._backlog.can_name else None
                events += self._report(self._detector.step(latest, judge))
            else:
                self.skipped.samples += self._unaccounted
                self._coverage.skipped(self._unaccounted)
                self._detector.skip()
            self._tell_status()
        return events

    @property
    def _unaccounted(self) -> int:
        return self._origin + self._detector.samples.end - self._coverage.position

    def _report(self, signals: list[Signal]) -> list[Event]:
        detector, tuning = self._detector, self._stamper.tuning
        wanted = [s for s in signals if self._reporter.knows(s) or not self._spurs.cover(s.band, tuning, detector.grid)]
        unnamed = 0 if self._backlog.can_name else len(wanted)
        self.skipped.looks += unnamed
        self._coverage.analysed(self._unaccounted, detector.noise, detector.clipped, unnamed)
        return self._reporter.report(wanted, look=not unnamed, on_clip=self.on_clip)

    def _tell_status(self, now: bool = False) -> None:
        if now or self._coverage.due:
            for status in self._coverage.close():
                if self.on_status:
                    self.on_status(status)


def _check_count(name: str, value: int, most: int) -> None:
    if not (isinstance(value, int) and 1 <= value <= most):
        raise FsmrError(f"{name}={value!r}: out of range; use a whole number from 1 to {most:,}")


def _warm_up(recognizer: "Recognizer") -> None:
    """Loading the compiled code takes a second, which a live stream would count as falling behind."""
    rng = np.random.default_rng(0)
    bits = np.repeat(rng.choice([-1, 1], 512), 16)
    waves = bits, bits > 0, np.exp(0.1j * np.cumsum(bits)), 0 * bits  # each family has its own estimate of the rate
    mixed = [wave * np.exp(2j * index * np.arange(len(bits))) for index, wave in enumerate(waves)]
    samples = (10 * np.concatenate(mixed) + rng.standard_normal(8 * len(bits)).view(complex)).astype(np.complex64)
    monitor = Monitor(recognizer)
    monitor.feed(samples)
    monitor.finish()
