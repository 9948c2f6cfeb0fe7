"""Checking what workers cite against the pages themselves."""

from collections.abc import Sequence

from agentwebsearch.deadline import Deadline
from agentwebsearch.read_batch import ReadBatch, ReadResult, group_copies
from agentwebsearch.researching.language.quoting import SearchableText
from agentwebsearch.researching.models import EvidenceItem, QuoteStatus, WorkerResult

MAX_CHECKED_PAGES = 100


def with_quotes_checked(results: Sequence[WorkerResult], batch: ReadBatch, deadline: Deadline) -> list[WorkerResult]:
    """Reads the cited pages, those with quotes first. What time or the limit leaves unread stays `unchecked`."""
    if deadline.expired:
        return list(results)
    evidence = sorted((item for result in results for item in result.evidence), key=lambda item: not item.quote)
    urls = list(dict.fromkeys(item.url for item in evidence if item.url))[:MAX_CHECKED_PAGES]
    pages = batch.read_all(urls, deadline)
    texts = {url: SearchableText(_all_text(page)) for url, page in pages.items()}

    def checked(item: EvidenceItem) -> EvidenceItem:
        if item.url is None or item.url not in pages:
            return item
        page = pages[item.url]
        status: QuoteStatus | None = None
        if item.quote:
            # Beyond a paywall or a cut, the quote may well be there.
            was_seen_whole = page.document.verdict.status == "ok" and page.is_readable
            status = "verified" if texts[item.url].has(item.quote) else "not_found" if was_seen_whole else "unreadable"
        url = page.url if page.document.content.blocks else item.url
        return item.model_copy(update={"url": url, "quote_status": status, "page_status": page.document.verdict.status})

    return [result.with_evidence([checked(item) for item in result.evidence]) for result in results]


def with_copies_marked(results: Sequence[WorkerResult], batch: ReadBatch) -> list[WorkerResult]:
    """Of the cited pages that carry one text, the original is the one published first, if that is known."""
    pages = {page.url: page for page in batch.finished}
    cited = {item.url for result in results for item in result.evidence if item.url} & pages.keys()
    oldest_first = sorted(cited, key=lambda url: (pages[url].document.content.published or "~", url))
    groups = group_copies([pages[url] for url in oldest_first])
    originals = {copy.url: original.url for original, *copies in groups for copy in copies}

    def marked(item: EvidenceItem) -> EvidenceItem:
        return item.model_copy(update={"copy_of": originals.get(item.url or "")})

    return [result.with_evidence([marked(item) for item in result.evidence]) for result in results]


def _all_text(page: ReadResult) -> str:
    content = page.document.content
    return f"{content.title or ''}\n{content.text}"
