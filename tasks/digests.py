"""Content hashes of files. A large set is hashed once, and known afterwards by its sizes and times."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from exec import cache

REMEMBER_FROM_BYTES = 8 << 20


def sha256_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest_of(files: Mapping[str, Path]) -> str:
    """One hash for the names and contents of these files."""

    def compute() -> str:
        return cache.key_of({name: sha256_of(file) for name, file in files.items()})

    stats = {name: file.stat() for name, file in files.items()}
    if sum(stat.st_size for stat in stats.values()) < REMEMBER_FROM_BYTES:
        return compute()
    stamps = {name: (s.st_dev, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()}
    memo = cache.entry("digests", cache.key_of(stamps), lambda folder: (folder / "digest").write_text(compute()))
    return (memo / "digest").read_text()
