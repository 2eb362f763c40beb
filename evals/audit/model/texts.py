"""A repository's files as text. A notebook is shown as a script, which can be read and edited by the line."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from blindrepro.notebooks import cells_of, joined, stored_cells

MOST_BYTES = 1 << 20
MOST_NOTEBOOK_BYTES = 64 << 20
NOTEBOOK = ".ipynb"
_CELL = re.compile(r"^# %% cell (\d+)\n", re.MULTILINE)


def texts_of(files: Mapping[str, Path]) -> dict[str, str]:
    """Those that are text, and small enough to have been written by hand. Line ends are kept."""
    texts = {}
    for name, file in sorted(files.items()):
        most = MOST_NOTEBOOK_BYTES if name.endswith(NOTEBOOK) else MOST_BYTES
        if file.is_file() and not file.is_symlink() and file.stat().st_size <= most:
            content = file.read_bytes()
            if b"\0" not in content:
                texts[name] = content.decode(errors="replace")
    return texts


def lines_of(text: str) -> list[str]:
    """With their ends. Only a line feed ends one, as for git."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def as_script(notebook: str) -> str:
    """Its code cells, numbered among all cells, as the recorder numbers them."""
    cells = enumerate(cells_of(notebook), 1)
    code = {number: joined(cell.get("source")) for number, cell in cells if cell.get("cell_type") == "code"}
    return "".join(f"# %% cell {number}\n{source}\n" for number, source in code.items())


def cells_in(script: str) -> dict[int, str]:
    parts = _CELL.split(script)
    return {int(number): source.removesuffix("\n") for number, source in zip(parts[1::2], parts[2::2], strict=True)}


def line_in(script: str, cell: int, line: int) -> int:
    """The script's number for a line of a cell."""
    return script.partition(f"# %% cell {cell}\n")[0].count("\n") + 1 + line


def with_script(notebook: str, script: str) -> str:
    """The notebook with the script's code. It keeps its indentation, so that a diff shows only the change."""
    document = json.loads(notebook.removeprefix("\ufeff"))
    for number, source in cells_in(script).items():
        cell = stored_cells(document)[number - 1]
        field = "input" if "input" in cell else "source"
        if source != joined(cell.get(field)):
            cell[field] = lines_of(source)
    indent = re.match(r"\W*?\n( +)", notebook)
    text = json.dumps(document, indent=indent[1] if indent else None, ensure_ascii=False)
    return text + "\n" * notebook.endswith("\n")
