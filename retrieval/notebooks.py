"""The cells of a Jupyter notebook, with the lines of the file on which they stand. Outputs are left out."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

_STRING = r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
# A JSON parser would lose the line numbers. Notebooks before format 4 call a code cell's source its input.
_FIELD = re.compile(
    rf'"cell_type"\s*:\s*"(?P<type>\w+)"|"(?:source|input)"\s*:\s*(?P<source>{_STRING}|\[(?:\s*+{_STRING}\s*+,?)*+)'
)
_SURROGATE = re.compile("[\ud800-\udfff]")


class Cell(NamedTuple):
    """`numbers` holds the file's line for each of `lines`. They repeat where the notebook was saved on one line."""

    is_code: bool
    numbers: list[int]
    lines: list[str]


def cells(text: str) -> Iterator[Cell]:
    number, position, is_code = 1, 0, True
    for field in _FIELD.finditer(text):
        if field["type"]:
            is_code = field["type"] == "code"
            continue
        cell = Cell(is_code, [], [])
        for string in re.compile(_STRING).finditer(text, *field.span("source")):
            number += text.count("\n", position, string.start())
            position = string.start()
            lines = _SURROGATE.sub("\ufffd", json.loads(string[0])).splitlines()
            cell.lines.extend(lines)
            cell.numbers.extend([number] * len(lines))
        yield cell
