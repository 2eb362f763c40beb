"""Each check of fairness, on predictions whose relation is known by construction."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import softmax

from blindrepro.tasks.drift.changes import splices
from blindrepro.tasks.drift.fairness import Fairness
from blindrepro.tasks.drift.fits import fitted
from blindrepro.tasks.drift.search import ALIKE
from blindrepro.tasks.drift.witness_script import altered, place_weight, previous, size_weight, spliced
from blindrepro.tasks.format.recipe import Change
from blindrepro.verify.predictions import Predictions
from blindrepro.verify.progress import changes_found, progress
from blindrepro.verify.rules import AgreementRule, Shape, TypeName

X, Z, HIDDEN = np.random.default_rng(0).normal(size=(3, 1000))
RULE = AgreementRule(max_differing=0.01, atol=0.001)
RELEASE = np.sin(X) + Z**2 / 4


def numbers(array):
    return Predictions(array, Shape(type=TypeName.NUMBER))


def vectors(array):
    return Predictions(array, Shape(type=TypeName.VECTOR, length=3))


@pytest.fixture
def fair():
    return Fairness(numbers(RELEASE), 500, RULE)


def test_a_change_must_move_enough_samples_far_enough_in_each_half(fair):
    row = np.arange(1000)
    moves = {
        "clear": row % 20 == 0,
        "slight": 0.005,
        "rare": row % 50 == 0,
        "examples": row < 500,
        "judged": row >= 500,
    }
    assert [name for name, move in moves.items() if fair.shows(numbers(RELEASE + move), fair.release)] == ["clear"]


def test_a_run_that_is_flat_or_far_from_the_release_is_not_plausible(fair):
    runs = {
        "near": RELEASE + Z / 10,
        "flat": RELEASE.round(1),
        "far": -RELEASE,
        "one wrecked": RELEASE + 4 * (np.arange(1000) == 7),
        "far when judged": RELEASE + (np.arange(1000) >= 500),
    }
    assert [name for name, run in runs.items() if fair.is_near(numbers(run))] == ["near"]


def test_two_factors_of_one_product_are_one_change(fair):
    first, second, other = (
        fair.effect(numbers(run), fair.release) for run in (RELEASE * 1.1, RELEASE * 0.8, RELEASE + X / 9)
    )
    assert abs(second @ first) > ALIKE > abs(other @ first)


def test_a_change_must_touch_most_samples(fair):
    row = np.arange(1000)
    assert [fair.moves_most(numbers(RELEASE + (row % 5 < part)), fair.release) for part in (2, 3)] == [False, True]


def test_probabilities_must_stay_probabilities():
    release = softmax(np.column_stack([X, Z, X * Z]), 1)
    fair = Fairness(vectors(release), 500, RULE)
    runs = {"sharper": softmax(1.2 * np.log(release), 1), "scaled": 0.99 * release, "negative": 1.3 * release - 0.1}
    assert [name for name, run in runs.items() if fair.obeys_invariants(vectors(run))] == ["sharper"]


def test_quantiles_stay_in_order_and_rounded_numbers_stay_rounded():
    release = np.sort(np.column_stack([X, Z, X * Z])).round(2)
    fair = Fairness(vectors(release), 500, RULE)
    runs = {"shifted": release + 0.25, "crossed": release[:, [0, 2, 1]], "unrounded": release / 3}
    assert [name for name, run in runs.items() if fair.obeys_invariants(vectors(run))] == ["shifted"]


@pytest.fixture
def halves(tmp_path):
    """The fits need only the inputs, how many are examples, and the rule."""
    lines = [json.dumps({"x": x, "z": z}).encode() for x, z in zip(X, Z, strict=True)]
    room = SimpleNamespace(inputs=SimpleNamespace(lines=lines), key=str(tmp_path))
    return SimpleNamespace(room=room, examples=SimpleNamespace(lines=lines[:500]), rule=RULE)


@pytest.mark.parametrize(
    ("run", "near"),
    [
        (0.9 * RELEASE + 0.1 * X, True),
        (RELEASE.clip(-0.5, 0.2) + 0.1, True),
        (RELEASE + X * Z / 10 + X**3 / 50, True),
        (RELEASE + np.sin(X + Z) / 10, True),
        (RELEASE + (X > 0) / 10 + 0.1, True),
        (RELEASE + HIDDEN / 10, False),
    ],
    ids=["linear", "curve", "polynomial", "smooth", "step", "hidden"],
)
def test_a_fit_comes_near_all_but_what_the_inputs_do_not_show(halves, run, near):
    assert fitted(halves, numbers(RELEASE), numbers(run)).comes_near is near


def test_the_part_that_a_fit_finds_earns_no_score(halves):
    sealed, rest = numbers(RELEASE + X / 4 + HIDDEN / 20), slice(500, None)
    unfitted = fitted(halves, numbers(RELEASE), sealed).unfitted

    def score(run, unfitted):
        return progress(numbers(run[rest]), numbers(RELEASE[rest]), sealed.part(rest), RULE, unfitted)

    line = RELEASE + np.polyval(np.polyfit(X[:500], (sealed.array - RELEASE)[:500], 1), X)
    assert score(line, None) > 0.7 and score(line, unfitted) < 0.4
    assert score(RELEASE + X / 4 + HIDDEN / 25, unfitted) > 0.75


def test_the_changes_that_a_program_has_are_told_from_its_predictions():
    effects = [X / 10, (X + Z) / 20, HIDDEN / 30]
    sealed = RELEASE + sum(effects)

    def found(run):
        return changes_found(numbers(run), numbers(RELEASE), numbers(sealed), [numbers(sealed - e) for e in effects])

    assert found(RELEASE) == found(RELEASE + 5 * np.sin(99 * X)) == (False, False, False)
    assert found(RELEASE + effects[1]) == (False, True, False)
    assert found(RELEASE + effects[0] + 0.9 * effects[2]) == (True, False, True)


def test_changes_nest_in_one_expression():
    def change(span, keep=None, before="", after=""):
        return Change(kind=before, file="f", span=span, keep=keep, before=before, after=after)

    changes = [
        change((0, 8), (0, 8), "f(", ")"),
        change((0, 8), (0, 8), "g(", ")"),
        change((0, 1), None, "3"),
        change((0, 1), (0, 1), "h(", ")"),
        change((4, 8), (6, 7), "(", ")"),
        change((6, 7), (6, 7), "k(", ")"),
    ]
    assert all(one.fits_with(other) for one in changes for other in changes if one != other)
    assert spliced(b"2 * r(x)", splices(changes)["f"]) == b"g(f(h(3) * (k(x))))"
    assert not change((4, 5), None, "s").fits_with(changes[4])


def test_a_step_holds_for_its_part_and_its_passes_and_leaves_its_input_alone():
    values = np.arange(6.0).reshape(2, 3)
    assert altered(values, lambda v: previous(v, 1) * 2, axis=1, part=slice(1, None)).tolist() == [[0, 0, 2], [3, 6, 8]]
    assert altered([1.0, 2.0, 3.0], lambda v: -v, axis=0, part=slice(0, None, 2)) == [-1, 2, -3]
    assert altered(values, lambda v: v * 0, when=False).tolist() == [[0, 1, 2], [3, 4, 5]]


def test_a_weighted_step_goes_as_far_as_the_statement_says():
    values = np.array([[1.0, -3.0], [0.0, 7.0]])

    def doubled(weight):
        return altered(values, lambda v: v * 2, weight=weight).tolist()

    assert doubled(lambda v: place_weight(v, 1)) == [[1.5, -6], [0, 14]]
    assert doubled(lambda v: 1 - place_weight(v, 0)) == [[1.5, -4.5], [0, 7]]
    assert doubled(lambda v: size_weight(v, 1)) == [[1.5, -5.25], [0, 13.125]]
    assert doubled(lambda v: size_weight(previous(v, 1), 1)) == [[1.5, -4.5], [0, 7]]
