"""What a task asks of predictions. These are sections of task.yaml."""

import json
import math
import re
from enum import StrEnum

import msgspec

from verify.verdict import BrokenTask

Label = str | int


class Claim(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The published result."""

    metric: str
    value: float
    tolerance: float
    source: str = ""


class Kind(StrEnum):
    LABEL = "label"
    NUMBER = "number"
    CLUSTER = "cluster"
    VECTOR = "vector"
    RECORD = "record"


class Shape(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What one prediction looks like."""

    type: Kind
    labels: tuple[Label, ...] = ()
    length: int | None = None
    fields: dict[str, "Shape"] = {}
    plausible: tuple[float, float] | None = None
    """For numbers: a public range. A value outside it is pointed out to the agent, and is not an error."""


class AgreementRule(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How closely predictions must match the reference run."""

    max_differing: float = 0.001
    atol: float = 0.0001
    rtol: float = 0.0001


class Scale(msgspec.Struct, frozen=True):
    """The prediction types that a metric scores, and the values that it can take."""

    kinds: tuple[Kind, ...]
    low: float = 0.0
    high: float = 1.0
    binary: bool = False


# The functions are in verify.metrics, which needs numpy. Reading a task.yaml should not.
SCALES = {
    "accuracy": Scale((Kind.LABEL,)),
    "error_rate": Scale((Kind.LABEL,)),
    "precision": Scale((Kind.LABEL,), binary=True),
    "recall": Scale((Kind.LABEL,), binary=True),
    "f1": Scale((Kind.LABEL,), binary=True),
    "macro_f1": Scale((Kind.LABEL,)),
    "mcc": Scale((Kind.LABEL,), low=-1),
    "auroc": Scale((Kind.NUMBER,)),
    "average_precision": Scale((Kind.NUMBER,)),
    "pearson": Scale((Kind.NUMBER,), low=-1),
    "spearman": Scale((Kind.NUMBER,), low=-1),
    "r2": Scale((Kind.NUMBER,), low=-math.inf),
    "rmse": Scale((Kind.NUMBER, Kind.VECTOR), high=math.inf),
    "mae": Scale((Kind.NUMBER, Kind.VECTOR), high=math.inf),
    "mape": Scale((Kind.NUMBER, Kind.VECTOR), high=math.inf),
    "adjusted_rand": Scale((Kind.CLUSTER,), low=-0.5),
    "concordance_index": Scale((Kind.NUMBER,)),
    "filtered_mrr": Scale((Kind.VECTOR,)),
    "misclassification_auroc": Scale((Kind.RECORD,)),
    "robust_error": Scale((Kind.RECORD,)),
    "certified_error": Scale((Kind.RECORD,)),
}


def is_custom(metric: str) -> bool:
    """Whether the metric has the form FILE.py:function."""
    return re.fullmatch(r".+\.py:[^\W\d]\w*", metric) is not None


def check_rules(claim: Claim, shape: Shape, agreement: AgreementRule) -> None:
    """Raise BrokenTask, naming the key, for rules that no submission could pass or none could fail."""
    _check_shape(shape, "prediction")
    if is_custom(claim.metric):
        _check_claim(claim, Scale(tuple(Kind), -math.inf, math.inf))
    else:
        _check_fit(claim.metric, shape)
        _check_claim(claim, SCALES[claim.metric])
    _check_agreement(agreement, shape)


def describe(shape: Shape) -> str:
    """One sentence that tells the agent what a prediction must be."""
    return f"Each prediction must be {phrase(shape)}."


def phrase(shape: Shape, most_labels: int | None = None) -> str:
    """The shape as a noun phrase."""
    match shape.type:
        case Kind.LABEL:
            listed = ", ".join(json.dumps(label, ensure_ascii=False) for label in shape.labels[:most_labels])
            rest = len(shape.labels[most_labels:]) if most_labels else 0
            return f"one of the labels {listed}" + (f" and {rest} more" if rest else "")
        case Kind.NUMBER:
            return "a finite number"
        case Kind.CLUSTER:
            return "a cluster id, which is any integer or text"
        case Kind.VECTOR:
            return f"a list of {shape.length} finite numbers"
        case Kind.RECORD:
            fields = (f'"{name}" ({phrase(field, most_labels)})' for name, field in shape.fields.items())
            return f"an object with {' and '.join(fields)}"


def _require(holds: bool, key: str, problem: str) -> None:
    if not holds:
        raise BrokenTask(f"{key}: {problem}")


def _check_shape(shape: Shape, key: str) -> None:
    for name, given, kinds in (
        ("labels", bool(shape.labels), [Kind.LABEL]),
        ("length", shape.length is not None, [Kind.VECTOR]),
        ("fields", bool(shape.fields), [Kind.RECORD]),
        ("plausible", shape.plausible is not None, [Kind.NUMBER, Kind.VECTOR]),
    ):
        advice = f"is for type {' or '.join(kinds)}, and the type here is {shape.type}. Remove it, or change the type."
        _require(not given or shape.type in kinds, f"{key}.{name}", advice)
    if shape.type is Kind.LABEL:
        _require(len(shape.labels) >= 2, f"{key}.labels", "list every label that a prediction may be, two at least.")
        seen = set()
        for text in (str(label).strip() for label in shape.labels):
            _require(text != "", f"{key}.labels", "a label is blank, so an empty cell would pass for it.")
            _require(text not in seen, f"{key}.labels", f"{text!r} is listed twice.")
            seen.add(text)
    if shape.type is Kind.VECTOR:
        _require((shape.length or 0) >= 1, f"{key}.length", "say how many numbers a vector holds, one at least.")
    if shape.type is Kind.RECORD:
        _require(bool(shape.fields), f"{key}.fields", "name the record's fields, each with its type.")
        for name, field in shape.fields.items():
            _require(bool(name.strip()), f"{key}.fields", "a field has a blank name.")
            simple = field.type not in (Kind.CLUSTER, Kind.RECORD)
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
            fits = kinds == {"label": Kind.LABEL, "score": Kind.NUMBER}
            _require(fits, "prediction.fields", f"{metric} needs `label` (a label) and `score` (a number).")
        case "certified_error":
            fits = kinds == {"label": Kind.LABEL, "certified": Kind.LABEL}
            fits = fits and shape.fields["certified"].labels == (0, 1)
            _require(fits, "prediction.fields", f"{metric} needs `label` (a label) and `certified` (labels [0, 1]).")
        case "robust_error":
            fits = set(kinds.values()) == {Kind.LABEL} and len({field.labels for field in shape.fields.values()}) == 1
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


def within_tolerance(value: float, claim: Claim) -> bool:
    """Inclusive. The slack, far below any published digit, is for the rounding of binary floats."""
    slack = 1e-12 * max(abs(claim.value), claim.tolerance)
    return abs(value - claim.value) <= claim.tolerance + slack


def _check_agreement(rule: AgreementRule, shape: Shape) -> None:
    for name, value in (("max_differing", rule.max_differing), ("rtol", rule.rtol)):
        _require(0 <= value < 1, f"agreement.{name}", f"is a fraction, at least 0 and below 1, not {value}.")
    _require(0 <= rule.atol < math.inf, "agreement.atol", f"must be finite and not negative, not {rule.atol}.")
    for part in (shape, *shape.fields.values()):
        if part.plausible:
            low, high = part.plausible
            wide = f"{rule.atol} spans the whole plausible range, so any prediction would agree. Narrow it."
            _require(rule.atol < high - low, "agreement.atol", wide)
