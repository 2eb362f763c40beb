"""Writing to the terminal. Colour is dropped when piped or under NO_COLOR, and text from elsewhere stays text."""

import os

import msgspec
import typer

from evals.report.escaping import printable


def styled(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """A model or a program could otherwise move the cursor, and paint a verdict of its own."""
    plain = printable(text)
    if os.environ.get("NO_COLOR") or not (colour or bold or dim):
        return plain
    return typer.style(plain, fg=colour, bold=bold or None, dim=dim or None)


def say(text: str = "") -> None:
    typer.echo(styled(text))


def progress(line: str) -> None:
    typer.echo(styled(line, dim=True), err=True)


def print_json(value: object) -> None:
    typer.echo(msgspec.json.encode(value).decode())


def one_line(text: str, most: int = 110) -> str:
    line = " ".join(text[: most * 8].split())
    return line if len(line) <= most else line[: most - 3] + "..."


def table(rows: list[list[str]]) -> None:
    """The first row is the header."""
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    for number, row in enumerate(rows):
        typer.echo(styled("  ".join(map(str.ljust, row, widths)).rstrip(), bold=number == 0))
