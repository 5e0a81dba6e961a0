"""Logs as two DuckDB tables: `events`, in which each signal stands once, and `statuses`."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from ..errors import FsmrError
from ..labels import NOISE
from .logs import EVENTS, STATUSES, find_logs, records

Database = duckdb.DuckDBPyConnection
RECORDINGS = "recordings"  # the sensor of whatever came from files
_MEMORY = "600MB"  # beyond this DuckDB works on disk, so the process stays under 1 GB
_MOST_THREADS = 4  # each needs buffers of its own

_MACROS = f"""
SET TimeZone = 'UTC';
-- A plain TIMESTAMP ignores a zone's offset, and one with a zone is slow to read.
CREATE MACRO seconds(text) AS
    if(ends_with(text, 'Z'), epoch(try_cast(text AS TIMESTAMP)), epoch(try_cast(text AS TIMESTAMPTZ)));
CREATE MACRO sound_time(text, start) AS text IS NULL OR start BETWEEN 0 AND 1e11;
CREATE MACRO sound_length(seconds) AS seconds BETWEEN 0 AND 1e9;
CREATE MACRO sensor_of(source) AS coalesce(regexp_replace(source, '/[^/]*$', ''), '{RECORDINGS}');
CREATE MACRO sane(number) AS if(abs(number) <= 1e13, number, NULL);
-- A spot is a small range of bandwidth and frequency, for one run and label.
CREATE MACRO octave(width) AS round(log2(greatest(width, 1)))::INTEGER;
CREATE MACRO place(centre, width) AS floor(4 * centre / (1::BIGINT << octave(width)))::BIGINT;
"""
# Without a sample rate an event's frequency and length have no unit, so it has no place in a report.
_REPORTS = """
CREATE TABLE reports AS
SELECT hash(file, source, id) AS signal, final, source, label, family, taught, frequency IS NOT NULL AS tuned,
       seconds(time) AS start, sane(sample_count / sample_rate)::FLOAT AS duration,
       sane(coalesce(frequency, frequency_offset)) AS centre, sane(bandwidth)::FLOAT AS width,
       sane(snr_db)::FLOAT AS snr, sane(symbol_rate)::FLOAT AS baud,
       hash(source, label, taught, tuned, octave(width), place(centre, width)) AS spot,
       id IS NOT NULL AND label IS NOT NULL AND coalesce(sound_time(time, start) AND width >= 0, false)
           AND centre IS NOT NULL AND (sample_rate IS NULL OR coalesce(sound_length(duration), false)) AS sound
FROM ({records})
"""
# The last report of a signal stands for it: the final one or, if that never came, the longest.
# A path, such as -, may name many recordings. Their ids repeat, but only a second scan repeats the measurements too.
_EVENTS = f"""
DELETE FROM reports WHERE NOT sound OR duration IS NULL;
DELETE FROM reports WHERE rowid IN (
    SELECT rowid FROM reports WHERE signal IN (SELECT signal FROM reports GROUP BY signal HAVING count(*) > 1)
    QUALIFY row_number() OVER (PARTITION BY signal ORDER BY final DESC, duration DESC, rowid DESC) > 1
        AND (final IS NOT true OR source IS NOT NULL OR row_number() OVER (
            PARTITION BY signal, final, start, duration, round(centre), round(width) ORDER BY rowid DESC) > 1));
DELETE FROM reports WHERE label = '{NOISE}';
ALTER TABLE reports RENAME TO events;
DELETE FROM statuses WHERE NOT sound;
"""
_STATUSES = """
CREATE TABLE statuses AS
SELECT DISTINCT sensor_of(source) AS sensor, coalesce(source, file) AS run, seconds(time) AS start,
       sane(frequency) AS centre, sane(sample_rate) AS width, sane(analysed_s) AS analysed, sane(skipped_s) AS skipped,
       sane(noise_db) AS noise, sane(clipped_share) AS clipped,
       coalesce(sound_time(time, start) AND sound_length(analysed) AND sound_length(skipped) AND width > 0, false)
           AS sound
FROM ({records})
"""


@contextmanager
def open_logs(paths: Iterable[Path]) -> Iterator[Database]:
    """The files are read once. What does not fit in memory goes to a temporary folder."""
    paths = list(paths)
    logs = find_logs(paths)
    with TemporaryDirectory(prefix="fsmr-report-") as folder:
        settings = {
            "memory_limit": _MEMORY,
            "threads": min(len(os.sched_getaffinity(0)), _MOST_THREADS),
            "temp_directory": f"{folder}/spill",
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
        }
        try:
            with duckdb.connect(config=settings) as database:  # type: ignore[arg-type]
                database.execute("SET enable_progress_bar = false;" + _MACROS)
                for kind, statement in ((EVENTS, _REPORTS), (STATUSES, _STATUSES)):
                    query, patterns = records(kind, logs, Path(folder))
                    database.execute(statement.replace("{records}", query), patterns)
                _check(database, paths[0])
                database.execute(_EVENTS)
                yield database
        except (duckdb.IOException, duckdb.InvalidInputException, duckdb.OutOfMemoryException) as error:
            cause = str(error).splitlines()[0]
            for link in Path(folder).glob("*.log"):
                if str(link) in cause:
                    raise FsmrError(
                        f"{link.resolve()}: damaged or cut short; copy it again, or move it away"
                    ) from error
            raise FsmrError(f"{paths[0]}: {cause}; check the free space in {Path(folder).parent}") from error


def _check(database: Database, log: Path) -> None:
    def count(rows: str) -> int:
        return int(database.execute(f"SELECT count(*) FROM {rows}").fetchall()[0][0])

    torn = count("reports WHERE NOT sound")
    if count("duckdb_tables() WHERE table_name = 'reject_errors'"):  # only CSV makes it
        torn += count("(SELECT DISTINCT scan_id, file_id, line FROM reject_errors)")
    if torn > 1 and not count("reports WHERE sound"):
        raise FsmrError(
            f"{log}: none of {torn:,} lines can be read: each needs an id, a label, "
            "and plain numbers and ISO times, without thousands separators; give the log as it was written"
        )
    left_out = {
        "torn or unreadable lines": torn,
        "unreadable or rateless status records": count("statuses WHERE NOT sound"),
        "events without a sample rate": count("reports WHERE sound AND duration IS NULL"),
    }
    for what, number in left_out.items():
        if number:
            logging.getLogger(__name__).warning("left out %s: %s", what, f"{number:,}")
