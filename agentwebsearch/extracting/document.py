"""A page once it is read: its whole text in blocks, before any cut."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from agentwebsearch.errors import Failure
from agentwebsearch.models import STATUSES_WITH_CONTENT, Extractor, Format, Status

BlockKind = Literal["paragraph", "heading", "list_item", "quote", "code", "table"]
LinkPlace = Literal["main", "menu", "sidebar", "footer", "other"]

MAX_LINKS = 50_000
MAX_LINK_CHARS = 2000


@dataclass(frozen=True, kw_only=True)
class Style:
    """How the text is chosen and written. Offsets into a page hold for one style."""

    format: Format = "markdown"
    """`markdown` or `text`. A list of links is made later, from `Content.links`."""
    extractor: Extractor = "auto"
    links: bool = True
    collects_links: bool = False
    """Also fill `Content.links`. The page is then asked for as HTML, since only that has the menus."""


@dataclass(frozen=True, slots=True)
class Block:
    """A piece of finished text. Cuts fall between blocks wherever they can."""

    text: str
    kind: BlockKind = "paragraph"
    gap: str = "\n\n"
    """What stands between the previous block and this one."""
    level: int = 0
    """Of a heading, 1 to 6."""
    heading: str = ""
    """Of a heading, its words without markup."""
    anchors: tuple[str, ...] = ()
    """The URL fragments that lead here."""
    is_indivisible: bool = False
    """Of a heading, whether a query returns its section whole, as it does an operation of an API."""
    is_term: bool = False
    """Whether it names what follows: the term of a definition, the summary of a folded part, the title of a note."""
    depth: int = 0
    """How many terms and first lines of list items it stands under."""
    frame_url: str | None = None
    """Of a link that stands for a frame, the frame's address."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    """A link to another page. `url` is absolute, and the words are plain text on one line."""

    url: str
    label: str = ""
    place: LinkPlace = "main"
    context: str = ""
    """The words beside it, or its description."""
    relation: str = ""
    """Its `rel`, or `frame`."""


@dataclass(frozen=True)
class Markup:
    """What it takes to write, later and only if asked for, the text that the extractor left out."""

    source: str = field(repr=False)
    url: str | None
    style: Style
    chosen: bytes = field(repr=False)
    """For each of the page's text blocks, 1 if it is main content."""


@dataclass(frozen=True, kw_only=True)
class Content:
    """The main content and its metadata, free of invisible characters."""

    blocks: tuple[Block, ...] = ()
    title: str | None = None
    author: str | None = None
    published: str | None = None
    language: str | None = None
    hidden_chars: int = 0
    omitted_chars: int = 0
    omitted_prose: bool = False
    markup: Markup | None = None
    """None when nothing was left out, or when a paywall may withhold it."""
    links: tuple[Link, ...] | None = None
    """All the page's links, menus included. None unless the style collects them."""
    next_url: str | None = None
    facts: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return "".join(block.gap + block.text if at else block.text for at, block in enumerate(self.blocks))


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Whether a response is the content. Unless it is, `detail` gives the evidence and the next step."""

    status: Status = "ok"
    detail: str | None = None
    retry_after: float | None = None
    browser_may_help: bool = False
    """True for a script-only or unfinished page and for a plain refusal; never for a challenge or another wall."""
    is_mere_notice: bool = False
    """The web page is `ok`, but holds only a sentence or two."""


@dataclass(frozen=True, kw_only=True)
class ApiViewer:
    """A page that shows an OpenAPI specification, and where that is to be found. The addresses are absolute."""

    name: str
    specifications: tuple[Link, ...] = ()
    """Those that it offers. The first is the one shown."""
    settings_url: str | None = None
    """A script or a JSON file that names them, and overrules `specifications`."""
    base_url: str | None = None
    """What the addresses in that file are relative to."""
    is_drawn: bool = False
    """Whether the page's markup already has the viewer's own rendition of the specification."""


@dataclass(frozen=True, kw_only=True)
class Document:
    """All that is known of one response. It holds no tree, so it is cheap to keep."""

    final_url: str | None = None
    http_status: int | None = None
    content_type: str | None = None
    backend: str | None = None
    verdict: Verdict = field(default_factory=Verdict)
    content: Content = field(default_factory=Content)
    """Has no blocks unless the verdict is `ok`, `partial` or `paywall`."""
    refresh_url: str | None = None
    """Where a prompt meta refresh or a plain script leads, when the page is no wall and has little text of its own."""
    frame_urls: tuple[str, ...] = ()
    """The frames that hold the page's content. Until they are read, the verdict is `partial`."""
    api_viewer: ApiViewer | None = None
    """Set when the page's content is a specification that has yet to be fetched."""

    def with_outcome(self, verdict: Verdict, content: Content, backend: str | None = None) -> "Document":
        """The page once its frames, or its specification, have been asked for."""
        content = content if verdict.status in STATUSES_WITH_CONTENT else Content()
        return replace(
            self, verdict=verdict, content=content, backend=backend or self.backend, frame_urls=(), api_viewer=None
        )

    @property
    def counts_as_read(self) -> bool:
        """Whether it has text that is more than a teaser or a mere notice."""
        verdict = self.verdict
        return verdict.status in ("ok", "partial") and bool(self.content.blocks) and not verdict.is_mere_notice


def failed(failure: Failure, backend: str | None = None) -> Document:
    verdict = Verdict(
        status=failure.status,
        detail=failure.detail,
        retry_after=failure.retry_after,
        browser_may_help=failure.browser_may_help,
    )
    return Document(backend=backend, verdict=verdict)
