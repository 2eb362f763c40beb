"""Blocking work that an event loop can wait for, leave running, or cancel."""

import math
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import anyio

T = TypeVar("T")
LONGEST_NAP_SECONDS = 0.05


class Stopped(Exception):
    """The work was cancelled before it had an answer."""


@dataclass
class Turn:
    """What a piece of work shares with whoever waits for it."""

    cancel: threading.Event = field(default_factory=threading.Event)
    latest: str = ""

    def check(self) -> None:
        if self.cancel.is_set():
            raise Stopped

    def progress(self, line: str) -> None:
        self.check()
        self.latest = line


class Work(Generic[T]):
    """Runs in a daemon thread, since a download cannot be interrupted and must not hold up the exit."""

    def __init__(self, job: Callable[[Turn], T], after: "Work[Any] | None" = None) -> None:
        self.turn = Turn()
        self.ended = threading.Event()
        self._outcome: Future[T] = Future()
        threading.Thread(target=self._run, args=(job, after), daemon=True).start()

    def result(self) -> T:
        return self._outcome.result()

    async def wait(self, seconds: float = math.inf) -> bool:
        """Whether it ended in time. Cancelling the wait cancels the work.

        It polls, because threads that waited would use up the pool in which the MCP SDK reads and writes.
        """
        deadline, nap = time.monotonic() + seconds, 0.001
        while not self.ended.is_set() and time.monotonic() < deadline:
            await self.unless_cancelled(anyio.sleep(nap := min(nap * 1.5, LONGEST_NAP_SECONDS)))
        return self.ended.is_set()

    async def unless_cancelled(self, meanwhile: Awaitable[None]) -> None:
        """Await something on the work's behalf: a cancel that arrives there reaches the work too."""
        try:
            await meanwhile
        except anyio.get_cancelled_exc_class():
            self.turn.cancel.set()
            raise

    async def finish(self) -> T:
        await self.wait()
        return self.result()

    def _run(self, job: Callable[[Turn], T], after: "Work[Any] | None") -> None:
        if after:
            after.ended.wait()
        try:
            self._outcome.set_result(job(self.turn))
        except BaseException as error:  # noqa: BLE001  `result` raises it again
            self._outcome.set_exception(error)
        self.ended.set()


class Lane:
    """Work that takes turns, in the order of its arrival."""

    def __init__(self) -> None:
        self._queue: list[Work[Any]] = []
        self._lock = threading.Lock()

    def start(self, job: Callable[[Turn], T]) -> Work[T]:
        with self._lock:
            waiting = [work for work in self._queue if not work.ended.is_set()]
            work = Work(job, waiting[-1] if waiting else None)
            self._queue = [*waiting, work]
        return work

    def cancel(self) -> None:
        for work in self._queue:
            work.turn.cancel.set()

    def drain(self, deadline: float) -> None:
        """Wait for all the work, until this time on the monotonic clock."""
        for work in self._queue:
            work.ended.wait(max(deadline - time.monotonic(), 0))
