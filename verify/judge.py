"""The three gates, in order."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from verify import agreement
from verify.gold import Gold
from verify.metrics import METRICS
from verify.predictions import Predictions
from verify.rules import AgreementRule, Claim, Shape, is_custom, within_tolerance
from verify.verdict import BrokenTask, Evidence, Gate, InvalidSubmission, Reason, Status, Verdict
from verify.wording import count, show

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
    custom: Callable[[list[Any], list[Any]], float | None] | None = None
    """The metric, where it is the task's own. It gets the gold and the predictions of one group."""


def judge(submission: Predictions | InvalidSubmission, key: AnswerKey, *, evidence: Evidence, blind: bool) -> Verdict:
    """Run the gates in order. The first that fails gives the reason. A broken key raises BrokenTask."""
    claim, samples = key.claim, len(key.gold)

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
            blind=blind,
        )

    if isinstance(submission, InvalidSubmission):
        return verdict(submission.reason, submission.message, gates=0 if submission.reason in BEFORE_ANY_GATE else 1)

    value = measure(submission, key)
    if value is None:
        return verdict(Reason.UNDEFINED_METRIC, _why_undefined(claim.metric), gates=2)
    measured, claimed = f"{claim.metric} is {value:.8g}", f"the claimed {claim.value:.12g} ± {claim.tolerance:.12g}"
    if not within_tolerance(value, claim):
        return verdict(Reason.METRIC_MISMATCH, f"{measured}, outside {claimed}.", gates=2, value=value)

    passed = f"{measured}, within {claimed}"
    if key.reference is None:
        caveat = "The agreement gate did not run: with no reference run, the right number for a wrong reason passes."
        return verdict(None, f"{passed}. {caveat}", gates=2, value=value)
    different = agreement.differing(submission, key.reference, key.shape, key.rule)
    share, of_all = (samples - different) / samples, f"of {count(samples, 'prediction')}"
    if not agreement.allowed(different, samples, key.rule):
        _require_sound_reference(key.reference, key)
        limit = f"At most {key.rule.max_differing * 100:g}% may."
        message = f"{passed}, but {different:,} {of_all} differ from the reference run. {limit}"
        return verdict(Reason.DISAGREES_WITH_REFERENCE, message, gates=3, value=value, share=share)
    agreement.require_discerning(key.reference, key.shape, key.rule)
    message = f"{passed}, and {samples - different:,} {of_all} match the reference run."
    return verdict(None, message, gates=3, value=value, share=share)


def _require_sound_reference(reference: Predictions, key: AnswerKey) -> None:
    """A submission that reaches the claim is not blamed for differing from a reference that does not."""
    value = measure(reference, key)
    if value is None or not within_tolerance(value, key.claim):
        raise BrokenTask(f"reference.py gives {key.claim.metric} {value}, not the claimed value. Mend it or the claim.")


def measure(predictions: Predictions, key: AnswerKey) -> float | None:
    """The claim's metric, as the mean over groups. None where it is undefined for any group."""
    gold, metric = key.gold, key.claim.metric
    if len(predictions) != len(gold) or gold.metric != metric:
        raise BrokenTask("The stored gold is for other samples or another metric. Clear the cache and run again.")
    if is_custom(metric):
        scores = _custom_scores(predictions, key)
    else:
        with np.errstate(all="ignore"):
            scores = [METRICS[metric](gold.array[members], predictions.array[members]) for _, members in gold.parts()]
    return math.fsum(score / len(scores) for score in scores) if all(map(math.isfinite, scores)) else None


def _custom_scores(predictions: Predictions, key: AnswerKey) -> list[float]:
    if key.custom is None:
        raise BrokenTask(f"claim.metric: {key.claim.metric} was not loaded.")
    gold, predicted, scores = key.gold.values(), predictions.values(), []
    for _, members in key.gold.parts():
        chosen = np.arange(len(gold))[members].tolist() if isinstance(members, slice) else members.tolist()
        score: object = key.custom([gold[at] for at in chosen], [predicted[at] for at in chosen])
        if score is None:
            return [math.nan]
        if isinstance(score, bool) or not isinstance(score, Real):
            raise BrokenTask(f"claim.metric: {key.claim.metric} returned {show(score)}, not a number or None.")
        scores.append(float(score))
    return scores


def _why_undefined(metric: str) -> str:
    if is_custom(metric):
        cause = "it returned no finite number"
    elif metric in ("pearson", "spearman"):
        cause = "a constant has no correlation"
    elif metric == "misclassification_auroc":
        cause = "the labels are all right or all wrong"
    else:
        cause = "they are so large that it overflows"
    return f"{metric} is undefined for these predictions, or for one group of them: {cause}."
