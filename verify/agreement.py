"""The third gate: predictions against the reference run, sample by sample."""

import heapq
from collections import defaultdict

import numpy as np

from verify.predictions import Predictions
from verify.rules import AgreementRule, Shape, TypeName
from verify.values import Array
from verify.verdict import BrokenTask


def share(a: Predictions, b: Predictions, shape: Shape, rule: AgreementRule) -> float:
    """The share of samples on which `a` matches `b`. `rtol` is relative to `b`, the reference."""
    return (len(a) - differing(a, b, shape, rule)) / len(a)


def differing(a: Predictions, b: Predictions, shape: Shape, rule: AgreementRule) -> int:
    if a.array.shape != b.array.shape or a.array.dtype != b.array.dtype:
        raise BrokenTask("The reference run does not have the task's samples and prediction type. Clear the cache.")
    if shape.type is TypeName.CLUSTER:
        return len(a) - _best_overlap(a.array, b.array)
    return len(a) - int(np.sum(_matches(a.array, b.array, shape, rule)))


def allowed(different: int, samples: int, rule: AgreementRule) -> bool:
    """Inclusive. Division rounds 1/1000 to the very float that 0.001 is, which `1 - share` would not."""
    return different / samples <= rule.max_differing


def require_discerning(reference: Predictions, shape: Shape, rule: AgreementRule) -> None:
    """Raise BrokenTask where the reference's numbers vary, but by so little that one constant would match them.
    Invented scores of that size would then pass this gate."""
    fields = [(reference.array[name], field) for name, field in shape.fields.items()] or [(reference.array, shape)]
    for values, field in fields:
        if field.type in (TypeName.NUMBER, TypeName.VECTOR):
            middle = np.broadcast_to(np.sort(values, axis=0)[len(values) // 2], values.shape)
            loosely, exactly = (
                allowed(int(np.sum(~_matches(middle, values, field, within))), len(values), rule)
                for within in (rule, AgreementRule(atol=0, rtol=0))
            )
            if loosely and not exactly:
                raise BrokenTask(
                    "agreement.atol: the reference's predictions vary by less than the agreement rule allows, so the "
                    "gate could not tell them from invented ones. Lower agreement.atol and agreement.rtol."
                )


def _matches(a: Array, b: Array, shape: Shape, rule: AgreementRule) -> Array:
    if shape.type is TypeName.RECORD:
        same = np.all([_matches(a[name], b[name], field, rule) for name, field in shape.fields.items()], axis=0)
    elif shape.type is TypeName.LABEL:
        same = a == b
    else:
        with np.errstate(over="ignore"):
            bound = rule.atol + rule.rtol * np.abs(b)
            # The slack keeps 0.5001 within 0.0001 of 0.5. A rule of no tolerance gets none.
            slack = np.minimum(bound, 2 * np.spacing(np.maximum(np.abs(b), bound)))
            same = (np.abs(a - b) <= bound + slack).reshape(len(a), -1).all(axis=1)
    return np.asarray(same)


def _best_overlap(a: Array, b: Array) -> int:
    """The most samples that match under any one-to-one renaming of clusters.

    This is the assignment problem, solved by shortest augmenting paths over the pairs of clusters that overlap.
    """
    pairs, sizes = np.unique(a.astype(np.int64) << 32 | b, return_counts=True)
    # Each of a's clusters may also stay unmatched, in a column of its own: ~row.
    cost: dict[int, dict[int, int]] = defaultdict(dict)
    for row, column, size in zip((pairs >> 32).tolist(), (pairs & 0xFFFFFFFF).tolist(), sizes.tolist(), strict=True):
        cost[row] |= {column: -size, ~row: 0}
    owner: dict[int, int] = {}
    price: dict[int, int] = defaultdict(int)
    for row in cost:
        _assign(row, cost, owner, price)
    return -sum(cost[row][column] for column, row in owner.items())


def _assign(row: int, cost: dict[int, dict[int, int]], owner: dict[int, int], price: dict[int, int]) -> None:
    """Give the row a column, moving other rows along the cheapest path to a free one."""
    queue: list[tuple[int, bool, int, int]] = [
        (paid - price[to], to in owner, to, to) for to, paid in cost[row].items()
    ]
    heapq.heapify(queue)
    settled: dict[int, tuple[int, int]] = {}
    while True:
        distance, taken, column, previous = heapq.heappop(queue)
        if column in settled:
            continue
        settled[column] = distance, previous
        if not taken:
            break
        options = cost[owner[column]]
        base = distance - options[column] + price[column]
        for to, paid in options.items():
            if to not in settled:
                heapq.heappush(queue, (base + paid - price[to], to in owner, to, column))
    for visited, (reached, _) in settled.items():
        price[visited] += reached - distance
    while (previous := settled[column][1]) != column:
        owner[column], column = owner[previous], previous
    owner[column] = row
