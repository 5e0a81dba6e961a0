"""The monitor, as a block and as fsmr scan."""

import os
import time
from dataclasses import replace

import numpy as np
import pmt
from gnuradio import blocks, fsmr, gr, pdu
from gnuradio.fsmr.synth.scenes import render, side_by_side

LABELS = ("QPSK", "OOK", "FM", "2FSK", "16QAM", "CSS", "GMSK", "AM-DSB-WC", "4FSK", "OFDM")
RATE, FAST_RATE, PACED_S = 2.4e6, 20e6, 10
COUNT = 20_000_000
CROWDS = {"50 steady signals": True, "50 signals, half of them bursts": False}


def band(signals: int, count: int, steady: bool = False) -> np.ndarray:
    """All signals are on throughout if `steady`, or else about half. In a loop, the others are new each time round."""
    rng = np.random.default_rng(signals)
    labels = [LABELS[index % len(LABELS)] for index in range(signals)]
    placements = side_by_side(labels, count, rng) if labels else []
    if steady:
        placements = [replace(each, sample_start=0, sample_count=count) for each in placements]
    return render(placements, count, rng)


class Flowgraph:
    """Plays `count` samples, in a loop, into a monitor. It is built once, outside the timing."""

    def __init__(self, samples, count: int, *, pace=False, pdus=False, **options) -> None:
        self.graph, self.monitor = gr.top_block(), fsmr.monitor(**options)
        self.head = blocks.head(gr.sizeof_gr_complex, count)
        throttle = [blocks.throttle(gr.sizeof_gr_complex, options["samp_rate"])] if pace else []
        source = blocks.vector_source_c(samples, True)
        for block in (source, self.head) if pace else ():  # a radio's driver too hands over milliseconds at a time
            block.set_min_output_buffer(0, 1 << 17)
        self.graph.connect(source, self.head, *throttle, self.monitor)
        if pdus:
            self.graph.msg_connect(self.monitor, "pdus", pdu.pdu_remove(pmt.intern("id")), "pdus")

    def run(self) -> tuple[float, float]:
        """Returns the seconds on the clock and on the processors."""
        self.head.reset()
        wall, cpu = time.perf_counter(), time.process_time()
        self.graph.run()
        return time.perf_counter() - wall, time.process_time() - cpu


def blocks_on_one_core(bench) -> None:
    for name, signals, options in (
        ("an empty band", 0, {"samp_rate": RATE}),
        ("12 signals", 12, {"samp_rate": RATE}),
        ("12 signals, with PDUs", 12, {"samp_rate": RATE, "pdus": True}),
        ("50 signals", 50, {"samp_rate": RATE}),
        ("3 signals at 250 kS/s", 3, {"samp_rate": 250e3}),
    ):
        samples = band(signals, 1 << 20)
        bench.time(f"block: {name}", Flowgraph(samples, COUNT, **options).run, samples=COUNT)


def recordings(bench) -> None:
    piece = np.clip(band(12, 1 << 20).view(np.float32) * 32768, -32768, 32767).astype(np.int16).tobytes()
    path = bench.folder / "band_433.92M_2400k.cs16"
    for name, pieces in (("4 MB", 1), ("200 MB", 48), ("2 GB", 480)):
        with path.open("wb") as file:
            file.writelines([piece] * pieces)
        bench.command(f"fsmr scan: {name}, 12 signals", "scan", path, "--json", samples=pieces << 20, repeat=1)


def paced(bench) -> None:
    """With `shed`, a monitor that cannot keep up says so."""
    count = int(PACED_S * FAST_RATE)
    os.sched_setaffinity(0, bench.cores[:2])
    for crowd, steady in CROWDS.items():
        samples = band(50, 1 << 22, steady)
        for threads in (1, 2):
            flowgraph = Flowgraph(samples, count, pace=True, samp_rate=FAST_RATE, shed=True, threads=threads)
            (wall, cpu), skipped = flowgraph.run(), flowgraph.monitor.skipped
            bench.note(f"{PACED_S} s at 20 MS/s, {crowd}, threads={threads}", f"{cpu / wall:.2f} cores")
            bench.note(f"  {skipped if skipped.looks or skipped.samples else 'analysed in full'}", "")
            wall, _ = Flowgraph(samples, count // 2, samp_rate=FAST_RATE, threads=threads).run()
            bench.note("  not paced", f"{count / 2e6 / wall:.1f} MS/s")


def run(bench) -> None:
    blocks_on_one_core(bench)
    recordings(bench)
    paced(bench)
