"""`python -m benchmarks.drift_suite FILE BASE...` draws a suite such as drift-2, and records its changes.

A base takes the first seed that carries 2, 4, 8 and 16 changes, and has 32 too if that seed does. Refusals are printed.
"""

import sys
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import msgspec

from blindrepro.exec.sandbox import quietly
from blindrepro.tasks.errors import PreparationError
from blindrepro.tasks.loading import load_task
from blindrepro.tasks.origins.drift import Drifted
from blindrepro.tasks.preparation import prepare
from blindrepro.tasks.suite import Member, Suite

SEEDS = (4001, 4002, 4003)
RUNGS, LEAST_RUNGS = (2, 4, 8, 16, 32), 4


def member(address: str) -> Member | None:
    task = replace(load_task(address), recipe=None)
    try:
        recipe = prepare(task, None, quietly).task.recipe
    except PreparationError as refusal:
        print(f"{task.name}: {refusal}", flush=True)
        return None
    print(f"{task.name}: {recipe and recipe.executions} executions", flush=True)
    return Member(task=task.address, hash=Drifted(task).digest(), recipe=recipe)


def members(base: str) -> list[Member]:
    for seed in SEEDS:
        drawn = takewhile(bool, (member(f"{base}@drift{changes}:{seed}") for changes in RUNGS))
        if len(found := list(filter(None, drawn))) >= LEAST_RUNGS:
            return found
    return []


def main(file: Path, bases: list[str]) -> None:
    suite = Suite(budget=dict(Drifted.budget), tasks=tuple(one for base in bases for one in members(base)))
    file.write_bytes(msgspec.json.encode(suite).replace(b'{"task":', b'\n{"task":') + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
