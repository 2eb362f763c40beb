"""How far a job has come, and what it has spent."""

from collections import Counter
from dataclasses import dataclass, field

from agent.usage import Usage
from evals.jobs.plan import Plan
from evals.jobs.worker import Outcome
from evals.spec import TrialSpec
from verify.verdict import Status


@dataclass
class Tally:
    plan: Plan
    cost_limit: float | None
    running: int = 0
    open_trials: dict[int, Usage] = field(default_factory=dict)
    """What has been spent by trials that have started and not ended, by their place in the plan."""
    _ended: Usage = field(default_factory=Usage)
    _counts: Counter[tuple[str, str | None, Status]] = field(default_factory=Counter)

    def count(self, spec: TrialSpec, outcome: Outcome) -> None:
        self._counts[spec.pipeline, spec.model, outcome.status] += 1
        self._ended += outcome.total

    def of(self, status: Status, condition: TrialSpec | None = None) -> int:
        conditions = [condition] if condition else self.plan.conditions
        return sum(self._counts[spec.pipeline, spec.model, status] for spec in conditions)

    @property
    def ended(self) -> int:
        return self._counts.total()

    @property
    def unfinished(self) -> int:
        return self.plan.size - self.ended

    @property
    def spent(self) -> Usage:
        return sum(self.open_trials.values(), self._ended)

    @property
    def at_limit(self) -> bool:
        """A cost that is not known counts as over any limit."""
        return self.cost_limit is not None and ((cost := self.spent.cost_usd) is None or cost >= self.cost_limit)
