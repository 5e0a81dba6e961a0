from dataclasses import replace

import numpy as np
import pytest
from gnuradio import fsmr
from gnuradio.fsmr.tuning import Tuning

from tests.support.bands import SCENE, SCENE_RATE, add, fsk, noise, ofdm, ook, psk, scene, speech
from tests.support.monitors import RECORDING, ended, reports, scanned, started

ROW = 512  # the time resolution at 250 kS/s


def test_each_transmission_is_one_event_with_its_family_place_and_level():
    events = scanned(scene())
    assert [event.family for event in events] == [family for family, *_ in SCENE]
    for event, (_, start, count, center) in zip(events, SCENE, strict=True):
        assert (event.sample_start, event.sample_count) == pytest.approx((start, count), abs=2 * ROW)
        assert event.frequency == pytest.approx(433.92e6 + center * SCENE_RATE, abs=1e3)
        assert event.time == pytest.approx(1.7e9 + event.sample_start / SCENE_RATE, abs=1e-5)
    assert events[1].label == "BPSK"
    assert events[1].power_db == pytest.approx(10 * np.log10(0.05**2 * 10**2.5 / 25), abs=0.5)
    assert events[1].snr_db == pytest.approx(24.4, abs=1)


def test_digital_signals_have_their_symbol_rate_and_deviation():
    _, bpsk, sensor = scanned(scene())
    assert (bpsk.symbol_rate, bpsk.deviation) == (pytest.approx(10e3, rel=0.02), None)
    assert (sensor.symbol_rate, sensor.deviation) == pytest.approx((5e3, 5e3), rel=0.1)


@pytest.mark.parametrize("options", [{"chunk": 997}, {"chunk": 24_576}, {"threads": 3}])
def test_chunks_and_threads_change_nothing(options):
    assert reports(scene(), **options) == reports(scene())


@pytest.mark.parametrize("seed", range(4))
def test_threads_change_nothing_through_dropouts_retunes_and_lost_samples(seed):
    rng = np.random.default_rng(seed)
    band = np.tile(scene(), 3) + np.complex64(0.2)
    for start in rng.integers(0, len(band), 12):
        band[start : start + rng.integers(100, 30_000)] = 0
    pieces = np.split(band, np.sort(rng.integers(0, len(band), 3)))

    def told(threads):
        statuses = []
        monitor = started(threads=threads, on_status=statuses.append)
        events = monitor.feed(pieces[0]) + monitor.skip(1000) + monitor.feed(pieces[1]) + monitor.feed(pieces[2])
        events += monitor.retune(replace(RECORDING, center_freq=868e6)) + monitor.feed(pieces[3]) + monitor.finish()
        return events, statuses

    assert all(told(1))
    assert told(2) == told(1)


def test_a_long_signal_is_reported_within_half_a_second_and_again_under_one_id():
    band, tenth = add(noise(700_000), psk(700_000, 25, order=2), 0, 0.1, 1 / 25, snr_db=20), 25_000
    monitor = started()
    told = [(at + tenth, event) for at in range(0, len(band), tenth) for event in monitor.feed(band[at : at + tenth])]
    [last] = monitor.finish()
    times = [at / SCENE_RATE for at, _ in told]
    assert times[0] <= 0.5
    assert np.diff([*times, len(band) / SCENE_RATE]).max() < 1.5
    assert {(event.id, event.final) for _, event in told} == {(last.id, False)}
    assert (last.final, last.sample_count) == (True, len(band))


def test_a_retune_ends_open_events_at_the_old_frequency():
    band, monitor = add(noise(100_000), psk(100_000, 25), 0, 0.1, 1 / 25, snr_db=20), started()
    monitor.feed(band)
    [before] = monitor.retune(replace(RECORDING, center_freq=868e6, time=None))
    [after] = ended(monitor.feed(band) + monitor.finish())
    assert (before.final, before.sample_start, before.sample_count) == (True, 0, 100_000)
    assert (after.sample_start, after.time) == (100_000, pytest.approx(1.7e9 + 0.4, abs=1e-5))
    assert (before.frequency, after.frequency) == pytest.approx((433.945e6, 868.025e6), abs=500)
    assert after.id != before.id


