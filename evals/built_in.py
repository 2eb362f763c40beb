"""The built-in roles as a trial's player."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agent.context import AgentContext, Operator
from agent.graph import run_agent
from agent.ledger import Ending
from agent.lessons import Lessons
from agent.models.opening import open_models
from agent.routing import chosen, ending_of
from agent.settings import Role, Settings
from agent.state import State
from evals.result import AgentOutcome, FailureRecord, Result
from evals.trial import Trial


def play(trial: Trial, settings: Settings, operator: Operator | None) -> Result:
    with agent_context(trial, settings) as context:
        if operator and settings.interactive:
            context.workspace.approve = operator.allows
        state = run_agent(context, trial.unfinished / "checkpoint.sqlite", operator)
    return submit(trial, context, state)


@contextmanager
def agent_context(trial: Trial, settings: Settings) -> Iterator[AgentContext]:
    task = trial.prepared.task
    lessons = Lessons.open(Path(settings.lessons), task.name, task.manifest.statement) if settings.lessons else None
    with open_models(settings) as models:
        context = AgentContext(
            trial.brief, settings, models, trial.workspace, trial.ledger, trial.log.emit, trial.evaluate, lessons
        )
        context.workspace.embeddings = settings.meaning
        if settings.meaning:
            context.workspace.index.search("program")  # a missing extra or model shows now, before a call is paid for
        if settings.has(Role.RERANKER):
            context.workspace.rerank = context.rerank
        yield context


def submit(trial: Trial, context: AgentContext, state: State, *, blind: bool = True) -> Result:
    """Lessons are stored before the verdict exists, so that they cannot depend on it."""
    ending = ending_of(state, context.settings, trial.spec.budget)
    agent_outcome = AgentOutcome(
        ending=ending,
        claimed_done=ending is Ending.FINISHED,
        failures=tuple(_failures(state)),
        advised=bool(state.advice),
        lessons_shown=tuple(sorted(context.lessons.shown)) if context.lessons else (),
        lessons_learned=tuple(context.lessons.learn(state.candidates, trial.spec.scripted)) if context.lessons else (),
    )
    return trial.conclude(chosen(state).source.encode(), agent_outcome, blind=blind)


def _failures(state: State) -> Iterator[FailureRecord]:
    for candidate in state.candidates:
        recovered = candidate.passed and candidate.failure is None
        met = [attempt.failure for attempt in candidate.attempts if attempt.failure.kind != "advice"]
        for failure in met:
            yield FailureRecord(family=failure.family, kind=failure.kind, repaired=True, recovered=recovered)
        if (left := candidate.failure) and left not in met:
            yield FailureRecord(family=left.family, kind=left.kind, repaired=False, recovered=False)
