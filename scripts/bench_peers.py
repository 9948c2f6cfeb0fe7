"""Side by side with what a user would pick instead, in one run: time, cold start, memory, size and characters.

Each contender is installed in an environment of its own under .cache/. Ten loopback hosts each take 300 ms to answer.
The contenders take turns, so that other work on the machine slows them alike.
The static pages are real articles from the saved data; the rendered ones are synthetic and get their text by script.
"""

import argparse
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil
from load.usage import MEBIBYTE, peak_memory

from support import data, pages
from support.hosts import environments, loopback
from support.web import Reply, Site, json_reply

OURS = "agentwebsearch"
HOSTS = 10
LATENCY = 0.3
CONTESTS = {"static": (OURS, "trafilatura", "mcp-server-fetch"), "rendered": (OURS, "crawl4ai")}

# What it fetches arrives at once, so that a contender which does not wait for it has a fair chance.
_RENDERED = pages.scripted("fetch('/data').then(show)")
_LEAST_RENDERED_CHARS = 1500
_DRIVER = Path(__file__).parent / "load" / "contenders.py"


def installed(name: str, contest: str) -> Path:
    folder = data.ROOT / ".cache" / "peers" / (f"{name}-{contest}" if name == OURS else name)
    if name == OURS:
        ours = f"{data.ROOT}[browser]" if contest == "rendered" else str(data.ROOT)
        environments.make_environment(folder, "--compile-bytecode", "--refresh-package", OURS, ours)
    elif not folder.exists():
        environments.make_environment(folder, "--compile-bytecode", name)
        if name == "mcp-server-fetch" and shutil.which("npm"):  # It would fetch its reader on the first call.
            python = environments.program(folder, "python")
            environments.run(python, "-c", "from readabilipy.simple_json import have_node; have_node()")
    return folder


def megabytes(folder: Path) -> float:
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink() and path.suffix != ".pyc")
    return sum(path.stat().st_size for path in files) / MEBIBYTE


def run(name: str, folder: Path, sites: list[Site], rounds: list[list[str]], *, weigh: bool = False) -> dict[str, Any]:
    """Watching memory takes processor time, so a run is either timed or weighed."""
    command = [environments.program(folder, "python"), "-I", _DRIVER, name, json.dumps(rounds)]
    with tempfile.TemporaryDirectory() as home, loopback.confined(command, sites) as confined:
        variables = {**loopback.scratch_environment(Path(home)), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        began = time.time()
        with subprocess.Popen(confined, env=variables, cwd=home, stdout=subprocess.PIPE, text=True) as program:
            peak = peak_memory(program) if weigh else None
            outcomes = json.loads(program.communicate()[0])
    return {"began": began, "rounds": outcomes, "peak": peak}


def take_turn(name: str, folder: Path, contest: str, sites: list[Site], turn: int) -> dict[str, list[float]]:
    """One process, which reads without a pause between its rounds. No page is read twice in it."""

    def pages_of(chosen: list[Site], label: str) -> list[str]:
        return [site.url(f"/{contest}/{turn}?{label}{number}") for number, site in enumerate(chosen)]

    rounds = [
        ("cold start, s", pages_of(sites[:1], "cold")),
        ("warm-up", pages_of(sites, "warm")),
        *(("ten pages of ten sites, s", pages_of(sites, label)) for label in "ab"),
        *(("ten pages of one site, s", pages_of([sites[n]] * HOSTS, "one")) for n in range(2)),
        *(("one page, s", pages_of([site], "single")) for site in sites[:4]),
    ]
    done = run(name, folder, sites, [urls for _, urls in rounds])
    samples = defaultdict(list)
    for (row, _), outcome in zip(rounds, done["rounds"], strict=True):
        samples[row].append(outcome["ended"] - (done if row.startswith("cold") else outcome)["began"])
        if row.startswith("ten pages of ten"):
            samples["characters a page"].append(statistics.mean(outcome["chars"]))
        if contest == "rendered" and min(outcome["chars"]) < _LEAST_RENDERED_CHARS:
            print(f"{name} returned a page without its text ({row}).")
    del samples["warm-up"]
    return samples


def measure(names: Sequence[str], contest: str, sites: list[Site], turns: int) -> dict[str, dict[str, float]]:
    folders = {name: installed(name, contest) for name in names}
    samples: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in names}
    loads = []
    for turn in range(turns):
        for name in names[:: -1 if turn % 2 else 1]:
            loads.append(psutil.getloadavg()[0])
            for row, values in take_turn(name, folders[name], contest, sites, turn).items():
                samples[name][row] += values
    print(f"\nLoad average before each turn: {min(loads):.1f} to {max(loads):.1f}")
    tens = [[site.url(f"/{contest}/{number}") for site in sites] for number in range(2)]
    return {
        name: {
            **{row: statistics.median(values) for row, values in samples[name].items()},
            "peak memory, MiB": run(name, folder, sites, tens, weigh=True)["peak"] / MEBIBYTE,
            "installed, MiB": megabytes(folder),
        }
        for name, folder in folders.items()
    }


def print_table(contest: str, figures: dict[str, dict[str, float]]) -> None:
    ours = figures[OURS]
    print(f"\n| {contest} | {' | '.join(figures)} |\n|{'---|' * (len(figures) + 1)}")
    for row, own in ours.items():
        cells = [
            f"{values[row]:,.{2 if row.endswith(', s') else 0}f}" + f" ({values[row] / own:.1f}×)" * (name != OURS)
            for name, values in figures.items()
        ]
        print(f"| {row} | {' | '.join(cells)} |")
    print(f"\nTen pages take us {ours['ten pages of ten sites, s'] / ours['one page, s']:.2f}× the time of one.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--contest", choices=CONTESTS, action="append", help="both by default")
    parser.add_argument("--repeats", type=int, choices=range(1, 9), default=4, help="turns of each contender")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    options = parser.parse_args()
    articles = sorted((data.DATA / "articles" / "html").glob("*.html.gz"))
    if not articles:
        sys.exit(f"The saved articles are not in {data.DATA}.")
    with contextlib.ExitStack() as stack:
        # Only Linux answers on every loopback address; elsewhere the hosts differ by port.
        sites = [stack.enter_context(Site(f"127.0.0.{n + 1 if sys.platform == 'linux' else 1}")) for n in range(HOSTS)]
        for place, site in enumerate(sites):
            site["/data"] = json_reply({})
            for number, article in enumerate(articles[place::HOSTS]):
                site[f"/static/{number}"] = Reply(data.saved(article), delay=LATENCY)
                site[f"/rendered/{number}"] = Reply(_RENDERED, delay=LATENCY)
        print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
        for contest in options.contest or CONTESTS:
            names = [OURS] if options.alone else CONTESTS[contest]
            print_table(contest, measure(names, contest, sites, options.repeats))


if __name__ == "__main__":
    main()
