"""The `none` back end, for debugging: limits and a clean set of variables, but no confinement."""

from pathlib import Path

from exec.layout import Layout
from exec.local import LocalSandbox
from exec.sandbox import Job


class Unconfined(LocalSandbox):
    name = "none"
    confined = False
    mounts = False

    def check(self) -> None:
        self.try_out("Check that the folder for temporary files can be written.")

    def wrapper(self, job: Job, host: Layout) -> list[str]:
        return []

    def exposes(self, path: Path, job: Job) -> bool:
        return True
