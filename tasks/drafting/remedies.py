"""The ways in which one leak could be closed, the one that takes the least away first."""

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from blindrepro.python_syntax import parse_python
from blindrepro.tasks.format.asset_section import Redaction
from blindrepro.tasks.hiding.cuts import Cut
from blindrepro.tasks.hiding.redaction import redact_file
from blindrepro.tasks.hiding.texts import is_prose
from blindrepro.tasks.instance import Instance
from blindrepro.tasks.leaks.binary_tables import PARQUET
from blindrepro.tasks.leaks.contents import MOST_BYTES, contents
from blindrepro.tasks.leaks.findings import ASSETS, ENVIRONMENT, Leak
from blindrepro.tasks.leaks.scan import scanner_for
from blindrepro.tasks.leaks.trees import Scanner
from blindrepro.tasks.origins import origin_of

_CODE = (".py", ".so", ".ipynb")
_FOR_THE_EYE = (".svg", "METADATA", "PKG-INFO")
_TAKEN: dict[Redaction, str] = {
    "outputs": "its outputs",
    "rows": "the samples' rows",
    "gold": "the samples' gold",
    "claim": "the claim and the scores like it",
}


@dataclass(frozen=True)
class Remedy:
    cuts: tuple[Cut, ...]
    note: str

    @classmethod
    def hiding(cls, path: str, why: str) -> "Remedy":
        return cls((Cut.of(path, "hide"),), f"Hidden from the agent: {path}, which {why}.")

    @classmethod
    def redacting(cls, path: str, *ways: Redaction) -> "Remedy":
        note = f"Taken out of {path}: {', and '.join(_TAKEN[how] for how in ways)}."
        return cls(tuple(Cut.of(path, how) for how in ways), note)


@dataclass(frozen=True)
class Remedies:
    instance: Instance
    """With its leaks still in sight."""
    is_checked: Callable[[], bool]
    """Whether a reference will show what a remedy changes. If not, no file goes that holds more than the secret."""

    def for_leak(self, leak: Leak) -> Iterator[Remedy]:
        path, file = leak.path, self._file(leak.path)
        if file is None:
            return
        if leak.kind == "secret":  # a copy of a hidden file may be the one that the program reads
            yield from [Remedy.hiding(path, "is a copy of a secret")] if leak.member else []
            return
        if leak.kind == "claim" and origin_of(self.instance.task).claim_may_show and not is_prose(path):
            return  # a guard's code runs as it stands, whatever it comes to hold
        hiding = Remedy.hiding(path, f"holds the {leak.kind}")
        is_all_secret = leak.kind == "gold" and self._holds_only_gold(file)
        if is_all_secret:
            yield hiding
        if path.startswith(f"{ASSETS}/") and file.is_file() and not leak.member:
            yield from (Remedy.redacting(path, *ways) for ways in _ways(leak) if self._can_redact(file, ways))
        if is_all_secret or file.suffix.lower() in _CODE:
            return
        if (leak.kind == "claim" and (is_prose(path) or path.endswith(_FOR_THE_EYE))) or self.is_checked():
            yield hiding

    @cached_property
    def _scanner(self) -> Scanner:
        return scanner_for(self.instance.task, self.instance.public.room.inputs)

    def _file(self, path: str) -> Path | None:
        """None for what no glob can hide: the statement, the inputs, or a whole asset."""
        room, (top, *below) = self.instance.public.room, PurePosixPath(path).parts
        if top == ENVIRONMENT:
            return room.environment.site_packages.joinpath(*below)
        return room.assets[below[0]].joinpath(*below[1:]) if top == ASSETS and len(below) > 1 else None

    def _redacted(self, file: Path, ways: tuple[Redaction, ...]) -> bytes | None:
        with suppress(ValueError):
            if file.stat().st_size <= MOST_BYTES:
                return redact_file(file.name, file.read_bytes(), ways, self._scanner)
        return None

    def _can_redact(self, file: Path, ways: tuple[Redaction, ...]) -> bool:
        redacted = self._redacted(file, ways)
        if redacted is None or redacted == file.read_bytes():
            return False
        return file.suffix != ".py" or _computes_alike(file.read_bytes(), redacted) or self.is_checked()

    def _holds_only_gold(self, file: Path) -> bool:
        """A folder of the samples' own files, or one table with a row for each sample and no others."""
        if not file.is_file():
            return True
        rest = self._redacted(file, ("rows",))
        if rest is not None and len(rest.splitlines()) <= 1 and not rest.lstrip().startswith((b"{", b"[{", PARQUET)):
            return True
        with suppress(ValueError):
            lengths = [len(table) for content in contents(file) for table in content.tables()]
            return len(lengths) == 1 and lengths[0] - self._scanner.gold.samples in (0, 1)
        return False


def _ways(leak: Leak) -> list[tuple[Redaction, ...]]:
    if leak.path.lower().endswith(".ipynb"):
        return [("outputs",), ("outputs", "claim")] if leak.kind == "claim" else [("outputs",)]
    return [("claim",)] if leak.kind == "claim" else [("rows",), ("gold",)]


def _computes_alike(source: bytes, redacted: bytes) -> bool:
    """Whether two Python programs have the same numbers, so that only comments and texts were blanked."""

    def numbers(program: bytes) -> list[object]:
        constants = (node.value for node in ast.walk(parse_python(program)) if isinstance(node, ast.Constant))
        return [value for value in constants if isinstance(value, int | float)]

    try:
        return numbers(source) == numbers(redacted)
    except SyntaxError:
        return False
