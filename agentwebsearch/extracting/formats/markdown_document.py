"""Markdown, kept as its author wrote it but for what is hidden, inline image data and relative links."""

import itertools
import re
import textwrap
from collections import Counter
from collections.abc import Iterator

from agentwebsearch.core.dates import day_of, iso_date
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import one_line
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Block, BlockKind, Content, Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted, collect
from agentwebsearch.extracting.formats.markdown_inline import DEFINITION, plain, relinked, without_image_data
from agentwebsearch.extracting.formats.markdown_source import MarkdownScanner
from agentwebsearch.extracting.formats.plain import cleaned
from agentwebsearch.extracting.indexed_content import pieces

# Inline markup is handled in pieces of this size, which bounds the time between looks at the deadline.
_PIECE_CHARS = 8000
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.{1,10000}?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^(title|author|date|lang|language): *[\"']?([^\s>|\[{\"'].*?)[\"']? ?\n", re.M | re.I)
_HEADING_LINE = r" {0,3}#{1,6}[ \t\xa0].{1,1000}$"
_CHUNK = re.compile(
    rf"^(?P<atx>{_HEADING_LINE})"
    r"|^(?P<setext>(?![-*+>|<] ?)\S.{0,300})\n(?P<underline>={2,}|-{2,})[ \t]*$"
    rf"|^[ \t]*+\S.*(?:\n(?!{_HEADING_LINE})[ \t]*+\S.*)*+",
    re.MULTILINE,
)
_HEADING_END = re.compile(r" (?:\{ ?#(?P<id>[\w:.-]+) ?\}|#+)$")
_NAMED_ANCHOR = re.compile(r"<a (?:id|name)=[\"']([^\"'<>]+)")
_TABLE_RULE = re.compile(r"\n[ \t]*+(?=.*\|)[ :|]*+-[ :|-]*+$", re.MULTILINE)
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)]) ")
_MARGIN = re.compile(r"^([ \t]*+)(?:> ?)*+((?:[-*+]|\d{1,9}[.)]) )?", re.MULTILINE)
_RULE = re.compile(r"[ \t]*(?:[-*_] *){3,}+")
_OPENING_FENCE = re.compile(r"(.*?)(```|~~~).*\n?")


class Markdown(DocumentFormat):
    media_type = "text/markdown"

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        return from_markdown(response.text, response.url or None, style, deadline)


def from_markdown(text: str, url: str | None, style: Style, deadline: Deadline) -> Extracted:
    """Raises `Failure` (`timeout`) when time runs out before the first block."""
    text, invisible = cleaned(text)
    fields, text = _front_matter(without_image_data(text))
    source = MarkdownScanner(text, deadline)
    blocks, shortfall = collect(_BlockBuilder(text, url, style, deadline).blocks(source), deadline)
    first_heading = next((block.heading for block in blocks[:5] if block.level == 1), None)
    content = Content(
        blocks=blocks,
        title=one_line(fields.get("title") or first_heading or "", 300) or None,
        author=one_line(fields.get("author", ""), 300) or None,
        published=day_of(fields.get("date")) or iso_date(fields.get("date")),
        language=one_line(fields.get("lang") or fields.get("language", ""), 20) or None,
        hidden_chars=invisible + source.hidden_chars,
    )
    return Extracted(content, shortfall)


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    """The metadata, and the text with whatever else the front matter says as a block of code."""
    front = _FRONT_MATTER.match(text)
    if not front:
        return {}, text
    fields = {name.lower(): value for name, value in _FIELD.findall(front[1])}
    rest = _FIELD.sub("", front[1])
    return fields, (f"```yaml\n{rest}```\n\n" if rest.strip() else "") + text[front.end() :]


