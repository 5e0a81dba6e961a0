"""`fsmr doctor`. It looks at this machine only: no radio is opened, and none is searched for."""

import ctypes
import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import typer

from .. import __version__
from ..io import format_quantity
from .main import OPTIONAL
from .progress import announce_compiling
from .speed import RTL_SDR_RATE, measure_speed

OK, NOTE, PROBLEM = "ok", "note", "PROBLEM"
_BLOCKS, _BLOCK_FILE = "share/gnuradio/grc/blocks", "fsmr_classifier.block.yml"
_PACKAGE = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Check:
    topic: str
    verdict: str
    finding: str
    remedy: str = ""


def doctor() -> None:
    """Check this installation, and say how to mend each problem.

    The first run also compiles the signal processing.
    """
    failed = False
    for checks in (_interpreter, _gnu_radio, _extras, _speed):
        for check in checks():
            print(f"{check.verdict:<9}{check.topic:<13}{check.finding}", flush=True)
            if check.remedy:
                print(f"{'':<22}{check.remedy}", flush=True)
            failed |= check.verdict == PROBLEM
    raise typer.Exit(int(failed))


def _interpreter() -> Iterator[Check]:
    yield Check("gr-fsmr", OK, f"{__version__} in {_PACKAGE}")
    yield Check("Python", OK, f"{platform.python_version()} at {sys.executable}")


def _gnu_radio() -> Iterator[Check]:
    try:
        from gnuradio import gr
    except ImportError as error:
        yield _missing_gnu_radio(error)
        return
    if not gr.version().lstrip("v").startswith("3.10"):
        yield Check("GNU Radio", PROBLEM, gr.version(), "The blocks need GNU Radio 3.10; install that.")
        return
    yield Check("GNU Radio", OK, gr.version())
    yield _block_path()
    yield from _companion()
    yield from _radios()


def _missing_gnu_radio(error: ImportError) -> Check:
    import numpy

    if find_spec("gnuradio.gr"):
        major = "<2" if numpy.__version__.startswith("2") else ">=2"
        finding = f"it does not load ({error}), most likely for numpy {numpy.__version__}"
        return Check("GNU Radio", PROBLEM, finding, f"Run: {sys.executable} -m pip install 'numpy{major}'")
    if python := _interpreter_of("grcc"):
        remedy = f"For the blocks, install gr-fsmr in a venv made with: {python} -m venv --system-site-packages"
        return Check("GNU Radio", NOTE, "installed, but not for this Python", remedy)
    remedy = "Only the blocks and radios need it: sudo apt-get install gnuradio"
    return Check("GNU Radio", NOTE, "not installed", remedy)


def _companions_folders() -> list[Path]:
    """Where it looks for blocks. Its own class for this takes other arguments in each release."""
    from gnuradio import gr

    lists = [os.environ.get("GRC_BLOCKS_PATH", ""), "~/.grc_gnuradio", f"{gr.prefix()}/{_BLOCKS}"]
    lists += [gr.prefs().get_string("grc", f"{scope}_blocks_path", "") for scope in ("local", "global")]
    lists += [f"/usr/local/{_BLOCKS}"] * (gr.prefix() == "/usr")
    return [Path(name).expanduser() for each in lists for name in each.split(os.pathsep) if name]


def _block_path() -> Check:
    for searched in _companions_folders():
        if any(searched.rglob(_BLOCK_FILE)):
            return Check("Block path", OK, f"Companion finds the blocks in {searched}")
    # A checkout's, a wheel's, and a wheel's after pip's --user.
    places = [_PACKAGE.parents[1] / "grc", *(each / _BLOCKS for each in _PACKAGE.parents)]
    folder = next((place for place in places if (place / _BLOCK_FILE).exists()), None)
    if folder is None:
        return Check("Block path", PROBLEM, "the block definitions are missing", "Install gr-fsmr again.")
    remedy = f"Run: export GRC_BLOCKS_PATH={shlex.quote(str(folder))}"
    return Check("Block path", NOTE, "Companion will not find the blocks", remedy)


def _companion() -> Iterator[Check]:
    """Companion runs a flowgraph with its own interpreter, which may not be this one."""
    if python := _interpreter_of("gnuradio-companion"):
        line = [*shlex.split(python), "-c", "import gnuradio.fsmr"]
        if subprocess.run(line, capture_output=True, cwd=os.sep).returncode:
            remedy = f"Start it with: {sys.executable} {shutil.which('gnuradio-companion')}"
            yield Check("Companion", NOTE, f"its Python, {python}, does not have gr-fsmr", remedy)
        else:
            yield Check("Companion", OK, f"its Python, {python}, has gr-fsmr")


def _interpreter_of(program: str) -> str | None:
    """What the first line of a script on the PATH names."""
    if path := shutil.which(program):
        with open(path, errors="replace") as script:
            if script.read(2) == "#!":
                return script.readline().strip()
    return None


def _radios() -> Iterator[Check]:
    install, osmosdr = "sudo apt-get install", "gr-osmosdr"
    if Path(sys.prefix, "conda-meta").is_dir():
        install, osmosdr = "conda install -c conda-forge", "gnuradio-osmosdr"
    if drivers := _soapy_drivers():
        yield Check("Soapy", OK, ", ".join(drivers))
    else:
        yield Check("Soapy", NOTE, "no driver", f"For --device driver=rtlsdr: {install} soapysdr-module-rtlsdr")
    if find_spec("osmosdr"):
        yield Check("gr-osmosdr", OK, "installed")
    else:
        yield Check("gr-osmosdr", NOTE, "not installed", f"For --device rtl_tcp=...: {install} {osmosdr}")
    if find_spec("gnuradio.uhd"):
        yield Check("gr-uhd", OK, "installed")


def _soapy_drivers() -> list[str]:
    """The names of the modules' files. Loading them, or listing devices, could search the network."""
    if not find_spec("gnuradio.soapy"):
        return []
    from gnuradio.soapy import soapy_python

    list_modules, count = ctypes.CDLL(soapy_python.__file__).SoapySDR_listModules, ctypes.c_size_t()
    list_modules.restype = ctypes.POINTER(ctypes.c_char_p)
    paths = list_modules(ctypes.byref(count))[: count.value]
    return sorted({Path(os.fsdecode(path)).stem.removeprefix("lib").removesuffix("Support") for path in paths})


def _extras() -> Iterator[Check]:
    missing = [module for module in OPTIONAL if not find_spec(module)]
    if missing:
        yield Check("Extras", NOTE, f"not installed: {', '.join(missing)}", "A command that needs one will say so.")
    else:
        yield Check("Extras", OK, "all installed")


def _speed() -> Iterator[Check]:
    try:
        announce_compiling()
        speeds = measure_speed()
    except (ImportError, ValueError) as error:
        yield Check("Speed", PROBLEM, f"nothing can be named: {error}", "Install gr-fsmr again, with its dependencies.")
        return
    for name, speed in speeds.items():
        finding = f"the {name} keeps up with {format_quantity(speed, 'S/s', 3)} on one core"
        if speed > RTL_SDR_RATE:
            yield Check("Speed", OK, finding)
        else:
            yield Check("Speed", NOTE, finding, "Run a radio below that rate, or some of the band's time is skipped.")
