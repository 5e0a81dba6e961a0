"""The entry point: it loads the one command that was asked for, and turns refusals into one line."""

import logging
import sys
from importlib import import_module

import typer

from ..errors import FsmrError
from ..recognition.torchscript import TORCH
from .garbage import sweep_rarely
from .options import expand_groups
from .printing import complain

# cli/NAME.py has a function NAME, or a typer.Typer of that name for a command with subcommands.
COMMANDS = (
    "classify",
    "scan",
    "live",
    "teach",
    "library",
    "discover",
    "report",
    "info",
    "generate",
    "train",
    "evaluate",
    "backbone",
    "reproduce",
    "doctor",
)
OPTIONAL = {  # module: what to install
    "distributed": "distributed",
    "duckdb": "duckdb jinja2",
    "h5py": "h5py",
    "jinja2": "jinja2",
    "matplotlib": "matplotlib",
    "onnx": "onnx",
    "PyQt5": "PyQt5 pyqtgraph",
    "pyqtgraph": "pyqtgraph",
    "sklearn": "scikit-learn",
    "torch": TORCH,
}


def build_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(invoke_without_command=True)(_root)
    for name in names:
        command = getattr(import_module(f".{name}", __package__), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, short_help=(command.__doc__ or "").partition("\n")[0])(expand_groups(command))
    return app


def _root(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Name the signals in radio recordings, and learn new ones from a few examples."""
    if version:
        from .. import __version__

        print(f"gr-fsmr {__version__}")
        raise typer.Exit


def main() -> None:
    sweep_rarely()
    logging.basicConfig(format="fsmr: %(message)s")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    asked = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    try:
        build_app(asked if asked or sys.argv[1:] == ["--version"] else COMMANDS)(prog_name="fsmr")
    except (FsmrError, OSError) as error:
        complain(error)
        sys.exit(1)
    except ModuleNotFoundError as error:
        if error.name not in OPTIONAL:
            raise
        complain(f"this needs {error.name}, which the light install leaves out; pip install {OPTIONAL[error.name]}")
        sys.exit(1)
