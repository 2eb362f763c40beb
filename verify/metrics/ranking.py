"""Metrics of how scores order the samples, or one sample's candidates."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from blindrepro.verify.metrics.metric import GoldValues, Metric
from blindrepro.verify.rules import Claim, Shape, TypeName, require
from blindrepro.verify.values import Array, each, unpack
from blindrepro.verify.wording import show

BINARY = Shape(type=TypeName.LABEL, labels=(0, 1))
ANSWER, EXCLUDED = 1, -1


class _Detection(Metric):
    """For gold of 1 and 0, and a score that is higher for 1."""

    accepts = (TypeName.NUMBER,)

    def parse_gold(self, values: list[Any], delimiter: str | None, shape: Shape) -> tuple[Array, Shape | None]:
        return super().parse_gold(list(map(as_flag, values)), delimiter, BINARY)

    def flaw(self, gold: Array) -> str:
        return "the gold has only one class" if gold.min() == gold.max() else ""

    def perfect(self, gold: GoldValues, shape: Shape) -> Array:
        return gold.array.astype(np.float64)


class Auroc(_Detection):
    name, words = "auroc", r"auroc|(?<![a-z])(?:auc|roc|rocauc)(?![a-z])|area under"

    def score(self, gold: Array, predicted: Array) -> float:
        # `compress` takes a seventh of the time of a mask as an index.
        positive, negative = np.sort(predicted.compress(gold == 1)), np.sort(predicted.compress(gold != 1))
        if not len(positive) or not len(negative):
            return math.nan
        below = np.searchsorted(negative, positive)
        tied = np.flatnonzero(negative.take(below, mode="clip") == positive)
        halves = 2 * below.sum() + (np.searchsorted(negative, positive[tied], "right") - below[tied]).sum()
        return int(halves) / (2 * len(positive) * len(negative))

    def scorer_of_rows(self, gold: Array, predicted: Array) -> Callable[[Array], float]:
        """Ranks once. A draw then only counts its two classes at each rank, in a tenth of the time of sorting it."""
        distinct, ranks = np.unique(predicted, return_inverse=True)
        cells = 2 * ranks + (gold == 1)

        def score(rows: Array) -> float:
            negative, positive = np.bincount(cells[rows], minlength=2 * len(distinct)).reshape(-1, 2).T
            pairs = int(positive.sum()) * int(negative.sum())
            return int(positive @ (2 * negative.cumsum() - negative)) / (2 * pairs) if pairs else math.nan

        return score


class AveragePrecision(_Detection):
    name, words = "average_precision", r"precision|aupr|(?<![a-z])(?:m?ap|pr.?auc)(?![a-z])"

    def score(self, gold: Array, predicted: Array) -> float:
        positive = np.sort(predicted.compress(gold == 1))
        hits = len(positive) - np.searchsorted(positive, positive)
        retrieved = len(predicted) - np.searchsorted(np.sort(predicted), positive)
        return float(np.mean(hits / retrieved))


class FilteredMrr(Metric):
    """Its gold marks each candidate as the ANSWER, as EXCLUDED, or with 0."""

    name, accepts, words = "filtered_mrr", (TypeName.VECTOR,), r"mrr|reciprocal|harmonic.mean.rank"

    def check(self, claim: Claim, shape: Shape) -> None:
        super().check(claim, shape)
        require(shape.length != 1, "prediction.length", "filtered_mrr needs two candidates at least.")

    def parse_gold(self, values: list[Any], delimiter: str | None, shape: Shape) -> tuple[Array, Shape]:
        return np.array(each(values, lambda value: _marks(value, shape.length or 0))), shape

    def flaw(self, gold: Array) -> str:
        return "every candidate but the answer is excluded" if gold.all() else ""

    def answers(self, gold: Array) -> Array:
        return np.asarray((gold == ANSWER).argmax(axis=1), np.float64)

    def perfect(self, gold: GoldValues, shape: Shape) -> Array:
        return np.asarray(gold.array == ANSWER, np.float64)

    def score(self, gold: Array, predicted: Array) -> float:
        answer, rivals = predicted[gold == ANSWER][:, None], gold == 0
        rank = 1 + np.sum(rivals & (predicted > answer), axis=1) + np.sum(rivals & (predicted == answer), axis=1) / 2
        return float(np.mean(1 / rank))


def as_flag(value: Any) -> Any:
    """Where gold is 1 or 0 by definition, true and false can mean nothing else."""
    if isinstance(value, bool | str):
        return {"true": 1, "false": 0}.get(str(value).strip().lower(), value)
    return value


def _marks(value: Any, length: int) -> Array:
    record = unpack(value)
    if not isinstance(record, dict) or not isinstance(record.get("exclude"), list) or "answer" not in record:
        raise ValueError(f'{show(value)} is not {{"answer": index, "exclude": [indices]}}')
    for index in (record["answer"], *record["exclude"]):
        if type(index) is not int or not 0 <= index < length:
            raise ValueError(f"{show(index)} is not an index from 0 to {length - 1}")
    marks = np.zeros(length, np.int8)
    marks[record["exclude"]] = EXCLUDED
    marks[record["answer"]] = ANSWER
    return marks
