"""A trial that a client plays one tool call at a time. Both doors go through this."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from agent.arguments import Arguments, Refusal, decoded
from agent.brief import Feedback
from agent.clipping import clip
from agent.events import Notice, RoleStarted, ToolUsed
from agent.ledger import Ending, LimitReached
from agent.prompting import render
from agent.settings import Budget
from agent.tools import MAX_OUTPUT_CHARS, Tool, answer
from evals.records import SPEC, write_record
from evals.result import AgentOutcome, Result
from evals.running import FAULTS, new_folder
from evals.servers.stoppable import Stoppable
from evals.servers.tools import Submit
from evals.servers.work import Lane, Stopped, Turn
from evals.spec import Client, TrialSpec
from evals.trial import Trial
from tasks.preparation import Prepared
from tasks.task import Task

ROLE = "client"


@dataclass(frozen=True)
class TrialOptions:
    """What every trial of one server, or of one eval, has in common."""

    output: Path
    budget: Budget
    sandbox: str | None = None
    seed: int = 0


@dataclass(frozen=True)
class Answer:
    text: str
    refused: bool = False
    feedback: Feedback | None = None


class Session:
    """Making one prepares the task. A client may have tools that we cannot see, so no verdict here is blind.

    Every method that takes a turn is to run in `lane`. Files are read outside the sandbox, so a read beside a running
    command could be led out of the workspace by a link.
    """

    def __init__(self, task: Task, options: TrialOptions, player: Callable[[], Client], turn: Turn) -> None:
        """`player` is asked at the start and again at the end, when more is known of it."""
        prepared = Prepared(task, options.sandbox, turn.progress)
        prepared.sandbox = self._sandbox = Stoppable(prepared.sandbox, turn)
        prepared.ready()
        turn.check()
        spec = TrialSpec(task=task.address, player=player(), budget=options.budget, seed=options.seed)
        self.trial = Trial(prepared, spec, new_folder(task.name, options.output))
        self.id = self.trial.folder.name
        self.lane = Lane()
        self.steps = 0
        self.limit: Ending | None = None
        """The limit that the client last ran into."""
        self.submitted: Submit | None = None
        self.result: Result | None = None
        self._player = player
        self._workspace = self.trial.workspace
        self.brief = f"{render('brief', brief=self.trial.brief)}\n\n{_how_to_work(options.budget)}"
        self.trial.log.emit(RoleStarted(role=ROLE, system="", prompt=self.brief))

    @property
    def is_open(self) -> bool:
        return not (self.submitted or self.result)

    @property
    def spent(self) -> Ending | None:
        """The limit, if any, that leaves the client nothing but `submit`."""
        if self.trial.ledger.seconds_left <= 0:
            return Ending.TIME_LIMIT
        return Ending.STEP_LIMIT if self.steps >= self.trial.spec.budget.steps else None

    def call(self, kind: type[Arguments], sent: dict[str, Any], turn: Turn) -> Answer:
        """One of the roles' tools, `evaluate` or `submit`. A submitted program waits for `judge`."""
        if not self.is_open:
            return Answer(f"The trial {self.id} has ended, and takes no more calls.", refused=True)
        sent = decoded(json.dumps(sent))
        try:
            given = self._carry_out(kind, sent, turn)
        except Refusal as refusal:
            given = Answer(clip(str(refusal), MAX_OUTPUT_CHARS), refused=True)
        except LimitReached as limit:
            self.limit = limit.ending
            given = Answer(f"The trial's {limit.ending.replace('_', ' ')} is reached. Submit what you have.", True)
        except FAULTS as fault:
            self.fail(str(fault))
            return Answer(f"The trial has ended in an error that is not yours: {clip(str(fault), 2000)}", True)
        self.trial.log.emit(
            ToolUsed(role=ROLE, tool=kind.tool_name, arguments=sent, output=given.text, failed=given.refused)
        )
        return given

    def judge(self, turn: Turn) -> Result:
        """Judge the saved program, once. A cancel ends the trial too, so the judged execution is never run twice."""
        if self.result:
            return self.result
        claimed = self.submitted.done if self.submitted else None
        ending = self.limit or (Ending.GAVE_UP if claimed is False else Ending.FINISHED)
        self._sandbox.turn = turn
        try:
            return self._conclude(self._workspace.source, AgentOutcome(ending=ending, claimed_done=claimed))
        except Stopped:
            return self.fail("the judged execution was cancelled before it ended, so there is no verdict")
        except FAULTS as fault:
            return self.fail(str(fault))

    def abandon(self) -> Result:
        """The client has gone. Walking away counts as handing in nothing; its draft stays in the workspace."""
        if not self.is_open:
            return self.fail("the client left before its program was judged")
        self.trial.log.emit(Notice(text="the client left without submitting", warning=True))
        return self._conclude("", AgentOutcome(ending=Ending.STOPPED, claimed_done=False))

    def fail(self, message: str) -> Result:
        """End as `error`, unless there is a result already."""
        return self.result or self._end(lambda: self.trial.fail(message, blind=False))

    def _carry_out(self, kind: type[Arguments], sent: dict[str, Any], turn: Turn) -> Answer:
        if kind is Submit:
            self.submitted = Submit.read(sent)
            return Answer("Submitted.")
        if turn.cancel.is_set():
            raise Refusal("The call was cancelled before its turn.")
        with self._step(turn):
            tool = kind.read(sent)
            return Answer(*answer(tool, self._workspace)) if isinstance(tool, Tool) else self._evaluate()

    @contextmanager
    def _step(self, turn: Turn) -> Iterator[None]:
        """We may not see the model's replies, so a step is a tool call."""
        if spent := self.spent:
            raise LimitReached(spent)
        ledger = self.trial.ledger
        self.steps += 1
        self._sandbox.turn = turn
        alarm = threading.Timer(ledger.seconds_left, turn.cancel.set)
        if ledger.budget.seconds:
            alarm.start()
        try:
            yield
        finally:
            alarm.cancel()
        if ledger.seconds_left <= 0:
            self.limit = Ending.TIME_LIMIT

    def _evaluate(self) -> Answer:
        if not self._workspace.source:
            raise Refusal("There is no program yet; call write_program.")
        feedback = self.trial.evaluate(self._workspace.source)
        heading = f"Execution {feedback.number} of {self.trial.spec.budget.executions}, on {feedback.samples:,} inputs"
        lines = [f"{heading}: {feedback.reason or 'passed'}", feedback.message, *feedback.signals]
        output = f"\n\nOutput:\n{feedback.output.rstrip()}" if feedback.output.strip() else ""
        return Answer(clip("\n".join(lines) + output, MAX_OUTPUT_CHARS), feedback=feedback)

    def _conclude(self, source: str, agent_outcome: AgentOutcome) -> Result:
        return self._end(lambda: self.trial.conclude(source.encode(), agent_outcome, blind=False))

    def _end(self, record: Callable[[], Result]) -> Result:
        self.trial.spec = msgspec.structs.replace(self.trial.spec, player=self._player())
        write_record(self.trial.folder / SPEC, self.trial.spec)
        self.result = record()
        self.trial.close()
        return self.result


def _how_to_work(budget: Budget) -> str:
    time = f", within {budget.seconds:g} seconds" if budget.seconds else ""
    return (
        "# How to work\n\n"
        "Use this trial's tools, and no others: do not look up the labels or the published number. Read the code, save "
        "program.py with write_program, check it with evaluate, and then submit. "
        f"You have {budget.steps} tool calls and {budget.executions} uses of evaluate{time}."
    )
