"""Deciding whether two tracks are one transmission.

A track may be a part of another (a tone of FSK, a sideband) or its shadow (a skirt, a click, an image, a harmonic).
Starting together proves nothing, since independent signals do that too; each rule asks for more.
"""

from enum import Enum

import numpy as np
from numba import njit
from scipy import ndimage

from .arrays import Floats, Indices, Mask
from .band import Band, wrap
from .grid import Grid
from .tracks import Track

_EDGE_ROWS = 2  # edges this close are simultaneous
_WEAKER = 10.0  # a shadow has at most a tenth of its source's power
_DEBRIS = 1e3  # what lies this far under a burst, and only during it, may be one of the receiver's products
_IMAGE_REJECTION = 30.0  # 15 dB: worse than any working receiver's
_SAME_POWER, _TONE_WIDTHS = 1.4, 5  # two tones of one transmitter: their ratio, and their distance in widths
_TONE_SHARE = 0.75  # of a tone's energy lies in its line
_FAINT_SNR = 4.0
_AUDIO_HZ = 5e3  # sidebands stand at most this far from their carrier with nothing between
_MIRROR_SLACK = 4  # bins, for the error in a source's centre
_NEAREST, _STRONGEST = 4, 3  # the tracks tried as relatives


class Kin(Enum):
    PART = "part"
    SHADOW = "shadow"


