import json
import resource
from contextlib import closing

import numpy as np
import pytest
import sigmf
import soundfile
from gnuradio.fsmr import FsmrError
from gnuradio.fsmr.io import Annotation, open_output, open_recording, write_sigmf
from gnuradio.fsmr.tuning import Tuning

from tests.support.outputs import event

SAMPLES = np.random.default_rng(0).uniform(-1, 1, 4000).astype("f4").view("c8")


@pytest.fixture
def recording(tmp_path):
    mark = Annotation(sample_start=600, sample_count=1, label="by the user")
    return write_sigmf(tmp_path / "a", SAMPLES, Tuning(samp_rate=1e6), [mark], {"core:author": "Zoë"})


def annotate(target, file, *labels):
    with closing(open_output(target)) as output:
        output.write(event(file=file and str(file), sample_start=0, label="early", final=False))
        for number, label in enumerate(labels):
            output.write(event(file=file and str(file), id=number, sample_start=1000 - 900 * number, label=label))


def labels(path):
    metadata = json.loads(path.read_text())
    sigmf.validate.validate(metadata, sigmf.schema.get_schema())
    return [item["core:label"] for item in metadata["annotations"]]


def test_annotations_validate_and_keep_what_was_there(recording):
    before = json.loads(recording.read_text())
    recording.chmod(0o640)
    annotate(recording, recording, "FM", "OOK", "noise")
    after = json.loads(recording.read_text())
    assert labels(recording) == ["OOK", "by the user", "FM"]
    assert before["global"].items() <= after["global"].items()
    assert [after["annotations"][0][f"core:freq_{side}_edge"] for side in ("lower", "upper")] == [433918900, 433919100]
    assert recording.stat().st_mode & 0o777 == 0o640


def test_a_second_run_replaces_the_first_but_not_the_users_corrections(recording):
    annotate(recording, recording, "FM", "OOK")
    recording.write_text(recording.read_text().replace('"core:label": "OOK"', '"core:label": "doorbell"'))
    annotate(recording, recording.with_suffix(".sigmf-data"), "CW")
    assert labels(recording) == ["doorbell", "by the user", "CW"]


def test_another_target_leaves_the_recording_alone_and_points_at_its_samples(recording):
    before = recording.read_bytes()
    for _ in range(2):
        annotate(copy := recording.with_name("copy.sigmf-meta"), recording, "FM")
    assert recording.read_bytes() == before
    assert labels(copy) == ["by the user", "FM"]
    assert np.array_equal(sigmf.fromfile(copy).read_samples(), SAMPLES)


def test_raw_and_wav_recordings_each_get_metadata_of_their_own(tmp_path):
    SAMPLES.tofile(raw := tmp_path / "g1_868M_250k.cf32")
    soundfile.write(wav := tmp_path / "b.wav", SAMPLES.view("f4").reshape(-1, 2), 48000, "FLOAT")
    with closing(open_output("sigmf")) as output:
        for path in (raw, wav):
            output.write(event(file=str(path), sample_start=0, label=path.suffix))
    for path, rate in ((raw, 250e3), (wav, 48e3)):
        assert labels(path.with_suffix(".sigmf-meta")) == [path.suffix]
        described = open_recording(path.with_suffix(".sigmf-meta"))
        assert np.array_equal(described.read(), SAMPLES)
        assert described.captures[0].tuning.samp_rate == rate


def test_a_live_stream_is_described_from_its_events(tmp_path):
    annotate(tmp_path / "live.sigmf-meta", None, "FM")
    assert labels(tmp_path / "live.sigmf-meta") == ["FM"]
    assert json.loads((tmp_path / "live.sigmf-meta").read_text())["captures"][0]["core:frequency"] == 433.92e6


def test_another_recordings_metadata_is_refused_and_untouched(recording):
    before = recording.read_bytes()
    SAMPLES.tofile(other := recording.with_name("a.cf32"))
    for target in (recording, "sigmf"):
        with pytest.raises(FsmrError, match=r"not a\.cf32"):
            annotate(target, other, "FM")
    assert recording.read_bytes() == before


def test_a_save_that_fails_half_way_leaves_the_old_file(recording):
    before, limits = recording.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), limits[1]))
    try:
        with pytest.raises(FsmrError, match="too large"):
            annotate(recording, recording, "FM")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert recording.read_bytes() == before
    assert len(list(recording.parent.iterdir())) == 2


def test_a_second_live_run_keeps_the_first_runs_annotations_and_has_its_own_tuning(tmp_path):
    annotate(path := tmp_path / "live.sigmf-meta", None, "FM")
    first = path.read_text()
    with closing(open_output(path)) as output:
        output.write(event(file=None, label="OOK", frequency=868e6, frequency_offset=0.0))
    assert [each.read_text() for each in tmp_path.glob("live-*.sigmf-meta")] == [first]
    assert labels(path) == ["OOK"]
    assert json.loads(path.read_text())["captures"][0]["core:frequency"] == 868e6


@pytest.mark.parametrize("tuning", [Tuning(samp_rate=2e6), Tuning(samp_rate=1e6, center_freq=868e6)])
def test_a_live_stream_is_refused_the_metadata_of_another_recording(tmp_path, tuning):
    before = (path := write_sigmf(tmp_path / "a", SAMPLES, tuning)).read_text()
    with pytest.raises(FsmrError, match="another frequency or rate"):
        annotate(path, None, "FM")
    assert path.read_text() == before
