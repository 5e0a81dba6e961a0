import threading

import pytest
from gnuradio.fsmr.pipeline.monitor.crew import Crew


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("count", [0, 1, 2, 200])
def test_each_job_is_done_once_and_its_outcome_keeps_its_place(threads, count):
    done = []
    assert Crew(threads).map(lambda job: done.append(job) or -job, range(count)) == [-job for job in range(count)]
    assert sorted(done) == list(range(count))


def test_the_caller_does_all_the_work_while_the_pool_is_busy():
    crew, free = Crew(2), threading.Event()
    crew.pool.submit(free.wait, 60)
    assert crew.map(lambda _: threading.get_ident(), range(5)) == [threading.get_ident()] * 5
    free.set()
