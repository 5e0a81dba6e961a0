import itertools
from dataclasses import replace

import numpy as np
import pytest
from gnuradio.fsmr.dsp.detection import Detector
from gnuradio.fsmr.dsp.slices import Slicer

from tests.support.bands import SCENE, SCENE_RATE, add, noise, psk, quiet, scene
from tests.support.monitors import LIVE, RECORDING, ended, reports, started

SLOW = replace(RECORDING, samp_rate=8e3)


def statuses_of(samples, tuning, **options):
    statuses = []
    reports(samples, tuning, on_status=statuses.append, **options)
    return statuses


def test_a_quiet_band_gives_a_record_a_minute_without_a_gap():
    samples = noise(130 * 8000) * np.float32(0.01)
    statuses = statuses_of(samples, SLOW)
    assert [status.analysed_s for status in statuses] == pytest.approx([60, 60, 10], abs=0.6)
    assert [status.sample_start for status in statuses[1:]] == [s.sample_start + s.sample_count for s in statuses[:-1]]
    assert sum(status.sample_count for status in statuses) == len(samples)
    for status in statuses:
        assert status.time == pytest.approx(1.7e9 + status.sample_start / 8000, abs=1e-5)
        assert (status.frequency, status.skipped_s, status.clipped_share) == (433.92e6, 0, 0)
        assert status.noise_db == pytest.approx(-40, abs=1)
    assert statuses_of(samples, SLOW, chunk=7001) == statuses


def test_the_noise_floor_leaves_out_the_signals():
    [status] = statuses_of(scene(), RECORDING)
    assert status.noise_db == pytest.approx(20 * np.log10(0.05), abs=1)


def test_lost_samples_count_as_skipped():
    statuses = []
    monitor = started(LIVE, on_status=statuses.append)
    monitor.feed(noise(50_000))
    monitor.skip(125_000)
    monitor.feed(noise(25_000))
    monitor.finish()
    assert [(status.analysed_s, status.skipped_s) for status in statuses] == [(0.3, 0.5)]
    assert monitor.skipped.lost == 125_000


def test_a_receiver_that_hops_gives_one_record_for_each_frequency():
    statuses = []
    monitor = started(LIVE, on_status=statuses.append)
    for frequency in (1e8, 2e8, 1e8, 2e8, 1e8):
        monitor.retune(replace(LIVE, center_freq=frequency, time=None))
        monitor.feed(noise(25_000))
    monitor.finish()
    assert [(status.frequency, status.analysed_s) for status in statuses] == [(1e8, 0.3), (2e8, 0.2)]


def test_captures_an_hour_apart_are_not_pooled():
    statuses = []
    monitor = started(on_status=statuses.append)
    for hour in range(2):
        monitor.retune(replace(RECORDING, time=1.7e9 + 3600 * hour))
        monitor.feed(noise(25_000))
    monitor.finish()
    assert [status.time for status in statuses] == [1.7e9, 1.7e9 + 3600]


def test_naming_is_skipped_before_detection():
    statuses = []
    ticks = itertools.count(step=0.1)  # each slice takes a little longer than it lasts
    monitor = started(LIVE, shed=True, timer=lambda: next(ticks), on_status=statuses.append)
    monitor.feed(quiet(1_050_000))
    events = ended(monitor.feed(scene()[:150_000]) + monitor.finish())
    assert [(event.label, event.confidence) for event in events] == [("unknown", 0)] * 3
    assert statuses[0].unnamed == monitor.skipped.looks > 0
    assert statuses[0].skipped_s == monitor.skipped.samples == 0


def test_a_monitor_that_stalls_skips_detection_says_so_and_catches_up():
    statuses, ticks = [], itertools.chain([0], itertools.repeat(1))  # the first slice takes a second
    monitor = started(LIVE, shed=True, timer=lambda: next(ticks), on_status=statuses.append)
    monitor.feed(quiet(250_000))
    events = ended(monitor.feed(scene()) + monitor.finish())
    assert [event.family for event in events] == [family for family, *_ in SCENE]
    assert statuses[0].skipped_s == monitor.skipped.samples / SCENE_RATE == pytest.approx(0.2, abs=0.1)
    assert statuses[0].analysed_s + statuses[0].skipped_s == pytest.approx(1.8)


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_skipped_every_event_ends_once(seed):
    rng = np.random.default_rng(seed)
    ticks = itertools.accumulate(rng.choice([0, 0.5, 0.5]) * (index // 30 % 2) for index in itertools.count())
    events = reports(np.tile(scene(), 6), LIVE, shed=True, timer=lambda: next(ticks), on_clip=lambda clip: None)
    assert sorted(event.id for event in events if event.final) == sorted({event.id for event in events})


def test_a_recording_is_never_skipped():
    ticks = itertools.count(step=10)
    assert reports(scene(), shed=True, timer=lambda: next(ticks)) == reports(scene())


@pytest.mark.parametrize("skipped", range(1, 7))
def test_a_signal_that_was_new_when_detection_was_skipped_is_not_judged_without_samples(skipped):
    slicer = Slicer(SCENE_RATE)
    detector, length = Detector(slicer), slicer.grid.slice_samples
    band = add(noise(12 * length), psk(length // 8, 100), round(1.8 * length), 0.1, 1 / 100, snr_db=30)
    signals = []
    for number in range(11):
        band = band[slicer.fill(band) :]
        [latest] = slicer.cut(measure=not 2 <= number < 2 + skipped)
        signals += detector.step(latest) if latest else detector.skip() or []
    assert bool(signals) == (skipped < 3)
