"""The classes and functions of a Python file, found by indentation: Python 2 and broken files have them too."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

_STRING_OR_COMMENT = re.compile(
    r"""\#[^\n]*|\\.
    |"{3}(?:[^"\\]++|\\.|"(?!""))*+"{3}|'{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}
    |"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?""",
    re.VERBOSE | re.DOTALL,
)
_HEADER = re.compile(r"\n( *+)(?:async +)?(def|class) +(\w+)")
_MAX_DECORATOR_LINES = 40
_MAX_SIGNATURE_LINES = 80


@dataclass(frozen=True)
class Definition:
    """Lines count from 1. `start` takes in the decorators, and the signature runs from `line` to `signature_end`."""

    name: str
    is_class: bool
    start: int
    line: int
    signature_end: int
    end: int


def definitions(text: str) -> Iterator[Definition]:
    """In the order of the file, under dotted names. What a function defines inside itself is part of that function."""
    code = "\n" + code_only(text).expandtabs()
    lines = code.split("\n")
    newlines = list(accumulate(len(line) + 1 for line in lines))
    classes: list[Definition] = []
    position = 0
    while header := _HEADER.search(code, position):
        indent, keyword, name = header.groups()
        line = bisect_right(newlines, header.end())
        dedent = _dedent(len(indent)).search(code, header.end())
        stop = dedent.start() if dedent else len(code)
        end = bisect_right(newlines, stop)
        while not lines[end].strip():
            end -= 1
        classes = [outer for outer in classes if outer.end >= line]
        found = Definition(
            name=f"{classes[-1].name}.{name}" if classes else name,
            is_class=keyword == "class",
            start=_first_decorator(lines, line, indent),
            line=line,
            signature_end=_signature_end(lines, line, end),
            end=end,
        )
        yield found
        if found.is_class:
            classes.append(found)
        position = header.end() if found.is_class else stop


def code_only(text: str) -> str:
    """The same lines without comments, and with a `~` where each string ends."""
    return _STRING_OR_COMMENT.sub(_blank, text)


def without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else match[0], text)


def _blank(match: re.Match[str]) -> str:
    token = match[0]
    return "" if token[0] == "#" else "\n" * token.count("\n") + "~"


@cache
def _dedent(indent: int) -> re.Pattern[str]:
    """The next statement that is indented no further than this. A closing bracket or string continues the last one."""
    return re.compile(rf"\n {{0,{indent}}}[^\s)\]}}~]")


def _first_decorator(lines: list[str], line: int, indent: str) -> int:
    first = line
    for number in range(line - 1, max(line - _MAX_DECORATOR_LINES, 0), -1):
        if lines[number].startswith(indent + "@"):
            first = number
        elif lines[number].strip() and not lines[number].startswith((indent + " ", indent + ")", "~")):
            break
    return first


def _signature_end(lines: list[str], line: int, end: int) -> int:
    depth = 0
    for number in range(line, min(end, line + _MAX_SIGNATURE_LINES) + 1):
        depth += lines[number].count("(") - lines[number].count(")")
        if depth <= 0:
            return number
    return line
