"""Days of use in minutes: mixed calls through one client and through the MCP server, on a loopback web.

A tenth of the calls meet a fault and a twentieth need the browser. The exit status is 1 if a call is lost, mixed up or
late; if memory grows by a tenth after a warm-up of further calls; if a thread, socket or process is left over; or if
Chromium outlives a host that is killed.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path

import mcp
import psutil
from load import workload
from load.usage import Usage
from load.workload import Call, Web

from support.processes import descendants, eventually, is_running

THREADS = 16
MOST_GROWTH = 0.10
WARM_UP_CALLS = 1000  # Enough to fill the caches, and for every thread to meet every kind of page.
_CALLS_PER_ROUND = 500

Replies = list[tuple[str, float]]
Host = Callable[[list[Call]], Awaitable[Replies]]


async def soak(name: str, make: Host, process: psutil.Process, calls: list[Call], warm_up: int) -> list[str]:
    faults: Counter[str] = Counter()
    seconds: list[float] = []

    async def run(some: list[Call]) -> Usage:
        for first in range(0, len(some), _CALLS_PER_ROUND):
            batch = some[first : first + _CALLS_PER_ROUND]
            for call, (reply, took) in zip(batch, await make(batch), strict=True):
                seconds.append(took)
                if fault := call.fault_in(reply, took):
                    faults[f"{fault}: {call.kind}"] += 1
                    print(f"  {fault} after {took:.1f} s: {call.arguments}\n    {reply[:400]}")
        return at_rest(process)

    # One call loads the libraries, some of which keep a thread of their own.
    before = await run([next(call for call in calls if call.kind == "article")])
    warm = await run(calls[:warm_up])
    seconds.clear()
    began = time.monotonic()
    after = await run(calls[warm_up:])
    growth = after.memory / warm.memory - 1
    seconds.sort()
    print(
        f"{name}: {len(seconds)} calls in {time.monotonic() - began:.0f} s, {faults.total()} wrong; "
        f"median {seconds[len(seconds) // 2]:.2f} s, slowest {seconds[-1]:.1f} s\n"
        f"  at first      {before}\n  after warm-up {warm}\n  at the end    {after} ({growth:+.1%})"
    )
    problems = [f"{count} {fault}" for fault, count in faults.items()]
    problems += [f"memory grew by {growth:.0%}"] * (growth >= MOST_GROWTH)
    problems += [
        f"{kind} left over" for kind in ("threads", "sockets", "processes") if vars(after)[kind] > vars(before)[kind]
    ]
    return [f"{name}: {problem}" for problem in problems]


def at_rest(process: psutil.Process) -> Usage:
    """Once the browser and the kept connections have had the time to go."""
    eventually(lambda: not descendants(process.pid) and not process.net_connections(), patience=90)
    time.sleep(1)
    return Usage.of(process)


def library_host(web: Web) -> subprocess.Popen[str]:
    command = [sys.executable, str(Path(__file__).parent / "load" / "library_host.py"), str(THREADS)]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env={**os.environ, **web.variables}
    )


def send(host: subprocess.Popen[str], calls: list[Call]) -> None:
    print(json.dumps([(call.method, call.arguments) for call in calls]), file=host.stdin, flush=True)


async def soak_library(web: Web, calls: list[Call], warm_up: int) -> list[str]:
    with library_host(web) as host:

        async def make(batch: list[Call]) -> Replies:
            send(host, batch)
            return json.loads(host.stdout.readline())

        return await soak("library", make, psutil.Process(host.pid), calls, warm_up)


async def soak_mcp(web: Web, calls: list[Call], warm_up: int) -> list[str]:
    server = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "agentwebsearch", "mcp"], env={**os.environ, **web.variables}
    )
    turns = asyncio.Semaphore(THREADS)
    async with mcp.Client(mcp.stdio_client(server)) as client:

        async def make_one(call: Call) -> tuple[str, float]:
            async with turns:
                began = time.monotonic()
                result = await client.call_tool(f"web_{call.method}", call.arguments)
                return result.content[0].text, time.monotonic() - began

        (process,) = psutil.Process().children()
        return await soak("MCP", lambda batch: asyncio.gather(*map(make_one, batch)), process, calls, warm_up)


def kill_the_host(web: Web) -> list[str]:
    with library_host(web) as host:
        send(host, [call for call in workload.calls(web, 1000, seed=0) if call.kind == "script"])
        web.visits.clear()
        # Each page is asked for directly first, and so a second visit is the browser's.
        eventually(lambda: len(web.paths) > len(set(web.paths)))
        started = descendants(host.pid)
        host.kill()
    began = time.monotonic()
    eventually(lambda: not any(map(is_running, started)), patience=10)
    left = sum(map(is_running, started))
    print(f"killed host: {left} of its {len(started)} processes left after {time.monotonic() - began:.1f} s")
    return [f"killed host: {left} of {len(started)} processes left"] * (left > 0 or not started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=int, default=5000, help="through the library")
    parser.add_argument("--mcp-calls", type=int, default=1000)
    parser.add_argument("--warm-up", type=int, default=WARM_UP_CALLS, help="with fewer, memory is still growing")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    problems = []
    with Web() as web:
        for run, count in ((soak_library, options.calls), (soak_mcp, options.mcp_calls)):
            if count:
                calls = workload.calls(web, options.warm_up + count, options.seed)
                problems += asyncio.run(run(web, calls, options.warm_up))
        problems += kill_the_host(web)
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()
