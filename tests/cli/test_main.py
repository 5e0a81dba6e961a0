import os
import subprocess
import sys
from ast import literal_eval

from gnuradio.fsmr.cli.main import COMMANDS

from tests.support.cli import fsmr
from tests.support.recordings import burst_file

# None in sys.modules makes an import fail as it does where the package is not installed.
LIGHT = """
import sys
from gnuradio.fsmr.cli.main import OPTIONAL, main
sys.modules.update(dict.fromkeys([*OPTIONAL, "gnuradio.gr", "pmt", "PyQt5"]))
main()
"""


def light(*arguments):
    return subprocess.run([sys.executable, "-c", LIGHT, *map(str, arguments)], capture_output=True, text=True)


def test_help_lists_every_command_in_the_light_install():
    listing = light("--help").stdout
    assert [name for name in COMMANDS if f"\n  {name} " not in listing] == []


def test_the_light_install_classifies_and_says_what_a_cluster_needs(tmp_path):
    assert "FSK" in light("classify", burst_file(tmp_path)).stdout.upper()
    done = light("scan", burst_file(tmp_path), "--scheduler", "127.0.0.1:1")
    assert (done.returncode, done.stderr.splitlines()[0].split("; ")[1]) == (1, "pip install distributed")


def test_the_version_is_printed():
    assert fsmr("--version").stdout.startswith("gr-fsmr 0.")


def test_no_pool_of_blas_threads_spins_beside_a_command(tmp_path):
    pools = "import atexit, threadpoolctl; atexit.register(lambda: print(threadpoolctl.threadpool_info()))\n"
    plain = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    command = [sys.executable, "-c", pools + LIGHT, "scan", burst_file(tmp_path)]
    printed = subprocess.run(command, capture_output=True, text=True, env=plain, check=True).stdout
    assert {pool["num_threads"] for pool in literal_eval(printed.splitlines()[-1]) if pool["user_api"] == "blas"} == {1}
