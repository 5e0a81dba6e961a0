"""Options that several commands share, in groups. A command takes a group as one parameter."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from ..errors import FsmrError
from ..io import Recording, Source, open_recording, open_source, parse_quantity
from ..recognition import heads
from .progress import announce_compiling

if TYPE_CHECKING:
    from ..recognition.recognizer import Recognizer


def quantity(text: str) -> float:
    """A `parser=` for options that take 433.92M, 250k or 2.4e6."""
    try:
        return parse_quantity(text)
    except FsmrError as error:
        raise BadParameter(str(error)) from error


def _hertz(least: float) -> Callable[[str], float]:
    """A parser that takes a number below `least` for one whose unit was forgotten."""

    def parse(text: str) -> float:
        if 0 < (value := quantity(text)) < least:
            raise BadParameter(f"{value:g} Hz is too low for a radio; add the unit, as in {value:g}k or {value:g}M")
        return value

    return parse


LibraryOption = Annotated[Path | None, Option("--library", "-l", metavar="FILE", help="A library of taught signals.")]
HeadOption = Annotated[str, Option(metavar="NAME", help=f"How taught labels are chosen: {', '.join(heads.NAMES)}.")]
BackboneOption = Annotated[Path | None, Option(metavar="FILE", help="A backbone in place of the shipped one.")]
RuntimeOption = Annotated[str, Option(metavar="NAME", help="What runs the backbone: auto, onnx, torch or cuda.")]
FormatOption = Annotated[
    str | None, Option(metavar="NAME", help="cu8, cs8, cs16, cf32, wav or meta, where the name does not show it.")
]
RateOption = Annotated[
    float | None, Option(parser=_hertz(100), metavar="RATE", help="Sample rate, such as 2.4M or 250k.")
]
FreqOption = Annotated[
    float | None, Option(parser=_hertz(6000), metavar="HZ", help="Centre frequency, such as 433.92M.")
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
FilesArgument = Annotated[list[Path], Argument(metavar="FILE", help="Recordings, folders, or - for standard input.")]
OutputOption = Annotated[
    list[str] | None,
    Option(
        "--output",
        "-o",
        metavar="TARGET",
        help="Also send events to FILE.jsonl, FILE.csv, FILE.sigmf-meta, sigmf (each recording's own metadata), "
        "zmq://:PORT, zmq+pmt://:PORT or mqtt://HOST. Repeat it for several.",
    ),
]


@dataclass(frozen=True)
class Reading:
    """What a recording does not say about itself, or says wrongly."""

    format: FormatOption = None
    rate: RateOption = None
    freq: FreqOption = None

    def source(self, path: Path | str) -> Source:
        return open_source(path, format=self.format, samp_rate=self.rate, center_freq=self.freq)

    def recording(self, path: Path | str) -> Recording:
        return open_recording(path, format=self.format, samp_rate=self.rate, center_freq=self.freq)


@dataclass(frozen=True)
class Model:
    """What names the signals."""

    library: LibraryOption = None
    head: HeadOption = "knn"
    backbone: BackboneOption = None
    runtime: RuntimeOption = "auto"

    def recognizer(self) -> "Recognizer":
        """Built once in each process. A library that does not exist is refused: these commands only read."""
        if self.library and not self.library.expanduser().is_file():
            raise FsmrError(f"{self.library}: no such library; check the path, or create it with fsmr teach")
        return _recognizer(self)


@cache
def _recognizer(model: Model) -> "Recognizer":
    from ..recognition.recognizer import Recognizer

    announce_compiling()
    library, backbone = (path and path.expanduser() for path in (model.library, model.backbone))
    return Recognizer(library, head=model.head, backbone=backbone, runtime=model.runtime)


@dataclass(frozen=True)
class Batch:
    """Which recordings to go through, on what, and where their events go."""

    files: FilesArgument
    json: JsonOption = False
    output: OutputOption = None
    jobs: Annotated[int, Option("--jobs", "-j", min=0, metavar="N", help="Files at once; 0 is one a core.")] = 1
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None


def expand_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each parameter that is a dataclass, and hand the command the dataclass."""
    own = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Any] = {name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)}
    members = {name: inspect.signature(group, eval_str=True).parameters for name, group in groups.items()}
    flat = [each for name in own for each in members.get(name, {name: own[name]}).values()]

    @wraps(command)
    def expanded(**arguments: Any) -> None:
        built = {name: groups[name](**{key: arguments.pop(key) for key in members[name]}) for name in groups}
        command(**arguments, **built)

    expanded.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in flat}
    return expanded
