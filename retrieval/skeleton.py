"""A file at a glance: its classes and signatures, or its headings, each with its line."""

from collections.abc import Iterator

from retrieval import notebooks, python_source, sections
from retrieval.chunks import PYTHON
from retrieval.files import suffix

MAX_WIDTH = 400


def skeleton(path: str, text: str) -> str:
    """One `line: entry` to a row, indented by depth. It is empty for a file with no such structure."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if suffix(path) == "ipynb":
        entries = [
            (cell.numbers[line - 1], entry)
            for cell in notebooks.cells(text)
            for line, entry in _entries("py" if cell.is_code else "md", cell.lines)
        ]
    else:
        entries = list(_entries(suffix(path), text.split("\n")))
    return "\n".join(f"{line}: {entry[:MAX_WIDTH]}{'...' * (len(entry) > MAX_WIDTH)}" for line, entry in entries)


def _entries(kind: str, lines: list[str]) -> Iterator[tuple[int, str]]:
    if kind not in PYTHON:
        for heading in sections.headings(kind, lines):
            yield heading.line, "  " * (heading.level - 1) + heading.title
        return
    for found in python_source.definitions("\n".join(lines)):
        yield found.line, "  " * found.name.count(".") + _signature(lines[found.line - 1 : found.end])


def _signature(definition: list[str]) -> str:
    """The lines up to the one that closes the parameters, as one line."""
    taken, depth = [], 0
    for line in definition:
        taken.append(python_source.without_comments(line).strip())
        code = python_source.code_only(line)
        depth += code.count("(") + code.count("[") - code.count(")") - code.count("]")
        if depth <= 0:
            break
    return " ".join(filter(None, taken)).replace("( ", "(").replace(", )", ")").replace(" )", ")").removesuffix(":")
