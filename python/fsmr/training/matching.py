"""Measuring, on generated transmitters, what a backbone's similarities say about a taught label."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import log_softmax

from ..dsp.arrays import Floats, Samples, unit
from ..dsp.pulse_lengths import COLUMNS, pulse_lengths
from ..labels import FAMILY_OF, MODULATIONS
from ..recognition.matching import Matching, softplus
from ..recognition.traits import FAMILY_NAMES, Comparison, Traits, compare, traits_of
from ..synth.chance import log_uniform
from ..synth.modulations import Transmitter
from ..synth.receptions import receive
from ..synth.transmitters import draw_transmitter

# All bare carriers are one transmitter. Remotes and sensors are what users teach most, so they count several times,
# and so do the families that have one label.
_REPEATS = {"OOK": 9, "2FSK": 3, "GFSK": 1, "OFDM": 2, "CSS": 2}
LABELS = (*(x for x in MODULATIONS if x != "CW"), *(x for x, count in _REPEATS.items() for _ in range(count)))
# Where zooming puts signals, so that strangers are as alike as they will be in use. Keying's skirts hold it back.
WIDTHS, KEYED_WIDTHS = (1 / 12, 0.45), (1 / 32, 1 / 4)
SNRS_DB = (8, 35)
POOLED = 6  # windows in a reception
# The other transmitters of its modulation that a label meets, for each time that it meets its own. A street has many
# remotes and sensors; a band seldom has two systems of any other one modulation.
STRANGERS, FEW_STRANGERS = {"amplitude": 3.0, "fsk": 3.0}, 1.0
MEMBERS_LOST = 0.1  # of the other transmitters of its modulation, by one example of a whole modulation
TWINS_PARTED = 0.03  # of the pairs of receptions of one transmitter, which would be taken for two
EPISODES, WAY, SHOTS = 3000, 5, (1, 5)
_LEAST_CLASS_WEIGHT = 0.3  # the strangers here share a modulation, so the fit alone would drop the class part
_LENGTHS = ((1, 1), (1, POOLED), (POOLED, POOLED))  # of the receptions that are compared
_FAMILIES = np.array([FAMILY_NAMES.index(FAMILY_OF[label]) for label in LABELS])


def calibrate_matching(
    embed: Callable[[Samples], Floats], class_part: slice, transmitter_part: slice, each: int = 24
) -> dict[str, float]:
    """The card's `matching`, from `each` transmitters of every modulation. `embed` maps windows to embeddings."""
    rng = np.random.default_rng(0)
    heard = np.array([[_twins(embed, label, rng) for _ in range(each)] for label in LABELS])

    def pooled(reception: int, windows: int) -> Traits:
        """(label, transmitter)."""
        sums = heard[:, :, reception, :windows].sum(axis=2)
        parts = sums[..., class_part], sums[..., transmitter_part], sums[..., -COLUMNS:]
        return traits_of(*parts, np.full(sums.shape[:2], windows), _FAMILIES[:, np.newaxis])

    matching = _fit_radii([(pooled(0, n), pooled(1, m)) for n, m in _LENGTHS])
    return _fit_ranking(matching, pooled(0, 1), pooled(1, 1), class_part != transmitter_part, rng).numbers()


@dataclass(frozen=True)
class _Retold:
    """A transmitter with a source of chance of its own, so that new messages can pass through one channel."""

    transmitter: Transmitter
    rng: Generator

    @property
    def label(self) -> str:
        return self.transmitter.label

    @property
    def bandwidth(self) -> float:
        return self.transmitter.bandwidth

    def emit(self, count: int, rng: Generator) -> Samples:
        return self.transmitter.emit(count, self.rng)


def _twins(embed: Callable[[Samples], Floats], label: str, rng: Generator) -> Floats:
    """Two receptions of one new transmitter, each through a channel of its own: (2, POOLED, size + COLUMNS)."""
    width = log_uniform(rng, *(KEYED_WIDTHS if label == "OOK" else WIDTHS))
    source = _Retold(draw_transmitter(label, rng, width), rng)
    channels = zip(rng.integers(1 << 62, size=2), rng.uniform(*SNRS_DB, 2), strict=True)
    windows = [receive(source, np.random.default_rng(seed), snr) for seed, snr in channels for _ in range(POOLED)]
    return np.hstack([embed(np.array(windows)), pulse_lengths(np.array(windows))]).reshape(2, POOLED, -1)