def test_offsets_stay_exact_past_lost_samples_and_two_to_the_32():
    monitor = started()
    monitor.skip(2**32 + 5)
    events = ended(monitor.feed(scene()) + monitor.finish())
    assert [event.sample_start - 2**32 - 5 for event in events] == [event.sample_start for event in scanned(scene())]


def test_without_a_rate_frequencies_are_in_cycles_a_sample():
    events = scanned(scene(), Tuning(file="band.cf32"))
    assert [event.frequency_offset for event in events] == pytest.approx([center for *_, center in SCENE], abs=5e-3)
    assert {event.frequency for event in events} == {None}


def test_a_signal_that_fills_the_band_from_start_to_end_is_found():
    [event] = scanned(add(noise(100_000), psk(100_000, 2, order=2), 0, 0.02, 0.5, snr_db=25))
    assert (event.family, event.sample_count) == ("psk", 100_000)
    assert event.bandwidth == pytest.approx(0.55 * SCENE_RATE, rel=0.15)


def test_packets_that_fill_the_band_with_hardly_a_gap_are_one_event():
    packets = ofdm(100_000, 0.82) * (np.arange(100_000) % 4000 < 3840)
    [event] = scanned(add(noise(100_000), packets, 0, 0, 0.82, snr_db=30), replace(RECORDING, samp_rate=20e6))
    assert event.bandwidth == pytest.approx(0.82 * 20e6, rel=0.1)
    assert event.snr_db == pytest.approx(30, abs=4)


def test_a_burst_of_400_samples_is_named():
    [event] = scanned(add(noise(60_000), psk(400, 4, order=2), 30_000, 0.1, 1 / 4, snr_db=25))
    assert event.family == "psk"
    assert (event.sample_start, event.sample_count) == pytest.approx((30_000, 400), abs=40)


def test_speech_with_pauses_is_fm_throughout():
    wave = np.exp(2j * np.pi * 5e3 / SCENE_RATE * np.cumsum(speech(400_000, SCENE_RATE)))
    [event] = scanned(add(noise(400_000), wave, 0, -0.2, 16e3 / SCENE_RATE, snr_db=30))
    assert (event.label, event.sample_count) == ("FM", 400_000)


@pytest.mark.parametrize("snr_db", [-18, -10, 10])
def test_a_spur_is_a_carrier_however_faint(snr_db):
    [event] = scanned(add(noise(200_000), np.ones(200_000), 0, 0.2137, 1, snr_db))
    assert event.label == "CW"


def test_a_taught_label_is_found_at_another_frequency_and_level():
    library = fsmr.Library()
    library.add("sensor", add(noise(90_000, 1), fsk(50_000, 50, 0.02, 1), 20_000, -0.1, 1 / 25, snr_db=30), SCENE_RATE)
    events = scanned(scene(), library=library)
    assert [(event.taught, event.label == "sensor") for event in events] == [(False, False)] * 2 + [(True, True)]


@pytest.mark.parametrize(
    ("ignore", "left"),
    [([433.87e6], [0.08, 0.3]), ([(433.98e6, 434.1e6)], [-0.2, 0.08]), ([433.94e6], [-0.2, 0.08, 0.3])],
)
def test_a_frequency_hides_only_a_spur_and_a_range_hides_all(ignore, left):
    band = add(noise(100_000), np.ones(100_000), 0, -0.2, 1, snr_db=0)
    add(band, psk(100_000, 25), 0, 0.08, 1 / 25, snr_db=20)
    add(band, ook(60, 100), 20_000, 0.3, 1 / 25, snr_db=20)
    assert [event.frequency_offset / SCENE_RATE for event in scanned(band, ignore=ignore)] == pytest.approx(
        left, abs=5e-3
    )


@pytest.mark.parametrize(
    "options",
    [{"threads": 0}, {"threads": 1.5}, {"clip_samples": 0}, {"ignore": ["x"]}, {"ignore": 5e6}, {"ignore": [np.nan]}],
)
def test_impossible_settings_are_refused_by_name(options):
    with pytest.raises(fsmr.FsmrError, match=f"^{next(iter(options))}="):
        started(**options)
