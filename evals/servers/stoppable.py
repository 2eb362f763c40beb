"""A sandbox whose commands end when the call that started them is cancelled."""

from dataclasses import replace
from pathlib import Path

from evals.servers.work import Stopped, Turn
from exec.sandbox import Environment, EnvironmentSpec, Job, Outcome, Progress, Sandbox, Stop


class Stoppable:
    def __init__(self, sandbox: Sandbox, turn: Turn) -> None:
        self.turn = turn
        self.name, self.confined = sandbox.name, sandbox.confined
        self._sandbox = sandbox

    def check(self) -> None:
        self._sandbox.check()

    def runtime(self, spec: EnvironmentSpec) -> str:
        return self._sandbox.runtime(spec)

    def environment(self, spec: EnvironmentSpec, progress: Progress) -> Environment:
        return self._sandbox.environment(spec, progress)

    def exposes(self, path: Path, job: Job) -> bool:
        return self._sandbox.exposes(path, job)

    def run(self, job: Job) -> Outcome:
        """Preparation and judging expect no cancel, and would blame the task or the program: they get Stopped."""
        outcome = self._sandbox.run(replace(job, cancel=self.turn.cancel))
        if outcome.stop is Stop.CANCELLED and job.cancel is None:
            raise Stopped
        return outcome
