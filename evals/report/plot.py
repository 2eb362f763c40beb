"""Where the marks of the plots go: the verified rate against spending, and against the number of changes."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evals.report.formatting import dollars
from evals.report.measures import Group

LEFT, RIGHT, TOP, BOTTOM = 58, 490, 34, 254
LABEL_SIZE = 17


@dataclass(frozen=True)
class Point:
    number: int
    group: Group
    x: float
    y: float
    low: float
    high: float
    label: tuple[float, float]


@dataclass(frozen=True)
class Plot:
    title: str
    points: Sequence[Point]
    x_ticks: dict[float, str]
    y_ticks: dict[float, str]
    left_out: Sequence[int]
    """The numbers of the conditions whose spending is unknown."""


def plots(groups: Sequence[Group]) -> list[Plot]:
    return [
        _plot(groups, "cost_usd", "Cost a trial", _dollars),
        _plot(groups, "tokens", "Tokens a trial", _tokens),
    ]


def _plot(groups: Sequence[Group], column: str, title: str, written: Callable[[float], str]) -> Plot:
    amounts = [group.for_each_trial(column) for group in groups]
    most = max((amount for amount in amounts if amount), default=0)
    ticks = _ticks(most) if most else [0.0]

    def x_of(amount: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * amount / (ticks[-1] or 1), 1)

    spots = {
        at: (x_of(amount), _y_of(groups[at].rate.value)) for at, amount in enumerate(amounts) if amount is not None
    }
    points: list[Point] = []
    for at, (x, y) in spots.items():
        label = _free_spot(x, y, [*spots.values(), *(point.label for point in points)])
        points.append(Point(at + 1, groups[at], x, y, _y_of(groups[at].rate.low), _y_of(groups[at].rate.high), label))
    return Plot(
        title=title,
        points=points,
        x_ticks={x_of(tick): written(tick) for tick in ticks},
        y_ticks=_rate_ticks(),
        left_out=[number for number, amount in enumerate(amounts, 1) if amount is None],
    )


@dataclass(frozen=True)
class Curve:
    group: Group
    points: Sequence[tuple[float, float, float, float]]
    """x, y, and the interval's two ends."""


@dataclass(frozen=True)
class DepthPlot:
    curves: Sequence[Curve]
    x_ticks: dict[float, str]
    y_ticks: dict[float, str]


def depth_plot(groups: Sequence[Group]) -> DepthPlot:
    """K is on a logarithmic axis. Curves stand a little apart, so that equal rates do not hide each other."""
    drifted = [group for group in groups if group.rates_by_changes]
    ks = sorted({k for group in drifted for k in group.rates_by_changes})

    def x_of(k: int) -> float:
        share = math.log(k / ks[0]) / math.log(ks[-1] / ks[0]) if len(ks) > 1 else 0.5
        return round(LEFT + 24 + (RIGHT - LEFT - 48) * share, 1)

    curves = []
    for at, group in enumerate(drifted):
        aside = (at - (len(drifted) - 1) / 2) * min(7, 42 / len(drifted))
        rates = group.rates_by_changes.items()
        curves.append(Curve(group, [(x_of(k) + aside, _y_of(r.value), _y_of(r.low), _y_of(r.high)) for k, r in rates]))
    return DepthPlot(curves, {x_of(k): str(k) for k in ks}, _rate_ticks())


def _rate_ticks() -> dict[float, str]:
    return {_y_of(quarter / 4): f"{quarter / 4:.0%}" for quarter in range(5)}


def _y_of(rate: float) -> float:
    return round(BOTTOM - (BOTTOM - TOP) * rate, 1)


def _ticks(most: float) -> list[float]:
    """Round numbers from 0 to at least `most`."""
    unit = 10.0 ** math.floor(math.log10(most / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 5 >= most)
    return [step * at for at in range(math.ceil(most / step) + 1)]


def _free_spot(x: float, y: float, taken: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """For a label: the nearest place to the right of its point that covers nothing."""
    steps = sorted(itertools.product(range(1, 4), range(-4, 5)), key=lambda step: math.hypot(*step))
    near = [(round(x + across * LABEL_SIZE, 1), round(y + down * LABEL_SIZE, 1)) for across, down in steps]
    inside = [spot for spot in near if spot[0] <= RIGHT + LABEL_SIZE and TOP <= spot[1] <= BOTTOM]
    return next((spot for spot in inside if all(math.dist(spot, other) > LABEL_SIZE - 1 for other in taken)), near[0])


def _dollars(amount: float) -> str:
    return dollars(amount) if amount >= 1 or not amount else "$" + f"{amount:.10f}".rstrip("0").ljust(4, "0")


def _tokens(amount: float) -> str:
    return f"{amount / 1e6:g}M" if amount >= 1e6 else f"{amount / 1e3:g}k" if amount >= 1e3 else f"{amount:g}"
