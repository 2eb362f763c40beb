"""An ablation as its user describes it, in a --config file or in flags, and the players that its pipelines mean."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import replace

from agent.settings import Amount, BadSettings, Budget, Count, Endpoint, Pipeline, Role, SettingsSection
from evals.spec import Baseline, Player, Roles
from tasks.strict_yaml import BadYaml, read_yaml

SHIPPED = Path(__file__).resolve().parent.parent / "ablations"
MOST_WORKERS = 1024


class OutsideAgent(SettingsSection, frozen=True, kw_only=True):
    command: str
    name: str | None = None
    pass_env: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


class JobRequest(SettingsSection, frozen=True, kw_only=True):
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


def read_request(file: Path) -> JobRequest:
    try:
        return read_yaml(file, JobRequest)
    except BadYaml as error:
        raise BadSettings(str(error)) from error


BASELINES = {"reference": Baseline(name="reference"), "nothing": Baseline(name="nothing")}
MOST_CANDIDATES = 32
_OPTIONAL = (Role.NAVIGATOR, Role.CRITIC, Role.REVIEWER, Role.REPAIR)


def players_of(pipelines: Sequence[str], models: Sequence[Roles]) -> list[Player]:
    """Each pipeline with each model, and each baseline once. A model's `lessons` is used only where it is asked for."""
    players: list[Player] = []
    for spelling in pipelines:
        name, *parts = (word.strip() for word in spelling.lower().split("+"))
        if name in BASELINES and not parts:
            players.append(BASELINES[name])
        elif name in BASELINES:
            raise BadSettings(f"{spelling}: a baseline has no optional parts")
        elif name in tuple(Pipeline):
            players += [_roles(Pipeline(name), parts, model) for model in models]
        else:
            raise BadSettings(f"unknown pipeline {spelling!r}; choose from {', '.join([*Pipeline, *BASELINES])}")
    return players


def _roles(pipeline: Pipeline, parts: list[str], model: Roles) -> Roles:
    spelling = "+".join([pipeline, *parts])
    if len({part.rstrip("0123456789") for part in parts}) < len(parts):
        raise BadSettings(f"{spelling}: a part is given twice")
    roles = replace(model, pipeline=pipeline, lessons=None)
    for part in parts:
        count, role = re.fullmatch(r"candidates([0-9]{1,2})", part), part.removeprefix("no-")
        if part == "lessons":
            if not model.lessons:
                raise BadSettings(f"{spelling} needs a folder for its lessons; give --lessons DIR")
            roles = replace(roles, lessons=model.lessons)
        elif part in ("meaning", "rerank"):
            roles = replace(roles, **{part: True})
        elif count and 2 <= int(count[1]) <= MOST_CANDIDATES:
            roles = replace(roles, candidates=int(count[1]))
        elif part != role and role in _OPTIONAL:
            if not roles.has(Role(role)):
                raise BadSettings(f"{spelling}: {pipeline} has no {role} to turn off")
            chosen = roles.roles | {Role(role): False}
            roles = replace(roles, roles={one: chosen[one] for one in Role if one in chosen})
        else:
            raise BadSettings(
                f"{spelling}: unknown part {part!r}; choose from lessons, meaning, rerank, "
                f"candidates2 to candidates{MOST_CANDIDATES}, {', '.join(f'no-{one}' for one in _OPTIONAL)}"
            )
    return roles
