"""A task's folder: finding it, naming its parts, and making a new one."""

import difflib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from exec import cache
from exec.sandbox import EnvironmentSpec, Limits
from tasks.errors import InvalidTask
from tasks.manifest import Manifest
from tasks.strict_yaml import BadYaml, read_yaml
from verify.rule_checks import check_rules
from verify.verdict import BrokenTask

CATALOG = Path(__file__).resolve().parent / "catalog"
MANIFEST = "task.yaml"


@dataclass(frozen=True)
class Task:
    folder: Path
    manifest: Manifest

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def address(self) -> str:
        """What `load_task` takes to find this task again, from any folder."""
        return self.folder.name if self.folder.parent == CATALOG else str(self.folder)

    @property
    def reference(self) -> Path | None:
        program = self.folder / "reference.py"
        return program if program.is_symlink() or program.exists() else None

    @property
    def samples_source(self) -> Path:
        """The samples file, or the program that prepares it."""
        return self.folder / (self.manifest.samples.file or self.manifest.samples.prepare or "")

    @property
    def metric_file(self) -> Path | None:
        file, colon, _ = self.manifest.claim.metric.partition(":")
        return self.folder / file if colon else None

    @property
    def secrets(self) -> set[Path]:
        """What no program may read, wherever links lead. A local asset still holds the files that the task hides."""
        local = [self.folder / Path(asset.path).expanduser() for asset in self.manifest.assets.values() if asset.path]
        parts = [self.folder, self.samples_source, self.metric_file, *self.folder.iterdir(), *local]
        return {self.folder} | {at for part in parts if part and not (at := part.resolve()).is_relative_to(self.folder)}

    @property
    def environment(self) -> EnvironmentSpec:
        section = self.manifest.environment
        return EnvironmentSpec(section.packages, section.hide, section.image)

    @property
    def limits(self) -> Limits:
        return Limits(seconds=self.manifest.limits.seconds, memory_mb=self.manifest.limits.memory_mb)


def catalog_names() -> list[str]:
    return sorted(manifest.parent.name for manifest in CATALOG.glob(f"*/{MANIFEST}"))


def load_task(task: str | Path) -> Task:
    """A bare name in the catalog means that task; write `./name` for a folder of the same name."""
    folder = _locate(task)
    try:
        manifest = read_yaml(folder / MANIFEST, Manifest)
        check_rules(manifest.claim, manifest.prediction, manifest.agreement)
    except BadYaml as error:
        raise InvalidTask(str(error)) from error
    except BrokenTask as error:
        raise InvalidTask(f"{folder / MANIFEST}: {error}") from error
    loaded = Task(folder, manifest)
    samples_key = "samples.file" if manifest.samples.file else "samples.prepare"
    parts = {samples_key: loaded.samples_source, "claim.metric": loaded.metric_file, "reference": loaded.reference}
    for key, file in parts.items():
        if file and not file.is_file():
            raise InvalidTask(f"{folder / MANIFEST}: {key}: there is no file {file}")
    return loaded


def _locate(task: str | Path) -> Path:
    if isinstance(task, str) and task in catalog_names():
        return CATALOG / task
    path = Path(task).expanduser()
    folder = path.parent if path.name == MANIFEST else path
    if (folder / MANIFEST).is_file():
        return folder.resolve()
    if folder.is_dir():
        raise InvalidTask(f"the folder {folder} holds no {MANIFEST}; `blindrepro tasks new` writes one")
    close = difflib.get_close_matches(str(task), catalog_names(), n=1)
    guess = f" Did you mean {close[0]}?" if close else ""
    raise InvalidTask(f"unknown task {str(task)!r}: not a folder, and not in `blindrepro tasks list`.{guess}")


def package_names(task: Task) -> set[str]:
    """Those that task.yaml lists, for programs or for prepare.py. Their own dependencies are not followed."""
    pins = task.manifest.environment.packages + task.manifest.samples.packages
    return {canonicalize_name(re.split(r"[^\w.-]", pin.strip())[0]) for pin in pins}


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """The folder must be missing or empty. On any failure it is put back as it was, and so are its parents."""
    resolved = folder.expanduser().resolve()
    if resolved.exists() and (not resolved.is_dir() or any(resolved.iterdir())):
        raise InvalidTask(f"{folder} already exists, and nothing is ever overwritten; name a new or empty folder")
    made = [path for path in (resolved, *resolved.parents) if not path.exists()]
    resolved.mkdir(parents=True, exist_ok=True)
    try:
        yield resolved
    except BaseException:
        for written in resolved.iterdir():
            cache.remove_tree(written)
        for path in made:
            with suppress(OSError):  # another process has put something there
                path.rmdir()
        raise
