"""Finding log files, and reading them as DuckDB relations."""

import gzip
import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import FsmrError
from ..io.outputs.log_file import log_files

EVENTS, STATUSES = "events", "statuses"
_ENDINGS = tuple(ending + packing for ending in (".jsonl", ".ndjson", ".json", ".csv") for packing in ("", ".gz"))
_HEAD = 1 << 16
_MOST_TITLES = 20  # lines that may stand above a CSV header
_MOST_REJECTS = 10_000  # rows of a CSV file that are remembered as unreadable, to be counted
_GZIP = b"\x1f\x8b"
_MARKS = {EVENTS: {"id", "label", "bandwidth"}, STATUSES: {"analysed_s", "skipped_s"}}
_COMMON = {"file": "VARCHAR", "source": "VARCHAR", "time": "VARCHAR", "sample_rate": "DOUBLE", "frequency": "DOUBLE"}
_COLUMNS = {
    EVENTS: _COMMON
    | {"id": "BIGINT", "final": "BOOLEAN", "label": "VARCHAR", "taught": "BOOLEAN", "family": "VARCHAR"}
    | dict.fromkeys(("sample_count", "frequency_offset", "bandwidth", "snr_db", "symbol_rate"), "DOUBLE"),
    STATUSES: _COMMON | dict.fromkeys(("analysed_s", "skipped_s", "noise_db", "clipped_share"), "DOUBLE"),
}


@dataclass(frozen=True)
class Layout:
    """What files must share to be read in one call."""

    kind: str
    gzipped: bool
    separator: str = ""  # none in JSON
    header: tuple[str, ...] = ()
    titles: int = 0  # lines above the header
    padded: bool = False  # a space follows each separator
    mac: bool = False  # lines end in a bare carriage return


def find_logs(paths: Iterable[Path]) -> dict[Layout, list[Path]]:
    """Each named log with its earlier days and its status records, and each log under a named folder, once."""
    found: dict[Path, Layout | None] = {}
    for path in paths:
        path = path.expanduser()
        if path.is_dir():
            files = sorted(file for file in path.rglob("[!.]*") if file.name.lower().endswith(_ENDINGS))
            layouts = {file.resolve(): _layout(file) for file in files if file.is_file()}
            if not any(layouts.values()):
                raise FsmrError(f"{path}: no event log in this folder; write one with --output events.jsonl")
            found |= layouts
            continue
        for file in log_files(path) or [path]:
            if not file.is_file():
                raise FsmrError(f"{file}: no such file; name a log that --output wrote, or its folder")
            layout = found[file.resolve()] = _layout(file)
            if layout is None and _head(file).strip():
                raise FsmrError(
                    f"{file}: not an event log: it has no CSV header, nor a line of one JSON object, with id, label "
                    "and bandwidth; name a .jsonl or .csv file that --output wrote, in UTF-8"
                )
    logs: dict[Layout, list[Path]] = {}
    for file, layout in found.items():
        if layout:
            logs.setdefault(layout, []).append(file)
    return logs


def records(kind: str, logs: dict[Layout, list[Path]], scratch: Path) -> tuple[str, list[str]]:
    """A query for all records of a kind, and its parameters. What is missing or cannot be read in one is null."""
    columns = _COLUMNS[kind]
    queries, patterns = [f"SELECT {', '.join(f'NULL::{sql} AS {name}' for name, sql in columns.items())} WHERE 0"], []
    for number, (layout, files) in enumerate(logs.items()):
        if layout.kind == kind:
            # DuckDB reads patterns and addresses into a file's name, so it is given links with plain ones.
            for index, file in enumerate(files):
                (scratch / f"{number}-{index}.log").symlink_to(file)
            patterns.append(str(scratch / f"{number}-*.log"))
            source = f"?, compression = '{'gzip' if layout.gzipped else 'uncompressed'}', ignore_errors = true"
            queries.append(_csv(source, layout, columns) if layout.separator else _json(source, columns))
    return " UNION ALL ".join(queries), patterns


def _json(source: str, columns: dict[str, str]) -> str:
    return f"FROM read_json({source}, format = 'newline_delimited', maximum_object_size = 1048576, columns = {columns})"


def _csv(source: str, layout: Layout, columns: dict[str, str]) -> str:
    def value(name: str, sql: str) -> str:
        if name not in layout.header:
            return f"NULL::{sql}"
        cell = f"c{layout.header.index(name)}"
        cell = f"nullif(trim({cell}), '')" if layout.padded else cell
        if sql == "VARCHAR":  # the log guards spreadsheets against formulas with an apostrophe
            return f"if(starts_with({cell}, ''''), regexp_replace({cell}, '^''( *[-=+@\\t\\r])', '\\1'), {cell})"
        # Spreadsheets that separate by semicolons write decimal commas.
        return f"try_cast({cell if layout.separator == ',' else f'translate({cell}, chr(44), chr(46))'} AS {sql})"

    cells = {f"c{index}": "VARCHAR" for index in range(len(layout.header))}
    lines = f"skip = {layout.titles}" + layout.mac * ", new_line = '\\r'"
    return (
        f"SELECT {', '.join(value(*column) for column in columns.items())} FROM read_csv({source}, columns = {cells}, "
        f"auto_detect = false, header = true, delim = '{layout.separator}', quote = '\"', escape = '\"', "
        f"{lines}, strict_mode = false, store_rejects = true, rejects_limit = {_MOST_REJECTS})"
    )


def _head(file: Path) -> str:
    try:
        with gzip.open(file) if _is_gzipped(file) else file.open("rb") as stream:
            return stream.read(_HEAD).decode("utf-8-sig", "replace")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FsmrError(f"{file}: the compressed file is damaged; copy it again, or unpack what zcat can") from error


def _is_gzipped(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_GZIP)) == _GZIP


def _layout(file: Path) -> Layout | None:
    """By the keys of the first whole record, or by the header: a name proves nothing."""
    text = _head(file)
    mac = "\r" in text and "\n" not in text
    for titles, line in enumerate(text.split("\r" if mac else "\n")[:_MOST_TITLES]):
        for separator in ",;\t":
            header = tuple(name.strip(' "\r').lower().replace(" ", "_") for name in line.split(separator))
            if kind := _kind(header):
                return Layout(kind, _is_gzipped(file), separator, header, titles, f"{separator} " in line, mac)
    for line in text.split("\n"):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict) and (kind := _kind(record)):
            return Layout(kind, _is_gzipped(file))
    return None


def _kind(keys: Iterable[str]) -> str | None:
    return next((kind for kind, marks in _MARKS.items() if marks <= {*keys}), None)
