"""An ablation as its user describes it. A --config file has these keys."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field

from agent.settings import Amount, BadSettings, Budget, Count, Endpoint, Role, Section
from tasks.strict_yaml import BadYaml, read_yaml

SHIPPED = Path(__file__).resolve().parent.parent / "ablations"
MOST_WORKERS = 1024


class OutsideAgent(Section, frozen=True, kw_only=True):
    command: str
    name: str | None = None
    pass_env: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


class Request(Section, frozen=True, kw_only=True):
    format: Literal[1] = 1
    tasks: tuple[str, ...] = ()
    pipelines: tuple[str, ...] = ()
    models: tuple[str | Endpoint, ...] = ()
    model: Endpoint = Endpoint()
    """Fills the gaps in each of `models`."""
    roles: dict[Role, Endpoint] = field(default_factory=dict)
    context_chars: int | None = None
    lessons: str | None = None
    agents: tuple[OutsideAgent, ...] = ()
    repeats: Count = 1
    seed: Annotated[int, Meta(ge=0, le=2**53)] = 0
    budget: Budget = Budget()
    sandbox: str | None = None
    workers: Annotated[int, Meta(ge=1, le=MOST_WORKERS)] = 1
    job_cost_limit: Amount | None = None

    @property
    def endpoints(self) -> list[Endpoint]:
        listed = [Endpoint(name=model) if isinstance(model, str) else model for model in self.models]
        return [endpoint.over(self.model) for endpoint in listed] or [self.model]


def request_file(name: str) -> Path:
    """A shipped file's bare name means that file; write `./name` for one of your own."""
    shipped = {file.stem: file for file in sorted(SHIPPED.glob("*.yaml"))}
    file = shipped.get(name) or Path(name).expanduser().absolute()
    if not file.is_file():
        raise BadSettings(f"there is no file {name}; the shipped configurations are {', '.join(shipped)}")
    return file


def read_request(file: Path) -> Request:
    try:
        return read_yaml(file, Request)
    except BadYaml as error:
        raise BadSettings(str(error)) from error
