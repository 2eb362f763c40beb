"""JSON Lines, a JSON array of records, and a JSON object keyed by id."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from operator import attrgetter, itemgetter
from typing import Any, TextIO

import msgspec
import numpy as np

from verify.reading.batch import (
    MAX_ROWS,
    Batch,
    check_line_count,
    check_row_count,
    count_byte,
    find_column,
    malformed,
    too_large,
)
from verify.verdict import InvalidSubmission
from verify.wording import show

BATCH_CHARACTERS = 2**17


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
        near = text[max(error.pos - 10, error.pos - error.colno + 1) : error.pos + 20]
        problem = f"is not valid JSON at column {error.colno}, near {show(near)} ({error.msg.removesuffix(' at')})"
        if not text[error.pos :].strip() or error.msg.startswith("Unterminated"):
            problem = "is not complete JSON: it looks cut off"
        raise BadJson(problem, error.lineno) from None
    except RecursionError:
        raise BadJson("is nested too deeply") from None
    except ValueError:
        raise BadJson("holds a number with too many digits") from None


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
    while block := text.read(BATCH_CHARACTERS) + text.readline():
        if "\r" in block:
            block = block.replace("\r\n", "\n").replace("\r", "\n")
        block = block.removesuffix("\n")
        numbers = range(start, start + count_byte(block.encode(), "\n") + 1)
        yield read_uniform_lines(block, numbers, wanted) or read_lines(block, numbers, wanted)
        start = numbers.stop


def read_lines(block: str, numbers: range, wanted: Sequence[str]) -> Batch:
    lines = {number: line for number, line in zip(numbers, block.split("\n"), strict=True) if line.strip()}
    filled = list(lines)
    rows = _records([_parse_line(line, number) for number, line in lines.items()], "line", filled)
    return Batch(list(rows[0]) if rows else [], _columns(rows, wanted, "line", filled), "line", filled)


def read_uniform_lines(block: str, numbers: range, wanted: Sequence[str]) -> Batch | None:
    """What `read_lines` gives, several times sooner, or None wherever that is not certain.

    msgspec is stricter than `parse`, except that it ignores line ends, skips unknown keys and keeps the last of two
    equal keys. Counting rules out all three. In valid JSON, "}\\n{" can only stand between two rows, so there is one
    row to a line. And every key is followed by a colon, so with no colon to spare no key was lost.
    """
    if len(block) > MAX_ROWS:
        return None
    data = block.encode()
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes[1:-1] == ord("\n"))
    if np.sum((codes[ends] == ord("}")) & (codes[ends + 2] == ord("{"))) != len(numbers) - 1:
        return None
    try:
        header = list(msgspec.json.decode(data.partition(b"\n")[0], type=dict[str, Any]))
        places = [find_column(header, name, "") for name in wanted]
        row = _row_type(tuple(header))
        rows = msgspec.json.Decoder(row).decode_lines(data)
    except (InvalidSubmission, ValueError, RecursionError):
        return None
    columns = [list(map(attrgetter(field), rows)) for field in row.__struct_fields__]
    nested = sum(len(value) for column in columns if type(column[0]) is dict for value in column if type(value) is dict)
    if len(rows) != len(numbers) or count_byte(data, ":") != len(rows) * len(header) + nested:
        return None
    return Batch(header, [columns[at] for at in places], "line", numbers)


@lru_cache(maxsize=1)
def _row_type(keys: tuple[str, ...]) -> type[msgspec.Struct]:
    names = {f"field{at}": key for at, key in enumerate(keys)}
    return msgspec.defstruct("Row", list(names), rename=names, gc=False)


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
