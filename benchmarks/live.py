"""fsmr live, the delay from a burst's end to its event, and the waterfall."""

import json
import os
import resource
import subprocess
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from gnuradio import blocks, fsmr, gr
from gnuradio.fsmr.live.simulated import SimulatedRadio
from gnuradio.fsmr.pipeline.monitor import Monitor
from gnuradio.fsmr.synth.scenes import place, render
from gnuradio.fsmr.tuning import Tuning
from PyQt5.QtWidgets import QApplication

from .harness import FSMR
from .monitor import CROWDS, FAST_RATE, RATE, band

PIECE_S, PACED_S = 0.01, 6
BURST_S, PERIOD_S, BURSTS = 0.03, 0.37, 30  # the period shares no factor with the monitor's slices


def as_cs8(samples: np.ndarray) -> memoryview:
    return np.clip(np.rint(samples.view(np.float32) * 256), -127, 127).astype(np.int8).data


@contextmanager
def listening(*arguments: object):
    """`fsmr live` once it is ready, and its events with the moments at which they came."""
    command, pipe, events = [FSMR, "live", "--json", *map(str, arguments)], subprocess.PIPE, []
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0) as live:
        while b"listening to" not in live.stderr.readline():
            assert live.poll() is None, "fsmr live did not start"
        lines = open(live.stdout.fileno(), "rb", closefd=False)  # noqa: SIM115 (the process owns the pipe)
        reader = threading.Thread(target=lambda: events.extend((time.monotonic(), json.loads(x)) for x in lines))
        reader.start()
        yield live, events
        live.stdin.close()
        reader.join()


def send(live: subprocess.Popen, data: memoryview, rate: float, seconds: float) -> float:
    """Play `data` round and round as a radio would, and return when its first sample was on the air."""
    began, step = time.monotonic(), 2 * round(PIECE_S * rate)
    for index in range(round(seconds / PIECE_S)):
        time.sleep(max(0, began + (index + 1) * PIECE_S - time.monotonic()))
        first = index % (len(data) // step) * step
        live.stdin.write(data[first : first + step])
    return began


def delay(bench) -> None:
    rng, period, length = np.random.default_rng(0), round(PERIOD_S * RATE), round(BURST_S * RATE)
    data = as_cs8(render([place("2FSK", 0.02, 0, length, rng, 0.1, 25)], period, rng))
    with listening("-", "--format", "cs8", "--rate", RATE) as (live, events):
        began = send(live, data, RATE, BURSTS * PERIOD_S)
    ends = {round(each["sample_start"] / period): when for when, each in reversed(events) if each["final"]}
    delays = [1000 * (when - began - index * PERIOD_S - BURST_S) for index, when in ends.items()]
    name = "a burst's end to its event at 2.4 MS/s: median"
    bench.note(name, f"{np.median(delays):.0f} ms")
    bench.note(f"  longest, with {len(delays)} of {BURSTS} bursts found", f"{max(delays):.0f} ms")


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_so_far(pid: int) -> float:
    """Of a running process and its children."""
    task = Path(f"/proc/{pid}/task/{pid}")
    ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK") + sum(map(cpu_so_far, map(int, (task / "children").read_text().split())))


def streams(bench) -> None:
    """The cost of starting is left out. gr-osmosdr's file source stands in for a radio."""
    cases = [(RATE, "12 signals", 1, band(12, 4_800_000))]
    cases += [(FAST_RATE, crowd, 2, band(50, 4_800_000, steady)) for crowd, steady in CROWDS.items()]
    path = bench.folder / "band.cf32"
    for rate, crowd, threads, samples in cases:
        samples.tofile(path)
        radio = ("-d", f"file={path},rate={rate},freq=1e8", "--freq", "100M", "--duration", PACED_S)
        for kind, arguments in (("pipe", ("-", "--format", "cs8")), ("driver", radio)):
            before = cpu_of_children()
            with listening(*arguments, "--rate", rate, "--threads", threads) as (live, _):
                began, starting = time.monotonic(), cpu_so_far(live.pid)
                if kind == "pipe":
                    send(live, as_cs8(samples), rate, PACED_S)
                    live.stdin.close()
                behind = [line for line in live.stderr.read().decode().splitlines() if "fell behind" in line]
            busy = (cpu_of_children() - before - starting) / (time.monotonic() - began)
            name = f"fsmr live: {kind}, {rate / 1e6:g} MS/s, {crowd}, threads={threads}"
            bench.note(name, f"{busy:.2f} cores")
            bench.note(f"  {behind[-1].removeprefix('fsmr: ').partition(';')[0] if behind else 'analysed in full'}", "")
    bench.note("fsmr live: CPU time to start, with a driver", f"{starting:.2f} s")


def waterfall(bench) -> None:
    application = QApplication(["bench", "-platform", "offscreen"])
    samples, count = SimulatedRadio(RATE).receive(0, 1 << 22), 50_000_000

    def play(sink, count):
        graph = gr.top_block()
        graph.connect(blocks.vector_source_c(samples[: 1 << 18], True), blocks.head(gr.sizeof_gr_complex, count), sink)
        graph.run()

    block = fsmr.waterfall(RATE, library=fsmr.Library())
    bench.time("a null sink, not paced", lambda: play(blocks.null_sink(gr.sizeof_gr_complex), count), samples=count)
    bench.time("the waterfall block in its place", lambda: play(block, count), samples=count)
    monitor, panel, picture = Monitor(fsmr.Recognizer()), block.widget, block.core.pipeline
    monitor.retune(Tuning(samp_rate=RATE))
    events, rng = monitor.feed(samples), np.random.default_rng(0)
    panel.show()

    def frame():
        picture.feed(samples[: round(RATE / 15)])
        panel.refresh()
        application.processEvents()

    for boxes in (10, 500):
        for index in range(boxes):
            start, offset = count - int(rng.uniform(1, 8) * RATE), rng.uniform(-1e6, 1e6)
            event = replace(events[0], id=index, final=True, sample_start=start, frequency_offset=offset)
            block.core.signals.add_event(event)
        bench.time(f"a frame with {boxes} boxes", frame, count=1, unit="frames", repeat=10)


def run(bench) -> None:
    waterfall(bench)
    os.sched_setaffinity(0, bench.cores[:2])
    delay(bench)
    streams(bench)
