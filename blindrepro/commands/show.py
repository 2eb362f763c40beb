"""blindrepro show"""

import textwrap
from typing import Annotated

import msgspec
import typer

from agent.clipping import clip
from blindrepro import options
from blindrepro.terminal import explained, styled
from blindrepro.trial_view import heading, show_result
from evals.transcript import EntryKind, entries_in


def show(
    trial: options.TrialFolder,
    full: Annotated[bool, typer.Option("--full", help="Include the prompts, and shorten nothing.")] = False,
) -> None:
    """Print a trial's transcript: roles, tool calls, patches, executions and the verdict."""
    from evals.records import EVENTS, RESULT, SPEC, BadFolder, read_record
    from evals.trial_records import Result, TrialSpec

    with explained():
        spec = read_record(trial / SPEC, TrialSpec)
        result = read_record(trial / RESULT, Result) if (trial / RESULT).exists() else None
        try:
            entries = entries_in(trial)
        except msgspec.DecodeError as error:
            raise BadFolder(f"{trial / EVENTS} is damaged: {error}") from error
    typer.echo(
        styled(f"{spec.task}: {spec.pipeline}, seed {spec.seed}{', SCRIPTED' if spec.scripted else ''}", bold=True)
    )
    for entry in entries:
        typer.echo(f"\n{heading(entry)}" if entry.kind in (EntryKind.ROLE, EntryKind.RUN) else heading(entry))
        body = entry.body.rstrip()
        if body and (full or entry.kind is not EntryKind.ROLE):
            typer.echo(styled(textwrap.indent(body if full else clip(body, 1500), "    | ", lambda line: True)))
    if result:
        show_result(result, trial, as_json=False)
    else:
        typer.echo("\nThis trial has not ended; `blindrepro resume` goes on with it.")
