"""OpenAPI 3 and Swagger 2 specifications, in JSON or YAML, with one section for each operation."""

import re

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted
from agentwebsearch.extracting.formats.plain import JsonText, Text

_VERSION = r"""["']?\s{0,9}:\s{0,9}["']?[23][\d.]*+"""
_IN_JSON = re.compile(rf'"(?:openapi|swagger)"{_VERSION}')
_IN_YAML = re.compile(rf"""\n["']?(?:openapi|swagger){_VERSION}""")
_YAML_START = re.compile(r"""(?:\s*+(?:#|---|%YAML).*+)*+\s*+["']?(?:x-[\w.-]+|[a-z][a-zA-Z]+)["']? ?:\s""")


def looks_like_specification(sample: str, response: Response) -> bool:
    """All of the body is searched, because sorted keys put the version near the end."""
    if sample.startswith("{"):
        return bool(_IN_JSON.search(response.text))
    # With a fence at the margin, it is Markdown that has front matter and quotes a specification.
    return bool(_YAML_START.match(sample) and _IN_YAML.search(f"\n{response.text}") and "\n```" not in response.text)


class OpenApi(DocumentFormat):
    media_type = "application/vnd.oai.openapi"

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        """What turns out to be no specification, or a broken one, is shown as it is."""
        from agentwebsearch.extracting.formats.worker_content import content_from_worker

        note = None
        if style.extractor != "full" and response.ending == "complete":
            body = response.text.encode(errors="replace")
            try:
                found = content_from_worker(
                    f"{__name__}.sections:parts", body, style, deadline, noun="specification", url=response.url or None
                )
                if found.content.blocks:
                    return found
            except Failure as failure:
                note = f"The specification is shown as it is. {failure.detail}"
        source = JsonText() if response.text.lstrip().startswith("{") else Text()
        return Extracted(source.read(response, style, Deadline(max(deadline.remaining, 1))).content, note=note)
