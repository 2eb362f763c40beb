"""The report as Markdown, and as one page that loads nothing."""

import base64
import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import jinja2

from evals.report import formatting, plot
from evals.report.escaping import markdown_text, printable
from evals.report.frame import spending
from evals.report.grouping import Condition, GroupedTrial, TaskVersion
from evals.report.measures import GridCell, Group
from evals.report.tables import Bar, ReportTable
from evals.transcript import bound_for, transcript


@dataclass(frozen=True)
class Report:
    summary: str
    caveats: Sequence[tuple[str, str]]
    trials: Sequence[GroupedTrial]
    groups: Sequence[Group]
    grid: dict[TaskVersion, list[GridCell]]
    rates: ReportTable
    differences: ReportTable
    repeats: ReportTable
    costs: ReportTable
    claims: ReportTable
    failures: ReportTable
    repairs: ReportTable
    gaps: ReportTable


def as_markdown(report: Report) -> str:
    return _markdown().get_template("RESULTS.md.jinja").render(report=report)


def as_page(report: Report) -> str:
    script = (files(__package__) / "templates" / "page.js").read_text("utf-8")
    page = (
        _html()
        .get_template("page.html.jinja")
        .render(
            report=report,
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            plots=plot.plots(report.groups),
            frame=plot,
            figures=formatting,
            numbers={trial.found.folder: number for number, trial in enumerate(report.trials, 1)},
            bound=bound_for(len(report.trials)),
            transcript=transcript,
            spending=spending,
        )
    )
    return printable(page)


@functools.cache
def _markdown() -> jinja2.Environment:
    return _environment().overlay(finalize=lambda value: markdown_text(_text(value)))


@functools.cache
def _html() -> jinja2.Environment:
    environment = _environment().overlay(autoescape=True)
    environment.tests |= {"condition": lambda c: isinstance(c, Condition), "bar": lambda c: isinstance(c, Bar)}
    environment.filters["text"] = _text
    return environment


def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("evals.report"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def _text(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)
