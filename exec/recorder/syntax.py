"""Reads syntax trees alike in every version of Python."""

import ast

from . import MYPY

if MYPY:
    from typing import Any

FUNCTIONS = ("FunctionDef", "AsyncFunctionDef")


def kind(node):
    # type: (Any) -> str
    return type(node).__name__


def called(node):
    # type: (Any) -> str
    """The last part of the name of what a call calls, or nothing."""
    if kind(node) != "Call":
        return ""
    return str(getattr(node.func, "attr", None) or getattr(node.func, "id", ""))


def is_constant(node):
    # type: (Any) -> bool
    if kind(node) == "UnaryOp":
        return is_constant(node.operand)
    if kind(node) in ("Tuple", "List", "Set"):
        return all(map(is_constant, node.elts))
    return kind(node) in ("Constant", "Num", "Str", "Bytes", "NameConstant") or name(node) in ("True", "False", "None")


def constant(node):
    # type: (Any) -> Any
    field = {"Constant": "value", "Str": "s", "Num": "n"}.get(kind(node))
    return getattr(node, field) if field else None


def name(node):
    # type: (Any) -> str
    return str(node.id) if kind(node) == "Name" else ""


def words(node):
    # type: (Any) -> list[str]
    """The names and attributes in it."""
    return [
        part.id if kind(part) == "Name" else part.attr for part in walk(node) if kind(part) in ("Name", "Attribute")
    ]


def indexing(node):
    # type: (Any) -> list[Any]
    """`a[i]` as [a, i]. Anything else stands alone."""
    if kind(node) != "Subscript":
        return [node]
    return [node.value, node.slice.value if kind(node.slice) == "Index" else node.slice]


def set_index(node, index):
    # type: (Any, Any) -> None
    if kind(node.slice) == "Index":
        node.slice.value = index
    else:
        node.slice = index


def walk(node):
    # type: (Any) -> list[Any]
    """Like `ast.walk`, and faster. A third of all nodes only say Load or Store, and are left out."""
    parts = [node]
    for part in parts:
        for field in part._fields:
            value = getattr(part, field, None)
            if isinstance(value, list):
                parts += [item for item in value if isinstance(item, ast.AST)]
            elif isinstance(value, ast.AST) and field != "ctx":
                parts.append(value)
    return parts


def expression(source, like):
    # type: (str, Any) -> Any
    """New code, at the position of old code."""
    tree = ast.parse(source, mode="eval").body
    for node in walk(tree):
        ast.copy_location(node, like)
    return tree
