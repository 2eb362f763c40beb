"""blindrepro tasks check"""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from blindrepro import options, terminal
from blindrepro.faults import explained

if TYPE_CHECKING:
    from evals.checks.report import Report


def check(
    tasks: Annotated[
        list[str] | None, typer.Argument(metavar="[TASK]...", help="By default, the whole catalog.")
    ] = None,
    workers: Annotated[int, typer.Option("--workers", "-n", min=1, help="Tasks to check at once.")] = 1,
    without: Annotated[
        list[str] | None, typer.Option(metavar="PACKAGE", help="Skip the tasks that list this package.")
    ] = None,
    reuse: Annotated[
        bool, typer.Option("--reuse", help="Judge the stored predictions of unchanged programs; do not run them.")
    ] = False,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Also write the results as a page.")
    ] = None,
    sandbox: options.SandboxName = None,
    as_json: options.Json = False,
) -> None:
    """Show that honest programs pass, that traps and forgeries fail, and that nothing leaks.

    Exit status: 0 if no task failed, and 1 otherwise.
    """
    from evals.checks.catalog_page import catalog_page
    from evals.checks.checking import Checker
    from tasks.task import catalog_names

    if markdown and not markdown.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {markdown.parent}", param_hint="--markdown")
    checker = Checker(sandbox, reuse, without or (), terminal.progress)
    report = checker.check_all(list(dict.fromkeys(tasks or catalog_names())), workers)
    (terminal.print_json if as_json else _show)(report)
    if markdown:
        with explained():
            markdown.write_text(catalog_page(report), encoding="utf-8")
    raise typer.Exit(1 if report.totals.failed else 0)


def _show(report: "Report") -> None:
    from evals.checks.catalog_page import figures, summary

    header = ["task", "status", "claimed", "measured", "seconds", "honest", "traps: metric", "agreement"]
    terminal.table([header, *([task.task, task.status, *figures(task)] for task in report.tasks)])
    if notes := [f"{task.task}: {note}" for task in report.tasks for note in task.notes]:
        terminal.say("\n" + "\n".join(notes))
    if failures := [(task.task, failure) for task in report.tasks for failure in task.failures]:
        terminal.say()
        rows = [[task, failure.part, failure.name, failure.message.partition("\n")[0]] for task, failure in failures]
        terminal.table([["failed", "check", "what", "why"], *rows])
        for task, failure in failures:
            if details := failure.message.partition("\n")[2]:
                terminal.say(f"\n{task}, {failure.name}:\n{textwrap.indent(details, '  ')}")
    terminal.say("\n" + summary(report.totals))
    terminal.say(f"Executions: {report.totals.executions}, of which {report.totals.reused} were reused.")
