"""`agentwebsearch mcp`, which is also the program `agent-web-search-mcp`."""

import importlib.util
import sys

import click

from agentwebsearch.interfaces.cli import common
from agentwebsearch.version import __version__


@click.command(context_settings=common.CONTEXT_SETTINGS)
@click.version_option(__version__, prog_name="agentwebsearch")
def mcp() -> None:
    """Serve the tools to an MCP host, over stdio. The host starts this command."""
    if not _has_sdk():
        common.note("The MCP server needs version 2 of the MCP SDK; install agentwebsearch again with its `all` extra.")
        sys.exit(common.EXIT_FAILED)
    from agentwebsearch.interfaces.mcp_server import serve

    if sys.stdin.isatty():
        common.note("Waiting for an MCP host on stdin; add this command to your host. Ctrl-C ends it.")
    serve()


def _has_sdk() -> bool:
    return bool(importlib.util.find_spec("mcp") and importlib.util.find_spec("mcp.server.mcpserver"))


def main() -> None:
    common.run(mcp, "agent-web-search-mcp")
