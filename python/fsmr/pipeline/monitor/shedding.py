"""Skipping analysis when a live stream cannot be kept up with."""

from dataclasses import dataclass

_SHARE = 0.9  # of a stream's time that the monitor may take; the radio's driver needs the rest
_BUFFER_S, MOST_BUFFERED = 0.8, 1 << 24  # the second is in samples: 128 MB
# Of the buffer, how much fills before each is skipped. A late name is better than none, and both than lost samples.
_NAMING_FILL, _DETECTION_FILL = 0.6, 0.8


def buffered_samples(samp_rate: float) -> int:
    """What must be able to wait in front of a monitor that sheds."""
    return min(round(_BUFFER_S * samp_rate), MOST_BUFFERED)


@dataclass
class Skipped:
    """Running counts of what a monitor has left out."""

    looks: int = 0  # times that a signal was due to be named, and was not
    samples: int = 0  # received, and not searched for signals
    lost: int = 0  # samples that never arrived

    def __str__(self) -> str:
        return f"fell behind: {self.looks:,} namings and {self.samples:,} samples skipped, {self.lost:,} samples lost"


class Backlog:
    """How far the analysis has fallen behind the stream."""

    def __init__(self) -> None:
        self._fill = 0.0  # of the buffer

    def spend(self, spent_s: float, samples: int, samp_rate: float) -> None:
        """These samples took `spent_s`. After a long stall there is no more to catch up on than the buffer held."""
        late = spent_s * samp_rate - _SHARE * samples
        self._fill = min(max(0.0, self._fill + late / buffered_samples(samp_rate)), 1.0)

    @property
    def can_name(self) -> bool:
        return self._fill < _NAMING_FILL

    @property
    def can_detect(self) -> bool:
        return self._fill < _DETECTION_FILL
