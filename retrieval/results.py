"""What a search returns, and the one error that it raises."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hit:
    """Lines `start` to `end` of a file, counted from 1 and inclusive. Scores compare only within one search."""

    path: str
    start: int
    end: int
    symbol: str
    text: str
    score: float


class SearchUnavailable(OSError):
    """This machine lacks something that the search needs. The message says why, and what to do."""
