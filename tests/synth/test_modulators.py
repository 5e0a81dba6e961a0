"""The generator's transmitters beside GNU Radio's modulators, and beside formulas where it has none."""

import numpy as np
import pytest
from gnuradio import analog, blocks, digital
from gnuradio.filter import firdes
from gnuradio.fsmr.synth import messages
from gnuradio.fsmr.synth.constellations import CONSTELLATIONS
from gnuradio.fsmr.synth.modulations.analog import Am, Broadcast, Fm
from gnuradio.fsmr.synth.modulations.chirp import Chirp
from gnuradio.fsmr.synth.modulations.fsk import Fsk
from gnuradio.fsmr.synth.modulations.keying import Keyed
from gnuradio.fsmr.synth.modulations.linear import Linear
from gnuradio.fsmr.synth.modulations.ofdm import Ofdm
from gnuradio.fsmr.synth.pulses import INTERPOLATOR, STEPS, Pulse, rectangle, stretch
from scipy.signal import welch
from scipy.stats import wasserstein_distance

from tests.support import modulators

SPS, SYMBOLS = 8, 8000
COUNT = SPS * SYMBOLS


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def spectrum(samples, size=64):
    odd_hop = size // 2 - 1  # one in step with the symbols would weigh the edges unevenly
    frequencies, power = welch(samples, nperseg=size, noverlap=odd_hop, detrend=False, return_onesided=False)
    return np.fft.fftshift(frequencies), np.fft.fftshift(power / power.sum())


def share(samples, low, high):
    frequencies, power = spectrum(samples, 2048)
    return power[(low <= frequencies) & (frequencies <= high)].sum()


def tone(samples):
    return np.angle(samples[1:] * samples[:-1].conj()) / (2 * np.pi)


def swing(samples):
    return abs(tone(samples))


def assert_alike(ours, theirs, feature):
    """The same spectrum down to 25 dB under its peak, and the same distribution of a feature."""
    (_, mine), (_, other) = spectrum(ours), spectrum(theirs)
    strong = other > other.max() / 300
    assert abs(10 * np.log10(mine / other))[strong].max() < 1
    mine, other = feature(ours[500:]), feature(theirs[500:])
    assert wasserstein_distance(mine, other) < 0.04 * np.sqrt(np.mean(other**2))


def envelope(samples):
    return abs(samples) / samples.std()


def layout(points):
    """What stays of a constellation under any rotation, scale and order."""
    points = np.asarray(points) / np.sqrt(np.mean(abs(np.asarray(points)) ** 2))
    return np.sort(abs(points[:, None] - points).ravel())


REFERENCES = {
    "BPSK": digital.constellation_bpsk,
    "QPSK": digital.constellation_qpsk,
    "8PSK": digital.constellation_8psk,
    "16PSK": lambda: digital.psk_constellation(16),
    "32PSK": lambda: digital.psk_constellation(32),
    "16QAM": digital.constellation_16qam,
    "64QAM": lambda: digital.qam_constellation(64),
    "256QAM": lambda: digital.qam_constellation(256),
}


@pytest.mark.parametrize("label", REFERENCES)
def test_constellations_are_gnu_radios(label):
    assert layout(CONSTELLATIONS[label][0]) == pytest.approx(layout(REFERENCES[label]().points()), abs=1e-4)


def test_every_constellation_has_the_points_of_its_name_at_unit_power():
    for label, layouts in CONSTELLATIONS.items():
        order = {"OOK": 2, "BPSK": 2}.get(label, 4 if "QPSK" in label else None) or int(label.rstrip("APSKQM"))
        for points in layouts:
            assert len(np.unique(points.round(3))) == order
            assert np.mean(abs(points) ** 2) == pytest.approx(1, rel=1e-4)
            assert (abs(points.mean()) > 0.5) == (label in ("OOK", "4ASK", "8ASK"))


