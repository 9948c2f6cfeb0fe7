"""The server's process: nothing but protocol on stdout, and nothing left when its client has gone."""

import asyncio
import os
import signal
import sys
from typing import NoReturn

from mcp.server.stdio import stdio_server

from agentwebsearch.interfaces.mcp.server import ToolServer

_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def serve() -> NoReturn:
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
