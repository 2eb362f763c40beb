"""A task made ready to judge. Each part is built when first needed, and cached by all that it depends on."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from exec import backends, cache
from exec.cache import scratch_directory
from exec.sandbox import Environment, Job, Progress, Sandbox
from tasks import assets, downloads, sample_store
from tasks.clean_room import CleanRoom
from tasks.custom_metric import custom_metric
from tasks.digests import digest_of, sha256_of
from tasks.errors import InvalidTask, PreparationError
from tasks.inputs import Inputs, input_file, seeded_key
from tasks.leaks.scan import refuse_leaks
from tasks.manifest import PUBLIC, Asset
from tasks.task import CATALOG, Task
from verify.gold import Gold
from verify.judge import AnswerKey
from verify.predictions import Predictions
from verify.samples import column_values
from verify.verdict import BrokenTask, InvalidSubmission

LAYOUT = 1
"""Part of every cache key here. Raise it when what is stored changes."""


T = TypeVar("T")


def _once(build: Callable[[Any], T]) -> cached_property[T]:
    """On Python 3.11 a cached_property has one lock for all instances, so one task's download would hold up every
    other task. The cache on disk does the locking that is needed."""
    part = cached_property(build)
    vars(part)["lock"] = nullcontext()
    return part


class Prepared:
    def __init__(self, task: Task, sandbox: str | None = None, progress: Progress = lambda line: None) -> None:
        self.task = task
        self.progress = progress
        self._sandbox_name = sandbox or ("docker" if task.environment.image else None)

    def ready(self) -> "Prepared":
        """Do all the preparation now, so that a broken task costs no model call."""
        refuse_leaks(self)
        _ = self.room, self.key
        return self

    @_once
    def sandbox(self) -> Sandbox:
        return backends.choose(self._sandbox_name)

    @_once
    def digest(self) -> str:
        """Changes with anything that could change a verdict, and is the same on every machine."""
        parts = {"reference": self.task.reference, "metric": self.task.metric_file}
        programs = digest_of({name: file for name, file in parts.items() if file})
        judged = msgspec.structs.replace(self.task.manifest, about=None, waivers=())
        return cache.key_of(msgspec.to_builtins(judged), self._sources, self._asset_keys, programs)

    @_once
    def room(self) -> CleanRoom:
        shown = assets.public_assets(self.task, self.progress)
        if (public := self._samples / PUBLIC).exists():
            shown[PUBLIC] = assets.lay_out(Asset(path=str(public)), base=public, progress=self.progress)
        shown = assets.for_sandbox(shown, self.sandbox)
        room = CleanRoom(
            self.sandbox, self._environment, shown, self.task.limits, self.inputs, self.task.manifest.prediction
        )
        with scratch_directory() as directory:
            self.refuse_exposure(room.job(directory))
        return room

    @_once
    def inputs(self) -> Inputs:
        return Inputs(self._samples, self.task.manifest.samples.files)

    @_once
    def metric_key(self) -> AnswerKey:
        """The answer key without the reference run."""
        manifest = self.task.manifest
        return AnswerKey(
            task=manifest.name,
            claim=manifest.claim,
            shape=manifest.prediction,
            rule=manifest.agreement,
            gold=Gold.load(self._samples / sample_store.GOLD),
            reference=None,
            custom=custom_metric(self.task, self.sandbox, self._environment) if self.task.metric_file else None,
        )

    @_once
    def key(self) -> AnswerKey:
        if (program := self.task.reference) is None:
            return self.metric_key
        key = cache.key_of("reference", self.room_key, sha256_of(program))
        run = cache.entry("sealed", key, partial(self._run, program))
        return replace(self.metric_key, reference=Predictions.load(run / "reference"))

    @_once
    def room_key(self) -> str:
        """Changes with anything that a program meets in the clean room, and so not with the statement or the claim."""
        sections = msgspec.to_builtins([self.task.manifest.environment, self.task.manifest.limits])
        return cache.key_of(self._samples.name, self._asset_keys, sections, self.runtime)

    @_once
    def runtime(self) -> str:
        """What an unconfined run prepared is never used for a confined one."""
        return cache.key_of(LAYOUT, self.sandbox.runtime(self.task.environment), self.sandbox.confined)

    def refuse_exposure(self, job: Job, *also: Path) -> None:
        """Raise if the job could read a secret, as when this product or the task lies under /usr."""
        if not self.sandbox.confined:
            return
        root = cache.cache_root()
        secrets = [*sorted(self.task.secrets), CATALOG, root / "sealed", root / "downloads", downloads.mirror(), *also]
        for secret in filter(None, secrets):
            if self.sandbox.exposes(secret.resolve(), job):
                raise PreparationError(
                    f"a program in the {self.sandbox.name} sandbox could read {secret}, so nothing would be blind. "
                    "Move it out of the system's and the interpreter's folders, or use another sandbox"
                )

    @_once
    def _environment(self) -> Environment:
        return self.sandbox.environment(self.task.environment, self.progress)

    @_once
    def _asset_keys(self) -> dict[str, str]:
        return assets.asset_keys(self.task)

    @_once
    def _sources(self) -> str:
        spec, source = self.task.manifest.samples, self.task.samples_source
        files = {source.name: source}
        try:
            for column in spec.files if spec.file else ():
                cells = column_values(source, column)
                files |= {f"input {cell}": input_file(source.parent, column, cell) for cell in cells}
        except BrokenTask as error:
            raise InvalidTask(f"{self.task.name}: {error}") from error
        return digest_of(files)

    @_once
    def _samples(self) -> Path:
        task, manifest = self.task, self.task.manifest
        key = [
            LAYOUT,
            self._sources,
            msgspec.to_builtins([manifest.samples, manifest.prediction, manifest.claim.metric]),
        ]
        if manifest.samples.file:
            return cache.entry(
                "sealed", cache.key_of(key), partial(sample_store.store_file, task, task.samples_source, self.progress)
            )
        key += [self._asset_keys, manifest.environment.packages, self.runtime]
        build = partial(sample_store.store_prepared, task, self.sandbox, self.progress)
        return cache.entry("sealed", cache.key_of(key), build)

    def _run(self, program: Path, folder: Path) -> None:
        room = self.room
        self.progress("running the sealed reference")
        execution = room.execute(program.read_bytes(), seeded_key(0, "reference"))
        if isinstance(execution.submission, InvalidSubmission):
            output = execution.outcome.output if execution.outcome else ""
            raise PreparationError(f"{self.task.name}: reference.py failed: {execution.submission}\n{output}".strip())
        execution.submission.save(folder / "reference")
