"""Sharing a monitor's work among threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


class Crew:
    """The calling thread, and a `pool` of the others."""

    def __init__(self, threads: int = 1) -> None:
        self.pool = ThreadPoolExecutor(threads - 1, "fsmr-monitor") if threads > 1 else None

    def map(self, work: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
        """The caller works from the far end until it meets the pool, so a pool that is busy or slow costs nothing."""
        if self.pool is None:
            return [work(job) for job in jobs]
        theirs, own = [self.pool.submit(work, job) for job in jobs[:-1]], [work(job) for job in jobs[-1:]]
        while theirs and theirs[-1].cancel():
            theirs.pop()
            own.append(work(jobs[len(theirs)]))
        return [future.result() for future in theirs] + own[::-1]
