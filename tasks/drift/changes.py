"""What a list of changes makes: a witness, and a diff."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from blindrepro.tasks.drift import witness_script
from blindrepro.tasks.format.recipe import Change

Splice = tuple[int, int, str]


def splices(changes: Iterable[Change]) -> dict[str, list[Splice]]:
    """For each file, in the order of its text. Of two changes that keep the same text, the later is the outer."""
    ranked: list[tuple[tuple[int, ...], str, Splice]] = []
    for order, change in enumerate(changes):
        start, end = change.span
        opened, closed = change.keep or (end, end)
        ranked.append(((start, 1, -end, opened - closed, -order), change.file, (start, opened, change.before)))
        if change.keep:
            ranked.append(((closed, 0, -start, closed - opened, order), change.file, (closed, end, change.after)))
    by_file: dict[str, list[Splice]] = {}
    for _, file, splice in sorted(ranked):
        by_file.setdefault(file, []).append(splice)
    return by_file


def witness(changes: Sequence[Change]) -> bytes:
    """One ordinary program that gives the sealed run's predictions."""
    last_line = f"globals().update(run_release(edited_files({splices(changes)!r}), __name__))"
    return Path(witness_script.__file__).read_bytes() + f"\n\n{last_line}\n".encode()


def diff(changes: Sequence[Change], read: Callable[[str], bytes]) -> str:
    """For a person. `altered` and the other functions that it brings in are defined in the witness."""
    lines: list[str] = []
    for name, edits in sorted(splices(changes).items()):
        old, new = read(name).decode(), witness_script.spliced(read(name), edits).decode()
        lines += difflib.unified_diff(old.splitlines(), new.splitlines(), name, name, lineterm="", n=1)
    return "\n".join(lines) + "\n"
