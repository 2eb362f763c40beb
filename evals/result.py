"""What a trial came to. This is result.json."""

from typing import Literal

import msgspec

from agent.events import Usage
from agent.ledger import Ending
from evals.spec import TrialSpec
from verify.verdict import Verdict


class FailureRecord(msgspec.Struct, frozen=True, kw_only=True):
    """A failure that the agent met on the way."""

    family: str
    kind: str
    repaired: bool
    """Repair had a turn at it."""
    recovered: bool
    """Repair had a turn at it, and the program went on to meet the contract with no objection left."""


class AgentOutcome(msgspec.Struct, frozen=True, kw_only=True):
    """How the player's work went, by public evidence alone."""

    ending: Ending
    claimed_done: bool | None = None
    """The agent said that its program was right. None where there was no agent to ask."""
    failures: tuple[FailureRecord, ...] = ()
    advised: bool = False
    """A person gave feedback."""
    lessons_shown: tuple[str, ...] = ()
    lessons_learned: tuple[str, ...] = ()


class Result(AgentOutcome, frozen=True, kw_only=True):
    format: Literal[1] = 1
    verdict: Verdict
    pipeline: str
    model: str | None
    scripted: bool
    usage: dict[str, Usage] = {}
    """By role."""
    total: Usage = Usage()
    executions: int = 0
    seconds: float = 0.0
    warnings: tuple[str, ...] = ()
    config: TrialSpec
    task_hash: str | None = None
    has_reference: bool | None = None
    sandbox: str | None = None
    key: str | None = None
    """Draws the judged execution's order and ids again."""
    program_sha256: str | None = None
    ended_at: str
    versions: dict[str, str]
