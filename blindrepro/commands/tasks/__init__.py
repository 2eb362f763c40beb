"""blindrepro tasks"""

import typer

from blindrepro.commands.tasks import browse, check, export, new

app = typer.Typer(no_args_is_help=True, help="List, check, export and write tasks.")
app.command("list")(browse.list_tasks)
app.command()(browse.show)
app.command()(check.check)
app.command()(export.export)
app.command()(new.new)
app.command()(browse.schema)
