"""blindrepro tasks export"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from blindrepro import options, terminal
from blindrepro.faults import explained


def export(
    task: options.TaskName,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    sandbox: options.SandboxName = None,
) -> None:
    """Write a task's public half, with its own ids: TASK.md, inputs, assets and requirements."""
    from tasks import export
    from tasks.preparation import Prepared
    from tasks.task import load_task

    with explained():
        warnings = export.export(Prepared(load_task(task), sandbox, terminal.progress), folder)
    for warning in warnings:
        typer.echo(terminal.styled("warning: ", "yellow", bold=True) + terminal.styled(warning), err=True)
    command = shlex.join(["blindrepro", "verify", task, str(folder / "predictions.jsonl")])
    terminal.say(f"Wrote {folder}. To judge predictions made from it:\n  {command}")
