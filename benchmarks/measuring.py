"""How a process is measured, and the row that reports it."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Row:
    """Our figure beside its baseline's. The target holds when ours / baseline is at most `most`."""

    work: str
    against: str
    unit: str
    ours: float
    baseline: float
    most: float

    @property
    def ratio(self) -> float:
        return self.ours / self.baseline

    @property
    def met(self) -> bool:
        return self.ratio <= self.most


def cost(command: Sequence[str], *, variables: Mapping[str, str] | None = None, repeats: int = 3) -> Cost:
    """The fastest of several runs of a whole process, which must succeed."""
    return min((_once(command, variables or {}) for _ in range(repeats)), key=lambda run: run.seconds)


def _once(command: Sequence[str], variables: Mapping[str, str]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, env={**os.environ, **variables}, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if code := os.waitstatus_to_exitcode(status):
        raise subprocess.CalledProcessError(code, command)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
