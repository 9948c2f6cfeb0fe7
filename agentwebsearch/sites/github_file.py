"""A file in a GitHub repository, without the page around it."""

import dataclasses
import re
from urllib.parse import unquote

from agentwebsearch.reading.document import Document
from agentwebsearch.reading.formats.plain import verbatim
from agentwebsearch.reading.formats.sniffing import sniff
from agentwebsearch.reading.pipeline import read_response
from agentwebsearch.sites.access import Access
from agentwebsearch.text import one_line

ORIGIN = "https://raw.githubusercontent.com"
# A branch's name may hold slashes, so only GitHub can tell where it ends and the path begins.
PAGE = re.compile(
    r"https?://(?:www\.)?github\.com/(?P<repository>[\w.-]+/[\w.-]+)/blob/(?P<file>[^?/]+/[^?]+)(?:\?.*)?"
)

_LARGE_FILE_POINTER = b"version https://git-lfs."
_DOCUMENTS = ("md", "markdown", "mdx", "csv", "tsv", "ipynb")
_PROSE = ("txt", "rst", "adoc")
_LANGUAGES = {"py": "python", "js": "javascript", "ts": "typescript", "rs": "rust", "rb": "ruby", "yml": "yaml"}


def read(page: re.Match[str], access: Access) -> Document | None:
    response = access.get("github_raw", ORIGIN, f"/{page['repository']}/{page['file']}", accept="*/*")
    if response.status != 200 or response.ending in ("cut_off", "out_of_time"):
        return None
    if response.body.startswith(_LARGE_FILE_POINTER):
        return None
    name = unquote(page["file"].rpartition("/")[2])
    title = one_line(f"{name} in {page['repository']}", 300)
    extension = name.rpartition(".")[2].lower()
    response = dataclasses.replace(response, url=access.url)
    body_type = sniff(response)
    is_text = body_type.kind not in ("pdf", "unsupported") or extension == "svg"
    if is_text and response.ending == "complete" and (extension not in _DOCUMENTS or "plain=1" in access.url):
        return _source_file(response.text, title, extension, access)
    document = read_response(response, access.style, access.deadline, body_type=body_type)
    content = dataclasses.replace(document.content, title=document.content.title or title)
    return dataclasses.replace(document, content=content)


def _source_file(source: str, title: str, extension: str, access: Access) -> Document:
    composer = access.composer
    language = _LANGUAGES.get(extension, extension if re.fullmatch(r"\w{1,12}", extension) else "")
    blocks = composer.part(verbatim(source), under=0) if extension in _PROSE else composer.code(source, language)
    return access.document(composer.content(blocks, title=title), "text/plain")
