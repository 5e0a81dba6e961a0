"""A test, and what a method's answers to it come to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from ..dsp.arrays import Indices, Samples
from .episodes import Episodes

Score = dict[str, Any]  # as results.json holds it


@dataclass(frozen=True)
class Test:
    """Episodes in trials. A trial is the fewest consecutive episodes that ask at every SNR."""

    __test__ = False  # not one of pytest's

    windows: Samples
    episodes: Episodes
    query_snrs_db: Indices  # shaped like the queries of one setting
    settings: tuple[str, ...]  # each has an equal share of every class's queries, in this order
    episodes_a_trial: int = 1

    def first(self, trials: int) -> Episodes:
        return self.episodes[: trials * self.episodes_a_trial]


@dataclass(frozen=True)
class Summary:
    """What a paper reports."""

    ranges_db: tuple[tuple[int, int], ...]
    confusion_snrs_db: tuple[int, ...]

    def scores(self, test: Test, named: Indices) -> dict[str, Score]:
        """For each setting. `named` answers the first so many trials."""
        classes = test.episodes.classes[: len(named)]
        answers = np.take_along_axis(classes, named.reshape(len(named), -1), axis=1).reshape(named.shape)
        trials, kinds = len(named) // test.episodes_a_trial, int(test.episodes.classes.max()) + 1
        snrs_db = test.query_snrs_db[: len(named)]
        truth = np.broadcast_to(classes[..., np.newaxis], snrs_db.shape)
        parts = zip(test.settings, np.split(answers, len(test.settings), axis=2), strict=True)
        return {
            setting: self._score(kinds, *(each.reshape(trials, -1) for each in (truth, part, snrs_db)))
            for setting, part in parts
        }

    def _score(self, kinds: int, truth: Indices, answers: Indices, snrs_db: Indices) -> Score:
        def accuracy(low: int, high: int) -> dict[str, float]:
            return mean_and_interval(
                100 * np.mean(truth == answers, axis=1, where=(low <= snrs_db) & (snrs_db <= high))
            )

        def confusion(snr_db: int) -> list[list[int]]:
            pairs = (truth * kinds + answers)[snrs_db == snr_db]
            return np.bincount(pairs, minlength=kinds**2).reshape(kinds, kinds).tolist()

        return {
            "trials": len(truth),
            "ranges": {range_name(*span): accuracy(*span) for span in self.ranges_db},
            "by_snr": {str(snr_db): accuracy(snr_db, snr_db) for snr_db in np.unique(snrs_db)},
            "confusion": {str(snr_db): confusion(snr_db) for snr_db in self.confusion_snrs_db},
        }


def range_name(low_db: int, high_db: int) -> str:
    return f"{low_db} to {high_db} dB"


def mean_and_interval(percents: np.ndarray) -> dict[str, float]:
    """The mean over trials, and half the width of its 95% interval by Student's t."""
    half = stats.t.ppf(0.975, len(percents) - 1) * percents.std(ddof=1) / len(percents) ** 0.5
    return {"accuracy": round(float(percents.mean()), 2), "interval": round(float(half), 2)}
