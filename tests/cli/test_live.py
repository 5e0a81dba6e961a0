import signal
import subprocess
import time
from datetime import datetime
from functools import partial

import numpy as np
import pytest
from gnuradio.fsmr import FsmrError
from gnuradio.fsmr.cli.live_input import Listening
from gnuradio.fsmr.cli.live_table import LiveTable

from tests.support import rtl_tcp
from tests.support.cli import FSMR, fsmr, json_lines
from tests.support.devices import DOORBELL, record
from tests.support.outputs import event, wait_for
from tests.support.rtl_tcp import rtl_tcp_server

RADIO = ("--rate", "250k", "--json")


def start(*arguments, **options):
    command = [FSMR, "live", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def test_hopping_a_radio_that_obeys_late_gives_no_wrong_frequency(tmp_path):
    log, began = tmp_path / "events.jsonl", time.time()
    with rtl_tcp_server() as server:
        hops = ("--freq", "433.9M:434.3M,868.3M", "--ignore", "434.16M:434.18M", "--dwell", 0.5)
        with start("-d", server.device, *RADIO, *hops, "--ppm", -7, "-o", log, "--keep", tmp_path / "kept") as live:
            heard = [json_lines(live.stdout.readline())[0]]
            while sum(each["final"] and each["frequency"] < 5e8 for each in heard) < 2:  # into the second round
                heard += json_lines(live.stdout.readline())
            live.send_signal(signal.SIGTERM)
            heard += json_lines(live.stdout.read())
            assert live.wait() == 0
        commands = server.commands()
    assert {round(each["frequency"], -4) for each in heard} == {433.96e6, 868.23e6}
    assert all(began < datetime.fromisoformat(each["time"][:-1] + "+00:00").timestamp() < time.time() for each in heard)
    assert {each["id"] for each in heard} == {each["id"] for each in heard if each["final"]}
    assert json_lines(log.read_text()) == heard
    statuses = json_lines(log.with_suffix(".status.jsonl").read_text())
    assert {each["frequency"] for each in statuses} == {434.0e6, 434.2e6, 868.3e6}
    assert list((tmp_path / "kept").glob("*.sigmf-meta"))
    assert {(rtl_tcp.RATE, 250_000), (rtl_tcp.PPM, -7), (rtl_tcp.GAIN, 297)} <= set(commands)


def test_a_radio_that_goes_away_is_reported_and_its_events_end():
    with rtl_tcp_server() as server, start("-d", server.device, *RADIO, "--freq", "433.92M", "--gain", 49) as live:
        first = json_lines(live.stdout.readline())[0]
        server.process.kill()
        rest, errors = json_lines(live.stdout.read()), live.stderr.read()
    assert live.returncode == 1
    assert "the radio is gone" in errors.splitlines()[-1]
    assert first["id"] in {each["id"] for each in rest if each["final"]}
    assert "Traceback" not in errors


def test_standard_input_needs_no_gnu_radio_and_a_clipping_receiver_gets_advice(tmp_path):
    samples = record(DOORBELL, level=1.3, on_s=(0.2, 0.5), length_s=1.0)
    np.clip(127.5 + 128 * samples.view(np.float32), 0, 255).astype(np.uint8).tofile(tmp_path / "piped")
    with (tmp_path / "piped").open("rb") as piped:
        options = {"stdin": piped, "env": {"PYTHONPROFILEIMPORTTIME": "1"}}
        done = fsmr("live", "-", "--freq", "433.92M", *RADIO, "--duration", 0.4, **options)
    strongest = max(json_lines(done.stdout), key=lambda each: (each["final"], each["power_db"]))
    assert strongest["frequency"] == pytest.approx(433.96e6, abs=2e3)
    assert strongest["sample_start"] + strongest["sample_count"] == pytest.approx(0.4 * 250e3, abs=1000)
    assert strongest["file"] is None
    assert strongest["time"]
    assert done.stderr.count("lower its gain") == 1
    assert "gnuradio.gr" not in done.stderr


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({}, "name one input"),
        ({"input": "-", "device": "simulated"}, "name one input"),
        ({"device": "rtlsdr", "freq": ["100M"]}, "write driver=NAME"),
        ({"device": "driver=mock"}, "--freq 433.92M"),
        ({"device": "driver=mock", "freq": ["100M"], "gain": "loud"}, "or auto"),
        ({"device": "driver=mock", "freq": ["100M"], "ppm": float("nan")}, "either way"),
        ({"device": "simulated", "rate": 0.0}, "like 2.4M"),
        ({"device": "simulated", "rate": 1e9}, "250k to 10M"),
        ({"device": "simulated", "dwell": 0.0}, "0.1 s or more"),
        ({"input": "zmq://:1", "freq": ["1M:2M"]}, "need a --device"),
        ({"input": "zmq://nowhere"}, "HOST:5555"),
        ({"input": "missing.cu8"}, "check the path"),
    ],
)
def test_what_cannot_work_is_refused_with_the_remedy(options, remedy):
    with pytest.raises(FsmrError, match=remedy), Listening(**options).stream():
        pass


@pytest.mark.parametrize("terminal", [False, True])
def test_the_table_shows_open_signals_only_on_a_terminal_and_labels_as_text(terminal, capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(terminal)))
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    table = LiveTable("a radio")
    table.write(event(id=1, final=False, label="going on"))
    table.write(event(id=2, label="[red]\x1b[2J"))
    table.close()
    shown = capsys.readouterr().out
    assert "22:13:20.250" in shown
    assert r"[red]\x1b[2J" in shown
    assert ("going on" in shown) == terminal


@pytest.mark.parametrize("spare", [True, False])
def test_a_failed_output_ends_the_watch_only_if_it_is_the_last(tmp_path, spare):
    (folder := tmp_path / "logs").mkdir()
    with start("-d", "simulated", "--duration", 3, "-o", folder / "a.jsonl", *["--json"] * spare) as live:
        wait_for((folder / "a.jsonl").exists, 60)
        folder.rename(tmp_path / "moved")
        printed, errors = live.communicate()
    assert live.returncode == 1
    assert "jsonl: No such file" in errors.splitlines()[-1]
    assert ("writes that failed" in errors) == spare
    assert not spare or max(each["sample_start"] + each["sample_count"] for each in json_lines(printed)) > 2e6


def test_a_logout_finishes_the_outputs(tmp_path):
    hang_up = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # even if the tests run under nohup
    with start("-d", "simulated", "--json", "-o", tmp_path / "a.jsonl", preexec_fn=hang_up) as live:
        live.stdout.readline()
        live.send_signal(signal.SIGHUP)
        live.communicate()
    assert live.returncode == 0
    assert json_lines((tmp_path / "a.status.jsonl").read_text())
