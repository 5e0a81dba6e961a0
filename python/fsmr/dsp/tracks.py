"""Following a transmission from slice to slice."""

import numpy as np

from .arrays import Floats
from .segments import Segment

_FORGETTING = 0.95  # a slice: the band follows a drifting signal within a few seconds
# A piece belongs to another transmitter if it differs this much in both width and power, or this much in power alone.
_UNLIKE_WIDTH, _UNLIKE_POWER, _FOREIGN_POWER = 3.0, 4.0, 300.0


class Track:
    """What is known of one transmission. Times are in rows."""

    def __init__(self, segment: Segment, row: int, memory: int) -> None:
        """Begin with a piece of the slice that starts at `row`, and remember `memory` rows of activity."""
        on = segment.activity.nonzero()[0]
        self.start, self.stop = row + int(on[0]), row + int(on[-1]) + 1
        self.heard = self.stop  # later than `stop` while a stronger signal may be hiding it
        self.occupancy, self.band = segment.occupancy, segment.occupancy.band
        self.energy = segment.occupancy.total
        self.wide = segment.wide
        self.activity: Floats = np.zeros(memory, np.float32)  # power in the latest rows
        self.activity[-len(segment.activity) :] = segment.activity
        self.power = segment.power  # lately, while on
        self.clipped = False
        self.id: int | None = None  # given once it has proved to be a signal of its own
        self.shadow_of: Track | None = None
        self.seen = self.start  # rows before this have been handed on

    @property
    def density(self) -> float:
        return self.power / self.band.width

    @property
    def young(self) -> bool:
        return self.id is None and self.shadow_of is None

    def advance(self, rows: int) -> None:
        """Move on to a new slice."""
        self.activity = np.concatenate([self.activity[rows:], np.zeros(rows, np.float32)])

    def absorb(self, other: "Track") -> None:
        """Take in another part of the same transmission, or its continuation."""
        if self.young:
            self.start = self.seen = min(self.start, other.start)
        mine = self.occupancy.scaled(_FORGETTING) if other.start >= self.stop else self.occupancy
        self.wide = self.wide or other.wide
        self.occupancy = mine + other.occupancy
        self.band = self.occupancy.band
        self.energy += other.energy
        self.stop, self.heard = max(self.stop, other.stop), max(self.heard, other.heard)
        self.activity += other.activity
        self.power = float(self.activity.sum()) / np.count_nonzero(self.activity)

    def outlives_its_source(self, tracks: list["Track"]) -> bool:
        """Then it was no shadow after all, and must be found afresh."""
        return self.shadow_of is not None and self.shadow_of not in tracks

    def hides(self, other: "Track") -> bool:
        return self.density > other.density / 2 and self.band.overlap(other.band) > other.band.width / 2

    def resembles(self, other: "Track") -> bool:
        widths, powers = _ratio(self.band.width, other.band.width), _ratio(self.power, other.power)
        if self.shadow_of and not self.wide and other.density > _UNLIKE_POWER * self.density:
            return False  # a signal that begins on another's skirt must be judged for itself
        if widths > _UNLIKE_WIDTH:
            return powers < _UNLIKE_POWER and self.wide == other.wide
        return powers < _FOREIGN_POWER


def associate(tracks: list[Track], pieces: list[Track], hang: int, slack: float) -> list[Track]:
    """Add a slice's pieces to the tracks that they continue, and return those that begin something new.

    A piece continues a track that it resembles, follows within `hang` rows and comes within `slack` of in frequency.
    """
    if not tracks or not pieces:
        return pieces
    ours, theirs = (np.array([(t.band.center, t.band.width) for t in group]).T for group in (tracks, pieces))
    apart = abs((theirs[0, :, np.newaxis] - ours[0] + 0.5) % 1 - 0.5)
    reach = (theirs[1, :, np.newaxis] + ours[1]) / 2
    likeness = (reach + slack - apart) / (reach + apart + abs(theirs[1, :, np.newaxis] - ours[1]))
    # A piece that only touches a track is a neighbour, if another piece continues that track better.
    touching = reach - apart < np.minimum(theirs[1, :, np.newaxis], ours[1]) / 4
    likeness[touching & (likeness < likeness.max(axis=0))] = 0
    new, matches = [], []
    for piece, row in zip(pieces, likeness, strict=True):
        indices = (row > 0).nonzero()[0].tolist()
        indices.sort(key=lambda index: -row[index] / _ratio(piece.power, tracks[index].power) ** 0.25)
        near = [tracks[index] for index in indices]
        near = [track for track in near if piece.start - track.heard < hang]
        match = next((track for track in near if track.resembles(piece)), None)
        for track in near:
            if track is not match and piece.hides(track):
                track.heard = max(track.heard, piece.stop)
        if match:
            matches.append((match, piece))
        else:
            new.append(piece)
    for track, piece in matches:
        track.absorb(piece)
    return new


def _ratio(a: float, b: float) -> float:
    return max(a / b, b / a)
