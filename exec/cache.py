"""The cache on disk: entries appear whole or not at all, and are built once however many processes ask."""

import hashlib
import json
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

import platformdirs


def cache_root() -> Path:
    chosen = os.environ.get("BLINDREPRO_CACHE")
    return (Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("blindrepro")).resolve()


def key_of(*parts: object) -> str:
    """A short, stable name for JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def entry(kind: str, key: str, build: Callable[[Path], object]) -> Path:
    """The folder `<cache>/<kind>/<key>`. If it is missing, `build` fills an empty folder that then takes its place."""
    final = cache_root() / kind / key
    if final.exists():
        return final
    from filelock import FileLock

    staging = cache_root() / "staging"
    staging.mkdir(parents=True, exist_ok=True)
    with FileLock(staging / f"{kind}-{key}.lock"):
        if not final.exists():
            partial = staging / f"{kind}-{key}"
            remove_tree(partial)  # left by a process that was killed
            partial.mkdir()
            try:
                build(partial)
                final.parent.mkdir(exist_ok=True)
                partial.rename(final)
            finally:
                remove_tree(partial)
    return final


def remove_tree(folder: Path) -> None:
    """Delete a folder if it exists, even where a program took away its permissions. Links are not followed."""
    if not folder.exists():
        return
    folder.chmod(stat.S_IRWXU)
    for parent, folders, _ in os.walk(folder):
        for name in folders:
            if not (child := Path(parent, name)).is_symlink():
                child.chmod(stat.S_IRWXU)
    shutil.rmtree(folder)
