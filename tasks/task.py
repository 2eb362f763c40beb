"""A task's folder: finding it, naming its parts, and making a new one."""

import difflib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from exec import cache
from exec.sandbox import EnvironmentSpec, Limits
from tasks.errors import InvalidTask
from tasks.manifest import CATALOG, Manifest
from tasks.strict_yaml import read_yaml
from verify.verdict import BrokenTask

if TYPE_CHECKING:
    from verify.metrics.metric import Metric

MANIFEST = "task.yaml"
LOCK = "requirements.lock"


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
    def metric(self) -> "Metric":
        from tasks.metrics import find_metric

        return find_metric(self.manifest.claim.metric, self.folder)

    def programs(self, folder: str) -> list[Path]:
        """Those in honest/ or in traps/."""
        return sorted((self.folder / folder).glob("[!.]*.py"))

    @property
    def own_files(self) -> list[Path]:
        """What the task is made of, besides its assets and its metric, which may be the repository's own code."""
        named = [self.folder / MANIFEST, self.reference, self.samples_source]
        return [*filter(None, named), *self.programs("honest"), *self.programs("traps")]

    @property
    def local_assets(self) -> dict[str, Path]:
        """Where each asset that is a path or a repository on this machine leads."""
        return {
            name: Path(os.path.realpath(self.folder / Path(asset.path or asset.git or "").expanduser()))
            for name, asset in self.manifest.assets.items()
            if asset.path or (asset.git and (self.folder / asset.git).is_dir())
        }

    @property
    def secrets(self) -> set[Path]:
        """The places that no sandbox may show. A local asset is one, since it holds the files that the task hides."""
        parts = [*self.own_files, *self.folder.iterdir(), *self.local_assets.values()]
        return {self.folder} | {at for at in map(Path.resolve, parts) if not at.is_relative_to(self.folder)}

    @property
    def environment(self) -> EnvironmentSpec:
        section = self.manifest.environment
        lock = (self.folder / LOCK).read_text("utf-8-sig", "replace") if (self.folder / LOCK).is_file() else ""
        return EnvironmentSpec(section.packages, section.hide, section.image, lock)

    @property
    def all_packages(self) -> tuple[str, ...]:
        """Those that task.yaml lists, for programs or for prepare.py."""
        return self.manifest.environment.packages + self.manifest.samples.packages

    @property
    def limits(self) -> Limits:
        return Limits(seconds=self.manifest.limits.seconds, memory_mb=self.manifest.limits.memory_mb)


def catalog_names() -> list[str]:
    return sorted(manifest.parent.name for manifest in CATALOG.glob(f"*/{MANIFEST}"))


def load_task(task: str | Path) -> Task:
    """A bare name in the catalog means that task; write `./name` for a folder of the same name."""
    from verify.judge import check_rules

    folder = _locate(task)
    manifest = read_yaml(folder / MANIFEST, Manifest, InvalidTask)
    loaded = Task(folder, manifest)
    try:
        check_rules(loaded.metric, manifest.claim, manifest.prediction, manifest.agreement)
    except BrokenTask as error:
        raise InvalidTask(f"{folder / MANIFEST}: {error}") from error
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


def write_lock(folder: Path, packages: Sequence[str]) -> None:
    """Resolve the packages afresh. A task that has none needs no lock."""
    from exec.environments import resolve_lock

    if packages:
        (folder / LOCK).write_text(resolve_lock(packages), "utf-8")
    else:
        (folder / LOCK).unlink(missing_ok=True)
