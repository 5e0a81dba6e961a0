"""The signals in a recording that no taught label covers, each as an example that could be taught."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..dsp.levels import repair
from ..dsp.windows import WINDOW, cut
from ..io import Recording
from ..io.library_sigmf import snippet_zoom
from ..labels import NOISE
from ..pipeline.monitor import Clip, Monitor
from ..recognition.clips import Zoom
from ..recognition.examples import Example, make_example
from ..recognition.lessons import STRETCH_WINDOWS
from ..recognition.recognizer import Recognizer
from ..tuning import Tuning

_CLIP_SAMPLES = 2 * STRETCH_WINDOWS * WINDOW
_NAMELESS = "untaught"


@dataclass(frozen=True)
class Heard:
    """One transmission."""

    example: Example
    modulation: str
    file: str
    sample_start: int


def untaught_signals(
    recording: Recording, recognizer: Recognizer, progress: Callable[[float], None] = lambda share: None
) -> Iterator[Heard]:
    """A snippet that a monitor saved is one signal. Any other recording is scanned."""
    if zoom := snippet_zoom(recording):
        yield from _snippet(recording, zoom, recognizer)
        return
    clips: list[Clip] = []
    monitor, position = Monitor(recognizer, on_clip=clips.append, clip_samples=_CLIP_SAMPLES), 0

    def drained() -> list[Heard]:
        heard = [_from_clip(clip, recording) for clip in clips if not clip.event.taught]
        clips.clear()
        return heard

    for chunk in recording.chunks():
        if isinstance(chunk, Tuning):
            monitor.retune(chunk)
        else:
            monitor.feed(chunk)
            position += len(chunk)
            progress(position / recording.sample_count)
        yield from drained()
    monitor.finish()
    yield from drained()


def _from_clip(clip: Clip, recording: Recording) -> Heard:
    band = Zoom(clip.decimation, clip.event.bandwidth).band(clip.tuning)
    example = make_example(_NAMELESS, clip.samples, clip.tuning, band, clip.decimation, recording.path.name)
    return Heard(example, clip.event.label, str(recording.path), clip.event.sample_start)


def _snippet(recording: Recording, zoom: Zoom, recognizer: Recognizer) -> Iterator[Heard]:
    samples, tuning = recording.read(0, _CLIP_SAMPLES), recording.captures[0].tuning
    repair(samples)
    evidence = recognizer.observe(cut(samples)).sum(axis=0, keepdims=True)
    result = recognizer.decide(evidence, tuning.samp_rate, zoom.decimation)
    if not result.taught[0] and result.labels[0] != NOISE:
        example = make_example(_NAMELESS, samples, tuning, zoom.band(tuning), zoom.decimation, recording.path.name)
        yield Heard(example, result.labels[0], str(recording.path), 0)
