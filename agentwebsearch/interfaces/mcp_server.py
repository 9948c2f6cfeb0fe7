"""The agent tools as an MCP server on stdio. Needs the `mcp` extra.

It uses the SDK's low-level server, which lets the tools keep their own schemas and checks.
"""

import asyncio
import contextlib
import os
import signal
import sys
import threading
from concurrent import futures
from typing import Any, NoReturn

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

import agentwebsearch
from agentwebsearch.core.deadline import Cancellation, spawn
from agentwebsearch.core.text import one_line
from agentwebsearch.interfaces.tools import TOOLS, Host, Reply, Tool

# Some hosts give up on a call after 60 s.
HOST = Host(max_seconds=55.0)

_INSTRUCTIONS = (
    "Searches and reads the public web from this machine. Use web_search to find pages, web_read for URLs that you "
    "have, and web_research for a question that needs several sources compared."
)
# Codex refuses a tool that is not marked read-only when nobody is there to approve it.
_READ_ONLY = types.ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=True)
_CLOSING_TIMEOUT = 0.5
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class ToolServer:
    """One client for all calls, made on the first, so that the server starts quickly and despite a wrong setting."""

    def __init__(self) -> None:
        self.protocol: Server[Any] = Server(
            "agentwebsearch",
            version=agentwebsearch.__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        self._tools = {tool.name: tool for tool in TOOLS if tool.is_offered(os.environ)}
        self._lock = threading.Lock()
        self._client: agentwebsearch.Client | None = None
        self._calls: set[futures.Future[Reply]] = set()

    def close(self) -> None:
        """End the browser, and give the calls under way a moment to clear up after themselves."""
        if self._client:
            self._client.close()
        futures.wait(self._calls.copy(), _CLOSING_TIMEOUT)

    def _get_client(self) -> "agentwebsearch.Client":
        with self._lock:
            self._client = self._client or agentwebsearch.Client()
            return self._client

    async def _list_tools(
        self, request: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in self._tools.values()])

    async def _call_tool(
        self, request: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in self._tools:
            problem = f"There is no tool {one_line(params.name, 40)!r}; there are {', '.join(self._tools)}."
            raise MCPError(types.INVALID_PARAMS, problem)
        reply = await self._run(self._tools[params.name], params.arguments, request)
        # Text alone: given structured content as well, Claude Code and Codex hide the text from the model.
        return types.CallToolResult(content=[types.TextContent(type="text", text=reply.text)], is_error=reply.is_error)

    async def _run(self, tool: Tool, sent: object, request: ServerRequestContext[Any]) -> Reply:
        """Call the tool on a thread, pass on its progress, and cancel it if this task is cancelled."""
        loop, cancel = asyncio.get_running_loop(), Cancellation()
        messages: asyncio.Queue[str | None] = asyncio.Queue()

        def tell(message: str | None) -> None:
            with contextlib.suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(messages.put_nowait, message)

        call = spawn(tool.call, sent, HOST, self._get_client, cancel, tell)
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        call.add_done_callback(lambda _: tell(None))
        steps = 0
        try:
            while (message := await messages.get()) is not None:
                steps += 1
                await request.session.report_progress(steps, message=one_line(message, 200))
        finally:
            cancel.cancel()
        return call.result()


def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name, title=tool.title, description=tool.description, input_schema=tool.schema, annotations=_READ_ONLY
    )


def serve() -> NoReturn:
    """Writes nothing but protocol to stdout, and leaves nothing behind when its client has gone."""
    server = ToolServer()

    def leave(*_: object) -> NoReturn:
        for ending in _ENDING_SIGNALS:  # Hosts close stdin and then signal; that must not cut the clearing up short.
            signal.signal(ending, signal.SIG_IGN)
        server.close()
        # An orderly exit would wait for the SDK's thread that reads stdin, for as long as that stays open.
        os._exit(0)

    for ending in _ENDING_SIGNALS:
        signal.signal(ending, leave)
    try:
        asyncio.run(_talk(server))
    except* ConnectionError:
        pass  # The client went away in the middle of a reply.
    leave()


async def _talk(server: ToolServer) -> None:
    async with stdio_server() as (incoming, outgoing):
        # The SDK has pointed descriptor 1 at stderr, but puts it back at the end, when buffered prints would follow.
        sys.stdout.flush()
        sys.stdout = sys.stderr
        await server.protocol.run(incoming, outgoing, server.protocol.create_initialization_options())
