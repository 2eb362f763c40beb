"""How far a metric would move with other samples of the same kind."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from blindrepro.verify.gold import Gold
from blindrepro.verify.predictions import Predictions
from blindrepro.verify.values import Array

RESAMPLES, FEWER_RESAMPLES = 1000, 200
"""A metric that runs in the sandbox, or a large task, gets the fewer."""
LARGE = 50_000
ROWS_AT_ONCE = 200_000
Draw = list[Array]
"""For each group, the places in it that were drawn."""


@dataclass(frozen=True, eq=False)
class _Drawn(Gold):
    """Each draw of each group is a part of the gold, so that one sandbox scores many."""

    draws: list[Array]

    def parts(self) -> Iterator[tuple[None, Array]]:
        return ((None, rows) for rows in self.draws)


def resamples_for(gold: Gold) -> int:
    return FEWER_RESAMPLES if gold.metric.is_slow or len(gold) > LARGE else RESAMPLES


def interval(gold: Gold, predictions: Predictions) -> tuple[float, float] | None:
    """The 95% percentile interval, drawing within each group. None where over 5% of the draws have no value."""
    rng, total = np.random.default_rng(0), resamples_for(gold)
    groups = [np.arange(len(gold))[members] for _, members in gold.parts()]
    draws = ([rng.integers(len(group), size=len(group)) for group in groups] for _ in range(total))
    score = _scores_in_a_sandbox if gold.metric.is_slow else _scores
    with np.errstate(all="ignore"):
        values = list(filter(math.isfinite, np.mean(score(gold, predictions, groups, draws), axis=1).tolist()))
    if len(values) < 0.95 * total:
        return None
    low, high = np.percentile(values, [2.5, 97.5]).tolist()
    return low, high


def _scores(gold: Gold, predictions: Predictions, groups: list[Array], draws: Iterator[Draw]) -> Array:
    scorers = [gold.metric.scorer_of_rows(gold.array[group], predictions.array[group]) for group in groups]
    return np.array([[score(rows) for score, rows in zip(scorers, draw, strict=True)] for draw in draws])


def _scores_in_a_sandbox(gold: Gold, predictions: Predictions, groups: list[Array], draws: Iterator[Draw]) -> Array:
    scores: list[float] = []
    while batch := list(islice(draws, max(ROWS_AT_ONCE // len(gold), 1))):
        parts = [group[rows] for draw in batch for group, rows in zip(groups, draw, strict=True)]
        scores += gold.metric.by_group(_Drawn(**vars(gold), draws=parts), [predictions])[0]
    return np.reshape(scores, (-1, len(groups)))
