"""What a task asks of predictions. These are sections of task.yaml."""

from enum import StrEnum

import msgspec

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
