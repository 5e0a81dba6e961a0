"""`fsmr teach`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ..errors import FsmrError
from ..io import Recording, find_recordings, format_quantity, parse_quantity
from ..labels import NOISE, UNKNOWN
from .options import BackboneOption, HeadOption, Reading, RuntimeOption
from .printing import complain, counted, printable
from .progress import Progress

if TYPE_CHECKING:
    from ..recognition.examples import Entry
    from ..recognition.lessons import Lesson
    from ..recognition.library import Library

BLOCK = 1 << 22  # samples searched at a time, so that memory does not depend on the file

TaughtLibrary = Annotated[Path, Option("--library", "-l", metavar="FILE", help="The library; created if need be.")]
Range = tuple[float | None, float | None]


@dataclass(frozen=True)
class Part:
    """Where in a recording to look for a label's signal."""

    label: str
    start: int
    stop: int
    band: Range = (None, None)


@dataclass(frozen=True)
class Selection:
    """What to teach from each recording."""

    time: Annotated[
        str | None, Option(metavar="START:STOP", help="Look only here, in seconds: 1.5:2, 10: or :500ms.")
    ] = None
    samples: Annotated[str | None, Option(metavar="START:STOP", help="The same, in samples: 20k:50k.")] = None
    band: Annotated[
        str | None,
        Option(metavar="LOW:HIGH", help="Look only here, in hertz: 433.9M:433.95M, or from the centre, -50k:-20k."),
    ] = None
    annotations: Annotated[
        bool, Option("--annotations", help="Teach every labelled SigMF annotation or, given a LABEL, those with it.")
    ] = False

    def parts(self, label: str | None, recording: Recording) -> list[Part]:
        start, stop = self._span(recording)
        if label is not None and not self.annotations:
            return [Part(label, start, stop, _range("--band", self.band))]
        parts = [
            Part(a.label, a.sample_start, a.sample_start + a.sample_count, (a.freq_lower_edge, a.freq_upper_edge))
            for a in recording.annotations
            if a.label and a.label not in (NOISE, UNKNOWN) and label in (None, a.label)
            if start <= a.sample_start < stop
        ]
        if not parts:
            named = "a label" if label is None else f"the label {label!r}"
            raise FsmrError(
                f"{recording.path}: no annotation has {named}; use fsmr teach LABEL FILE without --annotations"
            )
        return parts

    def _span(self, recording: Recording) -> tuple[int, int]:
        rate = recording.captures[0].tuning.samp_rate if self.time else 1.0
        if rate is None:
            raise FsmrError(f"{recording.path}: --time needs the sample rate; pass --rate, or use --samples")
        low, high = _range("--time", self.time, _seconds) if self.time else _range("--samples", self.samples)
        ends = (low or 0) * rate, recording.sample_count if high is None else high * rate
        start, stop = (round(min(max(end, -1), recording.sample_count)) for end in ends)
        if not 0 <= start < min(stop, recording.sample_count):
            length = f"{recording.sample_count / rate:.10g} {'s' if self.time else 'samples'}"
            raise FsmrError(f"{recording.path}: it has {length}, and nothing in that stretch; choose one inside it")
        return start, stop


def teach(
    words: Annotated[list[str], Argument(metavar="LABEL FILE...", help="A name, and recordings of the signal.")],
    library: TaughtLibrary,
    selection: Selection,
    reading: Reading,
    head: HeadOption = "knn",
    backbone: BackboneOption = None,
    runtime: RuntimeOption = "auto",
) -> None:
    """Learn the strongest signal in each recording under a name."""
    from ..recognition.audit import Audit
    from ..recognition.backbone import load_backbone
    from ..recognition.heads import check_head
    from ..recognition.library import Library

    label, files = _label_and_files(words, selection)
    target, network = Library(library), load_backbone(backbone, runtime)
    check_head(head, network)
    taught: dict[str, None] = {}
    failed = False
    for found in _lessons(label, find_recordings(files, reading.format), selection, reading):
        if isinstance(found, FsmrError):
            complain(found)
            failed = True
        else:
            _store(found, target)
            taught[found.examples[0].entry.label] = None
    audit = Audit(target, network, head)
    for name in [name for name in taught if name in audit.labels]:
        if audit.labels[name].whole_class:
            print(f"{printable(name)}: its examples differ in rate, so it now stands for their whole modulation")
        if lookalikes := audit.lookalikes(name):
            print(f"{printable(name)}: hard to tell from {printable(', '.join(lookalikes))}; teach more of each")
    raise Exit(int(failed))


