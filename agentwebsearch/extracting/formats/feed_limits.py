"""Shortens or refuses the parts of a feed on which feedparser's work grows as the square."""

import html
import io
import re
from typing import Any

from agentwebsearch.errors import Failure

_MAX_ATTRIBUTES = 200
_MAX_PERSON_CHARS = 1000
_MAX_CATEGORY_CHARS = 2000  # Of each entry, and of the feed itself.
_MAX_BASE_CHARS = 1000

_PERSON = r"(?:\w{1,20}:)?(?:author|creator|publisher|managingEditor|webMaster)"
_CATEGORY = r"(?:\w{1,20}:)?(?:category|keywords|subject|tags)"
_VALUE = r"""(?:"[^"<]*+"|'[^'<]*+')"""
_PART = re.compile(
    r"<(?:!\[CDATA\[.*?(?:\]\]>|\Z)"
    rf"|(?P<crowded>[\w:.-]++(?:\s++[^\s=<>]++\s*+=\s*+{_VALUE}){{{_MAX_ATTRIBUTES + 1}}})"
    r"|(?P<entry>/?)(?:item|(?:atom:)?entry)(?=[\s>])"
    rf"|(?P<person>{_PERSON})(?:\s[^<>]*+)?(?<!/)>(?P<name>.*?)(?:</{_PERSON}\s*+>|\Z)"
    rf"|(?P<category>{_CATEGORY})(?=[\s/>])[^<>]*+"
    rf"(?:(?<=/)>|>(?:[^<]++|<!\[CDATA\[.*?(?:\]\]>|\Z))*+(?P<end></{_CATEGORY}\s*+>)?))",
    re.DOTALL | re.IGNORECASE,
)
_LONG_BASE = re.compile(rf"""\s(?:xml:)?base\s*+=\s*+(?=["'][^"'<]{{{_MAX_BASE_CHARS}}}){_VALUE}""")
_MARKUP = re.compile(r"<!\[CDATA\[|\]\]>|<[^<>]*+>")


def parse_within_limits(feed: str, url: str = "") -> Any:
    """The feed as feedparser reads it. Raises `too_large`."""
    import feedparser

    # A stream, because the library opens a string as an address or a file.
    return feedparser.parse(
        io.BytesIO(within_limits(feed).encode(errors="replace")),
        response_headers={"content-type": "application/xml; charset=utf-8", "content-location": url},
        sanitize_html=False,
        resolve_relative_uris=False,
    )


def within_limits(feed: str) -> str:
    """The feed without its excess of categories, names and base addresses. Raises `too_large`."""
    category_chars = {"entry": 0, "feed": 0}
    place = "feed"

    def limited(part: re.Match[str]) -> str:
        nonlocal place
        if part["crowded"]:
            detail = f"The feed gives one element more than {_MAX_ATTRIBUTES} attributes; try another source."
            raise Failure("too_large", detail)
        if part["entry"] is not None:
            place, category_chars["entry"] = "feed" if part["entry"] else "entry", 0
        elif part["person"] and len(part["name"]) > _MAX_PERSON_CHARS and part.end("name") < len(feed):
            name = html.unescape(" ".join(_MARKUP.sub(" ", part["name"]).split())[:_MAX_PERSON_CHARS])
            return f"<{part['person']}>{html.escape(name)}…</{part['person']}>"
        elif part["category"]:
            category_chars[place] += len(part[0])
            if category_chars[place] > _MAX_CATEGORY_CHARS:
                # One that holds other elements stays open, so that its end tag still has a start.
                return "" if part["end"] or part[0].endswith("/>") else f"<{part['category']}>"
        return part[0]

    return _PART.sub(limited, _LONG_BASE.sub("", feed))
