"""blindrepro search"""

from pathlib import Path
from typing import Annotated

import typer

from blindrepro import options, terminal
from blindrepro.terminal import explained

PREVIEW_LINES = 6


def search(
    folder: Annotated[Path, typer.Argument(metavar="DIR", exists=True, file_okay=False)],
    query: str,
    limit: Annotated[int, typer.Option("--limit", "-k", min=1, max=1000, help="How many hits.")] = 5,
    definition: Annotated[bool, typer.Option("--definition", help="Where this name is defined.")] = False,
    callers: Annotated[bool, typer.Option("--callers", help="Where this name is called.")] = False,
    meaning: Annotated[bool, typer.Option("--meaning", help="Search by meaning as well as by words.")] = False,
    as_json: options.Json = False,
) -> None:
    """Search a folder of code as the agent does. Needs no model."""
    from exec.cache import cache_root
    from retrieval.index import Index

    if definition and callers:
        raise typer.BadParameter("give --definition or --callers, not both")
    with explained():
        index = Index.open({"": folder}, cache_root() / "indexes", embeddings=meaning)
        hits = (
            index.definitions(query)[:limit]
            if definition
            else (index.callers if callers else index.search)(query, limit)
        )
    if as_json:
        terminal.print_json(hits)
        return
    for hit in hits:
        typer.echo(
            terminal.styled(f"{hit.path}:{hit.start}-{hit.end}", "cyan")
            + terminal.styled(f" {hit.symbol or ''}", bold=True)
        )
        terminal.say("".join(f"    {line[:140]}\n" for line in hit.text.splitlines()[:PREVIEW_LINES]))
    if not hits:
        terminal.progress("no match")
