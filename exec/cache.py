"""The cache on disk: entries appear whole or not at all, and are built once however many processes ask."""

import hashlib
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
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


def forget(kind: str, key: str) -> None:
    """Delete an entry. It is moved first, so that an interrupted deletion cannot leave half of one."""
    with scratch_directory() as doomed, suppress(FileNotFoundError):
        (cache_root() / kind / key).rename(doomed / key)


REMOVE_TREE = ("/bin/sh", "-c", 'rm -rf -- "$0" 2>/dev/null || { chmod -R u+rwX -- "$0"; rm -rf -- "$0"; }')
"""A command that takes one more word, the folder. `shutil.rmtree` fails on a tree a few thousand levels deep."""


def remove_tree(folder: Path) -> None:
    """Delete whatever is at this path, even where a program took away permissions. Links are not followed."""
    if folder.is_symlink() or not folder.is_dir():
        folder.unlink(missing_ok=True)
        return
    removal = subprocess.run(
        [*REMOVE_TREE, folder], stdin=subprocess.DEVNULL, capture_output=True, env={"PATH": os.defpath}, check=False
    )
    if removal.returncode:
        raise OSError(f"{folder} could not be deleted: {removal.stderr.decode(errors='replace')[-300:].strip()}")


@contextmanager
def scratch_directory() -> Iterator[Path]:
    """A folder that lasts for one block.

    It lies in the cache, which a Docker daemon on macOS can mount; the system's temporary folder it may not.
    """
    rooms = cache_root() / "rooms"
    rooms.mkdir(parents=True, exist_ok=True)
    directory = Path(tempfile.mkdtemp(dir=rooms))
    try:
        yield directory
    finally:
        remove_tree(directory)


REMEMBER_FROM_BYTES = 8 << 20


def sha256_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest_of(files: Mapping[str, Path]) -> str:
    """One hash for the names and contents of these files."""

    def compute() -> str:
        return key_of({name: sha256_of(file) for name, file in files.items()})

    stats = {name: file.stat() for name, file in files.items()}
    if sum(stat.st_size for stat in stats.values()) < REMEMBER_FROM_BYTES:
        return compute()
    stamps = {name: (s.st_dev, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()}
    memo = entry("digests", key_of(stamps), lambda folder: (folder / "digest").write_text(compute()))
    return (memo / "digest").read_text()
