"""JSON Lines, a JSON array of records, and a JSON object keyed by id."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, islice
from operator import itemgetter
from typing import Any, TextIO

import msgspec

from verify.reading.batch import MAX_ROWS, Batch, check_line_count, check_row_count, find_column, malformed, too_large
from verify.wording import show

BATCH_CHARACTERS = 2**18


class BadJson(Exception):
    def __init__(self, problem: str, line: int | None = None) -> None:
        super().__init__(problem)
        self.line = line


def batches(text: TextIO, wanted: Sequence[str]) -> Iterator[Batch]:
    first = [line.strip() for line in islice(filter(str.strip, text), 2)]
    if len(first) == 2 and _is_json(first[0]):
        check_line_count(text)
        yield from _lines(text, wanted)
    elif first:
        text.seek(0)
        yield _document(text.read(), wanted)


def parse(text: str) -> Any:
    """The definition of what is accepted. NaN gets through, to be refused as a prediction with its row named."""
    _check_size(text)
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        if not text[error.pos :].strip() or error.msg.startswith("Unterminated"):
            problem = "is not complete JSON: it looks cut off"
        raise BadJson(problem, error.lineno) from None
    except RecursionError:
        raise BadJson("is nested too deeply") from None
    except ValueError:
        raise BadJson("holds a number with too many digits") from None


def parse_quickly(lines: list[str]) -> list[dict[str, Any]] | None:
    """What `parse` gives for each line, several times sooner, or None where that is not certain.

    msgspec is stricter than `parse` except that it keeps the last of two equal keys. Every key is followed by a
    colon, so where the keys that came out are as many as the colons that went in, none was lost.
    """
    text = "".join(lines)
    if len(text) > MAX_ROWS:
        return None
    try:
        rows = list(map(msgspec.json.Decoder(dict[str, Any]).decode, lines))
    except (msgspec.DecodeError, RecursionError):
        return None
    unexplained = text.count(":") - sum(map(len, rows))
    if unexplained:
        unexplained -= sum(len(value) for row in rows for value in row.values() if type(value) is dict)
    return None if unexplained else rows


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        key = next(key for key, times in Counter(key for key, _ in pairs).items() if times > 1)
        raise BadJson(f"has the key {show(key)} twice in one object")
    return result


def _check_size(text: str) -> None:
    """One JSON value is built whole in memory, so it is sized up by its punctuation first."""
    if len(text) > MAX_ROWS:
        containers = text.count("{") + text.count("[")
        # An array of MAX_ROWS records has two commas a row. A flat object or list has one.
        if containers > 2 * MAX_ROWS or text.count(",") >= MAX_ROWS * (1 if containers == 1 else 2):
            raise too_large("holds too many items in one JSON value. If its rows are wide, save it as JSON Lines")


def _is_json(line: str) -> bool:
    try:
        parse(line)
    except BadJson as fault:
        return fault.line is None
    return True


def _lines(text: TextIO, wanted: Sequence[str]) -> Iterator[Batch]:
    start = 1
    while lines := text.readlines(BATCH_CHARACTERS):
        numbers: Sequence[int] = range(start, start + len(lines))
        start += len(lines)
        if any(map(str.isspace, lines)):
            filled = list(map(str.strip, lines))
            numbers, lines = list(compress(numbers, filled)), list(compress(lines, filled))
        if lines:
            rows = parse_quickly(lines) or _records(list(map(_parse_line, lines, numbers)), "line", numbers)
            yield Batch(list(rows[0]), _columns(rows, wanted, "line", numbers), "line", numbers)


def _parse_line(line: str, number: int) -> Any:
    try:
        return parse(line.rstrip())
    except BadJson as fault:
        raise malformed(f"Line {number} {fault}.") from None


def _document(text: str, wanted: Sequence[str]) -> Batch:
    try:
        document = parse(text.rstrip())
    except BadJson as fault:
        raise malformed(f"Line {fault.line} {fault}." if fault.line else f"The file {fault}.") from None
    keyed = isinstance(document, dict) and not _is_one_record(document, wanted)
    if keyed:
        rows = [_keyed_row(key, value, wanted) for key, value in document.items()]
    else:
        rows = document if isinstance(document, list) else [document]
    check_row_count(len(rows))
    numbers = range(1, len(rows) + 1)
    _records(rows, "row", numbers)
    return Batch(list(rows[0]) if rows else [], _columns(rows, wanted, "row", numbers), "row", numbers, keyed=keyed)


def _is_one_record(document: dict[str, Any], wanted: Sequence[str]) -> bool:
    """JSON Lines of a single line is also one JSON object."""
    if not wanted:
        return not all(isinstance(value, dict) for value in document.values())
    return any(key.strip().casefold() == wanted[0].casefold() for key in document)


def _keyed_row(key: str, value: Any, wanted: Sequence[str]) -> dict[str, Any]:
    row = {"id": key, "prediction": value} if "prediction" in wanted else {"id": key}
    return row | value if isinstance(value, dict) else row


def _records(rows: list[Any], unit: str, numbers: Sequence[int]) -> list[dict[str, Any]]:
    for row, number in zip(rows, numbers, strict=True):
        if not isinstance(row, dict):
            raise malformed(
                f'{unit.title()} {number} is {show(row)}, not an object such as {{"id": ..., "prediction": ...}}. '
                "A list with no ids cannot be checked: rows are matched by id, never by position."
            )
    return rows


def _columns(rows: list[dict[str, Any]], wanted: Sequence[str], unit: str, numbers: Sequence[int]) -> list[list[Any]]:
    def column(name: str) -> list[Any]:
        try:
            return list(map(itemgetter(name), rows))
        except KeyError:
            return [
                list(row.values())[find_column(list(row), name, f"{unit.title()} {number}")]
                for row, number in zip(rows, numbers, strict=True)
            ]

    return [column(name) for name in wanted]
