"""The folder in which a repository's command runs, and how the command is started there."""

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from blindrepro.agent.settings import BadSettings
from blindrepro.exec.cache import remove_tree
from blindrepro.exec.recording import RECORDER, Places
from blindrepro.tasks.assets.laying_out import files_in

HERE = "@WORKSHOP@"
"""Stands for the folder, whose path differs between sandboxes."""
_PYTHONS = ("python", "python2", "python3")
_PYTHON = '#!/bin/sh\nPYTHONPATH="$BLINDREPRO_PYTHONPATH${PYTHONPATH:+:$PYTHONPATH}" exec "$BLINDREPRO_PYTHON" "$@"\n'
"""It answers to each of those names, and keeps the recorder where a command sets a PYTHONPATH of its own."""


@dataclass(frozen=True)
class Workshop:
    folder: Path
    name: str
    """The repository's. It lies two folders down, since code often reads ../data."""

    @property
    def repository(self) -> Path:
        return self.folder / "code" / self.name

    @property
    def recording(self) -> Path:
        return self.folder / "recording"

    @property
    def places(self) -> Places:
        return Places(f"{HERE}/recorder", f"{HERE}/code/{self.name}", f"{HERE}/recording")

    def add_tools(self) -> None:
        for name in ("bin", "home"):
            self.inside(self.folder / name).mkdir(exist_ok=True)
        for name in _PYTHONS:
            file = self.inside(self.folder / "bin" / name)
            file.write_text(_PYTHON)
            file.chmod(0o755)

    def add_recorder(self) -> None:
        for folder in (self.folder / "recorder", self.recording):
            remove_tree(folder)
        shutil.copytree(RECORDER, self.folder / "recorder", ignore=shutil.ignore_patterns("__pycache__"))
        self.recording.mkdir()

    def link(self, place: str, target: Path) -> None:
        """The link is relative, so it holds under any sandbox. `place` starts at the repository's root."""
        link = Path(os.path.normpath(self.repository / place))
        if self.repository.is_relative_to(link) or not link.is_relative_to(self.repository.parent):
            raise BadSettings(f"--data: {place} must be a file or a folder in the repository, or beside it")
        try:
            self.inside(link.parent).mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise BadSettings(f"--data: {place} lies under a file of the repository, and not a folder") from None
        remove_tree(link)
        link.symlink_to(os.path.relpath(target, link.parent))

    def inside(self, path: Path) -> Path:
        """The set-up may have left a link, through which we must not write."""
        if not path.resolve().is_relative_to(self.folder.resolve()):
            raise BadSettings(f"{os.path.relpath(path, self.repository)} leads out of the repository's folder")
        return path

    def command(self, words: Sequence[str], variables: Mapping[str, str], import_paths: Sequence[str]) -> list[str]:
        """Starts these words in the repository's root. `variables` may hold HERE."""
        own = dict(variables)
        paths = [own.pop("PYTHONPATH", ""), *(f"{self.places.repository}/{path}" for path in import_paths)]
        own |= {"HOME": f"{HERE}/home", "BLINDREPRO_PYTHONPATH": ":".join(filter(None, paths)) or f"{HERE}/bin"}
        lines = [
            'here=$PWD; export BLINDREPRO_PYTHON="$(command -v python)" PATH="$here/bin:$PATH"',
            *(f"export {name}={_quoted(value)}" for name, value in own.items()),
            'export PYTHONPATH="$BLINDREPRO_PYTHONPATH${PYTHONPATH:+:$PYTHONPATH}"',
            f"cd {_quoted(self.places.repository)} && exec {' '.join(map(_quoted, words))}",
        ]
        return ["sh", "-c", "\n".join(lines)]


def _quoted(text: str) -> str:
    return '"$here"'.join(map(shlex.quote, text.split(HERE)))


def stamps_in(folder: Path) -> dict[str, tuple[int, int]]:
    """Each file's size and time, to tell what a command has written. Links are not followed."""
    statuses = {name: file.lstat() for name, file in files_in(folder).items()}
    return {name: (status.st_size, status.st_mtime_ns) for name, status in statuses.items()}


def special_files(folder: str, names: list[str]) -> list[str]:
    """Pipes and sockets, which cannot be copied."""
    paths = {name: Path(folder, name) for name in names}
    return [name for name, path in paths.items() if not (path.is_symlink() or path.is_file() or path.is_dir())]
