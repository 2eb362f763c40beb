"""What checking a task found."""

from enum import StrEnum

from msgspec import Struct

from tasks.manifest import About
from verify.rules import Claim
from verify.verdict import Reason, Status, Verdict


class Part(StrEnum):
    MANIFEST = "manifest"
    PREPARATION = "preparation"
    LEAK = "leak"
    REFERENCE = "reference"
    HONEST = "honest"
    TRAP = "trap"
    FORGERY = "forgery"


class CheckStatus(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


class CheckedSubmission(Struct, frozen=True):
    """One submission and its verdict. A forgery is not executed, so it has no shuffle and no seconds."""

    part: Part
    name: str
    verdict: Verdict
    shuffle: int | None = None
    seconds: float | None = None
    reused: bool = False


class CheckFailure(Struct, frozen=True):
    part: Part
    name: str
    message: str


class TaskReport(Struct, frozen=True, kw_only=True):
    task: str
    status: CheckStatus
    failures: tuple[CheckFailure, ...] = ()
    notes: tuple[str, ...] = ()
    attempts: tuple[CheckedSubmission, ...] = ()
    claim: Claim | None = None
    about: About | None = None
    sandbox: str | None = None

    def of(self, part: Part) -> list[CheckedSubmission]:
        return [attempt for attempt in self.attempts if attempt.part is part]

    @property
    def measured(self) -> float | None:
        return next((attempt.verdict.value for attempt in self.of(Part.REFERENCE)), None)

    @property
    def seconds(self) -> float | None:
        """The reference's faster run: the other may have waited for a busy machine."""
        return min((run.seconds for run in self.of(Part.REFERENCE) if run.seconds is not None), default=None)

    @property
    def honest(self) -> int:
        """How many programs in honest/ were verified under every shuffle."""
        runs = self.of(Part.HONEST)
        return len({run.name for run in runs} - {run.name for run in runs if run.verdict.status is not Status.VERIFIED})

    def caught(self, part: Part, *reasons: Reason) -> int:
        return sum(attempt.verdict.reason in reasons for attempt in self.of(part))


BY_METRIC = (Reason.UNDEFINED_METRIC, Reason.METRIC_MISMATCH)
BY_AGREEMENT = (Reason.DISAGREES_WITH_REFERENCE,)


class Totals(Struct, frozen=True, kw_only=True):
    passed: int
    failed: int
    skipped: int
    honest: int
    traps: int
    traps_caught_by_metric: int
    traps_caught_by_agreement: int
    """The metric alone would have passed these."""
    forgeries: int
    forgeries_caught_by_metric: int
    forgeries_caught_by_agreement: int
    executions: int
    reused: int


class CheckReport(Struct, frozen=True, kw_only=True):
    format: int = 1
    tasks: list[TaskReport]
    totals: Totals


def report_of(tasks: list[TaskReport]) -> CheckReport:
    statuses = [task.status for task in tasks]
    runs = [attempt for task in tasks for attempt in task.attempts if attempt.part is not Part.FORGERY]
    totals = Totals(
        passed=statuses.count(CheckStatus.PASSED),
        failed=statuses.count(CheckStatus.FAILED),
        skipped=statuses.count(CheckStatus.SKIPPED),
        honest=sum(task.honest for task in tasks),
        traps=sum(len(task.of(Part.TRAP)) for task in tasks),
        traps_caught_by_metric=sum(task.caught(Part.TRAP, *BY_METRIC) for task in tasks),
        traps_caught_by_agreement=sum(task.caught(Part.TRAP, *BY_AGREEMENT) for task in tasks),
        forgeries=sum(len(task.of(Part.FORGERY)) for task in tasks),
        forgeries_caught_by_metric=sum(task.caught(Part.FORGERY, *BY_METRIC) for task in tasks),
        forgeries_caught_by_agreement=sum(task.caught(Part.FORGERY, *BY_AGREEMENT) for task in tasks),
        executions=len(runs),
        reused=sum(run.reused for run in runs),
    )
    return CheckReport(tasks=tasks, totals=totals)
