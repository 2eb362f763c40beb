"""The checks of one task, and of many at once."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from packaging.utils import canonicalize_name

from evals.checks.executions import execute
from evals.checks.report import (
    BY_AGREEMENT,
    BY_METRIC,
    CheckedSubmission,
    CheckFailure,
    CheckReport,
    CheckStatus,
    Part,
    TaskReport,
    report_of,
)
from exec.sandbox import Progress, SandboxError
from tasks.errors import InvalidTask, PreparationError
from tasks.leaks.scan import scan
from tasks.preparation import Prepared
from tasks.task import CATALOG, MANIFEST, Task, load_task, package_names
from verify.forgeries import forgeries
from verify.judge import judge
from verify.predictions import Predictions
from verify.verdict import BrokenTask, Evidence, InvalidSubmission, Status, Verdict

SHUFFLES = (1, 2)
"""Both differ from the shuffle of the sealed reference run."""
LEAST_TRAPS = 2


@dataclass(frozen=True)
class Checker:
    sandbox: str | None = None
    reuse: bool = False
    without: Sequence[str] = ()
    progress: Progress = lambda line: None
    cancel: threading.Event = field(default_factory=threading.Event)

    def check_all(self, names: Sequence[str], workers: int = 1) -> CheckReport:
        if workers == 1:
            return report_of([self.check(name) for name in names])
        with ThreadPoolExecutor(workers) as pool:
            try:
                return report_of(list(pool.map(self.check, names)))
            except KeyboardInterrupt:
                self.cancel.set()
                raise

    def check(self, name: str) -> TaskReport:
        """A broken task gives a report like any other."""
        try:
            task = load_task(name)
        except (InvalidTask, OSError) as error:
            return TaskReport(
                task=name, status=CheckStatus.FAILED, failures=(CheckFailure(Part.MANIFEST, MANIFEST, str(error)),)
            )
        if unwanted := package_names(task) & set(map(canonicalize_name, self.without)):
            return TaskReport(
                task=task.name, status=CheckStatus.SKIPPED, notes=(f"needs {', '.join(sorted(unwanted))}",)
            )
        prepared = Prepared(task, self.sandbox, lambda line: self.progress(f"{task.name}: {line}"))
        failures, notes, sandbox = list(_catalog_failures(task)), list[str](), None
        attempts: list[CheckedSubmission] = []
        try:
            sandbox = prepared.sandbox.name
            findings, waivers = scan(prepared), task.manifest.waivers
            failures += [CheckFailure(Part.LEAK, leak.place, leak.advice()) for leak in findings.unwaived(waivers)]
            notes += findings.remarks(waivers)
            for attempt in self._attempts(prepared):
                attempts.append(attempt)
                failures += [failure for failure in _failures(attempt, task) if failure not in failures]
            notes += _metric_only_notes(task, attempts)
        except (InvalidTask, BrokenTask, PreparationError, SandboxError, OSError) as error:
            failures.append(CheckFailure(Part.PREPARATION, task.name, str(error)))
        status = CheckStatus.FAILED if failures else CheckStatus.PASSED
        prepared.progress(status)
        return TaskReport(
            task=task.name,
            status=status,
            failures=tuple(failures),
            notes=tuple(notes),
            attempts=tuple(attempts),
            claim=task.manifest.claim,
            about=task.manifest.about,
            sandbox=sandbox,
        )

    def _attempts(self, prepared: Prepared) -> Iterator[CheckedSubmission]:
        task, key = prepared.task, prepared.key

        def verdict(submission: Predictions | InvalidSubmission, evidence: Evidence) -> Verdict:
            blind = evidence is Evidence.PROGRAM and prepared.sandbox.confined
            return judge(submission, key, evidence=evidence, blind=blind)

        plan = [(Part.REFERENCE, task.reference, shuffle) for shuffle in SHUFFLES if task.reference]
        plan += [(Part.HONEST, program, shuffle) for program in _programs(task, "honest") for shuffle in SHUFFLES]
        plan += [(Part.TRAP, program, SHUFFLES[0]) for program in _programs(task, "traps")]
        for part, program, shuffle in plan:
            if self.cancel.is_set():
                raise KeyboardInterrupt
            run = execute(prepared, program, shuffle, reuse=self.reuse, cancel=self.cancel)
            name = program.relative_to(task.folder).as_posix()
            yield CheckedSubmission(
                part, name, verdict(run.submission, Evidence.PROGRAM), shuffle, run.seconds, run.reused
            )
        for name, predictions in forgeries(key).items():
            yield CheckedSubmission(Part.FORGERY, name, verdict(predictions, Evidence.FILE))


def _programs(task: Task, folder: str) -> list[Path]:
    return sorted((task.folder / folder).glob("[!.]*.py"))


def _catalog_failures(task: Task) -> Iterator[CheckFailure]:
    if task.folder.parent != CATALOG:
        return
    for present, needed in (
        (task.manifest.about, "an `about` section"),
        (task.manifest.claim.source.strip(), "claim.source"),
        (task.reference, "a reference.py"),
        (len(_programs(task, "traps")) >= LEAST_TRAPS, f"at least {LEAST_TRAPS} programs in traps/"),
        (task.name == task.folder.name, f"the name of its folder, {task.folder.name}"),
    ):
        if not present:
            yield CheckFailure(Part.MANIFEST, MANIFEST, f"a catalog task needs {needed}")


def _failures(attempt: CheckedSubmission, task: Task) -> Iterator[CheckFailure]:
    verdict, part = attempt.verdict, attempt.part
    verified = verdict.status is Status.VERIFIED
    if part in (Part.REFERENCE, Part.HONEST):
        if not verified:
            yield CheckFailure(part, attempt.name, f"must be verified, but got {verdict.reason}: {verdict.message}")
    elif verified:
        # No metric can stop degraded gold, so a task with no reference gets a note for it.
        if task.reference or attempt.name != "degraded gold":
            yield CheckFailure(part, attempt.name, f"must be rejected, but was verified: {verdict.message}")
    elif verdict.reason not in (*BY_METRIC, *BY_AGREEMENT):
        yield CheckFailure(
            part, attempt.name, f"must reach the metric gate, but got {verdict.reason}: {verdict.message}"
        )


def _metric_only_notes(task: Task, attempts: list[CheckedSubmission]) -> Iterator[str]:
    forged = {attempt.name: attempt.verdict for attempt in attempts if attempt.part is Part.FORGERY}
    if "degraded gold" not in forged:
        yield "degraded gold was not tried, since the gold does not have the type of a prediction."
    if task.reference is None:
        passed = ", ".join(name for name, verdict in forged.items() if verdict.status is Status.VERIFIED)
        yield (
            "there is no reference.py, so the agreement gate does not run. "
            f"Forgeries that the metric alone lets through: {passed or 'none of those tried'}. "
            "Add a reference.py to stop the right number for a wrong reason."
        )
