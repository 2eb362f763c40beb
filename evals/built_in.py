"""The built-in roles as a trial's player."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agent.crew import Crew, Supervisor
from agent.graph import run_agent
from agent.ledger import Ending
from agent.lessons import Lessons
from agent.models.opening import open_models
from agent.routing import chosen, ending_of
from agent.settings import Role, Settings
from agent.state import State
from evals.result import Conduct, FailureRecord, Result
from evals.trial import Trial


def play(trial: Trial, settings: Settings, supervisor: Supervisor | None) -> Result:
    with crew_for(trial, settings) as crew:
        if supervisor and settings.interactive:
            crew.bench.approve = supervisor.allows
        state = run_agent(crew, trial.unfinished / "checkpoint.sqlite", supervisor)
    return submit(trial, crew, state)


@contextmanager
def crew_for(trial: Trial, settings: Settings) -> Iterator[Crew]:
    task = trial.prepared.task
    lessons = Lessons.open(Path(settings.lessons), task.name, task.manifest.statement) if settings.lessons else None
    with open_models(settings) as models:
        crew = Crew(trial.brief, settings, models, trial.bench, trial.ledger, trial.log.emit, trial.evaluate, lessons)
        crew.bench.meaning = settings.meaning
        if settings.meaning:
            crew.bench.index.search("program")  # a missing extra or model shows now, before a call is paid for
        if settings.has(Role.RERANKER):
            crew.bench.rerank = crew.rerank
        yield crew


def submit(trial: Trial, crew: Crew, state: State, *, blind: bool = True) -> Result:
    """Lessons are stored before the verdict exists, so that they cannot depend on it."""
    ending = ending_of(state, crew.settings, trial.spec.budget)
    conduct = Conduct(
        ending=ending,
        claimed_done=ending is Ending.FINISHED,
        failures=tuple(_failures(state)),
        advised=bool(state.advice),
        lessons_shown=tuple(sorted(crew.lessons.shown)) if crew.lessons else (),
        lessons_learned=tuple(crew.lessons.learn(state.candidates, trial.spec.scripted)) if crew.lessons else (),
    )
    return trial.conclude(chosen(state).source.encode(), conduct, blind=blind)


def _failures(state: State) -> Iterator[FailureRecord]:
    for candidate in state.candidates:
        recovered = candidate.passed and candidate.failure is None
        met = [attempt.failure for attempt in candidate.attempts if attempt.failure.kind != "advice"]
        for failure in met:
            yield FailureRecord(family=failure.family, kind=failure.kind, repaired=True, recovered=recovered)
        if (left := candidate.failure) and left not in met:
            yield FailureRecord(family=left.family, kind=left.kind, repaired=False, recovered=False)
