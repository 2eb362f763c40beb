"""Running a trial in front of a person or a front end, and exiting with its verdict."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import typer

from agent.events import Listener, Notice
from blindrepro import terminal
from blindrepro.narration import narrate
from blindrepro.verdict_view import show_result
from evals.records import SPEC
from exec.sandbox import Progress

if TYPE_CHECKING:
    from evals.result import Result


def watch(
    play: Callable[[Listener, Progress], "Result"], folder: Path, *, as_json: bool, events: bool = False
) -> NoReturn:
    """With `events`, standard output is the events as JSON lines, and then the verdict's object."""
    listener: Listener = terminal.print_json if events else narrate
    progress: Progress = (lambda line: listener(Notice(text=line))) if events else terminal.progress
    try:
        result = play(listener, progress)
    except KeyboardInterrupt:
        if (folder / SPEC).exists():
            terminal.progress(f"\ninterrupted; go on with: blindrepro resume {shlex.quote(str(folder))}")
        raise
    show_result(result, folder, as_json or events)
    raise typer.Exit(result.verdict.exit_code)
