"""Cheap measurements of raw samples, and the findings that hold them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...dsp.arrays import Samples
from ...dsp.band import Band
from ...dsp.levels import is_clipped
from ...dsp.occupancy import Occupancy
from ...dsp.spectrogram import spectrogram
from ...dsp.windows import WINDOW, spread
from ...labels import NOISE
from ..stamper import Finding

if TYPE_CHECKING:
    from ...recognition.recognizer import Result

WHOLE_BAND = Band(0.0, 1.0)
_GLANCE_WINDOWS, _GLANCE_BINS = 6, 128
_FLAT = 3.0  # a spectrum whose peak is within this ratio of its floor fills the band
_DEVIATIONS = 5.0  # of the noise; lower bins would pass for the sidebands of a narrow signal
_FLOOR_BIAS = 1.3  # the mean of the noise over the low bin that stands for it


@dataclass(frozen=True)
class Measures:
    """What is known of a signal apart from its name."""

    band: Band = WHOLE_BAND
    snr: float | None = None
    clipped: bool = False


def glance(windows: Samples) -> Measures:
    """Measure whatever a few of these windows hold, as one signal."""
    samples = a_few(windows, _GLANCE_WINDOWS).ravel()
    frames = 2 * len(samples) // _GLANCE_BINS - 1
    spectrum = spectrogram(samples, _GLANCE_BINS, frames)[0].astype(float)
    floor = _FLOOR_BIAS * np.sort(spectrum)[_GLANCE_BINS // 8]
    if not spectrum.max() > _FLAT * floor:
        return Measures(clipped=is_clipped(samples))
    excess, seam = (spectrum - floor) * (spectrum > floor * (1 + _DEVIATIONS / frames**0.5)), int(spectrum.argmin())
    occupancy = Occupancy(_GLANCE_BINS, seam, np.concatenate([excess[seam:], excess[:seam]]))
    snr = occupancy.total / (floor * occupancy.band.width * _GLANCE_BINS) if floor else None
    return Measures(occupancy.band, snr, is_clipped(samples))


def a_few(windows: Samples, most: int) -> Samples:
    """At most `most` of the windows, evenly spaced."""
    return windows[spread(range(len(windows)), most)]


def mean_power(samples: Samples) -> float:
    pairs = samples.view(np.float32)
    return float(pairs @ pairs) / len(samples)


def found(result: "Result", row: int, start: int, count: int, power: float, measures: Measures) -> Finding:
    """One row of the recognizer's answer, for `count` samples from `start` on."""
    return Finding(
        label=result.labels[row],
        confidence=float(result.confidence[row]),
        taught=result.taught[row],
        family=result.families[row],
        family_confidence=float(result.family_confidence[row]),
        start=start,
        count=count,
        center=measures.band.center,
        width=measures.band.width,
        power=power,
        snr=measures.snr,
        clipped=measures.clipped,
    )


def found_noise(samples: Samples, start: int, confidence: float) -> Finding:
    """These samples, which begin at `start`, hold no signal."""
    return Finding(
        label=NOISE,
        confidence=float(confidence),
        taught=False,
        family=None,
        family_confidence=float(confidence),
        start=start,
        count=len(samples),
        center=WHOLE_BAND.center,
        width=WHOLE_BAND.width,
        power=mean_power(samples),
        snr=None,
        clipped=is_clipped(samples[len(samples) // 2 :][:WINDOW]),
    )
