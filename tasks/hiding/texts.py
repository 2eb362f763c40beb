"""Blanking the claims in a text, and the outputs of a notebook."""

import json
from collections.abc import Sequence
from pathlib import PurePosixPath

from blindrepro.notebooks import stored_cells
from blindrepro.tasks.leaks.claim_search import ClaimSearch, with_urls_decoded

_FOR_PEOPLE = {".md", ".rst", ".tex", ".html", ".adoc", ".log", ".out"}
_BLANK_IN_PROSE = "XX.X"
_BLANK_IN_CODE = "0.0"
"""A number in every language and format, and harmless inside a string or a comment."""


def is_prose(name: str) -> bool:
    """Whether the file is written for people alone."""
    path = PurePosixPath(name.lower())
    return path.suffix in _FOR_PEOPLE or path.name in ("readme", "readme.txt")


def blank_claims(name: str, text: str, searches: Sequence[ClaimSearch]) -> str:
    """The text of the file `name`, with one fixed blank in place of each claim and each other score of its metric.

    The other scores go too, since a rounding, a baseline or the epoch before would tell most of the claim's digits.
    """
    prose, searched = is_prose(name), with_urls_decoded(text)
    spans = sorted(span for search in searches for span in search.scores(name, searched, in_prose=prose))
    parts, done = [], 0
    for start, end in spans:
        if start >= done:
            parts += [text[done:start], _BLANK_IN_PROSE if prose else _BLANK_IN_CODE]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def blank_outputs(notebook: str) -> str:
    """The notebook as it was before it ran. Raises ValueError if it is no notebook."""
    try:
        document = json.loads(notebook.removeprefix("\ufeff"))
        for cell in stored_cells(document):
            if "outputs" in cell:
                cell["outputs"] = []
        document.get("metadata", {}).pop("widgets", None)  # what progress bars and the like last showed
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("it is not a notebook") from error
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
