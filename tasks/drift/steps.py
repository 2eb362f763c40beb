"""Steps to insert, chosen by the value that an expression gives. Most hold only in part.

Each is continuous in the value. A rounding or a threshold deep in a computation looks like noise, and cannot be placed.
"""

import math
from random import Random
from typing import Any

from blindrepro.tasks.drift.strength import Strength, rounded
from blindrepro.tasks.drift.survey import Site
from blindrepro.tasks.format.recipe import Change

CHANCE_OF_PART, CHANCE_OF_RAMP, CHANCE_OF_SIZE = 0.25, 0.2, 0.45
"""How a step on an array is weighted. Formulas alone are few enough to try in turn, and these multiply them."""
CHANCE_OF_PASSES = 0.2
PERIODS = (2, 3, 4)
"""A part, of the units or of the passes, is one in so many."""
MOST_NAMED_VALUES, MOST_LAYERS = 4, 12


def inserted_step(site: Site, rng: Random, strength: Strength) -> Change:
    """The strength changes its constants, and none of the choices that `rng` makes."""
    axis = part = guard = weight = None
    if site.kind.startswith("text"):
        name, formula = rng.choice(_text_steps(site, rng) if site.kind == "text" else _word_steps(site, rng))
    else:
        axes, locality = _unit_axes(site), rng.random()
        if axes and locality < CHANCE_OF_PART:
            axis = rng.choice(list(axes))
            part = some_of(axes[axis], rng)
        elif site.kind == "array" and locality < CHANCE_OF_PART + CHANCE_OF_RAMP + CHANCE_OF_SIZE:
            is_ramp = axes and locality < CHANCE_OF_PART + CHANCE_OF_RAMP
            rising = f"place_weight(v, {rng.choice(list(axes))})" if is_ramp else _size_weight(site, rng)
            weight = f"lambda v: {rng.choice(('', '1 - '))}{rising}"
        if rng.random() < CHANCE_OF_PASSES:
            guard = some_passes(site, rng)
        name, formula = rng.choice(_pointwise_steps(site, strength) + _mixing_steps(site, rng, strength))
        axis = 0 if site.kind == "numbers" else axis
    scope = {"axis": axis, "part": part, "when": guard, "weight": weight}
    keywords = "".join(f", {key}={value}" for key, value in scope.items() if value is not None)
    return site.source.wrapped(name, site.node, "altered(", f", lambda v: {formula}{keywords})")


def counters(site: Site) -> dict[str, int]:
    """The variables that count the expression's passes, each with its last value."""
    if site.seen.calls != site.seen_on_few.calls:  # one of them may count the samples
        return {}
    many = {name: values for name, values in _variables(site).items() if len(values) > MOST_NAMED_VALUES}
    return {name: values[-1] for name, values in many.items() if type(values[-1]) is int and values[-1] > 0}


def some_passes(site: Site, rng: Random) -> str | None:
    """A condition that holds in some of the expression's calls: one layer, one head, the early steps."""
    seen, counted, conditions = site.seen, counters(site), []
    if 2 <= seen.owners == site.seen_on_few.owners <= MOST_LAYERS:
        conditions.append(f"layer_of(self) == {rng.randrange(seen.owners)}")
    for name, values in _variables(site).items():
        if name in counted:
            limit = max(int(rounded(counted[name] * rng.uniform(0.25, 0.75))), 2)
            conditions.append(f"{name} " + rng.choice((f"< {limit}", f">= {limit}", f"% {rng.choice(PERIODS)} == 0")))
        elif 0 < len(values) <= MOST_LAYERS:
            conditions.append(f"{name} == {rng.choice(values)!r}")
    return rng.choice(conditions) if conditions else None


def _variables(site: Site) -> dict[str, list[Any]]:
    """A place among the samples or the batches takes other values when there are fewer samples."""
    on_few = site.seen_on_few.variables
    return {name: values for name, values in site.seen.variables.items() if name != "v" and on_few.get(name) == values}


def some_of(size: int, rng: Random) -> str:
    """A slice of that many entries: either end, or every few."""
    period = min(rng.choice(PERIODS), size)
    few = size // period if size % period == 0 else int(rounded(size // period))
    return "slice({})".format(rng.choice((f"{few}", f"-{few}, None", f"{rng.randrange(period)}, None, {period}")))


