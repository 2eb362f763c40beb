"""The three gates, in order."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from verify.gold import Gold
from verify.metrics.metric import Metric
from verify.prediction_types import type_of
from verify.predictions import Predictions
from verify.rules import AgreementRule, Claim, Shape, require, within_tolerance
from verify.verdict import BrokenTask, Drift, Evidence, Gate, InvalidSubmission, Reason, Status, Verdict
from verify.wording import count

BEFORE_ANY_GATE = (Reason.NO_PROGRAM, Reason.TIMEOUT, Reason.OUT_OF_MEMORY, Reason.PROGRAM_FAILED)


@dataclass(frozen=True)
class AnswerKey:
    """Everything that the agent must not see."""

    task: str
    claim: Claim
    shape: Shape
    rule: AgreementRule
    gold: Gold
    reference: Predictions | None
    drift: Drift | None = None
    """Agreement alone decides a drift instance."""

    def measure(self, predictions: Predictions) -> float | None:
        """The claim's metric, as the mean over groups. None where it is undefined for any group."""
        (value,) = self.measure_all([predictions])
        return value if math.isfinite(value) else None

    def measure_all(self, candidates: Iterable[Predictions]) -> list[float]:
        return self.gold.metric.measure(self.gold, candidates)

    def meets_claim(self, predictions: Predictions) -> bool:
        value = self.measure(predictions)
        return value is not None and within_tolerance(value, self.claim)

    def reference_meets_claim(self) -> bool:
        """True, too, where there is no reference."""
        return self.reference is None or self.meets_claim(self.reference)


def check_rules(metric: Metric, claim: Claim, shape: Shape, rule: AgreementRule) -> None:
    """Raise BrokenTask, naming the key, for rules that no submission could pass or none could fail."""
    for name, value in (("max_differing", rule.max_differing), ("rtol", rule.rtol)):
        require(0 <= value < 1, f"agreement.{name}", f"is a fraction, at least 0 and below 1, not {value}.")
    require(0 <= rule.atol < math.inf, "agreement.atol", f"must be finite and not negative, not {rule.atol}.")
    type_of(shape).check("prediction", rule)
    metric.check(claim, shape)


def judge(submission: Predictions | InvalidSubmission, key: AnswerKey, evidence: Evidence) -> Verdict:
    """Run the gates in order. The first that fails gives the reason. A broken key raises BrokenTask.

    The verdict is not blind: only a trial can know that it was.
    """
    claim, samples, reference = key.claim, len(key.gold), key.reference
    allowed = f"{key.rule.max_differing * 100:.3g}%"

    def verdict(
        reason: Reason | None, message: str, gates: int, value: float | None = None, share: float | None = None
    ) -> Verdict:
        return Verdict(
            task=key.task,
            status=Status.REJECTED if reason else Status.VERIFIED,
            reason=reason,
            message=message,
            metric=claim.metric,
            value=value,
            claimed=claim.value,
            tolerance=claim.tolerance,
            samples=samples,
            agreement=share,
            gates=tuple(Gate)[:gates],
            evidence=evidence,
            drift=key.drift,
        )

    if isinstance(submission, InvalidSubmission):
        return verdict(submission.reason, submission.message, gates=0 if submission.reason in BEFORE_ANY_GATE else 1)
    if len(submission) != samples:
        raise BrokenTask("The stored gold is for other samples. Clear the cache and run again.")

    value = key.measure(submission)
    if key.drift and reference:
        # The samples that may differ could move a metric any distance, so the tolerance follows the agreement.
        different = submission.differing(reference, key.rule)
        agrees, share = key.rule.allows(different, samples), (samples - different) / samples
        if agrees and value is not None:
            claim = msgspec.structs.replace(claim, tolerance=max(claim.tolerance, abs(value - claim.value)))
        message = f"{samples - different:,} of {samples:,} predictions match the sealed run; {allowed} may differ."
        return verdict(None if agrees else Reason.DISAGREES_WITH_REFERENCE, message, gates=3, value=value, share=share)
    if value is None:
        why = f"{claim.metric} is undefined for these predictions, or for one group of them"
        return verdict(Reason.UNDEFINED_METRIC, f"{why}: {key.gold.metric.undefined_because}.", gates=2)
    measured, claimed = f"{claim.metric} is {value:.8g}", f"the claimed {claim.value:.12g} ± {claim.tolerance:.12g}"
    if not within_tolerance(value, claim):
        message = f"{measured}, outside {claimed}.{_doubt_of_the_claim(submission, key)}"
        return verdict(Reason.METRIC_MISMATCH, message, gates=2, value=value)

    passed = f"{measured}, within {claimed}"
    if reference is None:
        caveat = "The agreement gate did not run: with no reference run, the right number for a wrong reason passes."
        return verdict(None, f"{passed}. {caveat}", gates=2, value=value)
    different = submission.differing(reference, key.rule)
    share, of_all = (samples - different) / samples, f"of {count(samples, 'prediction')}"
    if key.rule.allows(different, samples):
        message = f"{passed}, and {samples - different:,} {of_all} match the reference run."
        return verdict(None, message, gates=3, value=value, share=share)
    if not key.reference_meets_claim():
        # A submission that reaches the claim is not blamed for differing from a reference that does not.
        own = f"{claim.metric} {key.measure(reference)}"
        raise BrokenTask(f"reference.py gives {own}, not the claimed value. Mend it or the claim.")
    message = f"{passed}, but {different:,} {of_all} differ from the reference run. At most {allowed} may."
    return verdict(Reason.DISAGREES_WITH_REFERENCE, message, gates=3, value=value, share=share)


def _doubt_of_the_claim(submission: Predictions, key: AnswerKey) -> str:
    if key.reference and submission.agrees_with(key.reference, key.rule) and not key.reference_meets_claim():
        return (
            " The predictions match the reference run, which misses the claim too: the claim or the task is at fault."
        )
    return ""
