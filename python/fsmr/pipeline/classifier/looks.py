"""Second opinions on what to zoom in on, and how far."""

from dataclasses import replace

import numpy as np

from ...dsp.arrays import Floats, Samples
from ...dsp.band import Band, wrap, zoom_factor
from ...dsp.detection import find_signals
from ...dsp.signals import Signal, channel_for
from ...dsp.windows import cut
from ...labels import UNKNOWN
from .findings import a_few, glance, mean_power
from .frame import PROBES, Frame
from .sighting import Sighting
from .vetting import look_at_floor

_PEAKS_SHARE = 0.75  # of the power; with less in the peaks, they may be features of something wider
_HARMLESS_OFFSET = 1 / 50  # of the signal's power; the network has learnt to ignore that much
_LIKE_POWER = 4.0  # two parts of one signal lie within this ratio
_FARTHEST_PART = 12.0  # of their own widths apart, as the tones of slow FSK are
_STEADY = 1.4  # FSK at 8 dB has a lower kurtosis; two independent tones have 1.5, and one tone of FSK about 2
_DEEPER, _KEPT_POWER = 4, 0.8  # a deeper zoom must not lose a tone of FSK, since the other would look like OOK
_KEYED_BETWEEN, _KEYED_EDGES = 0.1, 8  # speech spends a fifth of the time near half its peak; one burst has two edges
# What a signal with a carrier at exactly 0 Hz turns into if that is taken away.
_WITH_CARRIER = {"OOK", "4ASK", "8ASK", "AM-DSB-WC", "AM-SSB-WC", "FM"}
_WITHOUT_CARRIER = {"BPSK", "4PAM", "8PAM", "AM-DSB-SC", "AM-SSB-SC", UNKNOWN}


def review(frame: Frame, sighting: Sighting) -> Sighting:
    """The sighting as the network should get it."""
    if sighting.noise is not None:
        return sighting
    if sighting.beside and sighting.signal is None:
        sighting = _uncovered(frame, sighting)
    signal = sighting.signal
    if signal is None:
        return _without_offset(frame, look_at_floor(frame, sighting, ()))
    peaks = [each for each in (signal, *sighting.others) if not each.wide]
    power = mean_power(frame.samples[sighting.start : sighting.stop]) - abs(frame.offset) ** 2
    if not signal.wide and sum(peak.power for peak in peaks) < _PEAKS_SHARE * power:
        floor = look_at_floor(frame, sighting, tuple(peak.band for peak in peaks))
        if floor.noise is None:
            return _without_offset(frame, floor)
    return _without_offset(frame, _with_parts(frame, sighting, signal))


def zoom_for(frame: Frame, sighting: Sighting) -> int:
    """Hard keying and clipping widen slow OOK until a window holds one pulse, which could be anything."""
    zoom = sighting.zoom
    if sighting.signal is None or sighting.deepest_zoom < _DEEPER * zoom:
        return zoom
    zoomed = sighting.zoomed(frame.samples, zoom)[1]
    if not _is_keyed(abs(zoomed)) or frame.ask(cut(zoomed), zoom).label == "OOK":
        return zoom
    deeper = sighting.zoomed(frame.samples, _DEEPER * zoom)[1]
    answer = frame.ask(cut(deeper), _DEEPER * zoom)
    whole = mean_power(deeper) > _KEPT_POWER * mean_power(zoomed)
    return _DEEPER * zoom if whole and answer.label == "OOK" else zoom


def _uncovered(frame: Frame, sighting: Sighting) -> Sighting:
    """A narrow signal that comes straight before or after a wide one is missed beside it, but found alone."""
    start, stretch = sighting.start, frame.samples[sighting.start : sighting.stop]
    if zoom_factor(glance(a_few(cut(stretch), PROBES) - np.complex64(frame.offset)).band.width) == 1:
        return sighting
    signal = next(iter(find_signals(stretch, frame.samp_rate)), None)
    return replace(sighting, signal=signal and replace(signal, start=start + signal.start, stop=start + signal.stop))


def _with_parts(frame: Frame, sighting: Sighting, signal: Signal) -> Sighting:
    """Peaks of like power are the tones of one signal if each comes and goes, while their sum is steady."""
    parts = [signal, *(other for other in sighting.others if _may_belong(other, signal))]
    if len(parts) == 1:
        return sighting
    centers = np.array([wrap(part.band.center - signal.band.center) for part in parts])
    widths = np.array([part.band.width for part in parts])
    low, high = float(min(centers - widths / 2)), float(max(centers + widths / 2))
    band = Band(wrap(signal.band.center + (low + high) / 2), min(high - low, 1.0))
    channel = channel_for(band, [other.band for other in sighting.others if not _may_belong(other, signal)])
    joined = replace(sighting, signal=replace(signal, band=band, channel=channel, power=sum(p.power for p in parts)))
    return joined if _kurtosis(frame.probes(joined)) < _STEADY < _kurtosis(frame.probes(sighting)) else sighting


def _without_offset(frame: Frame, sighting: Sighting) -> Sighting:
    """A line at 0 Hz inside the channel is the receiver's DC offset, unless it is the signal's own carrier."""
    signal = sighting.signal
    if sighting.noise is not None or (signal and signal.channel.overlap(Band(0, 0)) < 0):
        return sighting
    power = signal.power if signal else mean_power(frame.samples[sighting.start : sighting.stop])
    if abs(frame.offset) ** 2 < _HARMLESS_OFFSET * power:
        return sighting
    cleaned = replace(sighting, offset=frame.offset)
    without, kept = (frame.ask(frame.probes(each), sighting.zoom).label for each in (cleaned, sighting))
    return sighting if without in _WITHOUT_CARRIER and kept in _WITH_CARRIER else cleaned


def _kurtosis(windows: Samples) -> float:
    """Of a typical window: 1 for a constant envelope, 2 for noise, more for pulses."""
    power = abs(windows).astype(float) ** 2 + np.finfo(np.float32).tiny
    return float(np.median(np.mean(power**2, axis=1) / power.mean(axis=1) ** 2))


def _is_keyed(envelope: Floats) -> bool:
    """Whether it switches between off and on, and spends little time between."""
    rank = len(envelope) * 19 // 20
    on = np.partition(envelope, rank)[rank]
    between = np.count_nonzero(abs(envelope - on / 2) < on / 6) / len(envelope)
    return bool(between < _KEYED_BETWEEN and np.count_nonzero(np.diff(envelope > on / 2)) >= _KEYED_EDGES)


def _may_belong(part: Signal, signal: Signal) -> bool:
    apart = -part.band.overlap(signal.band) / max(part.band.width, signal.band.width)
    together = min(part.stop, signal.stop) - max(part.start, signal.start)
    span = max(part.stop, signal.stop) - min(part.start, signal.start)
    return not part.wide and part.power * _LIKE_POWER > signal.power and apart < _FARTHEST_PART and 2 * together > span
