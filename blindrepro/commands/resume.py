"""blindrepro resume"""

from pathlib import Path
from typing import Annotated

import typer

from agent.settings import BadSettings
from blindrepro import options
from blindrepro.terminal import explained
from evals.records import RESULT, SPEC, BadFolder


def resume(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A trial's or a job's folder.")],
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    retry_errors: Annotated[
        bool, typer.Option("--retry-errors", help="Run a job's `error` trials again, keeping their cost.")
    ] = False,
    job_cost_limit: options.JobCostLimit = None,
    as_json: options.Json = False,
) -> None:
    """Go on with a trial or a job that was interrupted."""
    from evals.jobs.plan import JOB

    with explained(options.fault_as_json(as_json)):
        if (folder / JOB).exists():
            _resume_job(folder, workers, scheduler, retry_errors, job_cost_limit, as_json)
        elif not any((folder / name).exists() for name in (SPEC, RESULT)):
            raise BadFolder(f"{folder} holds no {SPEC} and no {JOB}; name a folder that blindrepro wrote")
        elif workers or scheduler or retry_errors or job_cost_limit:
            raise BadSettings(
                f"{folder} is one trial; -n, --scheduler, --retry-errors and --job-cost-limit are for jobs"
            )
        else:
            _resume_trial(folder, as_json)


def _resume_trial(folder: Path, as_json: bool) -> None:
    from blindrepro.trial_view import Person, watch
    from evals.trial import resume_trial

    watch(lambda listener, progress: resume_trial(folder, [listener], progress, Person()), folder, as_json=as_json)


def _resume_job(
    folder: Path, workers: int | None, scheduler: str | None, retry_errors: bool, limit: float | None, as_json: bool
) -> None:
    from blindrepro.job_view import conclude, watched_pool
    from evals.jobs.plan import read_job
    from evals.jobs.planning import check_sandbox
    from evals.jobs.running import run_job

    job = read_job(folder)
    if not scheduler:
        check_sandbox(job.plan)
    with watched_pool(folder, job.plan, scheduler, workers or (None if scheduler else job.workers)) as (pool, view):
        tally = run_job(folder, pool, view, retry_errors=retry_errors, cost_limit=limit)
    conclude(tally, folder, as_json)
