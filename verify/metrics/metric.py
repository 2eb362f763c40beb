"""What every metric has."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Protocol, Self

import msgspec
import numpy as np

from blindrepro.verify.metrics.options import Choices, Hint, checked_options, question
from blindrepro.verify.prediction_types import Corrupter, type_of
from blindrepro.verify.predictions import Predictions
from blindrepro.verify.rules import Claim, Holds, Option, Shape, TypeName, require, within_tolerance
from blindrepro.verify.values import Array

REVISION = 2
"""Part of every cache key that depends on a metric. Raise it when gold or predictions would be read or scored anew."""


class GoldValues(Protocol):
    """What a metric reads of the gold."""

    @property
    def array(self) -> Array: ...
    @property
    def shape(self) -> Shape | None: ...
    def __len__(self) -> int: ...
    def values(self) -> list[Any]: ...
    def parts(self) -> Iterable[tuple[str | None, Array | slice]]: ...


class Metric:
    """A subclass gives at least `name`, `accepts`, `words` and `score`."""

    name: str
    accepts: tuple[TypeName, ...]
    words: str
    """For the leak scan: a pattern for the words that name it, in lower case."""
    complement_words = ""
    """For a rate: the words for 1 less its value."""
    low, high = 0.0, 1.0
    has_unit = False
    """Its value is in the unit of the gold, so nobody writes it as a percentage."""
    is_fraction = False
    """It is often published as a percentage, and has no upper limit that would catch one."""
    undefined_because = "they are so large that it overflows"
    is_slow = False
    library: str | None = None
    """The package that computes it, as name==version."""
    needs_gold = True
    allows_other_labels = False
    """It can count a label that the task does not list as a wrong answer."""
    holds: ClassVar[dict[TypeName, Holds]] = {}
    """What a list or a json must hold for it."""
    cutoff: int | None = None
    """How many of a ranking's first items it reads."""
    choices: ClassVar[Choices] = {}
    options: Mapping[str, Option] = {}
    """Those that the claim gives, or that the gold has settled."""

    @property
    def cache_key(self) -> list[Any]:
        return [self.name, sorted(self.options.items()), REVISION]

    def option(self, name: str) -> Option:
        return self.options.get(name, self.choices[name][0])

    def with_options(self, options: Mapping[str, Option]) -> Self:
        """Raises BrokenTask for an option or a value that it does not have."""
        if not options:
            return self
        checked = checked_options(self.name, options, self.choices)
        changed = copy.copy(self)
        changed.options = {**self.options, **checked}
        return changed

    def hints(self, gold: Array) -> Iterable[Hint]:
        """What the whole gold says of the options."""
        return ()

    def chosen_by(self, gold: Array) -> list[Hint]:
        """The hints for the options that are not given. Raises BrokenTask where the gold leaves one in doubt."""
        hints = [hint for hint in self.hints(gold) if hint.option not in self.options]
        for hint in hints:
            if hint.value is None:
                raise question(self.name, hint, self.choices)
        return hints

    def fitted_to(self, gold: Array) -> Self:
        return self.with_options({hint.option: hint.value for hint in self.chosen_by(gold) if hint.value is not None})

    def score(self, gold: Array, predicted: Array) -> float:
        """The value for one group, or NaN where it is undefined."""
        raise NotImplementedError

    def scorer_of_rows(self, gold: Array, predicted: Array) -> Callable[[Array], float]:
        """A function that gives the `score` of some of these rows. A bootstrap calls it hundreds of times."""
        return lambda rows: self.score(gold[rows], predicted[rows])

    def by_group(self, gold: GoldValues, candidates: Iterable[Predictions]) -> list[list[float]]:
        """For each candidate, its score in each group."""
        groups = [members for _, members in gold.parts()]
        with np.errstate(all="ignore"):
            return [[self.score(gold.array[at], one.array[at]) for at in groups] for one in candidates]

    def check(self, claim: Claim, shape: Shape) -> None:
        """Raise BrokenTask for predictions that it cannot score, and for a claim that cannot be met or missed."""
        needs = f"scores predictions of type {' or '.join(self.accepts)}, but prediction.type is {shape.type}."
        require(shape.type in self.accepts, "claim.metric", f"{self.name} {needs}")
        if holds := self.holds.get(shape.type):
            require(shape.holds is holds, "prediction.holds", f"{self.name} needs `holds: {holds}`.")
        listed_only = f"{self.name} scores only the labels that are listed. Remove this."
        require(self.allows_other_labels or not shape.other_labels, "prediction.other_labels", listed_only)
        if self.cutoff and shape.length:
            reads = f"{self.name} reads {self.cutoff} items, so {shape.length} are too few."
            require(self.cutoff <= shape.length, "prediction.length", reads)
        value, tolerance = claim.value, claim.tolerance
        span = f"{self.name} runs from {self.low:g} to {self.high:g}"
        require(math.isfinite(value), "claim.value", f"must be a finite number, not {value}.")
        hint = f" Rates are fractions: write {value / 100:.10g}." if 1 < value <= 100 else ""
        require(self.low <= value <= self.high, "claim.value", f"{value} is impossible: {span}.{hint}")
        require(0 <= tolerance < math.inf, "claim.tolerance", f"must be finite and not negative, not {tolerance}.")
        can_fail = not (within_tolerance(self.low, claim) and within_tolerance(self.high, claim))
        require(can_fail, "claim.tolerance", f"nothing can fail {claim.in_words()}, since {span}. Narrow it.")

    def advice(self, claim: Claim, shape: Shape) -> str:
        """What the author of a new task should check, if anything."""
        if not self.is_fraction or claim.value <= 1:
            return ""
        return f"{self.name} is a fraction, so this claims {claim.value:.0%}. Correct claim.value if that is not meant."

    def parse_gold(self, values: list[Any], delimiter: str | None, shape: Shape) -> tuple[Array, Shape | None]:
        """The gold, and the shape of one value of it. By default it is like a prediction. Raises InvalidValues."""
        kind = type_of(msgspec.structs.replace(shape, other_labels=False))
        return kind.parse(values, delimiter), kind.shape

    def flaw(self, gold: Array) -> str:
        """Why this gold would give no value, or the same one, whatever was predicted. Empty if it is fine."""
        return ""

    def answers(self, gold: Array) -> Array | None:
        """For the leak scan, where `parse_gold` changes it beyond recognition: a label for each sample."""
        return None

    def perfect(self, gold: GoldValues, shape: Shape) -> Array | None:
        """The predictions of someone who has the gold, or None if they cannot be told."""
        return None if gold.shape is None else gold.array

    def corrupter(self, perfect: Array, shape: Shape, rng: "np.random.Generator") -> Corrupter:
        """A way to make the perfect predictions score gradually worse."""
        return type_of(shape).corrupter(perfect, rng)


def completed(shape: Shape, metrics: Sequence[Metric]) -> Shape:
    """The shape, with what its metrics imply where it is silent: what a list holds, and how much of a ranking."""
    holds = shape.holds or next(filter(None, (metric.holds.get(shape.type) for metric in metrics)), None)
    deepest = max(metric.cutoff or 0 for metric in metrics) if holds is Holds.RANKING else 0
    return msgspec.structs.replace(shape, holds=holds, length=deepest or None if shape.length is None else shape.length)


def mean(scores: list[float]) -> float:
    """NaN where any score is not finite."""
    return math.fsum(score / len(scores) for score in scores) if all(map(math.isfinite, scores)) else math.nan
