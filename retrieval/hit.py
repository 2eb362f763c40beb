"""What a search returns."""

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
