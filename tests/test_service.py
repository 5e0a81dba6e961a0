import configparser
import os
import shlex
import subprocess
from pathlib import Path

import numpy as np

from tests.support.cli import FSMR, json_lines
from tests.support.devices import DOORBELL, record
from tests.support.outputs import free_port


def test_the_systemd_units_command_logs_events_in_its_working_folder(tmp_path):
    np.rint(127.5 + 127 * record(DOORBELL).view(np.float32)).astype(np.uint8).tofile(tmp_path / "samples")
    (radio := tmp_path / "rtl_sdr").write_text("#!/bin/sh\ncat samples\n")
    radio.chmod(0o755)
    unit = configparser.ConfigParser()
    unit.read(Path(__file__).parents[1] / "examples/fsmr.service")
    line = unit["Service"]["ExecStart"].replace("5555", str(free_port())).replace("/opt/fsmr/bin/fsmr", str(FSMR))
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    subprocess.run(shlex.split(line), cwd=tmp_path, env=environment, check=True)
    assert json_lines((tmp_path / "events.jsonl").read_text())
    assert json_lines((tmp_path / "events.status.jsonl").read_text())
