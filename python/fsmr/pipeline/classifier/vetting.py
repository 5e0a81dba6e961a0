"""Telling signals from noise where the spectrum cannot: a floor that is a signal, and humps and spurs that are not."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...dsp.arrays import Samples
from ...dsp.band import Band
from ...dsp.extraction import Channel
from ...dsp.notch import notch
from ...dsp.structure import has_cyclic_prefix, is_gaussian
from ...dsp.windows import WINDOW, cut
from ...labels import CARRIER, NOISE, UNKNOWN
from .findings import WHOLE_BAND, a_few, glance
from .frame import PROBES, Frame
from .sighting import UNSURE, Sighting

if TYPE_CHECKING:
    from ...recognition.recognizer import Result

CERTAIN = 0.95  # of a family: what it takes to believe in a signal that may be a spur or a hump
_SURE = 0.8  # of a family: what it takes to overrule the spectrum
_QUIET_SHARE = 0.6  # of the windows; a faint or lightly loaded signal is noise in many
_PREFIX_SAMPLES = 1 << 16  # enough for the 8192 carriers of DVB-T
_FAINT_SNR = 4.0  # ripples of the floor stay below this
_FLOOR_PROBES = 24
_SPUR_SNR, _SPUR_ZOOM = 10.0, 2  # a signal this weak and narrow may be a spur
_LINE_ZOOM = 16  # faint FM this narrow is a line that wobbles
_NOISE_LIKE = {"OFDM", "AM-SSB-SC"}
_RAW = Channel(WHOLE_BAND, 1)


def look_at_floor(frame: Frame, sighting: Sighting, peaks: tuple[Band, ...]) -> Sighting:
    """A signal that fills the band is its own noise floor, and shows at most its ripples or its carrier."""
    whole = Sighting(start=sighting.start, stop=sighting.stop)
    for most in (PROBES, _FLOOR_PROBES):  # a longer look only if the short one is not unanimous
        windows = a_few(cut(frame.samples[whole.start : whole.stop]), most) - np.complex64(frame.offset)
        bare = notch(windows, _RAW, peaks)
        result = frame.recognizer.classify(bare, frame.samp_rate)
        quiet = (result.labels == NOISE) | (result.labels == CARRIER)
        if quiet.all() or not quiet.any() or len(quiet) * WINDOW >= whole.stop - whole.start:
            break
    if quiet.mean() < _QUIET_SHARE and _is_modulation(frame, sighting, windows[~quiet], bare[~quiet], peaks):
        return whole
    return replace(whole, noise=float(result.confidence[quiet].mean()) if quiet.any() else UNSURE)


def _is_modulation(frame: Frame, sighting: Sighting, windows: Samples, bare: Samples, peaks: tuple[Band, ...]) -> bool:
    """Shaped noise can pass for several modulations. Only OFDM has its envelope too, and that has a prefix."""
    answer, gaussian = frame.ask(windows, 1), is_gaussian(bare)
    sure = answer.family_confidence > _SURE
    if sure and answer.family == "ofdm" and (not gaussian or glance(bare).band == WHOLE_BAND):
        return True  # noise that is flat does not deceive the network, and a faint signal may hide its prefix
    if answer.label in _NOISE_LIKE or (gaussian and answer.confidence < _SURE):  # few windows pass for Gaussian
        stretch = frame.samples[min(sighting.start, max(0, sighting.stop - _PREFIX_SAMPLES)) : sighting.stop]
        stretch = notch(stretch[np.newaxis, :_PREFIX_SAMPLES], _RAW, peaks)[0]
        plausible = answer.family != "analog" and (not peaks or answer.family_confidence > UNSURE)
        return plausible and has_cyclic_prefix(stretch)  # which a comb of spurs can imitate
    if not peaks:
        return True
    if answer.family == "amplitude" and not any(other.wide for other in sighting.others):
        return False  # the skirts of narrow OOK are pulses too
    return sure and answer.family not in (None, "carrier", "analog")


def is_hump(frame: Frame, sighting: Sighting) -> bool:
    """Whether the signal is only a rise in the noise: a ripple, a gain step or the receiver's channel filter."""
    signal = sighting.signal
    if signal is None:
        return False
    centred = signal.start == 0 and abs(signal.band.center) < signal.band.width / 8
    suspect = centred or signal.wide or (signal.snr or 0) < _FAINT_SNR
    ended = signal.start < WINDOW < len(frame.samples) - signal.stop  # as the floor does when the gain falls
    if not suspect and not ended and signal.stop - signal.start < PROBES * WINDOW * sighting.zoom:
        return False
    zoomed = replace(sighting, start=signal.start).zoomed(frame.samples, sighting.zoom)[1]
    if len(zoomed) < WINDOW:  # too few to tell
        return (signal.snr or np.inf) < _FAINT_SNR
    if not is_gaussian(a_few(cut(zoomed), _FLOOR_PROBES)):
        return False
    answer = frame.ask(cut(zoomed), sighting.zoom)  # OOK that is on half the time has the kurtosis of noise too
    doubtful = answer.label in _NOISE_LIKE or answer.family is None or answer.family_confidence < CERTAIN
    unlikely = answer.confidence < _SURE and answer.family in ("psk", "qam", "ofdm", None)
    unlikely |= ended and answer.label == UNKNOWN
    return doubtful and (suspect or unlikely) and not has_cyclic_prefix(zoomed[:_PREFIX_SAMPLES])


def is_spur(result: "Result", row: int, sighting: Sighting) -> bool:
    """Whether it is one of the receiver's own lines, which are faint or stand at 0 Hz."""
    signal, label = sighting.signal, result.labels[row]
    if signal is None or signal.spike:  # the detector takes the DC offset away, and finds any other line
        return bool(label == CARRIER)
    if sighting.zoom < _SPUR_ZOOM or signal.snr is None or signal.snr > _SPUR_SNR or result.taught[row]:
        return False
    line = label in (CARRIER, UNKNOWN) or label.startswith("AM-")  # any sidebands would be under the noise
    line |= label == "FM" and sighting.zoom >= _LINE_ZOOM
    return bool(line or result.family_confidence[row] < CERTAIN)