@pytest.mark.parametrize("roll_off", [0.1, 0.25, 0.35, 1.0])
def test_the_root_raised_cosine_is_gnu_radios(roll_off):
    ours = Pulse("root-raised-cosine", roll_off).table[:: STEPS // SPS]
    theirs = np.array(firdes.root_raised_cosine(1, SPS, 1, roll_off, len(ours)))
    assert ours / ours.max() == pytest.approx(theirs / theirs.max(), abs=2e-3)


def test_the_raised_cosine_is_zero_at_every_other_symbol():
    assert Pulse("raised-cosine", 0.25).table[::STEPS] == pytest.approx(np.eye(17)[8], abs=1e-4)


def test_stretching_a_tone_gives_a_slower_pure_tone(rng):
    wave = np.exp(2j * np.pi * 0.3 * np.arange(INTERPOLATOR.symbols_for(4096, 3.7)))
    slower = stretch(wave, 3.7, 4096, rng)
    assert abs(np.mean(slower * np.exp(-2j * np.pi * 0.3 / 3.7 * np.arange(4096)))) == pytest.approx(1, abs=0.01)
    assert abs(slower).std() < 0.01


@pytest.mark.parametrize("label", ["BPSK", "QPSK", "8PSK", "16QAM", "64QAM"])
def test_linear_modulations_are_like_gnu_radios(label, rng):
    ours = Linear(label, CONSTELLATIONS[label][0], SPS, Pulse("root-raised-cosine", 0.35)).emit(COUNT, rng)
    assert_alike(ours, modulators.linear(REFERENCES[label](), SPS, 0.35, SYMBOLS, rng), envelope)


def best_symbols(samples, spacing):
    """The samples at the instant in a symbol at which they are nearest to one amplitude."""
    return min((samples[start::spacing] for start in range(spacing)), key=lambda each: abs(each).std())


def test_offset_qpsk_staggers_its_arms_by_half_a_symbol(rng):
    samples = Linear("OQPSK", CONSTELLATIONS["OQPSK"][0], 32, Pulse("raised-cosine", 0.5)).emit(32 * 400, rng)
    real, imag = (np.argmin(abs(arm).reshape(-1, 32).std(axis=0)) for arm in (samples.real, samples.imag))
    assert (real - imag) % 32 == 16


def test_pi4_dqpsk_turns_by_odd_eighths(rng):
    samples = Linear("PI4-DQPSK", CONSTELLATIONS["PI4-DQPSK"][0], 32, Pulse("raised-cosine", 0.5)).emit(32 * 400, rng)
    assert set(np.rint(8 * tone(best_symbols(samples, 32)))) == {-3, -1, 1, 3}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Fsk("GMSK", 16, 0.5, Pulse("gaussian", 0.3)), lambda rng: modulators.gmsk(16, 0.3, SYMBOLS, rng)),
        (Fsk("GFSK", 32, 1.4, Pulse("gaussian", 0.5)), lambda rng: modulators.gfsk(32, 1.4, 0.5, 4000, rng)),
        (Fsk("2FSK", 32, 2.5, rectangle(32)), lambda rng: modulators.cpfsk(32, 2.5, 2000, rng)),
        (Fsk("4FSK", 32, 0.7, rectangle(32)), lambda rng: modulators.cpm(32, 0.7, 4, 4000, rng)),
        (Fsk("8FSK", 32, 0.7, rectangle(32)), lambda rng: modulators.cpm(32, 0.7, 8, 8000, rng)),
    ],
    ids=lambda each: getattr(each, "label", ""),
)
def test_fsk_is_like_gnu_radios(ours, theirs, rng):
    theirs = theirs(rng)
    assert_alike(ours.emit(len(theirs), rng), theirs, swing)


def test_fm_is_gnu_radios_with_the_deviation_of_carsons_rule(rng):
    def audio(count, rng):
        return 50 * np.cos(2 * np.pi * 0.01 * np.arange(count))  # the limiter squares it

    ours = Fm(0.2, audio, index=4, drive=1).emit(COUNT, rng)
    top = 0.2 / 2 / (1 + 4)
    square = np.tanh(50 * np.cos(2 * np.pi * 0.01 / messages.TOP * top * np.arange(COUNT)))
    theirs = modulators.through(blocks.vector_source_f(square), analog.frequency_modulator_fc(2 * np.pi * 4 * top))
    assert_alike(ours, theirs, swing)


