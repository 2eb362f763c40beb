"""Finding what the release executes: each expression that a change could fall on, and the values that it gives."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec

from blindrepro.exec import cache
from blindrepro.exec.sandbox import Progress
from blindrepro.python_syntax import parse_python
from blindrepro.tasks.drift.halves import Halves, subset
from blindrepro.tasks.drift.runner import Runner
from blindrepro.tasks.drift.witness_script import RELEASE
from blindrepro.tasks.errors import PreparationError
from blindrepro.tasks.format.recipe import GENERATOR, Change, Span

FEW_SAMPLES = 47
"""For a second look, which shows what depends on the number of samples. No batch has this size."""
_SETTINGS = (".json", ".yaml", ".yml", ".toml", ".cfg", ".ini")
_MOST_SETTINGS_BYTES = 20_000
_WATCHED = (
    *(ast.Attribute, ast.BinOp, ast.BoolOp, ast.Call, ast.Compare, ast.Constant, ast.IfExp),
    *(ast.List, ast.ListComp, ast.Name, ast.Subscript, ast.UnaryOp),
)
_NEVER_ENTERED = (ast.JoinedStr, ast.Raise, ast.Assert, ast.Delete, ast.arguments, ast.pattern, ast.While)
_COMPILED = re.compile(r"jit|vectorize|script|compile")
"""Decorators whose functions are not run as Python."""


class Seen(msgspec.Struct, frozen=True):
    """What an expression gave in one execution."""

    calls: int
    zeros: float
    """The share of its calls that gave 0."""
    kinds: list[str]
    shapes: list[list[int]]
    quantiles: list[float]
    """Of its numbers other than 0, or of its counts of words, in steps of 5%."""
    input_texts: int
    variables: dict[str, list[Any]]
    """The common values of each plain variable around it that changed between its calls."""
    peers: list[str]
    """Variables that held an array of its shape."""
    owners: int


class Survey(msgspec.Struct, frozen=True):
    modules: list[str]
    settings: list[str]
    """The configuration files that it reads."""
    seen: dict[str, dict[str, tuple[Seen, Seen]]]
    """By file and place: on all the examples, and on a few."""


class PythonFile:
    """A Python file, with the place of each node."""

    def __init__(self, name: str, text: bytes) -> None:
        self.name, self.text = name, text
        with warnings.catch_warnings(action="ignore"):
            self.tree = parse_python(text.decode("utf-8-sig"))
        self._lines = [3 if text.startswith(b"\xef\xbb\xbf") else 0, *accumulate(map(len, text.splitlines(True)))]
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def span(self, node: Any) -> Span:
        return self._lines[node.lineno - 1] + node.col_offset, self._lines[node.end_lineno - 1] + node.end_col_offset

    def place(self, node: ast.AST) -> str:
        return "{}-{}".format(*self.span(node))

    def above(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def wrapped(self, kind: str, node: ast.AST, before: str, after: str) -> Change:
        span = self.span(node)
        space = " " * self.text[span[0] - 1 : span[0]].isalnum()  # as in `return-x`
        return Change(kind=kind, file=self.name, span=span, keep=span, before=space + before, after=after)

    def expressions(self, called: Collection[int]) -> Iterator[ast.expr]:
        """In the functions that start on these lines. A package's top level is left alone: it runs only once."""

        def visit(node: ast.AST, runs: bool) -> Iterator[ast.expr]:
            children = list(ast.iter_child_nodes(node))
            if isinstance(node, ast.FunctionDef):
                compiled = any(_COMPILED.search(ast.unparse(decorator)) for decorator in node.decorator_list)
                runs = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)]) in called
                children = [] if compiled else list(node.body)
            elif isinstance(node, ast.ClassDef):
                children = list(node.body)
            elif isinstance(node, ast.AnnAssign):
                children = [node.value] if node.value else []
            elif runs and isinstance(node, _WATCHED) and self._has_value(node):
                yield node
            for child in () if isinstance(node, _NEVER_ENTERED) else children:
                yield from visit(child, runs)

        return visit(self.tree, self.name.startswith("assets/"))

    def _has_value(self, node: ast.expr) -> bool:
        parent = self.parents[node]
        is_called = isinstance(parent, ast.Call) and parent.func is node
        is_text = isinstance(node, ast.Constant) and not isinstance(node.value, int | float)
        return isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and not (is_called or is_text)


