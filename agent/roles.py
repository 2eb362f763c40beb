"""The five roles, and the execution between them. Each starts from an empty context, and changes the state."""

from agent import evidence
from agent.crew import Crew
from agent.events import Classified
from agent.failures import Failure, Family, classify
from agent.loop import Loop, N
from agent.notes import Audit, Map, Report, Review
from agent.prompting import render
from agent.refusal import Refusal
from agent.settings import Role
from agent.state import Attempt, Candidate, State
from agent.tools import READING, TOOLS
from retrieval.queries import from_failure


def navigator(state: State, crew: Crew) -> None:
    stuck = state.candidate if state.candidates else None
    crew.bench.take_up(stuck.source if stuck else "", may_write=False)
    loop = crew.loop(Role.NAVIGATOR, READING, Map)
    loop.check = evidence.citation_check(crew.bench)
    state.map = _turn(loop, state, crew, failure=stuck and stuck.failure) or state.map
    state.navigated = True


def reproducer(state: State, crew: Crew) -> None:
    if state.active == len(state.candidates):
        state.candidates.append(Candidate())
    crew.bench.take_up(state.candidate.source, may_write=True)
    lessons = crew.lessons.about(crew.brief.statement) if crew.lessons else []
    _write(Role.REPRODUCER, state, crew, lessons=lessons, of=crew.settings.candidates)


def critic(state: State, crew: Crew) -> None:
    candidate = state.candidate
    crew.bench.take_up(candidate.source, may_write=False)
    audit = _turn(
        crew.loop(Role.CRITIC, READING, Audit),
        state,
        crew,
        cited=evidence.excerpts(state.map.citations if state.map else [], crew.bench),
    )
    candidate.audited = True
    if audit and candidate.feedback is None:
        faults = render("faults", faults=audit.faults) or "The Critic did not approve, and named no fault."
        _record(
            candidate, crew, None if audit.approved else Failure(family=Family.SEMANTIC, kind="audit", summary=faults)
        )


def execute(state: State, crew: Crew) -> None:
    candidate = state.candidate
    candidate.feedback = crew.evaluate(candidate.source)
    candidate.audited = True
    _record(candidate, crew, classify(candidate.feedback))


def reviewer(state: State, crew: Crew) -> None:
    """It can find fault with a run that met the contract, but cannot accept one that did not."""
    candidate = state.candidate
    crew.bench.take_up(candidate.source, may_write=False)
    review = _turn(crew.loop(Role.REVIEWER, READING, Review), state, crew)
    candidate.reviewed = True
    if review and not candidate.passed:
        candidate.diagnosis = review.diagnosis
    elif review and review.verdict == "accept":
        candidate.failure = None
    elif review:
        _record(candidate, crew, Failure(family=Family(review.verdict), kind="review", summary=review.diagnosis))


def repair(state: State, crew: Crew) -> None:
    candidate = state.candidate
    before, feedback = candidate.source, candidate.feedback
    failure = candidate.failure or Failure(
        family=Family.WORKFLOW, kind="advice", summary="See the supervisor's advice."
    )
    tried = [attempt.before for attempt in candidate.attempts if attempt.executed] + ([before] if feedback else [])
    crew.bench.take_up(before, may_write=True, patch_first=bool(before), tried=tried)
    output = feedback.output if feedback and failure.family is Family.RUNTIME else ""
    query = from_failure(output)
    _write(
        Role.REPAIR,
        state,
        crew,
        failure=failure,
        frames=evidence.at_failure(output, crew.bench),
        hits=evidence.matching(query, output, crew.bench),
        lessons=crew.lessons.about(f"{failure.kind} {failure.summary} {query}") if crew.lessons else [],
    )
    summary = candidate.report.summary if candidate.report else ""
    candidate.attempts.append(
        Attempt(failure=failure, before=before, after=candidate.source, summary=summary, executed=feedback is not None)
    )
    if candidate.source == before and (feedback is None or feedback.passed):
        candidate.failure = None  # Repair has weighed an adviser's objection, and kept the program
    elif candidate.source == before and candidate.report and not candidate.report.done:
        candidate.abandoned = True


def _write(role: Role, state: State, crew: Crew, **values: object) -> None:
    """A writer's turn. What it saved is kept even where a limit ends the turn."""
    candidate, bench = state.candidate, crew.bench

    def check(report: Report) -> None:
        if report.done and (not bench.source or (candidate.failed and bench.source == candidate.source)):
            raise Refusal("No new program has been saved. Save one, or finish with done=false to give up.")

    loop = crew.loop(role, TOOLS, Report)
    loop.check = check
    try:
        candidate.report = _turn(loop, state, crew, **values)
    finally:
        if bench.source != candidate.source:
            candidate.source, candidate.diagnosis = bench.source, ""
            candidate.feedback, candidate.failure, candidate.reviewed = None, None, False


def _turn(loop: Loop[N], state: State, crew: Crew, **values: object) -> N | None:
    system = render("system", brief=crew.brief)
    return loop.run(system, render(loop.role, state=state, steps=crew.ledger.budget.role_steps, **values))


def _record(candidate: Candidate, crew: Crew, failure: Failure | None) -> None:
    candidate.failure = failure
    if failure:
        crew.emit(Classified(family=failure.family, kind=failure.kind, summary=failure.summary))
