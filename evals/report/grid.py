"""Tasks by conditions."""

from collections.abc import Sequence
from dataclasses import dataclass

from evals.report.figures import interval
from evals.report.grouping import Placed, TaskVersion
from evals.report.measures import Group
from evals.statistics import Estimate, wilson
from verify.verdict import Status


@dataclass(frozen=True)
class Square:
    """One task under one condition."""

    trials: Sequence[Placed]

    @property
    def verified(self) -> int:
        return sum(trial.found.status is Status.VERIFIED for trial in self.trials)

    @property
    def rate(self) -> Estimate:
        return wilson(self.verified, len(self.trials))

    def __str__(self) -> str:
        return f"{self.verified}/{len(self.trials)} ({interval(self.rate)})" if self.trials else "not run"


def grid_of(groups: Sequence[Group]) -> dict[TaskVersion, list[Square]]:
    tasks = sorted({trial.task for group in groups for trial in group.trials}, key=lambda task: (task.name, task.age))
    return {task: [Square([t for t in group.trials if t.task == task]) for group in groups] for task in tasks}
