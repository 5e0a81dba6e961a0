"""Heads choose among taught labels. Their settings are those of Table 4 in the HTL paper."""

from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from ...dsp.arrays import Floats, Indices
from ...errors import FsmrError

if TYPE_CHECKING:
    from ..backbone import Backbone

HEADS = ("knn", "prototype", "svm", "tree", "forest")  # NAME.py has `fit`, from features and targets to a `Head`
RELATION = "relation"  # the head that a backbone brings with it, which is not fitted
NAMES = (*HEADS, RELATION)


class Head(Protocol):
    """Made from `features` (m, size) and their `targets` (m,), which are sorted and hold each of 0 to labels - 1.

    Features all have one length, such that their products are log-odds.
    """

    def __call__(self, features: Floats) -> Floats:
        """Each label's log-odds, (n, labels), up to a constant a row."""


def check_head(name: str, backbone: "Backbone | None" = None) -> None:
    """Refuse a head that does not exist, or that the backbone lacks."""
    if name not in NAMES:
        raise FsmrError(f"head {name!r}: there is no such head; choose one of {', '.join(NAMES)}")
    if name == RELATION and backbone is not None and backbone.relate is None:
        raise FsmrError(f"head {name!r}: the backbone has no learned head; give one from fsmr reproduce mcrn-cr")


def fit_head(name: str, features: Floats, targets: Indices) -> Head:
    """One of `HEADS`, fitted. One label leaves nothing to choose, and some heads refuse to learn that."""
    check_head(name)
    if not targets[-1]:
        name, features, targets = "knn", features[:1], targets[:1]
    head: Head = import_module(f".{name}", __name__).fit(features, targets)
    return head
