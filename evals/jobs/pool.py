"""Where trials run, and the pool that needs no set-up."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Protocol

from evals.jobs.worker import Outcome, Ticket, Worker

Finished = tuple[Ticket, Callable[[], Outcome]]
"""Calling the second part gives the outcome, or raises what the worker raised."""


class Pool(Protocol):
    def capacity(self) -> int:
        """How many trials should be running now."""

    def start(self, ticket: Ticket) -> None: ...

    def wait(self, seconds: float) -> Finished | None: ...

    def close(self) -> None:
        """Trials that are still running make no further model call."""


class Threads:
    """A trial mostly waits, for a model or a sandbox. Threads share one prepared task, and cannot outlive a kill.
    They are daemons, which an executor's are not, so that Ctrl-C does not wait for a model's reply."""

    def __init__(self, worker: Worker, count: int) -> None:
        self._worker, self._count = worker, count
        self._finished: SimpleQueue[Finished] = SimpleQueue()
        self._closed = threading.Event()

    def capacity(self) -> int:
        return self._count

    def start(self, ticket: Ticket) -> None:
        threading.Thread(target=self._run, args=(ticket,), daemon=True).start()

    def wait(self, seconds: float) -> Finished | None:
        try:
            return self._finished.get(timeout=seconds)
        except Empty:
            return None

    def close(self) -> None:
        self._closed.set()

    def _run(self, ticket: Ticket) -> None:
        future: Future[Outcome] = Future()
        try:
            future.set_result(self._worker.run(ticket, self._closed.is_set))
        except BaseException as error:  # noqa: BLE001  raised again in the thread that waits
            future.set_exception(error)
        self._finished.put((ticket, future.result))
