"""Changing a program's text, and the checks that cost no execution."""

import ast
import difflib
import re

from blindrepro.agent.arguments import Refusal
from blindrepro.agent.text import clip, numbered
from blindrepro.python_syntax import parse_python


def patched(source: str, old: str, new: str) -> str:
    """Replace the one place where `old` stands, unless that adds a fault."""
    if not old.strip():
        raise Refusal("`old` is empty. To insert text, put a nearby line in `old`, and repeat it in `new`.")
    if old == new:
        raise Refusal("`old` and `new` are the same.")
    places = [found.start() for found in re.finditer(f"(?={re.escape(old)})", source)]  # overlapping ones too
    if not places:
        raise Refusal(
            f"`old` is not in the program. Copy it exactly, without line numbers. Nearest:\n{_nearest(source, old)}"
        )
    if len(places) > 1:
        lines = ", ".join(str(source.count("\n", 0, place) + 1) for place in places[:10])
        raise Refusal(f"`old` stands in {len(places)} places (lines {lines}). Include more of the lines around it.")
    result = source.replace(old, new, 1)
    before, after = faults(source), faults(result)
    # A program that does not parse may need several patches, and hides its other faults until it does.
    if _parse(source) and (added := [f"line {line}: {fault}" for fault, line in after.items() if fault not in before]):
        raise Refusal("The patch was not applied, because the result has a fault: " + "; ".join(added))
    return result


def faults(source: str) -> dict[str, int]:
    """A syntax error, or each undefined name, with its line."""
    from pyflakes import checker, messages

    try:
        compile(source, "program.py", "exec", dont_inherit=True)
        found = checker.Checker(parse_python(source), "program.py").messages
    except SyntaxError as error:
        return {f"syntax error: {error.msg}": error.lineno or 1}
    except (ValueError, RecursionError, MemoryError):
        return {"syntax error: the text cannot be parsed": 1}
    undefined = (messages.UndefinedName, messages.UndefinedLocal)
    return {m.message % m.message_args: m.lineno for m in reversed(found) if isinstance(m, undefined)}


def normalised(source: str) -> str:
    """The same for two programs that differ only in comments and layout."""
    return _parse(source) or source


def _parse(source: str) -> str | None:
    try:
        return ast.dump(parse_python(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _nearest(source: str, old: str) -> str:
    lines, wanted = source.split("\n"), old.strip().split("\n")
    likeness = [difflib.SequenceMatcher(None, wanted[0][:200], line.strip()[:200]).ratio() for line in lines]
    best = likeness.index(max(likeness))
    start = max(best - 1, 0)
    return clip(numbered("\n".join(lines[start : best + len(wanted) + 1]), start + 1), 2000)
