"""Whether one program is a near copy of another. A copy that agrees with its original shows nothing."""

import ast

from blindrepro.python_syntax import parse_python

LEAST_DIFFERENCES = 4
"""Replacing one word makes two differences: each program then has a word that the other lacks."""
LEAST_SHARE = 0.25
_PLUMBING = {
    *("json", "load", "loads", "dump", "dumps", "open", "read", "write", "close", "print", "file", "encoding"),
    *("sys", "os", "path", "insert", "append", "join", "map", "zip", "list", "dict", "enumerate", "__name__"),
    *("__main__", "inputs.jsonl", "predictions.jsonl", "id", "prediction", "r", "w", "utf-8", "\n", ""),
}
"""What any program may use to read its inputs and write its predictions."""


def are_near_copies(one: bytes, other: bytes) -> bool:
    """They are, if one only adds to what the other uses, or if they differ in little of it."""
    ours, theirs = _words_used(one), _words_used(other)
    if ours <= theirs or theirs <= ours:
        return True
    return len(ours ^ theirs) < max(LEAST_DIFFERENCES, LEAST_SHARE * len(ours | theirs))


def _words_used(source: bytes) -> set[object]:
    """Its constants, operators and others' names. Its own names, its order and its comments play no part."""
    try:
        nodes = list(ast.walk(parse_python(source)))
    except (SyntaxError, ValueError, RecursionError):  # the task's Python may be newer than ours
        return set(source.split())
    words: set[object] = set()
    own: set[object] = set()
    for node in nodes:
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.FunctionDef(name=name):
                own.add(f"name {name}")
            case ast.Name(id=name) if name not in _PLUMBING:
                words.add(f"name {name}")
            case ast.alias(name=imported, asname=alias):
                words.add(imported)
                own.add(f"name {alias or imported}")
            case ast.Expr(value=ast.Constant(value=docstring)):
                own.add(docstring)
            case ast.Constant(value=word) | ast.Attribute(attr=word) | ast.ImportFrom(module=word):
                words.add(word)
            case ast.operator() | ast.cmpop() | ast.boolop() | ast.unaryop():
                words.add(type(node))
    return words - own - _PLUMBING
