"""A web of many named sites on loopback, with engines that find them. A proxy leads every name to one server."""

import contextlib

from support.engines import Engines, Row
from support.proxies import Proxy
from support.web import Reply, Site


class Web(contextlib.ExitStack):
    """`publish` adds a page, which every search then finds, in the order published."""

    def __init__(self):
        super().__init__()
        self.server = self.enter_context(Site())
        self.engines = self.enter_context(Engines(searxng=True))
        proxy = f"socks5://{self.enter_context(Proxy('socks')).address}"
        self.server["*"] = self._answer
        self.urls = []
        self._pages = {}
        self.engines["searxng"].rows = lambda words: [Row(url, words, words) for url in self.find(words)]
        self.settings = {"proxy": proxy, "urls": self.engines.urls, "engines": "searxng"}
        self.environment = self.engines.environment | {
            "AGENTWEBSEARCH_PROXY": proxy,
            "AGENTWEBSEARCH_ENGINES": "searxng",
        }

    def find(self, words):
        return self.urls

    def publish(self, name, page, path="/page", *, listed=True):
        url = f"http://{name}.example:{self.server.server_port}{path}"
        self._pages[url] = page
        if listed:
            self.urls.append(url)
        return url

    @property
    def read(self):
        """The address of each request for a page."""
        return [self._url(visit) for visit in self.server.visits if visit.path != "/robots.txt"]

    def _url(self, visit):
        return f"http://{visit.headers['Host']}{visit.path}"

    def _answer(self, visit):
        page = self._pages.get(self._url(visit), Reply("<h1>Not found</h1>", 404))
        return page(visit) if callable(page) else page
