"""`llms.txt` and sitemaps."""

import itertools
import re
import zlib
from collections.abc import Sequence
from xml.sax.saxutils import unescape

from agentwebsearch.core.text import decode
from agentwebsearch.core.urls import absolute
from agentwebsearch.exchange import MAX_DOCUMENT_BYTES, Response
from agentwebsearch.extracting.document import Block, Content
from agentwebsearch.extracting.links.in_markdown import markdown_links
from agentwebsearch.site_search.mentions import Mention
from agentwebsearch.site_search.published.base import MAX_MENTIONS, Listing, PublishedFile
from agentwebsearch.site_search.scope import Scope

# A sitemap is a flat list, and is often not well-formed. `image:loc` and the like name no pages.
_LOCATION = re.compile(r"<loc>\s*+(?:<!\[CDATA\[)?\s*+([^<\]\s]{1,2000})")
_IS_HTML = re.compile(r"\s*<(?:!doctype html|html|head)", re.IGNORECASE)


def llms_files(scope: Scope) -> list[PublishedFile]:
    """Where it may be, nearest first."""
    return [PublishedFile("llms.txt", url, _llms_txt) for url in _places(scope, "llms.txt")]


def sitemap_files(scope: Scope, declared: Sequence[str]) -> list[PublishedFile]:
    """`declared` are those that robots.txt names."""
    own, *at_root = _places(scope, "sitemap.xml")
    urls = [own, *(declared or at_root)] if at_root else declared or [own]
    return [PublishedFile("sitemap", url, _sitemap) for url in dict.fromkeys(urls)]


def _places(scope: Scope, name: str) -> list[str]:
    return list(dict.fromkeys([f"{scope.url}{name}", f"{scope.origin}/{name}"]))


def _llms_txt(response: Response) -> Listing:
    if _IS_HTML.match(response.text):  # Some sites answer every address with a page.
        return Listing()
    links = markdown_links(Content(blocks=(Block(response.text, "paragraph"),)), response.url, None)
    return Listing(mentions=[Mention(link.url, link.label, link.context) for link in links])


def _sitemap(response: Response) -> Listing:
    body = response.body
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, MAX_DOCUMENT_BYTES)
        except zlib.error:
            return Listing()
    text = decode(body).strip()
    locations = text.split() if text.startswith("http") else (found[1] for found in _LOCATION.finditer(text))
    targets = itertools.islice(locations, MAX_MENTIONS)
    urls = list(filter(None, (absolute(unescape(target), response.url) for target in targets)))
    if "<sitemapindex" in text[:2000]:
        return Listing(further=[PublishedFile("sitemap", url, _sitemap) for url in urls])
    return Listing(mentions=[Mention(url) for url in urls])
