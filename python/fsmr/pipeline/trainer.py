"""Teaching from a running stream, or from bursts."""

from dataclasses import dataclass

import numpy as np

from ..dsp.arrays import Samples
from ..dsp.band import band_between
from ..dsp.windows import WINDOW
from ..errors import FsmrError
from ..labels import CARRIER
from ..recognition.audit import Audit
from ..recognition.backbone import Backbone
from ..recognition.clips import Zoom, clip_lesson
from ..recognition.examples import Example, check_label
from ..recognition.heads import check_head
from ..recognition.lessons import examples_from, find_lesson
from ..recognition.library import Library
from ..tuning import Tuning

STEP_S = 0.25  # how often the stream is searched
FEWEST_STEP, MOST_STEP = 8 * WINDOW, 1 << 21  # samples; the second bounds memory and the time of one search
UNKNOWN_RATE_STEP = 1 << 17
MOST_STEPS = 4  # a signal that goes on is cut off here
_LEAD_IN = 8  # this part of a quiet step is searched again, for a signal that had only just begun


@dataclass(frozen=True)
class Request:
    """Teach the next signal as `label`. The edges narrow the search, as `band_between` reads them."""

    label: str
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        check_label(self.label)

    def covers(self, *places: float | None) -> bool:
        """Whether the band holds one of these ways to give a burst's frequency. With nothing to go by, it does."""
        known = [place for place in places if place is not None]
        return self.low is None or self.high is None or not known or any(self.low <= f <= self.high for f in known)


@dataclass(frozen=True)
class Report:
    """What the trainer did."""

    action: str  # waiting, stored, forgot or refused
    label: str
    examples: int = 0  # how many were new, or were forgotten
    frequency: float | None = None
    bandwidth: float | None = None  # in hertz, or in cycles a sample if the rate is unknown
    lookalike: str | None = None  # the label that is hardest to tell from this one
    reason: str | None = None  # for a refusal


class Trainer:
    """Waits for a request, then stores the next signal. Trouble with the library is reported, not raised."""

    def __init__(self, library: Library, backbone: Backbone, head: str = "knn") -> None:
        check_head(head, backbone)
        self._library, self._backbone, self._head = library, backbone, head
        self._tuning = Tuning()
        self._request: Request | None = None
        self._held: list[Samples] = []
        self._steps = 0  # that were held at the last search

    @property
    def waiting(self) -> bool:
        return self._request is not None

    def teach(self, request: Request) -> list[Report]:
        """Start waiting for a signal. This replaces a request that is still waiting."""
        reports = self._give_up("another request replaced it") if self._request != request else []
        self._request, self._held, self._steps = request, [], 0
        return [*reports, Report("waiting", request.label)]

    def forget(self, label: str) -> list[Report]:
        """Delete a label, and stop waiting for it."""
        reports = self._give_up("it was forgotten") if self._request and self._request.label == label else []
        try:
            return [*reports, Report("forgot", label, self._library.forget(label))]
        except FsmrError as error:
            return reports or [Report("refused", label, reason=str(error))]

    def burst(
        self, samples: Samples, tuning: Tuning, label: str | None, offset: float | None = None, zoom: Zoom | None = None
    ) -> list[Report]:
        """Store a burst under its own label or, without one, under that of a waiting request that covers it.

        For a monitor's clip, `offset` is where it was found, from the receiver's centre, and `zoom` how it was cut.
        """
        request = self._request if label is None else Request(label)
        if request is None:
            return []
        found = request.label, samples, tuning, tuning.file or "a PDU"
        try:
            lesson = zoom and clip_lesson(*found, zoom)
            examples = lesson.examples if lesson else examples_from(*found)
        except FsmrError as error:
            return [Report("refused", request.label, reason=str(error))]
        if label is None:
            if not request.covers(examples[0].entry.frequency, offset):
                return []
            self._request = None
        return self._store(examples)

    def retune(self, tuning: Tuning) -> list[Report]:
        reports = self._search(last=True)
        self._tuning = tuning
        return reports

    def feed(self, samples: Samples) -> list[Report]:
        rate, reports = self._tuning.samp_rate, []
        step = int(np.clip(rate * STEP_S, FEWEST_STEP, MOST_STEP)) if rate else UNKNOWN_RATE_STEP
        while self._request and len(samples):
            room = (self._steps + 1) * step - sum(map(len, self._held))
            self._held.append(samples[:room].copy())
            if len(samples) >= room:
                self._steps += 1
                reports += self._search(last=False)
            samples = samples[room:]
        return reports

    def finish(self) -> list[Report]:
        return self._search(last=True) + self._give_up("the stream ended with no signal; teach again while it is on")

    def _search(self, last: bool) -> list[Report]:
        """Store the signal in what is held, unless more of it is to come. Otherwise keep what may yet be needed."""
        request, held, steps = self._request, self._held, self._steps
        self._held, self._steps = [], 0
        if request is None or not held:
            return []
        samples = np.concatenate(held)
        band = band_between(request.low, request.high, self._tuning)
        if band is None:
            return self._give_up("its band lies outside the stream; retune, or name a band inside it")
        within = band if band.width < 1 else None
        lesson = find_lesson(request.label, samples, self._tuning, self._tuning.file or "a live stream", within)
        step = len(samples) // max(steps, 1)
        # A carrier that is on throughout is a spur, and not what the operator is waiting for.
        spur = lesson and lesson.modulation == CARRIER and len(lesson.burst) > 0.9 * len(samples)
        if lesson and not spur and (last or steps >= MOST_STEPS or lesson.burst.stop < len(samples) - step // 2):
            self._request = None
            return self._store(lesson.examples)
        if not last:
            self._held, self._steps = (
                ([samples], steps) if lesson and not spur else ([samples[-step // _LEAD_IN :].copy()], 0)
            )
        return []

    def _store(self, examples: list[Example]) -> list[Report]:
        entry = examples[0].entry
        try:
            added = self._library.store(examples)
        except FsmrError as error:
            return [Report("refused", entry.label, reason=str(error))]
        try:
            lookalikes = Audit(self._library, self._backbone, self._head).lookalikes(entry.label)
        except (FsmrError, KeyError):  # another process changed the library meanwhile; the examples did go in
            lookalikes = []
        lookalike = next(iter(lookalikes), None)
        return [Report("stored", entry.label, len(added), entry.frequency, entry.reported_bandwidth, lookalike)]

    def _give_up(self, reason: str) -> list[Report]:
        request, self._request, self._held, self._steps = self._request, None, [], 0
        return [Report("refused", request.label, reason=reason)] if request else []
