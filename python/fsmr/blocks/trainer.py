"""The trainer block."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import pmt
from gnuradio import gr

from ..dsp.arrays import Samples
from ..errors import FsmrError
from ..pipeline.trainer import Report, Request, Trainer
from ..recognition.backbone import load_backbone
from ..recognition.clips import Zoom
from ..recognition.examples import check_label
from ..recognition.library import Library
from ..tuning import Tuning
from .messages import PDUS, Pmt, lookup, metadata, parse_pdu, refusing, scalar, to_dict
from .models import rest_blas
from .stream import StreamBlock, StreamCore
from .tuning_tags import parameter, pdu_tuning

TEACH, FORGET, REPORTS = map(pmt.intern, ("teach", "forget", "reports"))
MOST_JOBS = 128  # batches of samples that may wait for the search: 2.5 s of a stream, and 64 MB at most


class _Desk:
    """Runs the pipeline in order on a thread of its own, so that a search or a slow disk never stalls the radio."""

    def __init__(self, pipeline: Trainer) -> None:
        self.pipeline = pipeline
        self.block: Any = None
        self._worker = ThreadPoolExecutor(1, "fsmr-trainer")
        self._room = threading.Semaphore(MOST_JOBS)
        self._asking: Future[None] | None = None  # the latest request, which the pipeline may not have seen yet

    def submit(self, job: Callable[..., list[Report]], *arguments: Any) -> list[Report]:
        self._room.acquire()
        future = self._worker.submit(self._run, job, arguments)
        if job == self.pipeline.teach:
            self._asking = future
        return []

    def wait(self) -> list[Report]:
        return self._worker.submit(list).result()

    def retune(self, tuning: Tuning) -> list[Report]:
        return self.submit(self.pipeline.retune, tuning)

    def feed(self, samples: Samples) -> list[Report]:
        if self.block.error:
            raise self.block.error
        wanted = (self._asking is not None and not self._asking.done()) or self.pipeline.waiting
        return self.submit(self.pipeline.feed, samples.copy()) if wanted else []

    def finish(self) -> list[Report]:
        return self.submit(self.pipeline.finish) + self.wait()

    def _run(self, job: Callable[..., list[Report]], arguments: tuple[Any, ...]) -> None:
        try:
            for report in job(*arguments):
                if report.reason:
                    self.block.logger.warn(f"refused {report.label!r}: {report.reason}")
                self.block.message_port_pub(REPORTS, to_dict(vars(report)))
        except Exception as error:  # nobody reads the job's result; the next batch ends the flowgraph with it
            self.block.error = error
            self.block.logger.error(f"{type(error).__name__}: {error}")
        finally:
            self._room.release()


class _Handlers:
    """The message inputs, which are the same with and without a stream."""

    desk: _Desk
    parameters: Tuning

    def open_ports(self: Any, desk: _Desk) -> None:
        self.desk, desk.block = desk, self
        for port, handler in ((TEACH, self.on_teach), (FORGET, self.on_forget), (PDUS, self.on_pdu)):
            self.message_port_register_in(port)
            self.set_msg_handler(port, handler)

    @refusing
    def on_teach(self, message: Pmt) -> None:
        if pmt.is_pair(message) and pmt.is_c32vector(pmt.cdr(message)):
            self.on_pdu(message)
        else:
            self._do(self.desk.pipeline.teach, Request(_label(message), *_edges(message)))

    @refusing
    def on_forget(self, message: Pmt) -> None:
        self._do(self.desk.pipeline.forget, _label(message))

    @refusing
    def on_pdu(self, message: Pmt) -> None:
        meta, samples = parse_pdu(message)
        # A label with a confidence is a classifier's guess, which nobody asked to have taught.
        labelled = lookup(meta, "label") is not None and lookup(meta, "confidence") is None
        tuning = pdu_tuning(meta, self.parameters)
        offset, zoom = (
            lookup(meta, "frequency_offset"),
            Zoom.stated(lookup(meta, "decimation"), lookup(meta, "bandwidth")),
        )
        offset = offset if isinstance(offset, float) else None
        label = _label(meta) if labelled else None
        self._do(self.desk.pipeline.burst, samples, tuning, label, offset, zoom)

    def stop(self) -> bool:
        self.desk.wait()
        return bool(super().stop())  # type: ignore[misc]

    def _do(self, job: Callable[..., list[Report]], *arguments: Any) -> None:
        self.desk.submit(job, *arguments)


class _StreamCore(_Handlers, StreamCore):
    def __init__(self, desk: _Desk, samp_rate: float | None, center_freq: float | None) -> None:
        StreamCore.__init__(self, "trainer", lambda: desk, samp_rate, center_freq, ports=(REPORTS,))
        self.open_ports(desk)


class _MessageCore(_Handlers, gr.basic_block):
    def __init__(self, desk: _Desk, samp_rate: float | None, center_freq: float | None) -> None:
        gr.basic_block.__init__(self, "trainer", None, None)
        self.error: Exception | None = None
        self.parameters = Tuning()
        self.request("samp_rate", samp_rate)
        self.request("center_freq", center_freq)
        self.message_port_register_out(REPORTS)
        self.open_ports(desk)

    def request(self, field: str, value: float | None) -> None:
        self.parameters = replace(self.parameters, **{field: parameter(field, value)})  # type: ignore[arg-type]

    def _do(self, job: Callable[..., list[Report]], *arguments: Any) -> None:
        super()._do(job, *arguments)
        self.desk.wait()  # no stream can stall, and a report that is sent after the last message would be lost


class trainer(StreamBlock):
    """Store examples in a library while the flowgraph runs. Classifiers on that library use them at once.

    A message on `teach` names the next signal in the stream, or the next PDU. A PDU on `pdus` with a `label` is
    stored under it. A message on `forget` deletes a label. Each gets an answer on `reports`.
    """

    def __init__(
        self,
        library: Library | str | os.PathLike[str] = "site.fsmr",
        stream: bool = True,
        samp_rate: float | None = None,
        center_freq: float | None = None,
        head: str = "knn",
        backbone: str | os.PathLike[str] | None = None,
        runtime: str = "auto",
    ) -> None:
        if not library:
            raise FsmrError("trainer: it has no library; name a file to teach into, such as site.fsmr")
        target = library if isinstance(library, Library) else Library(library)
        desk = _Desk(Trainer(target, load_backbone(backbone or None, runtime), head))
        rest_blas()
        if stream:
            super().__init__(_StreamCore(desk, samp_rate, center_freq))
        else:
            gr.hier_block2.__init__(self, "trainer", gr.io_signature(0, 0, 0), gr.io_signature(0, 0, 0))
            self.core = _MessageCore(desk, samp_rate, center_freq)
            self.message_port_register_hier_out("reports")
            self.msg_connect(self.core, REPORTS, self, REPORTS)
        for port in map(pmt.symbol_to_string, (TEACH, FORGET, PDUS)):
            self.message_port_register_hier_in(port)
            self.msg_connect(self, port, self.core, port)
        target.create()  # last, so that a refused parameter leaves no file behind
        self.library = target

    def teach(self, label: str) -> None:
        """Store the next signal under `label`, as a `teach` message does."""
        self.core.on_teach(pmt.intern(label))

    def forget(self, label: str) -> None:
        """Delete `label`, as a `forget` message does."""
        self.core.on_forget(pmt.intern(label))

    def set_button(self, pressed: bool, label: str) -> None:
        """Companion's callback for a push button."""
        if pressed:
            self.teach(label)


def _label(message: Pmt) -> str:
    """From a symbol, a (key . symbol) pair as Qt widgets send it, or a dictionary's `label`."""
    if pmt.is_pair(message) and pmt.is_symbol(pmt.cdr(message)):
        message = pmt.cdr(message)
    label = (
        scalar(message) if pmt.is_symbol(message) or not pmt.is_dict(message) else lookup(metadata(message), "label")
    )
    if not isinstance(label, str):
        raise FsmrError("message: no label in it; send a symbol, or a dictionary with a symbol under 'label'")
    check_label(label)
    return label


def _edges(message: Pmt) -> list[float | None]:
    """The band of a dictionary with an event's keys: `bandwidth`, and `frequency` or `frequency_offset`."""
    if not pmt.is_dict(message) or pmt.is_symbol(pmt.cdr(message)):
        return []
    on_air, offset, width = (lookup(message, key) for key in ("frequency", "frequency_offset", "bandwidth"))
    center = offset if on_air is None else on_air
    if center is None:
        return []
    if not all(isinstance(value, int | float) and abs(value) < 1e15 for value in (center, width)) or width <= 0:
        raise FsmrError("message: its band is not usable; give a frequency and a positive bandwidth, as numbers")
    return [center - width / 2, center + width / 2]
