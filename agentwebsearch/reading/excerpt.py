"""From whole documents to the pages that a caller gets, within one budget."""

import hashlib
from collections.abc import Sequence

from agentwebsearch.models import Page
from agentwebsearch.reading.document import Document
from agentwebsearch.reading.layout import Layout
from agentwebsearch.reading.options import ReadOptions


def to_pages(documents: Sequence[tuple[str | None, Document]], options: ReadOptions) -> list[Page]:
    """A page for each (URL as asked, document), in order, with `max_chars` shared fairly between them."""
    pages: dict[int, Page] = {}
    left = options.max_chars
    for done, at in enumerate(sorted(range(len(documents)), key=lambda at: len(documents[at][1].content.text))):
        url, document = documents[at]
        content, layout = document.content, Layout(document.content)
        start = min(options.start or 0, len(layout.text))
        end = len(layout.text) if left is None else layout.cut(start, left // (len(documents) - done))
        left = None if left is None else left - (end - start)
        pages[at] = Page(
            url=url,
            final_url=document.final_url,
            status=document.verdict.status,
            detail=document.verdict.detail,
            http_status=document.http_status,
            content_type=document.content_type,
            backend=document.backend,
            title=content.title,
            author=content.author,
            published=content.published,
            language=content.language,
            content=layout.text[start:end],
            start=start,
            next_start=end if end < len(layout.text) else None,
            total_chars=len(layout.text),
            fingerprint=hashlib.sha256(layout.text.encode()).hexdigest()[:16] if layout.text else None,
            outline=layout.outline(end) if end - start < len(layout.text) else [],
            retry_after=document.verdict.retry_after,
            hidden_chars=content.hidden_chars,
        )
    return [pages[at] for at in range(len(documents))]
