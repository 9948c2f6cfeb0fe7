"""A seeded day of calls, and the loopback web that answers them. Every answer carries the mark of its call."""

import gzip
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from support import odd_answers, pages, pdfs
from support.engines import Engines, Row
from support.web import Raw, Reply, Site, Visit, redirect

SECONDS = 30
SECONDS_FOR_A_HANG = 5
_GRACE_SECONDS = 1
_MARK = re.compile(r"mark\d+x")
_BOMB = gzip.compress(b"<!doctype html><p>" + b"a" * 50 * 2**20)


def _article(mark: str, paragraphs: int = 12) -> str:
    return pages.article(f"Tides of {mark}", [f"{text} See {mark}." for text in pages.paragraphs(paragraphs)])


def _cut_off(mark: str) -> Reply:
    body = _article(mark, 30)
    return Reply(body[:-3000], headers={"Content-Length": len(body), "Connection": "close"})


def _hang(mark: str) -> Reply:
    return Reply(delay=SECONDS_FOR_A_HANG + 1)


def _odd(ways: dict[str, Callable[[bytes, random.Random], Raw]]) -> Callable[[str], Raw]:
    """Serves an article in one of these ways, after interim answers."""

    def serve(mark: str) -> Raw:
        chance = random.Random(mark)
        return odd_answers.with_interim(chance.choice(list(ways.values()))(_article(mark).encode(), chance), chance)

    return serve


# The kind of page, the status that it must get, and how it is served.
_FAULTS: dict[str, tuple[str, Callable[[str], Reply | Raw | str | None]]] = {
    "missing": ("not_found", lambda mark: Reply("<h1>Not found</h1>", 404)),
    "throttled": ("rate_limited", lambda mark: Reply("Slow down", 429, {"Retry-After": 1})),
    "challenge": ("captcha", lambda mark: pages.SELF_CLEARING_CHALLENGE),
    "dropped": ("unavailable", lambda mark: None),
    "hanging": ("timeout", _hang),
    "cut": ("partial", _cut_off),
    "interim": ("ok", _odd(odd_answers.CLEAN)),
    "interim-unclean": ("ok", _odd(odd_answers.UNCLEAN)),
    "interim-only": ("unavailable", lambda mark: Raw([odd_answers.INTERIM["103"]], "close")),
    "gateway": ("unavailable", lambda mark: Reply("Bad gateway", 502)),
    "loop": ("unavailable", lambda mark: redirect(f"/loop/{mark}")),
    "bomb": ("too_large", lambda mark: Reply(_BOMB, headers={"Content-Encoding": "gzip"})),
    "file": ("refused", lambda mark: redirect("file:///nothing")),
    "archive": ("unsupported_type", lambda mark: Reply(b"PK\x03\x04" + bytes(5000), content_type="application/zip")),
}
_GOOD: dict[str, Callable[[str], Reply | str]] = {
    "article": _article,
    "long": lambda mark: _article(mark, 150),
    "script": lambda mark: pages.scripted("setTimeout(show, 50)", title=f"Tides of {mark}"),
    "pdf": lambda mark: Reply(pdfs.pdf(pdfs.lines(f"The tide table of {mark}.")), content_type="application/pdf"),
}
_SHARES = {"fault": 10, "script": 5, "pdf": 1, "search": 15, "search and read": 4, "several": 10, "long": 15, "one": 40}


class Web(Engines):
    def __init__(self) -> None:
        super().__init__(searxng=True)
        self["*"] = self._page
        # On hosts of their own, because a pause or four hanging requests hold up every read of a host.
        self._own_hosts = {kind: Site() for kind in ("throttled", "hanging")}
        for host in self._own_hosts.values():
            host["*"] = self._page
        self["searxng"].rows = self._results
        self.variables = {
            **self.environment,
            "AGENTWEBSEARCH_ENGINES": "searxng",  # The one engine that may be asked without a pause.
            "AGENTWEBSEARCH_ALLOW_HOSTS": ",".join(host.address for host in (self, *self._own_hosts.values())),
            "AGENTWEBSEARCH_BROWSER_IDLE_SECONDS": "5",
        }

    def __exit__(self, *_: object) -> None:
        for host in self._own_hosts.values():
            host.__exit__()
        super().__exit__()

    def page_url(self, kind: str, mark: str, number: int) -> str:
        return self._own_hosts.get(kind, self).url(f"/{kind}/{mark}/{number}")

    def _page(self, visit: Visit) -> Reply | Raw | str | None:
        kind, _, rest = visit.path.strip("/").partition("/")
        serve = _GOOD.get(kind) or _FAULTS.get(kind, _FAULTS["missing"])[1]
        return serve(rest.partition("/")[0])

    def _results(self, words: str) -> list[Row]:
        mark = words.split()[-1]
        return [Row(self.url(f"/article/{mark}/{n}"), f"{words}, part {n}", f"Notes on {words}.") for n in range(12)]


@dataclass(frozen=True)
class Call:
    kind: str
    method: str
    arguments: dict[str, Any]
    mark: str
    status: str = "ok"

    def fault_in(self, reply: str, seconds: float) -> str | None:
        """What is wrong with the reply, which may be JSON or an agent tool's text."""
        marks = _MARK.findall(reply)
        if seconds > self.arguments["timeout"] + _GRACE_SECONDS:
            return "late"
        if set(marks) - {self.mark}:
            return "mixed up"
        if self.status == "ok":
            # The mark is in the address too, so it counts only where a page or an engine put it.
            return None if re.search(rf"(?:of|See|on tides) {self.mark}", reply) else "lost"
        return None if re.search(rf'"status": "{self.status}"|: {self.status}\b', reply) else "wrong status"


def calls(web: Web, count: int, seed: int) -> list[Call]:
    chance = random.Random(seed)
    kinds = [kind for kind, share in _SHARES.items() for _ in range(share)]
    chosen: list[str] = []
    while len(chosen) < count:  # Each hundred has the same mix.
        chosen += chance.sample(kinds, len(kinds))
    return [_call(web, kind, f"mark{number}x", chance) for number, kind in enumerate(chosen[:count])]


def _call(web: Web, kind: str, mark: str, chance: random.Random) -> Call:
    def read(*paths: str, status: str = "ok", **options: Any) -> Call:
        urls = [web.page_url(path, mark, number) for number, path in enumerate(paths)]
        return Call(paths[0], "read", {"urls": urls, "timeout": SECONDS, **options}, mark, status)

    if kind == "fault":
        fault = chance.choice(list(_FAULTS))
        return read(fault, status=_FAULTS[fault][0], timeout=SECONDS_FOR_A_HANG if fault == "hanging" else SECONDS)
    if kind.startswith("search"):
        options = {"query": f"tides {mark}", "read": 0 if kind == "search" else 2, "timeout": SECONDS}
        return Call(kind, "search", options, mark)
    if kind == "long":
        return read("long", max_chars=4000, **chance.choice([{}, {"start": 5000}, {"query": "moon over harbour"}]))
    return read(*{"one": ["article"], "several": ["article", "missing", "long"]}.get(kind, [kind]))
