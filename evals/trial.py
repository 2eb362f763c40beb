"""One trial and its folder. Every kind of player goes through this: one workspace, one clean room, one verifier."""

import functools
import hashlib
import importlib.metadata
import platform
import secrets
import threading
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
from filelock import FileLock, Timeout

from agent.brief import Brief, Feedback
from agent.events import Event, EventLog, Judged, Listener, Notice, ProgramChanged, read_events
from agent.ledger import Ending, Ledger
from agent.workspace import Workspace
from evals import VERSION, briefing
from evals.commands_script import commands_script
from evals.records import EVENTS, RESULT, SPEC, BadFolder, write_record, write_whole
from evals.result import AgentOutcome, Result
from evals.spec import Roles, TrialSpec
from evals.workspace import InputsCopy
from exec import cache
from exec.sandbox import PROGRAM
from tasks.clean_room import PREDICTIONS
from tasks.inputs import workspace_key
from tasks.preparation import Prepared
from verify import agreement
from verify.judge import judge
from verify.predictions import Predictions
from verify.rules import AgreementRule
from verify.verdict import Evidence, Status, Verdict

UNFINISHED = "unfinished"
"""Holds what only a resume needs, and goes when the trial ends."""


class Trial:
    """Opens the folder, new or unfinished, and holds it until closed."""

    def __init__(self, prepared: Prepared, spec: TrialSpec, folder: Path, listeners: Iterable[Listener] = ()) -> None:
        if spec.task_hash not in (None, prepared.digest):
            raise BadFolder(f"the task {prepared.task.name} has changed since {folder} was started; start a new run")
        self.prepared, self.folder = prepared.ready(), folder.resolve()
        self.spec = msgspec.structs.replace(
            spec, task=prepared.task.address, task_hash=prepared.digest, sandbox=prepared.sandbox.name
        )
        self.cancel = threading.Event()
        self.unfinished = self.folder / UNFINISHED
        self._job = prepared.room.job(self.folder / "workspace")
        prepared.refuse_exposure(self._job, self.folder / RESULT)
        self.unfinished.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self.unfinished / "lock", timeout=0, thread_local=False)
        try:
            self._lock.acquire()
        except Timeout as error:
            raise BadFolder(f"the trial in {folder} is still running in another process") from error
        write_record(self.folder / SPEC, self.spec)
        self.log = EventLog(self.folder / EVENTS, [self._keep_program, *listeners])
        self.ledger = Ledger(spec.budget, self.log)
        self._alarm = threading.Timer(max(self.ledger.seconds_left, 0), self.cancel.set)
        self._alarm.daemon = True
        if spec.budget.seconds:
            self._alarm.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._alarm.cancel()
        self._lock.release()
        if (self.folder / RESULT).exists():
            cache.remove_tree(self.unfinished)

    @cached_property
    def brief(self) -> Brief:
        return briefing.brief_of(self.prepared.task, self.prepared.room, self._job.directory, self.spec.seed)

    @cached_property
    def workspace(self) -> Workspace:
        inputs_copy = InputsCopy(self._job.directory, self.prepared.inputs, workspace_key(self.spec.seed))
        inputs_copy.restore()
        return Workspace(
            self.prepared.sandbox, self._job, self.log.emit, cancel=self.cancel, restore=inputs_copy.restore
        )

    def evaluate(self, source: str) -> Feedback:
        """A clean-room execution, within the budget, with public feedback. Raises LimitReached."""
        self.ledger.allow_execution()
        task, room, number = self.prepared.task, self.prepared.room, self.ledger.executions + 1
        feedback, execution = briefing.try_out(task, room, source, self.spec.seed, number, self.log.emit, self.cancel)
        if self.cancel.is_set():
            self.ledger.allow_time()
        branching = isinstance(self.spec.player, Roles) and self.spec.player.candidates > 1
        if branching and isinstance(execution.submission, Predictions):
            return feedback.model_copy(update={"agreement": self._compare(execution.submission, number)})
        return feedback

    def conclude(self, program: bytes, agent_outcome: AgentOutcome, *, blind: bool = True) -> Result:
        """Judge the program, now that the player has ended, under a key that nobody could know before."""
        room, key = self.prepared.room, secrets.token_bytes(32)
        write_whole(self.folder / PROGRAM, program)
        execution = room.execute(program, key, keep=self.folder / PREDICTIONS)
        self.log.emit(briefing.executed(execution, room, None))
        blind = blind and room.sandbox.confined and not agent_outcome.advised
        verdict = judge(execution.submission, self.prepared.key, evidence=Evidence.PROGRAM, blind=blind)
        return self._record(verdict, agent_outcome, key.hex(), hashlib.sha256(program).hexdigest())

    def fail(self, message: str, *, blind: bool = True) -> Result:
        """End as `error`: the fault is not the submission's, so nothing is judged."""
        blind = blind and self.prepared.sandbox.confined
        verdict = Verdict(
            task=self.prepared.task.name, status=Status.ERROR, message=message, evidence=Evidence.PROGRAM, blind=blind
        )
        return self._record(verdict, AgentOutcome(ending=Ending.ERROR), None, None)

    def _record(
        self, verdict: Verdict, agent_outcome: AgentOutcome, key: str | None, program_sha256: str | None
    ) -> Result:
        self.log.emit(Judged(status=verdict.status, reason=verdict.reason, message=verdict.message))
        events = read_events(self.folder / EVENTS)
        write_whole(script := self.folder / "commands.sh", commands_script(self.spec, events, bool(key)).encode())
        script.chmod(0o755)
        result = msgspec.structs.replace(
            bare_result(self.spec, verdict, agent_outcome),
            usage=self.ledger.by_role,
            total=self.ledger.total,
            executions=self.ledger.executions,
            seconds=round(self.log.seconds, 3),
            warnings=tuple(event.text for event in events if isinstance(event, Notice) and event.warning),
            has_reference=self.prepared.task.reference is not None,
            key=key,
            program_sha256=program_sha256,
        )
        write_record(self.folder / RESULT, result)
        return result

    def _keep_program(self, event: Event) -> None:
        if isinstance(event, ProgramChanged):
            write_whole(self.folder / PROGRAM, event.source.encode())

    def _compare(self, predictions: Predictions, number: int) -> dict[int, float]:
        """Against the agent's own earlier executions. The task's own rule is measured on its reference, so not used."""
        shape, rule = self.prepared.room.shape, AgreementRule()
        earlier = {int(file.stem): Predictions.load(file) for file in self.unfinished.glob("*.predictions")}
        predictions.save(partial := self.unfinished / "predictions.partial")
        partial.replace(self.unfinished / f"{number}.predictions")
        return {other: agreement.share(predictions, theirs, shape, rule) for other, theirs in sorted(earlier.items())}


def bare_result(spec: TrialSpec, verdict: Verdict, agent_outcome: AgentOutcome) -> Result:
    """A result with nothing spent."""
    return Result(
        **msgspec.structs.asdict(agent_outcome),
        verdict=verdict,
        pipeline=spec.pipeline,
        model=spec.model,
        scripted=spec.scripted,
        config=spec,
        task_hash=spec.task_hash,
        sandbox=spec.sandbox,
        ended_at=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=_versions(),
    )


@functools.cache
def _versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in ("langgraph", "openai", "genai-prices")}
    return {"blindrepro": VERSION, "python": platform.python_version(), "platform": platform.platform(), **libraries}
