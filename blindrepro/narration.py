"""A running trial, a line for each thing that happens."""

import typer

from agent import events
from blindrepro.terminal import one_line, styled

_GIST = ("query", "path", "command", "kind", "target")


def narrate(event: events.Event) -> None:
    if line := _line(event):
        typer.echo(line, err=True)


def _line(event: events.Event) -> str:
    match event:
        case events.RoleStarted(role=role):
            return styled(role.capitalize(), "cyan", bold=True)
        case events.ToolUsed():
            gist = " ".join(str(event.arguments[name]) for name in _GIST if name in event.arguments)
            refused = styled(f"  refused: {one_line(event.output, 80)}", "yellow") if event.failed else ""
            return styled(f"  {one_line(f'{event.tool} {gist}')}") + refused
        case events.RoleEnded(note=dict() as note):
            return styled(f"  > {one_line(_gist_of(note))}", dim=True)
        case events.Executed():
            what = (
                "judged execution"
                if event.number is None
                else f"{'smoke run' if event.smoke else 'execution'} {event.number}"
            )
            outcome = styled(event.reason, "yellow") if event.reason else "contract met"
            return f"{styled('Clean room', 'blue', bold=True)} {what}: {outcome} ({event.seconds:.1f} s)"
        case events.Classified():
            return styled(f"  {one_line(f'{event.family}/{event.kind}: {event.summary}')}", "yellow")
        case events.CallFailed(error=error):
            return styled(f"  model call failed: {one_line(error)}", "yellow")
        case events.Notice(text=text):
            return styled(f"  {text}", "yellow" if event.warning else None, dim=not event.warning)
    return ""


def _gist_of(note: dict[str, object]) -> str:
    if "approved" in note:
        return "approved" if note["approved"] else "not approved"
    return ": ".join(str(note[name]) for name in ("verdict", "diagnosis", "plan", "summary", "order") if note.get(name))
