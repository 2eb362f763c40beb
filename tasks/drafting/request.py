"""What the author of a new task has said. Whatever is left out is inferred."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from verify.rules import Kind


@dataclass(frozen=True, kw_only=True)
class Request:
    samples: Path
    gold: str
    metric: str
    value: str
    """As typed, since its digits give the tolerance."""
    tolerance: str | None = None
    source: str = ""
    name: str | None = None
    statement: str | None = None
    id: str | None = None
    inputs: Sequence[str] = ()
    file_inputs: Sequence[str] = ()
    group: str | None = None
    type: Kind | None = None
    labels: Sequence[str] = ()
    repo: str | None = None
    model: str | None = None
    assets: Sequence[str] = ()
    """Each is NAME=PATH_OR_URL."""
    packages: Sequence[str] = ()
    reference: Path | None = None
