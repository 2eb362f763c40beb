"""blindrepro demo"""

from pathlib import Path

import typer

from blindrepro import options, terminal
from blindrepro.terminal import as_verdict, explained
from verify.verdict import Evidence

TASK = "vader-nyt"
SCRIPT = Path(__file__).with_name("demo.yaml")


def demo(sandbox: options.SandboxName = None, output: options.Output = None, as_json: options.Json = False) -> None:
    """Run all five roles on a real task, with a scripted model. Needs no key."""
    from agent.settings import SCRIPTED, Endpoint
    from blindrepro.trial_view import watch
    from evals.players.built_in import Roles
    from evals.records import new_folder
    from evals.trial import run_trial
    from evals.trial_records import TrialSpec

    notice = "The model's replies are SCRIPTED. The data, tools, sandbox, failure and verdict are real."
    typer.echo(terminal.styled(notice, "yellow"), err=True)
    spec = TrialSpec(task=TASK, player=Roles(model=Endpoint(name=f"{SCRIPTED}{SCRIPT}")), sandbox=sandbox)
    folder = output or new_folder("demo")
    with explained(as_verdict(TASK, Evidence.PROGRAM) if as_json else None):
        watch(lambda listener, progress: run_trial(spec, folder, [listener], progress), folder, as_json=as_json)
