"""Why a miss may be the audit's own doing. Such a miss is never put down to the authors."""

import posixpath
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from blindrepro.evals.audit.repository.repairing import Attempt
from blindrepro.evals.audit.repository.runs import Runner
from blindrepro.exec.recording import is_notebook
from blindrepro.notebooks import cells_of, joined
from blindrepro.verify.scores import Score

_SETS = re.compile(
    r"(?m)^\w[^(=\n]*=|^[ \t]+\w[^(=\n]* =|\] *="
    r"|\b(?:def|del|class) |inplace|seed|shuffle|fit\b|train\w*\(|\.(?:pop|app)"
)
_UNPACKING = re.compile(r"(?:cd|mkdir|unzip|tar|gunzip|gzip|bunzip2|unxz|chmod|python3? -m (?:zipfile|tarfile)) ")


def doubt_of(score: Score, attempt: Attempt, runner: Runner) -> str | None:
    """It goes on from "The claim was missed, but"."""
    plan, run = runner.plan, attempt.run
    if plan.patch or run.ending.changed:
        return "the repository's files were changed for this audit"
    if attempt.fixes.redirects:
        place, file = attempt.fixes.redirects[0]
        return f"the repository's {file} stood in for {place}, and may differ from it"
    if run.recording.asked_for_gpu and not plan.gpus:
        return "the code uses a GPU where there is one, and ran here on a CPU. Try --gpus 1"
    if made := _made_once(attempt, runner):
        return f"it reads {made}, which was made or fetched once for all runs, and may differ from the authors'"
    if "jax" in run.recording.imported:
        return "it uses JAX, whose seeds cannot be shifted, so its spread is unknown"
    if score.after_failed_cell:
        return "an earlier cell failed, so its variables may be stale"
    if not run.ending.ok and not run.recording.failed_cells:
        return "the command failed before its end"
    if is_notebook(plan.run) and not _ran_in_order(runner.source.files / plan.run, score.printed.site.cell):
        return "the stored outputs are not seen to come from one run of the cells from top to bottom"
    if plan.lock:
        return "the versions were fixed by --lock, so no others were tried"
    if attempt.departs_from_pins:
        return "the repository's own versions could not all be used"
    return None


def _made_once(attempt: Attempt, runner: Runner) -> str | None:
    """A file that the set-up or the unmeasured run left, such as a trained model. No shift of seeds reaches it."""
    plan = runner.plan
    if not plan.network and all(map(only_arranges_files, plan.setup)):
        return None
    given = tuple(f"{place}/" for place in plan.data)
    read = (name for name in attempt.run.recording.files_read if not f"{name}/".startswith(given))
    return min((name for name in read if not (runner.source.files / name).exists()), default=None)


def only_arranges_files(step: str) -> bool:
    """Whether a set-up step only unpacks, makes folders, or puts a file elsewhere under its own name."""
    if re.search(r"[$`;|<>\n]|(?<!&)&(?!&)|--to-command|--checkpoint|--use-compress|--transform| -I", step):
        return False
    for part in (part.strip() for part in step.split("&&")):
        words = [word for word in part.split() if not word.startswith("-")]
        is_move = len(words) == 3 and words[0] in ("cp", "mv", "ln")
        keeps_name = is_move and posixpath.basename(words[2]) in ("", ".", "..", posixpath.basename(words[1]))
        if not (keeps_name or _UNPACKING.match(part)):
            return False
    return True


@lru_cache(maxsize=1)
def _cells_of(notebook: Path) -> list[dict[str, Any]]:
    """It lies in the cache, under the hash of the repository's files. With its plots, it may be tens of MB."""
    return cells_of(notebook.read_text("utf-8", errors="replace"))


def _ran_in_order(notebook: Path, last_cell: int | None) -> bool:
    """Whether the cells that set anything ran once each, in order. A gap in the counts is a rerun, or a deleted cell.

    People often rerun a plot or a table, which changes no score.
    """
    previous = last_setting = 0
    for cell in _cells_of(notebook)[:last_cell]:
        count = cell.get("execution_count")
        if not count and cell.get("outputs"):  # the counts were cleared
            return False
        if not count:
            continue
        if _SETS.search(joined(cell.get("source"))):
            if count <= last_setting or 0 < previous < count - 1:
                return False
            last_setting = count
        previous = count
    return previous >= last_setting
