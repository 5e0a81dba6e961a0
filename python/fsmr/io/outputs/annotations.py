"""Events as SigMF annotations."""

import math
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...errors import FsmrError
from ...events import Event
from ...labels import NOISE
from ...status import Status
from ...tuning import Tuning
from ..formats.sigmf import DATA, META, dataset_path, index_origin, load_metadata
from ..recording import STDIN, Annotation, Capture, Recording, Source
from ..sigmf_writer import GENERATOR, annotation_json, new_metadata, save_metadata, to_text
from .base import Output

SAVE_SECONDS = 1.0
SAVE_SHARE = 0.05  # of the time: a file is rewritten whole, so a long one is saved less often
MAX_ANNOTATIONS = 500_000  # keeps the file within what can be read again
_SAME = 1e-4  # a radio rounds the rate and the frequency that it is asked for
_KEYS: tuple[str, ...] = ("label", "confidence", "taught", "family", "family_confidence")
_KEYS += ("power_db", "snr_db", "clipped", "symbol_rate", "deviation")
_TABLE = """PRAGMA journal_mode = OFF;
CREATE TABLE found (start INTEGER, identity TEXT, text TEXT, PRIMARY KEY (start, identity)) WITHOUT ROWID"""


class Annotations(Output):
    """One recording's finished events, but for noise, in one metadata file. They replace those of an earlier run."""

    def __init__(self, path: Path, opener: Callable[[str], Source]) -> None:
        if not os.access(path.resolve().parent, os.W_OK):
            raise FsmrError(f"{path}: its folder is missing or read-only; name a file in another")
        self._path, self._opener = path, opener
        self._metadata = _load(path) if path.exists() else None
        self._stream: tuple[str | None, str | None] | None = None
        self._origin = 0
        # A temporary table sorts them, keeps memory flat, and drops the events that a flowgraph's second run repeats.
        self._found = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._found.executescript(_TABLE)
        self._count, self._unsaved = 0, False
        self._save_at = time.monotonic() + SAVE_SECONDS

    def write(self, event: Event) -> None:
        if self._stream is None:
            self._start(event, self._metadata_for(event))
        if self._stream != (event.file, event.source):
            raise FsmrError(f"{self._path}: annotations describe one recording; for several, use --output sigmf")
        if event.final and event.label != NOISE:
            self._add(_annotation(event, self._origin), event)
            self._save_if_due()

    def write_status(self, status: Status) -> None:
        """SigMF has no place for it, but it shows that a silent band or recording is being searched."""
        earlier = self._metadata if self._stream is None and _file_of(status) else None
        if earlier and any(map(_is_ours, earlier["annotations"])):
            self._start(status, earlier)
        self._save_if_due()

    def flush(self) -> None:
        if self._unsaved and self._metadata:
            with self._disk():
                save_metadata(
                    self._path, self._metadata, self._found.execute("SELECT start, text FROM found ORDER BY 1")
                )
            self._unsaved = False

    def close(self) -> None:
        with closing(self._found):
            self.flush()

    def _add(self, annotation: Annotation, event: Event) -> None:
        if self._count >= MAX_ANNOTATIONS:
            raise FsmrError(f"{self._path}: it has its limit of {MAX_ANNOTATIONS:,} annotations; write a .jsonl log")
        if not 0 <= annotation.sample_start < 2**63:
            raise FsmrError(f"{self._path}: an event starts at sample {event.sample_start}; give an index from 0 up")
        text = to_text(annotation_json(annotation)).encode(errors="backslashreplace").decode()
        row = annotation.sample_start, f"{event.id} {event.frequency_offset}", text
        with self._disk():
            self._count += self._found.execute("INSERT OR IGNORE INTO found VALUES (?, ?, ?)", row).rowcount
        self._unsaved = True

    def _save_if_due(self) -> None:
        if (start := time.monotonic()) > self._save_at:
            self.flush()
            self._save_at = start + max(SAVE_SECONDS, (time.monotonic() - start) / SAVE_SHARE)

    @contextmanager
    def _disk(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", error)
            raise FsmrError(f"{self._path}: {cause}; check its permissions and the free space") from error

    def _metadata_for(self, event: Event) -> dict[str, Any]:
        file, earlier = _file_of(event), self._metadata
        if earlier and not file:
            if earlier["global"].get("core:metadata_only") and any(map(_is_ours, earlier["annotations"])):
                self._set_aside()
                earlier = None
            elif _contradicts(earlier, _tuning(event)):
                raise FsmrError(f"{self._path}: it describes a recording at another frequency or rate; name a new file")
        return earlier or self._describe(file, event)

    def _set_aside(self) -> None:
        """A live run's samples are gone, so its annotations could never be made again."""
        with self._disk():
            written = datetime.fromtimestamp(self._path.stat().st_mtime, UTC)
            shutil.copy2(self._path, self._path.with_stem(f"{self._path.stem}-{written:%Y-%m-%dT%H%M%S-%f}"))

    def _start(self, first: Event | Status, metadata: dict[str, Any]) -> None:
        file, data = _file_of(first), dataset_path(self._path, metadata)
        if file and data.exists() and self._path.resolve() != file.resolve() and not data.samefile(_samples_of(file)):
            raise FsmrError(f"{self._path}: it describes {data.name}, not {file.name}; name another output")
        self._metadata, self._origin = metadata, index_origin(metadata)
        metadata["annotations"] = [item for item in metadata["annotations"] if not _is_ours(item)]
        self._stream, self._unsaved = (first.file, first.source), True

    def _describe(self, file: Path | None, event: Event) -> dict[str, Any]:
        """New metadata for the samples that the events come from, pointing at them where SigMF can."""
        data: Path | None = None
        if file and file.suffix in (META, DATA) and file.with_suffix(META).exists():
            metadata = _load(file.with_suffix(META))
            data = dataset_path(file.with_suffix(META), metadata)
            metadata["global"].pop("core:dataset", None)
        elif file and isinstance(source := self._opener(str(file)), Recording):
            fits = source.container != "SigMF" and len(source.extents) == 1 and source.datatype.bits != 24
            metadata = _describe_file(source) if fits else new_metadata("cf32_le", list(source.captures))
            data = source.path if fits else None
        else:
            metadata = new_metadata("cf32_le", [Capture(0, _tuning(event))])
        if data and data.parent.resolve() == self._path.parent.resolve():
            if data.name != self._path.with_suffix(DATA).name:
                metadata["global"]["core:dataset"] = data.name
        elif not self._path.with_suffix(DATA).exists():
            metadata["global"]["core:metadata_only"] = True
        return metadata


class AnnotateEach(Output):
    """Annotations in each recording's own metadata file, which is created for a recording that has none."""

    def __init__(self, opener: Callable[[str], Source]) -> None:
        self._opener = opener
        self._file: Path | None = None
        self._output: Annotations | None = None

    def write(self, event: Event) -> None:
        if not (file := _file_of(event)):
            raise FsmrError("sigmf: a live stream has no metadata file of its own; name one, as in live.sigmf-meta")
        self._output_for(file).write(event)

    def write_status(self, status: Status) -> None:
        if (file := _file_of(status)) and file.with_suffix(META).exists():
            self._output_for(file).write_status(status)

    def flush(self) -> None:
        if self._output:
            self._output.flush()

    def close(self) -> None:
        output, self._output = self._output, None
        if output:
            output.close()

    def _output_for(self, file: Path) -> Annotations:
        if self._output is None or file != self._file:
            self.close()
            self._file, self._output = file, Annotations(file.with_suffix(META), self._opener)
        return self._output


def _file_of(record: Event | Status) -> Path | None:
    return None if record.file in (None, str(STDIN)) else Path(str(record.file))


def _load(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return load_metadata(file)
    except FsmrError as error:
        raise FsmrError(f"{path}: {error}") from error


def _samples_of(file: Path) -> Path:
    return dataset_path(file, _load(file)) if file.suffix == META else file


def _describe_file(recording: Recording) -> dict[str, Any]:
    datatype, extent = recording.datatype, recording.extents[0]
    metadata = new_metadata(str(datatype), list(recording.captures))
    if datatype.channels > 1:
        metadata["global"]["core:num_channels"] = datatype.channels
    if extent.byte_offset:
        metadata["captures"][0]["core:header_bytes"] = extent.byte_offset
    if trailing := recording.path.stat().st_size - extent.byte_offset - extent.sample_count * datatype.size:
        metadata["global"]["core:trailing_bytes"] = trailing
    return metadata


def _tuning(event: Event) -> Tuning:
    rate = event.sample_rate
    return Tuning(
        samp_rate=rate,
        center_freq=None if event.frequency is None else round(event.frequency - event.frequency_offset, 3),
        time=event.time - event.sample_start / rate if event.time and rate else None,
    )


def _contradicts(metadata: dict[str, Any], tuning: Tuning) -> bool:
    def differs(value: float | None, stated: list[Any]) -> bool:
        numbers = [each for each in stated if isinstance(each, int | float) and each]
        return bool(value and numbers and not any(math.isclose(value, each, rel_tol=_SAME) for each in numbers))

    frequencies = [capture.get("core:frequency") for capture in metadata["captures"]]
    return differs(tuning.samp_rate, [metadata["global"].get("core:sample_rate")]) or differs(
        tuning.center_freq, frequencies
    )


def _annotation(event: Event, origin: int) -> Annotation:
    center = event.frequency_offset if event.frequency is None else event.frequency
    in_hertz = event.sample_rate is not None
    return Annotation(
        sample_start=origin + event.sample_start,
        sample_count=event.sample_count,
        label=event.label,
        freq_lower_edge=center - event.bandwidth / 2 if in_hertz else None,
        freq_upper_edge=center + event.bandwidth / 2 if in_hertz else None,
        extra={"core:generator": GENERATOR} | {f"fsmr:{key}": getattr(event, key) for key in _KEYS},
    )


def _is_ours(item: dict[str, Any]) -> bool:
    """An annotation whose label or comment the user has since edited is theirs."""
    untouched = item.get("core:label") == item.get("fsmr:label") and not item.get("core:comment")
    return item.get("core:generator") == GENERATOR and untouched
