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
        source = python_source.without_comments("\n".join(lines[found.line - 1 : found.signature_end]))
        signature = " ".join(map(str.strip, source.split("\n"))).replace("( ", "(").replace(", )", ")")
        yield found.line, "  " * found.name.count(".") + signature.removesuffix(":")
