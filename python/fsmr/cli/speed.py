"""How fast the pipelines run here, for `fsmr doctor`."""

import time
from collections.abc import Callable

RTL_SDR_RATE = 2.4e6  # the rate that most users will ask for
_SCENE = ("OOK", "2FSK", "QPSK", "FM", "OFDM")


def measure_speed() -> dict[str, float]:
    """Samples a second of CPU time for each pipeline, on a generated band. Numba's cache is filled on the way."""
    import numpy as np

    from ..pipeline.classifier import Classifier
    from ..pipeline.monitor import Monitor
    from ..pipeline.protocol import Pipeline
    from ..recognition.recognizer import Recognizer
    from ..synth.scenes import render, side_by_side
    from ..tuning import Tuning

    rng, count, recognizer = np.random.default_rng(0), int(RTL_SDR_RATE / 2), Recognizer()
    samples = render(side_by_side(_SCENE, count, rng), count, rng)

    def rate(make: Callable[[Recognizer], Pipeline]) -> float:
        pipeline, start = make(recognizer), time.process_time()
        pipeline.retune(Tuning(samp_rate=RTL_SDR_RATE, file="generated"))
        pipeline.feed(samples)
        pipeline.finish()
        return count / (time.process_time() - start)

    return {"classifier": max(rate(Classifier) for _ in range(2)), "monitor": max(rate(Monitor) for _ in range(2))}
