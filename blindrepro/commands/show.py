"""blindrepro show"""

import json
import textwrap
from typing import Annotated

import msgspec
import typer

from agent import events
from agent.clipping import clip
from blindrepro import options
from blindrepro.terminal import explained, styled
from blindrepro.trial_view import show_result


def show(
    trial: options.TrialFolder,
    full: Annotated[bool, typer.Option("--full", help="Include the prompts, and shorten nothing.")] = False,
) -> None:
    """Print a trial's transcript: roles, tool calls, patches, executions and the verdict."""
    from evals.records import EVENTS, RESULT, SPEC, BadFolder, read_record
    from evals.result import Result
    from evals.spec import TrialSpec

    with explained():
        spec = read_record(trial / SPEC, TrialSpec)
        result = read_record(trial / RESULT, Result) if (trial / RESULT).exists() else None
        try:
            happened = events.read_events(trial / EVENTS)
        except msgspec.DecodeError as error:
            raise BadFolder(f"{trial / EVENTS} is damaged: {error}") from error
    typer.echo(
        styled(f"{spec.task}: {spec.pipeline}, seed {spec.seed}{', SCRIPTED' if spec.scripted else ''}", bold=True)
    )
    for event in happened:
        heading, body = _entry(event, full)
        if heading:
            typer.echo(heading)
        if body.strip():
            typer.echo(
                styled(textwrap.indent(body.rstrip() if full else clip(body.rstrip(), 1500), "    | ", lambda _: True))
            )
    if result:
        show_result(result, trial, as_json=False)
    else:
        typer.echo("\nThis trial has not ended; `blindrepro resume` goes on with it.")


def _entry(event: events.Event, full: bool) -> tuple[str, str]:
    """A heading, and the text that goes under it."""
    match event:
        case events.RoleStarted():
            return styled(
                f"\n{event.role.capitalize()}", "cyan", bold=True
            ), f"{event.system}\n\n{event.prompt}" if full else ""
        case events.Replied(text=text) if text.strip():
            return "  says", text
        case events.ToolUsed():
            shown = {
                name: value
                for name, value in event.arguments.items()
                if event.failed or name not in ("source", "old", "new")
            }
            call = f"  {event.tool} {json.dumps(shown, ensure_ascii=False) if shown else ''}".rstrip()
            return styled(
                call + (" (refused)" if event.failed else ""), "yellow" if event.failed else None, bold=True
            ), event.output
        case events.ProgramChanged(diff=diff):
            return "  program.py changes", diff
        case events.RoleEnded(note=dict() as note):
            return styled("  note", bold=True), msgspec.yaml.encode(
                {k: v for k, v in note.items() if v not in ([], "")}
            ).decode()
        case events.Executed():
            name = (
                "Judged execution"
                if event.number is None
                else f"{'Smoke run' if event.smoke else 'Execution'} {event.number}"
            )
            return styled(f"\n{name}", "blue", bold=True), f"{event.output.rstrip()}\n{event.message}".lstrip("\n")
        case events.Classified():
            return styled(f"  classified as {event.family}/{event.kind}", "yellow"), event.summary
        case events.CallFailed(error=error):
            return styled("  model call failed", "yellow"), error
        case events.Advised(text=text):
            return styled("  the supervisor advises", "magenta"), text
        case events.Notice(text=text) | events.Prompted(text=text):
            return "  notice", text
    return "", ""
