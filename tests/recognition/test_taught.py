"""The open set, with the shipped backbone."""

import subprocess
import sys
import time

import numpy as np
import pytest
from gnuradio.fsmr import Library, Recognizer
from gnuradio.fsmr.dsp.band import zoom_factor
from gnuradio.fsmr.dsp.detection import find_signals
from gnuradio.fsmr.dsp.extraction import extract
from gnuradio.fsmr.dsp.windows import cut
from gnuradio.fsmr.recognition.heads import HEADS
from gnuradio.fsmr.synth.chance import white_noise
from gnuradio.fsmr.synth.modulations.linear import draw_linear

from tests.support.devices import DOORBELL, GARAGE, METER, WEATHER, record, remote, sensor


def name(recognizer, samples, rate, known=True):
    """The label of the strongest burst, zoomed and pooled."""
    signal = find_signals(samples, rate)[0]
    zoom = zoom_factor(signal.band.width)
    evidence = recognizer.observe(cut(extract(samples, signal.channel, zoom, signal.start, signal.stop)))
    return recognizer.decide(evidence.sum(axis=0, keepdims=True), rate / zoom if known else None, zoom).labels[0]


def modulated(label, width, seed):
    rng = np.random.default_rng(seed)
    return draw_linear(label, width, rng).emit(1024, rng) + 0.05 * white_noise(rng, 1024)


@pytest.fixture(scope="module")
def site():
    library = Library()
    for label, device in {"doorbell": DOORBELL, "garage": GARAGE, "weather": WEATHER, "meter": METER}.items():
        library.add(label, record(device), 250e3)
    return library


@pytest.mark.parametrize("head", HEADS)
def test_every_head_tells_devices_apart_retuned_and_at_another_gain(site, head):
    recognizer = Recognizer(site, head=head)
    again = [record(device, offset_hz=-70e3, level=0.05, seed=1) for device in (DOORBELL, GARAGE, WEATHER, METER)]
    assert [name(recognizer, 0.01 * each, 250e3) for each in again] == ["doorbell", "garage", "weather", "meter"]


@pytest.mark.parametrize("head", HEADS)
def test_every_head_works_with_one_label_and_one_example(head):
    library = Library()
    library.add("one", modulated("BPSK", 0.2, 0))
    windows = np.array([modulated("BPSK", 0.2, 0), record(None)[:1024]])
    assert list(Recognizer(library, head=head).classify(windows).labels) == ["one", "noise"]


@pytest.mark.parametrize(("rate", "known"), [(1e6, True), (2.4e6, True), (192e3, True), (250e3, False)])
def test_a_device_is_found_at_another_rate_or_an_unknown_one(site, rate, known):
    answers = [name(Recognizer(site), record(device, rate, seed=2), rate, known) for device in (DOORBELL, WEATHER)]
    assert answers == ["doorbell", "weather"]


def test_one_remote_does_not_rename_the_others():
    library = Library()
    for seed in range(3):
        library.add("doorbell", record(DOORBELL, seed=seed), 250e3)
    others = [record(remote(pulse_s), seed=9) for pulse_s in (60e-6, 130e-6, 800e-6)]
    assert [name(Recognizer(library), each, 250e3) for each in others] == ["OOK"] * 3
    assert name(Recognizer(library, builtin=False), others[0], 250e3) == "unknown"
    assert name(Recognizer(library, builtin=False, reject=False), others[0], 250e3) == "doorbell"


def test_remotes_a_third_apart_in_speed_are_told_apart():
    library = Library()
    library.add("doorbell", record(DOORBELL), 250e3)
    answers = [name(Recognizer(library), record(remote(s), seed=4), 250e3) for s in (220e-6, 304e-6, 400e-6)]
    assert answers == ["OOK", "doorbell", "OOK"]


def test_varied_examples_cover_other_rates_of_their_modulation_and_no_other():
    library = Library()
    for seed, width in enumerate((0.07, 0.15, 0.33)):
        library.add("any BPSK", modulated("BPSK", width, seed))
    queries = [modulated(label, width, 7) for label in ("BPSK", "16QAM") for width in (0.1, 0.22, 0.45)]
    assert list(Recognizer(library).classify(np.array(queries)).taught) == [True] * 3 + [False] * 3


def test_a_device_beats_the_whole_modulation_that_it_belongs_to():
    library = Library()
    for pulse_s in (40e-6, 110e-6, 900e-6):
        library.add("any remote", record(remote(pulse_s)), 250e3)
    library.add("doorbell", record(DOORBELL), 250e3)
    answers = [name(Recognizer(library), record(each, seed=1), 250e3) for each in (DOORBELL, remote(65e-6))]
    assert answers == ["doorbell", "any remote"]


def test_the_same_pattern_ten_times_as_fast_is_another_device(site):
    assert name(Recognizer(site), record(sensor(48e3, 100e3), 2.5e6), 2.5e6) != "weather"


def test_novelty_grows_from_the_example_to_its_modulation_to_others():
    library = Library()
    library.add("one", modulated("BPSK", 0.2, 0))
    windows = np.array([modulated("BPSK", 0.2, 0), modulated("BPSK", 0.08, 1), modulated("16QAM", 0.2, 2)])
    novelty = Recognizer(library, builtin=False, reject=False).classify(windows).novelty
    assert novelty[0] < novelty[1] < novelty[2]


def test_a_recognizer_follows_its_library_and_outlives_the_file(tmp_path, caplog):
    library, windows = Library(tmp_path / "site.fsmr"), modulated("BPSK", 0.2, 0)[np.newaxis]
    recognizer = Recognizer(library)
    assert recognizer.classify(windows).labels[0] == "BPSK"
    Library(library.path).add("one", windows[0])
    assert recognizer.classify(windows).labels[0] == "one"
    rename = "import sys; from gnuradio.fsmr import Library; Library(sys.argv[1]).rename('one', 'two')"
    subprocess.run([sys.executable, "-c", rename, library.path], check=True)
    time.sleep(0.25)
    assert recognizer.classify(windows).labels[0] == "two"
    library.path.unlink()
    time.sleep(0.25)
    assert recognizer.classify(windows).labels[0] == "two"
    assert "deleted" in caplog.text
