"""The files of an asset that is a path on this machine."""

import os
from collections.abc import Collection
from pathlib import Path

from exec import cache
from exec.hiding import matcher
from tasks.errors import InvalidTask

_never_copied = matcher([".git", "__pycache__", ".env*", ".netrc", ".pypirc", ".ssh", ".aws"])
NOT_SOURCE = {"pyvenv.cfg", "trial.json", "job.json"}
"""A folder that holds one of these is a virtual environment, or our own output with the claim in it."""


def files_of(source: Path, withheld: Collection[Path]) -> dict[str, Path]:
    """Relative name to file. Links to files count as those files; links to folders are left out."""
    if not source.exists():
        raise InvalidTask(f"path: there is nothing at {source}")
    if source.resolve() in withheld:
        raise InvalidTask(f"path: {source} is the task's own folder or samples, which programs must not see")
    if source.is_file():
        return {source.name: source}
    root, found, barred = source.resolve(), {}, {*withheld, cache.cache_root()}
    for parent, folders, names in os.walk(root, onerror=_refuse):
        here = Path(parent)
        if here != root and (here in barred or NOT_SOURCE.intersection(names)):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _never_copied(name)]
        for file in (here / name for name in names if not _never_copied(name)):
            if file.is_file() and file not in barred and not (file.is_symlink() and _leads_to(file, barred)):
                found[file.relative_to(root).as_posix()] = file
    return found


def _leads_to(link: Path, barred: Collection[Path]) -> bool:
    target = link.resolve()
    return target in barred or target.is_relative_to(cache.cache_root() / "sealed") or _never_copied(target.name)


def _refuse(error: OSError) -> None:
    raise InvalidTask(f"path: cannot read {error.filename}: {error.strerror}")
