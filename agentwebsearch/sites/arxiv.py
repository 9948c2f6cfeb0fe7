"""An arXiv paper as HTML, which keeps the sections, tables and formulas that its PDF loses."""

import dataclasses
import re

from agentwebsearch.reading.document import Document
from agentwebsearch.reading.pipeline import read_response
from agentwebsearch.sites.access import Access, require_whole

ORIGIN = "https://arxiv.org"
PAGE = re.compile(
    r"https?://(?:www\.|export\.)?arxiv\.org/(?:abs|pdf)/"
    r"(?P<paper>(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?)(?:\.pdf)?/?(?:\?.*)?"
)


def read(page: re.Match[str], access: Access) -> Document | None:
    response = require_whole(access.get("arxiv", ORIGIN, f"/html/{page['paper']}", accept="text/html"))
    # Papers that were not converted get a notice or their abstract; this class marks a converted one.
    if b"ltx_document" not in response.body:
        return None
    address = f"{ORIGIN}/html/{response.url.partition('/html/')[2] or page['paper']}"
    document = read_response(dataclasses.replace(response, url=address), access.style, access.deadline)
    return document if document.verdict.status == "ok" and document.content.blocks else None
