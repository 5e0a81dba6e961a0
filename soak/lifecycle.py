"""Starting, retuning, locking, unlocking and stopping, again and again."""

import os
import time

import numpy as np
from gnuradio import blocks, fsmr, gr

from tests.support.outputs import wait_for

from .parts import RATE, period
from .trial import Memory, Trial


def _held() -> tuple[int, int]:
    """Threads and open files."""
    return len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd"))


def rounds(trial: Trial) -> str:
    count, rng, memory, library = trial.scaled(500), np.random.default_rng(0), Memory(), trial.folder / "site.fsmr"
    period()[300_000:700_000].tofile(path := trial.folder / "a.cf32")
    graph, source = gr.top_block(), fsmr.recording_source(path, repeat=True)
    classifier = fsmr.classifier(samp_rate=RATE, library=library)
    monitor = fsmr.monitor(RATE, library=library, threads=2)
    trainer, router = fsmr.trainer(library, samp_rate=RATE), fsmr.router(["fsk"], samp_rate=RATE)
    sinks = [fsmr.event_sink(target) for target in (trial.folder / "a.jsonl", "zmq://:0")]
    graph.connect(source, classifier, router, blocks.null_sink(8))
    graph.connect((router, 1), blocks.null_sink(8))
    for block in (monitor, trainer):
        graph.connect(source, block)
    for block, sink in zip((classifier, monitor), sinks, strict=True):
        graph.msg_connect(block, "events", sink, "events")

    def retune() -> None:
        time.sleep(rng.exponential(0.005))
        for block in (classifier, monitor, trainer):
            block.set_center_freq(rng.uniform(1e8, 1e9))
            block.set_samp_rate(float(rng.choice([250e3, 1e6, RATE])))

    held = []
    for number in range(count):
        graph.start()
        for step in (graph.lock, graph.unlock):
            retune()
            step()
        retune()
        if number % 2:  # the other rounds stop at any moment; these show that the stream goes on
            fed = [(block.core, block.core.fed) for block in (classifier, monitor, trainer)]
            wait_for(lambda fed=fed: all(core.fed > before or core.error for core, before in fed), 60)
        graph.stop()
        graph.wait()
        errors = [block.error for block in (source, classifier, monitor, trainer, router, *sinks) if block.error]
        assert not errors, f"round {number}: {errors[0]!r}"
        memory.read(number / count)
        held.append(_held())
    threads, files = np.subtract(held[-1], np.max(held[: count // 4 + 1], axis=0))
    assert max(threads, files) <= 0, f"{threads} threads and {files} files more than after warm-up"
    return f"{count} rounds; no thread or file left open; {memory.check_flat()}"
