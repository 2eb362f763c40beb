"""Where the marks of a plot of spending against success go."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evals.report.measures import Group

LEFT, RIGHT, TOP, BOTTOM = 58, 490, 34, 254
LABEL_SIZE = 15


@dataclass(frozen=True)
class Point:
    number: int
    group: Group
    x: float
    y: float
    low: float
    high: float
    label_y: float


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
        _plot(groups, "cost_usd", "Cost a trial", lambda amount: f"${amount:,.10f}".rstrip("0").rstrip(".")),
        _plot(groups, "tokens", "Tokens a trial", _tokens),
    ]


def _plot(groups: Sequence[Group], column: str, title: str, written: Callable[[float], str]) -> Plot:
    amounts = [group.for_each_trial(column) for group in groups]
    ticks = _ticks(max((amount for amount in amounts if amount), default=4))

    def x_of(amount: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * amount / ticks[-1], 1)

    points: list[Point] = []
    for number, (group, amount) in enumerate(zip(groups, amounts, strict=True), 1):
        if amount is not None:
            x, rate = x_of(amount), group.rate
            y = _y_of(rate.value)
            points.append(Point(number, group, x, y, _y_of(rate.low), _y_of(rate.high), _free_y(x, y, points)))
    return Plot(
        title=title,
        points=points,
        x_ticks={x_of(tick): written(tick) for tick in ticks},
        y_ticks={_y_of(quarter / 4): f"{quarter / 4:.0%}" for quarter in range(5)},
        left_out=[number for number, amount in enumerate(amounts, 1) if amount is None],
    )


def _y_of(rate: float) -> float:
    return round(BOTTOM - (BOTTOM - TOP) * rate, 1)


def _ticks(most: float) -> list[float]:
    """Round numbers from 0 to at least `most`."""
    unit = 10.0 ** math.floor(math.log10(most / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 5 >= most)
    return [step * at for at in range(math.ceil(most / step) + 1)]


def _free_y(x: float, y: float, earlier: Sequence[Point]) -> float:
    """A label that would cover another moves towards the middle."""
    step = LABEL_SIZE if y < (TOP + BOTTOM) / 2 else -LABEL_SIZE
    while any(abs(x - other.x) < LABEL_SIZE and abs(y - other.label_y) < LABEL_SIZE - 1 for other in earlier):
        y += step
    return y


def _tokens(amount: float) -> str:
    return f"{amount / 1e6:g}M" if amount >= 1e6 else f"{amount / 1e3:g}k" if amount >= 1e3 else f"{amount:g}"
