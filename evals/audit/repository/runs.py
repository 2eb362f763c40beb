"""Running the authors' command in a writable copy, with the recorder inside. Runs are kept in the cache."""

import functools
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path

import msgspec
from packaging.utils import canonicalize_name

from blindrepro.evals.audit.repository import offline
from blindrepro.evals.audit.repository.executing import Executor, NeedsAllMemory
from blindrepro.evals.audit.repository.fixes import Fixes
from blindrepro.evals.audit.repository.setting_up import SetUp, SetUpFailed
from blindrepro.evals.audit.repository.workshop import Workshop, special_files, stamps_in
from blindrepro.evals.audit.weighing.subject import Variation
from blindrepro.exec import cache, recording
from blindrepro.exec.sandbox import EnvironmentSpec, Stop
from blindrepro.exec.tracebacks import crash_in
from blindrepro.verify.scores import Found, Recording, find_scores, read_recording


class Ending(msgspec.Struct, frozen=True, kw_only=True):
    ok: bool
    step: str
    """The set-up command that failed, or nothing if the measured command was reached."""
    out_of_memory: bool
    output: str
    installed: str
    packages: dict[str, list[str]]
    """The packages that provide each top-level module."""
    changed: list[str]
    """The repository's own files that the patch, the set-up or --data changed."""
    leaves_files: bool = False


@dataclass(frozen=True)
class Run:
    folder: Path

    @functools.cached_property
    def ending(self) -> Ending:
        return msgspec.json.decode((self.folder / "ending.json").read_bytes(), type=Ending)

    @functools.cached_property
    def recording(self) -> Recording:
        return read_recording(self.folder / "recording")

    @functools.cached_property
    def found(self) -> Found:
        return find_scores(self.recording)


@dataclass
class Runner(Executor):
    """It makes each run once."""

    _runs: dict[str, Run] = field(default_factory=dict)
    _set_ups_used: set[str] = field(default_factory=set)

    def run(self, spec: EnvironmentSpec, fixes: Fixes, variation: Variation, *, training_only: bool = False) -> Run:
        """`variation.era` plays no part: `spec` has its versions. Raises Cancelled, and SandboxError."""
        how = msgspec.to_builtins([variation.repeat, variation.seed_shift, variation.conditions, variation.used_folder])
        set_up = SetUp(self, spec, fixes)
        identity = set_up.identity(offline.Changes(self.plan.patch or "", self.plan.setup))
        key = cache.key_of("audit run", identity, self.plan.run, how, training_only, _recorder_version())
        if key not in self._runs:
            stages = set_up.keys()
            self._forget_if_unlucky(key, stages)
            self._set_ups_used.update(stages)
            record = functools.partial(self._record, spec, fixes, variation, training_only)
            try:
                folder = cache.entry("sealed", key, record)
            except NeedsAllMemory:
                self._needs_all_memory.set()
                self.has_company.clear()
                folder = cache.entry("sealed", key, record)
            self._runs[key] = Run(folder)
        return self._runs[key]

    def _forget_if_unlucky(self, key: str, set_up: Sequence[str]) -> None:
        """An earlier audit's run may have failed for want of memory or of a download. It is then made again."""
        earlier = Run(cache.cache_root() / "sealed" / key)
        if not cache.is_intact(earlier.folder) or earlier.ending.ok:
            return
        if self.plan.network and _lacked_a_download(earlier):
            for stale in {key, *set_up} - self._set_ups_used:
                cache.forget("sealed", stale)
        elif earlier.ending.out_of_memory:
            cache.forget("sealed", key)

    def _record(
        self, spec: EnvironmentSpec, fixes: Fixes, variation: Variation, training_only: bool, kept: Path
    ) -> None:
        environment = self.sandbox.environment(spec, self.progress)
        step, changed, leaves_files = "", [], False
        with cache.scratch_directory() as folder:
            shop = Workshop(folder, self.source.name)
            try:
                changed = SetUp(self, spec, fixes).copy_to(shop)
                if variation.used_folder:
                    self.measure(shop, spec, fixes, variation)
                before = stamps_in(folder / "code")
                outcome = self.measure(shop, spec, fixes, variation, training_only=training_only)
                leaves_files = stamps_in(folder / "code") != before
                _keep_plain_files(shop.recording, kept / "recording")
            except SetUpFailed as failed:
                step, outcome = failed.step, failed.outcome
        ending = Ending(
            ok=outcome.ok,
            step=step,
            out_of_memory=outcome.stop is Stop.OUT_OF_MEMORY,
            output=outcome.output,
            installed=environment.installed,
            packages=_packages_by_module(environment.site_packages),
            changed=changed,
            leaves_files=leaves_files,
        )
        (kept / "ending.json").write_bytes(msgspec.json.encode(ending))


@functools.cache
def _recorder_version() -> str:
    return cache.digest_of({str(at): file for at, file in enumerate(sorted(recording.RECORDER.rglob("*.py")))})


def _lacked_a_download(run: Run) -> bool:
    crashes = map(crash_in, [run.ending.output, *(cell.traceback for cell in run.recording.failed_cells)])
    return bool(run.ending.step) or any(crash and crash.kind in ("no_network", "missing_file") for crash in crashes)


def _keep_plain_files(recorded: Path, kept: Path) -> None:
    """The command could have left a link there, to any file of this machine."""

    def others(folder: str, names: list[str]) -> list[str]:
        return [*special_files(folder, names), *(name for name in names if Path(folder, name).is_symlink())]

    if recorded.is_dir() and not recorded.is_symlink():
        shutil.copytree(recorded, kept, ignore=others)


def _packages_by_module(site_packages: Path) -> dict[str, list[str]]:
    packages: dict[str, list[str]] = {}
    for found in distributions(path=[str(site_packages)]):
        lines = (found.read_text("RECORD") or "").splitlines()
        for module in {line.partition(",")[0].partition("/")[0].partition(".")[0] for line in lines}:
            packages.setdefault(module, []).append(canonicalize_name(found.name))
    return packages
