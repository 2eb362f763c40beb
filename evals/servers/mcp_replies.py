"""What the MCP tools return. Each reply has the whole answer as text, for clients that show the model one form only."""

from typing import Literal

import msgspec

from verify.verdict import Verdict


class ToolReply(msgspec.Struct, frozen=True, kw_only=True):
    state: Literal["done", "refused", "preparing", "running"] = "done"
    text: str
    trial: str | None = None


class Listed(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    domain: str | None
    difficulty: str | None
    open_trial: str | None


class TaskList(ToolReply, frozen=True, kw_only=True):
    tasks: tuple[Listed, ...] = ()


class Started(ToolReply, frozen=True, kw_only=True):
    earlier_trials: int | None = None


class Evaluated(ToolReply, frozen=True, kw_only=True):
    passed: bool | None = None
    reason: str | None = None
    executions_left: int | None = None


class Submitted(ToolReply, frozen=True, kw_only=True):
    verdict: Verdict | None = None
    earlier_trials: int | None = None
    folder: str | None = None
