"""Teaching, large libraries, each head, and discovery."""

import itertools
from dataclasses import replace

import numpy as np
from gnuradio import blocks, fsmr, gr
from gnuradio.fsmr.io import open_recording, write_sigmf
from gnuradio.fsmr.labels import MODULATIONS
from gnuradio.fsmr.recognition.backbone import load_backbone
from gnuradio.fsmr.recognition.examples import Example
from gnuradio.fsmr.recognition.heads import HEADS
from gnuradio.fsmr.recognition.lessons import examples_from
from gnuradio.fsmr.survey.grouping import group_signals
from gnuradio.fsmr.survey.untaught import untaught_signals
from gnuradio.fsmr.synth.chance import log_uniform
from gnuradio.fsmr.synth.modulations.keying import draw_keyed
from gnuradio.fsmr.synth.receptions import receive
from gnuradio.fsmr.synth.scenes import Placement, place, render
from gnuradio.fsmr.synth.transmitters import draw_transmitter
from gnuradio.fsmr.tuning import Tuning
from sklearn.metrics import adjusted_rand_score

RATE = 2.4e6
EACH = 5  # examples a label
STREAM = 8_000_000
DAYS, SLOT = 6, 140_000  # a day has its silences cut out: one burst in each slot of so many samples


def run(bench):
    rng = np.random.default_rng(0)
    _teaching(bench, rng)
    _waiting_trainer(bench, rng)
    _discovery(bench)
    stream = np.concatenate([window for _, window in itertools.islice(_receptions(rng, 40), 1200)])
    small, large = (_library(bench.folder / f"{count}.fsmr", count, rng) for count in (1000, 10_000))
    for rate, words in ((RATE, "known rate"), (None, "unknown rate")):
        libraries = [None, small]
        for library in libraries:
            _classify(stream, len(stream), samp_rate=rate, library=library)  # fills the cache
        bare, taught = (
            bench.time(
                name, lambda r=rate, f=library: _classify(stream, STREAM, samp_rate=r, library=f), samples=STREAM
            )
            for name, library in zip((f"classifier, {words}", "  with 1,000 examples"), libraries, strict=True)
        )
        bench.note("  time added", f"{taught / bare - 1:+.0%}")
    windows = stream.reshape(-1, 1024)

    def first_answer():
        fsmr.Recognizer(large).classify(windows[:1], RATE)

    bench.time("10,000 examples: first answer from a new backbone", first_answer, repeat=1)
    bench.time("10,000 examples: open and answer", first_answer)
    few = _library(bench.folder / "few.fsmr", 50, rng)
    for head in HEADS:
        recognizer = fsmr.Recognizer(few, head=head, builtin=False, reject=False)
        batches = np.split(windows[:1152], 18)
        name = f"head {head}, 50 examples, 64 windows a call"
        bench.time(name, lambda r=recognizer, b=batches: [r.classify(each, RATE) for each in b], samples=1152 * 1024)


def _teaching(bench, rng):
    library, names = fsmr.Library(bench.folder / "taught.fsmr"), map(str, itertools.count())
    recognizer, windows = fsmr.Recognizer(library), _receptions(rng, 1)

    def teach_window():
        _, window = next(windows)
        library.add(next(names), window, RATE)
        recognizer.classify(window[np.newaxis], RATE)

    bench.time("teach a window to a file, until it is used", teach_window, repeat=5)
    for seconds, rate in ((1, 250e3), (1, RATE)):
        count = int(seconds * rate)
        samples = render([place("2FSK", 20e3 / rate, count // 4, count // 4, rng, 0.1)], count, rng)
        name = f"teach from {seconds} s at {rate / 1e3:,.0f} kS/s"
        bench.time(name, lambda s=samples, r=rate: library.add(next(names), s, r), samples=count, repeat=5)
    path = write_sigmf(bench.folder / "burst", samples, Tuning(samp_rate=RATE))
    bench.command("fsmr teach, the same", "teach", "x", path, "--library", library.path)


def _waiting_trainer(bench, rng):
    noise = render([], 1 << 22, rng)

    def wait():
        graph, block = gr.top_block(), fsmr.trainer(fsmr.Library(), samp_rate=20e6)
        block.teach("nothing")
        graph.connect(blocks.vector_source_c(noise, True), blocks.head(8, 2 * STREAM), block)
        graph.run()

    bench.time("trainer, waiting for a signal at 20 MS/s", wait, samples=2 * STREAM, repeat=1)


def _discovery(bench):
    scores = []
    for seed in range(DAYS):
        turns, bursts = _day(np.random.default_rng(seed))
        path = write_sigmf(bench.folder / "day", bursts, Tuning(samp_rate=250e3))
        heard = untaught_signals(open_recording(path), fsmr.Recognizer())
        groups = group_signals(heard, load_backbone())
        pairs = [(turns[start // SLOT], i) for i, group in enumerate(groups) for _, start in group.members]
        scores.append(adjusted_rand_score(*zip(*pairs, strict=True)))
    bench.command("fsmr discover, a day of 10 transmitters", "discover", path, "-o", bench.folder / "groups", repeat=1)
    bench.note(f"  adjusted Rand index, mean and worst of {DAYS} days", f"{np.mean(scores):.2f}, {min(scores):.2f}")


def _day(rng):
    """Whose turn each slot is, and its samples. Each burst has its own offset, SNR and clock error."""
    remotes = [Placement(draw_keyed(2 / log_uniform(rng, 40, 250), rng), 0, 0) for _ in range(4)]
    others = [place(x, log_uniform(rng, 0.05, 0.4), 0, 0, rng) for x in ("2FSK", "2FSK", "2FSK", "GFSK", "CSS", "QPSK")]
    devices = [replace(each, sample_count=int(log_uniform(rng, 10_000, 60_000))) for each in remotes + others]
    turns = rng.permutation(np.repeat(np.arange(len(devices)), rng.integers(2, 14, len(devices))))

    def burst(device):
        clock = device.oversampling * rng.uniform(1.001, 1.015)
        offset, snr_db = rng.uniform(-0.2, 0.2), rng.uniform(15, 30) + 5 * (device.label == "OOK")
        heard = replace(device, sample_start=20_000, offset=offset, snr_db=snr_db, oversampling=clock)
        return render([heard], SLOT, rng)

    return turns, (burst(devices[turn]) for turn in turns)


def _receptions(rng, each):
    for number in itertools.count():
        transmitter = draw_transmitter(MODULATIONS[number % len(MODULATIONS)], rng)
        yield from ((str(number), receive(transmitter, rng, 20)) for _ in range(each))


def _library(path, count, rng):
    taught = itertools.islice(_receptions(rng, EACH), count)
    examples: list[Example] = [examples_from(label, window, Tuning(samp_rate=RATE))[0] for label, window in taught]
    fsmr.Library(path).store(examples)
    return path


def _classify(stream, count, **arguments):
    graph, block = gr.top_block(), fsmr.classifier(**arguments)
    graph.connect(blocks.vector_source_c(stream, True), blocks.head(8, count), block, blocks.null_sink(8))
    graph.run()
