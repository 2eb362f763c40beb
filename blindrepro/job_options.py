"""Options that `ablate` and `resume` share."""

from collections.abc import Callable
from typing import Annotated

import typer

from blindrepro import terminal


def _amount(dollars: float | None) -> float | None:
    if dollars is not None and not 0 < dollars <= 1e9:
        raise typer.BadParameter("give a number of US dollars above 0")
    return dollars


def _address(address: str | None) -> str | None:
    """An unset shell variable must not send a cluster's job to this machine."""
    if address is not None and not address.strip():
        raise typer.BadParameter("the address is empty; one looks like tcp://HOST:8786")
    return address


Workers = Annotated[int | None, typer.Option("--workers", "-n", min=1, max=1024, help="How many trials run at once.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run the trials on this Dask cluster.", callback=_address)
]
JobCostLimit = Annotated[
    float | None, typer.Option(metavar="USD", help="Start no trial once the job has cost this.", callback=_amount)
]


def fault_as_json(asked: bool) -> Callable[[str], None] | None:
    """Under --json, a fault too is one JSON object."""
    if not asked:
        return None
    return lambda message: terminal.print_json({"format": 1, "status": "error", "message": terminal.styled(message)})
