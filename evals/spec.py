"""What a trial is asked to be: the task, who plays it, and within what budget. This is trial.json."""

from typing import Literal

import msgspec

from agent.settings import Budget, Settings


class Roles(Settings, frozen=True, kw_only=True, tag_field="kind", tag="roles"):
    """The built-in agent."""


class _Player(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind"):
    pass


class GivenProgram(_Player, frozen=True, kw_only=True, tag="program"):
    path: str


class Baseline(_Player, frozen=True, kw_only=True, tag="baseline"):
    """Submits the task's own reference, or no program."""

    name: Literal["reference", "nothing"]


class AgentCommand(_Player, frozen=True, kw_only=True, tag="command"):
    """Another agent, started by a shell command. It has the network, so it is not blind."""

    command: str
    name: str | None = None
    pass_env: tuple[str, ...] = ()
    """The names of the variables that it gets; their values are never stored."""
    readable: tuple[str, ...] = ()
    """Where it is installed."""
    scripted: bool = False


class Client(_Player, frozen=True, kw_only=True, tag="client"):
    """An agent that drives our tools from outside."""

    door: Literal["mcp", "inspect"]
    name: str | None = None
    """The client's or the model's own name for itself."""
    earlier_trials: int = 0
    """Of this task, on the same server."""
    scripted: bool = False


Player = Roles | GivenProgram | Baseline | AgentCommand | Client


class TrialSpec(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    task: str
    """A catalog name or an absolute folder."""
    task_hash: str | None = None
    """Filled in at the start. Where it is given, a task that has changed is refused."""
    player: Player
    budget: Budget = Budget()
    sandbox: str | None = None
    seed: int = 0

    @property
    def pipeline(self) -> str:
        """The player's name in reports. Optional parts are in it, so that their trials are not pooled with others."""
        match self.player:
            case Roles() as roles:
                parts = {
                    "lessons": roles.lessons,
                    f"candidates{roles.candidates}": roles.candidates > 1,
                    "meaning": roles.meaning,
                    "rerank": roles.rerank,
                    "interactive": roles.interactive,
                    **{f"no-{role}": chosen is False for role, chosen in roles.roles.items()},
                }
                return "+".join([roles.pipeline, *(name for name, used in parts.items() if used)])
            case Baseline(name=name):
                return name
            case GivenProgram():
                return "program"
            case AgentCommand():
                return "command"
            case Client(door=door):
                return door

    @property
    def model(self) -> str | None:
        match self.player:
            case Roles(endpoints=endpoints):
                return "+".join(dict.fromkeys(endpoint.name or "" for endpoint in endpoints.values()))
            case AgentCommand(name=name, command=command):
                return name or command
            case Client(name=name):
                return name
        return None

    @property
    def scripted(self) -> bool:
        if isinstance(self.player, Roles):
            return any(endpoint.is_scripted for endpoint in self.player.endpoints.values())
        return isinstance(self.player, AgentCommand | Client) and self.player.scripted
