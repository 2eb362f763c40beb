"""Finding the trials in the folders that were named, those with no result included."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from evals.jobs.plan import JOB, TRIALS, planned_trials
from evals.jobs.trial_directory import RETRIES
from evals.records import EVENTS, RESULT, SPEC, BadFolder, read_record
from evals.report.formatting import distinct
from evals.trial_records import Result, TrialSpec
from verify.verdict import Status


class Gap(StrEnum):
    """Why a trial has no result."""

    NOT_STARTED = "not_started"
    UNFINISHED = "unfinished"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class FoundTrial:
    name: str
    """Its path from the folder that was named, so that it says nothing of this machine."""
    folder: Path
    status: Status | Gap
    spec: TrialSpec | None
    result: Result | None = None
    problem: str = ""


def find_trials(folders: Sequence[Path]) -> list[FoundTrial]:
    roots = list(dict.fromkeys(map(_checked, folders)))
    names = distinct({root: root.name for root in roots})
    found: dict[Path, FoundTrial] = {}
    for root in sorted(roots):  # a folder sorts before those in it, so a job's plan is met before its trials
        trials = list(_walk(root, set()))
        if not trials:
            raise BadFolder(f"{root} holds no trial. Name a folder that `blindrepro run` or `ablate` wrote")
        for folder, planned in trials:
            if (real := folder.resolve()) not in found:
                start = Path(names[root] if len(roots) > 1 or folder == root else "")
                found[real] = _read((start / folder.relative_to(root)).as_posix(), folder, planned)
    return list(found.values())


def _checked(folder: Path) -> Path:
    if not folder.is_dir():
        raise BadFolder(f"{folder} is not a folder. Name a job, a trial, or a folder of them")
    if trial := _trial_around(folder):
        raise BadFolder(f"{folder} is inside a trial, where an agent may have written anything. Name {trial}")
    real = folder.resolve()
    in_job = real.name in (TRIALS, RETRIES) and (real.parent / JOB).exists()
    return real.parent if in_job else real  # only the job's plan knows all its trials


def _trial_around(folder: Path) -> Path | None:
    return next((parent for parent in folder.resolve().parents if (parent / SPEC).exists()), None)


def _walk(folder: Path, seen: set[Path]) -> Iterator[tuple[Path, TrialSpec | None]]:
    """Stops at a trial's folder: what lies below is the agent's to write."""
    if folder.resolve() in seen or (folder.is_symlink() and _trial_around(folder)):
        return
    seen.add(folder.resolve())
    if (folder / JOB).exists():
        seen.add((folder / RETRIES).resolve())  # attempts, which their trial's result takes in
        for trial, spec in planned_trials(folder).items():
            seen.add(trial.resolve())
            yield trial, spec
    elif any((folder / name).exists() for name in (SPEC, RESULT, EVENTS)):
        yield folder, None
        return
    for child in sorted(folder.iterdir()):
        if child.is_dir() and not child.name.startswith("."):
            yield from _walk(child, seen)


def _read(name: str, folder: Path, spec: TrialSpec | None) -> FoundTrial:
    problem = ""
    try:
        if (folder / RESULT).exists():
            result = read_record(folder / RESULT, Result)
            return FoundTrial(name, folder, result.verdict.status, result.config, result)
    except (BadFolder, OSError) as error:
        problem = str(error).replace(str(folder), name)
    with suppress(BadFolder, OSError):  # the plan then says what the trial was, or it is reported as unreadable
        spec = read_record(folder / SPEC, TrialSpec)
    if problem or spec is None:
        return FoundTrial(name, folder, Gap.UNREADABLE, spec, problem=problem or f"{SPEC} is missing or cannot be read")
    started = (folder / SPEC).exists() or (folder.parent.parent / RETRIES / folder.name).exists()
    return FoundTrial(name, folder, Gap.UNFINISHED if started else Gap.NOT_STARTED, spec)
