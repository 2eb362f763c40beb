"""Preparing a task with torch from an empty cache, against one execution of its program."""

import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import Row, cost
from exec.cache import cache_root
from tasks.preparation import prepare
from tasks.task import load_task

TASK = "multilingual-sts17-es-en"
PREPARE = f"from tasks import preparation, task; preparation.prepare(task.load_task({TASK!r}))"


def measure() -> list[Row]:
    """A first preparation fills uv's cache and ours. The timed runs take turns, since the machine's speed drifts."""
    warm = prepare(load_task(TASK)).sealed
    executions, preparations = [], []
    for _ in range(3):
        outcome = warm.room.execute(warm.reference or b"", b"key").outcome
        assert outcome and outcome.ok
        executions.append(outcome.seconds)
        preparations.append(_from_downloads())
    seconds, execution = statistics.median(preparations), statistics.median(executions)
    work = f"Preparing `{TASK}`, less downloads and the reference's two executions"
    return [Row(work, "one execution", "s", seconds - 2 * execution, execution, 0.6)]


def _from_downloads() -> float:
    """The seconds of a preparation in a cache that has our downloads, and nothing else of ours.

    It has a process of its own: it is slower in one that has run other benchmarks.
    """
    with tempfile.TemporaryDirectory(dir=cache_root()) as empty:
        shutil.copytree(cache_root() / "downloads", Path(empty, "downloads"), copy_function=os.link)
        return cost([sys.executable, "-c", PREPARE], variables={"BLINDREPRO_CACHE": empty}, repeats=1).seconds
