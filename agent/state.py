"""What lasts from one role to the next. It is checkpointed as plain JSON."""

from pydantic import BaseModel

from agent.brief import Feedback
from agent.failures import Failure
from agent.ledger import Ending
from agent.role_outputs import NavigatorReport, WriterReport
from agent.settings import Role


class RepairAttempt(BaseModel, frozen=True):
    """One turn of Repair."""

    failure: Failure
    before: str
    after: str
    summary: str
    executed: bool
    """Whether `before` had been run, as against only audited."""


class Candidate(BaseModel):
    """One program, and where it stands."""

    source: str = ""
    report: WriterReport | None = None
    audited: bool = False
    feedback: Feedback | None = None
    """Of the current source."""
    reviewed: bool = False
    failure: Failure | None = None
    """What Repair has yet to see to."""
    diagnosis: str = ""
    attempts: list[RepairAttempt] = []
    abandoned: bool = False

    @property
    def passed(self) -> bool:
        return self.feedback is not None and self.feedback.passed

    @property
    def failed(self) -> bool:
        return self.feedback is not None and not self.feedback.passed


class State(BaseModel):
    format: int = 1
    navigated: bool = False
    map: NavigatorReport | None = None
    candidates: list[Candidate] = []
    active: int = 0
    last_role: Role | None = None
    advice: list[str] = []
    ending: Ending | None = None

    @property
    def candidate(self) -> Candidate:
        return self.candidates[self.active]

    @property
    def repairs(self) -> int:
        return sum(len(candidate.attempts) for candidate in self.candidates)
