"""blindrepro replay"""

from typing import Annotated

import typer

from blindrepro import options, terminal
from blindrepro.terminal import explained
from blindrepro.trial_view import show_verdict


def replay(
    trial: options.TrialFolder,
    task: Annotated[str | None, typer.Option(help="Where the task is now, if it has moved.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Draw a new order and new ids.")] = False,
    sandbox: options.SandboxName = None,
    as_json: options.Json = False,
) -> None:
    """Run a trial's stored program again, and say whether its verdict still holds.

    Exit status: 0 it holds, 1 it does not, 2 wrong call, 3 any other error.
    """
    from evals import rejudging

    with explained():
        found = rejudging.replay(trial, task=task, sandbox=sandbox, fresh=fresh, progress=terminal.progress)
    if as_json:
        terminal.print_json(found)
    else:
        show_verdict(found.replayed)
        terminal.say(
            "\nThe verdict holds." if found.holds else f"\nThe verdict does NOT hold: {'; '.join(found.differences)}."
        )
    raise typer.Exit(0 if found.holds else 1)
