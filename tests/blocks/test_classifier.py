import os

import numpy as np
import pmt
import pytest
from gnuradio import blocks, fsmr, gr
from threadpoolctl import threadpool_info, threadpool_limits

from tests.support.bands import add, fsk, noise, psk
from tests.support.flowgraphs import ODD_MESSAGES, play, stored, tag, tags_in, wait_until

WINDOW = 1024


class Graph(gr.top_block):
    """A classifier, with all that comes out of it."""

    def __init__(self, **options):
        super().__init__()
        self.block, self.sink, self.debug = fsmr.classifier(**options), blocks.vector_sink_c(), blocks.message_debug()
        self.connect(self.block, self.sink)
        self.msg_connect(self.block, "events", self.debug, "store")

    @property
    def events(self):
        return [event for event in map(pmt.to_python, stored(self.debug)) if event["final"]]


def run(samples, tags=(), chunk=1 << 20, **options):
    graph = Graph(**options)
    play(graph, samples, graph.block, tags, chunk)
    graph.run()
    assert graph.block.error is None
    return graph


def two_bursts():
    return add(
        add(noise(150_000), psk(40_000, 6, order=2), 20_000, 0.1, 0.2, 25), fsk(40_000, 20, 0.05), 90_000, 0, 0.15, 25
    )


@pytest.mark.parametrize("count", [1, 700, WINDOW, 5129, 600_001])
@pytest.mark.parametrize("chunk", [97, 1 << 20])
def test_the_stream_and_its_tags_pass_unchanged_and_the_last_event_ends_with_it(count, chunk):
    samples = noise(count)
    samples[count // 2] = np.nan
    marks = [(offset, offset) for offset in {*range(0, count, 7777), count - 1}]
    graph = run(samples, [tag(offset, "mark", value) for offset, value in marks], chunk)
    assert np.array_equal(graph.sink.data(), samples, equal_nan=True)
    assert tags_in(graph.sink, "mark") == sorted(marks)
    assert graph.events[-1]["sample_start"] + graph.events[-1]["sample_count"] == count
    assert bool(tags_in(graph.sink, "modulation")) == (count >= WINDOW)


@pytest.mark.parametrize("runtime", ["onnx", "torch"])
def test_with_smoothing_1_each_window_is_tagged_as_the_recognizer_names_it(runtime):
    samples = two_bursts()[: 140 * WINDOW]
    result = fsmr.Recognizer().classify(samples.reshape(-1, WINDOW))
    turns = [0, *(1 + np.flatnonzero(result.labels[1:] != result.labels[:-1]))]
    sink = run(samples, smoothing=1, samp_rate=100e3, runtime=runtime).sink
    assert tags_in(sink, "modulation") == [(turn * WINDOW, result.labels[turn]) for turn in turns]
    sure = [(turn * WINDOW, pytest.approx(result.confidence[turn], abs=0.05)) for turn in turns]
    assert tags_in(sink, "modulation_confidence") == sure


def test_tags_stand_where_events_begin_whatever_the_chunks():
    whole, chopped = (run(two_bursts(), chunk=chunk, samp_rate=250e3) for chunk in (1 << 20, 97))
    begins = [(event["sample_start"], event["label"]) for event in whole.events]
    assert [event["family"] for event in whole.events] == [None, "psk", None, "fsk", None]
    assert tags_in(whole.sink, "modulation") == tags_in(chopped.sink, "modulation") == begins


def test_a_retune_ends_the_event_and_starts_a_window_and_tags_set_frequency_and_time():
    samples = add(noise(100_000), psk(100_000, 6, order=2), 0, 0.1, 0.2, 25)
    tags = [tag(0, "rx_rate", 1e6), tag(0, "rx_time", (1_700_000_000, 0.5)), tag(50_001, "rx_freq", 2e8)]
    first, second = run(samples, tags, samp_rate=48e3, center_freq=1e8).events
    assert (first["sample_count"], second["sample_start"]) == (50_001, 50_001)
    assert (first["frequency"], second["frequency"]) == pytest.approx((100.1e6, 200.1e6), abs=10e3)
    assert second["time"] == pytest.approx(1_700_000_000.550001, abs=1e-5)


@pytest.mark.parametrize("rate", [8e3, 250e3])
def test_a_quarter_second_of_samples_is_enough_for_an_answer(rate):
    reader, writer = os.pipe()
    graph = Graph(samp_rate=rate)
    graph.connect(blocks.file_descriptor_source(8, reader), graph.block)
    graph.start()
    with open(writer, "wb") as pipe:
        pipe.write(psk(int(0.24 * rate), 4, order=2).astype(np.complex64).tobytes())
        pipe.flush()
        wait_until(lambda: graph.debug.num_messages() and graph.sink.tags())
    graph.wait()
    assert (tags_in(graph.sink, "modulation"), len(graph.events)) == ([(0, "BPSK")], 1)


@pytest.mark.parametrize("key", ["rx_rate", "rx_freq", "rx_time", "file"])
def test_any_value_in_a_tuning_tag_leaves_the_stream_whole(key):
    tags = [tag(100 * index, key, value) for index, value in enumerate(ODD_MESSAGES)]
    assert sum(event["sample_count"] for event in run(noise(5000), tags).events) == 5000


@pytest.mark.parametrize("rate", [1e-300, 1.0, 1e300])
def test_an_absurd_rate_leaves_the_stream_whole(rate):
    assert len(run(two_bursts()[:30_000], [tag(0, "rx_rate", rate)]).sink.data()) == 30_000


def test_it_survives_starts_stops_locks_and_retunes_and_tags_each_time():
    graph = Graph(samp_rate=1e6)
    graph.connect(blocks.vector_source_c(psk(60_000, 6, order=2), True), blocks.throttle(8, 4e6), graph.block)

    def await_tag():
        seen = len(tags_in(graph.sink, "modulation"))
        return lambda: wait_until(lambda: len(tags_in(graph.sink, "modulation")) > seen)

    for turn in range(3):
        tagged = await_tag()
        graph.start()
        tagged()
        tagged = await_tag()
        graph.block.set_center_freq(1e8 + turn)
        graph.lock()
        graph.unlock()
        tagged()
        graph.stop()
        graph.wait()
    assert {label for _, label in tags_in(graph.sink, "modulation")} == {"BPSK"}
    assert graph.block.error is None


def test_a_bad_backbone_is_refused_when_the_block_is_made(tmp_path):
    (tmp_path / "model.pt").write_text("not a model")
    with pytest.raises(fsmr.FsmrError, match=r"model\.pt"):
        fsmr.classifier(backbone=tmp_path / "model.pt")


@pytest.mark.parametrize("block", ["classifier", "pdu_classifier", "trainer"])
def test_no_pool_of_blas_threads_spins_beside_a_block(block):
    with threadpool_limits(2, "blas"):
        getattr(fsmr, block)(library=fsmr.Library())
        assert {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"} == {1}
