"""Synthetic loopback stand-ins for every keyless engine.

    with Engines() as engines:
        engines["duckduckgo"].rows = [Row(site.url("/a"), "Tide tables", "When the tide turns")]
        engines["yahoo"].answer = "challenge"
        client = make_client(urls=engines.urls)  # For a subprocess: env=os.environ | engines.environment

All of them are pointed at loopback, so a search that fails over never looks up a real name. The scraped engines'
rows pass the check for decoys only if they mention the query, and Wikipedia makes its URLs from the titles.
"""

import hashlib

from agentwebsearch.searching.engine import Engine, Hit, ResultPage
from support.engine_pages import DIALECTS, Row
from support.web import Reply, Site

__all__ = ["Engines", "Row", "in_process", "rows_about", "statuses", "titles"]


def rows_about(words, count=35, site="example.org"):
    """Relevant rows. They are the same on every engine, as a shared index would make them."""
    folder = hashlib.sha256(words.encode()).hexdigest()[:6]
    return [
        Row(f"https://site{number}.{site}/{folder}", f"{words}, part {number}", f"Notes on {words} from Harbour Desk.")
        for number in range(1, count + 1)
    ]


class StandIn:
    """One engine.

    `rows` is a list, or a function from the query's words to one. `answer` is "results", "empty", "challenge",
    "decoy" or "hang"; or a `Reply`; or a function from the `Visit` to any of these, or to None to drop the connection.
    """

    def __init__(self, dialect):
        self.dialect = dialect
        self.page_size = dialect.page_size
        self.rows = rows_about
        self.answer = "results"
        self.visits = []
        self.breaches = []

    @property
    def queries(self):
        """The words and the first row's index of each request."""
        return [self.asked(visit) for visit in self.visits]

    def asked(self, visit):
        return self.dialect.read(self.dialect.fields(visit))

    def __call__(self, visit):
        self.visits.append(visit)
        try:
            self.dialect.fields(visit)
        except Exception as breach:
            self.breaches.append(f"{visit.path}: {breach!r}")
            return Reply("The request breaks the contract.", 400)
        answer = self.answer(visit) if callable(self.answer) else self.answer
        if answer is None or isinstance(answer, Reply):
            return answer
        if answer == "hang":
            return Reply(delay=600)
        if answer == "challenge":
            return self.dialect.challenge
        words, first = self.asked(visit)
        rows = {
            "results": lambda: self.rows(words) if callable(self.rows) else self.rows,
            "decoy": lambda: rows_about("Cheap garden furniture", site="decoy.example"),
            "empty": list,
        }[answer]()
        following = first + self.page_size
        return self.dialect.write(rows[first:following], words, following if following < len(rows) else None)


class Engines(Site):
    """One server with a folder for each engine. SearXNG is left out of `urls` unless asked for: it would go first."""

    def __init__(self, *, searxng=False):
        super().__init__()
        self.stand_ins = {name: StandIn(dialect) for name, dialect in DIALECTS.items()}
        for name, stand_in in self.stand_ins.items():
            self[f"/{name}{stand_in.dialect.path}"] = stand_in
        self.urls = {name: self.url(f"/{name}") for name in DIALECTS if searxng or name != "searxng"}
        self.environment = {f"AGENTWEBSEARCH_{name.upper()}_URL": url for name, url in self.urls.items()}

    def __getitem__(self, name):
        return self.stand_ins[name]

    def __exit__(self, *exception):
        super().__exit__(*exception)
        breaches = [breach for stand_in in self.stand_ins.values() for breach in stand_in.breaches]
        assert not breaches, breaches

    @property
    def asked(self):
        """The engine of each request, in order."""
        return [path.split("/")[1] for path in self.paths]

    def answer_all(self, answer):
        for stand_in in self.stand_ins.values():
            stand_in.answer = answer


def in_process(*pages, base=Engine, **traits):
    """An engine class that uses no network. A page is hit names, a `ResultPage`, an exception, or a function to one.

    The class's `asked` lists the pages that were requested.
    """

    def search(self, query, cursor, access):
        self.asked.append(cursor.page)
        page = self.pages[cursor.page - 1]
        page = page(access) if callable(page) else page
        if isinstance(page, BaseException):
            raise page
        if isinstance(page, ResultPage):
            return page
        hits = [Hit(url=f"https://example.org/{name}", title=str(name)) for name in page]
        return ResultPage(hits=hits, more=cursor.page < len(self.pages))

    return type("InProcess", (base,), {"interval": 0, "pages": list(pages), "asked": [], "search": search} | traits)


def titles(response):
    return "".join(result.title for result in response.results)


def statuses(response):
    return {report.name: report.status for report in response.engines}
