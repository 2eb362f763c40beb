"""Names that can be published: they say nothing of the machine, and different things keep different names."""

import re
from collections.abc import Mapping
from typing import TypeVar

from agent.settings import SCRIPTED

K = TypeVar("K")
MOST_CHARS = 80
_SCRIPT_FOLDER = re.compile(rf"(?<={SCRIPTED})(?:(?!\+{SCRIPTED}).)*/")
_QUOTED_FOLDER = re.compile(r"""(?<=["'])~?/[^"']*/""")
_FOLDER = re.compile(r"""(?<![\w./-])~?(?:/[^\s/"']+)+/""")


def model_name(model: str) -> str:
    """A script, a local model or an agent's command may be named by a path. Only its last part is kept."""
    name = _FOLDER.sub("", _QUOTED_FOLDER.sub("", _SCRIPT_FOLDER.sub("", model)))
    return name if len(name) <= MOST_CHARS else name[: MOST_CHARS - 1] + "…"


def distinct(names: Mapping[K, str]) -> dict[K, str]:
    """A name that is already taken gets a number."""
    taken: dict[str, K] = {}
    for key, name in names.items():
        free, number = name, 1
        while free in taken:
            number += 1
            free = f"{name} ({number})"
        taken[free] = key
    return {key: name for name, key in taken.items()}
