"""A job from its folder to its last result. Starting and resuming are the same thing."""

import time
from collections import deque
from pathlib import Path
from typing import Protocol

from agent.settings import BadSettings
from evals.jobs.folder import held, read_job, save_job
from evals.jobs.planning import check_prices, check_unchanged
from evals.jobs.pool import Pool
from evals.jobs.slot import Slot
from evals.jobs.tally import Tally
from evals.jobs.worker import Outcome, Ticket
from evals.records import BadFolder
from tasks.errors import InvalidTask
from verify.verdict import Status

SECONDS_BETWEEN_LOOKS = 1.0


class Watcher(Protocol):
    def changed(self, tally: Tally) -> None: ...

    def ended(self, name: str, outcome: Outcome, tally: Tally) -> None: ...


def run_job(
    folder: Path, pool: Pool, watcher: Watcher, *, retry_errors: bool = False, cost_limit: float | None = None
) -> Tally:
    """Run the trials that have no result. A `cost_limit` replaces the job's own from now on."""
    with held(folder):
        job = read_job(folder)
        check_unchanged(job.plan)
        if cost_limit:
            check_prices(job.plan)
            save_job(folder, job.plan, cost_limit, job.workers)
        run = _Run(folder, Tally(job.plan, cost_limit or job.cost_limit), pool, watcher)
        run.survey(retry_errors)
        run.finish()
        return run.tally


class _Run:
    def __init__(self, folder: Path, tally: Tally, pool: Pool, watcher: Watcher) -> None:
        self.tally = tally
        self._folder, self._pool, self._watcher = folder, pool, watcher
        self._waiting: deque[Ticket] = deque()
        self._running: set[Ticket] = set()
        self._refusal: Exception | None = None

    def survey(self, retry_errors: bool) -> None:
        for number in range(self.tally.plan.size):
            slot = self._slot(number)
            result = slot.result()
            if result and not (retry_errors and result.verdict.status is Status.ERROR):
                self.tally.count(slot.spec, Outcome.of(result))
                continue
            self._waiting.append(Ticket(number, slot.retries + bool(result)))
            if (spent := result.total if result else slot.spent()).calls:
                self.tally.open_trials[number] = spent

    def finish(self) -> None:
        """After a refusal or at the cost limit no trial starts, but those that are running end as they would."""
        looked_at = time.monotonic()
        self._start_more()
        while self._running:
            self._watcher.changed(self.tally)
            self._collect()
            if time.monotonic() - looked_at >= SECONDS_BETWEEN_LOOKS:
                self._look_at_spending()
                looked_at = time.monotonic()
            self._start_more()
        if self._refusal:
            raise self._refusal
        for ticket in self._waiting:
            if result := (slot := self._slot(ticket.number)).result():  # an error that was not retried after all
                self._count(ticket, slot, Outcome.of(result))

    def _start_more(self) -> None:
        capacity = self._pool.capacity()
        while self._waiting and len(self._running) < capacity and not (self._refusal or self.tally.at_limit):
            self._running.add(ticket := self._waiting.popleft())
            self._pool.start(ticket)
        self.tally.running = len(self._running)

    def _collect(self) -> None:
        if not (finished := self._pool.wait(SECONDS_BETWEEN_LOOKS)):
            return
        ticket, fetch = finished
        self._running.remove(ticket)
        try:
            outcome = fetch()
        except (BadFolder, BadSettings, InvalidTask) as refusal:
            self._refusal = self._refusal or refusal
            return
        self._count(ticket, slot := self._slot(ticket.number), outcome)
        self._watcher.ended(slot.name, outcome, self.tally)

    def _count(self, ticket: Ticket, slot: Slot, outcome: Outcome) -> None:
        self.tally.open_trials.pop(ticket.number, None)
        self.tally.count(slot.spec, outcome)

    def _look_at_spending(self) -> None:
        """From the events on disk, which serves threads and a cluster alike. A retry's folder may be on the move, so
        a smaller figure than the last is not believed."""
        for ticket in self._running:
            spent, known = self._slot(ticket.number).spent(), self.tally.open_trials.get(ticket.number)
            if known is None or spent.calls > known.calls:
                self.tally.open_trials[ticket.number] = spent

    def _slot(self, number: int) -> Slot:
        return Slot(self._folder, *self.tally.plan.trial(number))
