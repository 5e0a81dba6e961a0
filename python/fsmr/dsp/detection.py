"""Finding the transmissions in a stream, a slice at a time."""

import itertools
import math
from collections import deque
from collections.abc import Callable

import numpy as np

from .arrays import Mask, Samples
from .band import Band
from .cells import Cells
from .floor import Floor
from .grid import Grid
from .kinship import Kin, Kinship
from .measuring import Gauge
from .segments import Segment, find_segments
from .signals import Signal
from .slices import MEMORY_SLICES, Slice, Slicer
from .tracks import Track, associate

MAX_TRACKS = 512  # open at once; further signals wait for room
_LOOK_S, _LOOK_SLICES = 0.25, 2.5  # an open signal is handed on when this much of it is new

# Asked whether the floor of these samples, under these narrow signals, is itself a signal.
FloorJudge = Callable[[Samples, tuple[Band, ...]], bool]


class Detector:
    """Follows the signals through each slice that `slicer` gives.

    The samples of every signal that `step` or `finish` returns are in `samples` until the slicer's next cut.
    """

    def __init__(self, slicer: Slicer) -> None:
        self._slicer, self.samples = slicer, slicer.samples
        self._floor = Floor(slicer.grid.size)
        self._tracks: list[Track] = []
        self._ids = itertools.count()
        self._dc, self._dead = 0j, False
        self._offset_powers: deque[float] = deque(maxlen=2 * MEMORY_SLICES)
        self.clipped = False  # in the latest slice

    @property
    def grid(self) -> Grid:
        return self._slicer.grid

    @property
    def noise(self) -> float | None:
        """The floor's power across the band; None before there is one."""
        power = 0.0 if self._dead else float(self._floor.level.sum())
        return power if power < math.inf else None

    def step(self, latest: Slice, judge: FloorJudge | None = None) -> list[Signal]:
        """Returns the signals that have ended, and open ones with enough that is new."""
        self._analyse(latest, judge)
        return self._hand_on(ended=False)

    def skip(self) -> None:
        """Pass over a slice. Open signals are taken to go on."""
        self._advance(self.grid.rows)
        for track in self._tracks:
            track.heard += self.grid.rows

    def finish(self, judge: FloorJudge | None = None) -> list[Signal]:
        """End the stream, and every open signal."""
        for latest in self._slicer.rest():
            self._analyse(latest, judge)
        return self._hand_on(ended=True)

    def dismiss(self, signal: Signal) -> None:
        """A wide signal has proved to be noise: make it the floor."""
        self._tracks = [track for track in self._tracks if track.id != signal.id]
        if not signal.final:
            self._floor.relearn()

    def _analyse(self, latest: Slice, judge: FloorJudge | None) -> None:
        cells, self._dc, self._dead, self.clipped = latest.cells, latest.offset, latest.dead, latest.clipped
        if latest.row == 0:  # only now is the grid settled
            self._floor = Floor(cells.size)
        if latest.whole:
            self._offset_powers.append(abs(self._dc) ** 2)
            self._floor.update(cells, self._bins_of(self._tracks), latest.step)
        if latest.gap_power is not None:
            self._floor.bound(latest.gap_power)
        segments = self._segment(cells)
        if latest.gap_power is not None and judge and self._floor_is_signal(segments, latest, judge):
            self._floor.undercut()
            segments = self._segment(cells)
        self._advance(cells.rows)
        pieces = [Track(segment, latest.row, self._slicer.power.keep) for segment in segments]
        new = associate(self._tracks, pieces, self.grid.hang_rows, slack=1 / cells.size)
        self._tracks += new[: MAX_TRACKS - len(self._tracks)]

    def _advance(self, rows: int) -> None:
        """After skipped slices, a new signal may have left no samples by which to judge it."""
        for track in self._tracks:
            track.advance(rows)
        self._tracks = [track for track in self._tracks if not track.young or track.activity.any()]

    def _bins_of(self, tracks: list[Track]) -> Mask:
        occupied = np.zeros(self.grid.size, bool)
        for track in tracks:
            for part in (slice(None),) if track.wide else track.band.slices(self.grid.size):
                occupied[part] = True
        return occupied

    def _segment(self, cells: Cells) -> list[Segment]:
        proven = sorted((t for t in self._tracks if t.id is not None and not t.wide), key=lambda t: t.band.center)
        gaps = [(a.band.high, b.band.low) for a, b in itertools.pairwise(proven) if a.band.high < b.band.low]
        fences = [int(((low + high) / 2 + 0.5) * self.grid.size) for low, high in gaps]
        return find_segments(cells, self._floor, self._bins_of(proven), fences)

    def _floor_is_signal(self, segments: list[Segment], latest: Slice, judge: FloorJudge) -> bool:
        floor = latest.cells.rows * float(self._floor.level.sum())
        if any(segment.wide and segment.occupancy.total > floor for segment in segments):
            return False
        peaks = [segment.occupancy for segment in segments if not segment.wide]
        if sum(peak.total for peak in peaks) > 3 * floor:
            return False  # it is their skirts, or not worth the doubt
        crossing = tuple(peak.band for peak in peaks if peak.total > floor / 100)
        return judge(latest.samples - np.complex64(self._dc), crossing)

    def _hand_on(self, ended: bool) -> list[Signal]:
        end, grid = self._slicer.power.end, self.grid
        patience = min(_LOOK_S * grid.samp_rate / grid.size, _LOOK_SLICES * grid.rows)

        def over(track: Track) -> bool:
            return ended or end - track.heard >= grid.hang_rows

        def due(track: Track) -> bool:
            return track.shadow_of is None and (over(track) or end - track.seen >= patience)

        gauge = Gauge(
            grid=grid,
            samples=self.samples,
            end=end,
            ended=ended,
            floor=self._floor,
            offset=self._dc,
            most_offset=max(self._offset_powers, default=0.0),
            loud_until=self._slicer.loud_until,
        )
        while trials := [track for track in self._tracks if track.young and due(track)]:
            self._find_relatives(trials, gauge)
        signals = []
        for track in filter(due, self._tracks):
            signals.append(gauge.signal(track, self._tracks, over(track)))
            track.seen, track.clipped = end, signals[-1].clipped
        self._tracks = [track for track in self._tracks if not over(track)]
        self._tracks = [track for track in self._tracks if not track.outlives_its_source(self._tracks)]
        return signals

    def _find_relatives(self, trials: list[Track], gauge: Gauge) -> None:
        power = self._slicer.power
        clipped = gauge.is_clipped(gauge.moments(max(self._tracks, key=lambda track: track.power), power.start))
        kinship = Kinship(self.grid, power.since(power.start), power.end, self._floor.level, clipped)
        alone, grown = [], []
        for track in sorted(trials, key=lambda track: track.energy):
            match kinship.relative(track, self._tracks):
                case None:
                    alone.append(track)
                case other, Kin.SHADOW:
                    track.shadow_of = other
                case other, Kin.PART:
                    other.absorb(track)
                    grown.append(other)
                    self._tracks.remove(track)
                    for shadow in self._tracks:
                        shadow.shadow_of = other if shadow.shadow_of is track else shadow.shadow_of
        for track in alone:  # one that lies between two tones is tried again, now that they are one signal
            if track.young and not any(other is not track and other.band.overlap(track.band) > 0 for other in grown):
                track.id = next(self._ids)


def find_signals(samples: Samples, samp_rate: float | None = None) -> list[Signal]:
    """Every transmission that stands above the noise floor, the one with most energy first.

    A signal that fills the band from start to end is its own floor: only a network can tell it from noise.
    """
    slicer = Slicer(samp_rate)
    detector = Detector(slicer)
    ended: list[Signal] = []
    while len(samples):
        samples = samples[slicer.fill(samples) :]
        for latest in filter(None, slicer.cut() if slicer.full else ()):
            ended += [signal for signal in detector.step(latest) if signal.final]
    return sorted(ended + detector.finish(), key=lambda signal: -signal.energy)
