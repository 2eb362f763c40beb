"""The border between a task and an agent: all that crosses it is built here, from the clean room's public data."""

import threading
from pathlib import Path

from agent.brief import Brief, Feedback
from agent.clipping import clip
from agent.events import Executed, Listener
from agent.tree import Tree
from tasks.clean_room import CleanRoom, Execution
from tasks.inputs import seeded_key, workspace_key
from tasks.task import Task
from verify.rules import describe
from verify.signals import signals, summary
from verify.verdict import InvalidSubmission

SMOKE_SAMPLES = 32
LONG_SECONDS = 120
"""A task whose time limit is above this gets a smoke run first."""


def brief_of(task: Task, room: CleanRoom, workspace: Path, seed: int) -> Brief:
    """The examples are drawn again rather than read from the workspace, which the agent may have changed."""
    examples = room.inputs.preview(room.inputs.draw(workspace_key(seed), 2))
    tree = Tree(workspace, room.assets, room.environment.site_packages)
    return Brief(
        statement=task.manifest.statement,
        prediction=describe(room.shape),
        samples=len(room.inputs.lines),
        smoke=_has_smoke_run(task, room),
        examples=tuple(clip(line, 500).replace("\n", " ") for line in examples),
        file_columns=task.manifest.samples.files,
        assets=tree.listing("assets", 40) if room.assets else "There are no assets.",
        packages=task.environment.packages,
        seconds=room.limits.seconds,
        memory_mb=room.limits.memory_mb,
    )


def try_out(
    task: Task, room: CleanRoom, source: str, seed: int, number: int, emit: Listener, cancel: threading.Event
) -> tuple[Feedback, Execution]:
    """An execution that gives feedback. Its order and ids come from the seed and its number."""
    key, count = seeded_key(seed, f"execution {number}"), len(room.inputs.lines)
    for most in (SMOKE_SAMPLES, None) if _has_smoke_run(task, room) else (None,):
        execution = room.execute(source.encode(), key, most=most, cancel=cancel)
        emit(event := executed(execution, room, number, smoke=bool(most)))
        if event.reason:
            break
    submission = execution.submission
    feedback = Feedback(
        number=number,
        samples=most or count,
        smoke=event.smoke,
        reason=event.reason,
        message=event.message,
        output=event.output,
        signals=() if isinstance(submission, InvalidSubmission) else tuple(signals(submission, room.shape)),
    )
    return feedback, execution


def _has_smoke_run(task: Task, room: CleanRoom) -> bool:
    many = len(room.inputs.lines) > 4 * SMOKE_SAMPLES
    return task.manifest.samples.independent and room.limits.seconds > LONG_SECONDS and many


def executed(execution: Execution, room: CleanRoom, number: int | None, smoke: bool = False) -> Executed:
    submission, outcome = execution.submission, execution.outcome
    if isinstance(submission, InvalidSubmission):
        reason, message = str(submission.reason), submission.message
    else:
        reason, message = None, f"the contract is met. {summary(submission, room.shape)}"
    return Executed(
        number=number,
        smoke=smoke,
        reason=reason,
        message=message,
        output=outcome.output if outcome else "",
        seconds=round(outcome.seconds, 3) if outcome else 0.0,
    )
