"""What two addresses say about being neighbouring pages of one text or list."""

import functools
import re
from dataclasses import dataclass
from typing import Literal, Self
from urllib.parse import parse_qsl, unquote, urlsplit

Counting = Literal["page", "offset", "cursor", "number"]
"""`number` is a bare number at the end of a path, which may as well be a post's id."""

_PAGE_WORD = "pagina|página|pages?|paged|seite|strona|strana|stranica|sayfa|sida|side|sivu|oldal|halaman|trang|pag|pg"
_PAGE_KEY = re.compile(
    rf"(?:.*[-_.\[])?(?:current|cur)?(?:{_PAGE_WORD})[-_]?(?:no|nr|num|number|index|idx)?\]?|p|pn|pno|pagen_\d|_pgn"
)
_OFFSET_KEY = re.compile(r"(?:.*[-_\[]|limit)?(?:start|offset|skip)(?:[-_]?(?:index|at|row))?\]?|from|first|st|nao")
_CURSOR_KEY = re.compile(r".*(?:cursor|token|continu).*|after|before|next|marker|max_id|until|updated-max|pagefrom")
# These page a side list, or set a page's size.
_OTHER_KEY = re.compile(r"comment|review|related|widget|question|per[-_]?page|csrf|access|auth|session")
_IGNORED_KEY = re.compile(r"utm_.*|.*clid|sid|s|phpsessid|ref|srsltid")
_PAGE_IN_PATH = re.compile(
    rf"(?<!comment)(?:[-_/,.](?:{_PAGE_WORD})[-_/=:]?|/p[-/]?(?=\d{{1,3}}(?!\d))|[-_]p)(\d{{1,5}})(?=/|$)"
)
_NUMBER_IN_PATH = re.compile(r"[-_/,](\d{1,3})$")
_ENDING = re.compile(r"(?:\.(?:s?html?|php|aspx?|jsp))?/*$")
_MAX_KEY = 60
_INDEX = re.compile(r"/(?:index|default)$")


@dataclass(frozen=True)
class Address:
    """An address, with its place among pages taken out of its path and parameters."""

    host: str
    path: str
    parameters: frozenset[tuple[str, str]]
    counting: Counting | None
    number: int | None
    whole_path: str

    @classmethod
    def of(cls, url: str) -> Self:
        parts = urlsplit(url)
        path = whole_path = _ENDING.sub("", unquote(parts.path).lower(), count=1)
        counting: Counting | None = None
        number, others = None, []
        for key, value in parse_qsl(parts.query):
            if kind := counting_of(key.lower(), value):
                if counting in (None, "cursor"):
                    counting, number = kind, None if kind == "cursor" else int(value)
            elif not _IGNORED_KEY.fullmatch(key.lower()) or (key == "s" and len(value) != 32):
                others.append((key, value))
        if counting is None and (found := _PAGE_IN_PATH.search(path) or _NUMBER_IN_PATH.search(path)):
            counting, number = "page" if found.re is _PAGE_IN_PATH else "number", int(found[1])
            path = path[: found.start()] + path[found.end() :]
        host = parts.netloc.removeprefix("www.")
        return cls(host, _INDEX.sub("", path), frozenset(others), counting, number, _INDEX.sub("", whole_path))

    def has_path_of(self, current: "Address") -> bool:
        """Whether this is the current page's path, apart from a page number."""
        return self.path in (current.path, current.whole_path)

    def is_one_after(self, current: "Address") -> bool:
        """Whether the page numbers are consecutive, or the offset is a later one."""
        if self.number is None:
            return False
        # In /thread/12 and /thread/12/2, the 12 is no page number.
        is_first = current.counting is None or (current.counting == "number" and self.path == current.whole_path)
        is_first = is_first or (
            current.counting == "number" and self.counting != "number" and self.path != current.path
        )
        if self.counting == "offset":
            return self.number > (1 if is_first else current.number or 0)
        return self.number == (1 if is_first or current.number is None else current.number) + 1


def counting_of(key: str, value: str) -> Counting | None:
    """How a parameter, its key in lower case, counts pages; None if it is about something else."""
    counting = _counting_by_key(key) if len(key) <= _MAX_KEY else None
    if counting in (None, "cursor"):
        return counting
    if value.isascii() and value.isdecimal() and len(value) < 8:
        # WordPress and forums number their posts with `p`.
        return None if key == "p" and int(value) >= 100 else counting
    return "cursor" if key in ("offset", "page") else None


@functools.lru_cache(maxsize=512)
def _counting_by_key(key: str) -> Counting | None:
    if _OTHER_KEY.search(key):
        return None
    if _PAGE_KEY.fullmatch(key):
        return "page"
    if _OFFSET_KEY.fullmatch(key):
        return "offset"
    return "cursor" if _CURSOR_KEY.fullmatch(key) else None
