"""The command line."""

import gc
import os
import signal
import sys
import traceback
import warnings
from typing import Annotated

import typer

from blindrepro.commands import ablate, audit, demo, machine, results, run, tasks, tools, view
from blindrepro.dotenv_file import ReadsDotenv
from blindrepro.evals import VERSION

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo.demo)
app.command()(run.run)
app.command()(audit.audit)
app.command()(audit.diff)
app.command()(results.verify)
app.add_typer(tasks.app, name="tasks")
app.command()(ablate.ablate)
app.command()(results.report)
app.command()(view.view)
app.command()(results.show)
app.command()(results.replay)
app.command()(run.resume)
app.command()(tools.search)
app.command("exec")(tools.execute)
app.command()(tools.mcp)
app.add_typer(machine.cache_app, name="cache")
app.command()(machine.doctor)
for group in (app, tasks.app, machine.cache_app):
    for command in group.registered_commands:
        command.cls = ReadsDotenv


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"blindrepro {VERSION}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Can this agent, or this program, reproduce a published ML result without being told the answer?"""


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(50_000)  # imports and indexing make many objects that all stay
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own pool keeps tens of MB that it has freed
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small; a program's threads are set apart
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.simplefilter("ignore", SyntaxWarning)  # from checking the model's programs
    try:
        app(arguments, prog_name="blindrepro")
    except Exception:  # noqa: BLE001  Python would exit with 1, which here means `rejected`
        traceback.print_exc()
        print("error: this is a bug in blindrepro, and no verdict was reached", file=sys.stderr)
        sys.exit(3)
    finally:
        gc.freeze()  # spares a last collection of everything at exit
