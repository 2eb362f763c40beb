"""Refusing a task's rules where no submission could pass them, or none could fail."""

import math

from verify.rules import SCALES, AgreementRule, Claim, Scale, Shape, TypeName, is_custom, within_tolerance
from verify.verdict import BrokenTask


def check_rules(claim: Claim, shape: Shape, agreement: AgreementRule) -> None:
    """Raise BrokenTask, naming the key, for rules that no submission could pass or none could fail."""
    _check_shape(shape, "prediction")
    if is_custom(claim.metric):
        _check_claim(claim, Scale(tuple(TypeName), -math.inf, math.inf))
    else:
        _check_fit(claim.metric, shape)
        _check_claim(claim, SCALES[claim.metric])
    _check_agreement(agreement, shape)


def _require(holds: bool, key: str, problem: str) -> None:
    if not holds:
        raise BrokenTask(f"{key}: {problem}")


def _check_shape(shape: Shape, key: str) -> None:
    for name, given, kinds in (
        ("labels", bool(shape.labels), [TypeName.LABEL]),
        ("length", shape.length is not None, [TypeName.VECTOR]),
        ("fields", bool(shape.fields), [TypeName.RECORD]),
        ("plausible", shape.plausible is not None, [TypeName.NUMBER, TypeName.VECTOR]),
    ):
        advice = f"is for type {' or '.join(kinds)}, and the type here is {shape.type}. Remove it, or change the type."
        _require(not given or shape.type in kinds, f"{key}.{name}", advice)
    if shape.type is TypeName.LABEL:
        _require(len(shape.labels) >= 2, f"{key}.labels", "list every label that a prediction may be, two at least.")
        seen = set()
        for text in (str(label).strip() for label in shape.labels):
            _require(text != "", f"{key}.labels", "a label is blank, so an empty cell would pass for it.")
            _require(text not in seen, f"{key}.labels", f"{text!r} is listed twice.")
            seen.add(text)
    if shape.type is TypeName.VECTOR:
        _require((shape.length or 0) >= 1, f"{key}.length", "say how many numbers a vector holds, one at least.")
    if shape.type is TypeName.RECORD:
        _require(bool(shape.fields), f"{key}.fields", "name the record's fields, each with its type.")
        for name, field in shape.fields.items():
            _require(bool(name.strip()), f"{key}.fields", "a field has a blank name.")
            simple = field.type not in (TypeName.CLUSTER, TypeName.RECORD)
            _require(simple, f"{key}.fields.{name}.type", "a field is a label, a number or a vector.")
            _check_shape(field, f"{key}.fields.{name}")
    if shape.plausible:
        low, high = shape.plausible
        _require(low < high, f"{key}.plausible", f"write [lowest, highest], not [{low}, {high}].")


def _check_fit(metric: str, shape: Shape) -> None:
    known = f"Use one of {', '.join(SCALES)}, or FILE.py:function."
    _require(metric in SCALES, "claim.metric", f"there is no metric {metric!r}. {known}")
    scale = SCALES[metric]
    needs = f"{metric} scores predictions of type {' or '.join(scale.kinds)}, but prediction.type is {shape.type}."
    _require(shape.type in scale.kinds, "claim.metric", needs)
    if scale.binary:
        _require(len(shape.labels) == 2, "prediction.labels", f"{metric} needs two labels, the positive one last.")
    kinds = {name: field.type for name, field in shape.fields.items()}
    match metric:
        case "filtered_mrr":
            _require(shape.length != 1, "prediction.length", "filtered_mrr needs two candidates at least.")
        case "misclassification_auroc":
            fits = kinds == {"label": TypeName.LABEL, "score": TypeName.NUMBER}
            _require(fits, "prediction.fields", f"{metric} needs `label` (a label) and `score` (a number).")
        case "certified_error":
            fits = kinds == {"label": TypeName.LABEL, "certified": TypeName.LABEL}
            fits = fits and shape.fields["certified"].labels == (0, 1)
            _require(fits, "prediction.fields", f"{metric} needs `label` (a label) and `certified` (labels [0, 1]).")
        case "robust_error":
            fits = (
                set(kinds.values()) == {TypeName.LABEL} and len({field.labels for field in shape.fields.values()}) == 1
            )
            _require(fits, "prediction.fields", f"{metric} needs fields of type label, all with the same labels.")


def _check_claim(claim: Claim, scale: Scale) -> None:
    value, tolerance = claim.value, claim.tolerance
    span = f"{claim.metric} runs from {scale.low:g} to {scale.high:g}"
    _require(math.isfinite(value), "claim.value", f"must be a finite number, not {value}.")
    hint = f" Rates are fractions: write {value / 100:.10g}." if 1 < value <= 100 else ""
    _require(scale.low <= value <= scale.high, "claim.value", f"{value} is impossible: {span}.{hint}")
    _require(0 <= tolerance < math.inf, "claim.tolerance", f"must be finite and not negative, not {tolerance}.")
    can_fail = not (within_tolerance(scale.low, claim) and within_tolerance(scale.high, claim))
    _require(can_fail, "claim.tolerance", f"nothing can fail {value} ± {tolerance}, since {span}. Narrow it.")


def _check_agreement(rule: AgreementRule, shape: Shape) -> None:
    for name, value in (("max_differing", rule.max_differing), ("rtol", rule.rtol)):
        _require(0 <= value < 1, f"agreement.{name}", f"is a fraction, at least 0 and below 1, not {value}.")
    _require(0 <= rule.atol < math.inf, "agreement.atol", f"must be finite and not negative, not {rule.atol}.")
    for part in (shape, *shape.fields.values()):
        if part.plausible:
            low, high = part.plausible
            wide = f"{rule.atol} spans the whole plausible range, so any prediction would agree. Narrow it."
            _require(rule.atol < high - low, "agreement.atol", wide)
