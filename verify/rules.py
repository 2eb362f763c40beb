"""What a task asks of predictions. These are sections of task.yaml."""

import json
import math
import re
from enum import StrEnum

import msgspec

Label = str | int


class Claim(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The published result."""

    metric: str
    value: float
    tolerance: float
    source: str = ""


class TypeName(StrEnum):
    LABEL = "label"
    NUMBER = "number"
    CLUSTER = "cluster"
    VECTOR = "vector"
    RECORD = "record"


class Shape(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What one prediction looks like."""

    type: TypeName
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

    kinds: tuple[TypeName, ...]
    low: float = 0.0
    high: float = 1.0
    binary: bool = False


# The functions are in verify.metrics, which needs numpy. Reading a task.yaml should not.
SCALES = {
    "accuracy": Scale((TypeName.LABEL,)),
    "error_rate": Scale((TypeName.LABEL,)),
    "precision": Scale((TypeName.LABEL,), binary=True),
    "recall": Scale((TypeName.LABEL,), binary=True),
    "f1": Scale((TypeName.LABEL,), binary=True),
    "macro_f1": Scale((TypeName.LABEL,)),
    "mcc": Scale((TypeName.LABEL,), low=-1),
    "auroc": Scale((TypeName.NUMBER,)),
    "average_precision": Scale((TypeName.NUMBER,)),
    "pearson": Scale((TypeName.NUMBER,), low=-1),
    "spearman": Scale((TypeName.NUMBER,), low=-1),
    "r2": Scale((TypeName.NUMBER,), low=-math.inf),
    "rmse": Scale((TypeName.NUMBER, TypeName.VECTOR), high=math.inf),
    "mae": Scale((TypeName.NUMBER, TypeName.VECTOR), high=math.inf),
    "mape": Scale((TypeName.NUMBER, TypeName.VECTOR), high=math.inf),
    "adjusted_rand": Scale((TypeName.CLUSTER,), low=-0.5),
    "concordance_index": Scale((TypeName.NUMBER,)),
    "filtered_mrr": Scale((TypeName.VECTOR,)),
    "misclassification_auroc": Scale((TypeName.RECORD,)),
    "robust_error": Scale((TypeName.RECORD,)),
    "certified_error": Scale((TypeName.RECORD,)),
}


def is_custom(metric: str) -> bool:
    """Whether the metric has the form FILE.py:function."""
    return re.fullmatch(r".+\.py:[^\W\d]\w*", metric) is not None


def describe(shape: Shape) -> str:
    """One sentence that tells the agent what a prediction must be."""
    return f"Each prediction must be {phrase(shape)}."


def phrase(shape: Shape, most_labels: int | None = None) -> str:
    """The shape as a noun phrase."""
    match shape.type:
        case TypeName.LABEL:
            listed = ", ".join(json.dumps(label, ensure_ascii=False) for label in shape.labels[:most_labels])
            rest = len(shape.labels[most_labels:]) if most_labels else 0
            return f"one of the labels {listed}" + (f" and {rest} more" if rest else "")
        case TypeName.NUMBER:
            return "a finite number"
        case TypeName.CLUSTER:
            return "a cluster id, which is any integer or text"
        case TypeName.VECTOR:
            return f"a list of {shape.length} finite numbers"
        case TypeName.RECORD:
            fields = (f'"{name}" ({phrase(field, most_labels)})' for name, field in shape.fields.items())
            return f"an object with {' and '.join(fields)}"


def within_tolerance(value: float, claim: Claim) -> bool:
    """Inclusive. The slack, far below any published digit, is for the rounding of binary floats."""
    slack = 1e-12 * max(abs(claim.value), claim.tolerance)
    return abs(value - claim.value) <= claim.tolerance + slack
