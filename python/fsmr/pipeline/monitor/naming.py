"""Naming detected signals: what the network is shown, and where a plain measurement overrules it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...dsp.arrays import Floats, Samples
from ...dsp.band import Band, zoom_factor
from ...dsp.detection import Detector
from ...dsp.extraction import Channel
from ...dsp.notch import notch
from ...dsp.signals import Signal
from ...dsp.structure import bare_share, has_cyclic_prefix, is_gaussian
from ...dsp.windows import WINDOW
from ...labels import CARRIER, FAMILY_OF, NOISE, UNKNOWN
from .crew import Crew
from .sampling import first_stretch, windows_of
from .views import Name, Views

if TYPE_CHECKING:
    from ...recognition.recognizer import Recognizer

_FIRST_WINDOWS, _LATER_WINDOWS = 8, 2  # a look; with these the cost follows the number of signals, not their length
_STEADY_LOOKS = 8  # after these, one window a look keeps a sure name up to date
_SECOND_WINDOWS = 4  # at another zoom
_SETTLED = 0.9  # a name less sure than this gets a look at another zoom
_WIDEST_FILL = 0.7  # of the rate, at that zoom
_SURE_FAMILY, _CERTAIN_FAMILY = 0.8, 0.95
_FLOOR_WINDOWS = 6
_PREFIX_SAMPLES = 1 << 15  # enough for the prefix of LTE at 0 dB
_TESTABLE = 2 * WINDOW  # zoomed samples; fewer cannot be told from noise by their statistics
_FAINT_SNR = 4.0  # ripples of the floor, and a strong signal's debris, stay below this
_WEAK_SNR = 32.0  # below this, the network mistakes the noise around a carrier for modulation
_LEAST_LINE = 0.2  # of a signal's energy, for it to be perhaps no more than a carrier
_RISE = 4.0  # of what was found to be noise, before it gets another look
_NOISE_LIKE = {NOISE, UNKNOWN, "OFDM", "AM-SSB-SC"}
_OFDM = Name("OFDM", 0.95, False, FAMILY_OF["OFDM"], 0.95)


@dataclass
class _Notes:
    """What measurements have shown of a signal."""

    looks: int = 0
    bare: float = 0.0  # the share of its recent windows that hold only a carrier
    ofdm: bool = False
    noise_snr: float | None = None  # set if it has proved to be noise


class Namer:
    """Looks at each signal whenever the detector hands it on."""

    def __init__(self, recognizer: "Recognizer", detector: Detector, samp_rate: float | None, crew: Crew) -> None:
        self._recognizer, self._detector, self._crew = recognizer, detector, crew
        self._views = Views(recognizer, samp_rate, crew)
        self._notes: dict[int, _Notes] = {}

    def look(self, signals: list[Signal]) -> None:
        """Add the signals' latest samples to what is known of them."""
        signals = [signal for signal in signals if not self._is_settled_noise(signal)]
        sampled = self._sample([(signal, self._zoom(signal), _FIRST_WINDOWS) for signal in signals])
        shown = [
            (signal, factor, windows) for signal, factor, windows in sampled if self._note(signal, factor, windows)
        ]
        rows = self._views.add([(signal.id, factor, windows) for signal, factor, windows in shown])
        for (signal, _, windows), evidence in zip(shown, rows, strict=True):
            self._vet(signal, windows, evidence)
        new = [signal for signal, *_ in shown if self._notes[signal.id].looks == 1]
        again = self._sample([(s, factor, _SECOND_WINDOWS) for s in new if (factor := self._second_zoom(s))])
        self._views.add([(signal.id, factor, windows) for signal, factor, windows in again])

    def name(self, signal: Signal) -> Name:
        """The best name so far; `unknown` with no confidence if the signal has had no look."""
        notes, best = self._notes.get(signal.id, _Notes()), self._views.best(signal.id)
        if notes.noise_snr is not None:
            return Name(NOISE)
        if notes.bare > 0.5 or (notes.bare and not best):
            return Name(CARRIER, notes.bare, False, FAMILY_OF[CARRIER], notes.bare)
        name = best[1] if best else Name()
        if notes.ofdm and not name.taught and name.merit < _OFDM.merit:
            return _OFDM
        return name

    def knows(self, signal: Signal) -> bool:
        return signal.id in self._notes

    def forget(self, signal: Signal) -> None:
        self._views.forget(signal.id)
        self._notes.pop(signal.id, None)

    def is_signal(self, samples: Samples, crossing: tuple[Band, ...]) -> bool:
        """Whether what passes for the noise floor is a modulation. That hides all weaker ones, so it must be sure."""
        if len(samples) < _TESTABLE:
            return False
        whole = Channel(Band(0, 1), 1)
        firsts = np.linspace(0, len(samples) - WINDOW, min(_FLOOR_WINDOWS, len(samples) // WINDOW), dtype=int)
        windows = notch(np.stack([samples[first : first + WINDOW] for first in firsts.tolist()]), whole, crossing)
        if not is_gaussian(windows):
            name = self._views.decide(self._recognizer.observe(windows).sum(axis=0, keepdims=True), 1)[0]
            if name.taught or (name.label not in (NOISE, UNKNOWN, CARRIER) and name.family_confidence > _SURE_FAMILY):
                return True
        return has_cyclic_prefix(notch(samples[np.newaxis, :_PREFIX_SAMPLES], whole, crossing)[0])

    def _is_settled_noise(self, signal: Signal) -> bool:
        notes = self._notes.get(signal.id)
        return bool(notes and notes.noise_snr is not None and (signal.snr or 0) < _RISE * notes.noise_snr)

    def _zoom(self, signal: Signal) -> int:
        """The standard zoom, or the closer one that has named the signal better."""
        standard, best = zoom_factor(signal.band.width), self._views.best(signal.id)
        return best[0] if best and best[0] == 2 * standard else standard

    def _second_zoom(self, signal: Signal) -> int | None:
        name, factor = self.name(signal), zoom_factor(signal.band.width)
        samples = (signal.stop - signal.start) // factor
        if name.label == CARRIER:  # slow keying may leave a whole window in one state
            return 4 * factor if samples > WINDOW and not self._notes[signal.id].bare else None
        if name.taught or name.label == NOISE or (name.confidence > _SETTLED and name.label != UNKNOWN):
            return None
        return 2 * factor if 2 * factor * signal.band.width < _WIDEST_FILL and samples > WINDOW else None

    def _sample(self, jobs: list[tuple[Signal, int, int]]) -> list[tuple[Signal, int, Samples]]:
        def sample(job: tuple[Signal, int, int]) -> tuple[Signal, int, Samples]:
            signal, factor, most = job
            notes = self._notes.get(signal.id)
            if notes and not signal.wide and (notes.bare > 0.5 or self._views.has(signal.id, factor)):
                most = 1 if notes.looks >= _STEADY_LOOKS and self.name(signal).confidence > _SETTLED else _LATER_WINDOWS
            return signal, factor, windows_of(signal, factor, most, self._detector)

        return [look for look in self._crew.map(sample, jobs) if len(look[2])]

    def _note(self, signal: Signal, factor: int, windows: Samples) -> bool:
        """Count the look, and say whether its windows are worth showing to the network."""
        notes, share = self._notes.setdefault(signal.id, _Notes()), 0.0
        if signal.line_share > _LEAST_LINE and signal.snr is not None and signal.snr < _WEAK_SNR:
            share = bare_share(windows, signal.band.width * factor, signal.noise)
        notes.looks += 1
        notes.bare += (share - notes.bare) / min(notes.looks, _FIRST_WINDOWS)
        return share < 1

    def _vet(self, signal: Signal, windows: Samples, rows: Floats) -> None:
        """Coloured noise and OFDM both look like many things in one window."""
        notes = self._notes[signal.id]
        if not (signal.wide or notes.looks == 1 or notes.noise_snr is not None) or notes.bare > 0.5:
            return
        was_noise, notes.noise_snr = notes.noise_snr, None
        name = best[1] if (best := self._views.best(signal.id)) else Name()
        doubtful = name.label in _NOISE_LIKE or name.merit < _SURE_FAMILY
        faint = was_noise is not None or (signal.snr is not None and signal.snr < _FAINT_SNR)
        # A receiver's flicker noise, or its own channel filter, makes a hump at 0 Hz.
        shapeless = name.family_confidence < _CERTAIN_FAMILY or (name.label in _NOISE_LIKE and not signal.start)
        hump = shapeless and abs(signal.band.center) < signal.band.width / 8
        if not (doubtful or faint or hump or signal.wide):
            return
        stretch = first_stretch(signal, _PREFIX_SAMPLES if signal.wide else _PREFIX_SAMPLES // 4, self._detector)[0]
        prefixed = has_cyclic_prefix(stretch)
        notes.ofdm |= prefixed
        if prefixed or not (faint or hump or signal.wide):
            return
        plain = is_gaussian(windows) if len(stretch) >= _TESTABLE else faint
        # By a vote: in a sum, the one window with the edge of a gain step in it would outweigh the rest.
        if plain or 2 * sum(name.label == NOISE for name in self._views.decide(rows, 1)) > len(rows):
            notes.noise_snr = was_noise or signal.snr or 0.0
            if not signal.wide:
                self._views.forget(signal.id)
