"""Six research angles at once, beside the slowest of them alone. The exit status is 1 unless the ratio is under 1.5.

Each angle finds three synthetic pages on loopback sites of its own, which take from 1 to 2 s to answer.
bench_answers.py measures what research finds, and bench_comparing.py how it compares sentences.
"""

import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from agentwebsearch import Client
from support.pages import article, paragraphs
from support.research_web import Web
from support.web import Reply

QUESTION = "What drives the tide in the harbour?"
DELAYS = {"moon": 1.0, "wind": 1.2, "depth": 1.4, "current": 1.6, "channel": 1.8, "pressure": 2.0}
MOST = 1.5


def publish(web: Web) -> None:
    found = {}
    for seed, (topic, delay) in enumerate(DELAYS.items()):
        claim = f"The {topic} drives the tide in the harbour more than most sailors expect."
        pages = [article(topic, [claim, *paragraphs(20, seed=seed * 3 + number)]) for number in range(3)]
        found[topic] = [web.publish(f"{topic}{at}", Reply(page, delay=delay)) for at, page in enumerate(pages)]
    web.find = lambda words: next((urls for topic, urls in found.items() if topic in words.lower()), [])


def seconds_for(web: Web, topics: list[str]) -> float:
    with Client(web.settings) as client:
        began = time.perf_counter()
        report = client.research(QUESTION, angles=[f"{topic}: the {topic}" for topic in topics], max_concurrency=6)
        if report.status != "complete":
            sys.exit(f"The report is {report.status}: {report.limitations}")
        return time.perf_counter() - began


def main() -> int:
    slowest = max(DELAYS, key=DELAYS.__getitem__)
    with Web() as web:
        publish(web)
        seconds_for(web, [slowest])  # Imports and the model load once.
        rounds = [(seconds_for(web, [slowest]), seconds_for(web, list(DELAYS))) for _ in range(5)]
    alone, together = map(statistics.median, zip(*rounds, strict=True))
    print(f"slowest angle {alone:.2f} s, six angles {together:.2f} s, ratio {together / alone:.2f}")
    return int(together / alone >= MOST)


if __name__ == "__main__":
    sys.exit(main())
