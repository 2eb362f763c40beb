"""Runs a notebook from top to bottom in ipykernel's in-process kernel, which needs no socket."""

import io
import json
import logging
import os
import re
import sys
import traceback

from . import MYPY, events, places, printing, rewriting, syntax, wrapping

if MYPY:
    from typing import Any

INSTALL = r"(?m)^([ \t]*)(?:[!%].*?\b|)((?:pip3?|conda|mamba|apt|apt-get)[ \t]+(?:-\S+[ \t]+)*(?:un)?install\b.*)$"
TIMED = ("<timed exec>", "<timed eval>")


def run(path):
    # type: (str) -> int
    """The exit status: 1 if a cell failed."""
    with io.open(path, encoding="utf-8-sig") as file:
        stored = json.load(file)
    cells = [cell for sheet in ([stored] if "cells" in stored else stored["worksheets"]) for cell in sheet["cells"]]
    name = places.relative(path)
    os.chdir(os.path.dirname(os.path.abspath(path)))
    sys.path[0] = ""
    sys.argv[:] = ["ipykernel_launcher.py"]
    kernel = _Kernel()
    chosen = _cells_to_run([cell for cell in cells if cell["cell_type"] == "code"])
    failed = False
    for number, cell in enumerate(cells, 1):
        if any(cell is other for other in chosen):
            os.write(2, ("[cell %d of %d]\n" % (number, len(cells))).encode("ascii"))
            events.write("cell", cell=number)
            source = re.sub(INSTALL, r"\1pass", "".join(cell.get("source", cell.get("input", ""))))
            error = kernel.run("%s#%d" % (name, number), source)
            if error is not None and not _failed_before(cell, error):
                failed = True
                summary = traceback.format_exception_only(type(error), error)[-1].strip()
                events.write("failed", cell=number, error=summary[:2000], traceback=kernel.traceback[-8000:])
    events.once("finished", name)
    logging.getLogger("asyncio").disabled = True  # it would complain of the kernel's idle tasks
    return int(failed)


def _cells_to_run(cells):
    # type: (Any) -> Any
    """Those that the authors ran. Colab clears the counts, and a silent cell then looks as if it never ran."""
    counted = [cell for cell in cells if cell.get("execution_count") or cell.get("prompt_number")]
    shown = [at for at, cell in enumerate(cells) if cell.get("outputs")]
    if any(cells[at] not in counted for at in shown):
        return cells[: shown[-1] + 1]
    return counted or cells


def _failed_before(cell, error):
    # type: (Any, Any) -> bool
    """An error that the notebook has stored is part of its authors' run."""
    stored = [(output.get("ename"), output.get("evalue")) for output in cell.get("outputs", ())]
    return (type(error).__name__, wrapping.quietly(str, error)) in stored


class _Kernel(object):
    def __init__(self):
        # type: () -> None
        os.environ.setdefault("MPLBACKEND", "Agg")
        self.kernel = __import__("ipykernel.inprocess.ipkernel", fromlist=["InProcessKernel"]).InProcessKernel()
        self.cell = self.traceback = ""
        self.last_line = 0
        self.results = printing.Lines("result")
        shell = self.shell = self.kernel.shell
        shell.ast_transformers.append(self)
        shell._showtraceback = self.show_traceback
        shell.display_pub.publish = self.show
        shell.displayhook.write_format_data = self.show
        shell.displayhook.finish_displayhook = lambda: None
        shell.display_formatter.active_types = ["text/plain"]
        wrapping.wrap(shell.compile, "cache", after=self.name_cell)

    def run(self, cell, source):
        # type: (str, Any) -> Any
        """The error, if there was one."""
        self.cell, self.traceback = cell, ""
        places.names.update(dict.fromkeys(TIMED, cell))
        result = self.shell.run_cell(source, store_history=True)
        printing.finish_lines()
        sys.stdout.flush()
        return result.error_before_exec or result.error_in_exec

    def name_cell(self, state, args, kwargs, filename):
        # type: (Any, Any, Any, str) -> None
        places.names[filename] = self.cell

    def visit(self, tree):
        # type: (Any) -> Any
        """IPython gives each cell's syntax tree to this."""
        if tree.body and syntax.kind(tree.body[-1]) == "Expr":
            tree.body[-1].is_displayed = True
            self.last_line = tree.body[-1].lineno
        return wrapping.quietly(rewriting.rewritten, tree, self.cell) or tree

    def show(self, data=None, *_, **__):
        # type: (Any, *Any, **Any) -> None
        text = (data or {}).get("text/plain", "") + "\n"
        self.results.add(text, places.stack() or ("%s:%d" % (self.cell, self.last_line),))
        sys.stdout.flush()
        os.write(1, text.encode("utf-8", "replace"))

    def show_traceback(self, kind, error, lines):
        # type: (Any, Any, Any) -> None
        self.traceback = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(lines)) + "\n"
        os.write(2, self.traceback.encode("utf-8", "replace"))
