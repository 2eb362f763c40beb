"""The agent's own copy of the inputs."""

from dataclasses import dataclass
from pathlib import Path

from exec import cache
from tasks.inputs import FILES, INPUTS, Inputs


@dataclass
class InputsCopy:
    directory: Path
    inputs: Inputs
    key: bytes
    _written: tuple[int, ...] = ()

    def restore(self) -> None:
        """Write the inputs, unless they are as we left them. A role may cut them down for a quick try, and the next
        one must not take that for the whole."""
        self.directory.mkdir(exist_ok=True)
        self.directory.chmod(0o700)
        if self._written and self._stamp() == self._written:
            return
        for name in (INPUTS, FILES) if self.inputs.file_columns else (INPUTS,):
            cache.remove_tree(self.directory / name)
        self.inputs.write(self.inputs.draw(self.key), self.directory)
        self._written = self._stamp()

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = (self.directory / INPUTS).lstat()
        except FileNotFoundError:
            return ()
        return status.st_ino, status.st_size, status.st_ctime_ns
