import struct

import numpy as np
import pmt
import pytest
import zmq
from gnuradio import blocks, gr, zeromq
from gnuradio.fsmr import FsmrError
from gnuradio.fsmr.io.datatypes import Datatype
from gnuradio.fsmr.live.timing import Lost
from gnuradio.fsmr.live.zeromq import ZeroMqStream
from gnuradio.fsmr.tuning import Tuning

from tests.support.flowgraphs import tag

SAMPLES = np.arange(20_000).astype(np.complex64)


def listen(endpoint, scheme, tuning, format="cf32"):
    return ZeroMqStream(endpoint.replace("tcp", scheme), Datatype.parse(format), tuning).chunks()


def collect(chunks, count):
    """The samples, and all else by the number of samples before it."""
    samples, others = np.zeros(0, np.complex64), {}
    for chunk in chunks:
        if not isinstance(chunk, np.ndarray):
            others[len(samples)] = chunk
        elif len(samples := np.append(samples, chunk)) == count:
            return samples, others


def test_gnu_radios_sink_gives_its_samples_and_its_tags_at_their_places():
    when = pmt.make_tuple(pmt.from_uint64(1_700_000_000), pmt.from_double(0.25))
    tags = [tag(0, "rx_rate", 1e6), tag(0, "rx_time", when), tag(7, "other", "x"), tag(12_345, "rx_freq", 868e6)]
    graph, sink = gr.top_block(), zeromq.push_sink(gr.sizeof_gr_complex, 1, "tcp://127.0.0.1:*", 100, True)
    graph.connect(blocks.vector_source_c(SAMPLES, tags=[*tags, tag(15_000, "rx_rate", -1.0)]), sink)
    graph.start()
    samples, others = collect(listen(sink.last_endpoint(), "zmq+pull", Tuning(center_freq=433e6)), len(SAMPLES))
    graph.wait()
    assert np.array_equal(samples, SAMPLES)
    assert others == {
        0: Tuning(samp_rate=1e6, center_freq=433e6, time=1_700_000_000.25),
        12_345: Tuning(samp_rate=1e6, center_freq=868e6),
    }


def published(messages, tuning, count, format="cf32"):
    with zmq.Context() as context, context.socket(zmq.XPUB) as socket:
        socket.bind("tcp://127.0.0.1:*")
        chunks = listen(socket.last_endpoint.decode(), "zmq", tuning, format)
        next(chunks)
        socket.recv()  # the subscription
        for message in messages:
            socket.send_multipart(message)
        return collect(chunks, count)


def test_raw_samples_may_have_a_key_and_another_format():
    samples, _ = published([[b"key", bytes([64, 0, 0, 192])]], Tuning(samp_rate=1e6), 2, "cs8")
    assert samples.tolist() == [0.5, -0.5j]


def test_a_jump_in_the_offsets_is_lost_samples():
    messages = [[struct.pack("<HBQQ", 0x5FF0, 1, offset, 0) + SAMPLES[:10].tobytes()] for offset in (500, 510, 600)]
    assert published(messages, Tuning(samp_rate=1e6), 30)[1] == {20: Lost(80)}


@pytest.mark.parametrize(
    ("message", "rate", "remedy"),
    [(b"seven b", 1e6, "--format"), (bytes(8), None, "--rate"), (b"\xf0\x5f\x01 cut", 1e6, "Pass Tags off")],
)
def test_a_stream_that_cannot_be_read_is_refused(message, rate, remedy):
    with pytest.raises(FsmrError, match=remedy):
        published([[message]], Tuning(samp_rate=rate), 1)


def test_a_sink_of_vectors_loses_nothing_and_has_its_tags_at_their_places():
    graph, sink = gr.top_block(), zeromq.push_sink(gr.sizeof_gr_complex, 100, "tcp://127.0.0.1:*", 100, True)
    sink.set_max_noutput_items(16)
    graph.connect(blocks.vector_source_c(SAMPLES, vlen=100, tags=[tag(123, "rx_freq", 868e6)]), sink)
    graph.start()
    samples, others = collect(listen(sink.last_endpoint(), "zmq+pull", Tuning(samp_rate=1e6)), len(SAMPLES))
    graph.wait()
    assert np.array_equal(samples, SAMPLES)
    assert others == {0: Tuning(samp_rate=1e6), 12_300: Tuning(samp_rate=1e6, center_freq=868e6)}
