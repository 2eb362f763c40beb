"""The MCP server on standard input and output."""

import signal
from typing import Any

import anyio
import msgspec
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, TextContent

from agent.arguments import Refusal
from evals import VERSION
from evals.servers.mcp_desk import Desk
from evals.servers.mcp_replies import Submitted, ToolReply
from evals.servers.mcp_tools import OFFERED, describe, instructions
from evals.servers.mcp_waiting import Waiting
from evals.servers.work import Stopped, Work

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
Context = ServerRequestContext[Any]


def serve(desk: Desk, wait: float) -> None:
    """Until the client leaves or a signal comes. The loop has a thread of its own: a read of stdin cannot be ended."""
    for number in _SIGNALS:
        signal.signal(number, signal.default_int_handler)
    try:
        Work(lambda turn: anyio.run(_listen, _server(desk, Waiting(wait)))).result()
    except* (KeyboardInterrupt, BrokenPipeError):
        pass
    finally:
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        desk.close()


async def _listen(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _server(desk: Desk, waiting: Waiting) -> Server[Any]:
    async def list_tools(context: Context, params: object) -> ListToolsResult:
        return ListToolsResult(tools=[describe(kind, desk.roots.assets) for kind in OFFERED])

    async def call_tool(context: Context, params: CallToolRequestParams) -> CallToolResult:
        try:
            reply = await _answer(desk, waiting, context, params)
        except Refusal as refusal:
            reply = ToolReply(state="refused", text=str(refusal)[:4000])
        except Stopped:
            reply = ToolReply(state="refused", text="The call was cancelled.")
        return CallToolResult(
            content=[TextContent(text=reply.text)],
            structured_content=msgspec.json.decode(msgspec.json.encode(reply)),
            is_error=reply.state == "refused",
        )

    told = instructions(desk.roots.assets)
    return Server("blindrepro", version=VERSION, instructions=told, on_list_tools=list_tools, on_call_tool=call_tool)


async def _answer(desk: Desk, waiting: Waiting, context: Context, params: CallToolRequestParams) -> ToolReply:
    kinds, sent = {kind.tool_name: kind for kind in OFFERED}, params.arguments or {}
    if (kind := kinds.get(params.name)) is None:
        raise Refusal(f"There is no tool {params.name[:80]!r}. The tools are: {', '.join(kinds)}.")
    client = context.session.client_params
    order = desk.order(kind, sent, client.client_info.name[:200] if client else None)
    reply = await waiting.answer(kind, sent, order, lambda at, line: context.session.report_progress(at, message=line))
    if isinstance(reply, Submitted):
        desk.told.add(reply.trial)
    return reply
