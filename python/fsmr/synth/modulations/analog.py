"""Analogue transmitters: AM in its four forms, FM for voice, and stereo broadcast FM."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import fft

from ...dsp.arrays import Samples
from .. import messages
from ..chance import log_uniform, pick, pick_weighted
from ..messages import TOP, Message
from ..pulses import INTERPOLATOR, Pulse, stretch
from ..waves import Wave, phasor
from . import NARROWEST

# ITU-R BS.450 and IEC 62106.
BROADCAST_WIDTH_HZ, DEVIATION_HZ, AUDIO_HZ, PILOT_HZ, RDS_BAUD = 200e3, 75e3, 15e3, 19e3, 1187.5


def _audio(message: Message, top: float, count: int, rng: Generator, analytic: bool = False) -> Samples:
    """A message that reaches up to `top` cycles a sample."""
    needed = INTERPOLATOR.symbols_for(count, TOP / top)
    wave = message(max(needed, 128), rng)
    if analytic:
        size = fft.next_fast_len(len(wave))
        wave = fft.ifft(fft.rfft(wave, size), size) * 2
    return stretch(wave[:needed], TOP / top, count, rng)


@dataclass(frozen=True)
class Am:
    label: str
    bandwidth: float
    message: Message
    depth: float  # the message's RMS over the carrier, where there is one
    limited: bool = False  # a limiter keeps the envelope from crossing zero
    lower: bool = False  # which single sideband

    def emit(self, count: int, rng: Generator) -> Samples:
        single = "SSB" in self.label
        wave = _audio(self.message, self.bandwidth / (1 if single else 2), count, rng, analytic=single)
        if self.label.endswith("WC"):
            wave = 1 + (np.tanh(self.depth * wave.real) if self.limited else self.depth * wave)
        if single:
            wave = wave * phasor(-self.bandwidth / 2 * np.arange(count))
        return np.asarray(wave.conj() if self.lower else wave, np.complex64)


@dataclass(frozen=True)
class Fm:
    bandwidth: float
    message: Message
    index: float  # peak deviation over the top audio frequency
    drive: float = 0.4  # the message's RMS over the peak deviation, before the limiter
    squelch_tone: float = 0.0  # deviation of a sub-audible tone, over the peak
    label: str = "FM"

    def emit(self, count: int, rng: Generator) -> Samples:
        top = self.bandwidth / 2 / (1 + self.index)  # Carson's rule
        swing = np.tanh(self.drive * _audio(self.message, top, count, rng).real)
        swing = swing + self.squelch_tone * phasor(top * rng.uniform(0.02, 0.08) * np.arange(count) + rng.random()).real
        return phasor(np.cumsum(swing, dtype=np.float64) * top * self.index)


@dataclass(frozen=True)
class Broadcast:
    bandwidth: float
    message: Message
    drive: float
    stereo: float  # level of the difference channel
    rds: float  # its share of the deviation
    audio_hz: float = AUDIO_HZ  # most of a programme's power lies far lower
    label: str = "FM"

    def emit(self, count: int, rng: Generator) -> Samples:
        hertz = self.bandwidth / BROADCAST_WIDTH_HZ
        middle, side = (
            np.tanh(self.drive * _audio(self.message, self.audio_hz * hertz, count, rng).real) for _ in range(2)
        )
        pilot = phasor(PILOT_HZ * hertz * np.arange(count) + rng.random())
        chips, sps = Pulse("root-raised-cosine", 1.0), 1 / (2 * RDS_BAUD * hertz)
        data = chips.shape(np.sign(rng.standard_normal(chips.symbols_for(count, sps))), sps, count, rng.random()).real
        audio = (middle + self.stereo * side * (pilot * pilot).imag) / (1 + self.stereo / 2)
        multiplex: Wave = 0.87 * audio + 0.09 * pilot.imag + self.rds * data * (pilot * pilot * pilot).imag
        return phasor(np.cumsum(multiplex, dtype=np.float64) * DEVIATION_HZ * hertz)


def _busy(bandwidth: float) -> float:
    """How likely a message is that fills its channel: such a signal is never sampled tightly."""
    return 1.5 if bandwidth < 0.45 else 0.3 if bandwidth < 0.8 else 0.0


def draw_am(label: str, bandwidth: float, rng: Generator) -> Am:
    # Without a carrier, tones are just other carriers, and a modem's audio is FSK.
    tonal = 0.5 if label == "AM-DSB-WC" else 0.0
    weights = {
        messages.speech: 4,
        messages.music: 1.5,
        messages.hiss: 3 * _busy(bandwidth),
        messages.tones: tonal,
        messages.modem: tonal / 2,
    }
    message = pick_weighted(rng, weights)
    if label == "AM-DSB-WC" and rng.random() < (0.6 if message is messages.hiss else 0.1):
        return Am(label, bandwidth, message, depth=log_uniform(rng, 0.5, 5))  # overmodulated, or a reduced carrier
    limited = label == "AM-DSB-WC" and rng.random() < 0.4
    depth = log_uniform(rng, 0.08, 0.7) if label == "AM-DSB-WC" else log_uniform(rng, 0.2, 1.5)
    return Am(label, bandwidth, message, depth, limited, lower=rng.random() < 0.5)


def draw_fm(label: str, bandwidth: float, rng: Generator) -> Fm | Broadcast:
    if rng.random() < 0.3:
        message = pick(rng, (messages.speech, messages.music, messages.music))
        drive, stereo = log_uniform(rng, 0.03, 1.2), log_uniform(rng, 0.02, 1)
        rds = pick(rng, (0, 0.03, 0.05))
        if rng.random() < 0.55:  # compressed, and heavy in the bass
            return Broadcast(bandwidth, message, log_uniform(rng, 0.2, 1.3), stereo, rds, log_uniform(rng, 1500, 8000))
        return Broadcast(bandwidth, message, drive, stereo, rds)
    if rng.random() < 0.12:
        return Fm(min(bandwidth, 0.7), messages.hum, log_uniform(rng, 1, 6), rng.uniform(0.15, 0.45))
    loud = {messages.hiss: 3, messages.tones: 0.4, messages.modem: 0.6}
    weights = {messages.speech: 4.0, messages.music: 1.0} | {each: w * _busy(bandwidth) for each, w in loud.items()}
    index = log_uniform(rng, 0.6, 2.5) if rng.random() < 0.6 else log_uniform(rng, 1, 12)
    return Fm(bandwidth, pick_weighted(rng, weights), index, log_uniform(rng, 0.12, 1), pick(rng, (0, 0, 0.15)))


DRAWERS = {"FM": draw_fm, **dict.fromkeys(("AM-DSB-WC", "AM-DSB-SC", "AM-SSB-WC", "AM-SSB-SC"), draw_am)}
# Speech leaves most of its channel empty, so it is zoomed further than its nominal width suggests.
WIDTHS = {label: {(NARROWEST, 1 / 12): 0.1, (1 / 13, 0.45): 0.5, (0.4, 1.25): 0.4} for label in DRAWERS}
