"""Finding what to teach in raw samples: a few clean stretches of the strongest signal."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..dsp.arrays import Samples
from ..dsp.band import Band, wrap, zoom_factor
from ..dsp.detection import find_signals
from ..dsp.extraction import extract
from ..dsp.levels import is_clipped, repair
from ..dsp.signals import Signal, channel_for
from ..dsp.spectrogram import spectrogram
from ..dsp.windows import WINDOW, cut, spread
from ..errors import FsmrError
from ..labels import CARRIER, NOISE
from ..tuning import Tuning
from .examples import Example, check_label, check_rate, make_example

MOST_STRETCHES = 5
STRETCH_WINDOWS = 6  # at the standard zoom: enough to pool, and to fill a window two zooms further in
_CANDIDATES = 12  # stretches that are examined; the unclean ones drop out
_MOST_TRIED = 8  # signals that are examined, in order of energy, for one that is neither noise nor a bare carrier
_HEADROOM = 2  # the stored rate over the standard one, so that a receiver that zooms less finds the example too
_KIN_POWER, _KIN_WIDTH = 4.0, 2.0  # other bursts of the same transmitter lie within these factors of the strongest
_FAINT = 1e-2  # 20 dB: what is this much weaker than a carrier is that carrier's spur, and not the lesson
_BAND_BINS = 128


@dataclass(frozen=True)
class Lesson:
    """The examples that were cut from one signal."""

    examples: list[Example]
    modulation: str  # the nearest built-in label
    burst: range = range(0)  # the samples of its strongest burst
    energy: float = 0.0  # of that burst
    clipped: bool = False

    @property
    def merit(self) -> float:
        """The energy, counting a bare carrier's for little: most are a receiver's spurs."""
        return self.energy * (_FAINT if self.modulation == CARRIER else 1)


def examples_from(label: str, samples: ArrayLike, tuning: Tuning, origin: str | None = None) -> list[Example]:
    """Up to a window as one example, as given; from longer input, the stretches of its strongest signal."""
    check_label(label)
    check_rate(tuning.samp_rate)
    array = np.asarray(samples)
    if array.ndim != 1 or not array.size or not np.iscomplexobj(array):
        raise FsmrError(f"samples for {label!r}: got {array.dtype} of shape {array.shape}; give 1-D complex samples")
    if len(array) > WINDOW:
        lesson = find_lesson(label, array, tuning, origin)
        if lesson is None:
            raise FsmrError(f"samples for {label!r}: there is only noise in them; give samples that hold the signal")
        return lesson.examples
    array = array.astype(np.complex64)
    if not (np.isfinite(array).all() and array.any()):
        raise FsmrError(f"samples for {label!r}: they are all zero, or not all finite; give samples of the signal")
    return [make_example(label, array, tuning, _rough_band(array), 1, origin)]


def find_lesson(
    label: str, samples: Samples, tuning: Tuning, origin: str | None = None, within: Band | None = None
) -> Lesson | None:
    """A lesson on the strongest signal, or the strongest whose centre is `within`. None if all is noise."""
    check_label(label)
    samples = samples.astype(np.complex64)
    repair(samples)
    signals = find_signals(samples, tuning.samp_rate)
    lessons: list[Lesson] = []
    tried: list[Signal] = []
    for signal in signals:
        if len(tried) == _MOST_TRIED or any(lesson.merit >= signal.energy for lesson in lessons):
            break
        inside = within is None or within.overlap(Band(signal.band.center, 0)) >= 0
        if inside and not any(_is_kin(signal, other) for other in tried):
            tried.append(signal)
            lessons += lessons_on(signal, signals, label, samples, tuning, origin)
    if all(lesson.modulation == CARRIER for lesson in lessons):
        whole = filling(within or Band(0, 1), samples)
        if whole.power > 2 * sum(lesson.energy for lesson in lessons) / len(samples):  # or it is only those carriers
            lessons += lessons_on(whole, [whole], label, samples, tuning, origin)
    return max(lessons, key=lambda lesson: lesson.merit, default=None)


def filling(band: Band, samples: Samples) -> Signal:
    """A signal that fills the band has no floor to stand above, and only the network can tell it from noise."""
    probe = extract(samples, band, 1, 0, min(len(samples), STRETCH_WINDOWS * WINDOW))
    return Signal(
        id=0,
        final=True,
        start=0,
        stop=len(samples),
        band=band,
        channel=band,
        power=float(np.mean(np.abs(probe) ** 2)),
        snr=None,
        clipped=is_clipped(samples[: STRETCH_WINDOWS * WINDOW]),
        wide=True,
        spike=True,  # a line that the detector passed over can only be that
        moments=np.empty(0, np.int64),
        crossing=(),
    )


def lessons_on(
    signal: Signal, signals: list[Signal], label: str, samples: Samples, tuning: Tuning, origin: str | None
) -> list[Lesson]:
    """One lesson on the signal and its transmitter's other bursts, or none if it proves to be noise."""
    standard = zoom_factor(signal.band.width)
    zoom = max(1, standard // _HEADROOM)
    bursts = sorted((other for other in signals if _is_kin(other, signal)), key=lambda burst: burst.start)
    spans = spread([span for burst in bursts for span in _spans(burst, standard)], _CANDIDATES)
    names = built_in_names([extract(samples, burst.channel, standard, burst.start, burst.stop) for burst in spans])
    heard = Counter(name for name in names if name[0] != NOISE)
    if not heard or (signal.wide and 2 * heard.total() < len(names)):
        return []
    # A pause in speech is a bare carrier, and a collision is of another family: neither is a clean example.
    modulation, family = max(heard, key=lambda name: (name[0] != CARRIER, heard[name]))
    if signal.spike and modulation == CARRIER:
        return []
    clean = [span for span, name in zip(spans, names, strict=True) if name[0] != NOISE and name[1] == family]
    examples = []
    for span in spread([span for span in clean if not span.clipped] or clean, MOST_STRETCHES):
        stored = extract(samples, _passband(span, signals, signal), zoom, span.start, span.stop)
        band = Band(wrap(span.band.center - span.channel.center) * zoom, min(1.0, signal.band.width * zoom))
        examples.append(make_example(label, stored, _zoomed(tuning, span.channel.center, zoom), band, zoom, origin))
    lesson = examples[0].entry.digest
    examples = [replace(example, entry=replace(example.entry, lesson=lesson)) for example in examples]
    return [Lesson(examples, modulation, range(signal.start, signal.stop), signal.energy, signal.clipped)]


def _spans(burst: Signal, zoom: int) -> list[Signal]:
    """A burst in equal stretches."""
    count = -(-(burst.stop - burst.start) // (STRETCH_WINDOWS * WINDOW * zoom))
    edges = np.linspace(burst.start, burst.stop, count + 1).astype(int).tolist()
    return [replace(burst, start=edges[i], stop=edges[i + 1]) for i in spread(range(count), _CANDIDATES)]


def _passband(span: Signal, signals: list[Signal], taught: Signal) -> Band:
    """More than the channel where there is room, to keep the skirts that a stronger reception would show."""
    if span.channel.width < channel_for(span.band, []).width:
        return span.channel
    meanwhile = (other for other in signals if other.start < span.stop and span.start < other.stop)
    return channel_for(span.channel, [other.band for other in meanwhile if not _is_kin(other, taught)])


def built_in_names(stretches: list[Samples]) -> list[tuple[str, str | None]]:
    """The built-in label and family of each stretch. Always the shipped backbone's, which knows what noise is."""
    from .recognizer import Recognizer  # which itself needs the library, and the library this module

    recognizer = Recognizer()
    result = recognizer.decide(np.array([recognizer.observe(cut(stretch)).sum(axis=0) for stretch in stretches]))
    return list(zip(result.labels.tolist(), result.families.tolist(), strict=True))


def _zoomed(tuning: Tuning, center: float, zoom: int) -> Tuning:
    if tuning.samp_rate is None:
        return Tuning()
    on_air = None if tuning.center_freq is None else tuning.center_freq + wrap(center) * tuning.samp_rate
    return Tuning(samp_rate=tuning.samp_rate / zoom, center_freq=on_air)


def _rough_band(window: Samples) -> Band:
    """The bins that stand 5 dB above the floor and within 20 dB of the peak; all, if the spectrum is flat."""
    if len(window) >= _BAND_BINS:
        spectrum = spectrogram(window / np.abs(window).max(), _BAND_BINS).mean(axis=0)
        held = np.flatnonzero(spectrum > max(3 * np.sort(spectrum)[_BAND_BINS // 4], _FAINT * spectrum.max()))
        if len(held) > 1:
            turn = np.sum(spectrum[held] * np.exp(2j * np.pi * (held / _BAND_BINS - 0.5)))
            return Band(float(np.angle(turn)) / (2 * np.pi), len(held) / _BAND_BINS)
    return Band(0, 1)


def _is_kin(one: Signal, other: Signal) -> bool:
    """Whether two bursts seem to come from one transmitter."""
    narrow, wide = sorted((one.band.width, other.band.width))
    weak, strong = sorted((one.power, other.power))
    return one.band.overlap(other.band) >= narrow / 2 and wide <= _KIN_WIDTH * narrow and strong <= _KIN_POWER * weak
