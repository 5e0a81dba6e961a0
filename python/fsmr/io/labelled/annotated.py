"""The labelled annotations of a SigMF recording, each zoomed in on as the monitor would."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...dsp.arrays import Samples
from ...dsp.band import Band, band_between, zoom_factor
from ...dsp.detection import find_signals
from ...dsp.extraction import Channel
from ...dsp.levels import repair
from ...dsp.signals import channel_for
from ...dsp.windows import WINDOW, replicate
from ...errors import FsmrError
from ..reading import open_recording
from ..recording import Annotation, Recording
from .signals import Signals, chosen, window_starts

_SEARCHED = 1 << 20  # samples of an annotation without edges in which its signal is looked for
_FEWEST_SAMPLES = 256  # a short burst keeps this many after zooming


def read_annotated(path: Path, most: int, most_windows: int) -> Iterator[Signals]:
    recording = open_recording(path)
    notes = [note for note in recording.annotations if (note.label or "").strip()]
    if not notes:
        raise FsmrError(f"{path}: no annotation has a core:label; label its signals, or leave the file out")
    for note in (notes[row] for row in chosen(len(notes), most)):
        count = min(note.sample_count, recording.sample_count - note.sample_start)
        if count <= 0:
            raise FsmrError(f"{path}: the annotation at sample {note.sample_start} holds no samples; correct it")
        channel = _channel(recording, note, count)
        length = math.ceil(count / channel.factor)
        windows = [
            _window(recording, channel, note.sample_start + at * channel.factor, min(length, WINDOW))
            for at in window_starts(length, most_windows)
        ]
        snr_db, rate = note.extra.get("fsmr:snr_db"), recording.capture_at(note.sample_start).tuning.samp_rate
        snrs_db = np.array([snr_db if isinstance(snr_db, int | float) else math.nan], float)
        yield Signals(np.array([windows]), [note.label or ""], snrs_db, rate and rate / channel.factor)


def _channel(recording: Recording, note: Annotation, count: int) -> Channel:
    """Around the annotation's edges or, without them, around the strongest signal in its time."""
    tuning = recording.capture_at(note.sample_start).tuning
    if note.freq_lower_edge is None and note.freq_upper_edge is None:
        signals = find_signals(_read(recording, note.sample_start, min(count, _SEARCHED)), tuning.samp_rate)
        band = signals[0].band if signals else Band(0, 1)
    elif edges := band_between(note.freq_lower_edge, note.freq_upper_edge, tuning):
        band = edges
    else:
        raise FsmrError(
            f"{recording.path}: the annotation at sample {note.sample_start} lies outside the recorded band; "
            "correct its edges, or the recording's rate and frequency"
        )
    longest = 1 << max(0, (count // _FEWEST_SAMPLES).bit_length() - 1)
    return Channel(channel_for(band, []), min(zoom_factor(band.width), longest))


def _window(recording: Recording, channel: Channel, start: int, count: int) -> Samples:
    first = max(start - channel.reach, 0)
    samples = _read(recording, first, start - first + count * channel.factor + channel.reach)
    return replicate(channel.take(samples, 0, count, first - start))


def _read(recording: Recording, start: int, count: int) -> Samples:
    samples = recording.read(start, count)
    repair(samples)
    return samples
