"""How well a library's labels can be told apart."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from ..dsp.windows import spread
from ..labels import UNKNOWN
from .examples import Entry
from .heads import check_head
from .library import Library
from .matching import matching_of
from .reach import Label, measure_labels
from .support import Support
from .views import Scale, Views, own_ratio, own_scale

if TYPE_CHECKING:
    from .backbone import Backbone

MOST_TRIALS = 20  # examples of one label that are left out in turn; the head is fitted again for each


class Audit:
    """Asks a library about its own examples, each at its standard zoom."""

    def __init__(self, library: Library, backbone: "Backbone", head: str = "knn") -> None:
        check_head(head, backbone)
        self._views, self._matching, self._head = Views(library, backbone), matching_of(backbone), head
        self.labels = {label.name: label for label in measure_labels(library.entries(), self._views, self._matching)}

    def lookalikes(self, name: str) -> list[str]:
        """The other labels that would claim this one's examples if it were not there, likeliest first."""
        claims = self._answers(spread(self.labels[name].entries, MOST_TRIALS), self._others(name))
        return [other for other, _ in claims.most_common() if other != UNKNOWN]

    def leave_one_out(self, name: str) -> Counter[str]:
        """The answers for a label's examples, each asked without itself. Empty if the label has only one.

        Where the label was taught more than once, the whole lesson is left out: its other stretches are too easy.
        """
        entries, answers = self.labels[name].entries, Counter[str]()
        for entry in spread(entries, MOST_TRIALS) if len(entries) > 1 else []:
            rest = [e for e in entries if e.lesson != entry.lesson] or [e for e in entries if e != entry]
            answers += self._answers([entry], self._others(name) + measure_labels(rest, self._views, self._matching))
        return answers

    def _others(self, name: str) -> list[Label]:
        return [label for label in self.labels.values() if label.name != name]

    def _answers(self, entries: list[Entry], labels: list[Label]) -> Counter[str]:
        by_scale: dict[Scale, list[tuple[Entry, float]]] = {}
        for entry in entries if labels else []:
            by_scale.setdefault(own_scale(entry), []).append((entry, own_ratio(entry)))
        answers = Counter[str]()
        for scale, queries in by_scale.items():
            support = Support(labels, scale, self._views, self._matching, self._head)
            match = support.choose(self._views.traits(self._views.embed(queries)), forced=False)
            answers.update(np.where(match.applies, match.labels, UNKNOWN).tolist())
        return answers
