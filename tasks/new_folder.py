"""A folder that is written whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from exec import cache
from tasks.errors import InvalidTask


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """The folder must be missing or empty. On any failure it is put back as it was, and so are its parents."""
    resolved = folder.expanduser().resolve()
    if resolved.exists() and (not resolved.is_dir() or any(resolved.iterdir())):
        raise InvalidTask(f"{folder} already exists, and nothing is ever overwritten; name a new or empty folder")
    made = [path for path in (resolved, *resolved.parents) if not path.exists()]
    resolved.mkdir(parents=True, exist_ok=True)
    try:
        yield resolved
    except BaseException:
        for written in resolved.iterdir():
            cache.remove_tree(written)
        for path in made:
            with suppress(OSError):  # another process has put something there
                path.rmdir()
        raise
