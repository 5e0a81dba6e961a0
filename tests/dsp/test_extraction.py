from itertools import pairwise

import numpy as np
import pytest
from gnuradio.fsmr.dsp.band import Band, zoom_factor
from gnuradio.fsmr.dsp.extraction import Channel, extract


def tone(frequency, count=40_000):
    return np.exp(2j * np.pi * frequency * np.arange(count)).astype(np.complex64)


@pytest.mark.parametrize("width", np.geomspace(1e-5, 1 / 3, 23))
def test_a_zoomed_signal_fills_a_sixth_to_a_third_of_the_rate(width):
    factor = zoom_factor(width)
    assert factor.bit_count() == 1
    assert 1 / 6 < width * factor <= 1 / 3


def test_a_wide_signal_is_not_zoomed():
    assert zoom_factor(0.9) == 1


def test_bands_overlap_across_the_edge_of_the_spectrum():
    assert Band(0.49, 0.04).overlap(Band(-0.49, 0.04)) == pytest.approx(0.02)
    assert Band(0.1, 0.02).overlap(Band(0.2, 0.02)) == pytest.approx(-0.08)


@pytest.mark.parametrize("factor", [1, 2, 16, 128])
@pytest.mark.parametrize("center", [0.0, 0.2137, -0.499])
def test_a_tone_in_the_band_comes_out_shifted_with_its_gain_and_phase(factor, center):
    offset = 0.14 / factor
    out = extract(tone(center + offset), Band(center, 0.3 / factor), factor)
    np.testing.assert_allclose(out[40:-40], tone(offset)[::factor][40:-40], atol=3e-3)


@pytest.mark.parametrize("distance", [0.23, 0.5, 0.8, 1.0, 1.1, 3.05])
def test_a_neighbour_is_rejected_by_60_db(distance):
    out = extract(tone(0.1 + distance / 16), Band(0.1, 0.3 / 16), 16)
    assert abs(out[40:-40]).max() < 1e-3


def test_a_stretch_is_filtered_with_the_samples_around_it():
    out = extract(tone(0.25), Band(0.25, 0.02), 8, start=8000, stop=9001)
    np.testing.assert_allclose(out, np.ones(126), atol=3e-3)


@pytest.mark.parametrize(("factor", "width"), [(1, 1.0), (1, 0.3), (8, 1.0), (8, 0.02)])
def test_a_stream_gives_the_same_samples_however_it_is_cut(factor, width):
    rng = np.random.default_rng(factor)
    samples = rng.normal(size=20_002).astype(np.float32).view(np.complex64)
    channel, count = Channel(Band(0.123, width), factor), -(-len(samples) // factor)
    cuts = [0, *np.sort(rng.integers(0, count, 60)).tolist(), count]
    pieces = [channel.take(samples, first, stop - first) for first, stop in pairwise(cuts)]
    whole = extract(samples, Band(0.123, width), factor)
    np.testing.assert_array_equal(np.concatenate(pieces), whole)


@pytest.mark.parametrize("factor", [1, 4, 512])
@pytest.mark.parametrize("count", [3000, 100_000])
def test_all_beyond_the_ends_counts_as_zero(factor, count):
    samples = np.random.default_rng(count).normal(size=2 * count).astype(np.float32).view(np.complex64)
    band, room = Band(0.123, 0.2 / factor), 50 * factor
    for start, stop in ((0, count), (0, count // 2), (count // 2, count)):
        padded = extract(np.pad(samples, room), band, factor, room + start, room + stop)
        np.testing.assert_array_equal(extract(samples, band, factor, start, stop), padded)
