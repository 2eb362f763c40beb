"""What a repository's files ask to have installed. They are read, and nothing in them is executed."""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from blindrepro.python_syntax import parse_python
from blindrepro.tasks.environments import names
from blindrepro.tasks.errors import InvalidTask

LOCKS = ("uv.lock", "poetry.lock", "Pipfile.lock", "pylock.toml")
_PROJECTS = ("pyproject.toml", "setup.cfg", "setup.py")
_LISTS = ("requirements.txt", "Pipfile", "pyproject.toml", "environment.yml", "environment.yaml", *_PROJECTS[1:])
_OTHER_LISTS = ("[Rr]equirement*.txt", "requirements.in", "requirements/*.txt", "env*.y*ml", "conda*.y*ml")
_NOT_FOR_RUNNING = re.compile(r"dev|test|doc|lint")
_ON_NO_INDEX = "it names no release on an index"
_UNREADABLE = (ValueError, SyntaxError, TypeError, AttributeError, LookupError, yaml.YAMLError, configparser.Error)


def listings_in(folder: Path) -> list[Path]:
    """The files there that may list packages, in order of preference."""
    others = [file for pattern in _OTHER_LISTS for file in sorted(folder.glob(pattern))]
    files = [folder / name for name in _LISTS] + [file for file in others if not _NOT_FOR_RUNNING.search(file.name)]
    return [file for file in dict.fromkeys(files) if file.is_file()]


