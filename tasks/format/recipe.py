"""The changes of a drift instance, as a suite or a trial stores them."""

from typing import Literal

import msgspec

RECIPE, DIFF = "drift.json", "drift.diff"
MOST_CHANGES = 64
GENERATOR = 3
"""Part of each instance's hash. Raise it when a seed would draw other changes, as it does once a suite is added."""
Span = tuple[int, int]
"""In bytes."""


class Change(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Puts `before`, the text at `keep` and `after` in the place of `span`."""

    kind: str
    file: str
    """As a program sees it: below assets/ or site-packages/."""
    span: Span
    keep: Span | None = None
    before: str = ""
    after: str = ""

    def fits_with(self, other: "Change") -> bool:
        """Two changes lie apart, or one lies in the text that the other keeps and does something else there."""
        apart = self.file != other.file or self.span[1] <= other.span[0] or other.span[1] <= self.span[0]
        is_repeat = (self.file, self.span, self.kind) == (other.file, other.span, other.kind)
        return not is_repeat and (apart or self._keeps(other) or other._keeps(self))

    def _keeps(self, other: "Change") -> bool:
        return self.keep is not None and self.keep[0] <= other.span[0] and other.span[1] <= self.keep[1]


class Recipe(msgspec.Struct, frozen=True, kw_only=True):
    """The choices that a search made. With these, an instance needs no search."""

    format: Literal[1] = 1
    generator: int = GENERATOR
    changes: tuple[Change, ...]
    files: dict[str, str]
    """A digest of each file that is changed, as it was."""
    executions: int
    """What the search took."""
    tolerance: float | None = None
    """The most that `atol` and `rtol` are, where the sealed run's arithmetic is that exact."""
