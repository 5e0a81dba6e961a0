"""When and where each sensor was listening, from its status records."""

from dataclasses import dataclass

from .database import RECORDINGS, Database

_RESTART_S = 5.0  # a pause this long between two runs is a gap
_LATE_S = 90.0  # within a run at one tuning, records begin a minute apart
_LATE_VISITS = 2.5  # times a hopping run's usual time between a band's records, which hold one visit more or less
_DEAF_SHARE = 0.1  # a period with less than this analysed was not watched

_WATCHES = """
SELECT sensor, centre, width, min(start), max(start + analysed + skipped),
       coalesce(sum(analysed) FILTER (recent), 0), coalesce(sum(skipped) FILTER (recent), 0),
       median(noise) FILTER (recent),
       coalesce(sum(clipped * analysed) FILTER (recent) / nullif(sum(analysed) FILTER (recent), 0), 0)
FROM (SELECT *, coalesce(start >= $since, $since = 0) AS recent FROM statuses)
GROUP BY ALL ORDER BY ALL
"""
_GAPS = f"""
WITH records AS (
    SELECT *, start + analysed + skipped AS stop, lead(start) OVER band AS next, lead(run) OVER band AS next_run
    FROM statuses
    WHERE start IS NOT NULL AND sensor != '{RECORDINGS}' AND analysed >= {_DEAF_SHARE} * (analysed + skipped)
    WINDOW band AS (PARTITION BY sensor, centre, width ORDER BY start)),
hopping AS (
    SELECT run, coalesce(median(next - start) FILTER (run = next_run), max(stop) - min(start)) AS usual
    FROM records GROUP BY run HAVING count(DISTINCT centre) > 1)
SELECT sensor, centre, width, greatest(stop, $since), coalesce(next, $until) AS resumed
FROM records LEFT JOIN hopping USING (run)
WHERE resumed > greatest(stop, $since) + {_RESTART_S}
      AND (run != next_run OR resumed > start + greatest({_LATE_S}, {_LATE_VISITS} * usual))
ORDER BY start, sensor, centre
"""


@dataclass(frozen=True)
class Watch:
    """One sensor at one tuning."""

    sensor: str
    frequency: float | None
    bandwidth: float
    first: float | None
    last: float | None
    analysed_s: float
    skipped_s: float
    noise_db: float | None
    clipped_share: float

    def covers(self, frequency: float) -> bool:
        return abs(frequency - (self.frequency or 0)) <= self.bandwidth / 2


@dataclass(frozen=True)
class Gap:
    """A time for which a band went unwatched, after it had been watched."""

    sensor: str
    frequency: float | None
    bandwidth: float
    start: float
    stop: float


def watches(database: Database, since: float) -> list[Watch]:
    return [Watch(*row) for row in database.execute(_WATCHES, {"since": since}).fetchall()]


def gaps(database: Database, since: float, until: float) -> list[Gap]:
    return [Gap(*row) for row in database.execute(_GAPS, {"since": since, "until": until}).fetchall()]
