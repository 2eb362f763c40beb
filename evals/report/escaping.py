"""Text from a model, a program or a file name stays text in each kind of output."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Brackets are harmless but for the start of a link's target: no text here can define a reference.
_MARKDOWN = re.compile(r"[\\`*<>|&~$]|(?<=\])\(|(?<!\w)@|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[=+\-@＝＋－＠])""")  # noqa: RUF001


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def markdown_text(text: str) -> str:
    """For use within a line, not at its start."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(printable(text).split()))


def spreadsheet_text(text: str) -> str:
    return _FORMULA.sub("'", " ".join(printable(text).split()))
