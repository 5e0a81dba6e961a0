"""A report as one HTML page that needs nothing else, with a picture of frequency against time."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import jinja2

from ..io.atomic import replacing
from ..io.quantities import multiples
from ..labels import FAMILIES
from .report import COLUMNS, Emitter, Report
from .text import sections, short, summary, when, where

MOST_ROWS = 500
_MOST_PANELS, _APART_HZ = 6, 2e6  # bands further apart get a panel each, as long as there are few
_HEIGHT, _THINNEST, _LINE = 360, 2.5, 12  # of a panel, a mark and a label, in the picture's units
_STEP = 1.6  # the width of a column
_NAMED = 24  # characters of a label beside a panel
# Okabe and Ito's colours, which colour-blind readers tell apart.
_COLOURS = dict(
    zip(FAMILIES, ("#e69f00", "#0072b2", "#56b4e9", "#009e73", "#d55e00", "#cc79a7", "#b8ab00", "#000000"), strict=True)
)
_OTHER = "#777777"
_TICKS_S = (*(60 * m for m in (0.25, 0.5, 1, 2, 5, 10, 15, 30)), *(3600 * h for h in (1, 2, 3, 6, 12)))


@dataclass(frozen=True)
class Mark:
    path: str
    colour: str
    hint: str


@dataclass(frozen=True)
class Panel:
    marks: list[Mark]
    gaps: list[Mark]
    names: list[tuple[float, str, str, bool]]  # height, text, colour, whether it is new
    ticks: list[tuple[float, str]]
    unit: str


def write_page(report: Report, path: Path) -> None:
    """Jinja escapes every value, so that a label stays text."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    drawn = [each for each in report.emitters[:MOST_ROWS] if each.first_seen is not None]
    dated = report.start is not None and report.stop is not None
    page = templates.get_template("page.html").render(
        summary=summary(report),
        sections=sections(report, MOST_ROWS),
        panels=[_panel(report, *band) for band in _bands(report, drawn)] if dated else [],
        times=_times(report.start or 0, report.stop or 0) if dated else [],
        legend={each.family or "no family": _colour(each) for each in drawn},
        undrawn=len(report.emitters) - len(drawn),
        width=COLUMNS * _STEP,
        height=_HEIGHT,
    )
    with replacing(path) as file:
        file.write(page.encode(errors="backslashreplace"))


def _colour(emitter: Emitter) -> str:
    return _COLOURS.get(emitter.family or "", _OTHER)


def _bands(report: Report, emitters: list[Emitter]) -> list[tuple[float, float]]:
    """The ranges that hold signals or were watched, highest first, split at the widest empty stretches."""
    places = [(each.centre, 3 * each.bandwidth) for each in emitters]
    places += [(watch.frequency or 0, watch.bandwidth) for watch in report.coverage]
    spans = sorted((centre - width / 2, centre + width / 2) for centre, width in places)
    if not spans:
        return []
    top, empty = spans[0][1], []
    for low, high in spans:
        if low - top > _APART_HZ:
            empty.append((top, low))
        top = max(top, high)
    cuts = sorted(sorted(empty, key=lambda span: span[0] - span[1])[: _MOST_PANELS - 1])
    edges = [spans[0][0], *(edge for cut in cuts for edge in cut), top]
    return list(zip(edges[::2], edges[1::2], strict=True))[::-1]


def _panel(report: Report, low: float, high: float) -> Panel:
    scale, start = _HEIGHT / (high - low), report.start or 0
    speed = COLUMNS / max((report.stop or 0) - start, 1e-3)

    def boxes(runs: list[tuple[float, float]], centre: float, width: float) -> str:
        tall = max(width * scale, _THINNEST)
        top = (high - centre) * scale - tall / 2
        return "".join(f"M{a * _STEP:.1f} {top:.1f}H{b * _STEP:.1f}v{tall:.1f}H{a * _STEP:.1f}z" for a, b in runs)

    runs: dict[int, list[tuple[float, float]]] = defaultdict(list)
    for index, first, end in report.activity:
        if index < MOST_ROWS and low <= report.emitters[index].centre <= high:
            runs[index].append((first, end))
    marks = []
    names: list[tuple[float, str, str, bool]] = []
    for index in sorted(runs, key=lambda index: -report.emitters[index].bandwidth):
        each = report.emitters[index]
        hint = f"{short(each.label)}, {where(each)}, {short(each.sensor)}: {each.count:,}"
        marks.append(Mark(boxes(runs[index], each.centre, each.bandwidth), _colour(each), hint))
    for each in (report.emitters[index] for index in sorted(runs)):
        level = (high - each.centre) * scale
        if all(abs(level - name[0]) >= _LINE for name in names):
            names.append((round(level, 1), each.label[:_NAMED], _colour(each), each.new))
    gaps = [
        Mark(
            boxes([((gap.start - start) * speed, (gap.stop - start) * speed + 0.5)], gap.frequency or 0, gap.bandwidth),
            _OTHER,
            f"{short(gap.sensor)} was not listening from {when(gap.start)} to {when(gap.stop)}",
        )
        for gap in sorted(report.gaps, key=lambda gap: gap.start - gap.stop)[:MOST_ROWS]
        if low <= (gap.frequency or 0) <= high
    ]
    unit, size = ("MHz", 1e6) if low > 0 else ("kHz from the tuned frequency", 1e3)
    ticks = [
        (round((high - tick) * scale, 1), f"{tick / size:.10g}") for tick in multiples(low, high, _round(high - low))
    ]
    return Panel(marks, gaps, names, ticks, unit)


def _times(start: float, stop: float) -> list[tuple[float, str]]:
    span = max(stop - start, 1e-3)
    if span > 8 * _TICKS_S[-1]:
        step, shown = 86_400 * max(_round(span / 86_400), 1), slice(10)
    elif span > 80:
        step = next(step for step in _TICKS_S if span <= 8 * step)
        shown = slice(5, 16) if step >= 60 else slice(11, 19)
    else:
        return [(round(t / span * COLUMNS * _STEP, 1), f"+{t:g} s") for t in multiples(0, span, _round(span))]
    return [(round((t - start) / span * COLUMNS * _STEP, 1), when(t)[shown]) for t in multiples(start, stop, step)]


def _round(span: float) -> float:
    """The step of 1, 2 or 5 times a power of ten that cuts a span into at most eight."""
    decade = 10.0 ** math.floor(math.log10(span / 8))
    return next(decade * digit for digit in (1, 2, 5, 10, 20) if span <= 8 * decade * digit)
