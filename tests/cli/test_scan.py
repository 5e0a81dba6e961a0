import json

import pytest
import sigmf
from gnuradio.fsmr.cli.main import build_app
from gnuradio.fsmr.errors import FsmrError
from matplotlib.image import imread
from typer.testing import CliRunner

from tests.support.bands import SCENE, noise, scene
from tests.support.cli import json_lines


@pytest.fixture
def recording(tmp_path):
    path = tmp_path / "g001_433.92M_250k.cf32"
    scene().tofile(path)
    return path


def scan(*arguments):
    done = CliRunner().invoke(build_app(("scan",)), ["scan", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def saved(folder):
    return sorted(folder.glob("*.sigmf-meta"))


def test_the_table_has_a_row_for_each_signal_and_says_when_there_is_none(recording, tmp_path):
    noise(50_000).tofile(tmp_path / "quiet.cf32")
    lines = scan(recording, tmp_path / "quiet.cf32").splitlines()
    assert sum("MHz" in line for line in lines) == len(SCENE)
    assert lines[-1].endswith("quiet.cf32: no signal")


def test_events_and_status_go_to_their_own_logs_beside_a_picture(recording, tmp_path):
    scan(recording, "-o", tmp_path / "log.jsonl", "--plot", tmp_path / "band.png", "--ignore", "433.8M:433.9M")
    assert {line["family"] for line in json_lines((tmp_path / "log.jsonl").read_text())} == {"psk", "fsk"}
    assert [line["analysed_s"] for line in json_lines((tmp_path / "log.status.jsonl").read_text())] == [0.8]
    assert imread(tmp_path / "band.png").std() > 0.1


def test_extracts_are_valid_sigmf_and_a_second_run_adds_none(recording, tmp_path):
    for _ in range(2):
        scan(recording, "--extract", tmp_path / "out", "--keep", tmp_path / "kept")
    assert len(saved(tmp_path / "out")) == len(saved(tmp_path / "kept")) == len(SCENE)
    frequencies = []
    for path in saved(tmp_path / "out"):
        extract = sigmf.fromfile(str(path))
        extract.validate()
        frequencies.append(extract.get_captures()[0]["core:frequency"])
    assert sorted(frequencies) == pytest.approx([433.92e6 + 250e3 * center for *_, center in SCENE], abs=1e3)


def test_extracts_follow_the_filter_and_the_cap(recording, tmp_path):
    scan(recording, "--extract", tmp_path / "out", "--extract-label", "bpsk", "--extract-samples", "2k")
    [path] = saved(tmp_path / "out")
    assert "BPSK" in path.name
    assert path.with_suffix(".sigmf-data").stat().st_size == 8 * 2000


def test_extracts_stop_at_the_budget_and_say_so(recording, tmp_path, caplog):
    scan(recording, "--extract", tmp_path / "out", "--extract-samples", "2k", "--extract-budget", "40k")
    assert len(saved(tmp_path / "out")) == 2
    assert "raise --extract-budget" in caplog.text


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (["--plot", "band.txt"], "end it with .png"),
        (["--plot", "missing/band.png"], "a folder that exists"),
        (["--extract-label", "FM"], "add --extract DIR"),
        (["--extract", "g001_433.92M_250k.cf32"], "a folder to write in"),
        (["--keep-budget", "0"], "such as 500M"),
        (["--ignore", "loud"], "433.92M"),
    ],
)
def test_options_that_cannot_work_are_refused_with_a_remedy(recording, monkeypatch, options, remedy):
    monkeypatch.chdir(recording.parent)
    with pytest.raises(FsmrError, match=remedy):
        scan(recording, *options)


@pytest.mark.parametrize("own", [True, False])
def test_a_second_run_that_finds_nothing_takes_back_the_first_runs_annotations(recording, own):
    meta = recording.with_suffix(".sigmf-meta")
    scan(recording, "-o", "sigmf" if own else meta)
    metadata = json.loads(meta.read_text())
    assert len(metadata["annotations"]) == len(SCENE)
    metadata["annotations"][0]["core:comment"] = "mine"
    meta.write_text(json.dumps(metadata))
    scan(recording, "-o", "sigmf" if own else meta, "--ignore", "433M:435M")
    assert json.loads(meta.read_text())["annotations"] == metadata["annotations"][:1]
