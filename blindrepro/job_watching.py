"""Running a job in front of a person, and exiting with how it went."""

import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NoReturn

import typer

from blindrepro import terminal
from blindrepro.configuration import load_dotenv
from blindrepro.job_view import LiveProgress, show_tally
from evals.jobs.cluster import Cluster
from evals.jobs.plan import JOB, Plan
from evals.jobs.pool import Pool, Threads
from evals.jobs.tally import Tally
from evals.jobs.worker import Worker
from verify.verdict import Status


@contextmanager
def watched_pool(
    folder: Path, plan: Plan, scheduler: str | None, workers: int | None
) -> Iterator[tuple[Pool, LiveProgress]]:
    try:
        with LiveProgress() as view:
            pool: Pool = (
                Threads(Worker(folder, plan, view.note), workers or 1)
                if scheduler is None
                else Cluster(scheduler, folder, workers, load_dotenv, view.note)
            )
            with closing(pool):
                yield pool, view
    except KeyboardInterrupt:
        if (folder / JOB).exists():
            terminal.progress(f"\ninterrupted; go on with: blindrepro resume {shlex.quote(str(folder))}")
        raise


def conclude(tally: Tally, folder: Path, as_json: bool) -> NoReturn:
    """A rejected trial is a finding, so it does not make the job fail."""
    show_tally(tally, folder, as_json)
    raise typer.Exit(3 if tally.unfinished or tally.of(Status.ERROR) else 0)
