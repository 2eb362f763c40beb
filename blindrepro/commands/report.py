"""blindrepro report"""

from pathlib import Path
from typing import Annotated

import typer

from blindrepro import terminal
from blindrepro.terminal import explained
from evals.transcript import one_line


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Jobs, trials, or folders of either.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder to write in; by default the first DIR.")
    ] = None,
) -> None:
    """Compare conditions: write RESULTS.md, trials.csv and report.html."""
    from evals.report.writing import FILES, write_report

    output = output or folders[0]
    with explained():
        written = write_report(folders, output)
    for headline, detail in written.caveats:
        typer.echo(terminal.styled(f"{headline} {detail}", "yellow"))
    terminal.say(f"{written.summary}\n")
    rows = [written.rates.header, *written.rates.rows]
    terminal.table([[one_line(str(cell), 200) for cell in row[:4]] for row in rows])
    terminal.say()
    for name in FILES:
        terminal.say(str(output / name))
