"""What can be said about predictions without gold. The agent hears it, so none of it depends on their order."""

import math
from collections.abc import Iterator

import numpy as np

from verify.predictions import Predictions
from verify.rules import Shape, TypeName
from verify.values import Array
from verify.wording import count, first_few, show

ABSURD = 1e15
DOMINANT = 0.99
MOST_LISTED = 20


def signals(predictions: Predictions, shape: Shape) -> list[str]:
    """Remarks on output that is valid but looks like a mistake."""
    return [
        prefix + remark
        for prefix, array, part in _parts(predictions, shape)
        for remark in (_about_numbers if _is_numeric(part) else _about_classes)(array, part)
    ]


def summary(predictions: Predictions, shape: Shape) -> str:
    """Counts of labels or clusters, or the minimum, mean and maximum of numbers."""
    parts = (prefix + _summarise(array, part) for prefix, array, part in _parts(predictions, shape))
    return f"{count(len(predictions), 'prediction')}. {'. '.join(parts)}."


def _parts(predictions: Predictions, shape: Shape) -> list[tuple[str, Array, Shape]]:
    fields = [(f'Field "{name}": ', predictions.array[name], field) for name, field in shape.fields.items()]
    return fields or [("", predictions.array, shape)]


def _is_numeric(shape: Shape) -> bool:
    return shape.type in (TypeName.NUMBER, TypeName.VECTOR)


def _about_classes(codes: Array, shape: Shape) -> Iterator[str]:
    sizes = np.bincount(codes)
    largest, total = int(sizes.max()), len(codes)
    if total < 2:
        return
    if shape.type is TypeName.CLUSTER:
        if largest in (1, total):
            yield "Every sample is in " + ("one cluster." if largest == total else "a cluster of its own.")
    elif largest == total:
        yield f"Every prediction is {show(shape.labels[sizes.argmax()])}."
    elif largest >= DOMINANT * total:
        yield f"{largest:,} of {total:,} predictions are {show(shape.labels[sizes.argmax()])}."


def _about_numbers(values: Array, shape: Shape) -> Iterator[str]:
    if len(values) > 1 and (values == values[0]).all():
        yield "Every prediction is " + ("the same vector." if values.ndim > 1 else f"{_figure(values[0])}.")
    span = f"they run from {_figure(values.min())} to {_figure(values.max())}"
    if shape.plausible:
        low, high = shape.plausible
        if outside := int(np.sum((values < low) | (values > high))):
            yield f"{outside:,} of {values.size:,} values are outside the plausible {low:g} to {high:g}: {span}."
    elif np.abs(values).max() > ABSURD:
        yield f"Some values are absurdly large: {span}."


def _summarise(array: Array, shape: Shape) -> str:
    if _is_numeric(shape):
        # fsum is exact, so the last digit cannot tell of the order.
        mean = math.fsum(array.ravel() / array.size / 2) * 2
        return f"Min {_figure(array.min())}, mean {_figure(mean)}, max {_figure(array.max())}"
    sizes = np.bincount(array, minlength=len(shape.labels)).tolist()
    if shape.type is TypeName.CLUSTER:
        sizes = sorted(filter(None, sizes), reverse=True)
        return f"{count(len(sizes), 'cluster')}, of sizes {first_few(map(str, sizes), len(sizes), MOST_LISTED)}"
    commonest = sorted(zip(shape.labels, sizes, strict=True), key=lambda pair: -pair[1])
    return "Counts: " + first_few((f"{show(label)}: {size}" for label, size in commonest), len(sizes), MOST_LISTED)


def _figure(value: float) -> str:
    """Adding zero turns -0.0 into 0.0: which of the two a minimum finds depends on the order."""
    return f"{value + 0.0:.6g}"
