"""A stretch of samples that is analysed together, and quick questions to the network about it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ...dsp.arrays import Samples
from ...dsp.levels import dc_offset
from ...dsp.windows import WINDOW, cut
from ..routing import Answer
from .findings import a_few
from .sighting import Sighting

if TYPE_CHECKING:
    from ...recognition.recognizer import Recognizer

PROBES = 6  # windows a question
_OFFSET_WINDOWS = 32  # from which the DC offset is measured


@dataclass(frozen=True)
class Frame:
    recognizer: "Recognizer"
    samples: Samples
    samp_rate: float | None

    @cached_property
    def offset(self) -> complex:
        return dc_offset(a_few(cut(self.samples), _OFFSET_WINDOWS).ravel(), WINDOW)

    def probes(self, sighting: Sighting) -> Samples:
        """A few zoomed windows."""
        return a_few(cut(sighting.zoomed(self.samples, sighting.zoom)[1]), PROBES)

    def ask(self, windows: Samples, zoom: int) -> Answer:
        """The pooled answer for a few of these windows."""
        evidence = self.recognizer.observe(a_few(windows, PROBES)).sum(axis=0, keepdims=True)
        result = self.recognizer.decide(evidence, self.samp_rate and self.samp_rate / zoom, zoom)
        return Answer(result.labels[0], result.confidence[0], result.families[0], result.family_confidence[0])
