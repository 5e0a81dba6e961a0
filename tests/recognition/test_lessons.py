"""What teaching picks out of a recording."""

import numpy as np
import pytest
from gnuradio.fsmr import FsmrError, Library
from gnuradio.fsmr.dsp.band import Band, band_between
from gnuradio.fsmr.recognition.lessons import find_lesson
from gnuradio.fsmr.synth.transmitters import draw_transmitter
from gnuradio.fsmr.tuning import Tuning

from tests.support.devices import DOORBELL, WEATHER, record

TUNING = Tuning(samp_rate=250e3, center_freq=433.92e6)


@pytest.mark.parametrize("device", [DOORBELL, WEATHER])
def test_stretches_are_on_the_signal_and_hold_several_windows(device):
    examples = find_lesson("x", record(device, on_s=(0.2, 1.2), length_s=1.5), TUNING).examples
    assert 2 <= len(examples) <= 5
    assert len({example.entry.lesson for example in examples}) == 1
    for example in examples:
        assert example.entry.frequency == pytest.approx(433.96e6, abs=2e3)
        assert len(example.samples) >= 3 * 1024
        assert min(np.mean(abs(part) ** 2) for part in np.array_split(example.samples, 4)) > 0.1**2 / 4


def test_the_strongest_signal_is_taught_unless_a_band_is_named():
    both = record(WEATHER, offset_hz=-60e3) + record(DOORBELL, level=0.05, seed=1)
    strongest, named = (find_lesson("x", both, TUNING, within=band) for band in (None, Band(0.15, 0.1)))
    assert strongest.examples[0].entry.frequency == pytest.approx(433.86e6, abs=3e3)
    assert named.examples[0].entry.frequency == pytest.approx(433.96e6, abs=2e3)


def test_a_short_burst_is_preferred_to_a_spur_and_a_dc_spike():
    samples = record(WEATHER, on_s=(0.1, 0.13))
    samples += 0.05 + 0.04 * np.exp(-2j * np.pi * 0.3 * np.arange(len(samples)))
    assert find_lesson("x", samples, TUNING).examples[0].entry.frequency == pytest.approx(433.96e6, abs=3e3)


def test_a_bare_carrier_is_taught_if_nothing_else_is_there():
    lesson = find_lesson("x", record(lambda times, rng: 1.0), TUNING)
    assert (lesson.modulation, lesson.examples[0].entry.frequency) == ("CW", pytest.approx(433.96e6, abs=200))


def test_a_signal_that_fills_the_band_is_taught():
    rng = np.random.default_rng(0)
    assert Library().add("wide", draw_transmitter("QPSK", rng, 0.6).emit(30_000, rng))


@pytest.mark.parametrize("dc", [0, 0.1])
@pytest.mark.parametrize("count", [1025, 5000, 100_000])
def test_noise_alone_is_refused(count, dc):
    with pytest.raises(FsmrError, match="only noise"):
        Library().add("x", record(None)[:count] + dc)


def test_bad_samples_do_not_reach_the_library():
    samples, library = record(WEATHER), Library()
    samples[::9000] = np.nan
    library.add("x", samples)
    assert [bool(np.isfinite(example.samples).all()) for example in library.examples()] == [True] * len(library) != []


@pytest.mark.parametrize(
    ("low", "high", "tuning", "expected"),
    [
        (433.92e6, 433.97e6, TUNING, (0, 0.2)),
        (-50e3, -25e3, TUNING, (-0.2, -0.1)),
        (25e3, None, TUNING, (0.1, 0.5)),
        (433.97e6, None, TUNING, (0.2, 0.5)),
        (None, 25e3, TUNING, (-0.5, 0.1)),
        (0.1, 0.2, Tuning(), (0.1, 0.2)),
        (868e6, 869e6, TUNING, None),
        (None, 400e6, TUNING, None),
    ],
)
def test_band_edges_are_on_the_air_or_from_the_centre(low, high, tuning, expected):
    band = band_between(low, high, tuning)
    assert (band and (band.low, band.high)) == (expected and pytest.approx(expected))