@dataclass(frozen=True, eq=False)
class Site:
    """An expression that ran both on all the examples and on a few, so not only in a rare case."""

    source: PythonFile
    node: ast.expr
    seen: Seen
    seen_on_few: Seen

    @cached_property
    def kind(self) -> str:
        """array, float, numbers, text or texts, if it is data. A text counts only if it comes from the inputs."""
        kinds = set(self.seen.kinds) - ({"int"} if "float" in self.seen.kinds else set())
        if "ints" in kinds and self.seen.quantiles != self.seen_on_few.quantiles:  # counts, and not indices
            kinds = kinds - {"ints"} | {"numbers"}
        kind = kinds.pop() if len(kinds) == 1 else ""
        if kind in ("text", "texts"):
            return kind if self.seen.input_texts >= 15 else ""
        return kind if kind in ("array", "float", "numbers") and self.seen.quantiles else ""

    @property
    def is_one_word(self) -> bool:
        return self.kind == "text" and self.seen.quantiles[10] < 4

    @property
    def follows_inputs(self) -> bool:
        return self.kind.startswith("text") or self.seen.quantiles != self.seen_on_few.quantiles

    @cached_property
    def statement(self) -> ast.stmt:
        return next(node for node in self.source.above(self.node) if isinstance(node, ast.stmt))


def survey(halves: Halves, runner: Runner, progress: Progress) -> Survey:
    """Three executions, once for a task. The runner is left to import the release's packages."""

    def build(folder: Path) -> None:
        progress("finding what the reference executes")
        if runner.run([], halves.examples, "trace") is None:
            raise PreparationError(f"reference.py failed on half of the samples: {runner.found}")
        trace = runner.found
        runner.preload = trace["modules"]
        called = {name: lines for name, lines in sorted(trace["functions"].items()) if halves.may_change(name)}
        seen = _probe(halves, runner, called)
        if seen is None:
            progress("note: the code that reference.py calls cannot be watched, so only its own lines are changed")
            seen = _probe(halves, runner, {RELEASE: called[RELEASE]})
        if seen is None:
            raise PreparationError(f"reference.py failed on some of the samples: {runner.found}")
        read = (name for name in trace["opened"] if name.endswith(_SETTINGS) and halves.may_change(name))
        settings = [name for name in read if _is_small_text(halves, name)]
        (folder / "survey.json").write_bytes(msgspec.json.encode(Survey(trace["modules"], settings, seen)))

    folder = cache.entry("sealed", cache.key_of("sites", GENERATOR, halves.room.key), build)
    found = msgspec.json.decode((folder / "survey.json").read_bytes(), type=Survey)
    runner.preload = found.modules
    return found


def sites_of(found: Survey, halves: Halves) -> list[Site]:
    sites = []
    for name, seen in found.seen.items():
        source = PythonFile(name, halves.read(name))
        nodes = {source.place(node): node for node in ast.walk(source.tree) if isinstance(node, _WATCHED)}
        sites += [Site(source, nodes[place], *looks) for place, looks in seen.items()]
    return sites


def _probe(halves: Halves, runner: Runner, called: dict[str, list[int]]) -> dict[str, Any] | None:
    watched = [(source, node) for source in _parsed(halves, called) for node in source.expressions(called[source.name])]
    probes = [source.wrapped("probe", node, f"_drift_seen({at}, ", ")") for at, (source, node) in enumerate(watched)]
    looks = []
    for inputs in (halves.examples, subset(halves.examples, range(min(FEW_SAMPLES, len(halves.examples.lines) - 7)))):
        if runner.run(probes, inputs, "probe") is None:
            return None
        looks.append(msgspec.convert(runner.found, dict[str, Seen]))
    seen: dict[str, Any] = {}
    for at, (source, node) in enumerate(watched):
        if all(str(at) in look for look in looks):
            seen.setdefault(source.name, {})[source.place(node)] = [look[str(at)] for look in looks]
    return seen


def _parsed(halves: Halves, names: Collection[str]) -> Iterator[PythonFile]:
    for name in names:
        try:
            yield PythonFile(name, halves.read(name))
        except (SyntaxError, ValueError, OSError):  # compiled code, or text that is not UTF-8
            continue


def _is_small_text(halves: Halves, name: str) -> bool:
    try:
        return len(halves.read(name).decode()) <= _MOST_SETTINGS_BYTES
    except (ValueError, OSError):  # an open that failed is reported too
        return False
