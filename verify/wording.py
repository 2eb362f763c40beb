"""Bounded, printable pieces of messages about what a file holds."""

import json
import reprlib
from collections.abc import Iterable
from itertools import islice
from typing import Any

FEW = 5
LONGEST = 60


def show(value: Any) -> str:
    """A value from a file, short and with nothing in it that a terminal would act on."""
    if isinstance(value, str):
        return repr(value[:LONGEST]) + "..." * (len(value) > LONGEST)
    text = json.dumps(value) if isinstance(value, bool | float | None) else reprlib.repr(value)
    return text[:LONGEST] + "..." * (len(text) > LONGEST)


def first_few(items: Iterable[str], total: int, limit: int = FEW) -> str:
    return ", ".join(islice(items, limit)) + (f" and {total - limit:,} more" if total > limit else "")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)
