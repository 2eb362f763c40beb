"""What a reader must know before any figure."""

from collections.abc import Iterator, Sequence

import msgspec

from evals.report.finding import Found
from evals.report.grouping import Placed
from evals.report.measures import Group
from evals.spec import Baseline, GivenProgram
from verify.wording import count


def caveats(found: Sequence[Found], groups: Sequence[Group]) -> Iterator[tuple[str, str]]:
    """Each is a headline and what follows from it."""
    trials = [trial for group in groups for trial in group.trials]
    if not any(map(_measures_a_model, trials)):
        yield "No real model has been measured.", "These results test the tasks and the harness, not an agent."
    if number := sum(trial.condition.scripted for trial in trials):
        yield f"Scripted: {count(number, 'trial')}.", "The model's replies were written beforehand."
    if number := sum(trial.condition.unsandboxed for trial in trials):
        yield f"Unsandboxed: {count(number, 'trial')}.", "The program could have read the answers."
    if number := sum(not trial.condition.blind and not trial.condition.unsandboxed for trial in trials):
        yield (
            f"Not blind: {count(number, 'trial')}.",
            "The agent ran outside the sandbox's rules, or a person advised it.",
        )
    if number := sum(trial.condition.has_reference is False for trial in trials):
        yield f"No reference: {count(number, 'trial')}.", "There, the right number for a wrong reason is verified."
    if number := sum(trial.result is None for trial in found):
        yield f"No result: {count(number, 'trial')}.", "The rates may be too low. The last table names each one."
    if names := sorted({trial.task.name for trial in trials if trial.task.ambiguous}):
        yield "A task changed between trials.", f"The versions of {', '.join(names)} are counted apart."
    for group in groups:
        if len({msgspec.json.encode(trial.spec.player, order="sorted") for trial in group.trials}) > 1:
            yield "Mixed settings.", f"The trials of {group.condition} were not all set up alike; see each trial.json."


def _measures_a_model(trial: Placed) -> bool:
    if trial.condition.scripted or isinstance(trial.spec.player, Baseline | GivenProgram):
        return False
    return trial.judged or bool(trial.found.result and trial.found.result.total.output_tokens)
