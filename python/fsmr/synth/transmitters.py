"""One random transmitter for any built-in label."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from numpy.random import Generator

from ..errors import FsmrError
from ..labels import MODULATIONS
from . import modulations
from .chance import log_uniform, pick_weighted
from .modulations import NARROWEST, Transmitter

_FILES = [import_module(f".{file.name}", modulations.__name__) for file in iter_modules(modulations.__path__)]
_DRAWERS: dict[str, Callable[[str, float, Generator], Transmitter]] = {
    label: draw for file in _FILES for label, draw in file.DRAWERS.items()
}
# Shares of the sampled band, and how often each is drawn. Zooming brings most signals into the middle range.
_USUAL_WIDTHS = {(NARROWEST, 1 / 12): 0.15, (1 / 13, 0.45): 0.68, (0.4, 0.95): 0.17}
_WIDTHS = {label: widths for file in _FILES for label, widths in getattr(file, "WIDTHS", {}).items()}


def draw_transmitter(label: str, rng: Generator, bandwidth: float | None = None) -> Transmitter:
    """A transmitter of about `bandwidth` cycles a sample, or of a random width."""
    if label not in _DRAWERS:
        raise FsmrError(f"{label}: not a built-in modulation; choose from {', '.join(MODULATIONS)}")
    if bandwidth is None:
        bandwidth = log_uniform(rng, *pick_weighted(rng, _WIDTHS.get(label, _USUAL_WIDTHS)))
    return _DRAWERS[label](label, bandwidth, rng)


def retimed(transmitter: Any, factor: float) -> Transmitter:
    """The same transmitter with its clock `factor` times as fast."""
    for period in ("sps", "unit"):
        if hasattr(transmitter, period):
            return replace(transmitter, **{period: getattr(transmitter, period) / factor})
    return replace(transmitter, bandwidth=transmitter.bandwidth * factor)
