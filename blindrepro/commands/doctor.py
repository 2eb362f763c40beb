"""blindrepro doctor"""

import os

import typer

from blindrepro import options, terminal
from blindrepro.terminal import explained


def doctor(as_json: options.Json = False) -> None:
    """Try each sandbox with a real program, and say what to install.

    Exit status: 0 if at least one works, else 3.
    """
    from exec import backends, cache

    with explained():
        problems = {name: _problem(name) for name in backends.NAMES if name != "none"}
    default = next((name for name, problem in problems.items() if problem is None), None)
    model = os.environ.get("LLM_MODEL") or None
    if as_json:
        sandboxes = [{"name": name, "works": problem is None, "problem": problem} for name, problem in problems.items()]
        terminal.print_json(
            {"format": 1, "sandboxes": sandboxes, "default": default, "cache": str(cache.cache_root()), "model": model}
        )
    else:
        for name, problem in problems.items():
            state = (
                terminal.styled("unavailable", "yellow") + terminal.styled(f": {problem}")
                if problem
                else terminal.styled("works", "green")
            )
            typer.echo(f"{name:<11} {state}{' (the default)' if name == default else ''}")
        terminal.say(f"{'cache':<11} {cache.cache_root()}")
        terminal.say(f"{'model':<11} {model or 'LLM_MODEL is not set; demo, verify and run --program need none'}")
    raise typer.Exit(0 if default else 3)


def _problem(name: str) -> str | None:
    from exec import backends
    from exec.cache import scratch_directory
    from exec.errors import SandboxError
    from exec.sandbox import EnvironmentSpec, Job

    try:
        sandbox = backends.choose(name)
        environment = sandbox.environment(EnvironmentSpec(), terminal.progress)
        with scratch_directory() as directory:
            outcome = sandbox.run(Job(("python", "-c", "open('written', 'w')"), directory, environment))
            return None if (directory / "written").exists() else f"it starts, but Python fails in it: {outcome.output}"
    except SandboxError as error:
        return str(error)
