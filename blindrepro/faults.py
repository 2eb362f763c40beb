"""From a known fault to one message and its exit status."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from agent.settings import BadSettings
from blindrepro import terminal
from evals.records import BadFolder
from exec.sandbox import SandboxError
from retrieval.unavailable import SearchUnavailable
from tasks.errors import InvalidTask, PreparationError
from verify.verdict import BrokenTask, Evidence, Status, Verdict

WRONG_CALL = (BadSettings, BadFolder, InvalidTask, BrokenTask)
OTHER_FAULT = (PreparationError, SandboxError, SearchUnavailable, OSError)


@contextmanager
def explained(also: Callable[[str], None] | None = None) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (*WRONG_CALL, *OTHER_FAULT) as error:
        if also:
            also(str(error))
        typer.echo(terminal.styled("error: ", "red", bold=True) + terminal.styled(str(error)), err=True)
        raise typer.Exit(2 if isinstance(error, WRONG_CALL) else 3) from error


def as_verdict(task: str, evidence: Evidence) -> Callable[[str], None]:
    """Under --json, a fault too is one JSON object."""
    name = terminal.styled(task)
    return lambda message: terminal.print_json(
        Verdict(task=name, status=Status.ERROR, message=terminal.styled(message), evidence=evidence)
    )
