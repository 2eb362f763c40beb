"""blindrepro tasks list, show and schema"""

from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from blindrepro import options, terminal
from blindrepro.faults import explained

if TYPE_CHECKING:
    from tasks.task import Task


def list_tasks(as_json: options.Json = False) -> None:
    """List the catalog, without the claims."""
    from tasks.task import catalog_names, load_task

    with explained():
        entries = [_entry(load_task(name)) for name in catalog_names()]
    if as_json:
        terminal.print_json(entries)
        return
    columns = ["name", "domain", "difficulty", "seconds", "metric", "summary"]
    terminal.table([columns, *([_cell(entry.get(column, "-")) for column in columns] for entry in entries)])


def show(
    task: options.TaskName,
    claim: Annotated[bool, typer.Option("--claim", help="Also show the claimed number and its source.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show a task's statement and what a program gets. The claim stays hidden unless asked for."""
    from tasks.task import load_task
    from verify.rules import phrase

    with explained():
        loaded = load_task(task)
    manifest, published = loaded.manifest, loaded.manifest.claim
    facts = _entry(loaded) | {
        "inputs": manifest.samples.inputs,
        "prediction": manifest.prediction,
        "assets": [name for name, asset in manifest.assets.items() if not asset.sealed],
        "limits": {"seconds": loaded.limits.seconds, "memory_mb": loaded.limits.memory_mb},
        "reference": loaded.reference is not None,
    }
    if as_json:
        terminal.print_json(
            {"format": 1, **facts, "statement": manifest.statement} | ({"claim": published} if claim else {})
        )
        return
    facts |= {
        "prediction": phrase(manifest.prediction, 12),
        "limits": f"{loaded.limits.seconds:g} seconds, {loaded.limits.memory_mb} MB",
        "reference": "yes" if loaded.reference else "none, so the agreement gate does not run",
        "claim": f"{published.value:.12g} ± {published.tolerance:.12g}" if claim else "hidden; --claim shows it",
        "source": published.source if claim else "",
    }
    terminal.say("\n".join(f"{key:<11} {_cell(value)}" for key, value in facts.items() if value))
    terminal.say(f"\n{manifest.statement.strip()}")


def schema() -> None:
    """Print the JSON Schema of task.yaml, for editors."""
    from tasks.schema import schema_text

    typer.echo(schema_text(), nl=False)


def _entry(task: "Task") -> dict[str, Any]:
    about = msgspec.to_builtins(task.manifest.about) or {}
    return {"name": task.name, **about, "metric": task.manifest.claim.metric, "packages": task.environment.packages}


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(value)
    return f"{value:g}" if isinstance(value, float) else " ".join(str(value).split())
