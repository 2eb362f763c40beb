"""The findings, on simulated results whose truth is known."""

import random
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

import pytest

from blindrepro.evals.audit.weighing.procedure import Weighing
from blindrepro.evals.audit.weighing.subject import Reading, Variation
from blindrepro.evals.audit.weighing.target import target_of_digits
from blindrepro.exec.cancellation import Cancelled
from blindrepro.exec.sandbox import quietly
from blindrepro.tasks.environments.era import era_of_packages

ERA = era_of_packages(["model"], "3.11", date(2025, 1, 1))


@dataclass
class Simulated:
    """`scores` gives a run's values from its variation."""

    scores: object
    step: float = 0
    era: object = None
    leaves_files: bool = False
    trains: bool = True
    runs: dict = field(default_factory=dict)

    def packages_used(self):
        return []

    def versions(self, era):
        return {"python": str(era.date)}

    def read(self, variation):
        if variation not in self.runs:
            values = enumerate(self.scores(variation))
            self.runs[variation] = [Reading(value, f"{at} {value}", "gold", self.step) for at, value in values]
        return self.runs[variation]


def weigh(subject, *claims, runs=5, doubt=None, deviation=None):
    targets = [target_of_digits(Decimal(claim), deviation=deviation) for claim in claims]
    return Weighing(subject, targets, [doubt] * len(claims), runs, quietly).weigh()


def finding(subject, claim, **options):
    return weigh(subject, claim, **options)[0].finding


def by_seed(*values):
    return Simulated(lambda variation: [values[variation.seed_shift % len(values)]])


@pytest.mark.parametrize(
    ("claim", "value", "holds"),
    [
        *(("0.72", value, True) for value in (0.715, 0.72, 0.7299)),
        *(("0.72", value, False) for value in (0.7149, 0.73)),
        ("0.720", 0.7211, False),
        ("-0.72", -0.7299, True),
        ("-0.72", -0.7149, False),
        ("0.8100000023841858", 0.81, True),
        ("0.8100000023841858", 0.81001, False),
    ],
)
def test_a_value_has_a_claims_digits_if_they_are_rounded_or_cut(claim, value, holds):
    assert target_of_digits(Decimal(claim)).holds(value) == holds


def test_a_hit_takes_two_runs_and_one_lucky_run_is_not_enough():
    fixed = by_seed(0.8)
    assert (finding(fixed, "0.800"), len(fixed.runs)) == ("reproduced", 2)
    lucky = Simulated(lambda variation: [0.8 if variation == Variation() else 0.79 + variation.seed_shift / 200])
    assert finding(lucky, "0.800") == "consistent"


@pytest.mark.parametrize(
    ("claim", "expected", "runs"),
    [("0.81", "consistent", 5), ("0.828", "inconclusive", 20), ("0.95", "not_reproduced", 5)],
)
def test_a_miss_is_placed_in_the_spread_and_gets_more_runs_only_in_between(claim, expected, runs):
    (weighed,) = weigh(by_seed(0.80, 0.79, 0.81, 0.805, 0.795), claim)
    assert (weighed.finding, len(weighed.runs)) == (expected, runs)


@pytest.mark.parametrize(("claim", "expected"), [("0.828", "inconclusive"), ("0.95", "not_reproduced")])
def test_an_unseeded_run_is_searched_only_for_a_claim_that_is_far_off(claim, expected):
    values = (0.80, 0.79, 0.81, 0.805, 0.795)
    subject = Simulated(lambda variation: [values[(variation.seed_shift - variation.repeat) % len(values)]])
    assert finding(subject, claim) == expected
    assert any(variation.threads for variation in subject.runs) == (expected == "not_reproduced")


def test_a_claimed_mean_is_compared_as_a_mean():
    values = (0.80, 0.79, 0.81, 0.805, 0.795)
    assert finding(by_seed(*values), "0.8200") == "consistent"
    assert finding(by_seed(*values), "0.8200", deviation=0.008) == "inconclusive"


@pytest.mark.parametrize(("claim", "expected"), [("0.80", "reproduced"), ("0.95", "inconclusive")])
def test_one_run_gives_a_hit_or_nothing(claim, expected):
    subject = by_seed(0.8)
    assert (finding(subject, claim, runs=1), len(subject.runs)) == (expected, 1)


def test_a_miss_that_may_be_our_own_doing_is_never_the_authors():
    assert finding(by_seed(0.8), "0.95") == "not_reproduced"
    assert finding(by_seed(0.8), "0.95", doubt="the code was changed") == "inconclusive"
    assert finding(by_seed(0.8), "0.95", runs=2) == "inconclusive"


def test_a_search_that_is_cut_short_is_named_and_inconclusive():
    def scores(variation):
        if variation.threads:
            raise Cancelled
        return [0.8]

    (weighed,) = weigh(Simulated(scores), "0.95")
    assert (weighed.finding, "cut off the search" in weighed.message) == ("inconclusive", True)


def test_a_run_whose_split_moved_with_the_seed_is_no_part_of_the_spread():
    subject = by_seed(0.8, 0.7, 0.9)
    read = subject.read
    subject.read = lambda variation: [Reading(read(variation)[0].value, "", str(variation.seed_shift), 0)]
    assert finding(subject, "0.88") == "inconclusive"


def test_a_day_that_gives_many_digits_is_the_cause():
    subject = Simulated(lambda one: [0.0425468 if one.era and one.era.date.year < 2025 else 0.0425102], era=ERA)
    (weighed,) = weigh(subject, "0.042547")
    assert (weighed.finding, weighed.cause.kind, weighed.cause.holds) == ("reproduced", "date", "2024-01-02")


def test_the_search_cannot_turn_a_false_claim_of_two_digits_into_a_true_one():
    """Each environment moves the score by a few points, so that some do hit the claim."""
    hits = 0
    for seed in range(200):
        noise = random.Random(seed)

        def scores(variation, noise=noise, drawn={}):  # noqa: B006  one value for each environment
            if not (variation.era or variation.threads):
                return [0.80]
            return [drawn.setdefault((variation.era, variation.threads), noise.gauss(0.80, 0.05))]

        (weighed,) = weigh(Simulated(scores, era=ERA), "0.86")
        assert weighed.finding not in ("reproduced", "consistent")
        hits += weighed.cause is not None
    assert hits > 20


def _normal(chance):
    return chance.gauss(0.8, 0.01)


def _few_samples(chance):
    return (24 + sum(chance.random() < 0.9 for _ in range(3))) / 30


def _skewed(chance):
    return 0.85 - chance.gammavariate(4, 0.005)


@pytest.mark.thorough
@pytest.mark.parametrize("claims", [1, 20])
@pytest.mark.parametrize(("draw", "step"), [(_normal, 0.001), (_few_samples, 1 / 30), (_skewed, 0.001)])
def test_under_one_in_a_hundred_honest_audits_ends_as_not_reproduced(claims, draw, step):
    """An honest claim is one more run of the same code."""
    audits, blamed = 600 if claims == 1 else 150, 0
    for seed in range(audits):

        def scores(variation, seed=seed):
            chance = random.Random(f"{seed} {variation.seed_shift}")
            return [draw(chance) for _ in range(claims)]

        honest = [f"{value:.4f}" for value in scores(Variation(seed_shift=-1))]
        blamed += any(one.finding == "not_reproduced" for one in weigh(Simulated(scores, step), *honest))
    assert blamed < audits / 100
