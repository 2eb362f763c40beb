"""What a trial has spent, against its budget. It is summed from the events, so a resumed trial forgets nothing."""

import math
from enum import StrEnum

from agent.events import CallFailed, Event, EventLog, Executed, Replied, Usage
from agent.settings import Budget


class Ending(StrEnum):
    FINISHED = "finished"
    GAVE_UP = "gave_up"
    STOPPED = "stopped"
    COST_LIMIT = "cost_limit"
    TOKEN_LIMIT = "token_limit"
    STEP_LIMIT = "step_limit"
    EXECUTION_LIMIT = "execution_limit"
    ATTEMPT_LIMIT = "attempt_limit"
    TIME_LIMIT = "time_limit"
    ERROR = "error"


class LimitReached(Exception):
    """Ends the agent's work. Its last program is still judged."""

    def __init__(self, ending: Ending) -> None:
        super().__init__(ending)
        self.ending = ending


class Ledger:
    def __init__(self, budget: Budget, log: EventLog) -> None:
        self.budget = budget
        self.by_role: dict[str, Usage] = {}
        self.steps = 0
        self.executions = 0
        self._log = log
        for event in log.earlier:
            self._count(event)
        log.listeners.append(self._count)

    @property
    def total(self) -> Usage:
        return sum(self.by_role.values(), Usage())

    @property
    def seconds_left(self) -> float:
        return (self.budget.seconds or math.inf) - self._log.seconds

    def allow_call(self) -> None:
        """A call's size is not known beforehand, so a cost or token limit can be passed by one call."""
        self.allow_time()
        total = self.total
        if self.budget.cost and (total.cost_usd is None or total.cost_usd >= self.budget.cost):
            raise LimitReached(Ending.COST_LIMIT)
        if total.tokens >= (self.budget.tokens or math.inf):
            raise LimitReached(Ending.TOKEN_LIMIT)
        if self.steps >= self.budget.steps:
            raise LimitReached(Ending.STEP_LIMIT)

    def allow_execution(self) -> None:
        self.allow_time()
        if self.executions >= self.budget.executions:
            raise LimitReached(Ending.EXECUTION_LIMIT)

    def allow_time(self) -> None:
        if self.seconds_left <= 0:
            raise LimitReached(Ending.TIME_LIMIT)

    def _count(self, event: Event) -> None:
        if isinstance(event, Replied | CallFailed):
            self.by_role[event.role] = self.by_role.get(event.role, Usage()) + event.usage
            self.steps += isinstance(event, Replied)
        elif isinstance(event, Executed) and event.number:
            self.executions = event.number
