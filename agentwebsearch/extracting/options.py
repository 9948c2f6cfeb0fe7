"""What a caller asks of a read, checked once for every interface."""

from dataclasses import dataclass, field
from typing import Self, get_args

from agentwebsearch.core import arguments
from agentwebsearch.extracting.document import Style
from agentwebsearch.models import Extractor, Format

MAX_QUERY_LENGTH = 2000


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    style: Style = field(default_factory=Style)
    query: str | None = None
    start: int | None = None
    """None leaves the choice to the URL's fragment; 0 overrides it."""
    max_chars: int | None = None

    @classmethod
    def checked(
        cls,
        *,
        query: object = None,
        start: object = None,
        max_chars: object = None,
        format: object = None,
        extractor: object = None,
        links: object = None,
    ) -> Self:
        """Options from a caller's arguments. Raises `UsageError`."""
        default = Style()
        style = Style(
            format=arguments.choice("format", format, get_args(Format), default.format),
            extractor=arguments.choice("extractor", extractor, get_args(Extractor), default.extractor),
            links=arguments.flag("links", links, default.links),
        )
        return cls(
            style=Style(collects_links=True) if style.format == "links" else style,
            query=arguments.line("query", query, max_length=MAX_QUERY_LENGTH),
            start=arguments.whole_number("start", start, None),
            max_chars=arguments.whole_number("max_chars", max_chars, None, low=1),
        )
