"""Whether programs that were written with the answers in sight only look them up.

It catches a table, in the code or keyed by exact inputs. One that is disguised with care would pass.
"""

import ast
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from blindrepro.exec import cache
from blindrepro.exec.sandbox import Progress
from blindrepro.python_syntax import parse_python
from blindrepro.tasks.errors import InvalidTask
from blindrepro.tasks.inputs import Inputs
from blindrepro.tasks.instance import Instance
from blindrepro.tasks.soundness import RunFailed, kept_run
from blindrepro.verify.predictions import Predictions
from blindrepro.verify.rules import AgreementRule

MOST_VALUES = 40
"""In one statement. Settings take fewer, and a list of columns can be read from the data."""
NUDGE = 1 + 1e-12
_VALUE_IN_TEXT = re.compile(r"\d|[^\W\d]{1,16}")
_ADVICE = "Compute the predictions by the authors' method, and read the gold from the repository's files"


def refuse_tables(programs: Mapping[str, str], samples: int) -> None:
    """Raises InvalidTask. `programs` are by their names."""
    most = min(MOST_VALUES, max(samples - 1, MOST_VALUES // 2))
    for name, code in programs.items():
        try:
            statements = [node for node in ast.walk(parse_python(code)) if isinstance(node, ast.stmt)]
        except (SyntaxError, ValueError) as error:
            raise InvalidTask(f"{name} is not Python: {error}") from error
        for statement in statements:
            is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if not is_docstring and _values_in(statement) > most:
                raise InvalidTask(f"{name} holds a table of values, at line {statement.lineno}. {_ADVICE}")


def _values_in(node: ast.AST) -> int:
    """How many constants it holds, without the statements under it. A text or a long number counts as many."""
    if not isinstance(node, ast.Constant):
        return sum(_values_in(child) for child in ast.iter_child_nodes(node) if not isinstance(child, ast.stmt))
    if isinstance(node.value, str | bytes):
        return len(_VALUE_IN_TEXT.findall(str(node.value)))
    return node.value.bit_length() if isinstance(node.value, int) and node.value >> 32 else 1


def refuse_look_ups(instance: Instance, predictions: Predictions, progress: Progress) -> None:
    """Raises InvalidTask. A method hardly notices inputs that are moved by a hair, and a table no longer finds them."""
    room, reference = instance.sealed.room, instance.sealed.reference
    rows = [msgspec.json.decode(line) for line in room.inputs.lines]
    telling = [name for name in rows[0] if 2 * len({str(row[name]) for row in rows}) > len(rows)]
    nudged = [row | {name: _nudged(row[name]) for name in telling} for row in rows]
    if nudged == rows or room.inputs.file_columns or reference is None:
        return
    store = partial(Inputs.store, nudged, (), Path())
    folder = cache.entry("sealed", cache.key_of("nudged", room.inputs.folder.name), store)
    moved = "on inputs that were moved by a hair"
    try:
        given = kept_run(replace(room, inputs=Inputs(folder, ())), reference, 0, f"reference.py {moved}", progress)
    except RunFailed as error:
        raise InvalidTask(f"reference.py fails {moved}, as a table would. {_ADVICE}.\n{error}") from error
    lost = int((~given.predictions.matches(predictions, AgreementRule())).sum())
    if 2 * lost > len(rows) or (lost and len(set(map(str, given.predictions.values()))) == 1):
        raise InvalidTask(f"reference.py loses {lost:,} of its predictions {moved}, as a table would. {_ADVICE}")


def _nudged(value: Any) -> Any:
    """Whole numbers and single words may be names, so they stay."""
    if isinstance(value, dict):
        return {name: _nudged(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_nudged, value))
    if isinstance(value, float) and not value.is_integer():
        return value * NUDGE
    return f"{value} " if isinstance(value, str) and " " in value else value
