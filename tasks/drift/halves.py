"""A task split for drift: its examples, its judged samples, and the room in which the release is an asset."""

import ast
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from blindrepro.exec import cache
from blindrepro.python_syntax import parse_python
from blindrepro.tasks.assets.laying_out import files_in, for_sandbox
from blindrepro.tasks.clean_room import CleanRoom
from blindrepro.tasks.errors import PreparationError
from blindrepro.tasks.inputs import FILES, INPUTS, Inputs, seeded_key
from blindrepro.tasks.instance import Instance
from blindrepro.verify.rules import AgreementRule

RELEASE, PUBLISHED = "release", "published"
LEAST_SAMPLES, MOST_SAMPLES, MOST_INPUT_BYTES = 40, 1500, 1_500_000
LARGE_MODEL_BYTES, SAMPLES_OF_A_LARGE_TASK = 50 << 20, 200
FOUNDATIONS = {"jax", "jaxlib", "numba", "numpy", "onnxruntime", "pandas", "pyarrow", "scipy", "tensorflow", "torch"}
"""Nobody's unreleased code is in these."""


@dataclass(frozen=True)
class Halves:
    """The split does not depend on the seed, so no instance's example is another's judged sample."""

    room: CleanRoom
    """With the release, and with the examples followed by the judged samples."""
    examples: Inputs
    judged: Inputs
    judged_rows: list[int]
    rule: AgreementRule
    packages: list[str]
    """Those whose Python may be changed."""

    def read(self, name: str) -> bytes:
        """A file, by the name that a program sees."""
        top, _, below = name.partition("/")
        if top == "site-packages":
            return (self.room.environment.site_packages / below).read_bytes()
        asset, _, below = below.partition("/")
        return (self.room.assets[asset] / below).read_bytes()

    def may_change(self, name: str) -> bool:
        top, folder = name.split("/")[:2]
        return top == "assets" or folder.removesuffix(".py") in self.packages


def split(base: Instance) -> Halves:
    room, rule, release = base.public.room, base.sealed.key.rule, base.sealed.reference or b""
    ids = room.inputs.draw(seeded_key(0, "halves")).ids
    firsts: dict[bytes, int] = {}
    for row, line in enumerate(room.inputs.lines):  # a repeat on the other side could simply be looked up
        firsts.setdefault(line, row)
    rows = sorted(firsts.values(), key=ids.__getitem__)[: _most_samples(room)]
    if len(rows) < LEAST_SAMPLES:
        few = f"it has {len(rows)} different inputs, and drift needs {LEAST_SAMPLES}"
        raise PreparationError(f"{base.task.name} can carry no change: {few}")
    examples, judged = rows[::2], sorted(rows[1::2])
    key = cache.key_of(RELEASE, release.hex())
    folder = cache.entry("assets", key, lambda new: (new / "evaluate.py").write_bytes(release))
    assets = {**room.assets, **for_sandbox({RELEASE: folder}, room.sandbox)}
    return Halves(
        room=replace(room, assets=assets, inputs=subset(room.inputs, examples + judged)),
        examples=subset(room.inputs, examples),
        judged=subset(room.inputs, judged),
        judged_rows=judged,
        rule=msgspec.structs.replace(rule, max_differing=max(rule.max_differing, 0.01, 3 / len(examples))),
        packages=_imported_packages(release, room.environment.site_packages),
    )


def subset(inputs: Inputs, rows: Sequence[int]) -> Inputs:
    def store(folder: Path) -> None:
        lines = [inputs.lines[row] for row in rows]
        (folder / INPUTS).write_bytes(b"".join(line + b"\n" for line in lines))
        (folder / FILES).mkdir()
        for name in {msgspec.json.decode(line)[column] for line in lines for column in inputs.file_columns}:
            cache.link(inputs.folder / FILES / name, folder / FILES / name)

    return Inputs(cache.entry("sealed", cache.key_of(inputs.folder.name, list(rows)), store), inputs.file_columns)


def _most_samples(room: CleanRoom) -> int:
    """By sizes and not by time, so that every machine takes the same samples."""

    def size(folder: Path) -> int:
        return sum(file.stat().st_size for file in files_in(folder).values() if file.is_file())

    if sum(map(size, room.assets.values())) > LARGE_MODEL_BYTES:
        return SAMPLES_OF_A_LARGE_TASK
    inputs = room.inputs
    fitting = MOST_INPUT_BYTES * len(inputs.lines) // (sum(map(len, inputs.lines)) + size(inputs.folder / FILES))
    return min(max(fitting, SAMPLES_OF_A_LARGE_TASK), MOST_SAMPLES)


def _imported_packages(release: bytes, site_packages: Path) -> list[str]:
    names: list[str] = []
    with suppress(SyntaxError):  # running it will say so
        for node in ast.walk(parse_python(release)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                names.append(node.module or "")
    tops = {name.partition(".")[0] for name in names} - FOUNDATIONS - sys.stdlib_module_names - {""}
    return sorted(top for top in tops if (site_packages / top).is_dir() or (site_packages / f"{top}.py").is_file())
