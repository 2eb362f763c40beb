"""blindrepro exec"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from blindrepro import options, terminal
from blindrepro.terminal import explained

MARK = ".blindrepro-workspace"


def execute(
    task: options.TaskName,
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...")],
    workspace: Annotated[
        Path | None, typer.Option(help="A folder that lasts between calls; new, or empty at first.")
    ] = None,
    sandbox: options.SandboxName = None,
    seed: options.Seed = 0,
) -> None:
    """Run a command as an agent would: sandboxed, with the task's inputs, assets and packages.

    The exit status is the command's, or 124 if a limit ended it.
    """
    from evals.records import BadFolder
    from exec.cache import scratch_directory
    from tasks.inputs import workspace_key
    from tasks.preparation import assemble
    from tasks.task import load_task

    with explained():
        room = assemble(load_task(task), sandbox, terminal.progress).public.room
        with scratch_directory() as scratch:
            directory = (workspace or scratch).resolve()
            directory.mkdir(parents=True, exist_ok=True)
            if not any(directory.iterdir()):
                room.inputs.write(room.inputs.draw(workspace_key(seed)), directory)
                (directory / MARK).touch()
            elif not (directory / MARK).exists():
                raise BadFolder(f"{workspace} holds other files, and its assets/ would be replaced; name a new folder")
            outcome = room.sandbox.run(replace(room.job(directory), command=command))
    typer.echo(terminal.styled(outcome.output), nl=False)
    if outcome.exit_code is None:
        terminal.progress(f"ended by the sandbox: {outcome.stop}")
    raise typer.Exit(124 if outcome.exit_code is None else outcome.exit_code)
