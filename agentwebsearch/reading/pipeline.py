"""From a response of any type to a judged document."""

from agentwebsearch.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.models import STATUSES_WITH_CONTENT
from agentwebsearch.reading.document import Content, Document, Style, Verdict
from agentwebsearch.reading.formats import plain
from agentwebsearch.reading.formats.sniffing import sniff


def read_response(response: Response, style: Style, deadline: Deadline | None = None) -> Document:
    """Never raises: what goes wrong is the document's verdict."""
    from agentwebsearch.reading.html import main_content, parse
    from agentwebsearch.reading.walls import judge

    body_type, content = sniff(response), Content()
    try:
        if body_type.kind == "html":
            page = parse(response.text, response.url or None, deadline)
            content = main_content(page, style, deadline)
            verdict = judge(response, page, content)
        elif body_type.kind in ("unsupported", "pdf"):
            verdict = Verdict(status="unsupported_type", detail=f"{body_type.media_type} cannot be read.")
        else:
            content = plain.verbatim(response.text)
            verdict = judge(response, None, content)
    except Failure as failure:
        verdict = Verdict(status=failure.status, detail=failure.detail)
    return Document(
        final_url=response.url or None,
        http_status=response.status,
        content_type=body_type.media_type,
        backend=response.backend,
        verdict=verdict,
        content=content if verdict.status in STATUSES_WITH_CONTENT else Content(),
    )
