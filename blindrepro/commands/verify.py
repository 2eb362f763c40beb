"""blindrepro verify"""

from pathlib import Path
from typing import Annotated

import typer

from blindrepro import options, terminal
from blindrepro.terminal import as_verdict, explained
from blindrepro.trial_view import show_verdict
from verify.verdict import Evidence


def verify(
    task: options.TaskName,
    file: Annotated[Path, typer.Argument(help="JSONL, JSON, CSV, TSV or Parquet, with an id and a prediction.")],
    metric_only: Annotated[bool, typer.Option("--metric-only", help="Skip the reference run and its gate.")] = False,
    sandbox: options.SandboxName = None,
    as_json: options.Json = False,
) -> None:
    """Judge a predictions file that is keyed by the task's own ids.

    Exit status: 0 verified, 1 rejected, 2 wrong call or invalid task, 3 any other error.
    """
    from evals.rejudging import verify_file
    from tasks.task import load_task

    with explained(as_verdict(task, Evidence.FILE) if as_json else None):
        verdict = verify_file(load_task(task), file, sandbox, terminal.progress, metric_only=metric_only)
    (terminal.print_json if as_json else show_verdict)(verdict)
    raise typer.Exit(verdict.exit_code)
