"""Unpacking wheels, zip files and tar files: regular files only, and none outside the folder."""

import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from tasks.errors import PreparationError
from tasks.manifest import is_inside

SUFFIXES = (".whl", ".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
Member = tuple[str, Callable[[], IO[bytes] | None]]


def unpack(archive: Path, folder: Path) -> None:
    """An archive that keeps everything in one top folder loses that folder."""
    try:
        with _members(archive) as members:
            if strays := [name for name, _ in members if not is_inside(name)]:
                raise PreparationError(f"the archive holds the path {strays[0]!r}, which leaves its folder")
            paths = [PurePosixPath(name).parts for name, _ in members]
            skip = int(len({parts[0] for parts in paths}) == 1 and all(len(parts) > 1 for parts in paths))
            for parts, (_, read) in zip(paths, members, strict=True):
                target = folder.joinpath(*parts[skip:])
                target.parent.mkdir(parents=True, exist_ok=True)
                if source := read():
                    with source, target.open("wb") as copy:
                        shutil.copyfileobj(source, copy)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise PreparationError(f"the file has the right hash, but is not a zip or tar archive: {error}") from error


@contextmanager
def _members(archive: Path) -> Iterator[list[Member]]:
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            yield [(item.name, partial(tar.extractfile, item)) for item in tar if item.isfile()]
    else:
        with zipfile.ZipFile(archive) as zipped:
            yield [(item.filename, partial(zipped.open, item)) for item in zipped.infolist() if not item.is_dir()]