def test_broadcast_fm_has_its_pilot_stereo_and_rds_where_the_standards_put_them(rng):
    rate = 500e3
    multiplex = tone(Broadcast(200e3 / rate, messages.hiss, 0.3, 0.5, rds=0.05).emit(2**17, rng)) * rate
    pilot = 2 * abs(np.mean(multiplex * np.exp(-2j * np.pi * 19e3 / rate * np.arange(len(multiplex)))))
    assert 0.08 < pilot / 75e3 < 0.10
    mono, stereo, rds, above = (
        2 * share(multiplex, low / rate, high / rate)
        for low, high in ((0, 15e3), (23e3, 53e3), (55e3, 59e3), (60e3, rate))
    )
    assert mono > stereo > rds > 10 * above


@pytest.mark.parametrize("lower", [False, True])
def test_each_form_of_am_has_its_carrier_and_sidebands(lower, rng):
    def shares(label, carrier):
        samples = Am(label, 0.2, messages.hiss, depth=0.4, lower=lower).emit(COUNT, rng)
        edges = -0.5, carrier - 0.001, carrier + 0.001, 0.5
        return [share(samples, *edges[n : n + 2]) for n in range(3)][:: -1 if lower else 1]

    edge = 0.1 if lower else -0.1
    assert shares("AM-DSB-WC", 0) == pytest.approx(np.array([0.08, 1, 0.08]) / 1.16, abs=0.015)
    assert shares("AM-DSB-SC", 0) == pytest.approx([0.5, 0, 0.5], abs=0.015)
    assert shares("AM-SSB-WC", edge) == pytest.approx(np.array([0, 1, 0.32]) / 1.32, abs=0.015)
    assert shares("AM-SSB-SC", edge) == pytest.approx([0, 0, 1], abs=0.015)


def test_ofdm_repeats_its_prefix_and_fills_its_carriers_like_gnu_radios(rng):
    ours = Ofdm(52 / 64, 64, 52, 16).emit(80 * 400, rng)
    echoes = [abs(np.vdot(ours[:-lag], ours[lag:])) / np.vdot(ours, ours).real for lag in range(8, 200)]
    assert (8 + np.argmax(echoes), max(echoes)) == (64, pytest.approx(16 / 80, abs=0.02))
    packets = blocks.stream_to_tagged_stream(1, 1, 96, "length")
    source = blocks.vector_source_b(rng.integers(256, size=9600).tolist())
    theirs = modulators.through(source, packets, digital.ofdm_tx(64, 16, "length", bps_payload=2))
    for edge in (0.1, 0.3, 0.43):
        assert share(ours, -edge, edge) == pytest.approx(share(theirs, -edge, edge), abs=0.02)


def test_a_chirp_sweeps_its_band_once_a_symbol_from_a_start_that_carries_data(rng):
    samples = Chirp(0.25, chips=128, shifted=1.0).emit(512 * 12, rng)
    assert np.median(np.diff(tone(samples))) == pytest.approx(0.25 / 512, rel=0.01)
    assert (tone(samples).min(), tone(samples).max()) == pytest.approx((-0.125, 0.125), abs=0.002)
    assert len({round(each, 2) for each in tone(samples)[::512]}) > 6
    assert np.median(np.diff(tone(Chirp(0.25, 128, falling=1.0).emit(2000, rng)))) < 0


@pytest.mark.parametrize(
    ("keyed", "pulses", "spaces"),
    [
        (Keyed(20, ((1, 3.0), (3.0, 1))), {1, 3}, {1, 3}),
        (Keyed(20, ((1, 2.0), (1, 4.0)), gap_units=10, packet_bits=8), {1}, {2, 4, 12, 14}),
    ],
)
def test_pulse_codes_last_as_long_as_they_say(keyed, pulses, spaces, rng):
    on = abs(keyed.emit(40_000, rng)) > 0.5
    edges = np.flatnonzero(np.diff(on)) + 1
    units = np.rint(np.diff(edges) / 20)
    assert (set(units[on[edges[:-1]]]), set(units[~on[edges[:-1]]])) == (pulses, spaces)


def test_a_manchester_code_is_never_on_for_more_than_two_units(rng):
    on = abs(Keyed(20, None, manchester=True).emit(40_000, rng)) > 0.5
    edges = np.flatnonzero(np.diff(on)) + 1
    assert set(np.rint(np.diff(edges) / 20)[on[edges[:-1]]]) == {1, 2}
