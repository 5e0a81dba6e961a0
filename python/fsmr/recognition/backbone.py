"""A frozen network that turns windows into embeddings."""

import hashlib
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..dsp.arrays import Floats, Samples, unit
from ..dsp.conditioning import usable_powers
from ..dsp.windows import WINDOW, replicate
from ..errors import FsmrError
from .builtin import BuiltIn
from .card import Archive, read_archive
from .front_ends import FRONT_ENDS, Inputs
from .runtimes import OnnxRuntime, TorchRuntime

SHIPPED = Path(__file__).with_name("backbone.pt")
RUNTIMES = ("auto", "onnx", "torch", "cuda")
_PROBES = 3  # not 2, which a convolution could take for the channels of one unbatched input


class Backbone:
    """Use `load_backbone`. Any number of threads may share one."""

    def __init__(self, archive: Archive, runtime: str = "auto", name: str = "backbone") -> None:
        self.name, self.card, self._content = name, archive.card, archive.content
        self.built_in = None
        if self.card and archive.references is not None:
            self.built_in = BuiltIn(self.card.labels, archive.references, self.card.scale)
        front_end = self.card.front_end if self.card else "unit-power"
        if front_end not in FRONT_ENDS:
            raise FsmrError(f"{name}: needs the front end {front_end!r}, which this release lacks; upgrade gr-fsmr")
        self._front_end, self._window = FRONT_ENDS[front_end], self.card.window if self.card else WINDOW
        self._run = self._start(archive, runtime)
        self._extra_axis, self.size = self._probe()
        class_size = self.card.class_size if self.card else self.size
        self.class_part = slice(0, class_size)
        self.transmitter_part = slice(class_size % self.size, self.size)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self._content).hexdigest()

    @cached_property
    def relate(self) -> Callable[[Floats, Floats], Floats] | None:
        """The learned head, if there is one: from queries and each label's mean to log-odds, (n, labels)."""
        if self.card and not self.card.head:
            return None
        runtime = self._run if isinstance(self._run, TorchRuntime) else TorchRuntime(self._content, "cpu")
        name = self.card.head if self.card else "relate"
        return partial(runtime.call, name) if hasattr(runtime.module, name or "") else None

    def weigh(self, embeddings: Floats) -> Floats:
        """How much each window counts when a signal's windows are pooled."""
        if self.built_in is None:
            return np.ones(len(embeddings), np.float32)
        return self.built_in.votes(embeddings[:, self.class_part])[0]

    def embed(self, windows: Samples) -> Floats:
        """(n, WINDOW) to (n, size), each part of unit length. A silent or non-finite window gives zeros."""
        windows = np.ascontiguousarray(windows, np.complex64)
        if self._window != WINDOW:
            return self._embed_in_pieces(windows)
        return self._embed(windows)

    def _embed(self, windows: Samples) -> Floats:
        embeddings = np.zeros((len(windows), self.size), np.float32)
        for start in range(0, len(windows), self._run.batch):
            rows: Any = slice(start, start + self._run.batch)
            powers = usable_powers(windows[rows])
            if not (usable := powers > 0).all():
                rows, powers = start + np.flatnonzero(usable), powers[usable]
            if len(powers):
                embeddings[rows] = self._forward(self._front_end(windows[rows], powers), self._extra_axis)
        return embeddings if self.class_part.stop < self.size else _unit(embeddings)

    def _embed_in_pieces(self, windows: Samples) -> Floats:
        """A network for another length sees each piece of a window, or the window repeated."""
        pieces = max(WINDOW // self._window, 1)
        cut = np.ascontiguousarray(replicate(windows, pieces * self._window)).reshape(-1, self._window)
        return _unit(self._embed(cut).reshape(len(windows), pieces, self.size).sum(axis=1))

    def _forward(self, inputs: Inputs, extra_axis: bool) -> Floats:
        return self._run((inputs[0][:, :, np.newaxis],) if extra_axis else inputs)

    def _start(self, archive: Archive, runtime: str) -> OnnxRuntime | TorchRuntime:
        if runtime not in RUNTIMES:
            raise FsmrError(f"{runtime}: not a runtime; choose from {', '.join(RUNTIMES)}")
        if runtime == "onnx" and archive.twin is None:
            raise FsmrError(
                f"{self.name}: has no ONNX twin; use the torch runtime, or add one with fsmr backbone import"
            )
        if runtime == "cuda":
            import torch

            if not torch.cuda.is_available():
                raise FsmrError("cuda: torch finds no CUDA device; use the auto runtime")
        try:
            if archive.twin and runtime in ("auto", "onnx"):
                return OnnxRuntime(archive.twin)
            return TorchRuntime(archive.content, "cuda" if runtime == "cuda" else "cpu")
        except (ImportError, FsmrError):
            raise
        except Exception as error:  # neither runtime has a base class for its errors
            raise FsmrError(f"{self.name}: a damaged backbone ({_last_line(error)}); save it again") from error

    def _probe(self) -> tuple[bool, int]:
        """Whether the network wants (n, 2, 1, length), and the size of its embeddings."""
        noise = np.random.default_rng(0).standard_normal((_PROBES, 2 * self._window), np.float32).view(np.complex64)
        inputs, causes = self._front_end(noise, usable_powers(noise)), []
        for extra_axis in (False, True):
            try:
                output = self._forward(inputs, extra_axis)
            except Exception as error:  # whatever the user's module raises
                causes.append(_last_line(error))
                continue
            if (
                len(output) == _PROBES
                and np.isfinite(output).all()
                and (not self.card or self.card.size == output[0].size)
            ):
                return extra_axis, output[0].size
            causes.append("it does not return one finite embedding a window")
        raise FsmrError(
            f"{self.name}: takes neither (n, 2, {self._window}) nor (n, 2, 1, {self._window}): {causes[0]}; "
            "for another window length, use fsmr backbone import"
        )


def load_backbone(path: str | PathLike[str] | None = None, runtime: str = "auto") -> Backbone:
    """The shipped backbone, or the file that the user named. It is loaded once, until the file changes."""
    file = Path(path).expanduser() if path else SHIPPED
    return _load(file.absolute(), file.exists() and file.stat().st_mtime_ns, runtime)


@lru_cache(maxsize=4)
def _load(path: Path, modified: int, runtime: str) -> Backbone:
    return Backbone(read_archive(path), runtime, str(path))


def _unit(rows: Floats) -> Floats:
    return np.nan_to_num(unit(rows))


def _last_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[-1][:200]