def _unit_axes(site: Site) -> dict[int, int]:
    """The axes that do not run over the samples, with their least size. A series' own axis counts."""
    shapes = site.seen.shapes + site.seen_on_few.shapes
    if not shapes or len(set(map(len, shapes))) > 1:
        return {}
    sizes = list(zip(*shapes, strict=True))
    calls_follow_samples = site.seen.calls >= site.seen_on_few.calls + 7
    if len(sizes) == 1 and calls_follow_samples:
        return {0: min(sizes[0])} if min(sizes[0]) > 1 else {}
    return {axis: size[0] for axis, size in enumerate(sizes) if len(set(size)) == 1 and size[0] > 1}


def _pointwise_steps(site: Site, strength: Strength) -> list[tuple[str, str]]:
    """Formulas in `v`. Those for arrays are written so that they mean the same in NumPy and in PyTorch."""
    quantiles, sign, share = site.seen.quantiles, strength.sign, strength.share
    spread, sizes = quantiles[17] - quantiles[3], sorted(map(abs, quantiles))
    steps = [
        ("rescale", f"v * {strength.factor:g}"),
        ("offset", f"v {sign} {rounded((spread or sizes[10]) * strength.size / 2):g}"),
    ]
    if spread <= 1e-6 * sizes[10]:
        return steps

    def clipped(low: float | None, high: float | None) -> str:
        if site.kind == "array":
            return f"v.clip({low}, {high})"
        capped = "v" if high is None else f"min(v, {high})"
        return capped if low is None else f"max({capped}, {low})"

    digits = min(3, max(1, math.ceil(math.log10(5 * sizes[10] / spread))))
    inward = math.ceil(10 * share)  # in steps of 5%
    high, low = rounded(quantiles[20 - inward], digits), rounded(quantiles[inward], digits)
    small, large = rounded(sizes[10] * share), rounded(sizes[18] / strength.size)
    steps += [
        ("clip", clipped(None, high) if strength.up else clipped(low, None)),
        ("shrink", f"v {sign} {clipped(-small, small)}"),
        ("squash", f"v {'*' if strength.up else '/'} (1 + abs(v) / {large:g})"),
    ]
    if quantiles[2] < 0 < quantiles[18]:
        steps.append(("rescale", f"v {sign} {share} * {clipped(None, 0)}"))
        steps.append(("power", f"v {sign} v * v / {large:g}"))
    elif quantiles[0] > 0:
        steps.append(("power", f"v ** (1 {sign} {rounded(share / 2)})"))
    return steps


def _mixing_steps(site: Site, rng: Random, strength: Strength) -> list[tuple[str, str]]:
    """Each moves the value towards another, or away from it."""
    return [("mix", f"v {strength.sign} {strength.share} * ({other} - v)") for other in _others(site, rng)]


def _size_weight(site: Site, rng: Random) -> str:
    """A weight that grows with the size of the value, or of another."""
    sizes = sorted(map(abs, site.seen.quantiles))
    return f"size_weight({rng.choice(['v', *_others(site, rng)])}, {rounded(sizes[rng.randrange(6, 15)]):g})"


def _others(site: Site, rng: Random) -> list[str]:
    """Values that go with `v` entry by entry: the one before it, their mean, and a variable."""
    others = []
    if site.kind == "array" and (axes := _unit_axes(site)):
        axis = rng.choice(list(axes))
        others += [f"previous(v, {axis})", f"v.mean({axis}, keepdims=True)"]
    if peers := [name for name in site.seen.peers if name in site.seen_on_few.peers and name != "v"]:
        others.append(rng.choice(peers))
    return others


def _text_steps(site: Site, rng: Random) -> list[tuple[str, str]]:
    if site.is_one_word:
        return [("lowercase", "v.lower()"), ("truncate", f"v[:{rng.choice((5, 6, 8))}]"), ("filter", "v.rstrip('s')")]
    characters = rounded(6 * site.seen.quantiles[rng.randrange(12, 19)])
    return [
        ("lowercase", "v.lower()"),
        ("truncate", f"v[:{characters:.0f}]"),
        ("filter", f"v.replace({rng.choice(',.-')!r}, {rng.choice(('', ' '))!r})"),
        *((name, f"' '.join({formula.replace('v', 'v.split()')})") for name, formula in _word_steps(site, rng)),
    ]


def _word_steps(site: Site, rng: Random) -> list[tuple[str, str]]:
    most = max(5, 5 * round(site.seen.quantiles[rng.randrange(12, 19)] / 5))
    length = rng.choice(("> 1", "> 2", "> 3", "< 9", "< 10", "< 12"))
    return [
        ("truncate", rng.choice((f"v[:{most}]", f"v[-{most}:]", "v[1:]", "v[:-1]"))),
        ("filter", f"[word for word in v if len(word) {length}]"),
        ("filter", rng.choice(("list(dict.fromkeys(v))", "[word for word in v if word.isalpha()]"))),
    ]
