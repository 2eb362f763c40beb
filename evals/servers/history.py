"""The earlier trials of a task: a client may have learnt the claim from their verdicts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from evals.records import RESULT, SPEC, BadFolder, read_record
from evals.spec import TrialSpec
from tasks.task import Task


class History:
    """Read from the output folder, so it outlasts a restart and takes in other servers that write there."""

    def __init__(self, output: Path, task: Task) -> None:
        self._output, self._task = output, task
        self._at_start: set[Path] | None = None

    def count(self) -> int:
        """Those that were there at the first count, and any that have ended since."""
        found = set(self._trials())
        if self._at_start is None:
            self._at_start = found
        return len(self._at_start | {folder for folder in found if (folder / RESULT).exists()})

    def _trials(self) -> Iterator[Path]:
        """A folder that we named tells its task even after the task has moved, or the record is damaged."""
        ours = set(self._output.glob(f"{self._task.name}-{'[0-9]' * 8}-{'[0-9]' * 6}-????"))
        yield from ours
        for folder in {file.parent for file in self._output.glob(f"*/{SPEC}")} - ours:
            with suppress(BadFolder, OSError):
                if read_record(folder / SPEC, TrialSpec).task == self._task.address:
                    yield folder
