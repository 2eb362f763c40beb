"""Executions of a task's own programs. Their predictions are kept, so that they can be judged again."""

import hashlib
import threading
from dataclasses import dataclass
from pathlib import Path

from exec import cache
from exec.cache import scratch_directory
from tasks.inputs import seeded_key
from tasks.preparation import Prepared
from verify.predictions import Predictions
from verify.verdict import InvalidSubmission


@dataclass(frozen=True)
class Run:
    submission: Predictions | InvalidSubmission
    seconds: float | None
    reused: bool


def execute(prepared: Prepared, program: Path, shuffle: int, *, reuse: bool, cancel: threading.Event) -> Run:
    """A run that gave no predictions is not kept: a busy machine may have caused it."""
    source = program.read_bytes()
    key = cache.key_of("check", prepared.room_key, hashlib.sha256(source).hexdigest(), shuffle)
    kept = cache.cache_root() / "sealed" / key
    if reuse and kept.exists():
        return Run(Predictions.load(kept / "predictions"), float((kept / "seconds").read_text()), reused=True)
    prepared.progress(f"running {program.relative_to(prepared.task.folder)}, shuffle {shuffle}")
    execution = prepared.room.execute(source, seeded_key(shuffle, "check"), cancel=cancel)
    seconds = execution.outcome.seconds if execution.outcome else None
    with scratch_directory() as outdated:
        if kept.exists():
            kept.rename(outdated / key)
    if isinstance(predictions := execution.submission, Predictions):

        def keep(folder: Path) -> None:
            predictions.save(folder / "predictions")
            (folder / "seconds").write_text(str(seconds))

        cache.entry("sealed", key, keep)
    return Run(execution.submission, seconds, reused=False)
