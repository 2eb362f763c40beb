"""Writes events: a line of JSON each, in a file for each process. Nothing is buffered, so a kill loses nothing."""

import binascii
import os
import time

from . import MYPY

if MYPY:
    from typing import Any

FOLDER = os.environ.get("BLINDREPRO_RECORD_INTO", "")
SEED_SHIFT = int(os.environ.get("BLINDREPRO_RECORD_SEED_SHIFT") or 0)
MOST_BYTES = 256 * 2**20
_now = time.time
_said = set()  # type: set[Any]


class _File(object):
    process = descriptor = size = 0
    encode = None  # type: Any


def write(event, data=None, **fields):
    # type: (str, Any, **Any) -> None
    """`data` is stored as base64, which goes around the JSON encoder: it needs no escapes, and may be large."""
    if _File.process != os.getpid():
        _open()
    if _File.size > MOST_BYTES:
        return
    fields["event"], fields["time"] = event, _now()
    line = _File.encode(fields).encode("ascii")
    if data is not None:
        line = b"".join((line[:-1], b',"data":"', binascii.b2a_base64(data)[:-1], b'"}'))
    _File.size += len(line) + 1
    if _File.size > MOST_BYTES:
        line = _File.encode({"event": "limit", "time": _now(), "what": "the recording was full"}).encode("ascii")
    os.write(_File.descriptor, line + b"\n")


def once(kind, what):
    # type: (str, str) -> None
    if (kind, what) not in _said:
        _said.add((kind, what))
        write(kind, what=what)


def written():
    # type: () -> int
    return _File.size


def _open():
    # type: () -> None
    import json

    _File.encode = json.JSONEncoder(separators=(",", ":"), default=str, check_circular=False).encode
    name = os.path.join(FOLDER, "%d-%d.jsonl" % (_now() * 1e6, os.getpid()))
    _File.descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
    _File.process, _File.size = os.getpid(), 0
