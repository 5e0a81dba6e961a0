"""Staying on a signal that needs no zoom. All its windows go through the network, so the search must be spared."""

from dataclasses import dataclass

from ...dsp.arrays import Samples
from ...dsp.band import zoom_factor
from ...dsp.windows import cut
from ..stamper import Finding
from .findings import WHOLE_BAND, a_few, glance, mean_power
from .sighting import Sighting

_MOST_FRAMES = 64  # between two searches
_FADE = 6.0  # a signal that loses this ratio of its power has ended, and what is left may be filtered noise
_WINDOWS = 4  # that are looked at, in the last quarter of a frame


@dataclass(frozen=True)
class Lock:
    power: float
    offset: complex
    frames: int

    def holds(self, samples: Samples) -> bool:
        """Whether a wide signal is still on at the end of these samples."""
        windows = cut(samples)
        windows = a_few(windows[-max(1, len(windows) // 4) :], _WINDOWS)
        if not mean_power(windows.ravel()) * _FADE > self.power:
            return False
        band = glance(windows).band
        return band != WHOLE_BAND and zoom_factor(band.width) == 1


def lock_on(finding: Finding, sighting: Sighting, earlier: Lock | None) -> Lock | None:
    """A lock on the signal at the end of a frame, if it is wide and alone."""
    frames = earlier.frames + 1 if earlier else 0
    if finding.family is None or zoom_factor(finding.width) > 1 or sighting.others or frames == _MOST_FRAMES:
        return None
    return Lock(finding.power, sighting.offset, frames)
