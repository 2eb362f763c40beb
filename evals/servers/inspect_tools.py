"""Our tools as Inspect tools. Each acts on the trial of the sample that calls it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams
from inspect_ai.util import store

from agent.arguments import Arguments
from agent.tools import TOOLS
from evals.servers.inspect_record import Record
from evals.servers.session import Session
from evals.servers.tools import Evaluate
from evals.servers.work import Turn

T = TypeVar("T")
FOLDER = "blindrepro:trial"
"""The one key that we put in a sample's store: its trial's folder."""


@dataclass(frozen=True)
class Live:
    session: Session
    record: Record

    async def in_turn(self, job: Callable[[Turn], T]) -> T:
        """The model's replies so far go into the trial first, so that its events are in order."""
        for event in self.record.news() if self.session.result is None else ():
            self.session.trial.log.emit(event)
        self.session.limit = self.record.limit or self.session.limit
        return await self.session.lane.start(job).finish()


LIVE: dict[str, Live] = {}
"""By folder. A session holds the answer key, and a sample's store is written to the log, so it cannot go there."""


def live() -> Live:
    if (found := LIVE.get(store().get(FOLDER, ""))) is None:
        raise RuntimeError("blindrepro's tools and solver work only inside a blindrepro/ task")
    return found


def tools() -> list[Tool]:
    """For a solver or an agent of your own. When it ends, the program that it saved last is judged."""
    return [*map(as_tool, TOOLS), as_tool(Evaluate)]


def as_tool(kind: type[Arguments]) -> Tool:
    async def execute(**kwargs: Any) -> str:
        sample = live()
        given = await sample.in_turn(partial(sample.session.call, kind, kwargs))
        if given.refused:
            raise ToolError(given.text)
        return given.text

    schema = kind.tool_schema()
    parameters = ToolParams.model_validate(schema.parameters)
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or name  # Inspect insists on one
    return ToolDef(execute, schema.name, schema.description, parameters, max_output=0).as_tool()
