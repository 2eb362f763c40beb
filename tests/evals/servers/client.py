"""The real MCP client, on a real server over stdio."""

import json
import sys
import uuid
from contextlib import asynccontextmanager, suppress
from os import environ
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

SCRIPT = Path(__file__).parents[3] / "mcp_server.py"


class Caller:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        """The structured reply, which the client has checked against the tool's schema."""
        result = await self.client.call_tool(tool, arguments)
        reply = result.structured_content
        assert (result.is_error, result.content[0].text) == (reply["state"] == "refused", reply["text"])
        return reply

    async def patiently(self, tool, **arguments):
        while (reply := await self(tool, **arguments))["state"] in ("preparing", "running"):
            pass
        return reply


@asynccontextmanager
async def served(*arguments, variables=(), **options):
    """Started from the root folder, as desktop clients do."""
    command = [str(SCRIPT), "--scripted", *map(str, arguments)]
    server = StdioServerParameters(command=sys.executable, args=command, cwd="/", env={**environ, **dict(variables)})
    async with Client(server, **options) as client:
        yield Caller(client)


class Sleeper:
    """A long command that can be found among this machine's processes."""

    def __init__(self):
        self._seconds = f"600.{uuid.uuid4().int % 10**12}"
        self.command = f"sleep {self._seconds}"
        self.program = f"import os\nos.system({self.command!r})\n"

    @property
    def running(self):
        for file in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                if file.read_bytes() == f"sleep\0{self._seconds}\0".encode():
                    return True
        return False

    async def until(self, *, running):
        with anyio.fail_after(20):
            while self.running != running:
                await anyio.sleep(0.02)

    async def interrupt(self, call):
        """Make the call, and cancel it once the command runs."""
        async with anyio.create_task_group() as group:
            group.start_soon(call)
            await self.until(running=True)
            group.cancel_scope.cancel()
        await self.until(running=False)


def results(folder):
    return [json.loads(file.read_text()) for file in sorted(folder.glob("*/result.json"))]
