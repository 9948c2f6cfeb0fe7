"""What one call returns in 6,000 characters, for questions on manuals: research, and a search with `read=3`.

    python scripts/bench_answers.py development|held_out [--further] [--search] [--reports FILE]

The questions, in research_questions*.json, are model-labelled. Only `held_out --further` has not been tuned on.
A part is wrongly answered when its fact is missing, or no manual has one, and the report does not say so.
"""

import argparse
import json
import re
import time
from collections import Counter
from pathlib import Path

from manuals import Manuals

from agentwebsearch import Client

ROOM = 6000


def count_found(facts: list[str | None], reply: str) -> int:
    words = " ".join(re.findall(r"\w+", re.sub(r"\]\([^)]*\)", "]", reply).replace("\\", "")))
    return sum(bool(fact and re.search(fact, words, re.IGNORECASE)) for fact in facts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("half", choices=("development", "held_out"))
    parser.add_argument("--further", action="store_true", help="the second set, on six other manuals")
    parser.add_argument("--search", action="store_true", help="score the search too")
    parser.add_argument("--reports", type=Path, help="write the reports there")
    args = parser.parse_args()
    name = "research_questions_further.json" if args.further else "research_questions.json"
    data = json.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    total: Counter[str] = Counter()
    replies, loads = [], []
    with Manuals(data["manuals"]) as web:
        for row in data[args.half]:
            question, facts = row["question"], row["facts"]
            web.queries.clear()
            web.requests.clear()
            with Client(web.settings) as client:
                began = time.perf_counter()
                report = client.research(question)
                loads.append((len(web.queries), len(web.requests), round(time.perf_counter() - began, 1)))
                pages = client.search(question, read=3, max_chars=ROOM, backend="direct").pages if args.search else []
            replies.append(reply := report.to_markdown(ROOM))
            found = count_found(facts, reply.partition("\n")[2])
            admitted = sum(result.status != "succeeded" for result in report.worker_results)
            admitted = len(facts) if admitted == len(report.worker_results) else admitted
            tally = Counter(
                parts=len(facts),
                facts=sum(map(bool, facts)),
                by_research=found,
                by_search=count_found(facts, "\n".join(page.content for page in pages)),
                wrongly_answered=max(0, len(facts) - found - admitted),
                wrongly_unanswered=max(0, admitted - len(facts) + found),
            )
            total.update(tally)
            print(f"{found} of {tally['facts']} facts, {admitted} of {len(facts)} unanswered, {loads[-1]}: {question}")
    print(dict(total))
    print("Most queries, requests and seconds:", *map(max, zip(*loads, strict=True)))
    if args.reports:
        args.reports.write_text("\n\n".join(replies), encoding="utf-8")


if __name__ == "__main__":
    main()
