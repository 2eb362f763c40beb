"""A report, from the folders that hold its trials to its three files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from evals.records import BadFolder, write_whole
from evals.report import tables
from evals.report.caveats import caveats
from evals.report.finding import Found, Gap, find_trials
from evals.report.frame import as_csv, frame_of
from evals.report.grid import grid_of
from evals.report.grouping import place
from evals.report.measures import Group, compare, groups_of
from evals.report.rendering import Report, as_markdown, as_page
from verify.verdict import Status
from verify.wording import count

MARKDOWN, CSV, PAGE = FILES = ("RESULTS.md", "trials.csv", "report.html")


def write_report(folders: Sequence[Path], output: Path) -> Report:
    if output.is_file():
        raise BadFolder(f"{output} is a file. Name a folder for {', '.join(FILES)}")
    found = find_trials(folders)
    placed, strays = place(found), [trial for trial in found if trial.spec is None]
    groups = groups_of(placed)
    report = Report(
        summary=_summary(found, groups),
        caveats=list(caveats(found, groups)),
        trials=placed,
        groups=groups,
        grid=grid_of(groups),
        rates=tables.rates(groups),
        differences=tables.differences(compare(groups)),
        repeats=tables.repeats(groups),
        costs=tables.costs(groups),
        claims=tables.claims(groups),
        failures=tables.failures(groups),
        repairs=tables.repairs(groups),
        gaps=tables.gaps(placed, strays),
    )
    texts = {MARKDOWN: as_markdown(report), CSV: as_csv(frame_of(placed, strays)), PAGE: as_page(report)}
    output.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        write_whole(output / name, text.encode())
    return report


def _summary(found: Sequence[Found], groups: Sequence[Group]) -> str:
    """Counts only: a rate over all trials would pool what the tables keep apart."""
    tasks = {trial.task.name for group in groups for trial in group.trials}
    counts = Counter(trial.status for trial in found)
    unjudged = [f"{kind.replace('_', ' ')}: {counts[kind]:,}" for kind in (Status.ERROR, *Gap) if counts[kind]]
    size = f"{count(len(found), 'trial')} of {count(len(tasks), 'task')} in {count(len(groups), 'condition')}"
    return f"{size} ({', '.join(unjudged)})." if unjudged else f"{size}."
