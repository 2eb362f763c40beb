"""The classes and functions of a Python file, found by indentation: Python 2 and broken files have them too."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_STRING_OR_COMMENT = re.compile(
    r"""\#[^\n]*|\\.
    |"{3}(?:[^"\\]++|\\.|"(?!""))*+"{3}|'{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}
    |"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?""",
    re.VERBOSE | re.DOTALL,
)
_TRIPLE_QUOTE = re.compile("\"\"\"|'''")
_TRIPLE_DOUBLE_QUOTE = re.compile('"""')
_HEADER = re.compile(r"\n( *+)(?:async +)?(def|class) +(\w{1,200})")
_MAX_DECORATOR_LINES = 40


class Definition(NamedTuple):
    """Lines count from 1. `start` takes in the decorators, and `line` holds the `def` or `class`."""

    name: str
    is_class: bool
    start: int
    line: int
    end: int


def definitions(text: str) -> Iterator[Definition]:
    """In the order of the file, under dotted names. What a function defines inside itself is part of that function."""
    code = "\n" + _without_long_strings(text.expandtabs() if "\t" in text else text)
    lines = code.split("\n")
    classes: list[Definition] = []
    position = line = 0
    while header := _HEADER.search(code, position):
        indent, keyword, name = header.groups()
        line += code.count("\n", position, header.end())
        dedent = _dedent(len(indent)).search(code, header.end())
        stop = dedent.start() if dedent else len(code)
        last = line + code.count("\n", header.end(), stop)
        classes = [outer for outer in classes if outer.end >= line]
        found = Definition(
            name=f"{classes[-1].name}.{name}" if classes else name,
            is_class=keyword == "class",
            start=_first_decorator(lines, line, indent),
            line=line,
            end=_last_of_body(lines, last, indent),
        )
        yield found
        if found.is_class:
            classes.append(found)
            position = header.end()
        else:
            position, line = stop, last


def code_only(text: str) -> str:
    """The same lines without comments, and with a `~` where each string ends."""
    return _STRING_OR_COMMENT.sub(lambda token: _blank(token[0]), text)


def without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda token: "" if token[0][0] == "#" else token[0], text)


def _without_long_strings(text: str) -> str:
    """As `code_only`, but only around triple quotes. That is enough to trust the indentation, and far quicker."""
    kept, position = [], 0
    opening = _TRIPLE_QUOTE if "'''" in text else _TRIPLE_DOUBLE_QUOTE  # one literal is the quicker to find
    while quote := opening.search(text, position):
        line_start = max(text.rfind("\n", position, quote.start()), position)
        token = next(token for token in _STRING_OR_COMMENT.finditer(text, line_start) if token.end() > quote.start())
        kept += [text[position : token.start()], _blank(token[0])]
        position = token.end()
    return "".join([*kept, text[position:]])


def _blank(token: str) -> str:
    return "" if token[0] == "#" else "\n" * token.count("\n") + "~"


@cache
def _dedent(indent: int) -> re.Pattern[str]:
    """The next statement that is indented no further than this. A closing bracket or string continues the last one."""
    return re.compile(rf"\n {{0,{indent}}}+[^\s#)\]}}~]")


def _first_decorator(lines: list[str], line: int, indent: str) -> int:
    first = line
    if not lines[line - 1].strip():
        return first
    for number in range(line - 1, max(line - _MAX_DECORATOR_LINES, 0), -1):
        if lines[number].startswith(indent + "@"):
            first = number
        elif lines[number].strip() and not lines[number].startswith((indent + " ", indent + ")", "~")):
            break
    return first


def _last_of_body(lines: list[str], last: int, indent: str) -> int:
    """Blank lines, and comments outside the body's indentation, belong to what follows."""
    while not (line := lines[last]).strip() or (line.lstrip()[0] == "#" and not line.startswith(indent + " ")):
        last -= 1
    return last
