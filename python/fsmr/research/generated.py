"""A stand-in for RadioML 2018.01A: its 24 classes, centred, at 8 samples a symbol, through its kinds of channel."""

import numpy as np
from numpy.random import Generator

from ..dsp.arrays import Samples
from ..dsp.windows import WINDOW
from ..synth import channel
from ..synth.chance import pick, white_noise
from ..synth.constellations import CONSTELLATIONS
from ..synth.messages import music
from ..synth.modulations import Transmitter
from ..synth.modulations.analog import Am, Fm
from ..synth.modulations.fsk import Fsk
from ..synth.modulations.linear import Linear
from ..synth.pulses import Pulse
from ..synth.waves import amplitude, shift, unit_power

SPS = 8
ROLL_OFFS = (0.1, 0.4)
CLOCK_ERROR = 1e-4  # standard deviation of the sample rate's relative error, and of the carrier's in cycles a sample
DELAY_SPREADS = (0, 0.5, 1, 2)  # samples
ANALOG_WIDTH = 1 / 16
# RadioML's frames measure about twice their label, in dB over the sampled band. Following that keeps the papers'
# ranges of SNR as hard as they were.
SNR_A_LABEL = 2


def generate_cell(label: str, snr_label_db: int, count: int, rng: Generator) -> Samples:
    """`count` frames, (count, WINDOW), each from a new transmitter and channel."""
    signals = np.array([_frame(label, rng) for _ in range(count)])
    noise = white_noise(rng, signals.size).reshape(signals.shape)
    return signals + np.float32(amplitude(-SNR_A_LABEL * snr_label_db)) * noise


def _frame(label: str, rng: Generator) -> Samples:
    samples = _transmitter(label, 1 + CLOCK_ERROR * rng.normal(), rng).emit(WINDOW + channel.MAX_DELAY, rng)
    if spread := pick(rng, DELAY_SPREADS):
        samples = channel.multipath(samples, spread, rng)
    return shift(unit_power(samples[:WINDOW]), CLOCK_ERROR * rng.normal(), rng.random())


def _transmitter(label: str, clock: float, rng: Generator) -> Transmitter:
    if label == "FM":
        return Fm(ANALOG_WIDTH / clock, music, index=2)
    if label == "GMSK":
        return Fsk(label, SPS * clock, 0.5, Pulse("gaussian", 0.35))
    if label.startswith("AM"):
        return Am(label, ANALOG_WIDTH / clock, music, depth=0.5)
    return Linear(label, CONSTELLATIONS[label][0], SPS * clock, Pulse("root-raised-cosine", rng.uniform(*ROLL_OFFS)))
