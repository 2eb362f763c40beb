"""The built-in metrics. Each takes gold and predictions as arrays, and gives NaN where it is undefined."""

import math
from collections.abc import Callable
from typing import SupportsFloat

import numpy as np

from verify.values import Array

ANSWER, EXCLUDED = 1, -1
"""Gold for filtered_mrr marks each candidate with one of these, or with 0."""
TIED_RISK = 1e-8
"""Risks this close are tied, as in scikit-survival."""


def accuracy(gold: Array, predicted: Array) -> float:
    return float(np.mean(gold == predicted))


def error_rate(gold: Array, predicted: Array) -> float:
    return float(np.mean(gold != predicted))


def precision(gold: Array, predicted: Array) -> float:
    return _ratio(np.sum(gold & predicted), np.sum(predicted))


def recall(gold: Array, predicted: Array) -> float:
    return _ratio(np.sum(gold & predicted), np.sum(gold))


def f1(gold: Array, predicted: Array) -> float:
    return _ratio(2 * np.sum(gold & predicted), np.sum(gold) + np.sum(predicted))


def macro_f1(gold: Array, predicted: Array) -> float:
    right, actual, guessed = _label_counts(gold, predicted)
    present = actual + guessed > 0
    return float(np.mean(2 * right[present] / (actual + guessed)[present]))


def mcc(gold: Array, predicted: Array) -> float:
    right, actual, guessed = _label_counts(gold, predicted)
    size = len(gold)
    spread = (size**2 - int(actual @ actual)) * (size**2 - int(guessed @ guessed))
    return _ratio(size * int(right.sum()) - int(actual @ guessed), math.sqrt(spread))


def auroc(gold: Array, predicted: Array) -> float:
    positive, negative = np.sort(predicted[gold == 1]), np.sort(predicted[gold != 1])
    if not len(positive) or not len(negative):
        return math.nan
    halves = np.searchsorted(negative, positive, "left").sum() + np.searchsorted(negative, positive, "right").sum()
    return int(halves) / (2 * len(positive) * len(negative))


def average_precision(gold: Array, predicted: Array) -> float:
    positive = np.sort(predicted[gold == 1])
    hits = len(positive) - np.searchsorted(positive, positive)
    retrieved = len(predicted) - np.searchsorted(np.sort(predicted), positive)
    return float(np.mean(hits / retrieved))


def pearson(gold: Array, predicted: Array) -> float:
    if gold.min() == gold.max() or predicted.min() == predicted.max():
        return math.nan
    return float(np.clip(np.sum(_unit(gold) * _unit(predicted)), -1, 1))


def spearman(gold: Array, predicted: Array) -> float:
    return pearson(_mean_ranks(gold), _mean_ranks(predicted))


def r2(gold: Array, predicted: Array) -> float:
    return float(1 - np.sum((gold - predicted) ** 2) / np.sum((gold - gold.mean()) ** 2))


def rmse(gold: Array, predicted: Array) -> float:
    return float(np.sqrt(np.mean((gold - predicted) ** 2)))


def mae(gold: Array, predicted: Array) -> float:
    return float(np.mean(np.abs(gold - predicted)))


def mape(gold: Array, predicted: Array) -> float:
    return float(np.mean(np.abs((gold - predicted) / gold)))


def adjusted_rand(gold: Array, predicted: Array) -> float:
    def pairs(codes: Array) -> int:
        sizes = np.unique(codes, return_counts=True)[1]
        return int(sizes @ (sizes - 1)) // 2

    both, left, right = pairs(gold.astype(np.int64) << 32 | predicted), pairs(gold), pairs(predicted)
    if both == left == right:
        return 1.0
    total = math.comb(len(gold), 2)
    return 2 * (both * total - left * right) / ((left + right) * total - 2 * left * right)


def concordance_index(gold: Array, predicted: Array) -> float:
    """Harrell's. An event is compared with every later time, and with samples censored at its own time."""
    moment = 2 * np.unique(gold["time"], return_inverse=True)[1] + (1 - gold["event"])
    order = np.argsort(moment)
    moment, risk, events = moment[order], predicted[order], gold["event"][order] == 1
    later = np.searchsorted(moment, moment[events], "right")
    if not (comparable := int(np.sum(len(risk) - later))):
        return math.nan
    levels, ranks = np.unique(risk, return_inverse=True)
    lower = _count_below(ranks, later, np.searchsorted(levels, risk[events] - TIED_RISK, "left"))
    lower_or_tied = _count_below(ranks, later, np.searchsorted(levels, risk[events] + TIED_RISK, "right"))
    return (lower + lower_or_tied) / (2 * comparable)


def filtered_mrr(gold: Array, predicted: Array) -> float:
    answer, rivals = predicted[gold == ANSWER][:, None], gold == 0
    rank = 1 + np.sum(rivals & (predicted > answer), axis=1) + np.sum(rivals & (predicted == answer), axis=1) / 2
    return float(np.mean(1 / rank))


def misclassification_auroc(gold: Array, predicted: Array) -> float:
    return auroc(predicted["label"] != gold, predicted["score"])


def robust_error(gold: Array, predicted: Array) -> float:
    return float(np.mean(np.any([predicted[name] != gold for name in predicted.dtype.names or ()], axis=0)))


def certified_error(gold: Array, predicted: Array) -> float:
    return float(np.mean((predicted["label"] != gold) | (predicted["certified"] == 0)))


METRICS: dict[str, Callable[[Array, Array], float]] = {
    metric.__name__: metric
    for metric in (
        *(accuracy, error_rate, precision, recall, f1, macro_f1, mcc),
        *(auroc, average_precision, pearson, spearman, r2, rmse, mae, mape),
        *(adjusted_rand, concordance_index, filtered_mrr, misclassification_auroc, robust_error, certified_error),
    )
}


def _ratio(above: SupportsFloat, below: SupportsFloat) -> float:
    """0 where there is nothing to divide by, as in scikit-learn."""
    return float(above) / float(below) if below else 0.0


def _label_counts(gold: Array, predicted: Array) -> tuple[Array, Array, Array]:
    size = int(max(gold.max(), predicted.max())) + 1
    right, actual, guessed = (
        np.bincount(codes, minlength=size) for codes in (gold[gold == predicted], gold, predicted)
    )
    return right, actual, guessed


def _unit(values: Array) -> Array:
    """Centred, and of length 1. Scaling by a power of two first loses nothing and keeps 1e300 from overflowing."""
    scaled = np.ldexp(values, -np.frexp(np.abs(values).max())[1])
    centred: Array = scaled - scaled.mean()
    centred /= np.sqrt(np.sum(centred**2))
    return centred


def _mean_ranks(values: Array) -> Array:
    _, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (np.cumsum(sizes) - (sizes - 1) / 2)[level]
    return ranks


def _count_below(ranks: Array, starts: Array, bounds: Array) -> int:
    """The sum over i of how many of ranks[starts[i]:] are below bounds[i]: a wavelet matrix, so n log n."""
    total, ends = 0, np.full_like(starts, len(ranks))
    for bit in reversed(range(len(ranks).bit_length())):
        clear, above = (ranks >> bit) & 1 == 0, (bounds >> bit) & 1 == 1
        zeros = np.concatenate([[0], np.cumsum(clear)])
        total += int(np.sum((zeros[ends] - zeros[starts])[above]))
        starts, ends = (np.where(above, zeros[-1] + edge - zeros[edge], zeros[edge]) for edge in (starts, ends))
        ranks = np.concatenate([ranks[clear], ranks[~clear]])
    return total
