"""What a job is asked to be: every task, under every condition, so many times. This is job.json."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from agent.settings import Amount, Budget, Count
from evals.records import read_record
from evals.spec import Player, TrialSpec

JOB = "job.json"
TRIALS = "trials"


class PlannedTask(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    address: str
    """A catalog name or an absolute folder."""
    hash: str


class Plan(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """All that decides a trial's outcome. It never changes once the job has started."""

    tasks: tuple[PlannedTask, ...]
    players: tuple[Player, ...]
    """One for each condition."""
    repeats: Count = 1
    seed: int = 0
    budget: Budget = Budget()
    sandbox: str | None = None
    files: dict[str, str] = {}
    """The sha256 of each file that a player reads, by its path."""

    @property
    def size(self) -> int:
        return len(self.tasks) * len(self.players) * self.repeats

    def trials(self) -> Iterator[tuple[str, TrialSpec]]:
        """Names and specs, in the order of running. All conditions meet a task before the next task comes, and all
        tasks are met before the next repeat, so a job that is cut short is balanced. The condition that goes first
        rotates, so that none always pays for a cold prompt cache."""
        for repeat in range(self.repeats):
            for place, task in enumerate(self.tasks):
                for turn in range(len(self.players)):
                    number = (repeat + place + turn) % len(self.players)
                    spec = self.spec(task, self.players[number], repeat)
                    yield f"{_slug(task.name)}.c{number + 1}-{_slug(spec.pipeline)}.r{repeat + 1}", spec

    def spec(self, task: PlannedTask, player: Player, repeat: int = 0) -> TrialSpec:
        return TrialSpec(
            task=task.address,
            task_hash=task.hash,
            player=player,
            budget=self.budget,
            sandbox=self.sandbox,
            seed=self.seed + repeat,
        )


class Job(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    plan: Plan
    plan_hash: str
    """Shows an edit to the plan."""
    cost_limit: Amount | None = None
    workers: Count = 1


def planned_trials(job_folder: Path) -> dict[Path, TrialSpec]:
    """Each trial's folder, whether or not it exists yet. A trial has ended once its folder holds result.json."""
    plan = read_record(job_folder / JOB, Job).plan
    return {job_folder / TRIALS / name: spec for name, spec in plan.trials()}


def _slug(text: str) -> str:
    return re.sub(r"[^\w.+-]", "_", text)