def _fit_radii(receptions: list[tuple[Traits, Traits]]) -> Matching:
    """From both receptions of each transmitter, at several lengths. The ranking is left neutral."""
    each_length = [vars(compare(first, second)).values() for first, second in receptions]
    *floats, family = map(np.array, zip(*each_length, strict=True))  # (length, label, transmitter, transmitter)
    pairs = Comparison(*(values.astype(float) for values in floats), family=family)  # type: ignore[misc]
    twin = np.eye(pairs.classes.shape[-1], dtype=bool)
    other = np.roll(np.arange(len(LABELS)), len(LABELS) // 2)
    unlike = np.array(LABELS) != np.array(LABELS)[other]
    strangers = np.array([compare(first, second[other]).classes[unlike] for first, second in receptions])
    class_radius = float(np.quantile(pairs.classes[..., ~twin], MEMBERS_LOST))
    class_slope = _class_slope(pairs.classes[..., ~twin] - class_radius, strangers - class_radius)
    names = [FAMILY_NAMES[index] for index in np.unique(_FAMILIES)]
    crowds = np.array([[STRANGERS.get(FAMILY_OF[label], FEW_STRANGERS)] for label in LABELS])

    def trial(logs: Floats, apart: float = 0.0) -> Matching:
        class_weight, pulse_weight, scatter, allowance, slope, *radii = np.exp(logs).tolist()
        return Matching(
            nearest_slope=1.0,
            mean_slope=0.0,
            transmitter_slope=0.0,
            device_share=0.0,
            class_weight=class_weight,
            pulse_weight=pulse_weight,
            radii=dict(zip(names, radii, strict=True)),
            scatter=scatter,
            pulse_allowance=allowance,
            device_slope=slope,
            class_slope=class_slope,
            class_radius=class_radius,
            apart=apart,
        )

    def surprise(logs: Floats) -> float:
        odds = trial(logs).device_odds(pairs)
        return softplus(-odds[..., twin]).mean() + (crowds * softplus(odds[..., ~twin])).mean()

    typical = max(float(np.median(1 - pairs.transmitters[..., twin])), 1e-6)
    start = np.log([0.3, 5 * typical, typical / 2, typical, 3, *[typical] * len(names)])
    bounds = [(np.log(_LEAST_CLASS_WEIGHT), 1), (-15, 1), (-15, 0), (-15, 0), (-1, 3), *[(-15, 0)] * len(names)]
    logs = minimize(surprise, start, bounds=bounds, tol=1e-5).x
    return trial(logs, float(np.quantile(trial(logs).device_odds(pairs)[..., twin], TWINS_PARTED)))


def _class_slope(members: Floats, strangers: Floats) -> float:
    """From cosines, counted from the radius."""

    def surprise(log_slope: Floats) -> float:
        slope = np.exp(log_slope[0], dtype=float)
        return softplus(-slope * members.astype(float)).mean() + softplus(slope * strangers.astype(float)).mean()

    return float(np.exp(minimize(surprise, np.array([2.0]), bounds=[(0, 12)]).x[0]))


def _fit_ranking(matching: Matching, queries: Traits, examples: Traits, two_parts: bool, rng: Generator) -> Matching:
    """The weights that make the right one of five labels likeliest. Both traits are (label, transmitter)."""
    terms = []
    for query, support in _episodes(queries.trust.shape[1], rng):
        asked, taught = queries[query][:, np.newaxis, np.newaxis], examples[support]
        pairs = compare(asked, taught)  # (episode, way, 1, shot)
        mean = (asked.classes * unit(taught.classes.sum(axis=2, keepdims=True))).sum(axis=-1, keepdims=True)
        device = matching.device_odds(pairs) - np.log(pairs.classes.shape[-1])  # as `Support` dilutes it
        found = pairs.classes, mean, pairs.transmitters, softplus(device)
        terms.append(np.dstack([values.max(axis=(2, 3)) for values in found]))
    episodes = np.concatenate(terms).astype(float)
    # The cosines of some embeddings all lie within a thousandth, and the optimiser needs like scales.
    spread = (episodes - episodes.mean(axis=1, keepdims=True)).std(axis=(0, 1)) + 1e-9
    episodes /= spread

    def surprise(weights: Floats) -> float:
        return -log_softmax(episodes @ weights, axis=1)[:, 0].mean()

    most = 50 if two_parts else 0  # with one part, the head alone decides
    weights = minimize(surprise, np.array([1.0, 1.0, 0, 0]), bounds=[(0.1, 50), (0, 50), (0, most), (0, most)]).x
    nearest, mean, timing, share = (weights / spread).tolist()
    return replace(matching, nearest_slope=nearest, mean_slope=mean, transmitter_slope=timing, device_share=share)


def _episodes(each: int, rng: Generator) -> list[tuple[tuple, tuple]]:
    """The indices of queries, (episode,), and of examples, (episode, way, shot). The first label is the right one."""
    distinct = len(set(LABELS))
    kinds = rng.permuted(np.tile(np.arange(distinct), (EPISODES, 1)), axis=1)[:, :WAY]
    members = rng.permuted(np.tile(np.arange(each), (EPISODES, 1)), axis=1)
    # Whole modulations, asked about a transmitter that is not among the examples.
    episodes: list[tuple[tuple, tuple]] = [
        ((kinds[:, 0], members[:, -1]), (kinds[:, :, np.newaxis], members[:, np.newaxis, :shot])) for shot in SHOTS
    ]
    # Transmitters of one modulation.
    kind = rng.integers(len(LABELS), size=EPISODES)
    return [*episodes, ((kind, members[:, 0]), (kind[:, np.newaxis, np.newaxis], members[:, :WAY, np.newaxis]))]
