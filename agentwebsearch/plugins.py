"""All that an engine, a page reader or a document format needs. docs/adding-an-engine.md builds one of each."""

from agentwebsearch.core.secrets import quotable
from agentwebsearch.deadline import Deadline
from agentwebsearch.errors import Failure, StopForGood
from agentwebsearch.exchange import Request, Response
from agentwebsearch.fetching.access import Access
from agentwebsearch.models import Citation
from agentwebsearch.page_readers import PageReader
from agentwebsearch.reading.composing import Composer
from agentwebsearch.reading.document import Block, Content, Document, Style
from agentwebsearch.reading.formats.base import DocumentFormat, Extracted, Sample, collect
from agentwebsearch.reading.formats.markdown import from_markdown
from agentwebsearch.reading.pipeline import read_response
from agentwebsearch.searching.engine import AccountEngine, Cursor, Engine, Hit, ResultPage
from agentwebsearch.searching.markup import attribute, next_position, text_of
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
    "next_position",
    "quotable",
    "read_response",
    "text_of",
]
