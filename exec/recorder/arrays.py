"""Stores the values of an array, a tensor, a column or a list. Equal contents are written once."""

import array
import sys
import zlib

from . import MYPY, events

if MYPY:
    from typing import Any

MOST_VALUES = 4 * 10**6
MOST_REMEMBERED = 200000
TEXTS = (str, type(b"".decode()))
_stored = set()  # type: set[str]


def as_numpy(value):
    # type: (Any) -> Any
    """None where it has no values yet, as a tensor of a graph, or too many."""
    numpy = sys.modules.get("numpy")
    if numpy is None or value is None:
        return None
    if hasattr(value, "detach"):
        if value.numel() > MOST_VALUES or value.is_sparse:
            return None
        value = value.detach().cpu()
        value = (value.float() if "bfloat" in str(value.dtype) else value).numpy()
    elif (hasattr(value, "op") and not hasattr(value, "numpy")) or "Tracer" in type(value).__name__:
        return None
    elif hasattr(value, "toarray"):
        value = value.toarray() if value.shape[0] * value.shape[1] <= MOST_VALUES else None
    values = numpy.asarray(value)
    return values if 0 < values.size <= MOST_VALUES and (values.ndim or values.dtype.kind != "O") else None


def plain(value):
    # type: (Any) -> Any
    """One sample's value, as a number or a text."""
    if isinstance(value, TEXTS + (int, float)):
        return value
    if hasattr(value, "item"):
        return value.item()
    if hasattr(value, "numpy"):
        return value.numpy().item()
    if value is None or isinstance(value, (bytes, tuple, list)) or type(value).__name__ == "long":
        return repr(value)
    raise TypeError("not a sample's value")


def store(value):
    # type: (Any) -> str | None
    """The name under which the recording holds these values."""
    try:
        return _store(value)
    except (TypeError, ValueError, NotImplementedError):
        return None  # programs compare all sorts of things that are no samples


def _store(value):
    # type: (Any) -> str | None
    if isinstance(value, bytearray):
        return _write("|u1", (len(value),), bytes(value))
    if isinstance(value, (list, tuple)) and value and (isinstance(value[0], TEXTS) or not hasattr(value[0], "__len__")):
        return _store_list(value)
    values = as_numpy(value)
    if values is None:
        return None
    if values.dtype.kind not in "biuf":
        return _store_list(values.ravel().tolist(), values.shape)
    if values.dtype.kind in "iu" and values.min() >= 0 and values.max() < 256:
        values = values.astype("u1")
    return _write(values.dtype.str, values.shape, values.tobytes())


def _store_list(values, shape=None):
    # type: (Any, Any) -> str | None
    shape = shape or (len(values),)
    if len(values) > MOST_VALUES:
        return None
    if type(values[0]) in (int, bool):
        try:
            return _write("|u1", shape, bytes(bytearray(values)))
        except (TypeError, ValueError):
            pass
    try:
        numbers = array.array("d", values)  # type: Any
        return _write("<f8", shape, numbers.tobytes() if hasattr(numbers, "tobytes") else numbers.tostring())
    except TypeError:
        import json

        return _write("json", shape, json.dumps(values, default=plain).encode("ascii"))


def _write(dtype, shape, data):
    # type: (str, Any, bytes) -> str
    sums = (zlib.crc32(data) & 0xFFFFFFFF, zlib.adler32(data) & 0xFFFFFFFF)
    name = "%08x%08x" % sums + dtype + "x".join(map(str, shape))
    if name not in _stored:
        if len(_stored) < MOST_REMEMBERED:
            _stored.add(name)
        events.write("array", name=name, dtype=dtype, shape=shape, data=data)
    return name
