"""The `hide` globs of assets and environments."""

import fnmatch
import re
from collections.abc import Callable, Iterable

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_TOKEN = re.compile(r"\*\*/|\*\*|\[!?[\w.-]+\]|.", re.DOTALL)


def matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    """Tells whether a relative POSIX path is hidden.

    `*`, `?` and `[a-z]` stay within a segment and `**` crosses them. A matching folder hides all below it, and a
    pattern with no slash matches at any depth. Unlike in .gitignore, `!` and `#` are ordinary characters.
    """
    patterns = [re.compile(_translate(glob), re.DOTALL) for glob in globs]
    return lambda path: any(pattern.fullmatch(path) for pattern in patterns)


def _translate(glob: str) -> str:
    glob = glob.rstrip("/")
    depth = "" if "/" in glob else _WILDCARDS["**/"]
    tokens = _TOKEN.findall(glob.removeprefix("./").lstrip("/"))
    return depth + "".join(map(_translate_token, tokens)) + "(?:/.*)?"


def _translate_token(token: str) -> str:
    if token.startswith("[") and len(token) > 1:
        return "(?!/)" + re.sub(r"\\[Zz]$", "", fnmatch.translate(token))
    return _WILDCARDS.get(token) or re.escape(token)
