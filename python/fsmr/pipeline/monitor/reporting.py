"""Turning detected signals into events: which are reported, and when."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...dsp.detection import Detector
from ...dsp.rates import RATE_SAMPLES, Rates, estimate_rates, has_rate
from ...dsp.signals import Signal
from ...events import Event
from ...labels import CARRIER, NOISE, UNKNOWN
from ..stamper import Finding, Stamper
from .clips import Clip, Clipper
from .crew import Crew
from .naming import Namer
from .sampling import first_stretch
from .views import Name

REPORT_S = 1.0  # between reports of a signal that goes on under one name
_CLICK = 6.0  # length times bandwidth: about as many symbols as there is room for
_STEP_SLICES = 2  # the estimate of the DC offset follows a step within this time
_RATE_TRIES = 2  # looks at which a symbol rate is sought, as the first may hold only a preamble


@dataclass
class _Case:
    """A signal that has been reported."""

    id: int
    name: Name
    event: Event | None = None  # the latest, whether or not it was sent
    sent_at: int = 0
    rates: Rates = Rates()  # noqa: RUF009 (frozen)
    rate_tries: int = 0

    @property
    def wants_rates(self) -> bool:
        return has_rate(self.name.family) and self.rates.symbol_rate is None and self.rate_tries < _RATE_TRIES


class Reporter:
    """Follows one detector's signals. That detector's stream begins at the stamper's present position."""

    def __init__(self, detector: Detector, namer: Namer, clipper: Clipper, stamper: Stamper, crew: Crew) -> None:
        self._detector, self._namer, self._clipper, self._stamper = detector, namer, clipper, stamper
        self._origin, self._crew = stamper.position, crew
        self._cases: dict[int, _Case] = {}

    def knows(self, signal: Signal) -> bool:
        return signal.id in self._cases or self._namer.knows(signal)

    def report(self, signals: list[Signal], look: bool, on_clip: Callable[[Clip], None] | None) -> list[Event]:
        """The events that are due. Without a `look`, signals keep the names that they have."""
        if look and signals:
            self._namer.look(signals)
        signals = sorted(signals, key=lambda signal: (signal.start, signal.band.center))
        names, events = [self._namer.name(signal) for signal in signals], []
        renamed = [signal for signal, name in zip(signals, names, strict=True) if self._rename(signal, name)]
        self._crew.map(self._seek_rates, [signal for signal in renamed if look and self._cases[signal.id].wants_rates])
        for signal, name in zip(signals, names, strict=True):
            if dismissed := signal.wide and name.label == NOISE:
                signal = self._dismiss(signal)
            if case := self._cases.get(signal.id):
                events += self._announce(signal, case, restamp=not dismissed)
                if on_clip and case.event:
                    clip = self._clipper.add(signal, case.event, self._stamper.tuning, self._detector.samples)
                    if clip:
                        on_clip(clip)
            if signal.final:
                self._namer.forget(signal)
                self._clipper.forget(signal)
                self._cases.pop(signal.id, None)
        return events

    def _dismiss(self, signal: Signal) -> Signal:
        """A pedestal is noise. If it was a signal until the last look, it ended there."""
        self._detector.dismiss(signal)
        case = self._cases.get(signal.id)
        stop = case.event.sample_start + case.event.sample_count - self._origin if case and case.event else signal.stop
        return replace(signal, final=True, stop=stop)

    def _rename(self, signal: Signal, name: Name) -> bool:
        if name.label == NOISE or self._is_artefact(signal, name):
            return False  # one that was announced keeps its name, since it must also end
        if signal.id not in self._cases:
            self._cases[signal.id] = _Case(self._stamper.new_id(), name)
        case = self._cases[signal.id]
        if name.family != case.name.family:
            case.rates, case.rate_tries = Rates(), 0
        case.name = name
        return True

    def _seek_rates(self, signal: Signal) -> None:
        case = self._cases[signal.id]
        case.rate_tries += 1
        samples, factor = first_stretch(signal, RATE_SAMPLES, self._detector)
        case.rates = estimate_rates(samples, case.name.family).scaled(1 / factor) if len(samples) else case.rates

    def _is_artefact(self, signal: Signal, name: Name) -> bool:
        """A lone click, or the DC offset as it wanders or steps."""
        length = signal.stop - signal.start
        brief = length <= _STEP_SLICES * self._detector.grid.slice_samples
        return length * signal.band.width < _CLICK or (signal.spike and (brief or name.label in (CARRIER, UNKNOWN)))

    def _announce(self, signal: Signal, case: _Case, restamp: bool) -> list[Event]:
        last, now = case.event, self._detector.samples.end
        if last and not restamp:
            case.event = replace(last, final=True)
        else:
            finding = Finding(
                **vars(case.name),
                **vars(case.rates),
                start=self._origin + signal.start,
                count=signal.stop - signal.start,
                center=signal.band.center,
                width=signal.band.width,
                power=signal.power,
                snr=signal.snr,
                clipped=signal.clipped,
            )
            case.event = self._stamper.stamp(finding, case.id, signal.final)
        fresh = now - case.sent_at < REPORT_S * self._detector.grid.samp_rate
        if last and fresh and not signal.final and case.event.label == last.label:
            return []
        case.sent_at = now
        return [case.event]
