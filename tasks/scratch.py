"""Working directories that last for one execution."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exec import cache


@contextmanager
def scratch_directory() -> Iterator[Path]:
    """It lies in the cache, which a Docker daemon on macOS can mount; the system's temporary folder it may not."""
    rooms = cache.cache_root() / "rooms"
    rooms.mkdir(parents=True, exist_ok=True)
    directory = Path(tempfile.mkdtemp(dir=rooms))
    try:
        yield directory
    finally:
        cache.remove_tree(directory)
