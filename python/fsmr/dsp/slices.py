"""Cutting a stream into slices, and all that can be measured of a slice without knowing its signals."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from .arrays import Floats, Samples
from .cells import Cells
from .grid import Grid
from .history import History
from .levels import copy_repaired, dc_offset, fill_dropouts, gap_power, is_clipped, starved_step
from .spectrogram import spectrogram

MEMORY_SLICES = 4  # covers the time between two looks at a signal, the slice in which it is due and the filters' reach
_FLOOR_LOOK_SLICES = 8  # how often the floor itself is suspected of being a signal


@dataclass(frozen=True, kw_only=True)
class Slice:
    row: int  # its first
    samples: Samples
    cells: Cells
    offset: complex  # the receiver's DC offset
    whole: bool  # a dropout, or a stream's last few rows, would give poor estimates
    dead: bool  # nearly all of it is a dropout
    clipped: bool
    step: float  # the converter's, if the gain is so low that it matters; else 0
    gap_power: float | None  # in its quietest moments, if it is the floor's turn to be doubted


class Slicer:
    """`fill` it with samples and `cut` whenever it is `full`. Slices are fixed, so chunking changes nothing.

    With a `pool`, each slice is measured there while the caller works on the one before, so it is due one cut later.
    """

    def __init__(self, samp_rate: float | None, pool: Executor | None = None) -> None:
        self._adopt(Grid.choose(samp_rate))
        self.samples = History(MEMORY_SLICES * self.grid.slice_samples + self.grid.size, np.complex64)
        self.loud_until = -1  # no sample from here on is at full scale
        self._pool, self._offset = pool, 0j
        self._pending: Callable[[], Slice | None] | None = None

    @property
    def full(self) -> bool:
        return not self._missing

    def fill(self, samples: Samples) -> int:
        """Take samples up to the end of the slice, and return how many that was."""
        count = min(len(samples), self._missing)
        if copy_repaired(samples[:count], self.samples.reserve(count)):
            self.loud_until = self.samples.written
        return count

    def cut(self, measure: bool = True) -> list[Slice | None]:
        """The slice that is due, if any. `samples` and `power` end with it. None stands for one left unmeasured."""
        due = self.catch_up()
        if not measure:
            self.power.reserve(self.grid.rows)[:] = 0
            self._pending = lambda: None
        else:
            job = self._job(self.grid.rows)
            self._pending = self._pool.submit(job).result if self._pool else job
        return due if self._pool else self.catch_up()

    def catch_up(self) -> list[Slice | None]:
        """The slice that was cut and has not been given yet, if any."""
        pending, self._pending = self._pending, None
        if not pending:
            return []
        due = pending()
        self.power.end, self.samples.end = self.power.written, self._sample_after(self.power.written)
        return [due]

    def rest(self) -> Iterator[Slice]:
        """After `catch_up`, what is left at the stream's end. A stream shorter than a slice gets a coarser `grid`."""
        self.samples.end = self.samples.written
        if self.power.end == 0:
            self._adopt(Grid.choose(self.grid.samp_rate, self.samples.end))
        while (rows := (self.samples.end - self.grid.size // 2) // self.grid.size - self.power.end) > 0:
            last = self._job(min(rows, self.grid.rows))()
            self.power.end = self.power.written
            yield last

    @property
    def _missing(self) -> int:
        return self._sample_after(self.power.written + self.grid.rows) - self.samples.written

    def _adopt(self, grid: Grid) -> None:
        self.grid = grid
        self.power = History(MEMORY_SLICES * grid.rows, np.float32, (grid.size,))

    def _sample_after(self, rows: int) -> int:
        return rows * self.grid.size + self.grid.size // 2

    def _job(self, rows: int) -> Callable[[], Slice]:
        """All writing of samples is done here, so that the job only reads them."""
        row, size = self.power.written, self.grid.size
        samples = self.samples.since(row * size, self._sample_after(row + rows))
        dead = fill_dropouts(samples[size // 2 if row else 0 :], self._offset)  # the overlap is the last slice's
        return partial(self._measure, row, samples, self.power.reserve(rows), dead)

    def _measure(self, row: int, samples: Samples, power: Floats, dead: bool) -> Slice:
        grid, step = self.grid, starved_step(samples)
        whole = row == 0 or (len(power) == grid.rows and not dead)
        if whole:
            self._offset = dc_offset(samples, grid.size)
        suspect = not step and row % (_FLOOR_LOOK_SLICES * grid.rows) == 0
        return Slice(
            row=row,
            samples=samples,
            cells=Cells(spectrogram(samples, grid.size, 2, self._offset, out=power)),
            offset=self._offset,
            whole=whole,
            dead=dead,
            clipped=self.loud_until > row * grid.size and is_clipped(samples),
            step=step,
            gap_power=gap_power(samples, self._offset) if suspect else None,
        )
