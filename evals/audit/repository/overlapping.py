"""Making the second run beside the first, with what the first leaves of the machine.

It only fills the cache. If it fails or is stopped, nothing of it is kept, and the weighing makes it again, alone.
"""

import math
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from statistics import median_low

from blindrepro.evals.audit.repository.executing import SpareRunFailed
from blindrepro.evals.audit.repository.fixes import Fixes
from blindrepro.evals.audit.repository.runs import Run, Runner
from blindrepro.evals.audit.weighing.subject import FIRST, SECOND
from blindrepro.exec import cancellation, machine
from blindrepro.exec.background import in_background, result_of
from blindrepro.exec.errors import MachineError
from blindrepro.exec.sandbox import EnvironmentSpec, quietly

HEAD_START_SECONDS = 2
"""A script that seeds itself with the clock's second must get two seeds. And most that fail have failed by then."""
LOOKS = 50
"""The second run stops once most of so many looks, a second's worth, find a thread that waits for a core."""


def first_run(runner: Runner, spec: EnvironmentSpec, fixes: Fixes) -> Run:
    """Raises Cancelled, and SandboxError."""
    if runner.plan.effort.runs == 1 or runner.plan.gpus or not runner.sandbox.confined or machine.cores() == 1:
        return runner.run(spec, fixes, FIRST)
    runner.measuring_since = math.inf
    first_has_ended, looks = threading.Event(), deque([0] * LOOKS, LOOKS)

    def is_in_the_way() -> bool:
        looks.append(machine.threads_waiting())
        is_unwanted = median_low(looks) > 0 or not runner.has_company.is_set()
        return is_unwanted and not first_has_ended.is_set()

    def run_second() -> None:
        while time.monotonic() < runner.measuring_since + HEAD_START_SECONDS:
            if first_has_ended.wait(cancellation.SECONDS_TO_NOTICE):
                return
        runner.has_company.set()
        try:
            with cancellation.when(is_in_the_way):
                replace(runner, progress=quietly, is_spare=True).run(spec, fixes, SECOND)
        except cancellation.Cancelled:
            runner.has_company.clear()

    with in_background(run_second) as second:
        try:
            first = runner.run(spec, fixes, FIRST)
        finally:
            first_has_ended.set()
        if first.ending.ok:
            with suppress(SpareRunFailed, cancellation.Cancelled, MachineError, OSError):
                result_of(second)
    runner.has_company.clear()
    return first
