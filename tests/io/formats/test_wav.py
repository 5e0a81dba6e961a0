import struct

import numpy as np
import pytest
import soundfile
from gnuradio.fsmr import FsmrError
from gnuradio.fsmr.io import open_recording

PAIRS = np.random.default_rng(0).uniform(-0.9, 0.9, (1000, 2)).astype("f4")
DATA = np.round(PAIRS * 32768).astype("<i2").tobytes()


def chunk(name, body, size=None):
    return struct.pack("<4sI", name, len(body) if size is None else size) + body + bytes(len(body) % 2)


def riff(path, *chunks):
    fmt = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 2, 48000, 192000, 4, 16))
    path.write_bytes(chunk(b"RIFF", b"WAVE" + fmt + b"".join(chunks)))
    return path


def assert_whole(recording):
    assert np.allclose(recording.read(), PAIRS.view("c8").ravel(), atol=0.02)


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64"])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_what_libsndfile_writes_is_read(tmp_path, container, subtype):
    soundfile.write(tmp_path / "g1_868M_250k.wav", PAIRS, 96000, subtype, format=container)
    recording = open_recording(tmp_path / "g1_868M_250k.wav")
    assert_whole(recording)
    assert (recording.captures[0].tuning.samp_rate, recording.captures[0].tuning.center_freq) == (96000, 868e6)


@pytest.mark.parametrize(("name", "channels"), [("a.wav", 1), ("audio_145800000Hz_12-00-00_02-01-2024.wav", 2)])
def test_receiver_audio_is_the_real_part(tmp_path, name, channels):
    soundfile.write(tmp_path / name, PAIRS[:, :channels], 48000, "FLOAT")
    recording = open_recording(tmp_path / name)
    assert not recording.datatype.is_complex
    assert np.array_equal(recording.read().real, PAIRS[:, 0])


def test_the_auxi_chunk_gives_frequency_and_time(tmp_path):
    auxi = struct.pack("<8H16xI128x", 2023, 11, 2, 14, 22, 13, 20, 250, 7_100_123)
    path = riff(tmp_path / "HDSDR_7100kHz_RF.wav", chunk(b"auxi", auxi), chunk(b"odd ", b"x"), chunk(b"data", DATA))
    tuning = open_recording(path).captures[0].tuning
    assert (tuning.center_freq, tuning.time) == (7_100_123, 1_700_000_000.25)


def test_all_of_a_kiwisdrs_data_chunks_are_read(tmp_path):
    parts = [chunk(b"kiwi", bytes(10)) + chunk(b"data", DATA[start : start + 2048]) for start in (0, 2048)]
    assert_whole(open_recording(riff(tmp_path / "kiwi.wav", *parts)))


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF, 10**6])
def test_a_recorder_that_was_killed_loses_nothing(tmp_path, size):
    assert_whole(open_recording(riff(tmp_path / "a.wav", chunk(b"data", DATA + b"xy", size))))


def test_a_size_that_overflowed_is_corrected(tmp_path):
    with riff(tmp_path / "a.wav", chunk(b"data", DATA)).open("ab") as file:
        file.truncate(file.tell() + 2**32)  # sparse
    assert open_recording(tmp_path / "a.wav").sample_count == 2**30 + 1000


def test_compressed_audio_is_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", PAIRS, 8000, "ULAW")
    with pytest.raises(FsmrError, match="PCM or float"):
        open_recording(tmp_path / "a.wav")


def test_a_damaged_header_is_read_or_refused(tmp_path):
    whole, rng, refused = riff(tmp_path / "a.wav", chunk(b"data", DATA)).read_bytes(), np.random.default_rng(0), 0
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.integers(44)] = rng.integers(256)
        (tmp_path / "a.wav").write_bytes(damaged[: rng.choice([rng.integers(1, 60), len(whole)])])
        try:
            recording = open_recording(tmp_path / "a.wav")
            assert len(recording.read()) == recording.sample_count
        except FsmrError:
            refused += 1
    assert 0 < refused < 300


def test_a_chunk_may_have_any_printable_name(tmp_path):
    assert_whole(open_recording(riff(tmp_path / "a.wav", chunk(b"_PMX", b"<xmp/>"), chunk(b"data", DATA))))
