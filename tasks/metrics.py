"""A claim's metric by its name: a built-in one, one that a catalog task keeps, or the task's own function."""

import functools
import json
import math
import re
import runpy
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from exec.cache import scratch_directory
from exec.sandbox import Job
from tasks.errors import PreparationError
from tasks.manifest import CATALOG
from verify.metrics import METRICS
from verify.metrics.metric import Metric, mean
from verify.rules import Shape, TypeName
from verify.samples import json_ready
from verify.values import Array, InvalidValues, each, unpack
from verify.verdict import BrokenTask

if TYPE_CHECKING:
    from tasks.clean_room import CleanRoom
    from verify.gold import Gold
    from verify.predictions import Predictions

# One line of gold by group, then a line of predictions by group for each candidate. The errors that it lets through
# are the task's or the machine's whatever was predicted.
_CALL = """
import json, math, runpy, sys, traceback
metric = runpy.run_path("task_metric.py")[sys.argv[1]]

def score(gold, predictions):
    try:
        value = metric(gold, predictions)
    except ZeroDivisionError:  # as a precision has where nothing is predicted positive
        return None
    except (ImportError, NameError, OSError, MemoryError):
        raise
    except Exception:
        return traceback.format_exc(-3)
    return float(value) if value is not None and math.isfinite(value) else None

gold, *candidates = open("arguments.jsonl", "rb")
scores = [list(map(score, json.loads(gold), json.loads(line))) for line in candidates]
json.dump(scores, open("scores.json", "w"))
"""


@dataclass(frozen=True)
class CustomMetric(Metric):
    """FILE.py:function. It is the task's code, so it runs in the sandbox, with the task's packages."""

    name: str
    folder: Path
    room: "CleanRoom | None" = None
    known_to_work: bool = False
    """It has scored some predictions, so where it fails, the predictions are at fault."""

    accepts = tuple(TypeName)
    low, high = -math.inf, math.inf
    undefined_because = "it raised an exception, or returned no finite number"
    is_slow = True

    @property
    def words(self) -> str:  # type: ignore[override]
        function = self.name.rpartition(":")[2].lower()
        return "|".join([re.escape(function), *re.findall(r"[a-z]{4,}", function), "score", "metric"])

    def parse_gold(self, values: list[Any], delimiter: str | None, shape: Shape) -> tuple[Array, Shape | None]:
        """Gold that is not like a prediction is free-form, and is kept as JSON. So is a record with further keys."""
        plain = each(json_ready(values, delimiter), _present)
        with suppress(InvalidValues):
            parsed = super().parse_gold(values, delimiter, shape)
            if not shape.fields or all(len(unpack(value)) == len(shape.fields) for value in values):
                return parsed
        return np.frombuffer(json.dumps(plain).encode(), np.uint8), None

    def measure(self, gold: "Gold", candidates: "Iterable[Predictions]") -> list[float]:
        """One sandbox scores every group of every candidate."""
        assert self.room, "preparation gives the metric its room"
        file, _, function = self.name.rpartition(":")
        groups = [np.arange(len(gold))[members].tolist() for _, members in gold.parts()]
        columns: list[Gold | Predictions] = [gold, *candidates]
        if len(columns) == 1:
            return []
        with scratch_directory() as directory:
            shutil.copyfile(self.folder / file, directory / "task_metric.py")
            with (directory / "arguments.jsonl").open("wb") as arguments:
                for values in (column.values() for column in columns):
                    arguments.write(msgspec.json.encode([[values[at] for at in group] for group in groups]) + b"\n")
            limits = replace(self.room.limits, seconds=self.room.limits.seconds * (len(columns) - 1))
            job = Job(("python", "-c", _CALL, function), directory, self.room.environment, limits=limits)
            outcome = self.room.sandbox.run(job)
            if not outcome.ok or not (directory / "scores.json").is_file():
                raise self._failure(outcome.stop, outcome.output)
            scores = msgspec.json.decode((directory / "scores.json").read_bytes(), type=list[list[float | str | None]])
        failed = [score for by_group in scores for score in by_group if not isinstance(score, float)]
        if failed and not self.known_to_work:
            raise self._failure("it raised" if failed[0] else "it gave no number", failed[0] or "")
        return [mean([score if isinstance(score, float) else math.nan for score in by_group]) for by_group in scores]

    def _failure(self, how: str, output: str) -> PreparationError:
        must = "It must take (gold, predictions) and return a number, or None where it is undefined."
        return PreparationError(f"claim.metric: {self.name} failed ({how}). {must}\n{output}")


def is_custom(name: str) -> bool:
    """Whether the name has the form FILE.py:function."""
    return re.fullmatch(r".+\.py:[^\W\d]\w*", name) is not None


def metric_names() -> list[str]:
    return [*METRICS, *_kept_by_tasks()]


def find_metric(name: str, folder: Path) -> Metric:
    """`folder` is where a custom metric's file is. Raises BrokenTask."""
    if is_custom(name):
        return CustomMetric(name, folder)
    if name in METRICS:
        return METRICS[name]
    if name not in _kept_by_tasks():
        known = f"Use one of {', '.join(metric_names())}, or FILE.py:function."
        raise BrokenTask(f"claim.metric: there is no metric {name!r}. {known}")
    metric: Metric = runpy.run_path(str(_kept_by_tasks()[name]))["METRIC"]
    return metric


@functools.cache
def _kept_by_tasks() -> dict[str, Path]:
    """These run outside the sandbox, so only the catalog, which is part of this package, may have them."""
    return {file.stem: file for file in sorted(CATALOG.glob("*/metrics/*.py"))}


def _present(value: Any) -> Any:
    if value is None or (isinstance(value, str) and value.strip().lower() in ("", "nan")):
        raise ValueError("the value is missing")
    return value
