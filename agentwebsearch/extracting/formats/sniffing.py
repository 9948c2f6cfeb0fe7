"""What a body is. Its content decides; the declared type and the file name only settle what content leaves open."""

import logging
import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal, get_args

from ada_url import URL

from agentwebsearch import registry
from agentwebsearch.exchange import MAX_DOCUMENT_BYTES, MAX_HTML_BYTES, Response
from agentwebsearch.extracting.formats.base import DocumentFormat, Sample
from agentwebsearch.extracting.formats.openapi import looks_like_specification
from agentwebsearch.extracting.formats.table import is_header_and_row, looks_like_table

TextKind = Literal["html", "markdown", "json", "notebook", "xml", "feed", "csv", "text", "openapi"]
"""HTML, and the registered names of the built-in text formats."""

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream", "binary/octet-stream", *_HTML_TYPES)
_PAGE_EXTENSIONS = ("", "html", "htm", "xhtml", "shtml", "php", "asp", "aspx", "jsp", "cgi")
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,40}/[\w.+-]{1,100}", re.ASCII)
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_TABLE_EXTENSIONS = ("csv", "tsv", "tab", "psv")
_MARKDOWN_EXTENSIONS = ("md", "markdown", "mdx")
_FILE_NAME = re.compile(r"""filename\*?=\s*(?:"([^"]*)|([^;\s]*))""", re.IGNORECASE)
_ROOT = re.compile(r"(?:\s|<\?.*?>|<!--.*?-->)*+<(!doctype\s+)?([a-z_][\w:.-]*)(?=[\s/>\[])", re.I | re.DOTALL)
_HTML_TAG = re.compile(
    r"<(?:!doctype html|html|head|body|title|meta|link|script|style|div|p|h[1-6]|a|br|span|table|ul|ol|pre|img|article"
    r"|main|section|form|iframe|frameset|center|font|b|i|em|strong|blockquote|header|nav|noscript|figure|dl|code)[\s/>]",
    re.IGNORECASE,
)
_JSON_START = re.compile(r'\{\s*(?:"|\})|\[\s*(?:[\[{"\]]|(?:-?[\d.eE+-]+|true|false|null)\s*(?:,|\]\s*\Z))')
_NOTEBOOK = re.compile(r'"cells":\s*\[\s*\{.*"cell_type"', re.DOTALL)
_MARKDOWN_TITLE = re.compile(r"(?:\A|\n\n)# \S[^\n]*\n\n")
_MARKDOWN_SIGNS = (
    _MARKDOWN_TITLE,
    re.compile(r"\n\n#{2,4} \w"),
    re.compile(r"^```", re.MULTILINE),
    re.compile(r"(?<![\w\]])\[[^\[\]\n]{1,200}\]\((?:https?:|[#./]|\w+[./])"),
    re.compile(r"^\|? ?:?-{3,}:? ?\|", re.MULTILINE),
    re.compile(r"^[-*] .*\n[-*] ", re.MULTILINE),
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BodyType:
    kind: str
    """`html`, `unsupported`, or a format's registered name."""
    media_type: str

    @property
    def max_bytes(self) -> int:
        return {"html": MAX_HTML_BYTES, "unsupported": 0}.get(self.kind, MAX_DOCUMENT_BYTES)

    @property
    def is_text(self) -> bool:
        return self.kind in get_args(TextKind)

    @property
    def format(self) -> DocumentFormat:
        return _formats()[self.kind]


def sniff(response: Response) -> BodyType:
    if response.rendered:
        return BodyType("html", "text/html")
    sample, formats = Sample(response), _formats()
    # Those of other packages come last and are asked first, so that one can take over a kind of JSON or XML.
    for name, candidate in reversed(formats.items()):
        try:
            if candidate.matches(sample):
                return BodyType(name, candidate.media_type_of(sample))
        except Exception:  # A faulty format must not cost the pages of other types.
            _log.debug("The format %s failed on a sample", name, exc_info=True)
    declared = response.media_type if _MEDIA_TYPE.fullmatch(response.media_type) else ""
    if media_type := _unsupported_type(sample.head, sample.text, declared):
        return BodyType("unsupported", media_type)
    extension = _extension(response)
    if not _says_markdown(declared, extension) and looks_like_specification(sample.text, response):
        return BodyType("openapi", "application/json" if sample.text.startswith("{") else "application/yaml")
    kind = _markup_kind(sample.text, declared, extension, response) or _text_kind(sample.text, declared, extension)
    if _agrees(declared, kind):
        return BodyType(kind, declared)
    return BodyType(kind, "text/html" if kind == "html" else formats[kind].media_type)


def _formats() -> dict[str, DocumentFormat]:
    return registry.load_all(registry.FORMATS_GROUP, DocumentFormat)


def _extension(response: Response) -> str:
    """That of the download's own name, if it says something; else that of the address."""

    def of(name: str) -> str:
        return PurePosixPath(name.lower().removesuffix(".gz")).suffix[1:]

    name = _FILE_NAME.search(response.headers.get("content-disposition", ""))
    if name and (extension := of(name[1] or name[2] or "")) in (*_TABLE_EXTENSIONS, *_MARKDOWN_EXTENSIONS):
        return extension
    return of(URL(response.url).pathname) if URL.can_parse(response.url) else ""


def _unsupported_type(head: bytes, sample: str, declared: str) -> str | None:
    if sample.startswith("%!PS"):
        return "application/postscript"
    # A tenth of compressed data is control bytes; text has a stray one at most.
    if not _HTML_TAG.match(sample) and len(_CONTROL.findall(sample)) > max(2, len(sample) // 40):
        import filetype

        believable = declared not in _VAGUE_TYPES and not declared.startswith("text/")
        return declared if believable else filetype.guess_mime(head) or "application/octet-stream"
    root = _ROOT.match(sample)
    if root and root[2].lower() == "svg" and declared not in _HTML_TYPES and not _HTML_TAG.search(sample):
        return "image/svg+xml"
    is_media = declared.startswith(("image/", "audio/", "video/", "font/"))
    return declared if is_media and sample and not _HTML_TAG.match(sample) else None


def _markup_kind(sample: str, declared: str, extension: str, response: Response) -> TextKind | None:
    root = _ROOT.match(sample)
    name = root[2].lower() if root else ""
    if name in ("rss", "feed", "atom:feed") or (name == "rdf:rdf" and "purl.org/rss" in sample):
        return "feed"
    if _JSON_START.match(sample) and not _says_markdown(declared, extension):
        return "notebook" if _NOTEBOOK.search(sample, 0, 2000) else "json"
    # Code hosts serve HTML source in this way, to have it shown and not run.
    if declared == "text/plain" and "nosniff" in response.headers.get("x-content-type-options", "").lower():
        return None
    if name in ("html", "head", "body"):
        return "html"
    if _is_table_with_markup(sample, declared, extension, name):
        return "csv"
    if root and (sample.startswith("<?xml") or _says_xml(declared)) and declared != "application/xhtml+xml":
        return "html" if declared == "text/html" and _HTML_TAG.match(f"<{name}>") else "xml"
    if declared in _HTML_TYPES:
        # Lines without any markup are text under a server's default label.
        return "html" if "\n" not in sample.strip() or re.search(r"<[a-zA-Z!]|&#?\w+;", sample) else None
    if _says_markdown(declared, extension) or (_looks_like_markdown(sample) and not _shows_markdown(sample)):
        return None
    if root:
        return "html" if _HTML_TAG.search(sample) and _HTML_TAG.match(f"<{name}>") else _other_root(sample)
    return "html" if not declared and extension in _PAGE_EXTENSIONS and _is_loose_html(sample) else None


def _is_table_with_markup(sample: str, declared: str, extension: str, root: str) -> bool:
    """Shops export cells with tags in them. An error page at a table's address is still a page."""
    if "<" not in sample or sample.startswith("<?xml") or _says_markdown(declared, extension):
        return False
    if not root and _says_table(declared, extension) and declared not in _HTML_TYPES:
        return True
    if not declared and _HTML_TAG.search(sample) and is_header_and_row(sample):
        return True
    return (not root or _says_table(declared, extension)) and declared in _VAGUE_TYPES and looks_like_table(sample)


def _says_table(declared: str, extension: str) -> bool:
    return declared.endswith(("csv", "separated-values")) or extension in _TABLE_EXTENSIONS


def _other_root(sample: str) -> TextKind | None:
    if re.search(r"<(?:html|body|div|p)[\s>]", sample, re.IGNORECASE):
        return "html"
    return "xml" if "</" in sample or "/>" in sample else None


def _shows_markdown(sample: str) -> bool:
    """HTML that shows Markdown as an example, not Markdown that opens with a centred logo."""
    return sample.startswith("<") and bool(re.search(r"<(?:html|body|pre|article)[\s>]", sample, re.IGNORECASE))


def _is_loose_html(sample: str) -> bool:
    """A fragment that opens with words, or a page after a server's stray warning."""
    if sample.startswith("<!--") or re.search(r"<(?:!doctype )?html[\s>]", sample, re.IGNORECASE):
        return True
    return bool(_HTML_TAG.search(sample[:300]) and re.search(r"</\w+>|<br", sample))


def _text_kind(sample: str, declared: str, extension: str) -> TextKind:
    if _says_markdown(declared, extension):
        return "markdown"
    if _says_table(declared, extension):
        return "csv"
    if declared.endswith("json"):
        return "json"
    if declared in _VAGUE_TYPES and _looks_like_markdown(sample):
        return "markdown"
    return "csv" if declared in (*_VAGUE_TYPES, "application/vnd.ms-excel") and looks_like_table(sample) else "text"


def _says_xml(declared: str) -> bool:
    return declared.endswith(("/xml", "+xml"))


def _says_markdown(declared: str, extension: str) -> bool:
    return declared.endswith("markdown") or (declared in _VAGUE_TYPES and extension in _MARKDOWN_EXTENSIONS)


def _looks_like_markdown(sample: str) -> bool:
    """One sign is too few: a script's comment looks like a heading."""
    return not sample.startswith("#!") and sum(bool(sign.search(sample)) for sign in _MARKDOWN_SIGNS) >= 2


def _agrees(declared: str, kind: TextKind) -> bool:
    if kind in ("xml", "feed"):
        return _says_xml(declared)
    if kind == "json":
        return "json" in declared
    if kind == "text":
        return declared not in (*_VAGUE_TYPES, "application/pdf")
    return declared in ("application/xhtml+xml", "text/tab-separated-values") and kind in ("html", "csv")
