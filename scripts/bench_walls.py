"""Measure wall reporting on saved pages: as it is, without the vendor table, leaving one site out, and in time.

    python scripts/bench_walls.py DATA [--verbose] [--every N]

DATA holds `walls/manifest.json` and `mixed/truth.jsonl.gz`, with their pages.

The rules are written, not trained, so "leave one site out" is an ablation: each site's walls are judged without the
vendor marks and the phrases that occur on no other site's walls. Thresholds and the shape of the rules stay.
"""

import argparse
import contextlib
import dataclasses
import gzip
import json
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from unittest import mock

from agentwebsearch import extract
from agentwebsearch.core.urls import site_of
from agentwebsearch.exchange import Response
from agentwebsearch.extracting import pipeline
from agentwebsearch.extracting.html import parse
from agentwebsearch.extracting.walls import judge, phrases, vendors


@dataclasses.dataclass(frozen=True)
class Sample:
    name: str
    label: str
    response: Response

    @property
    def site(self):
        return site_of(self.response.url)

    def status(self):
        found = judge(self.response, parse(self.response.text, self.response.url)).status
        return "blocked" if found == "rate_limited" else found  # The labels do not tell the two apart.


def load_walls(data, http_status=None):
    samples = []
    for entry in json.loads((data / "walls/manifest.json").read_text(encoding="utf-8")):
        response = Response(
            url=entry["url"],
            status=http_status or entry["http_status"],
            headers={name.lower(): value for name, value in entry.get("headers", {}).items()},
            body=gzip.decompress((data / "walls" / entry["file"]).read_bytes()),
        )
        samples.append(Sample(entry["file"], entry["label"], response))
    return samples


def report(title, results, verbose):
    walls = [(sample, status) for sample, status in results if sample.label != "ok"]
    noticed = sum(status != "ok" for _, status in walls)
    named = sum(status == sample.label for sample, status in walls)
    alarms = [status != "ok" for sample, status in results if sample.label == "ok"]
    print(
        f"{title:42} noticed {noticed}/{len(walls)}  named {named}/{len(walls)}  "
        f"false alarms {sum(alarms)}/{len(alarms)}"
    )
    for sample, status in results:
        if verbose and status != sample.label:
            print(f"    {sample.name}: {status}")


def judged(samples):
    return [(sample, sample.status()) for sample in samples]


@contextlib.contextmanager
def without(rules):
    """Judge without these vendor headers, marks and phrase patterns."""
    patterns = phrases.Wording._patterns

    def remaining(wording, kind):
        return (pattern for pattern in patterns(wording, kind) if pattern not in rules)

    with (
        mock.patch.object(vendors, "HEADERS", [header for header in vendors.HEADERS if header not in rules]),
        mock.patch.object(vendors, "MARKS", [mark for mark in vendors.MARKS if mark not in rules]),
        mock.patch.object(phrases.Wording, "_patterns", remaining),
    ):
        yield


def rules_met_by(sample):
    response = sample.response
    page = parse(response.text, response.url)
    met = {header for header in vendors.HEADERS if response.headers.get(header[1]) == header[2]}
    met |= {mark for mark in vendors.MARKS if all(text in response.url + page.source for text in mark.texts)}
    noscripts = [node.text(separator=" ") for node in page.tree.css("noscript")]
    for text in (page.title, *noscripts, *(block.text for block in page.blocks)):
        wording = phrases.Wording(text)
        for kind in phrases.tables():
            met |= {pattern for pattern in wording._patterns(kind) if pattern.search(wording._spaced)}
    return met


def leaving_each_site_out(samples):
    sites_of_rule = defaultdict(set)
    for sample in samples:
        for rule in rules_met_by(sample) if sample.label != "ok" else ():
            sites_of_rule[rule].add(sample.site)
    results = []
    for sample in samples:
        with without({rule for rule, sites in sites_of_rule.items() if sites == {sample.site}}):
            results.append((sample, sample.status()))
    return results


def time_added(data, every):
    """CPU time in the judgement, against all the rest of reading the same pages in the same run."""
    judging, reading = [], []

    def timed(*arguments):
        start = time.process_time()
        verdict = judge(*arguments)
        judging.append(time.process_time() - start)
        return verdict

    rows = gzip.decompress((data / "mixed/truth.jsonl.gz").read_bytes()).decode().split("\n")[:-1]
    with mock.patch.object(pipeline, "judge", timed):
        for row in map(json.loads, rows[::every]):
            body = gzip.decompress((data / f"mixed/html/{row['id']}.html.gz").read_bytes())
            start = time.process_time()
            extract(body, url=row["url"] or None)
            reading.append(time.process_time() - start)
    # The first page pays for imports.
    ours, rest = fmean(judging[1:]), fmean(reading[1:]) - fmean(judging[1:])
    print(f"judging adds {ours / rest:.1%}: {ours * 1000:.2f} ms to {rest * 1000:.2f} ms, on {len(reading)} pages")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="time every Nth ordinary page")
    parser.add_argument("--verbose", action="store_true", help="list the misses")
    args = parser.parse_args()
    time_added(args.data, args.every)
    for http_status, served in ((None, "own status"), (200, "status 200")):
        samples = load_walls(args.data, http_status)
        report(f"everything, {served}", judged(samples), args.verbose)
        with without({*vendors.HEADERS, *vendors.MARKS}):
            report(f"vendor table off, {served}", judged(samples), args.verbose)
        report(f"leaving one site out, {served}", leaving_each_site_out(samples), args.verbose)


if __name__ == "__main__":
    main()
