"""blindrepro cache"""

from typing import Annotated

import typer

from blindrepro import options, terminal
from blindrepro.terminal import explained
from exec.cache import cache_root
from tasks import cache_contents
from tasks.cache_contents import CacheKind

app = typer.Typer(invoke_without_command=True)


@app.callback()
def show(context: typer.Context, as_json: options.Json = False) -> None:
    """Show the cache's size by kind, or clear it."""
    if context.invoked_subcommand:
        return
    with explained():
        kinds = cache_contents.usage()
    total = sum(kind.bytes for kind in kinds)
    if as_json:
        terminal.print_json({"format": 1, "folder": str(cache_root()), "bytes": total, "kinds": kinds})
        return
    terminal.say(str(cache_root()))
    rows = [[kind.kind, str(kind.entries), _size(kind.bytes)] for kind in kinds]
    terminal.table([["kind", "entries", "size"], *rows, ["total", "", _size(total)]])


@app.command()
def clear(kind: Annotated[CacheKind | None, typer.Argument(help="By default, every kind.")] = None) -> None:
    """Delete cached entries; they are built again when needed. Do not do this while a trial is running."""
    kinds = [kind] if kind else list(CacheKind)
    with explained():
        size = sum(part.bytes for part in cache_contents.usage(kinds))
        cache_contents.clear(kinds)
    terminal.say(f"Deleted {_size(size)} from {cache_root()}")


def _size(size: int) -> str:
    return f"{size / 2**20:,.1f} MiB"
