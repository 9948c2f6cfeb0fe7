"""All that an engine, a page reader or a document format needs. docs/adding-an-engine.md builds one of each."""

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.secrets import redacted_line
from agentwebsearch.errors import Failure, StopForGood
from agentwebsearch.exchange import Request, Response
from agentwebsearch.extracting.composing import Composer
from agentwebsearch.extracting.document import Block, Content, Document, Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted, Sample, collect
from agentwebsearch.extracting.formats.markdown_document import from_markdown
from agentwebsearch.extracting.pipeline import read_response
from agentwebsearch.fetching.access import Access, require_success
from agentwebsearch.fetching.credentials import required_variable
from agentwebsearch.models import Citation
from agentwebsearch.reading.page_readers import PageReader
from agentwebsearch.searching.engine import AccountEngine, Cursor, Engine, Hit, ResultPage
from agentwebsearch.searching.markup import attribute, hit_from, html_to_text, next_position, parse_feed, text_of
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.scraped import ScrapedEngine
from agentwebsearch.settings import Settings

__all__ = [
    "Access",
    "AccountEngine",
    "Block",
    "Citation",
    "Composer",
    "Content",
    "Cursor",
    "Deadline",
    "Document",
    "DocumentFormat",
    "Engine",
    "Extracted",
    "Failure",
    "Hit",
    "PageReader",
    "Request",
    "Response",
    "ResultPage",
    "Sample",
    "ScrapedEngine",
    "SearchQuery",
    "Settings",
    "StopForGood",
    "Style",
    "attribute",
    "collect",
    "from_markdown",
    "hit_from",
    "html_to_text",
    "next_position",
    "parse_feed",
    "read_response",
    "redacted_line",
    "require_success",
    "required_variable",
    "text_of",
]
