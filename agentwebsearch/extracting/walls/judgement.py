"""Runs the wall detectors on one response, the most reliable first."""

import re

from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Verdict
from agentwebsearch.extracting.html import ParsedPage
from agentwebsearch.extracting.walls import challenges, gates, paywalls, protocol, unfinished, vendors
from agentwebsearch.extracting.walls.detections import Detection, Kind, quoted
from agentwebsearch.extracting.walls.notices import Notices
from agentwebsearch.extracting.walls.view import PageView

_SPARSE = 1500
_MISSING_TEMPLATE = re.compile(
    r"(?:(?:error|page|template|path)[-_]{0,2}){1,2}(?:404|not-?found)|not-?found(?:-page)?|cms-no-?route"
)

# A kind of phrase, what it shows, and how to report it.
_Notice = tuple[str, Kind, str]
_EXCLUSIONS: tuple[_Notice, ...] = (
    ("rate_limit", "rate_limit", "The site has had too many requests"),
    ("region", "region", "The page is withheld in this region or for legal reasons"),
    ("ban", "ban", "The site has shut this visitor out"),
)
_CHALLENGE: _Notice = ("challenge", "challenge", "The page is a human check")
_MISSING: _Notice = ("missing", "missing", "The page says that the content is missing")
_REFUSAL: _Notice = ("refusal", "refusal", "The site refused the request")
_OUTAGE: _Notice = ("outage", "outage", "The site says that it is out of service")
_PARKED: _Notice = ("parked", "parked", "The address has only a placeholder, and no site")
_BROWSER: _Notice = ("browser", "refusal", "The site refused this browser")


def judge(response: Response, page: ParsedPage | None = None) -> Verdict:
    """Whether the response is the content. `page` is None for what is not HTML.

    The verdict rests on all that the page shows and not on its main content, so it is the same with every extractor.
    """
    view = None if page is None else PageView(response, page)
    detection = vendors.by_headers(response) or (view and _by_page(view)) or protocol.by_status(response.status)
    return detection.verdict(response.retry_after) if detection else Verdict()


def _by_page(view: PageView) -> Detection | None:
    notices = Notices(view)
    by_status = protocol.by_status(view.response.status)
    marked = vendors.by_marks(view)
    if marked and marked.kind != "refusal":
        return marked
    if challenge := (None if marked else challenges.find(view, notices)):
        return challenge
    if by_status and by_status.kind in ("rate_limit", "region"):
        return by_status
    if exclusion := _announced(notices, *_EXCLUSIONS):
        return exclusion
    if by_status is None:
        return marked or _in_place_of_content(view, notices)
    if by_status.kind == "refusal":
        return (
            marked
            or paywalls.find(view)
            or gates.login(view, notices)
            or gates.age(view, notices)
            or gates.consent(view, notices)
        )
    if by_status.kind == "login":
        return paywalls.find(view)
    if by_status.kind == "outage":
        return marked or _announced(notices, _REFUSAL)
    return None


def _in_place_of_content(view: PageView, notices: Notices) -> Detection | None:
    """The walls that come with a status of success."""
    redirected_to = protocol.redirected_to(view.response)
    if redirected_to == "challenge" and view.prose <= _SPARSE:
        return Detection("challenge", "The site redirected to a human check")
    if redirected_to == "missing":
        return Detection("missing", "The site redirected to its not-found page")
    article = paywalls.Article(view)
    return (
        _announced(notices, _MISSING)
        or _declared_missing(view)
        or article.wall()
        or gates.age(view, notices)
        or gates.consent(view, notices)
        or gates.login(view, notices)
        or _announced(notices, _REFUSAL, _PARKED, _OUTAGE)
        or protocol.redirected_home(view.response)
        # In doubt between a challenge and an app, no script may run.
        or _hinted(notices, _CHALLENGE)
        or unfinished.find(view)
        # An app carries this notice too, until its scripts take it away.
        or _announced(notices, _BROWSER)
        or _hinted(notices, *_EXCLUSIONS, _MISSING, _REFUSAL, _PARKED, _OUTAGE)
        or article.doubt()
        or _doubted(notices, _CHALLENGE, *_EXCLUSIONS, _MISSING, _REFUSAL, _PARKED, _OUTAGE)
    )


def _declared_missing(view: PageView) -> Detection | None:
    """By the body's class or a `meta` element, which work in any language."""
    if view.prose > _SPARSE:
        return None
    page = view.page
    names = [] if page.tree.body is None else page.tree.body.attrs.sget("class").lower().split()
    is_named = any(_MISSING_TEMPLATE.fullmatch(name) for name in names)
    if is_named or page.meta.get("prerender-status-code") in ("404", "410"):
        return Detection("missing", "The site served its not-found template")
    return None


def _announced(notices: Notices, *wanted: _Notice) -> Detection | None:
    for phrases, kind, meaning in wanted:
        if words := notices.find(phrases):
            return Detection(kind, f"{meaning} ({quoted(words)})")
    return None


def _doubted(notices: Notices, *wanted: _Notice) -> Detection | None:
    for phrases, _, _ in wanted:
        if words := notices.doubted(phrases):
            return Detection("maybe_notice", f"The page is short, and part of it reads like a notice ({quoted(words)})")
    return None


def _hinted(notices: Notices, *wanted: _Notice) -> Detection | None:
    for phrases, kind, meaning in wanted:
        if notices.likeliest and notices.likeliest[0] == phrases:
            return Detection(kind, f"{meaning}, it seems ({quoted(notices.likeliest[1])})")
    return None
