"""blindrepro mcp"""

from pathlib import Path
from typing import Annotated

import typer

from blindrepro import options, terminal
from blindrepro.terminal import explained


def mcp(
    task: Annotated[list[str] | None, typer.Option(metavar="DIR", help="Serve this task beside the catalog.")] = None,
    root: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Let the toolbelt search and run this folder, read-only.")
    ] = None,
    package: Annotated[list[str] | None, typer.Option(metavar="PIN", help="Install this for the roots.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Where trials go; by default, in the user's data folder.")
    ] = None,
    label: Annotated[str | None, typer.Option(help="The agent's name in reports; by default, the client's.")] = None,
    scripted: Annotated[bool, typer.Option("--scripted", help="Mark the trials as played by a script.")] = False,
    sandbox: options.SandboxName = None,
    seed: options.Seed = 0,
    step_limit: Annotated[int | None, typer.Option(help="Allow a trial this many tool calls.")] = None,
    execution_limit: Annotated[int | None, typer.Option(help="Allow a trial this many uses of evaluate.")] = None,
    time_limit: options.TimeLimit = None,
    wait: Annotated[
        float,
        typer.Option(min=0.1, metavar="SECONDS", help="After this long, a call answers that it is still running."),
    ] = 25,
) -> None:
    """Serve trials and the toolbelt to an MCP client, on standard input and output.

    --task, --root and --package may be repeated.
    """
    import platformdirs

    from agent.settings import Budget
    from blindrepro.configuration import overridden
    from evals.servers.mcp_serving import serve
    from evals.servers.mcp_trials import McpOptions, McpServer
    from evals.servers.session import TrialOptions

    with explained():
        folder = (output or platformdirs.user_data_path("blindrepro") / "trials").expanduser().resolve()
        budget = overridden(Budget(), {"steps": step_limit, "executions": execution_limit, "seconds": time_limit})
        settings = McpOptions(
            TrialOptions(folder, budget, sandbox, seed), task or (), root or (), package or (), label, scripted
        )
        server = McpServer(settings, terminal.progress)
        terminal.progress(f"serving MCP on standard input and output; trials go to {folder}")
        serve(server, wait)
