"""The waterfall's axes: frequency with the gaps between far hops closed, and the time of day."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime

import pyqtgraph as pg

from ..io.quantities import multiples
from .picture import Tile

_DAY_S = 86_400
_GAP = 0.03  # between bands that do not touch, as a share of the widest
_TICK_PIXELS = 45  # pyqtgraph spaces ticks for labels of about this width, and a frequency is twice as wide

Ticks = list[tuple[float, list[float]]]


class Layout:
    """Bands side by side. `x_of` a frequency is in hertz, less the gaps to its left."""

    def __init__(self, bands: Iterable[tuple[float, float]] = ()) -> None:
        self.bands: list[tuple[float, float]] = []
        for low, high in sorted(bands):
            if self.bands and low <= self.bands[-1][1]:
                self.bands[-1] = (self.bands[-1][0], max(high, self.bands[-1][1]))
            else:
                self.bands.append((low, high))
        gap = _GAP * max((high - low for low, high in self.bands), default=0)
        self.shifts, left = [], 0.0
        for low, high in self.bands:
            self.shifts.append(low - left)
            left += high - low + gap
        self.width = left - gap

    def x_of(self, frequency: float) -> float:
        return frequency - self.shifts[self._nearest(frequency, [0.0] * len(self.bands))]

    def frequency_of(self, x: float) -> float:
        return x + self.shifts[self._nearest(x, self.shifts)]

    def _nearest(self, value: float, shifts: list[float]) -> int:
        distances = [max(low - s - value, value - high + s) for (low, high), s in zip(self.bands, shifts, strict=True)]
        return distances.index(min(distances))


class FrequencyAxis(pg.AxisItem):
    def __init__(self) -> None:
        super().__init__("bottom")
        self.bands = Layout()
        self.enableAutoSIPrefix(False)

    def tickValues(self, left: float, right: float, size: float) -> Ticks:
        if not right > left:
            return []
        spacing, values = _round_up((right - left) * 2 * _TICK_PIXELS / max(size, 1)), []
        for (low, high), shift in zip(self.bands.bands, self.bands.shifts, strict=True):
            values += [tick - shift for tick in multiples(max(low, left + shift), min(high, right + shift), spacing)]
        return [(spacing, values)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        digits = max(0, 6 - math.floor(math.log10(spacing)))
        return [f"{round(self.bands.frequency_of(x) / 1e6, digits) + 0.0:.{digits}f}" for x in values]


class TimeAxis(pg.AxisItem):
    """The time of day where the stream has one, and otherwise seconds from its start."""

    def __init__(self) -> None:
        super().__init__("left")
        self.tiles: list[Tile] = []
        self.enableAutoSIPrefix(False)

    def tickValues(self, bottom: float, top: float, size: float) -> Ticks:
        if not (self.tiles and top > bottom):
            return []
        spacing, shift = _round_up((top - bottom) * _TICK_PIXELS / max(size, 1)), self._shift(top) or 0.0
        bottom = max(bottom, self.tiles[0].place.seconds)
        return [(spacing, [tick - shift for tick in multiples(bottom + shift, top + shift, spacing)])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        digits = max(0, -math.floor(math.log10(spacing)))
        shifts = [self._shift(y) for y in values]
        return [f"{y:.{digits}f}" if s is None else clock(y + s, digits) for y, s in zip(values, shifts, strict=True)]

    def _shift(self, seconds: float) -> float | None:
        place = next((tile for tile in reversed(self.tiles) if tile.place.seconds <= seconds), self.tiles[0]).place
        return None if place.time is None else place.time - place.seconds


def clock(seconds: float, digits: int) -> str:
    """The time of day in UTC."""
    text = datetime.fromtimestamp(round(seconds, digits) % _DAY_S, UTC).strftime("%H:%M:%S.%f")
    return text[: 9 + digits].rstrip(".")


def _round_up(step: float) -> float:
    decade = 10.0 ** math.floor(math.log10(step))
    return next(decade * factor for factor in (1, 2, 5, 10, 20) if decade * factor >= step)
