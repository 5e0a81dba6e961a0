"""What a library holds: stretches of raw I/Q under a label."""

import hashlib
import math
from dataclasses import dataclass

from ..dsp.arrays import Samples
from ..dsp.band import Band, wrap
from ..dsp.windows import WINDOW
from ..errors import FsmrError
from ..labels import NOISE, UNKNOWN
from ..tuning import Tuning

MAX_LABEL_LENGTH = 1000  # labels travel as PMT symbols and MQTT topics, which both end at 64 kB
MAX_EXAMPLE_LENGTH = 1 << 17  # ten times what teaching keeps; bounds what a damaged file can make us read
NARROWEST_EXAMPLE = 1 / 1024  # teaching zooms in on anything narrower; bounds the filters that resample an example
MOST_ZOOM = 1 << 32
SAMPLE_TYPE = "<c8"


@dataclass(frozen=True, kw_only=True)
class Entry:
    """All that is known about an example, short of its samples."""

    label: str
    digest: str  # of the samples and their rate
    lesson: str  # shared by the stretches that were cut from one signal
    sample_count: int
    samp_rate: float | None  # of the stored samples
    zoom: int  # samples of the source for each stored one
    offset: float  # the signal's centre in the stored samples, in cycles a sample
    bandwidth: float  # in cycles a stored sample
    frequency: float | None  # where the signal was on the air, in hertz
    origin: str | None  # where it came from, for people to read

    def __post_init__(self) -> None:
        check_label(self.label)
        check_rate(self.samp_rate)
        whole = isinstance(self.sample_count, int) and isinstance(self.zoom, int)
        sized = whole and 0 < self.sample_count <= MAX_EXAMPLE_LENGTH and 1 <= self.zoom < MOST_ZOOM
        placed = abs(self.offset) <= 0.5 and NARROWEST_EXAMPLE <= self.bandwidth <= 1
        named = type(self.digest) is type(self.lesson) is type(self.origin or "") is str
        if not (sized and placed and named and math.isfinite(self.frequency or 0)):
            raise FsmrError(f"example of {self.label!r}: its length, band or origin is impossible; teach it again")

    @property
    def reported_bandwidth(self) -> float:
        """As events give it: in hertz, or in cycles a sample of the source if the rate is unknown."""
        return self.bandwidth * (self.samp_rate or 1 / self.zoom)

    @property
    def as_given(self) -> bool:
        """Whether this is a single window, straight from its source."""
        return self.zoom == 1 and self.sample_count <= WINDOW


@dataclass(frozen=True, eq=False)
class Example:
    """One stretch of raw I/Q."""

    entry: Entry
    samples: Samples


def digest_of(samples: Samples, samp_rate: float | None) -> str:
    """A name for an example's content, the same on every machine."""
    rate = b"" if samp_rate is None else float(samp_rate).hex().encode()
    return hashlib.sha256(samples.astype(SAMPLE_TYPE).tobytes() + rate).hexdigest()[:32]


def check_label(label: str) -> None:
    """Refuse what cannot be a taught label."""
    if not isinstance(label, str):
        raise FsmrError(f"label: got {type(label).__name__}; give text")
    if not label.strip():
        raise FsmrError("label: it is empty; give the signal a name")
    if label in (NOISE, UNKNOWN):
        raise FsmrError(f"label {label!r}: it is the answer when no label applies; choose another name")
    if len(label) > MAX_LABEL_LENGTH:
        raise FsmrError(f"label {label[:20]!r}...: it has over {MAX_LABEL_LENGTH} characters; choose a shorter name")
    try:
        label.encode()
    except UnicodeEncodeError:
        raise FsmrError(f"label {label!r}: it is not valid Unicode; type it in a UTF-8 terminal") from None


def check_rate(samp_rate: float | None) -> None:
    """Refuse an impossible sample rate."""
    if samp_rate is not None and not 0 < samp_rate < math.inf:
        raise FsmrError(f"sample rate {samp_rate}: it must be a positive number; leave it out if it is unknown")


def make_example(label: str, samples: Samples, tuning: Tuning, band: Band, zoom: int, origin: str | None) -> Example:
    """`tuning` and `band` describe the `samples` themselves, which were decimated from their source by `zoom`."""
    rate = tuning.samp_rate and float(tuning.samp_rate)
    on_air = None if rate is None or tuning.center_freq is None else tuning.center_freq + wrap(band.center) * rate
    digest = digest_of(samples, rate)
    entry = Entry(
        label=str(label),
        digest=digest,
        lesson=digest,
        sample_count=len(samples),
        samp_rate=rate,
        zoom=zoom,
        offset=wrap(float(band.center)),
        bandwidth=max(float(band.width), NARROWEST_EXAMPLE),
        frequency=None if on_air is None else float(on_air),
        origin=origin and origin.encode(errors="replace").decode(),  # a file's name need not be valid Unicode
    )
    return Example(entry, samples)
