"""CPU time from starting the MCP server to its list of tools, beside a server that has only the SDK and one tool."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import psutil

BARE = """
import asyncio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

async def list_tools(request, params):
    return types.ListToolsResult(tools=[types.Tool(name="nothing", input_schema={"type": "object"})])

async def main():
    server = Server("bare", on_list_tools=list_tools)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

asyncio.run(main())
"""
OURS = "from agentwebsearch.interfaces.cli.mcp import main; main()"
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def seconds_to_tools(code: str, environment: dict[str, str]) -> float:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) as server:

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id=1, method="initialize", params=HELLO)
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/list")
        if not json.loads(server.stdout.readline())["result"]["tools"]:
            sys.exit("The server listed no tools.")
        times = psutil.Process(server.pid).cpu_times()
        server.kill()
    return times.user + times.system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as bytecode, ThreadPoolExecutor() as pool:
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}
        # They start together, so that both meet the same load. The first round only compiles.
        pairs = [list(pool.map(seconds_to_tools, (OURS, BARE), [environment] * 2)) for _ in range(rounds + 1)][1:]
    ours, bare = (statistics.median(column) for column in zip(*pairs, strict=True))
    low, ratio, high = statistics.quantiles((own / other for own, other in pairs), n=4)
    print(f"mcp {version('mcp')}, medians of {rounds}: agentwebsearch {ours:.2f} s, the bare SDK {bare:.2f} s")
    print(f"ratio {ratio:.2f} (quartiles {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
