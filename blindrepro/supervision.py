"""--interactive: a person at the terminal approves, advises or stops."""

import sys

import typer

from blindrepro.terminal import styled


class Person:
    """Questions go to standard error, so that --json keeps standard output to itself."""

    def after(self, role: str) -> bool | str:
        answer = _ask(
            f"The {role} has finished. Enter goes on, `stop` judges what there is, and other text is feedback: "
        )
        return {"": True, "y": True, "yes": True, "stop": False}.get(answer.lower(), answer[:2000])

    def allows(self, command: str) -> bool:
        typer.echo("".join(f"  $ {line}\n" for line in styled(command).split("\n")), err=True, nl=False)
        return _ask("Run this in the sandbox? [Y/n] ").lower() in ("", "y", "yes")


def _ask(question: str) -> str:
    """With nobody to answer, the trial is left to be resumed: silence is not approval."""
    typer.echo(styled(question, bold=True), err=True, nl=False)
    if not (line := sys.stdin.buffer.readline()):
        raise KeyboardInterrupt
    return line.decode(errors="replace").strip()
