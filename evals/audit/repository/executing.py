"""One command of an audit in its sandbox: its data, its share of the memory, and the recorder."""

import functools
import math
import os
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from blindrepro.evals.audit.records import RepositoryPlan
from blindrepro.evals.audit.repository.fixes import Fixes
from blindrepro.evals.audit.repository.source import Source, data_folder
from blindrepro.evals.audit.repository.workshop import HERE, Workshop
from blindrepro.evals.audit.weighing.subject import Variation, side_by_side
from blindrepro.evals.trial.transcript import one_line
from blindrepro.exec import admission, cache, machine, recording
from blindrepro.exec.cancellation import Cancelled
from blindrepro.exec.errors import MachineError
from blindrepro.exec.sandbox import EnvironmentSpec, Job, Limits, Outcome, Progress, Sandbox, Stop
from blindrepro.tasks.assets.laying_out import files_in

SECONDS_BETWEEN_LINES = 5
MOST_PROCESSES = 1024
SPARE_RUN_SHARES = 4
"""It gets one of so many shares of the memory, since the run beside it is ahead, and may have grown."""
_ONLINE = {"HF_HUB_OFFLINE": "0"}


class NeedsAllMemory(Exception):
    """Its share was too little, or the run beside it may have left it too little. Nothing of that run is kept."""


class SpareRunFailed(Exception):
    """Nothing of that run is kept."""


@dataclass
class Executor:
    plan: RepositoryPlan
    source: Source
    sandbox: Sandbox
    progress: Progress
    is_spare: bool = False
    """Its runs go beside another, on a small share of the memory, and count only if they end well."""
    measuring_since: float = math.inf
    """When the latest measured command started."""
    has_company: threading.Event = field(default_factory=threading.Event)
    """Set as a spare run starts. Clearing it stops that run."""
    _needs_all_memory: threading.Event = field(default_factory=threading.Event)

    def data_places(self) -> dict[str, str]:
        """For each place, where its data is mounted."""
        places = {}
        for number, (place, path) in enumerate(self.plan.data.items()):
            places[place] = f"assets/{number}" if os.path.isdir(path) else f"assets/{number}/{Path(path).name}"
        return places

    @functools.cached_property
    def data_key(self) -> str:
        """Changes with the data. It is worked out once, since the data may be a million files."""
        return cache.key_of({place: [path, _stamps(Path(path))] for place, path in self.plan.data.items()})

    @functools.cached_property
    def _data(self) -> dict[str, Path]:
        paths = enumerate(map(Path, self.plan.data.values()))
        return {str(number): data_folder(path, self.progress) for number, path in paths}

    def measure(
        self,
        shop: Workshop,
        spec: EnvironmentSpec,
        fixes: Fixes,
        variation: Variation,
        *,
        training_only: bool = False,
        network: bool = False,
    ) -> Outcome:
        shop.add_recorder()
        redirects = {place: f"{shop.places.repository}/{file}" for place, file in fixes.redirects}
        redirects |= {place: f"{HERE}/{to}" for place, to in self.data_places().items() if place.startswith("/")}
        variables = recording.variables(
            shop.places,
            seed_shift=variation.seed_shift,
            training_only=training_only,
            redirects=redirects,
            colab=fixes.colab,
        )
        words = recording.command(self.plan.run, shop.places)
        self.measuring_since = math.inf if network else time.monotonic()
        return self.execute(shop, spec, fixes, words, variables, variation, network=network)

    def execute(
        self,
        shop: Workshop,
        spec: EnvironmentSpec,
        fixes: Fixes,
        words: Sequence[str],
        variables: Mapping[str, str],
        variation: Variation,
        *,
        network: bool,
    ) -> Outcome:
        """Nobody knows how much memory it needs, so it may have all.

        Runs with other seeds go side by side, on a share each. Once a share is too little, they take turns.
        """
        shares = SPARE_RUN_SHARES if self.is_spare else 1
        if variation.seed_shift and not self._needs_all_memory.is_set():
            shares = side_by_side()
        memory_mb = (machine.memory_mb() - admission.KEPT_MB) // shares
        job = Job(
            shop.command(words, variables, fixes.import_paths),
            shop.folder,
            self.sandbox.environment(spec, self.progress),
            self._data,
            Limits(self.plan.effort.seconds, memory_mb, MOST_PROCESSES, gpus=self.plan.gpus),
            {"MPLBACKEND": "Agg", **(_ONLINE if network else {}), **self.plan.variables},
            network=network,
            conditions=variation.conditions,
            watch=_LastLine(self.progress),
            takes_turns=bool(self.plan.gpus or variation.seed_shift),
        )
        try:
            outcome = self.sandbox.run(job)
        except MachineError:
            if self.has_company.is_set() and not self.is_spare:  # the two may have filled the memory or the disk
                raise NeedsAllMemory from None
            raise
        if outcome.stop is Stop.TIMEOUT:
            raise Cancelled(outcome.output)
        if self.is_spare and (outcome.disturbed or not outcome.ok):
            raise SpareRunFailed
        if self.has_company.is_set() and (outcome.disturbed or outcome.stop is Stop.OUT_OF_MEMORY):
            raise NeedsAllMemory
        if outcome.stop is Stop.OUT_OF_MEMORY and shares > 1:
            raise NeedsAllMemory
        if outcome.disturbed and not outcome.ok:
            raise MachineError("The command was stopped from outside, or met a fault of the disk. Run it again.")
        return outcome


def _stamps(path: Path) -> object:
    """An archive or a copy may give new contents an old time, so the time of the last change counts too."""
    files = {name: file.lstat() for name, file in files_in(path).items()} if path.is_dir() else {"": path.stat()}
    return {name: [status.st_size, status.st_mtime_ns, status.st_ctime_ns] for name, status in files.items()}


@dataclass
class _LastLine:
    """Tells the command's latest line now and then."""

    progress: Progress
    told_at: float = field(default_factory=time.monotonic)

    def __call__(self, chunk: bytes) -> None:
        lines = chunk[-2000:].decode(errors="replace").strip().splitlines()
        if lines and time.monotonic() - self.told_at >= SECONDS_BETWEEN_LINES:
            self.told_at = time.monotonic()
            self.progress(f"  | {one_line(lines[-1], 110)}")
