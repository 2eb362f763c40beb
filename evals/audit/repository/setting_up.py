"""Preparing a writable copy of the repository: its patch, its data and its set-up, which is kept in the cache."""

import filecmp
import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import msgspec

from blindrepro.evals.audit.records import RepositoryPlan
from blindrepro.evals.audit.repository import offline
from blindrepro.evals.audit.repository.executing import Executor
from blindrepro.evals.audit.repository.fixes import Fixes
from blindrepro.evals.audit.repository.patching import apply_patch
from blindrepro.evals.audit.repository.workshop import Workshop, special_files, stamps_in
from blindrepro.evals.audit.weighing.subject import FIRST
from blindrepro.exec import cache
from blindrepro.exec.sandbox import EnvironmentSpec, Outcome
from blindrepro.tasks.assets.laying_out import files_in

_SYSTEM_PROGRAMS = ("/usr/bin", "/usr/local/bin")
_CHANGED = "changed.json"


class SetUpFailed(Exception):
    def __init__(self, step: str, outcome: Outcome) -> None:
        self.step, self.outcome = step, outcome


@dataclass(frozen=True)
class SetUp:
    executor: Executor
    spec: EnvironmentSpec
    fixes: Fixes

    @property
    def plan(self) -> RepositoryPlan:
        return self.executor.plan

    def keys(self) -> tuple[str, str]:
        """Of the two stages. What is offline plays no part in the first, so each repair finds the downloads there."""
        first, later = offline.stages_of(self.plan)
        key = cache.key_of("audit set-up", self.identity(first))
        return key, cache.key_of(key, later.patch, later.setup)

    def copy_to(self, shop: Workshop) -> list[str]:
        """The set-up runs once for all runs. Gives the files that it and the patch changed."""
        if not (self.plan.setup or self.plan.network or self.plan.patch):
            self._lay_out(shop, "")
            return self._changed_in(shop) if self.plan.data else []
        (first, later), (first_key, later_key) = offline.stages_of(self.plan), self.keys()

        def prepare(kept: Path) -> None:
            own = Workshop(kept / "work", shop.name)
            self._lay_out(own, first.patch)
            self._run_steps(own, first.setup, network=self.plan.network)
            (kept / _CHANGED).write_text(json.dumps(self._changed_in(own)))
            if self.plan.network:
                self.executor.progress("running it once with the network, unmeasured")
                self.executor.measure(own, self.spec, self.fixes, FIRST, network=True)

        def go_on_offline(kept: Path) -> None:
            own = Workshop(kept / "work", shop.name)
            changed = _copy_stage(cache.entry("sealed", first_key, prepare), own)
            by_the_run = set(self._changed_in(own)) - set(changed)
            if later.patch:
                apply_patch(later.patch, own.inside(own.repository))
            before = stamps_in(own.repository)
            self._run_steps(own, later.setup, network=False)
            untouched = by_the_run & {name for name, _ in before.items() & stamps_in(own.repository).items()}
            (kept / _CHANGED).write_text(json.dumps([name for name in self._changed_in(own) if name not in untouched]))

        key, build = (later_key, go_on_offline) if later.patch or later.setup else (first_key, prepare)
        return _copy_stage(cache.entry("sealed", key, build), shop)

    def _run_steps(self, shop: Workshop, steps: Sequence[str], *, network: bool) -> None:
        for step in steps:
            self.executor.progress(f"setting up: {step}")
            words = ["sh", "-c", offline.unmarked(step)]
            outcome = self.executor.execute(shop, self.spec, self.fixes, words, {}, FIRST, network=network)
            if not outcome.ok:
                raise SetUpFailed(step, outcome)

    def _changed_in(self, shop: Workshop) -> list[str]:
        files = self.executor.source.files
        return sorted(name for name in files_in(files) if not _is_same(files / name, shop.repository / name))

    def _lay_out(self, shop: Workshop, patch: str) -> None:
        shutil.copytree(self.executor.source.files, shop.repository, symlinks=True)
        shop.add_tools()
        if patch:
            apply_patch(patch, shop.repository)
        for folder in self.fixes.folders:
            shop.inside(shop.repository / folder).mkdir(parents=True, exist_ok=True)
        for place, target in self.executor.data_places().items():
            if not PurePosixPath(place).is_absolute():
                shop.link(place, shop.folder / target)

    def identity(self, changes: offline.Changes) -> list[object]:
        """All that the set-up depends on. A program that the user has since installed may mend a run."""
        plan, programs = self.plan, [sorted(os.listdir(at)) for at in _SYSTEM_PROGRAMS if os.path.isdir(at)]
        online = plan.network and plan.run
        data = self.executor.data_key
        chosen = msgspec.to_builtins([self.spec, self.fixes])
        given = [changes.patch or None, changes.setup, plan.variables, data, online, plan.gpus, chosen]
        return [
            self.executor.source.name,
            self.executor.source.files.name,
            given,
            self.executor.sandbox.name,
            self.executor.sandbox.runtime(self.spec),
            programs,
        ]


def _copy_stage(kept: Path, shop: Workshop) -> list[str]:
    """Gives the repository's files that are changed in it."""
    shutil.copytree(kept / "work", shop.folder, symlinks=True, dirs_exist_ok=True, ignore=special_files)
    return msgspec.json.decode((kept / _CHANGED).read_bytes(), type=list[str])


def _is_same(original: Path, now: Path) -> bool:
    if original.is_symlink() or now.is_symlink():
        return original.is_symlink() and now.is_symlink() and original.readlink() == now.readlink()
    return now.is_file() and filecmp.cmp(original, now)
