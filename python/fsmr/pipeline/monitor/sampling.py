"""Choosing the few samples by which a signal is named and measured."""

import math

import numpy as np

from ...dsp.arrays import Samples
from ...dsp.band import zoom_factor
from ...dsp.detection import Detector
from ...dsp.extraction import Channel
from ...dsp.notch import notch
from ...dsp.signals import Signal
from ...dsp.windows import WINDOW, replicate, strongest

_OVERLAP = 2  # windows for each window's length of signal, at most


def windows_of(signal: Signal, factor: int, most: int, detector: Detector) -> Samples:
    """Up to `most` zoomed windows, spread over the times at which the signal was on since its last look."""
    channel, span, row = Channel(signal.channel, factor), WINDOW * factor, detector.grid.size
    start = max(signal.start, detector.samples.start)
    length = signal.stop - start
    if not len(signal.moments) or length <= 0:
        return np.empty((0, WINDOW), np.complex64)
    if length <= span:
        burst = _take(signal, channel, detector, start, math.ceil(length / factor))
        return notch(replicate(burst[np.newaxis]), channel, signal.crossing)
    on = min(len(signal.moments) * row, length)
    count = min(most, len(signal.moments) * max(1, row // span), math.ceil(_OVERLAP * on / span))
    # A window shorter than a row could miss a short burst in it, so the strongest one nearby is taken.
    searched = max(span, min(2 * row, length)) if signal.wide or on < length - 2 * row else span
    places = (np.arange(count) + 0.5) * len(signal.moments) / count
    centres = signal.moments[places.astype(int)] + ((places % 1 - 0.5) * row).astype(int)
    firsts = sorted({max(start, min(at, signal.stop - searched)) for at in (centres - searched // 2).tolist()})
    windows = [strongest(_take(signal, channel, detector, first, searched // factor)) for first in firsts]
    return notch(np.stack(windows), channel, signal.crossing)


def first_stretch(signal: Signal, most: int, detector: Detector) -> tuple[Samples, int]:
    """Up to `most` zoomed samples from where the signal was first on since its last look, and their decimation."""
    channel = Channel(signal.channel, zoom_factor(signal.band.width))
    heard = int(signal.moments[0]) - detector.grid.size if len(signal.moments) else signal.stop
    start = max(signal.start, detector.samples.start, heard)
    samples = _take(signal, channel, detector, start, min(most, max(0, signal.stop - start) // channel.factor))
    return notch(samples[np.newaxis], channel, signal.crossing)[0] if len(samples) else samples, channel.factor


def _take(signal: Signal, channel: Channel, detector: Detector, start: int, count: int) -> Samples:
    first = max(start - channel.reach, detector.samples.start)
    samples = detector.samples.since(first)[: (count + 1) * channel.factor + 2 * channel.reach]
    return channel.take(samples - np.complex64(signal.offset) if signal.offset else samples, 0, count, first - start)
