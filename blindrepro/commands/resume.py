"""blindrepro resume"""

from pathlib import Path
from typing import Annotated

import typer

from blindrepro import options
from blindrepro.faults import explained


def resume(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A trial's folder.")],
    as_json: options.Json = False,
) -> None:
    """Go on with a trial that was interrupted."""
    from blindrepro.supervision import Person
    from blindrepro.watching import watch
    from evals.running import resume_trial

    with explained():
        watch(lambda listener, progress: resume_trial(folder, [listener], progress, Person()), folder, as_json=as_json)
