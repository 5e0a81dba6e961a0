"""A radio that needs no hardware: a few transmitters at 433 and 868 MHz, each on a schedule of its own."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..dsp.arrays import Samples
from ..errors import FsmrError
from ..synth import messages
from ..synth.chance import white_noise
from ..synth.constellations import CONSTELLATIONS
from ..synth.modulations import Transmitter
from ..synth.modulations.analog import Fm
from ..synth.modulations.chirp import Chirp
from ..synth.modulations.fsk import Fsk
from ..synth.modulations.keying import Keyed
from ..synth.modulations.linear import Linear
from ..synth.pulses import INTERPOLATOR, Pulse, stretch
from ..synth.scenes import NOISE_DB
from ..synth.waves import amplitude, shift, unit_power
from ..tuning import Tuning
from .timing import PIECE_S, paced

NAME, CENTER_FREQ, SAMP_RATE = "simulated", 433.92e6, 1e6
_LOWEST_RATE, _HIGHEST_RATE = 250e3, 10e6
_NATIVE_RATE = 200e3  # of the transmitters, whose settings are in samples


@dataclass(frozen=True)
class Station:
    transmitter: Transmitter
    frequency: float
    snr_db: float
    first_s: float
    length_s: float
    period_s: float


_QPSK = Linear("QPSK", CONSTELLATIONS["QPSK"][0], 5, Pulse("root-raised-cosine", 0.35))
STATIONS = (
    Station(Fm(0.08, messages.hiss, index=2.0), 433.575e6, 30, 0.3, 2.6, 5.3),  # a walkie-talkie
    Station(Chirp(0.3125, 128, shifted=1), 433.72e6, 20, 0.8, 0.45, 2.9),  # LoRa, at 62.5 kHz
    Station(
        Keyed(60, ((1, 3), (3, 1)), packet_bits=24, gap_units=20, rise=4), 433.865e6, 28, 0.5, 0.5, 2.3
    ),  # a doorbell
    Station(Fsk("2FSK", 20, 3.0, Pulse("gaussian", 2.0)), 434.01e6, 24, 1.1, 0.12, 1.7),  # a weather sensor
    Station(_QPSK, 434.22e6, 22, 0.2, 1.1, 3.1),  # a data link
    Station(Fsk("GFSK", 8, 1.0, Pulse("gaussian", 0.5)), 868.38e6, 24, 0.1, 0.15, 0.7),  # a meter
)


class SimulatedRadio:
    """A `Radio` that obeys at once. Its samples come at their true pace."""

    name, limits = NAME, (0.0, math.inf)

    def __init__(self, samp_rate: float = SAMP_RATE, center_freq: float = CENTER_FREQ) -> None:
        if not _LOWEST_RATE <= samp_rate <= _HIGHEST_RATE:
            raise FsmrError(f"{NAME}: it has no sample rate of {samp_rate:g}; choose one from 250k to 10M")
        self.samp_rate = samp_rate
        self.frequency: float | None = center_freq
        self._rng = np.random.default_rng(0)
        self._waves = [self._emit(station) for station in STATIONS]

    def tune(self, frequency: float) -> None:
        self.frequency = frequency

    def chunks(self) -> Iterator[Tuning | Samples]:
        return paced(self._endless())

    def close(self) -> None:
        pass

    def receive(self, start: int, count: int) -> Samples:
        """`count` samples from sample `start` on, with fresh noise."""
        rate, samples = self.samp_rate, white_noise(self._rng, count)
        for station, wave in zip(STATIONS, self._waves, strict=True):
            offset = (station.frequency - (self.frequency or 0.0)) / rate
            if abs(offset) + station.transmitter.bandwidth * _NATIVE_RATE / rate / 2 < 0.5:
                period, phase = round(station.period_s * rate), start - round(station.first_s * rate)
                for begin in range(-(phase % period), count, period):
                    first, part = max(begin, 0), wave[max(-begin, 0) : count - begin]
                    samples[first : first + len(part)] += shift(part, offset, offset * (first - begin))
        return samples * np.float32(amplitude(NOISE_DB))

    def _endless(self) -> Iterator[Tuning | Samples]:
        yield Tuning(samp_rate=self.samp_rate)
        start, count = 0, math.ceil(PIECE_S * self.samp_rate)
        while True:
            yield self.receive(start, count)
            start += count

    def _emit(self, station: Station) -> Samples:
        count, oversampling = round(station.length_s * self.samp_rate), self.samp_rate / _NATIVE_RATE
        native = station.transmitter.emit(INTERPOLATOR.symbols_for(count, oversampling), self._rng)
        level = amplitude(station.snr_db) * (station.transmitter.bandwidth / oversampling) ** 0.5
        return np.asarray(level * unit_power(stretch(native, oversampling, count, self._rng)), np.complex64)
