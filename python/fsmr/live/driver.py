"""The process that holds a radio: GNU Radio's source writes to a socket, and a connection brings the frequencies.

Drivers crash, spin or wait for ever when their radio is missing or goes away. Here that costs no output.
"""

import os
import signal
import sys
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

GAIN_SHARE = 0.6  # of its range by default: 30 dB on an RTL-SDR. Automatic gain would move the noise floor
_STOP_S = 2
_BUFFER_S, _MOST_BUFFERED = 0.5, 1 << 23  # for the moments in which the reader is not running
_CHUNK_S = 0.004  # that a block handles at once. With GNU Radio's usual 4096 samples, 20 MS/s costs half a core
_SAMPLE_BYTES, _LEAST_CHUNK = 8, 4096


@dataclass(frozen=True, kw_only=True)
class Settings:
    device: str
    samp_rate: float
    gain_db: float | None = None
    auto_gain: bool = False
    antenna: str | None = None
    ppm: float = 0.0

    @property
    def keys(self) -> set[str]:
        return {part.partition("=")[0].strip() for part in self.device.split(",")}

    @property
    def patience_s(self) -> int:
        """For opening. A USRP first loads its FPGA; an rtl_tcp that has a client leaves the next one waiting."""
        return 5 if "rtl_tcp" in self.keys else 60


class _Soapy:
    def __init__(self, settings: Settings) -> None:
        from gnuradio import soapy

        signal.alarm(settings.patience_s)
        self.source = source = soapy.source(settings.device, "fc32", 1, "", "", [""], [""])
        source.set_sample_rate(0, settings.samp_rate)
        self.samp_rate = source.get_sample_rate(0)
        reach, gains = source.get_frequency_range(0), source.get_gain_range(0)
        self.limits = min((r.minimum() for r in reach), default=0), max((r.maximum() for r in reach), default=0)
        if settings.antenna:
            source.set_antenna(0, _antenna(settings.antenna, source.list_antennas(0)))
        if settings.ppm:
            source.set_frequency_correction(0, settings.ppm)
        if settings.auto_gain or source.has_gain_mode(0):
            source.set_gain_mode(0, settings.auto_gain)
        if not settings.auto_gain:
            source.set_gain(0, _gain(settings.gain_db, gains.minimum(), gains.maximum()))

    def tune(self, frequency: float) -> float:
        self.source.set_frequency(0, frequency)
        return float(self.source.get_frequency(0))


class _Osmocom:
    def __init__(self, settings: Settings) -> None:
        errors = os.dup(2)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # one of its libraries lists its routines as it loads
        import osmosdr

        os.dup2(errors, 2)
        signal.alarm(settings.patience_s)
        self.source = source = osmosdr.source(f"numchan=1 {settings.device}")
        source.set_sample_rate(settings.samp_rate)
        self.samp_rate = source.get_sample_rate()
        self.limits = _ends(source.get_freq_range())
        if settings.antenna:
            source.set_antenna(_antenna(settings.antenna, source.get_antennas()))
        source.set_freq_corr(settings.ppm)
        source.set_gain_mode(settings.auto_gain)
        if not settings.auto_gain:
            # gr-osmosdr believes that the gain starts at 0, and would not pass that value on.
            source.set_gain(_gain(settings.gain_db, *_ends(source.get_gain_range())) or 0.01)

    def tune(self, frequency: float) -> float:
        self.source.set_center_freq(frequency)
        return float(self.source.get_center_freq())


class Refused(Exception):
    """A setting that the radio does not have, with the remedy."""


def _ends(ranges: Any) -> tuple[float, float]:
    try:
        return ranges.start(), ranges.stop()
    except RuntimeError:  # the only way in which gr-osmosdr tells Python that there are none
        return 0, 0


def _antenna(name: str, names: list[str]) -> str:
    if name not in names:
        raise Refused(f"it has no antenna {name!r}; choose from {', '.join(names)}")
    return name


def _gain(gain_db: float | None, lowest: float, highest: float) -> float:
    if gain_db is None:
        return lowest + GAIN_SHARE * (highest - lowest)
    if not lowest - 0.5 <= gain_db <= highest + 0.5:
        raise Refused(f"it has no gain of {gain_db:g} dB; give a --gain from {lowest:g} to {highest:.3g}")
    return min(max(gain_db, lowest), highest)


def serve(control: Connection, outlet: int) -> None:
    """Answer the settings with the rate and the limits, and each frequency with the true one. Text is a refusal."""
    settings: Settings = control.recv()
    graph: Any = None
    chunk = max(round(_CHUNK_S * settings.samp_rate), _LEAST_CHUNK)
    os.environ["GR_CONF_DEFAULT_BUFFER_SIZE"] = str(_SAMPLE_BYTES * min(chunk, _MOST_BUFFERED))  # read on import
    try:
        from gnuradio import blocks, gr

        radio = _Soapy(settings) if "driver" in settings.keys and "soapy" not in settings.keys else _Osmocom(settings)
        signal.alarm(0)
        control.send((radio.samp_rate, radio.limits))
        while True:
            control.send(radio.tune(control.recv()))
            if graph is None:
                graph = gr.top_block(catch_exceptions=False)
                buffer = blocks.copy(gr.sizeof_gr_complex)
                buffer.set_min_output_buffer(0, min(round(_BUFFER_S * radio.samp_rate), _MOST_BUFFERED))
                graph.connect(radio.source, buffer, blocks.file_descriptor_sink(gr.sizeof_gr_complex, outlet))
                graph.start()
    except (EOFError, ConnectionError):
        signal.alarm(_STOP_S)  # like the one for opening, it ends the process wherever the driver hangs
        if graph is not None:
            graph.stop()
            graph.wait()
    except Refused as error:
        control.send(str(error))
    except ImportError as error:
        control.send(f"{error}; install GNU Radio and gr-osmosdr, or pipe the samples in: rtl_sdr - | fsmr live -")
    except (RuntimeError, ValueError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        remedy = "rtl_tcp runs there" if "rtl_tcp" in settings.keys else "it is connected and its driver is installed"
        control.send(f"{cause}; check that {remedy}, and that it has these settings")


def main() -> None:
    os.dup2(2, 1)  # drivers print, and the standard output may carry JSON
    serve(Connection(int(sys.argv[1])), int(sys.argv[2]))
