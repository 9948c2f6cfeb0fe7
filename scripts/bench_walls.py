"""Measure wall reporting on saved pages: as shipped, on sites that the classifier has not seen, and in time.

    python scripts/bench_walls.py DATA [--catalogs DIR] [--already-split] [--set-aside] [--every N] [--verbose]

DATA and the catalogs are those of scripts/train_notice_model.py. With `--catalogs`, three classifiers are trained, and
each page is judged by the one that never saw its site. The rules about a page's structure are written, not trained, so
only `--set-aside` measures them on unseen sites.
"""

import argparse
import dataclasses
import html
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import fmean
from unittest import mock

from training.catalogs import translations
from training.corpus import SavedPage, saved_pages
from training.notice_examples import lines_of_page, lines_of_wall, written_templates
from training.notice_model import FOLDS, fold_of, train
from training.saved_walls import SavedWall, saved_walls

from agentwebsearch import extract
from agentwebsearch.core.urls import origin_of
from agentwebsearch.exchange import Response
from agentwebsearch.extracting import pipeline
from agentwebsearch.extracting.html import parse
from agentwebsearch.extracting.walls import classifier, judge, vendors

# The labels do not tell these apart.
_AS_LABELLED = {"rate_limited": "blocked", "partial": "needs_javascript"}
_LEAST_WORDS = 100

Judge = Callable[[str, Response], str]


def status_of(_site: str, response: Response) -> str:
    status = judge(response, parse(response.text, response.url)).status
    return _AS_LABELLED.get(status, status)


def out_of_fold(walls: list[SavedWall], pages: list[SavedPage], catalogs: Path) -> Judge:
    templates, translated = written_templates(), translations(catalogs)
    lines = [*map(lines_of_wall, walls), *map(lines_of_page, pages)]
    models = [
        classifier.Classifier.from_data(train(templates, [x for x in lines if fold_of(x.site) != fold], translated))
        for fold in range(FOLDS)
    ]

    def status(site: str, response: Response) -> str:
        with mock.patch.object(classifier, "shipped_classifier", return_value=models[fold_of(site)]):
            return status_of(site, response)

    return status


def report_walls(title: str, walls: list[SavedWall], status: Judge, *, verbose: bool) -> None:
    results = [(wall, status(wall.site, wall.response)) for wall in walls]
    real = [(wall.label, found) for wall, found in results if wall.label != "ok"]
    paywalls = [found != "ok" for label, found in real if label == "paywall"]
    alarms = [found != "ok" for wall, found in results if wall.label == "ok"]
    print(
        f"{title:34} noticed {sum(found != 'ok' for _, found in real)}/{len(real)}  "
        f"named {sum(label == found for label, found in real)}/{len(real)}  "
        f"paywalls {sum(paywalls)}/{len(paywalls)}  false alarms {sum(alarms)}/{len(alarms)}"
    )
    for wall, found in results:
        if verbose and found != wall.label:
            print(f"    {wall.set_name}/{wall.name}: {found}")


def report_alarms(title: str, pages: Iterable[tuple[SavedPage, Response]], status: Judge, *, verbose: bool) -> None:
    """A page that needs a browser is no wall."""
    results = [(page, status(page.site, response)) for page, response in pages]
    alarms = [(page, found) for page, found in results if found not in ("ok", "needs_javascript")]
    print(f"{title:34} called a wall {len(alarms)}/{len(results)}")
    for page, found in alarms if verbose else ():
        print(f"    {page.set_name}/{page.path.name}: {found}")


def whole(pages: list[SavedPage]) -> Iterator[tuple[SavedPage, Response]]:
    return ((page, Response(url=page.url or "", body=page.body())) for page in pages)


def shortened(pages: list[SavedPage]) -> Iterator[tuple[SavedPage, Response]]:
    """Each page's title and one short paragraph of its content, at an address that gives no hint."""
    for saved in pages:
        lines = [line for line in saved.truth.get("text", "").split("\n") if 40 < len(line) < 260]
        if lines and len(saved.truth["text"].split()) >= _LEAST_WORDS:
            title = html.escape(parse(saved.html(), saved.url).title)
            body = f"<meta charset=utf-8><title>{title}</title><h1>{title}</h1><p>{html.escape(lines[0])}</p>"
            yield saved, Response(url=f"{origin_of(saved.url)}/p" if saved.url else "", body=body.encode())


def report_time(pages: list[SavedPage]) -> None:
    """CPU time in the judgement, against all the rest of reading the same pages in the same run."""
    judging, reading = [], []

    def timed(*arguments):
        start = time.process_time()
        verdict = judge(*arguments)
        judging.append(time.process_time() - start)
        return verdict

    extract("<p>This pays for the imports and the models.</p>")
    with mock.patch.object(pipeline, "judge", timed):
        for page in pages:
            body, start = page.body(), time.process_time()
            extract(body, url=page.url)
            reading.append(time.process_time() - start)
    ours, rest = fmean(judging), fmean(reading) - fmean(judging)
    print(f"judging adds {ours / rest:.1%}: {ours * 1000:.2f} ms to {rest * 1000:.2f} ms, on {len(reading)} pages")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--catalogs", type=Path, help="with it, measure out of fold too")
    parser.add_argument("--already-split", action="store_true", help="DATA lacks the third that is set aside")
    parser.add_argument("--set-aside", action="store_true", help="measure that third, and nothing else")
    parser.add_argument("--every", type=int, default=1, help="use every Nth ordinary page")
    parser.add_argument("--verbose", action="store_true", help="list the misses")
    args = parser.parse_args()
    walls = saved_walls(args.data, is_split=args.already_split, with_set_aside=args.set_aside)
    if args.set_aside:
        report_walls("set aside", [wall for wall in walls if wall.is_set_aside], status_of, verbose=args.verbose)
        return

    pages = saved_pages(args.data)
    sample = pages[:: args.every]
    report_time([page for page in sample if page.set_name == "mixed"])
    judges = {"shipped": status_of}
    if args.catalogs:
        judges["out of fold"] = out_of_fold(walls, pages, args.catalogs)
    with_200 = [dataclasses.replace(wall, response=dataclasses.replace(wall.response, status=200)) for wall in walls]
    for name, status in judges.items():
        report_walls(name, walls, status, verbose=args.verbose)
        report_walls(f"{name}, status 200", with_200, status, verbose=args.verbose)
        with mock.patch.object(vendors, "HEADERS", ()), mock.patch.object(vendors, "MARKS", ()):
            report_walls(f"{name}, 200, no vendors", with_200, status, verbose=args.verbose)
        report_alarms(f"{name}, ordinary pages", whole(sample), status, verbose=args.verbose)
        report_alarms(f"{name}, shortened pages", shortened(sample), status, verbose=args.verbose)


if __name__ == "__main__":
    main()
