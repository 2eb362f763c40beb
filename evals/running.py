"""A trial from its spec to its result."""

import secrets
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from agent.conversation import ModelError
from agent.events import Listener, read_events
from agent.ledger import Ending
from agent.settings import BadSettings
from evals.records import EVENTS, RESULT, SPEC, BadFolder, read_record, require_empty
from evals.result import AgentOutcome, Result
from evals.spec import AgentCommand, Baseline, Client, GivenProgram, Roles, TrialSpec
from evals.trial import Trial
from exec.sandbox import MAX_PROGRAM_BYTES, Progress, SandboxError
from retrieval.results import SearchUnavailable
from tasks.errors import PreparationError
from tasks.preparation import Prepared
from tasks.task import Task, load_task
from verify.verdict import BrokenTask

if TYPE_CHECKING:
    from agent.context import Operator

FAULTS = (SandboxError, PreparationError, BrokenTask, SearchUnavailable)
"""Never the submission's, so they end a trial as `error`."""


def new_folder(name: str, parent: Path = Path("runs")) -> Path:
    return parent / f"{name}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def run_trial(
    spec: TrialSpec,
    folder: Path,
    listeners: Iterable[Listener] = (),
    progress: Progress = lambda line: None,
    operator: "Operator | None" = None,
) -> Result:
    """A fault in the call, the task or the sandbox is raised before the folder is made."""
    require_empty(folder)
    return play(checked(spec, progress), spec, folder, listeners, operator)


def resume_trial(
    folder: Path,
    listeners: Iterable[Listener] = (),
    progress: Progress = lambda line: None,
    operator: "Operator | None" = None,
) -> Result:
    """Go on from the last checkpoint. A trial that has ended is left as it is."""
    if (folder / RESULT).exists():
        return read_record(folder / RESULT, Result)
    spec = read_record(folder / SPEC, TrialSpec)
    try:
        read_events(folder / EVENTS)
    except msgspec.DecodeError as error:
        raise BadFolder(f"{folder / EVENTS} is damaged ({error}). Put it back as it was, or start a new run") from error
    return play(checked(spec, progress), spec, folder, listeners, operator)


def checked(spec: TrialSpec, progress: Progress) -> Prepared:
    """The spec's task, still to be prepared, once it is clear that the player can play it."""
    task = load_task(spec.task)
    check_player(spec, task)
    return Prepared(task, spec.sandbox, progress)


def check_player(spec: TrialSpec, task: Task) -> None:
    match spec.player:
        case Roles() as settings:
            from agent.lessons import read_lessons
            from agent.models.opening import check_models

            check_models(settings, spec.budget)
            if settings.lessons:
                read_lessons(Path(settings.lessons))
        case AgentCommand() as command:
            from evals import agent_command

            agent_command.check(command)
        case Client(door=door):
            raise BadSettings(f"this trial was played through {door}, and only that client could go on with it")
        case GivenProgram(path=path) if not Path(path).is_file():
            raise BadSettings(f"there is no program at {path}")
        case Baseline(name="reference") if task.reference is None:
            raise BadSettings(f"the `reference` baseline needs a reference.py, and {task.name} has none")


def play(
    prepared: Prepared,
    spec: TrialSpec,
    folder: Path,
    listeners: Iterable[Listener] = (),
    operator: "Operator | None" = None,
) -> Result:
    """Once the folder exists, a fault that is not the submission's is recorded there as `error`."""
    with Trial(prepared, spec, folder, listeners) as trial:
        try:
            return _play(trial, operator)
        except ModelError as error:
            return trial.fail(f"the model gave no usable reply: {error}")
        except FAULTS as error:
            return trial.fail(str(error))


def _play(trial: Trial, operator: "Operator | None") -> Result:
    finished = AgentOutcome(ending=Ending.FINISHED)
    match trial.spec.player:
        case Roles() as settings:
            from evals import built_in

            return built_in.play(trial, settings, operator)
        case AgentCommand() as command:
            from evals import agent_command

            return agent_command.play(trial, command)
        case Client():
            raise ValueError("a client plays its trial through evals.servers")
        case GivenProgram(path=path):
            with Path(path).open("rb") as program:
                return trial.conclude(program.read(MAX_PROGRAM_BYTES + 1), finished)
        case Baseline(name=name):
            reference = trial.prepared.task.reference
            return trial.conclude(reference.read_bytes() if reference and name == "reference" else b"", finished)
