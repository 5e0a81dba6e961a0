"""The library's labels at one sample rate, as matrices."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..dsp.arrays import Floats, Indices, unit
from ..dsp.windows import WINDOW
from .heads import RELATION, Head, fit_head
from .heads.knn import Nearest
from .heads.prototype import label_means
from .heads.relation import Relation
from .matching import Matching, softplus
from .reach import Label
from .traits import Comparison, Traits
from .views import Scale, Views, own_ratio, ratio_at

_NEVER = np.float32(-1e4)  # log-odds
_NEGLIGIBLE = -50  # log-odds; lower ones would only slow the exponential down


@dataclass(frozen=True)
class Match:
    """The best taught label for each of n embeddings."""

    labels: NDArray[np.object_]
    confidence: Floats
    novelty: Floats  # from 0 on an example to about 1, far from all
    applies: NDArray[np.bool_]  # inside the label's radius


class Support:
    """One row for each example, sorted by label.

    The class part ranks the labels. The other traits decide between labels of one class, and whether one applies.
    """

    def __init__(self, labels: list[Label], scale: Scale, views: Views, matching: Matching, head: str) -> None:
        self._names = np.array([label.name for label in labels], object)
        self._slack = np.array([[label.slack] for label in labels], np.float32)
        self._whole_class = np.flatnonzero([label.whole_class for label in labels])
        # Among many transmitters, one is bound to be near by chance, so each has only its share of its label's odds.
        self._dilution = np.log([[label.transmitters] for label in labels], dtype=np.float32)
        self._matching = matching
        wanted = [(entry, ratio_at(entry, *scale)) for label in labels for entry in label.entries]
        self.size = len(wanted)
        targets = np.repeat(np.arange(len(labels)), [len(label.entries) for label in labels])
        rows = views.embed([(entry, ratio or own_ratio(entry)) for entry, ratio in wanted])
        # A view that no longer fills a window shows the example's rate, but less of its alphabet.
        short = [index for index, (entry, ratio) in enumerate(wanted) if 0 < ratio * entry.sample_count < WINDOW]
        whole = views.embed([(wanted[index][0], own_ratio(wanted[index][0])) for index in short])
        if views.class_part != views.transmitter_part:
            rows[short, views.class_part] = whole[:, views.class_part]
        examples, self._labels = views.traits(rows), views.traits(label_means(rows, targets))
        examples.transmitters[[not ratio for _, ratio in wanted]] = 0
        self._classes, self._transmitters = Nearest(examples.classes, targets), Nearest(examples.transmitters, targets)
        self._keyed = np.flatnonzero(self._labels.trust)
        keyed = np.isin(targets, self._keyed)
        self._pulses = Nearest(examples.pulses[keyed], np.searchsorted(self._keyed, targets[keyed]))
        self._means = matching.mean_slope * unit(label_means(examples.classes, targets))
        self._head = self._fit(head, views, examples.classes, targets)

    def choose(self, queries: Traits, forced: bool) -> Match:
        """Arrays are (labels, queries), so that each step runs along the queries."""
        m, classes = self._matching, queries.classes
        nearest, timing = self._classes(classes).T, self._transmitters(queries.transmitters).T
        device = m.device_odds(self._compare(queries, nearest, timing))
        inside = device + self._slack
        if len(whole := self._whole_class):
            inside[whole] = np.maximum(inside[whole], m.class_slope * (nearest[whole] - m.class_radius))
        timing *= m.transmitter_slope
        alike = m.nearest_slope * nearest + self._means @ classes.T + timing
        novelty = 1 - alike.max(axis=0) / (m.nearest_slope + m.mean_slope + m.transmitter_slope)
        odds = self._head(classes).T + timing if self._head else alike
        odds += m.device_share * softplus(device - self._dilution)
        if not forced:
            odds += (inside < 0) * (_NEVER * (inside.max(axis=0) >= 0))
        best = odds.argmax(axis=0), np.arange(len(classes))
        confidence = 1 / np.exp(np.maximum(odds - odds[best], _NEGLIGIBLE)).sum(axis=0)
        if not forced:
            confidence *= (1 + np.tanh(inside[best] / 2)) / 2
        return Match(self._names[best[0]], confidence, novelty, inside[best] >= 0)

    def _compare(self, queries: Traits, nearest: Floats, timing: Floats) -> Comparison:
        labels, pulses = self._labels, np.zeros_like(nearest)
        if len(self._keyed) and len(keyed := np.flatnonzero(queries.trust)):
            pulses[np.ix_(self._keyed, keyed)] = self._pulses(queries.pulses[keyed]).T
        trust, brevity = np.outer(labels.trust, queries.trust), np.add.outer(labels.brevity, queries.brevity)
        return Comparison(nearest, timing, pulses, trust, brevity, labels.family[:, np.newaxis])

    def _fit(self, head: str, views: Views, classes: Floats, targets: Indices) -> Head | None:
        """None for the nearest neighbour, which the radii need in any case."""
        if head == "knn":
            return None
        if head == RELATION and views.backbone.relate:
            return Relation(views.backbone.relate, classes, targets)
        scale = (self._matching.nearest_slope + self._matching.mean_slope) ** 0.5
        fitted = fit_head(head, scale * classes, targets)
        return lambda features: fitted(scale * features)
