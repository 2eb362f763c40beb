"""An audit's concerns: as records, and gathered for a page."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from blindrepro.evals.audit.records import Audit, CodeLine, Concern
from blindrepro.notebooks import cells_of, joined
from blindrepro.verify.concerns import Kind, find_concerns
from blindrepro.verify.scores import Found, Score, Site

LONGEST_LINE = 200
NONE_SEEN = "No concern seen."
UNSEEN = (
    "What cannot be seen: how the data was prepared before the run, choices made in earlier runs, columns that give "
    "the answer away, related rows on both sides of a split, and most of what happens to rows outside scikit-learn "
    "and pandas."
)


@dataclass(frozen=True)
class Gathered:
    """The concerns that have one cause, told by the first."""

    first: Concern
    rows: list[int]
    """Their scores' rows in the table of results, from 1."""


def gathered(concerns: Sequence[Concern]) -> list[Gathered]:
    """The gravest first."""
    causes: dict[tuple[str, tuple[CodeLine, ...]], Gathered] = {}
    for concern in concerns:
        cause = causes.setdefault((concern.kind, concern.lines), Gathered(concern, []))
        if concern.result is not None:
            cause.rows.append(concern.result + 1)
    return [cause for kind in Kind for cause in causes.values() if cause.first.kind == kind]


def were_looked_for(audit: Audit) -> bool:
    return audit.repository is not None and any(result.pairs for result in audit.results)


def concerns_of(claimed: Sequence[Score], found: Found, files: Path) -> list[Concern]:
    """The claimed scores are in the order of the audit's results."""
    text_at = cache(lambda site: _text_at(site, files))
    concerns = []
    for at, (score, all_seen) in enumerate(zip(claimed, find_concerns(claimed, found), strict=True)):
        for seen in all_seen:
            lines = tuple(CodeLine(site=str(site), text=text_at(site)) for site in seen.lines)
            site = str(score.printed.site)
            concerns.append(Concern(kind=seen.kind.value, site=site, message=seen.message, result=at, lines=lines))
    return concerns


def _text_at(site: Site, files: Path) -> str:
    """The recording names the file, so nothing outside the repository is read."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        path = (files / site.file).resolve()
        if path.is_relative_to(files.resolve()) and path.is_file():
            text = path.read_text("utf-8-sig", errors="replace")
            if site.cell is not None:
                text = joined(cells_of(text)[site.cell - 1]["source"])
            return text.split("\n")[site.line - 1].strip()[:LONGEST_LINE]
    return ""
