"""Reads ten articles of 3 MB at once, and meanwhile a small one over and over, through one client.

The exit status is 1 unless at least eight of the ten are read, and nine in ten of the light reads take under five times
as long as they do alone.
"""

import argparse
import os
import statistics
import sys
import time
from collections import Counter

import psutil
from load.usage import Usage

from agentwebsearch import Client, Settings
from agentwebsearch.core.deadline import spawn
from support import pages
from support.web import Reply, Site

ARTICLES = 10
ARTICLE_BYTES = 3_000_000
LEAST_FINISHED = 8
MOST_SLOWDOWN = 5
_PAUSE = 0.05
_USUAL_READS = 40
_PARTS = {
    "prose": lambda text: f"<p>{text}</p>",
    "markup": lambda text: f'<p>{text[:70]} <a href="/{len(text)}">{text[70:90]}</a> <b>{text[90:110]}</b></p>',
}


def large_article(shape: str) -> bytes:
    parts = [_PARTS[shape](text) for text in pages.paragraphs(ARTICLE_BYTES // 100)]
    body = "".join(parts)[:ARTICLE_BYTES].rpartition("<p>")[0]
    return pages.article().replace("</article>", f"{body}</article>").encode()


def light_read(client: Client, url: str) -> float:
    time.sleep(_PAUSE)
    began = time.perf_counter()
    assert client.read(url, backend="direct").pages[0].status == "ok"
    return time.perf_counter() - began


def ninth_decile(seconds: list[float]) -> float:
    return statistics.quantiles(seconds, n=10)[-1]


def measure(shape: str, timeout: float | None) -> bool:
    workers_began = os.times().children_user
    with Site() as heavy, Site() as light:
        heavy["*"], light["*"] = Reply(large_article(shape)), pages.article(texts=pages.paragraphs(60))
        with Client(Settings(allow_hosts=[heavy.address, light.address])) as client:
            usual = [light_read(client, light.url()) for _ in range(_USUAL_READS + 1)][1:]
            urls = [heavy.url(f"/{number}") for number in range(ARTICLES)]
            began, busy, memory = time.perf_counter(), [], 0
            reading = spawn(client.read, urls, backend="direct", max_chars=10_000, timeout=timeout)
            while not reading.done():
                busy.append(light_read(client, light.url()))
                memory = max(memory, Usage.of(psutil.Process()).memory)
    statuses = Counter(page.status for page in reading.result().pages)
    medians, deciles = (figure(busy) / figure(usual) for figure in (statistics.median, ninth_decile))
    print(
        f"{shape}: {dict(statuses)} in {time.perf_counter() - began:.1f} s, "
        f"{os.times().children_user - workers_began:.1f} s of the workers' CPU, "
        f"{memory / 2**20:.0f} MiB beside the workers; "
        f"a light read takes {statistics.median(usual) * 1000:.0f} ms alone, and meanwhile {medians:.1f}× that "
        f"(ninth decile {deciles:.1f}×, slowest of {len(busy)} {max(busy) * 1000:.0f} ms)"
    )
    return statuses["ok"] >= LEAST_FINISHED and max(medians, deciles) < MOST_SLOWDOWN


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--timeout", type=float, help="in place of a read's default, for a machine that is busy")
    timeout = parser.parse_args().timeout
    passed = [measure(shape, timeout) for shape in _PARTS]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
