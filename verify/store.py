"""A file of one JSON line followed by arrays. It loads at the speed of the disk, and holds no pickle."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from verify.values import Array
from verify.verdict import BrokenTask

FORMAT = 1


def save(path: Path, header: dict[str, Any], arrays: Sequence[Array]) -> None:
    with open(path, "wb") as file:
        file.write(json.dumps({"format": FORMAT, "arrays": len(arrays), **header}).encode() + b"\n")
        for array in arrays:
            np.save(file, array, allow_pickle=False)


def load(path: Path) -> tuple[dict[str, Any], list[Array]]:
    try:
        with open(path, "rb") as file:
            header = json.loads(file.readline())
            if header["format"] == FORMAT:
                return header, [np.load(file, allow_pickle=False) for _ in range(header["arrays"])]
    except (OSError, ValueError, EOFError, KeyError, TypeError):
        pass
    raise BrokenTask(f"{path} is missing, damaged or from another version. Clear the cache and run again.")
