"""Bringing one trial of a job to its result, in a thread here or on a cluster."""

import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agent.events import CallFailed, Event, RoleStarted, ToolUsed
from agent.settings import BadSettings
from agent.usage import Usage
from evals.jobs.plan import Plan, PlannedTask
from evals.jobs.planning import unchanged
from evals.jobs.slot import Slot
from evals.records import RESULT, BadFolder
from evals.result import Result
from evals.running import check_player, play
from evals.spec import Roles
from exec.sandbox import Progress, SandboxError
from tasks.errors import InvalidTask, PreparationError
from tasks.preparation import Prepared
from verify.verdict import BrokenTask, Status

TRACEBACK = "traceback.txt"


@dataclass(frozen=True)
class Ticket:
    """A trial to run: its place in the plan, and how many failed attempts come before this one."""

    number: int
    retries: int


@dataclass(frozen=True)
class Outcome:
    """The little that the job needs to know of a result."""

    status: Status
    why: str
    total: Usage

    @classmethod
    def of(cls, result: Result) -> "Outcome":
        verdict = result.verdict
        return cls(
            verdict.status, verdict.message if verdict.status is Status.ERROR else verdict.reason or "", result.total
        )


class Halted(Exception):
    """The run that asked for the trial is over. The trial is left to be resumed."""


class _Preparation:
    """A task is prepared by the first trial that needs it. A failure too is kept, so that it is waited for once."""

    def __init__(self, planned: PlannedTask, sandbox: str | None, progress: Progress) -> None:
        self.prepared = Prepared(unchanged(planned), sandbox, lambda line: progress(f"{planned.name}: {line}"))
        self._lock = threading.Lock()
        self._fault: str | None = None

    def fault(self) -> str | None:
        with self._lock:
            if self._fault is None:
                try:
                    self.prepared.ready()
                except (PreparationError, SandboxError, InvalidTask, BrokenTask) as error:
                    self._fault = f"the task could not be prepared: {error}"
            return self._fault


class Worker:
    """Shared by all the threads of a process."""

    def __init__(self, folder: Path, plan: Plan, progress: Progress = lambda line: None) -> None:
        self._folder, self._plan, self._progress = folder, plan, progress
        self._preparations: dict[str, _Preparation] = {}
        self._lock = threading.Lock()

    def run(self, ticket: Ticket, halted: Callable[[], bool]) -> Outcome:
        """A fault in the settings or the folder would spoil every trial, so it is raised. Any other is recorded."""
        slot = Slot(self._folder, *self._plan.trial(ticket.number))
        preparation = self._preparation(slot.spec.task)
        check_player(slot.spec, preparation.prepared.task)
        with slot.locked():
            if slot.begin(ticket.retries) and (fault := _attempt(slot, preparation, halted)):
                if halted():
                    raise Halted
                slot.fail(preparation.prepared.task, fault)
            return Outcome.of(slot.settle())

    def give_up(self, ticket: Ticket, message: str) -> Outcome:
        """For a trial whose own worker is no longer there to record it."""
        slot = Slot(self._folder, *self._plan.trial(ticket.number))
        with slot.locked():
            if slot.begin(ticket.retries):
                slot.fail(self._preparation(slot.spec.task).prepared.task, message)
            return Outcome.of(slot.settle())

    def _preparation(self, address: str) -> _Preparation:
        with self._lock:
            if address not in self._preparations:
                planned = next(task for task in self._plan.tasks if task.address == address)
                self._preparations[address] = _Preparation(planned, self._plan.sandbox, self._progress)
            return self._preparations[address]


def _attempt(slot: Slot, preparation: _Preparation, halted: Callable[[], bool]) -> str | None:
    """Returns the fault, if the trial came to no result."""

    def halt_before_a_call(event: Event) -> None:
        """An outside agent's work is logged only once it is done and paid for, so that is left to be judged."""
        if isinstance(slot.spec.player, Roles) and isinstance(event, RoleStarted | ToolUsed | CallFailed) and halted():
            raise Halted

    try:
        if fault := preparation.fault():
            return fault
        play(preparation.prepared, slot.spec, slot.working, [halt_before_a_call])
    except (BadFolder, BadSettings, Halted):
        raise
    except Exception as error:  # one trial's crash must neither end the job nor leave the denominator
        if halted():
            raise Halted from error
        slot.working.mkdir(parents=True, exist_ok=True)
        (slot.working / TRACEBACK).write_text(traceback.format_exc(), "utf-8", "replace")
        if not (slot.working / RESULT).exists():
            cause = f"{type(error).__name__}: {error}"[:500].encode(errors="replace").decode()
            return f"the trial crashed ({cause}); see its {TRACEBACK}"
    return None