def describe(entry: "Entry") -> str:
    """An example's band, for people."""
    if entry.samp_rate is None:
        return f"{entry.bandwidth / entry.zoom:.3g} of the sample rate wide"
    where = "" if entry.frequency is None else f" at {format_quantity(entry.frequency, 'Hz', 7)}"
    return f"{format_quantity(entry.bandwidth * entry.samp_rate, 'Hz', 3)} wide{where}"


def _label_and_files(words: list[str], selection: Selection) -> tuple[str | None, list[Path]]:
    from ..recognition.examples import check_label

    if selection.time and selection.samples:
        raise FsmrError("--time and --samples: both pick the stretch; give one")
    if selection.annotations and selection.band:
        raise FsmrError("--band and --annotations: annotations carry their own bands; give one")
    if selection.annotations and (len(words) == 1 or Path(words[0]).exists()):
        return None, [Path(word) for word in words]
    if len(words) < 2:
        raise FsmrError(f"{words[0]}: a label and a recording are needed; use fsmr teach LABEL FILE --library FILE")
    check_label(words[0])
    return words[0], [Path(word) for word in words[1:]]


def _lessons(
    label: str | None, files: list[Path], selection: Selection, reading: Reading
) -> Iterator["Lesson | FsmrError"]:
    """A lesson for each part of each file, or the reason why there is none."""
    progress = Progress(len(files))
    try:
        for path in files:
            try:
                recording = reading.recording(path)
                parts = selection.parts(label, recording)
            except FsmrError as error:
                yield error
                parts = []
            for part in parts:
                try:
                    yield _best_lesson(recording, part, progress)
                except FsmrError as error:
                    yield error
            progress.next_file()
    finally:
        progress.close()


def _best_lesson(recording: Recording, part: Part, progress: Progress) -> "Lesson":
    from ..dsp.band import band_between
    from ..io.library_sigmf import exported_example, snippet_zoom
    from ..recognition.clips import clip_lesson, example_lesson
    from ..recognition.lessons import find_lesson

    if example := exported_example(recording):  # such as those of a discovered group
        return example_lesson(part.label, example)
    stop, name, zoom = min(part.stop, recording.sample_count), recording.path.name, snippet_zoom(recording)
    retunes = (capture.sample_start for capture in recording.captures if part.start < capture.sample_start < stop)
    edges = sorted({*range(part.start, stop, BLOCK), *retunes, stop})
    best, in_band = None, False
    for start, end in pairwise(edges):
        tuning = recording.capture_at(start).tuning
        band = None if part.band == (None, None) else band_between(*part.band, tuning)
        if band or part.band == (None, None):
            in_band = True
            found = part.label, recording.read(start, end - start), tuning, name
            lesson = clip_lesson(*found, zoom) if zoom else find_lesson(*found, band)
            best = max(filter(None, (best, lesson)), key=lambda each: each.merit, default=None)
        progress.update(end / recording.sample_count)
    if best:
        return best
    if not in_band:
        raise FsmrError(f"{recording.path}: the band or stretch lies outside it; fsmr info shows what it covers")
    whole = (part.start, stop, part.band) == (0, recording.sample_count, (None, None))
    place = "in it" if whole else f"in the chosen part of samples {part.start} to {stop}"
    raise FsmrError(
        f"{recording.path}: there is only noise {place}; record the signal again, or find it with fsmr scan"
    )


def _store(lesson: "Lesson", library: "Library") -> None:
    added, entry = library.store(lesson.examples), lesson.examples[0].entry
    if added:
        news = f"stored {counted(len(added))} from {entry.origin}: like {lesson.modulation}, {describe(entry)}"
    else:
        news = f"it has these examples from {entry.origin} already; nothing added"
    print(printable(f"{entry.label}: {news}"), flush=True)
    if added and lesson.clipped:
        complain(f"{entry.origin}: the receiver was overloaded; a recording at lower gain makes a better example")


def _seconds(text: str) -> float:
    """`1.5`, `1.5 s` or `500ms`. Not a quantity, in which `m` is mega."""
    text = text.strip()
    seconds = float(text[:-2]) / 1000 if text.endswith("ms") else float(text.removesuffix("s"))
    return parse_quantity(seconds)  # which refuses infinities and NaN


def _range(option: str, text: str | None, parse: Callable[[str], float] = parse_quantity) -> Range:
    """LOW:HIGH, where either end may be left out."""
    if text is None:
        return None, None
    try:
        low, high = (parse(end) if end.strip() else None for end in text.split(":"))
    except ValueError:
        raise FsmrError(f"{option} {text}: not a range; write two numbers with a colon between, like 1.5:2") from None
    if low is not None and high is not None and low >= high:
        raise FsmrError(f"{option} {text}: the range is empty; put the lower number first")
    return low, high
