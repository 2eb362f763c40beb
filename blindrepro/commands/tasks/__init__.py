"""blindrepro tasks"""

import typer

from blindrepro.commands.tasks import check

app = typer.Typer(no_args_is_help=True, help="List, check, export and write tasks.")
app.command()(check.check)


@app.callback()
def _group() -> None:
    pass