@dataclass
class Listing:
    root: Path
    """The repository. No file outside it is read."""
    keeps_names: bool = False
    """For a task that is locked already. Otherwise a name gives way to the one that people mean by it."""
    packages: list[str] = field(default_factory=list)
    versions: list[str] = field(default_factory=list)
    """Constraints, which install nothing by themselves."""
    python: str = ""
    """A specifier, such as ==3.8.* or >=3.7."""
    remarks: list[str] = field(default_factory=list)
    """What could not be used as it is written."""
    _read: set[Path] = field(default_factory=set)

    def read(self, file: Path) -> "Listing":
        """Raises InvalidTask. The file's name tells its form."""
        if not (file.is_file() and file.resolve().is_relative_to(self.root.resolve())):
            raise InvalidTask(f"the repository has no file {file.name}")
        if file.resolve() in self._read:
            return self
        self._read.add(file.resolve())
        readers: dict[str, Callable[[Path], None]] = {
            "uv.lock": self._uv_lock,
            "poetry.lock": self._poetry_lock,
            "Pipfile.lock": self._pipfile_lock,
            "pylock.toml": self._pylock,
            "Pipfile": self._pipfile,
            ".toml": self._project,
            ".cfg": self._setup_cfg,
            ".py": self._setup_py,
            ".yml": self._conda,
            ".yaml": self._conda,
        }
        try:
            (readers.get(file.name) or readers.get(file.suffix.lower(), self._pip))(file)
        except _UNREADABLE as error:
            raise InvalidTask(f"the repository's {file.name} cannot be read: {error}") from error
        return self

    def add(self, line: str, to: list[str] | None = None) -> None:
        try:
            wanted = Requirement(line)
        except InvalidRequirement:
            return self._leave_out(line, _ON_NO_INDEX)
        if wanted.url and wanted.url.startswith("file:"):  # as `pip freeze` writes what conda installed
            return self._add_conda(wanted.name)
        if wanted.url or wanted.name.endswith((".whl", ".zip", ".gz")):
            return self._leave_out(wanted.name, _ON_NO_INDEX)
        written, name = str(wanted), canonicalize_name(wanted.name)
        if name == "pkg-resources":  # an artefact of Debian's `pip freeze`
            return None
        if names.is_part_of_python(name) and not self.keeps_names:
            return self._leave_out(name, "it is part of Python")
        if names.meant_by(name) != name and not self.keeps_names:
            is_stand_in = name in ("sklearn", "imblearn", "pil")  # their versions are not the real package's
            wanted = Requirement(names.meant_by(name) + ("" if is_stand_in else written.removeprefix(wanted.name)))
        used = re.sub(r"(==[\w.!]+)\+[\w.]+", r"\1", str(wanted))  # a special build, as in 1.8+cu111
        if used != written and to is None:
            self.remarks.append(f"{written} is taken as {used}")
        return (self.packages if to is None else to).append(used)

    def _add_all(self, lines: Iterable[str]) -> None:
        for line in filter(None, map(str.strip, lines)):
            self.add(line)

    def _leave_out(self, what: str, why: str) -> None:
        self.remarks.append(f"{re.sub(r'://[^/]*@', '://', what)[:100]} is left out: {why}")

    def _pip(self, file: Path) -> None:
        from pip_requirements_parser import auto_decode

        self._pip_lines(auto_decode(file.read_bytes()), file.parent)

    def _pip_lines(self, text: str, folder: Path) -> None:
        from pip_requirements_parser import OptionParsingError, get_line_parser, join_lines

        lines = [re.sub(r"(^|\s)#.*", "", line) for line in text.splitlines()]
        for _, line in join_lines(enumerate(lines)):
            try:
                requirement, options, _ = get_line_parser()(line.strip())
            except (OptionParsingError, ValueError):
                self._leave_out(line, "pip cannot read it")
                continue
            if options.requirements:
                self.read(folder / options.requirements[0])
            elif options.constraints:
                constraints = Listing(self.root, keeps_names=self.keeps_names, _read=self._read)
                constraints.read(folder / options.constraints[0])
                self.versions += constraints.packages + constraints.versions
            elif (requirement or "".join(options.editables)).partition("[")[0].strip() in (".", "./"):
                for name in (name for name in _PROJECTS if (folder / name).is_file()):
                    self.read(folder / name)
            elif re.match(r"[\w.-]+=\w", requirement):  # as `conda list --export` writes
                self._add_conda(requirement)
            elif line.strip():
                self.add(requirement.strip() or line.strip())

    def _conda(self, file: Path) -> None:
        entries: list[Any] = (yaml.safe_load(file.read_bytes()) or {}).get("dependencies") or []
        for entry in entries:
            if isinstance(entry, dict):
                self._pip_lines("\n".join(entry.get("pip") or ()), file.parent)
            else:
                self._add_conda(str(entry))

    def _add_conda(self, entry: str) -> None:
        from rattler import MatchSpec
        from rattler.exceptions import InvalidMatchSpecError

        try:
            spec = MatchSpec(entry)
        except InvalidMatchSpecError:
            return self._leave_out(entry, "conda cannot read it")
        name = re.split(r"[^\w.-]", entry.rpartition("::")[2].strip().lower())[0]
        exact = re.fullmatch(r"=*([0-9]+(?:\.[0-9]+)*)[^,|]*", spec.version or "")
        specifier = f"=={exact[1]}.*" if exact else (spec.version or "").partition("|")[0].lstrip("*")
        package = name if spec.build == "pypi_0" else names.from_conda(name)
        if name == "python":
            self.python = specifier
        elif package:
            self.add(package + specifier)
        elif name != "pip":
            self._leave_out(name, "it is a conda package")
            if exact and name[0].isalnum():  # should another package bring in one of this name
                self.add(name + specifier, self.versions)
        return None

    def _project(self, file: Path) -> None:
        document = _toml(file)
        project, tools = document.get("project", {}), document.get("tool", {})
        self.python = project.get("requires-python", "")
        self._add_all(project.get("dependencies", ()))
        if "dependencies" in project:
            return
        for listed in _files_of_dynamic_dependencies(tools):
            self.read(file.parent / listed)
        for name, given in tools.get("poetry", {}).get("dependencies", {}).items():
            for constraint in given if isinstance(given, list) else [given]:
                self._add_poetry(name, constraint)

    def _add_poetry(self, name: str, constraint: Any) -> None:
        from poetry.core.factory import Factory

        if isinstance(constraint, dict) and "version" not in constraint:
            return self._leave_out(name, _ON_NO_INDEX)
        dependency = Factory.create_dependency(name, constraint)
        if name == "python":
            self.python = str(Requirement(dependency.base_pep_508_name).specifier)
        elif not dependency.is_optional():
            self.add(dependency.to_pep_508())
        return None

    def _setup_cfg(self, file: Path) -> None:
        parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes="#")
        parser.read_string(file.read_text("utf-8-sig"))
        self.python = parser.get("options", "python_requires", fallback=self.python)
        required = parser.get("options", "install_requires", fallback="")
        if required.startswith("file:"):
            for listed in required.removeprefix("file:").split(","):
                self.read(file.parent / listed.strip())
        else:
            self._add_all(required.splitlines())

    def _setup_py(self, file: Path) -> None:
        nodes = list(ast.walk(parse_python(file.read_bytes())))
        named = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
        for keyword in (node for node in nodes if isinstance(node, ast.keyword)):
            if keyword.arg in ("install_requires", "python_requires"):
                try:
                    value = ast.literal_eval(named.get(ast.unparse(keyword.value), keyword.value))
                except ValueError:
                    self._leave_out(f"setup.py's {keyword.arg}", "only running it would tell")
                    continue
                if keyword.arg == "python_requires":
                    self.python = value
                else:
                    self._add_all(value.splitlines() if isinstance(value, str) else value)

    def _pipfile(self, file: Path) -> None:
        document = _toml(file)
        self._pipenv(document.get("packages", {}), document.get("requires", {}))

    def _pipfile_lock(self, file: Path) -> None:
        document = json.loads(file.read_bytes())
        self._pipenv(document.get("default", {}), document.get("_meta", {}).get("requires", {}))

    def _pipenv(self, packages: dict[str, Any], requires: dict[str, str]) -> None:
        self.python = f"=={requires['python_version']}.*" if "python_version" in requires else ""
        for name, given in packages.items():
            entry = given if isinstance(given, dict) else {"version": given}
            if entry.keys() & {"git", "path", "file"}:
                self._leave_out(name, _ON_NO_INDEX)
            else:
                extras = ",".join(entry.get("extras", ()))
                self.add(_marked(f"{name}[{extras}]{entry.get('version', '').lstrip('*')}", entry.get("markers")))

    def _pylock(self, file: Path) -> None:
        from packaging.pylock import Pylock, PylockValidationError

        try:
            lock = Pylock.from_dict(_toml(file))
        except PylockValidationError as error:
            raise ValueError(error) from error
        self.python = str(lock.requires_python or "")
        for package in lock.packages:
            marker = str(package.marker or "")
            if package.is_direct or not package.version:
                self._leave_out(package.name, _ON_NO_INDEX)
            elif "extras" in marker or "dependency_groups" in marker:  # wanted only by some uses of the lock
                self.add(f"{package.name}=={package.version}", self.versions)
            else:
                self.add(_marked(f"{package.name}=={package.version}", marker))

    def _uv_lock(self, file: Path) -> None:
        """It also has the tools for developing, and other platforms' packages. So it gives only versions."""
        document = _toml(file)
        self.python = document.get("requires-python", "")
        for package in document.get("package", ()):
            if "registry" in package.get("source", {}):
                marker = " or ".join(f"({one})" for one in package.get("resolution-markers", ()))
                self.add(_marked(f"{package['name']}=={package['version']}", marker), self.versions)

    def _poetry_lock(self, file: Path) -> None:
        """Only versions, as from uv's."""
        for package in _toml(file).get("package", ()):
            markers = package.get("markers", "")
            marker = markers.get("main", "") if isinstance(markers, dict) else markers
            self.add(_marked(f"{package['name']}=={package['version']}", marker), self.versions)


def _toml(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text("utf-8-sig"))


def _marked(requirement: str, marker: str | None) -> str:
    return f"{requirement}; {marker}" if marker else requirement


def _files_of_dynamic_dependencies(tools: dict[str, Any]) -> list[str]:
    """As setuptools and Hatch name them."""
    setuptools = tools.get("setuptools", {}).get("dynamic", {}).get("dependencies", {}).get("file", [])
    hatch = tools.get("hatch", {}).get("metadata", {}).get("hooks", {}).get("requirements_txt", {}).get("files", [])
    return [*([setuptools] if isinstance(setuptools, str) else setuptools), *hatch]