class _BlockBuilder:
    def __init__(self, text: str, url: str | None, style: Style, deadline: Deadline) -> None:
        self._url = url
        self._as_text = style.format == "text"
        self._links = style.links and not self._as_text
        self._deadline = deadline
        definitions = itertools.islice(DEFINITION.finditer(text if "]:" in text else ""), 100_000)
        self._references = frozenset(definition["name"].lower() for definition in definitions)
        self._slugs: Counter[str] = Counter()

    def blocks(self, source: MarkdownScanner) -> Iterator[Block]:
        gap = "\n\n"
        for stretch, is_code in source:
            if is_code:
                if code := _bare_code(stretch) if self._as_text else stretch:
                    yield Block(code, "code", gap)
                continue
            end = 0
            for chunk in _CHUNK.finditer(stretch):
                yield from self._prose(chunk, _gap(stretch[end : chunk.start()]))
                end = chunk.end()
            gap = _gap(stretch[end:])

    def _prose(self, chunk: re.Match[str], gap: str) -> Iterator[Block]:
        if chunk["atx"]:
            marks, _, words = " ".join(chunk["atx"].split()).partition(" ")
            yield from self._heading(words, len(marks), gap)
        elif chunk["setext"]:
            yield from self._heading(chunk["setext"].strip(), 1 if chunk["underline"][0] == "=" else 2, gap)
        elif not (self._as_text and _RULE.fullmatch(chunk[0])):
            text, kind = chunk[0], _kind(chunk[0])
            parts = []
            for start, end in pieces(text, 0, len(text), _PIECE_CHARS):
                parts.append(self._inline(text[start:end], kind))
                if self._deadline.expired:
                    break
            if written := "".join(parts).rstrip().lstrip("\n"):
                yield Block(written, kind, gap, anchors=tuple(_NAMED_ANCHOR.findall(text[:_PIECE_CHARS])))
            self._deadline.check("reading the document")

    def _heading(self, source: str, level: int, gap: str) -> Iterator[Block]:
        ending = _HEADING_END.search(source)
        words = source[: ending.start()] if ending else source
        title = one_line(plain(relinked(words, None, False, self._references)))
        if not title:
            return
        slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        anchors = [f"{slug}-{self._slugs[slug]}" if self._slugs[slug] else slug, *_NAMED_ANCHOR.findall(source)]
        self._slugs[slug] += 1
        if ending and ending["id"]:
            anchors.append(ending["id"])
        text = title if self._as_text else f"{'#' * level} {relinked(words, self._url, self._links, self._references)}"
        yield Block(text, "heading", gap, level, title, tuple(anchors))

    def _inline(self, text: str, kind: BlockKind) -> str:
        text = relinked(text, self._url, self._links, self._references)
        if not self._as_text:
            return text
        if kind == "table":
            return "\n".join(map(_plain_row, _TABLE_RULE.sub("", text).split("\n")))
        if kind == "paragraph":
            return plain(text)
        return "\n".join(map(_plain_item, text.split("\n")))


def _gap(between: str) -> str:
    return "\n" if between == "\n" else "\n\n"


def _kind(text: str) -> BlockKind:
    if _TABLE_RULE.search(text, 0, _PIECE_CHARS):
        return "table"
    if _LIST_ITEM.match(text) or re.search(r"\n(?:[-*+]|1\.) ", text[:_PIECE_CHARS]):
        return "list_item"
    return "quote" if text.lstrip().startswith(">") else "paragraph"


def _plain_row(row: str) -> str:
    cells = re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))
    return "\t".join(plain(cell.strip()) for cell in cells)


def _plain_item(line: str) -> str:
    margin = _MARGIN.match(line)
    assert margin  # Every part of it is optional.
    return margin[1] + re.sub(r"[*+]", "-", margin[2] or "") + plain(line[margin.end() :])


def _bare_code(code: str) -> str:
    opening = _OPENING_FENCE.match(code)
    if not opening:
        return textwrap.dedent(code)
    body, _, last = code[opening.end() :].rpartition("\n")
    if opening[2] not in last:
        body = code[opening.end() :]
    return re.sub(rf"(?m)^[ \t>]{{1,{len(opening[1])}}}", "", body) if opening[1] else body
