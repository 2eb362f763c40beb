"""Auditing a finished trial: its stored program is judged again, with no model."""

import hashlib
import math
import secrets
from pathlib import Path

import msgspec

from evals.records import RESULT, BadFolder, read_record
from evals.result import Result
from exec.sandbox import PROGRAM, Progress
from tasks.preparation import Prepared
from tasks.task import load_task
from verify.judge import judge
from verify.verdict import Evidence, Verdict


class Replay(msgspec.Struct, frozen=True, kw_only=True):
    format: int = 1
    holds: bool
    differences: tuple[str, ...]
    stored: Verdict
    replayed: Verdict


def replay(folder: Path, *, task: str | None, sandbox: str | None, fresh: bool, progress: Progress) -> Replay:
    """The stored key gives the same order and ids again; `fresh` draws new ones. The record never chooses the
    sandbox, since it may come from a stranger."""
    result = read_record(folder / RESULT, Result)
    if result.key is None:
        raise BadFolder(f"the trial in {folder} ended in an error, so it has no verdict to replay")
    try:
        program, key = (folder / PROGRAM).read_bytes(), bytes.fromhex(result.key)[:32]
    except (FileNotFoundError, ValueError) as error:
        raise BadFolder(f"the trial in {folder} has lost its {PROGRAM} or its key") from error
    prepared = Prepared(load_task(task or result.config.task), sandbox, progress).ready()
    execution = prepared.room.execute(program, secrets.token_bytes(32) if fresh else key)
    old = result.verdict
    new = judge(
        execution.submission, prepared.key, evidence=Evidence.PROGRAM, blind=old.blind and prepared.sandbox.confined
    )
    checks = {
        "the task has changed since the trial": prepared.digest == result.task_hash,
        f"{PROGRAM} is not the program that was judged": hashlib.sha256(program).hexdigest() == result.program_sha256,
        f"it was {old.reason or old.status}, and is now {new.reason or new.status}": (old.status, old.reason)
        == (new.status, new.reason),
        f"the value was {old.value}, and is now {new.value}": _close(old.value, new.value, new.tolerance),
        f"the agreement was {old.agreement}, and is now {new.agreement}": _close(
            old.agreement, new.agreement, prepared.key.rule.max_differing
        ),
    }
    for name in ("metric", "claimed", "tolerance", "samples", "gates"):
        checks[f"`{name}` is not as recorded"] = getattr(old, name) == getattr(new, name)
    differences = tuple(difference for difference, same in checks.items() if not same)
    return Replay(holds=not differences, differences=differences, stored=old, replayed=new)


def _close(old: float | None, new: float | None, tolerance: float | None) -> bool:
    """Another machine's arithmetic may move a value a little; the task's tolerance is what allows for that."""
    return old == new if old is None or new is None else math.isclose(old, new, abs_tol=tolerance or 0)
