"""Manuals from Debian's documentation packages, served on loopback with a full-text engine over them."""

import contextlib
import json
import os
import sqlite3
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser

from agentwebsearch.core.text import terms

Handler = Callable[[str, dict[str, list[str]]], tuple[bytes, str] | None]


def unpacked(manual: dict[str, str]) -> Path:
    """The manual's folder. Its package is downloaded once, into `DEBS_CACHE`; `apt-get update` must have run."""
    folder = Path(os.environ.get("DEBS_CACHE", Path(tempfile.gettempdir(), "manual-debs")), manual["package"])
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "download", "-qq", manual["package"]], cwd=scratch, check=True)
            subprocess.run(["dpkg-deb", "-x", *Path(scratch).iterdir(), folder], check=True)
    return folder / manual["root"]


class Manuals(contextlib.ExitStack):
    """Each manual has an address of its own. `settings` are a client's; `queries` and `requests` are what it sent."""

    def __init__(self, manuals: Sequence[dict[str, str]]) -> None:
        super().__init__()
        self.queries: list[str] = []
        self.requests: list[str] = []
        self._lock = threading.Lock()
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute(
            "CREATE VIRTUAL TABLE pages USING fts5(url UNINDEXED, shown UNINDEXED, title, text, tokenize=porter)"
        )
        hosts = [self._publish(manual, f"127.0.8.{number}") for number, manual in enumerate(manuals, 1)]
        engine = f"http://{self._serve('127.0.0.1', self._search)}"
        self.settings: dict[str, Any] = {"allow_hosts": hosts, "engines": ["searxng"], "urls": {"searxng": engine}}

    def _publish(self, manual: dict[str, str], address: str) -> str:
        root = unpacked(manual)
        files = {f"/{path.relative_to(root)}": path for path in sorted(root.rglob("*")) if path.is_file()}

        def file(path: str, _: object) -> tuple[bytes, str] | None:
            self.requests.append(path)
            found = files.get(f"{path}index.html" if path.endswith("/") else path)
            return (found.read_bytes(), "text/html" if found.suffix == ".html" else "text/plain") if found else None

        host = self._serve(address, file)
        for name, path in files.items():
            if path.suffix == ".html" and "index" not in path.name and "_modules" not in name:
                tree = LexborHTMLParser(path.read_bytes())
                tree.strip_tags(["script", "style"])
                if tree.body and (title := tree.css_first("title")):
                    shown = f"{title.text()} - {manual['name']}"
                    # `terms` cuts Chinese into pairs of characters, which SQLite would not.
                    indexed = (" ".join(terms(text)) for text in (shown, tree.body.text(separator=" ")))
                    self._index.execute(
                        "INSERT INTO pages VALUES (?, ?, ?, ?)", (f"http://{host}{name}", shown, *indexed)
                    )
        return host

    def _search(self, _: str, form: dict[str, list[str]]) -> tuple[bytes, str]:
        """BM25 over titles and text, in SearXNG's JSON. A real engine ranks better."""
        self.queries.append(query := form["q"][0])
        with self._lock:
            rows = self._index.execute(
                "SELECT url, shown, text FROM pages WHERE pages MATCH ? "
                "ORDER BY bm25(pages, 0, 0, 5, 1) LIMIT 10 OFFSET ?",
                (" OR ".join(f'"{term}"' for term in terms(query)), 10 * int(form.get("pageno", ["1"])[0]) - 10),
            ).fetchall()
        results = [{"url": url, "title": title, "content": _snippet(text, query)} for url, title, text in rows]
        return json.dumps({"results": results, "unresponsive_engines": []}).encode(), "application/json"

    def _serve(self, address: str, handler: Handler) -> str:
        return self.enter_context(_server(address, handler))


def _snippet(text: str, query: str) -> str:
    """Around the query's rarest word. SQLite's own function takes many seconds on a manual that is one page."""
    rarest = min((term for term in terms(query) if term in text), key=text.count, default="")
    return text[max(0, (at := text.find(rarest)) - 70) : at + 90]


@contextlib.contextmanager
def _server(address: str, handler: Handler) -> Iterator[str]:
    class Adapter(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url, posted = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            found = handler(unquote(url.path), parse_qs(f"{url.query}&{posted}"))
            body, content_type = found or (b"Not found", "text/plain")
            with contextlib.suppress(ConnectionError):
                self.send_response(200 if found else 404)
                self.send_header("Content-Type", content_type)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def do_POST(self) -> None:
            self.do_GET()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer((address, 0), Adapter) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{address}:{server.server_port}"
        finally:
            server.shutdown()
