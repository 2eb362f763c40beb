"""Opening a file that may be missing, huge or not a file at all. No message holds its folder."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from verify.reading.batch import MAX_BYTES, malformed, too_large
from verify.verdict import InvalidSubmission, Reason


@dataclass(frozen=True)
class Source:
    file: BinaryIO
    suffix: str
    untrusted: bool


@contextmanager
def open_source(path: Path, *, untrusted: bool = False) -> Iterator[Source]:
    with _open(path, untrusted) as file:
        status = os.fstat(file.fileno())
        if untrusted:
            _require_plain_file(status, path.name)
        # A pipe from the user's own shell has no size and cannot be read twice.
        content = file if stat.S_ISREG(status.st_mode) else io.BytesIO(file.read(MAX_BYTES + 1))
        if content.seek(0, os.SEEK_END) > MAX_BYTES:
            raise too_large("is too big")
        yield Source(content, path.suffix.lower(), untrusted)


def _open(path: Path, untrusted: bool) -> BinaryIO:
    # Looking first keeps a device from being opened. The flags hold even if the file is swapped after the look.
    guard = os.O_NOFOLLOW | os.O_NONBLOCK if untrusted else 0
    try:
        if untrusted:
            _require_plain_file(path.lstat(), path.name)
        return open(path, "rb", opener=lambda name, flags: os.open(name, flags | guard))
    except (FileNotFoundError, NotADirectoryError):
        raise InvalidSubmission(Reason.MISSING_ARTIFACT, f"There is no file {path.name}.") from None
    except OSError as error:
        raise malformed(f"{path.name} cannot be read: {error.strerror}.") from None


def _require_plain_file(status: os.stat_result, name: str) -> None:
    kinds = {stat.S_IFLNK: "link", stat.S_IFDIR: "folder", stat.S_IFIFO: "pipe", stat.S_IFSOCK: "socket"}
    if not stat.S_ISREG(status.st_mode):
        kind = kinds.get(stat.S_IFMT(status.st_mode), "device")
        raise malformed(f"{name} is a {kind}. Write it as an ordinary file.")
    if status.st_nlink > 1:
        raise malformed(f"{name} is a hard link. Write it as an ordinary file.")
