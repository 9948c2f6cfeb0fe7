"""`agentwebsearch mcp`, which is also the program `agent-web-search-mcp`."""

import errno
import gc
import importlib
import importlib.util
import os
import sys

import click

from agentwebsearch.errors import UsageError
from agentwebsearch.interfaces.cli import common
from agentwebsearch.version import __version__

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765


@click.command(context_settings=common.CONTEXT_SETTINGS)
@click.version_option(__version__, prog_name="agentwebsearch")
@click.option("--http", is_flag=True, help="Serve Streamable HTTP, to any number of clients, instead of stdio.")
@click.option("--host", help=f"With --http, the address to listen on; {DEFAULT_HOST} by default.")
@click.option(
    "--port", type=click.IntRange(0, 65535), help=f"With --http; {DEFAULT_PORT} by default, and 0 for any free one."
)
def mcp(http: bool, host: str | None, port: int | None) -> None:
    """Serve the tools to an MCP host. Over stdio, the host starts this command.

    Over HTTP, clients must send AGENTWEBSEARCH_MCP_TOKEN as a bearer token if that variable is set. Any address but
    loopback needs it.
    """
    if http:
        _serve_http(DEFAULT_HOST if host is None else host, DEFAULT_PORT if port is None else port)
    elif host is None and port is None:
        _serve_stdio()
    else:
        raise UsageError("--host and --port need --http.")


def _serve_stdio() -> None:
    _load_server()
    from agentwebsearch.interfaces.mcp_server import serve

    if sys.stdin.isatty():
        common.note("Waiting for an MCP host on stdin; add this command to your host. Ctrl-C ends it.")
    serve()


def _serve_http(host: str, port: int) -> None:
    from agentwebsearch.interfaces.mcp_access import Access

    access = Access.from_user(host, os.environ)
    _load_server()
    from agentwebsearch.interfaces import mcp_http

    try:
        listener = mcp_http.listen(access, port)
    except (OSError, TypeError) as error:  # The second is for a name that cannot be encoded.
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            common.note(f"Port {port} is in use; stop the program that has it, or choose another with --port.")
        else:
            common.note(f"Cannot listen there; check --host and --port. {error}")
        sys.exit(common.EXIT_FAILED)
    clients = "clients that send the token" if access.token else "every program on this machine"
    common.note(f"Serving MCP at {mcp_http.url_of(listener)} to {clients}. Ctrl-C ends it.")
    mcp_http.serve(listener, access)


def _load_server() -> None:
    """With the garbage collector paused: the SDK's import makes many objects and no garbage, and hosts wait for it."""
    gc.disable()
    try:
        if not _has_sdk():
            common.note(
                "The MCP server needs version 2 of the MCP SDK; install agentwebsearch again with its `all` extra."
            )
            sys.exit(common.EXIT_FAILED)
        importlib.import_module("agentwebsearch.interfaces.mcp_server")
        gc.freeze()
    finally:
        gc.enable()


def _has_sdk() -> bool:
    return bool(importlib.util.find_spec("mcp") and importlib.util.find_spec("mcp.server.mcpserver"))


def main() -> None:
    common.run(mcp, "agent-web-search-mcp")
