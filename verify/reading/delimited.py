"""CSV and TSV, as programs and spreadsheets save them."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TextIO

from verify.reading.batch import BATCH_ROWS, MAX_BYTES, Batch, check_line_count, find_column, fold, malformed
from verify.wording import count

DELIMITERS = "\t;,|"
TOP_ROWS = 50
"""The header is looked for among this many rows."""

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True
    spaced: bool = False

    def rows(self, text: TextIO, *, strict: bool = True) -> Iterator[Row]:
        """The rows that are not blank, each with the line that it starts on."""
        text.seek(0)
        reader = csv.reader(
            text,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )
        line = 1
        try:
            for cells in reader:
                if "".join(cells).strip():
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise BadQuotes(line) from error


class BadQuotes(Exception):
    """The argument is the line."""


def batches(text: TextIO, wanted: Sequence[str]) -> Iterator[Batch]:
    csv.field_size_limit(MAX_BYTES)
    check_line_count(text, spare=TOP_ROWS)
    try:
        dialect = _dialect(text, wanted)
        if top := list(islice(dialect.rows(text), TOP_ROWS)):
            yield from _below_header(text, dialect, _header(top, wanted), wanted)
    except BadQuotes as fault:
        raise malformed(
            f"Line {fault} has a quote that is not closed, or text after a closing quote. "
            "The file may be cut off. Inside a quoted cell, write each quote twice."
        ) from None


def _below_header(text: TextIO, dialect: Dialect, header_row: Row, wanted: Sequence[str]) -> Iterator[Batch]:
    start, header = header_row
    width = _width(header)
    places = [find_column(header, name, f"The header (line {start})") for name in wanted]
    names = [name.strip() for name in header if name.strip()]
    # Files joined end to end repeat their header.
    rows = (row for row in dialect.rows(text) if row[0] > start and (row[1] != header or width == 1))
    while chunk := list(islice(rows, BATCH_ROWS)):
        for line, cells in chunk:
            if len(cells) != width and (len(cells) < width or _width(cells) > len(header)):
                advice = "It may be cut off." if len(cells) < width else f"Quote cells that hold {dialect.delimiter!r}."
                raise malformed(f"Line {line} has {count(len(cells), 'cell')}, but the header has {width}. {advice}")
        columns = [[cells[place] for _, cells in chunk] for place in places]
        yield Batch(names, columns, "line", [line for line, _ in chunk], dialect.delimiter)


def _dialect(text: TextIO, wanted: Sequence[str]) -> Dialect:
    tops = {mark: list(islice(Dialect(mark).rows(text, strict=False), TOP_ROWS)) for mark in DELIMITERS}

    def fit(mark: str) -> tuple[int, int, bool]:
        named = max((_named(cells, wanted) for _, cells in tops[mark]), default=0)
        widths = Counter(len(cells) for _, cells in tops[mark] if len(cells) > 1)
        return named, max(widths.values(), default=0), not widths and mark == ","

    mark = max(DELIMITERS, key=fit)
    dialect = Dialect(mark)
    if tops[mark]:
        _, header = _header(tops[mark], wanted)
        dialect = replace(dialect, spaced=len(header) > 1 and all(cell.startswith(" ") for cell in header[1:]))
    return replace(dialect, quoted=mark != "\t" or _quotes_enclose_cells(text, dialect))


def _quotes_enclose_cells(text: TextIO, dialect: Dialect) -> bool:
    """Many TSV files, GLUE's among them, never quote: a quote in them is text, and must not swallow the next rows."""
    with suppress(BadQuotes):
        return not any("\t" in cell and "\n" in cell for _, cells in dialect.rows(text) for cell in cells)
    return False


def _header(top: list[Row], wanted: Sequence[str]) -> Row:
    """The first row with most of the wanted names. Failing that, the first that is as wide as rows usually are."""
    best = max(top, key=lambda row: _named(row[1], wanted))
    if _named(best[1], wanted):
        return best
    widths = Counter(_width(cells) for _, cells in top)
    usual = max(widths, key=lambda width: (widths[width], width))
    return next(row for row in top if _width(row[1]) >= usual)


def _named(cells: list[str], wanted: Sequence[str]) -> int:
    return len({fold(name) for name in wanted}.intersection(map(fold, cells)))


def _width(cells: list[str]) -> int:
    """Empty cells at the end do not count: spreadsheets pad rows with them."""
    return max((at + 1 for at, cell in enumerate(cells) if cell.strip()), default=0)
