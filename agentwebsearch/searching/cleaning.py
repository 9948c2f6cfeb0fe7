"""What any engine gave, made safe to show: web addresses only, and short, visible text on one line."""

import dataclasses

from agentwebsearch.core.dates import day_of
from agentwebsearch.core.text import one_line
from agentwebsearch.core.url_identity import is_advert, unwrap
from agentwebsearch.core.urls import absolute, without_credentials
from agentwebsearch.errors import Failure
from agentwebsearch.searching.engine import Hit, ResultPage

MAX_HITS_PER_PAGE = 200
MAX_TITLE = 250
MAX_SNIPPET = 500
MAX_URL = 2048
MAX_SUGGESTIONS = 10
MAX_DETAIL = 600


def clean_page(page: ResultPage) -> ResultPage:
    """Raises `unrecognized` if there were hits and none has a web address: that is not "nothing matched"."""
    hits = [cleaned for hit in page.hits[:MAX_HITS_PER_PAGE] if (cleaned := _clean_hit(hit))]
    if page.hits and not hits and not page.answer:
        raise Failure("unrecognized", "None of the engine's results leads to a web page; use another engine.")
    suggestions = dict.fromkeys(one_line(suggestion, MAX_TITLE) for suggestion in page.suggestions)
    return dataclasses.replace(
        page,
        hits=hits,
        citations=[dataclasses.replace(cited, urls=list(filter(absolute, cited.urls))) for cited in page.citations],
        suggestions=list(filter(None, suggestions))[:MAX_SUGGESTIONS],
        note=one_line(page.note or "", MAX_DETAIL) or None,
    )


def _clean_hit(hit: Hit) -> Hit | None:
    link = absolute(hit.url or "")
    if link is None or is_advert(link):
        return None
    url = without_credentials(unwrap(link))
    if len(url) > MAX_URL:
        return None
    return dataclasses.replace(
        hit,
        url=url,
        title=one_line(hit.title or "", MAX_TITLE),
        snippet=one_line(hit.snippet or "", MAX_SNIPPET),
        published=day_of(hit.published),
    )
