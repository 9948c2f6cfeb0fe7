"""Side by side with what a user would pick instead, in one run: time, cold start, memory, size and characters.

Each contender is installed in an environment of its own under .cache/. Ten loopback hosts each take 300 ms to answer.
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
from pathlib import Path
from typing import Any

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


def measure(name: str, contest: str, sites: list[Site], repeats: int) -> dict[str, float]:
    folder = installed(name, contest)
    tens = [[site.url(f"/{contest}/{number}") for site in sites] for number in range(repeats)]
    ones = [[url] for url in tens[0]]
    starts = [run(name, folder, sites, [one]) for one in ones[:repeats]]
    # The first round of ten is the warm-up.
    timed = run(name, folder, sites, [tens[-1], *tens, *ones])["rounds"][1:]
    seconds = [outcome["ended"] - outcome["began"] for outcome in timed]
    return {
        "ten pages, s": statistics.median(seconds[:repeats]),
        "one page, s": statistics.median(seconds[repeats:]),
        "cold start, s": statistics.median(start["rounds"][0]["ended"] - start["began"] for start in starts),
        "peak memory, MiB": run(name, folder, sites, tens[:2], weigh=True)["peak"] / MEBIBYTE,
        "installed, MiB": megabytes(folder),
        "characters a page": statistics.mean(count for outcome in timed[:repeats] for count in outcome["chars"]),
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
    print(f"\nTen pages take us {ours['ten pages, s'] / ours['one page, s']:.2f}× the time of one.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--contest", choices=CONTESTS, action="append", help="both by default")
    parser.add_argument("--repeats", type=int, choices=range(1, 9), default=8, help="rounds of ten different pages")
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
            print_table(contest, {name: measure(name, contest, sites, options.repeats) for name in names})


if __name__ == "__main__":
    main()
