"""A metric that the task defines. It is the task's code, so it runs in the sandbox, with the task's packages."""

import shutil
from collections.abc import Callable
from typing import Any

import msgspec

from exec.cache import scratch_directory
from exec.sandbox import Environment, Job, Sandbox
from tasks.errors import PreparationError
from tasks.task import Task

_CALL = """
import json, math, runpy, sys
metric = runpy.run_path("task_metric.py")[sys.argv[1]]
try:
    value = metric(*json.load(open("arguments.json", encoding="utf-8")))
except ZeroDivisionError:  # as a precision has where nothing is predicted positive
    value = None
json.dump(float(value) if value is not None and math.isfinite(value) else None, open("value.json", "w"))
"""


def custom_metric(
    task: Task, sandbox: Sandbox, environment: Environment
) -> Callable[[list[Any], list[Any]], float | None]:
    file, _, function = task.manifest.claim.metric.partition(":")

    def measure(gold: list[Any], predictions: list[Any]) -> float | None:
        with scratch_directory() as directory:
            shutil.copyfile(task.folder / file, directory / "task_metric.py")
            (directory / "arguments.json").write_bytes(msgspec.json.encode([gold, predictions]))
            outcome = sandbox.run(Job(("python", "-c", _CALL, function), directory, environment, limits=task.limits))
            if not outcome.ok or not (directory / "value.json").is_file():
                raise PreparationError(
                    f"claim.metric: {file}:{function} failed ({outcome.stop}). It must take (gold, predictions) "
                    f"and return a number, or None where it is undefined.\n{outcome.output}"
                )
            value: float | None = msgspec.json.decode((directory / "value.json").read_bytes(), type=float | None)
            return value

    return measure
