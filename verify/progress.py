"""How much of the way from one run to another some predictions have come."""

import sys
from collections.abc import Iterator, Sequence

import numpy as np

from blindrepro.verify.prediction_types import PredictionType
from blindrepro.verify.prediction_types.record import fields_of
from blindrepro.verify.predictions import Predictions
from blindrepro.verify.rules import AgreementRule
from blindrepro.verify.values import Array

MOST_COST = 2
"""Of one sample, however wild. None of the start's own samples costs more than 1."""


def progress(
    predictions: Predictions, start: Predictions, goal: Predictions, rule: AgreementRule, unfitted: Array | None = None
) -> float:
    """1 - their error / the start's error, and at least 0.

    `unfitted` is the part of the goal's `movement` that fitting examples does not find. The share of it that they have
    come counts for half, and they earn at most twice that share. So a generic fit earns little.
    """
    left = whole = 0.0
    for kind, ours, first, last in _fields(predictions, start, goal):
        errors, at_start = _errors(ours, last, kind, rule), _errors(first, last, kind, rule)
        units = _units(at_start)
        left += float(np.sum(np.minimum(errors, MOST_COST * units) / units))
        whole += float(np.sum(at_start / units))
    share = 1 - left / whole if whole else 0.0
    if unfitted is not None and (way := movement(goal, start, goal) @ unfitted) > 0:
        beyond_fits = min(float(movement(predictions, start, goal) @ unfitted / way), 1.0)
        share = min((share + beyond_fits) / 2, 2 * beyond_fits)
    return max(share, 0.0)


def movement(predictions: Predictions, start: Predictions, goal: Predictions) -> Array:
    """How each of their numbers differs from the start's, in its sample's unit, as one vector."""
    parts = [np.empty(0)]
    for kind, *arrays in _fields(predictions, start, goal):
        if kind.continuous:
            ours, first, last = (array.reshape(len(goal), -1) for array in arrays)
            with np.errstate(over="ignore"):
                moved = (ours - first) / _units(np.abs(last - first).sum(axis=1))[:, None]
            parts.append(moved.clip(-MOST_COST, MOST_COST).ravel())
    return np.concatenate(parts)


def changes_found(
    predictions: Predictions, start: Predictions, goal: Predictions, without_each: Sequence[Predictions]
) -> tuple[bool, ...]:
    """An estimate. What still parts them from the goal is explained, by least squares, as some of each change's effect.

    A change is found if less than half of its effect is missing, or too much, by two standard errors.
    """
    whole = movement(goal, start, goal)
    effects = np.column_stack([whole - movement(run, start, goal) for run in without_each])
    left = whole - movement(predictions, start, goal)
    inverse = np.linalg.pinv(effects)
    missing = inverse @ left
    # A sample's numbers err together, so only the samples count as evidence.
    errors = np.linalg.norm(inverse, axis=1) * np.linalg.norm(left - effects @ missing) / np.sqrt(len(goal))
    return tuple((np.abs(missing) + 2 * errors < 0.5).tolist())


def _fields(*runs: Predictions) -> Iterator[tuple[PredictionType, Array, Array, Array]]:
    for name, kind in fields_of(runs[0].shape).items():
        ours, first, last = (one.array[name] if name else one.array for one in runs)
        yield kind, ours, first, last


def _units(at_start: Array) -> Array:
    """A sample's error is counted in units of the start's error on that sample, or of the start's median error where
    that is larger. So neither the largest samples nor those that the start nearly has decide the score."""
    median = np.median(at_start[at_start > 0]) if at_start.any() else sys.float_info.min
    return np.asarray(np.maximum(at_start, median))


def _errors(given: Array, goal: Array, kind: PredictionType, rule: AgreementRule) -> Array:
    """For each sample: 0 if it agrees, and else the sum of its numbers' distances, or 1 for a label."""
    differs = ~kind.matches(given, goal, rule)
    if not kind.continuous:
        return np.asarray(differs, np.float64)
    with np.errstate(over="ignore"):
        return np.where(differs, np.abs(given - goal).reshape(len(goal), -1).sum(axis=1), 0.0)
