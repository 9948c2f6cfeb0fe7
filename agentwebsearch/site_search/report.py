"""What a site search tells its caller of how much it saw."""

from collections import Counter

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import counted, joined, one_line
from agentwebsearch.errors import Failure
from agentwebsearch.models import EngineReport, SearchResponse, SearchResult, Status
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.site_search.crawl import Crawl
from agentwebsearch.site_search.ranking import Ranking
from agentwebsearch.site_search.results import ENGINE
from agentwebsearch.site_search.site import MAX_KNOWN_PAGES, Site

_FAILED = "The site could not be searched, which does not mean that nothing matches."
_FEW_PAGES = 3


def failed_response(query: SearchQuery, failure: Failure) -> SearchResponse:
    report = EngineReport(name=ENGINE, status=failure.status, detail=failure.detail, retry_after=failure.retry_after)
    return SearchResponse(query=query.text, status="failed", detail=_FAILED, offset=query.offset, engines=[report])


def response(
    query: SearchQuery,
    results: list[SearchResult],
    site: Site,
    ranking: Ranking,
    crawl: Crawl,
    deadline: Deadline,
    *,
    has_more: bool,
) -> SearchResponse:
    read = sum(bool(page.text) for page in site.pages.values()) - _count_notices(site)
    obstacle = _obstacle(site, crawl, deadline, read)
    status: Status = "ok" if results else obstacle.status if obstacle else "no_results"
    report = EngineReport(
        name=ENGINE,
        status=status,
        detail=joined(_coverage(site, read), _unread(site, crawl), obstacle.detail if obstacle else _limit(crawl)),
        backend="headless_browser" if site.needs_browser else "direct",
        retry_after=obstacle.retry_after if obstacle else None,
        ignored_filters=[*query.filters, *(["category"] if query.category != "web" else [])],
    )
    absent = one_line(", ".join(ranking.absent_words), 120)
    lacking = f"No page that was read has: {absent}." if absent and read else None
    return SearchResponse(
        query=query.text,
        status="ok" if results else "failed" if obstacle else "no_results",
        detail=lacking if results else _FAILED if obstacle else joined(_why_empty(site, ranking, read), lacking),
        results=results,
        offset=query.offset,
        next_offset=query.offset + len(results) if results and has_more else None,
        engines=[report],
    )


def _obstacle(site: Site, crawl: Crawl, deadline: Deadline, read: int) -> Failure | None:
    """What kept the search from running its course."""
    if wall := crawl.wall:
        return Failure(wall.status, f"It stopped early: {wall.detail}", retry_after=wall.retry_after)
    if deadline.expired or (crawl.budget.is_refused and not crawl.is_out_of_requests):
        delay = f" The site asks for {crawl.budget.delay:g} s between requests." if crawl.budget.delay else ""
        return Failure("timeout", f"Time ran out; repeat the search to go on from here.{delay}")
    start = site.start_verdict
    if not read and start.status != "ok":
        return Failure(start.status, f"The start page: {start.detail}")
    return None


def _coverage(site: Site, read: int) -> str:
    known = f"{'over ' if len(site.pages) >= MAX_KNOWN_PAGES else ''}{counted(len(site.pages), 'page')}"
    sources = " and ".join([*site.files_used, "links"])
    scope = one_line(site.scope.url, 120)
    # Double quotes mark a stranger's words.
    below = f'"{scope}", where the address redirects,' if site.is_moved else scope
    return f"Read {read} of the {known} known below {below} from the site's {sources}."


def _unread(site: Site, crawl: Crawl) -> str | None:
    verdicts = [page.verdict or crawl.failures.get(page) for page in site.pages.values() if not page.text]
    counts = Counter(verdict.status for verdict in verdicts if verdict and verdict.status != "ok")
    names = {"refused": "refused by robots.txt or redirected away"}
    listed = ", ".join(f"{count} {names.get(status, status)}" for status, count in counts.most_common())
    cut = sum(1 for page in site.pages.values() if page.text and page.verdict and page.verdict.status != "ok")
    notices = _count_notices(site)
    return joined(
        f"Read only in part: {cut}." if cut else None,
        f"Further pages that hold only a sentence or two: {notices}." if notices else None,
        f"Not readable: {listed}." if listed else None,
    )


def _count_notices(site: Site) -> int:
    """They are searched all the same, since one sentence may be the answer."""
    return sum(1 for page in site.pages.values() if page.text and page.verdict and page.verdict.is_mere_notice)


def _limit(crawl: Crawl) -> str | None:
    return "It reached its limit of requests; a repeat reads further pages." if crawl.is_out_of_requests else None


def _why_empty(site: Site, ranking: Ranking, read: int) -> str | None:
    if ranking.matches:
        return "The pages that were read have no results beyond those of the earlier batches and the filters."
    is_whole = all(page.verdict for page in site.pages.values())
    is_narrow = len(site.pages) <= _FEW_PAGES and not site.scope.is_whole_host
    return joined(
        f"Nothing matched in the {counted(read, 'page')} read.",
        "Pages that nothing links to were not seen." if is_whole else "The site's other pages may still have it.",
        "Try a shorter path as site." if is_narrow else "Try other words, or search without site.",
    )
