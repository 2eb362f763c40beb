"""What every form of file is read into, and the rules that the forms share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TextIO

import numpy as np

from verify.verdict import InvalidSubmission, Reason
from verify.wording import first_few, show

MAX_BYTES = 2**30
MAX_ROWS = 10_000_000
BATCH_ROWS = 8192


@dataclass(frozen=True)
class Batch:
    header: list[str]
    """Every column's name, as the file spells it."""
    columns: list[list[Any]]
    """The wanted columns, in the order asked for."""
    unit: str
    numbers: Sequence[int]
    """The line or row number of each row, for messages."""
    delimiter: str | None = None
    """Set for CSV and TSV, where every value is text."""
    keyed: bool = False
    """The file is one JSON object, whose keys were taken for ids."""


class NoColumn(InvalidSubmission):
    """A wanted column is not in the file."""

    def __init__(self, column: str, message: str) -> None:
        super().__init__(Reason.MALFORMED_ARTIFACT, message)
        self.column = column


def malformed(message: str) -> InvalidSubmission:
    return InvalidSubmission(Reason.MALFORMED_ARTIFACT, message)


def too_large(what: str) -> InvalidSubmission:
    return InvalidSubmission(Reason.TOO_LARGE, f"The file {what}. The limits are 1 GiB and {MAX_ROWS:,} rows.")


def check_row_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise too_large("has too many rows")


def check_line_count(text: TextIO, spare: int = 0) -> None:
    """Refuse a file of too many lines before any is parsed. `spare` lines may be titles and a header."""
    raw = text.buffer
    raw.seek(0)
    newlines = sum(count_byte(block, "\n") for block in iter(lambda: raw.read(2**20), b""))
    if newlines >= MAX_ROWS + spare:
        raw.seek(0)
        filled = -spare
        while lines := raw.readlines(2**20):
            filled += len(lines) - sum(map(bytes.isspace, lines))
            check_row_count(filled)
    text.seek(0)


def count_byte(data: bytes, character: str) -> int:
    """Several times faster than bytes.count."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def fold(name: str) -> str:
    return name.strip().casefold()


def find_column(header: Sequence[str], name: str, where: str) -> int:
    """The column of exactly this name, or else the only one that differs by letter case or spaces around it."""
    found = [at for at, cell in enumerate(header) if cell == name]
    found = found or [at for at, cell in enumerate(header) if fold(cell) == fold(name)]
    if len(found) > 1:
        raise malformed(f"{where} has {show(name)} {len(found)} times. Keep one.")
    if not found:
        has = first_few(map(show, header), len(header), limit=12) or "nothing"
        why = " Rows are matched by id, never by position." if name == "id" else ""
        raise NoColumn(name, f"{where} has no {show(name)}: it has {has}.{why}")
    return found[0]
