"""Runs the release with some edits to its own text, and to the Python and configuration that it uses.

This file is the start of every witness, so it needs only the standard library.
"""

import builtins
import io
import os
import sys
import sysconfig
import tempfile
import types
from importlib.machinery import SourceFileLoader
from typing import Any

RELEASE = "assets/release/evaluate.py"
_layers: dict[type, list[Any]] = {}


def altered(
    value: Any, step: Any, axis: int | None = None, part: Any = slice(None), when: Any = True, weight: Any = None
) -> Any:
    """The value after a step. With an axis, the step holds only for that part of it; with a weight, only so far."""
    if not when:
        return value
    if weight:
        return value + weight(value) * (step(value) - value)
    if axis is None:
        return step(value)
    if isinstance(value, list):
        chosen = range(len(value))[part]
        return [step(entry) if at in chosen else entry for at, entry in enumerate(value)]
    result = value.clone() if hasattr(value, "clone") else value.copy()
    index = (*[slice(None)] * (axis % value.ndim), part)
    result[index] = step(value)[index]
    return result


def previous(value: Any, axis: int) -> Any:
    """In each place along the axis, the entry before it. The first keeps its own."""
    return value[(*[slice(None)] * (axis % value.ndim), [0, *range(value.shape[axis] - 1)])]


def place_weight(value: Any, axis: int) -> Any:
    """i / n in the i-th of the n places along the axis."""
    return (value * 0 + 1).cumsum(axis) / value.shape[axis]


def size_weight(value: Any, half: float) -> Any:
    """From 0 towards 1 as the value's size grows, and a half where that is `half`."""
    return abs(value) / (abs(value) + half)


def without(items: Any, part: Any) -> list[Any]:
    kept = list(items)
    del kept[part]
    return kept


def layer_of(owner: Any) -> int:
    """Which object of its class this is, from 0, in the order of their first use."""
    known = _layers.setdefault(type(owner), [])
    if not any(owner is other for other in known):
        known.append(owner)
    return [owner is other for other in known].index(True)


def located(name: str) -> str:
    top, _, below = name.partition("/")
    return os.path.realpath(os.path.join(sysconfig.get_path("purelib"), below) if top == "site-packages" else name)


def spliced(source: bytes, splices: list[Any]) -> bytes:
    for start, end, text in reversed(splices):
        source = source[:start] + text.encode() + source[end:]
    return source


def edited_files(edits: dict[str, list[Any]]) -> dict[str, bytes]:
    """By real path. The release is always among them."""
    sources = {}
    for name in {RELEASE, *edits}:
        with open(located(name), "rb") as file:
            sources[located(name)] = spliced(file.read(), edits.get(name, []))
    return sources


def run_release(sources: dict[str, bytes], run_as: str) -> dict[str, Any]:
    """Returns what it defined. A process that multiprocessing spawns runs it under another name, to get that."""
    helpers = (altered, previous, place_weight, size_weight, without, layer_of)
    builtins.__dict__.update({helper.__name__: helper for helper in helpers})
    plain_code, plain_open, copies = SourceFileLoader.get_code, open, {}
    for path in (path for path in sources if not path.endswith(".py")):
        with tempfile.NamedTemporaryFile(delete=False) as copy:
            copy.write(sources[path])
        copies[path] = copy.name

    def get_code(loader: Any, name: str) -> Any:
        source = sources.get(os.path.realpath(loader.path))
        return plain_code(loader, name) if source is None else loader.source_to_code(source, loader.path)

    def open_edited(file: Any, *arguments: Any, **keywords: Any) -> Any:
        path = "" if isinstance(file, int) else os.path.realpath(file)
        return plain_open(copies.get(path, file), *arguments, **keywords)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment]
    if copies:
        builtins.open = io.open = open_edited
    main = types.ModuleType(run_as)
    main.__file__ = os.path.abspath("program.py")
    sys.modules["__witness__"], sys.modules[run_as] = sys.modules[run_as], main
    exec(compile(sources[located(RELEASE)], RELEASE, "exec"), main.__dict__)
    return {} if run_as == "__main__" else main.__dict__
