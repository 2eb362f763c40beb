"""The Python that task environments are made from: the one underneath this program's own virtual environment."""

import os
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    prefix: Path
    stdlib: Path
    runtime: str
    """For example `linux-x86_64 cpython-3.11.7`."""


def host_interpreter() -> Interpreter:
    version = ".".join(map(str, sys.version_info[:3]))
    return Interpreter(
        executable=Path(sys._base_executable).resolve(),  # type: ignore[attr-defined]
        prefix=Path(sys.base_prefix).resolve(),
        stdlib=Path(os.__file__).parent.resolve(),
        runtime=f"{sysconfig.get_platform()} {sys.implementation.name}-{version}",
    )
