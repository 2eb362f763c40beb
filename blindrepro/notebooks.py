"""A notebook's cells, as its JSON holds them."""

import json
from typing import Any

from blindrepro.surrogates import without_surrogates

_NEW_NAMES = {"input": "source", "prompt_number": "execution_count"}
"""Of the fields of the third format, which kept its cells in worksheets."""


def cells_of(notebook: str) -> list[dict[str, Any]]:
    """With today's names for their fields. None of a file that is no notebook."""
    try:
        cells = stored_cells(json.loads(notebook.removeprefix("\ufeff")))
        return [{_NEW_NAMES.get(name, name): value for name, value in dict(cell).items()} for cell in cells]
    except (ValueError, LookupError, TypeError, RecursionError):
        return []


def stored_cells(document: Any) -> list[Any]:
    """Raises LookupError or TypeError if it is no notebook."""
    return [
        cell for sheet in ([document] if "cells" in document else document["worksheets"]) for cell in sheet["cells"]
    ]


def joined(source: object) -> str:
    """A notebook keeps a text whole, or as a list of lines."""
    return "".join(map(str, source)) if isinstance(source, list) else str(source or "")


def as_text(notebook: str) -> str:
    """Each cell under its number, with the text of its stored outputs. Empty for a file that is no notebook."""
    parts = []
    for number, cell in enumerate(cells_of(notebook), 1):
        parts += [f"# %% cell {number} ({cell.get('cell_type')})", joined(cell.get("source"))]
        outputs = cell.get("outputs")
        if isinstance(outputs, list) and (printed := "\n".join(filter(None, map(_text_of_output, outputs)))):
            parts += ["# %% output", printed]
    return without_surrogates("\n".join(parts))


def _text_of_output(output: object) -> str:
    match output:
        case {"text": text} | {"data": {"text/plain": text}}:
            return joined(text).rstrip("\n")
    return ""
