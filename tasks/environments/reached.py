"""The code that a command reaches, and what it imports. It is read as text, so Python 2 and notebooks' magics do."""

import json
import os
import re
import shlex
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from blindrepro.notebooks import stored_cells
from blindrepro.python_syntax import parse_python
from blindrepro.tasks.environments.names import is_well_known

MOST_BYTES = 64 << 20
"""Of one file. A notebook's pictures are in it."""
_IMPORT = re.compile(
    r"(?:^|;)[ \t]*(?:import[ \t]+(?P<modules>[\w., \t]+)"
    r"|from[ \t]+(?P<origin>[\w.]+)[ \t]+import[ \t]*(?P<names>\([^)]*\)|[\w, \t*]+))",
    re.MULTILINE,
)
_EXTENSION = re.compile(r"^%(?:re)?load_ext +(\w+)", re.MULTILINE)
_LONG_STRING = re.compile(r'""".*?"""|\'\'\'.*?\'\'\'', re.DOTALL)
_PIP_INSTALL = re.compile(r"\bpip3? +install +([^\n#&|;`]*)")
_ONLY_PYTHON_2 = re.compile(r"""^[ \t]*(?:print[ \t]+[\w"'>\[]|except[ \t]+[\w.]+,[ \t]*\w+:)""", re.MULTILINE)
_SHELL_LINE = re.compile(r"^[ \t]*(?:!|%run )(.*)", re.MULTILINE)


@dataclass
class Reached:
    root: Path
    files: list[Path] = field(default_factory=list)
    """The entry points come before what they import."""
    modules: list[str] = field(default_factory=list)
    """What is imported from outside the repository, dotted as it is written."""
    installs: list[str] = field(default_factory=list)
    """The arguments of `pip install` lines."""
    notebook_python: str | None = None
    """The version that the first notebook was last run with, such as 3.7.4."""
    python_2: Path | None = None
    """A file that only Python 2 can read."""
    _own: dict[str, list[Path]] = field(default_factory=dict)
    """The repository's modules and packages, by name."""

    def __post_init__(self) -> None:
        self.root = self.root.resolve()
        for parent, folders, files in os.walk(self.root):
            folders[:] = sorted(name for name in folders if name[0] != "." and name != "site-packages")
            modules = [name for name in sorted(files) if name.endswith(".py")]
            for path in [Path(parent, name[:-3]) for name in modules] + ([Path(parent)] if modules else []):
                self._own.setdefault(path.name, []).append(path)

    def follow_command(self, command: str, folder: Path | None = None) -> "Reached":
        """A shell command, or the path of one file."""
        folder = folder or self.root
        words = [command] if os.path.isfile(folder / command) else shell_words(command)
        self.installs += pip_arguments(command)
        for before, word in zip(["", *words], words, strict=False):
            if before == "cd" and os.path.isdir(folder / word):
                folder = folder / word
            elif before == "-c":
                self.follow_code(word, folder)
            elif before == "-m":
                self._follow_import(word, ["__main__"], folder)
            elif word.endswith((".py", ".ipynb", ".sh")):
                self._follow_file(folder / word, folder)
        return self

    def follow_code(self, code: str, folder: Path) -> "Reached":
        code = _LONG_STRING.sub("", code.replace("\\\n", " "))
        for found in _IMPORT.finditer(code):
            listed = re.sub(r"#.*|[()]", "", found["modules"] or found["names"])
            names = [part.split()[0] for part in listed.split(",") if part.split()]
            for module in [found["origin"]] if found["origin"] else names:
                self._follow_import(module, names if found["origin"] else [], folder)
        for module in _EXTENSION.findall(code):
            self._follow_import(module, [], folder)
        return self

    def _follow_import(self, module: str, names: list[str], folder: Path) -> None:
        relative = module.lstrip(".")
        parts = relative.split(".") if relative else []
        if relative != module:
            starts = [folder.joinpath(*[".."] * (len(module) - len(relative) - 1))]
        else:
            starts = self._folders_with(parts[0], folder)
        if not starts:
            self.modules.append(module)
        for start in starts:
            stems = [start.joinpath(*parts[: depth + 1]) for depth in range(len(parts))]
            for stem in stems + [start.joinpath(*parts, name) for name in names]:
                self._follow_file(stem / "__init__.py", folder)
                self._follow_file(Path(f"{stem}.py"), folder)

    def _folders_with(self, name: str, folder: Path) -> list[Path]:
        """Where the repository has this module. Code adds folders to its path, but seldom to hide a known package."""
        parents = [path.parent for path in self._own.get(name, ())]
        on_path = {folder.resolve(), self.root, *(file.parent for file in self.files[:1])}
        near = [parent for parent in parents if parent in on_path]
        return near or ([] if is_well_known(name) else parents)

    def _follow_file(self, path: Path, working_folder: Path) -> None:
        file = Path(os.path.realpath(path))
        if file in self.files or not (file.is_relative_to(self.root) and os.path.isfile(file)):
            return
        self.files.append(file)
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            text = stream.read(MOST_BYTES)
        if file.suffix == ".sh":
            self.follow_command(text, working_folder)
        elif file.suffix == ".ipynb":
            for cell in self._cells(text):
                self.follow_code(cell, file.parent)
                for line in _SHELL_LINE.findall(cell):
                    self.follow_command(line, file.parent)
                self.installs += pip_arguments(cell)
        else:
            if not self.python_2 and _is_python_2(text):
                self.python_2 = file
            self.follow_code(text, file.parent)

    def _cells(self, text: str) -> Iterator[str]:
        """Whoever runs a broken notebook says what is wrong with it."""
        with suppress(ValueError, TypeError, AttributeError, LookupError):
            notebook = json.loads(text)
            version = notebook.get("metadata", {}).get("language_info", {}).get("version")
            self.notebook_python = self.notebook_python or (str(version) if version else None)
            for cell in stored_cells(notebook):
                if cell["cell_type"] == "code":
                    yield "".join(cell.get("source") or cell.get("input") or "")


def shell_words(text: str) -> list[str]:
    words = []
    for line in text.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()")
        lexer.whitespace_split = True
        try:
            words += list(lexer)
        except ValueError:  # a quotation that goes on in the next line
            words += line.split()
    return words


def pip_arguments(text: str) -> list[str]:
    return [word for line in _PIP_INSTALL.findall(text) for word in shell_words(line)]


def _is_python_2(code: str) -> bool:
    if not _ONLY_PYTHON_2.search(code):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            parse_python(code)
    except (SyntaxError, ValueError):
        return True
    return False
