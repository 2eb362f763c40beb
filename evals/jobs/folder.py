"""A job's folder: making it, reading its job.json, and holding it against a second run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from evals.jobs.plan import JOB, Job, Plan
from evals.records import BadFolder, read_record, require_empty, write_record
from exec.cache import key_of

LOCKS = "locks"


def create_job(folder: Path, plan: Plan, cost_limit: float | None = None, workers: int = 1) -> None:
    _require_unused(folder)
    with held(folder):
        _require_unused(folder)
        save_job(folder, plan, cost_limit, workers)


def save_job(folder: Path, plan: Plan, cost_limit: float | None, workers: int) -> None:
    plan_hash = key_of(msgspec.json.decode(msgspec.json.encode(plan)))
    write_record(folder / JOB, Job(plan=plan, plan_hash=plan_hash, cost_limit=cost_limit, workers=workers))


def read_job(folder: Path) -> Job:
    """The hash is of the plan as it is stored, so a setting that a later version adds does not disturb it."""
    job = read_record(folder / JOB, Job)
    if key_of(read_record(folder / JOB, dict[str, Any])["plan"]) != job.plan_hash:
        raise BadFolder(
            f"the plan in {folder / JOB} has changed since the job was started. Undo that, or start a new job"
        )
    return job


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """The operating system lets go of the lock when its holder is killed."""
    (folder / LOCKS).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCKS / "job", timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise BadFolder(f"the job in {folder} is running in another process; wait for it, or stop it") from error
    try:
        yield
    finally:
        lock.release()


def _require_unused(folder: Path) -> None:
    """A start that was killed before job.json was in place left nothing worth keeping."""
    if not folder.is_dir() or {entry.name for entry in folder.iterdir()} - {LOCKS, f".{JOB}.partial"}:
        require_empty(folder)
