"""What the author of a new task has said, and the claim that its digits stand for."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path, PurePath

from tasks.errors import InvalidTask
from tasks.metrics import find_metric, is_custom, metric_names
from verify.numerals import NUMBER, tidy
from verify.rules import Claim, TypeName


@dataclass(frozen=True, kw_only=True)
class DraftRequest:
    samples: Path
    gold: str
    metric: str
    value: str
    """As typed, since its digits give the tolerance."""
    tolerance: str | None = None
    source: str = ""
    name: str | None = None
    statement: str | None = None
    id: str | None = None
    inputs: Sequence[str] = ()
    file_inputs: Sequence[str] = ()
    group: str | None = None
    type: TypeName | None = None
    labels: Sequence[str] = ()
    repo: str | None = None
    model: str | None = None
    assets: Sequence[str] = ()
    """Each is NAME=PATH_OR_URL."""
    packages: Sequence[str] = ()
    reference: Path | None = None


def claim_of(request: DraftRequest) -> Claim:
    """The tolerance is the rounding: half a unit of the last digit."""
    metric, value = _metric(request.metric), _number("--value", request.value)
    bounded = find_metric(metric, Path()).high == 1
    if bounded and 1 < value <= 100:
        raise InvalidTask(
            f"--value {request.value} is impossible, since {metric} is at most 1. "
            f"For a percentage, write {value.scaleb(-2):f} or {value.scaleb(0):f}%"
        )
    rounding = Decimal(5).scaleb(int(value.as_tuple().exponent) - 1)
    if request.tolerance is None and bounded and rounding >= Decimal("0.5"):
        raise InvalidTask(f"--value {request.value} has too few digits to give a tolerance; add some, or --tolerance")
    tolerance = rounding if request.tolerance is None else _number("--tolerance", request.tolerance)
    return Claim(metric=metric, value=float(value), tolerance=float(tolerance), source=request.source)


def _metric(typed: str) -> str:
    if is_custom(typed):
        return PurePath(typed).name
    if (metric := re.sub("[- ]", "_", typed.strip().lower())) in metric_names():
        return metric
    guess = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(metric, metric_names(), n=1))
    raise InvalidTask(
        f"--metric: there is no {typed!r}.{guess} Use one of {', '.join(metric_names())}, or FILE.py:function"
    )


def _number(flag: str, typed: str) -> Decimal:
    digits, percent, rest = tidy(typed).partition("%")
    if rest or not re.fullmatch(NUMBER, digits.strip()):
        raise InvalidTask(f"{flag} {typed} is not a number. Write it with a decimal point, as in 0.9106 or 91.06%")
    return Decimal(digits).scaleb(-2 if percent else 0)
