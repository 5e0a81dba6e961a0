"""Naming one finite burst, of any length."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...dsp.arrays import Samples
from ...dsp.levels import repair
from ...dsp.windows import WINDOW, cut
from ...events import Event
from ...labels import NOISE
from ...tuning import Tuning
from ..stamper import Stamper
from .findings import Measures, found, glance, mean_power
from .frame import Frame
from .looks import review, zoom_for
from .sighting import Sighting, sight
from .timing import with_rates

if TYPE_CHECKING:
    from ...recognition.recognizer import Recognizer

_TOO_SHORT_TO_ZOOM = 2 * WINDOW


class BurstClassifier:
    """Gives each burst one event. Bursts are numbered, and their samples counted, as if they made one stream."""

    def __init__(self, recognizer: "Recognizer") -> None:
        self._recognizer, self._stamper = recognizer, Stamper()

    def classify(self, samples: Samples, tuning: Tuning) -> Event:
        """Name the signal that holds most of the burst's energy. `samples` are repaired in place."""
        stamper, rate = self._stamper, tuning.samp_rate
        start = stamper.position
        stamper.retune(tuning)
        stamper.advance(len(samples))
        repair(samples)
        frame = Frame(self._recognizer, samples, rate)
        sighting = _strongest(frame)
        signal, zoom = sighting.signal, zoom_for(frame, sighting)
        zoomed = sighting.zoomed(samples, zoom)[1]
        windows = cut(zoomed)
        result = self._recognizer.decide(
            self._recognizer.observe(windows).sum(axis=0, keepdims=True), rate and rate / zoom, zoom
        )
        if result.labels[0] == NOISE:
            measures = Measures()
        else:
            measures = Measures(signal.band, signal.snr, signal.clipped) if signal else glance(windows)
        finding = with_rates(found(result, 0, start, len(samples), mean_power(samples), measures), zoomed, zoom)
        return stamper.stamp(finding, stamper.new_id(), final=True)


def _strongest(frame: Frame) -> Sighting:
    if len(frame.samples) > _TOO_SHORT_TO_ZOOM:
        best = max(sight(frame.samples, 0, frame.samp_rate), key=_energy)
        if best.signal:
            return review(frame, replace(best, start=best.signal.start, stop=best.signal.stop))
    return Sighting(start=0, stop=len(frame.samples))


def _energy(sighting: Sighting) -> float:
    return sighting.signal.energy if sighting.signal else 0.0
