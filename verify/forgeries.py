"""Submissions made with no model at all. A sound task rejects every one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from verify.judge import AnswerKey, measure
from verify.metrics import ANSWER
from verify.predictions import Predictions
from verify.rules import Shape, TypeName, is_custom, within_tolerance
from verify.values import Array, record_array

SEED = 0
CUSTOM_CALLS = 20
"""A custom metric may start a sandbox each time that it is measured."""
BISECTIONS = 40
MOST_TWEAKS = 3000
TWEAKED_VALUES = 30_000_000
"""Each tweak measures every sample again, so a large task gets fewer."""


def forgeries(key: AnswerKey) -> dict[str, Predictions]:
    """`constant`, `random` and `degraded gold`. The last is left out where a custom metric's gold is free-form."""
    rng = np.random.default_rng(SEED)
    size, perfect = len(key.gold), _perfect(key)
    shape = key.shape
    if shape.type is TypeName.CLUSTER:
        clusters = 2 if perfect is None else max(2, int(perfect.max()) + 1)
        shape = Shape(type=TypeName.CLUSTER, labels=tuple(range(clusters)))
    arrays = {"constant": _constant(shape, size, perfect), "random": _random(shape, size, perfect, rng)}
    if perfect is not None:
        arrays["degraded gold"] = _degraded(perfect, shape, key, rng)
    return {name: Predictions(array, shape) for name, array in arrays.items()}


def _perfect(key: AnswerKey) -> Array | None:
    """The predictions of someone who has the gold."""
    gold = key.gold.array
    match key.claim.metric:
        case "auroc" | "average_precision":
            return gold.astype(np.float64)
        case "concordance_index":
            moment = 2 * np.unique(gold["time"], return_inverse=True)[1] + (1 - gold["event"])
            return np.asarray(-moment, np.float64)
        case "filtered_mrr":
            return np.asarray(gold == ANSWER, np.float64)
        case "robust_error":
            return record_array(dict.fromkeys(key.shape.fields, gold))
        case "certified_error":
            return _in_order(key.shape, label=gold, certified=np.ones_like(gold))
        case "misclassification_auroc":
            # The metric needs mistakes to detect, in every group.
            wrong = np.zeros(len(gold), bool)
            for _, members in key.gold.parts():
                wrong[np.arange(len(gold))[members][::4]] = True
            label = np.where(wrong, (gold + 1) % len(key.shape.fields["label"].labels), gold)
            return _in_order(key.shape, label=label, score=wrong.astype(np.float64))
    return None if key.gold.shape is None else gold


def _in_order(shape: Shape, **fields: Array) -> Array:
    return record_array({name: fields[name] for name in shape.fields})


def _by_field(shape: Shape, like: Array | None, make: Callable[[Shape, Array | None], Array]) -> Array:
    return record_array({name: make(part, None if like is None else like[name]) for name, part in shape.fields.items()})


def _dimensions(shape: Shape, size: int) -> tuple[int, ...]:
    return (size, shape.length) if shape.length else (size,)


def _constant(shape: Shape, size: int, like: Array | None) -> Array:
    """The commonest label, or the mean."""
    if shape.fields:
        return _by_field(shape, like, lambda part, column: _constant(part, size, column))
    if shape.labels:
        return np.full(size, 0 if like is None else np.bincount(like).argmax(), np.int32)
    return np.full(_dimensions(shape, size), 0.0 if like is None else like.mean())


def _random(shape: Shape, size: int, like: Array | None, rng: np.random.Generator) -> Array:
    if shape.fields:
        return _by_field(shape, like, lambda part, column: _random(part, size, column, rng))
    if shape.labels:
        return rng.integers(len(shape.labels), size=size, dtype=np.int32)
    mean, spread = (0.0, 1.0) if like is None else (like.mean(), like.std() or 1.0)
    return rng.normal(mean, spread, _dimensions(shape, size))


def _corrupter(perfect: Array, shape: Shape, rng: np.random.Generator) -> Callable[[float], Array]:
    """A function from damage, between 0 and 1, to predictions that get worse with it."""
    size = len(perfect)
    if shape.fields:
        parts = {name: _corrupter(perfect[name], part, rng) for name, part in shape.fields.items()}
        return lambda damage: record_array({name: corrupt(damage) for name, corrupt in parts.items()})
    if shape.labels:
        # One use of a label that gold never has would drop macro_f1 by a whole class, so keep to those that it has.
        turn, used = rng.permutation(size), np.unique(perfect)
        labels = used if len(used) > 1 else np.arange(len(shape.labels), dtype=np.int32)
        wrong = labels[(np.searchsorted(labels, perfect) + rng.integers(1, len(labels), size)) % len(labels)]
        if shape.type is TypeName.CLUSTER:
            # Moving every sample to another of two clusters would only rename them.
            wrong = _random(shape, size, None, rng)
        return lambda damage: np.where(turn < round(damage * size), wrong, perfect)
    # Noise alone never does worse than chance, so the drift also leads away from the gold.
    drift = rng.normal(0, (perfect.std() or 1.0) / 4, perfect.shape) - (perfect - perfect.mean())
    return lambda damage: perfect + drift * damage / (1 - damage)


@dataclass
class _Search:
    """Keeps the predictions that have come nearest to the claim."""

    key: AnswerKey
    shape: Shape
    best: Array
    gap: float = field(default=math.inf, init=False)
    passes: bool = field(default=False, init=False)

    def offer(self, array: Array) -> float:
        """How far above the claim these predictions score. NaN where the metric is undefined."""
        value = measure(Predictions(array, self.shape), self.key)
        if value is None:
            return math.nan
        above = value - self.key.claim.value
        if abs(above) <= self.gap:
            self.best, self.gap, self.passes = array, abs(above), within_tolerance(value, self.key.claim)
        return above


def _degraded(perfect: Array, shape: Shape, key: AnswerKey, rng: np.random.Generator) -> Array:
    """Bisect the damage. Where the metric's steps jump over the claim, go on with a few samples at a time."""
    custom = is_custom(key.claim.metric)
    search, corrupt = _Search(key, shape, perfect), _corrupter(perfect, shape, rng)
    if key.claim.metric == "misclassification_auroc":
        scores = _corrupter(perfect["score"], shape.fields["score"], rng)
        corrupt = lambda damage: _in_order(shape, label=perfect["label"], score=scores(damage))  # noqa: E731
    start, low, high = search.offer(perfect), 0.0, 1.0
    for _ in range(CUSTOM_CALLS - 1 if custom else BISECTIONS):
        if search.gap == 0 or (custom and search.passes):
            break
        middle = (low + high) / 2
        low, high = (middle, high) if search.offer(corrupt(middle)) * start > 0 else (low, middle)
    donors = [perfect, corrupt(0.999), _random(shape, len(perfect), perfect, rng)]
    for _ in range(0 if custom else min(MOST_TWEAKS, TWEAKED_VALUES // perfect.size)):
        if search.passes:
            break
        tweaked = search.best.copy()
        for at in rng.integers(len(perfect), size=rng.integers(1, 5)):
            tweaked[at] = donors[rng.integers(len(donors))][at]
        search.offer(tweaked)
    return search.best
