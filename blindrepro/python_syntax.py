"""Parsing Python from any thread."""

import ast
import threading

_parsing = threading.RLock()
"""Python 3.11 keeps the depth of the tree in one place for all threads, and raises SystemError if two meet there."""


def parse_python(source: str | bytes) -> ast.Module:
    with _parsing:
        return ast.parse(source)


def parse_expression(source: str) -> ast.Expression:
    with _parsing:
        return ast.parse(source, mode="eval")