class Kinship:
    """Judges tracks against the latest rows of the spectrogram, `cells`, which end at row `end`."""

    def __init__(self, grid: Grid, cells: Floats, end: int, floor: Floats, clipped: bool) -> None:
        self._grid, self._cells, self._end, self._floor, self._clipped = grid, cells, end, floor, clipped

    def relative(self, track: Track, tracks: list[Track]) -> tuple[Track, Kin] | None:
        """The track that `track` belongs to, if any, and how."""
        others = [t for t in tracks if t is not track and t.start <= track.stop + _EDGE_ROWS]
        others = [t for t in others if t.stop >= track.start - _EDGE_ROWS and t.shadow_of is None]
        nearest = sorted(others, key=lambda other: -other.band.overlap(track.band))[:_NEAREST]
        strongest = sorted(others, key=lambda other: -other.power)[:_STRONGEST]
        mirrored = [other for other in others if self._is_image(track, other)]
        for other in dict.fromkeys([*mirrored, *nearest, *strongest]):
            kin = Kin.SHADOW if other in mirrored else self._judge(track, other, other in nearest)
            if kin:
                return other, kin
        return None

    def _judge(self, track: Track, other: Track, near: bool) -> Kin | None:
        gap = -track.band.overlap(other.band)
        narrower, wider = sorted((track.band.width, other.band.width))
        if track.wide != other.wide and gap < wider / 8 and wider > 3 * narrower:
            return self._judge_layers(track, other)
        within = _within(track, other)
        weaker = track.power * _WEAKER < other.power
        comparable = not weaker and other.power * _WEAKER > track.power
        if gap < -narrower / 2 and comparable and (track.resembles(other) or track.power < other.power):
            return Kin.PART
        shared_edges = self._edges(other) if within and _within(other, track) else 0
        close = gap < 2 * wider
        if near and comparable and (shared_edges >= (1 if gap < narrower / 4 else 2 if close else 3)):
            return Kin.PART
        if near and (_alternate(track, other) or (gap < _TONE_WIDTHS * wider and _relay(track, other))):
            return Kin.PART
        if not within or track.power > other.power * (_WEAKER if close else 1):
            return None
        if comparable and gap < wider and _drifts(track, other):
            return Kin.PART
        if _follows(track, other):
            return Kin.PART if gap < wider / 2 or (close and other.start > 0) else Kin.SHADOW
        doubtful = shared_edges == 2 and (self._clipped or self._is_faint(track))
        doubtful |= self._is_debris(track, other) and self._is_faint(track)
        if weaker and (gap < -narrower / 2 or doubtful or _clicks(track, other)):
            return Kin.SHADOW
        return self._judge_symmetry(track, other) if track.power * 3 < other.power else None

    def _judge_layers(self, track: Track, other: Track) -> Kin | None:
        """A peak on a pedestal: the pedestal may be the peak's splatter, or the peak a ripple of the pedestal."""
        pedestal, peak = (track, other) if track.wide else (other, track)
        if pedestal.power * 2 < peak.power:
            on = pedestal.activity > 0
            during = ndimage.maximum_filter1d(peak.activity, 3)[on].mean() if on.any() else 0
            tied = on.all() or during > 2 * peak.activity[~on].mean() or pedestal.power * 100 < during
            return Kin.SHADOW if track.wide and tied and _within(pedestal, peak) else None
        contrast = peak.density / pedestal.density
        ripple = contrast < 4 or peak.band.width * 8 > pedestal.band.width or _follows(peak, pedestal)
        together = _within(pedestal, peak) and self._edges(peak) == 2
        return Kin.PART if _within(peak, pedestal) and (ripple or together) else None

    def _judge_symmetry(self, track: Track, other: Track) -> Kin | None:
        """Sidebands and skirts come in pairs: the same level stands on the other side of their source."""
        offset = wrap(track.band.center - other.band.center)
        on = track.activity[-len(self._cells) :] > 0
        sidebands = abs(offset) * self._grid.samp_rate < _AUDIO_HZ
        # Hard keying has the widest skirts, and they fall with the square of the distance.
        skirt = other.density * (other.band.width / 2) ** 2 > track.density * offset**2
        weaker = track.power * _WEAKER < other.power
        if not on.any() or not (sidebands or weaker):
            return None
        mirror = Band(other.band.center - offset, track.band.width + _MIRROR_SLACK / self._grid.size)
        own, mirrored = (self._level(band, on) - 1 for band in (track.band, mirror))
        if not own.sum() / 3 < mirrored.sum():
            return None
        if not sidebands and mirrored.sum() < 3 * own.sum():
            close = abs(offset) < 2 * other.band.width
            if self._is_debris(track, other) or (close and self._switches_with(mirror, on, mirrored.sum())):
                return Kin.SHADOW
        if not (sidebands or skirt):
            return None
        if sidebands:
            return Kin.PART if mirrored.sum() < 3 * own.sum() or skirt else None
        between = self._level(Band(other.band.center + offset / 2, abs(offset)), on)
        attached = np.count_nonzero(between < 1 + own.mean() / 10) < len(own) / 2
        return Kin.SHADOW if attached or self._is_faint(track) else None

    def _switches_with(self, band: Band, on: Mask, level: float) -> bool:
        """Whether `band` is quiet in the rows on both sides of those that are `on`."""
        beside = ndimage.maximum_filter1d(on, 8 * _EDGE_ROWS + 1) & ~ndimage.maximum_filter1d(on, 3)
        return bool(beside.sum() > 4 * _EDGE_ROWS and (self._level(band, beside) - 1).sum() < level / 4)

    def _is_image(self, track: Track, other: Track) -> bool:
        """I/Q imbalance mirrors a signal about 0 Hz; clipping I and Q repeats it at -3 and 5 times its offset."""
        orders = ((-1, _IMAGE_REJECTION), (-3, 4.0), (5, 4.0)) if self._clipped else ((-1, _IMAGE_REJECTION),)
        for order, rejection in orders:
            if track.power * rejection < other.power and track.band.width < 2 * abs(order) * other.band.width:
                miss = abs(wrap(track.band.center - order * other.band.center))
                if miss < abs(order) * other.band.width / 2:
                    return _within(track, other)
        return False

    def _edges(self, track: Track) -> int:
        """How many of its beginning and its end have been seen."""
        return (track.start > _EDGE_ROWS) + (track.stop < self._end - _EDGE_ROWS)

    def _is_debris(self, track: Track, other: Track) -> bool:
        return track.power * _DEBRIS < other.power and self._edges(other) > 0

    def _is_faint(self, track: Track) -> bool:
        return bool(track.power < _FAINT_SNR * self._floor[track.band.bins(self._grid.size)].sum())

    def _level(self, band: Band, rows: Mask) -> Floats:
        bins = band.bins(self._grid.size)
        return _mean_of(self._cells, rows, bins) / self._floor[bins]


