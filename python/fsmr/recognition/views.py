"""Examples as a backbone would see them at another sample rate, and a cache of their embeddings."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from scipy import fft

from ..dsp.arrays import Floats, Samples, unit
from ..dsp.band import Band, zoom_factor
from ..dsp.extraction import extract
from ..dsp.pulse_lengths import COLUMNS, pulse_lengths
from ..dsp.windows import WINDOW, cut
from .examples import Entry, Example
from .library import Library, ViewKey
from .traits import FAMILY_NAMES, NO_FAMILY, Traits, traits_of

if TYPE_CHECKING:
    from .backbone import Backbone

# The share of the band that a signal can fill and still be known again. Both ends are generous, as the measured
# width of a keyed carrier follows its SNR.
_NARROWEST, _WIDEST = 1 / 256, 2.0
_MOST_WINDOWS = 16  # of one view: more add time, and little else
_BATCH = 128  # windows embedded at a time
_RECIPE = 3  # part of the cache's key: raise it whenever a view comes to be made differently

Scale = tuple[float | None, float]  # of some windows: their rate, and by how much their source was decimated


def own_ratio(entry: Entry) -> float:
    """The change of rate that gives an example its standard zoom. One that was taught as a window stays as given."""
    return 1.0 if entry.as_given else 1 / zoom_factor(entry.bandwidth)


def ratio_at(entry: Entry, samp_rate: float | None, zoom: float) -> float:
    """The change of rate that makes an example look like windows at `samp_rate`; 0 if it is too wide or narrow there.

    With a rate unknown, the receivers are taken to be the same, and the windows to be decimated by `zoom`.
    """
    ratio = entry.zoom / zoom if samp_rate is None or entry.samp_rate is None else samp_rate / entry.samp_rate
    return ratio if _NARROWEST * ratio <= entry.bandwidth <= _WIDEST * ratio else 0.0


def own_scale(entry: Entry) -> Scale:
    """That of an example's windows at its `own_ratio`."""
    ratio = own_ratio(entry)
    return entry.samp_rate and entry.samp_rate * ratio, entry.zoom / ratio


def view(example: Example, ratio: float) -> Samples:
    """The example's samples at `ratio` times their rate, from its middle if they would fill too many windows."""
    samples = example.samples
    spare = max(0, len(samples) - math.ceil(_MOST_WINDOWS * WINDOW / ratio))
    samples = samples[spare // 2 : len(samples) - (spare + 1) // 2]
    if ratio == 1:
        return samples
    factor = max(1, math.floor(1 / ratio))
    # Closer in, follow the power: an overloaded receiver's spurs pull the band's middle off a keyed carrier.
    center = np.angle(np.vdot(samples[:-1], samples[1:])) / (2 * np.pi) if factor > 2 else example.entry.offset
    samples = extract(samples, Band(float(center), 1.0), factor)
    count = max(1, round(len(samples) * ratio * factor))
    if count == len(samples):
        return samples
    kept = min(count, len(samples))
    bins = np.arange(kept) - kept // 2
    spectrum = np.zeros(count, np.complex64)
    spectrum[bins] = fft.fft(samples, norm="forward")[bins]
    return fft.ifft(spectrum, norm="forward")


class Views:
    """One pooled embedding for each view of a library's examples, computed once."""

    def __init__(self, library: Library, backbone: "Backbone") -> None:
        self._library, self.backbone = library, backbone
        self.class_part, self.transmitter_part = backbone.class_part, backbone.transmitter_part
        self._embedder = f"{backbone.digest}/{_RECIPE}"
        self._size = backbone.size + COLUMNS + 1
        self._vectors = library.cached(self._embedder, self._size)

    def embed(self, wanted: list[tuple[Entry, float]]) -> Floats:
        """A row for each example and ratio, or zeros for an example that has just been forgotten.

        It is the weighted sum over the view's windows of their embeddings, their pulse lengths and 1. Rows add.
        """
        missing: dict[str, set[float]] = defaultdict(set)
        entries = {}
        for entry, ratio in wanted:
            if (entry.digest, ratio) not in self._vectors:
                missing[entry.digest].add(ratio)
                entries[entry.digest] = entry
        if missing:
            examples = self._library.examples(list(entries.values()))
            made = self._compute((each, ratio) for each in examples for ratio in missing[each.entry.digest])
            self._library.cache(self._embedder, made)
            self._vectors.update(made)
        gone = np.zeros(self._size, np.float32)
        rows = np.array([self._vectors.get((entry.digest, ratio), gone) for entry, ratio in wanted], np.float32)
        return rows.reshape(len(wanted), self._size)

    def traits(self, rows: Floats) -> Traits:
        """Of rows from `embed`, or sums of them."""
        classes, family = unit(rows[:, self.class_part]), np.full(len(rows), NO_FAMILY)
        if built_in := self.backbone.built_in:
            names = built_in.judge(*built_in.votes(classes), reject=False).families
            for index, name in enumerate(FAMILY_NAMES):
                family[names == name] = index
        return traits_of(classes, rows[:, self.transmitter_part], rows[:, -1 - COLUMNS : -1], rows[:, -1], family)

    def keep_only(self, entries: Iterable[Entry]) -> None:
        """Let go of what was computed for examples that are gone."""
        digests = {entry.digest for entry in entries}
        self._vectors = {key: vector for key, vector in self._vectors.items() if key[0] in digests}

    def _compute(self, views: Iterable[tuple[Example, float]]) -> dict[ViewKey, Floats]:
        made: dict[ViewKey, Floats] = {}
        batch: dict[ViewKey, Samples] = {}
        held = 0
        for example, ratio in views:
            batch[example.entry.digest, ratio] = windows = cut(view(example, ratio))
            held += len(windows)
            if held >= _BATCH:
                made |= self._pool(batch)
                batch, held = {}, 0
        return made | self._pool(batch) if batch else made

    def _pool(self, batch: dict[ViewKey, Samples]) -> dict[ViewKey, Floats]:
        starts = np.cumsum([0, *map(len, batch.values())])[:-1]
        windows = np.concatenate(list(batch.values()))
        embeddings = self.backbone.embed(windows)
        rows = np.hstack([embeddings, pulse_lengths(windows), np.ones((len(windows), 1), np.float32)])
        rows *= self.backbone.weigh(embeddings)[:, np.newaxis]
        return dict(zip(batch, np.add.reduceat(rows, starts), strict=True))
