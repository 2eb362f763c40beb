"""Answering before a client's timeout: a slow call is left running, and the same call again waits on."""

import json
import time
from collections.abc import Awaitable, Callable
from typing import Any, Literal, NamedTuple

from agent.arguments import Arguments, Refusal
from evals.servers.mcp_desk import Order
from evals.servers.mcp_replies import ToolReply
from evals.servers.mcp_tools import is_read_only
from evals.servers.tools import StartTrial, Submit
from evals.servers.work import Lane, Work

SECONDS_BETWEEN_REPORTS = 1.0
Report = Callable[[float, str], Awaitable[None]]


class _Call(NamedTuple):
    lane: Lane
    kind: type[Arguments]
    arguments: str


class Waiting:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._left: dict[_Call, list[Work[ToolReply]]] = {}

    async def answer(self, kind: type[Arguments], sent: dict[str, Any], order: Order, report: Report) -> ToolReply:
        """Raises Refusal."""
        call = _Call(order.lane, kind, _essence(kind, sent))
        work = self._resume(call) or self._begin(call, order)
        start = time.monotonic()
        while (left := self._seconds - (time.monotonic() - start)) > 0:
            if await work.wait(min(left, SECONDS_BETWEEN_REPORTS)):
                return work.result()
            await work.unless_cancelled(report(time.monotonic() - start, work.turn.latest or kind.tool_name))
        self._left.setdefault(call, []).append(work)
        state: Literal["preparing", "running"] = "preparing" if kind is StartTrial else "running"
        doing = f" ({work.turn.latest})" if work.turn.latest else ""
        text = f"Still {state}{doing}. Call {kind.tool_name} again with the same arguments to wait on."
        return ToolReply(state=state, text=text, trial=order.trial)

    def _resume(self, call: _Call) -> Work[ToolReply] | None:
        """A start that has succeeded is asked again, since its trial may have ended in the meantime."""
        work = works.pop(0) if (works := self._left.get(call)) else None
        if work and call.kind is StartTrial and work.ended.is_set():
            work.result()
            return None
        return work

    def _begin(self, call: _Call, order: Order) -> Work[ToolReply]:
        """An answer that was never fetched goes when the workspace may change, or it would pass for a new one."""
        others = [other for other in self._left if other.lane is call.lane]
        for other in others:
            if not all(work.ended.is_set() for work in self._left[other]):
                raise Refusal(f"Not done: {other.kind.tool_name} is still running here. Repeat that call to wait on.")
        for other in () if is_read_only(call.kind) else others:
            del self._left[other]
        return order.lane.start(order.job)


def _essence(kind: type[Arguments], sent: dict[str, Any]) -> str:
    """What makes a call the same call, however its address and its defaults are written."""
    if kind in (StartTrial, Submit):
        return ""
    fields = kind.model_fields
    given = {
        name: value for name, value in sent.items() if name in fields and value not in (None, fields[name].default)
    }
    return json.dumps(given, sort_keys=True)
