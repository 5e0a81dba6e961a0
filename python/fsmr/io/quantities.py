"""Frequencies, rates and times as people type them."""

import math
import re
from datetime import UTC, datetime
from decimal import Decimal

from ..errors import FsmrError

MIN_RATE, MAX_RATE = 1.0, 1e12  # the top is SigMF's limit, for frequencies too
_YEARS = range(1800, 3000)  # leaves any recording room to end before the year 9999
_LONGEST = 64  # characters
_EXPONENTS = {"": 0, "k": 3, "K": 3, "M": 6, "G": 9, "g": 9}
_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*([kKmMgG]?)\s*((?i:hz|sps|s/s)?)")
# Thousands, where they cannot be mistaken for decimals: 433.920.000 as SDR# shows it, 2,400,000 or 250 000.
_GROUPED = re.compile(r"(?<![^-+])\d{1,3}(?:([.,])\d{3}(?:\1\d{3})+|(?:[\s_']\d{3})+)(?!\d)")
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)([.,]\d+)?\s*(?:[Zz]|UTC|([-+]\d\d):?(\d\d))?")


def parse_quantity(text: str | float) -> float:
    """Read `433.92M`, `250k`, `2.4e6` or `2.4 MS/s`. No radio counts in millihertz, so `m` is mega too."""
    text = str(text).strip()
    plain = _GROUPED.sub(lambda digits: re.sub(r"\D", "", digits[0]), text[:_LONGEST].replace("\N{MINUS SIGN}", "-"))
    match = _QUANTITY.fullmatch(plain) if len(text) <= _LONGEST else None
    # Decimal scaling is exact, where 1.001 * 1e6 is not.
    value = float(Decimal(match[1]).scaleb(_EXPONENTS[match[2].replace("m", "M")])) if match else math.nan
    if not math.isfinite(value):
        raise FsmrError(
            f"{text[:_LONGEST]!r} is not a quantity; write it like 433.92M, 250k or 2.4e6, with a decimal point"
        )
    return value


def format_quantity(value: float, unit: str, digits: int = 10) -> str:
    """Write `433.92 MHz`, which `parse_quantity` reads back."""
    value = float(f"{value:.{digits}g}")
    prefix = next((prefix for prefix in "GMk" if abs(value) >= 10 ** _EXPONENTS[prefix]), "")
    return f"{value / 10 ** _EXPONENTS[prefix]:.12g} {prefix}{unit}"


def parse_time(text: str) -> float:
    """Seconds since 1970 from ISO 8601, which is taken as UTC where it names no zone."""
    match = _TIME.fullmatch(text.strip())
    try:
        if match:
            day, clock, fraction, hours, minutes = match.groups()
            whole = datetime.fromisoformat(f"{day}T{clock}{hours or '+00'}:{minutes or '00'}")
            if whole.year in _YEARS:
                return whole.timestamp() + float((fraction or "0").replace(",", "."))
    except ValueError:
        pass
    raise FsmrError(f"{text[:_LONGEST]!r} is not a time; write it like 2024-01-31T12:00:00Z")


def format_time(seconds: float) -> str:
    """ISO 8601 in UTC, to the microsecond."""
    try:
        moment = datetime.fromtimestamp(seconds, UTC)
    except (ValueError, OverflowError, OSError) as error:
        raise FsmrError(f"time: {seconds:g} is no time of day; give seconds since 1970") from error
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")


def multiples(low: float, high: float, step: float) -> list[float]:
    """Where the ticks of an axis stand."""
    return [step * number for number in range(math.ceil(low / step), math.floor(high / step) + 1)]
