"""The one way to stop work under way: a condition that holds for a block of code, and all that it calls.

Sandboxes watch the conditions while a command runs. They raise, so that no caller can blame a program for a cancel.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

SECONDS_TO_NOTICE = 0.02
_conditions: ContextVar[tuple[Callable[[], bool], ...]] = ContextVar("cancellation", default=())
exiting = threading.Event()
"""Cancels the work of every thread."""


class Cancelled(Exception):
    """The work was stopped before it had an answer. Its text is what a command had printed by then."""


@contextmanager
def when(condition: Callable[[], bool], *, alone: bool = False) -> Iterator[None]:
    """Cancel the work in this block once the condition is true. Those of outer blocks count too, unless `alone`."""
    token = _conditions.set((condition,) if alone else (*_conditions.get(), condition))
    try:
        yield
    finally:
        _conditions.reset(token)


def requested() -> bool:
    return exiting.is_set() or any(condition() for condition in _conditions.get())


def check() -> None:
    if requested():
        raise Cancelled