@njit(cache=True, nogil=True)
def _mean_of(cells: Floats, rows: Mask, bins: Indices) -> Floats:
    """`cells[rows][:, bins].mean(axis=0)`, which would copy whole rows."""
    total = np.zeros(len(bins), np.float32)
    for row in range(len(cells)):
        for k in range(len(bins) if rows[row] else 0):
            total[k] += cells[row, bins[k]]
    return total / np.float32(rows.sum())


def _within(track: Track, other: Track) -> bool:
    """Nearly all of `track`, which may have frayed ends, lies between the ends of `other`."""
    early, late = other.start - track.start - _EDGE_ROWS, track.stop - other.stop - _EDGE_ROWS
    return max(early, 0) + max(late, 0) <= (track.stop - track.start) / 25


def _alternate(a: Track, b: Track) -> bool:
    """One loses power as the other gains it, again and again: a constant envelope is moving between them."""
    if abs(a.start - b.start) > max(2 * _EDGE_ROWS, min(a.stop - a.start, b.stop - b.start) / 3):
        return False  # an overloaded receiver mutes its spurs during each pulse, but those were there before
    either = a.activity + b.activity > (a.power + b.power) / 4
    steps = either[1:] & either[:-1]
    handovers = np.count_nonzero(np.diff(a.activity > b.activity) & steps)
    if handovers >= 3 and np.minimum(a.activity, b.activity).sum() < (a.activity + b.activity).sum() / 20:
        return True
    if steps.sum() < 12:
        return False
    x, y = (np.diff(track.activity)[steps] / (a.power + b.power) for track in (a, b))
    usual = np.argsort(x * y)[3:]  # one hand-over from a signal to another must not decide it
    x, y = x[usual], y[usual]
    return bool(x @ y < -max(0.3, 4 / np.sqrt(len(x) + 12)) * (x @ x + y @ y) / 2)


def _relay(a: Track, b: Track) -> bool:
    """One line takes over from another of the same power, without a gap: FSK that has hardly changed tone yet."""
    if max(a.power, b.power) > _SAME_POWER * min(a.power, b.power):
        return False
    if ((a.activity > a.power * 0.8) & (b.activity > b.power * 0.8)).any():
        return False
    either = a.activity + b.activity > 0
    handover = (np.diff(a.activity > b.activity) & either[1:] & either[:-1]).any()
    return bool(handover) and min(a.occupancy.line_share, b.occupancy.line_share) > _TONE_SHARE


def _drifts(track: Track, other: Track) -> bool:
    """`other` falls silent as `track` begins: a remote's oscillator has moved during a long pulse."""
    on = np.flatnonzero(track.activity > track.power / 3)
    if len(on) < 3 or not other.activity[max(on[0] - 1, 0) : on[0] + 1].any():
        return False
    return bool(np.median(other.activity[on]) < other.power / 10)


def _follows(track: Track, other: Track) -> bool:
    """`track` falls silent in each of several pauses of `other`."""
    on = track.activity.nonzero()[0]
    if len(on) < 3:
        return False
    ours, theirs = track.activity[on[0] : on[-1] + 1], other.activity[on[0] : on[-1] + 1]
    pauses = theirs < other.power / 10
    if np.count_nonzero(pauses[1:] != pauses[:-1]) < 4:
        return False
    return bool(ours[pauses].mean() < ours[~pauses].mean() / 4)


def _clicks(track: Track, other: Track) -> bool:
    """`track` is heard only where `other` switches on or off."""
    switching = ndimage.maximum_filter1d(other.activity, 5) > 4 * ndimage.minimum_filter1d(other.activity, 5)
    on = track.activity.nonzero()[0]
    # Under a source that switches all the time, a signal that is on all the time is not its clicks.
    sparse = len(on) <= 2 * _EDGE_ROWS or len(on) < 0.8 * (on[-1] + 1 - on[0])
    return bool(sparse and track.activity @ switching > 0.8 * track.activity.sum())
