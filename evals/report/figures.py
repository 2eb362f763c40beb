"""How numbers are written."""

import math

from evals.statistics import Estimate


def percent(share: float) -> str:
    """Only none and all are written as 0% and 100%."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"


def interval(estimate: Estimate) -> str:
    return f"{percent(estimate.low)} to {percent(estimate.high)}"


def points(difference: float) -> str:
    return f"{round(difference * 100):+d}" if round(difference * 100) else "0"


def share_of(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({percent(part / whole)})" if whole else "n/a"


def dollars(amount: float | None) -> str:
    """Three figures at least, so that a small cost never reads as none."""
    if not amount:
        return "unknown" if amount is None else "$0"
    return f"${amount:,.{max(2, 2 - math.floor(math.log10(abs(amount))))}f}"


def whole(amount: float | None) -> str:
    return "unknown" if amount is None else f"{amount:,.0f}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
