"""Whole audits, each against the least that its work could cost."""

import math
import os
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import numpy as np
from uv import find_uv_bin

from benchmarks.measuring import BLINDREPRO, Cost, Row, cost, in_turns
from benchmarks.recording import TRAINING
from benchmarks.verifying import SCORERS
from blindrepro.exec import cache
from blindrepro.exec.environments import host_environment
from blindrepro.exec.installer import index_variables
from blindrepro.exec.interpreters import interpreter_for
from blindrepro.exec.sandbox import quietly
from blindrepro.tasks.environments.era import OWN_PYTHON, era_of_packages
from blindrepro.tasks.environments.settling import settle, spec_of_lock
from blindrepro.tasks.loading import load_task
from blindrepro.tasks.preparation import prepare
from blindrepro.tasks.task import LOCK

TASK_ROWS = 200_000
FORESTS_CLAIM, ANOTHER_CLAIM = "accuracy=0.98@main.py:10", "accuracy=0.974@main.py:9"
OLD_ERA = era_of_packages(["pandas", "scikit-learn"], "3.8", date(2020, 10, 1))
_REFERENCE = """import json
with open("predictions.jsonl", "w") as out:
    for sample in map(json.loads, open("inputs.jsonl")):
        x = sample["x"]
        print(json.dumps({"id": sample["id"], "prediction": %s}), file=out)
"""
_PREDICTIONS = {
    "accuracy": ("int(x > 0.5)", "{type: label, labels: [0, 1]}"),
    "auroc": ("x / (1 + abs(x))", "{type: number}"),
}


def measure() -> Iterator[Row]:
    with scratch_cache() as scratch:
        for metric in _PREDICTIONS:
            task = prepared_task(scratch, metric, TASK_ROWS)
            trial = partial(command_cost, "run", task, "--program", task / "reference.py")
            ours, one = in_turns(partial(command_cost, "audit", task), trial, repeats=5)
            yield Row(f"`audit`, {TASK_ROWS:,} rows, {metric}", "one trial", "s", ours.seconds, one.seconds, 1.5)
        yield from _repository(scratch)
        yield from _old_environment(scratch)


@contextmanager
def scratch_cache() -> Iterator[Path]:
    """A folder that holds an empty cache, which is in use. It lies where links to uv's files can be made."""
    with cache.scratch_directory() as scratch, mock.patch.dict(os.environ, BLINDREPRO_CACHE=str(scratch / "cache")):
        yield scratch


def command_cost(*words: str | Path) -> Cost:
    """Of a command that must be verified, or reproduce."""
    with tempfile.TemporaryDirectory() as output:
        return cost([*BLINDREPRO, *map(str, words), "-o", output], repeats=1)


def uncached_audit(repository: Path, *options: str) -> Cost:
    """A variable with a new value makes every run a new one."""
    return command_cost("audit", repository, *options, "--env", f"AUDIT={uuid.uuid4()}")


def prepared_task(scratch: Path, metric: str, rows: int) -> Path:
    random, (formula, prediction) = np.random.default_rng(0), _PREDICTIONS[metric]
    gold = random.integers(0, 2, rows)
    inputs = (gold + random.normal(size=rows)).round(4)
    value = SCORERS[metric](gold, inputs if metric == "auroc" else inputs > 0.5)
    (task := scratch / f"{metric}-{rows}").mkdir()
    (task / "samples.csv").write_text("x,label\n" + "".join(map("{},{}\n".format, inputs, gold)))
    (task / "reference.py").write_text(_REFERENCE % formula)
    (task / "task.yaml").write_text(
        "format: 1\nname: rows\nstatement: Random rows.\nsamples: {file: samples.csv, inputs: [x], gold: label}\n"
        f"claim: {{metric: {metric}, value: {value:.4f}, tolerance: 0.0001}}\nprediction: {prediction}\n"
    )
    prepare(load_task(str(task)))
    return task


def _repository(scratch: Path) -> Iterator[Row]:
    (repository := scratch / "forests").mkdir()
    (repository / "main.py").write_text(TRAINING)
    (repository / "requirements.txt").write_text(f"scikit-learn=={version('scikit-learn')}\n")
    run, first = ("--run", "python main.py", "--python", OWN_PYTHON, "--claim"), scratch / "first"
    cost([*BLINDREPRO, "audit", str(repository), *run, FORESTS_CLAIM, "-o", str(first)], repeats=1)
    python = host_environment(spec_of_lock((first / LOCK).read_text()), quietly).root / "bin/python"
    twice = partial(cost, ["sh", "-c", '"$@" && "$@"', "sh", str(python), str(repository / "main.py")], repeats=1)
    ours, bare = in_turns(partial(uncached_audit, repository, *run, FORESTS_CLAIM), twice, repeats=4)
    yield Row("`audit` of a repository", "two bare runs", "s", ours.seconds, bare.seconds, 0.75)
    another = partial(command_cost, "audit", repository, *run, ANOTHER_CLAIM)
    ours, pandas = in_turns(another, partial(cost, [sys.executable, "-c", "import pandas"], repeats=1), repeats=5)
    yield Row("Another claim", "`import pandas`", "s", ours.seconds, pandas.seconds, 2)


def _old_environment(scratch: Path) -> Iterator[Row]:
    spec, python = settle(OLD_ERA, quietly).spec, interpreter_for(OLD_ERA.python).executable
    (lock := scratch / LOCK).write_text(spec.lock)
    host_environment(spec, quietly)  # downloads it

    def build(*forgotten: str) -> Cost:
        for kind in ("environments", *forgotten):
            cache.remove_tree(cache.cache_root() / kind)
        start = time.perf_counter()
        host_environment(spec, quietly)
        return Cost(time.perf_counter() - start, math.nan)

    def install(*flags: str) -> Cost:
        with cache.scratch_directory() as prefix:
            words = [find_uv_bin(), "-q", "pip", "install", "-r", lock, "--python", python, "--prefix", prefix, *flags]
            return cost(list(map(str, words)), variables=index_variables(), repeats=1)

    for work, forgotten, flags in (
        ("An old environment", ("bytecode",), ()),
        ("An old environment", ("bytecode",), ("--compile-bytecode",)),
        ("An old environment, with bytecode kept", (), ()),
    ):
        ours, theirs = in_turns(partial(build, *forgotten), partial(install, *flags), repeats=2)
        yield Row(work, f"`{' '.join(('uv pip install', *flags))}`", "s", ours.seconds, theirs.seconds, 2)
