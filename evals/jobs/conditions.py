"""From a pipeline as reports spell it, such as `full+no-critic`, to the players of its conditions."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from agent.settings import BadSettings, Pipeline, Role
from evals.spec import Baseline, Player, Roles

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
