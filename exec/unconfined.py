"""The `none` back end, for debugging: limits and a clean set of variables, but no confinement."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from exec import cache
from exec.layout import Layout
from exec.local import LocalSandbox
from exec.sandbox import Environment, EnvironmentSpec, Job, Progress


class Unconfined(LocalSandbox):
    name = "none"
    confined = False
    mounts = False

    def check(self) -> None:
        self.require_python_starts("Check that the folder for temporary files can be written.")

    def environment(self, spec: EnvironmentSpec, progress: Progress) -> Environment:
        """A program can write in it here, so it is a copy that no confined program will ever see."""
        shared = super().environment(spec, progress)
        copy = partial(shutil.copytree, shared.root, symlinks=True, dirs_exist_ok=True)
        root = cache.entry("environments", cache.key_of("none", shared.root.name, shared.installed), copy)
        return replace(shared, root=root, site_packages=root / shared.site_packages.relative_to(shared.root))

    def wrapper(self, job: Job, host: Layout) -> list[str]:
        return []

    def exposes(self, path: Path, job: Job) -> bool:
        return True
