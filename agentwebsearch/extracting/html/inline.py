"""One block's text with its links, emphasis, code and formulas, written so that page text stays text."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal
from urllib.parse import quote

from agentwebsearch.core import markdown
from agentwebsearch.core.text import one_line, visible
from agentwebsearch.core.urls import absolute
from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.html import icons, pictures
from agentwebsearch.extracting.html.blocks import HEADINGS, LINE_BREAK, Box, Span, SpanKind, TextBlock

MAX_TARGET_LENGTH = 2000
_USUAL_ADDRESS_CHARS = 200
_SPARE_ADDRESS_CHARS = 50_000
_MAX_COMPARED_LENGTH = 300
_MARKERS = {"bold": "**", "italic": "*", "struck": "~~"}
_BRACKETS = {"quote": ("“", "”"), "note": ("(", ")"), "struck": ("[struck out: ", "]")}
_SPACES = re.compile(rf"[^\S {LINE_BREAK}][^\S{LINE_BREAK}]*| [^\S{LINE_BREAK}]+")
_BREAKS = re.compile(rf" ?{LINE_BREAK}[ {LINE_BREAK}]*")
_NOT_A_POWER = re.compile(r"st|nd|rd|th|er|re|e|ème|[oa]|TM|SM|[\W_]*|\[.*\]|\(.*\)")
_WORD_END = re.compile(r"[^\W\d][.,;:!)”\"']?\Z")
_PLAIN_PATH = re.compile(r"/((?:\w[-\w.]*+/?)*+)", re.ASCII)
"""One that the URL parser would leave as it is. Most links have one, and parsing is the slowest part of a link."""
_FRACTION_BARS = ("/", "\N{FRACTION SLASH}")
_PERMALINK_SIGNS = ("#", "¶", "§", "🔗", "")


@dataclass(slots=True)
class _Token:
    kind: Literal["text", "code", "markup", "open", "close"]
    """`text` and `code` are still the page's raw words; the rest is finished Markdown."""
    value: str


@dataclass(slots=True)
class _Place:
    """Where a span stands."""

    block: TextBlock
    is_heading: bool
    in_cell: bool


class InlineWriter:
    def __init__(self, style: Style, base_url: str | None, labels: Mapping[int, str], page_chars: int = 0) -> None:
        """`labels` are those of the page's `Layout`, and `page_chars` is the length of its markup."""
        self._is_markdown = style.format == "markdown"
        self._has_links = self._is_markdown and style.links
        self._base_url = base_url
        self._root = markdown.destination((base_url and absolute("/", base_url)) or "")
        self._labels = labels
        self._destinations: dict[str, str | None] = {}
        self._spare_chars = page_chars + _SPARE_ADDRESS_CHARS
        self._last_link: int | None = None

    def write(self, block: TextBlock, *, is_heading: bool = False, in_cell: bool = False) -> str:
        """The block's lines, joined by line feeds. Markdown is escaped, but not what only matters at a line's start."""
        parts, spans = block.parts, block.spans
        if LINE_BREAK not in parts and (text := self._simple(block)) is not None:
            return text
        opening: dict[int, int] = {}
        closing: dict[int, list[Span]] = {}
        for span in spans:
            opening[span.start] = opening.get(span.start, 0) + 1
            closing.setdefault(span.end, []).append(span)
            if span.kind == "lines":
                parts = parts[:] if parts is block.parts else parts
                parts[span.start : span.end] = [part.replace("\n", LINE_BREAK) for part in parts[span.start : span.end]]
        place = _Place(block, is_heading, in_cell)
        stack: list[list[_Token]] = [[]]
        for start, end in pairwise(sorted({0, len(parts), *opening, *closing})):
            for _ in range(opening.get(start, 0)):
                stack.append([])
            stack[-1].append(_Token("text", _normalized("".join(parts[start:end]))))
            for span in closing.get(end, ()):
                inner = stack.pop()
                stack[-1] += self._marked(span, inner, place)
        return self._joined(stack[0])

    def _simple(self, block: TextBlock) -> str | None:
        """A shortcut for the commonest blocks: one line without markup, or that is all one link."""
        text, spans = block.text, block.spans
        if not spans or (len(spans) == 1 and spans[0].kind == "control" and not spans[0].start):
            return markdown.escape(text) if self._is_markdown else text
        if len(spans) > 1 or spans[0].kind != "link" or block.link_chars < len(text) or text in _PERMALINK_SIGNS:
            return None
        if destination := self._destination_of(spans[0]):
            return f"[{markdown.escape(text, in_label=True)}]({destination})"
        return markdown.escape(text) if self._is_markdown else text

    def _marked(self, span: Span, inner: list[_Token], place: _Place) -> list[_Token]:
        kind = span.kind
        if kind == "image":
            return self._image(span, place)
        if kind in ("icon", "checkbox"):
            return _label(self._labels[span.node.mem_id], span, place)
        raw = inner[0].value if len(inner) == 1 else "".join([token.value for token in inner])
        if kind in ("math", "display_math"):
            return [_Token("markup", markdown.formula(raw, kind == "display_math") if self._is_markdown else raw)]
        if not raw.strip():
            return inner
        if kind in ("link", "control") and _is_note_marker(span, raw, place.block):
            return [_Token("text", f"[{raw}]")]
        if kind == "link":
            return self._link(span, inner, raw)
        if kind in ("sup", "sub"):
            if (part := _part_of_fraction(span, raw, place.block)) is not None:
                return [_Token("text", part)]
            return self._raised_or_lowered(span, inner, raw.strip())
        if kind in _BRACKETS and not (kind == "struck" and self._is_markdown):
            return _bracketed(inner, kind, raw.strip())
        return self._emphasised(kind, inner, place) if self._is_markdown else inner

    def _emphasised(self, kind: SpanKind, inner: list[_Token], place: _Place) -> list[_Token]:
        # Emphasis does not nest here, and of all kinds only a line through the text changes what it says.
        if kind != "struck" and len(inner) > 1 and _Token("open", "~~") in inner:
            return inner
        if kind == "code" and all(token.kind != "markup" for token in inner):
            words = "".join([token.value for token in inner if token.kind == "text"]).replace(LINE_BREAK, " ")
            return _around_words([_Token("text", words)], lambda core: [_Token("code", core[0].value)])
        if kind in _MARKERS and (kind == "struck" or not place.is_heading):
            marker = _MARKERS[kind]
            plain = [token for token in inner if token.kind not in ("open", "close")]
            return _around_words(plain, lambda core: [_Token("open", marker), *core, _Token("close", marker)])
        return inner

    def _raised_or_lowered(self, span: Span, inner: list[_Token], raw: str) -> list[_Token]:
        is_note = span.node.css_first("a") is not None or (span.node.parent and span.node.parent.tag == "a")
        if is_note and raw.isdigit():
            return [_Token("text", f"[{raw}]")]
        if is_note or len(raw) > 20 or (span.kind == "sub" and not self._is_markdown):
            return inner
        if span.kind == "sup" and _NOT_A_POWER.fullmatch(raw):
            return inner
        sign = "^" if span.kind == "sup" else "_"
        if len(raw) == 1 or (span.kind == "sup" and raw.lstrip("-−").isdigit()):
            return [_Token("text", sign), *inner]
        return [_Token("text", sign + "("), *inner, _Token("text", ")")]

    def _link(self, span: Span, inner: list[_Token], raw: str) -> list[_Token]:
        destination = self._destination_of(span)
        if destination is None:
            return [] if raw.strip() in _PERMALINK_SIGNS and _leads_within_page(_href(span)) else inner
        if len(inner) == 1 and inner[0].kind == "text" and LINE_BREAK not in raw and raw == raw.strip():
            return [_Token("markup", f"[{markdown.escape(raw, in_label=True)}]({destination})")]
        words = [token for token in inner if not token.value.startswith("![") or token.kind != "markup"]
        if not any(token.value.strip() for token in words if token.kind not in ("open", "close")):
            return inner  # A linked picture: its description is what matters.

        def linked(core: list[_Token]) -> list[_Token]:
            label = self._joined(core, in_label=True).replace("\n", " ")
            return [_Token("markup", f"[{label}]({destination})")]

        return _around_words(words, linked)

    def _image(self, span: Span, place: _Place) -> list[_Token]:
        attributes = span.node.attributes
        description = one_line(attributes.get("alt") or "", icons.MAX_DESCRIPTION_LENGTH)
        if not icons.is_description(description):
            description = icons.label_of(span.node, attributes)
        if pictures.is_tracking_pixel(attributes):
            return []
        if not self._is_markdown:
            return _label(description, span, place) if place.in_cell or icons.is_status(description) else []
        if not description and (place.block.text or not _is_in_figure(place.block.box)):
            return []
        addresses = pictures.addresses_of(span.node) if self._has_links else ()
        destination = next(filter(None, map(self._destination, addresses)), "")
        if not description and not destination:
            return []
        return [_Token("markup", f"![{markdown.escape(description, in_label=True)}]({destination})")]

    def _destination_of(self, link: Span) -> str | None:
        if not self._has_links:
            return None
        href = _href(link)
        is_repeated, self._last_link = link.node.mem_id == self._last_link, link.node.mem_id
        if _leads_within_page(href) or (href.startswith("#/") and _leads_to_its_heading(link, href)):
            return None
        return self._destination(href, is_repeated=is_repeated)

    def _destination(self, href: str, *, is_repeated: bool = False) -> str | None:
        """A long base, or a long link around many blocks, must not make the text many times the page's size."""
        if href not in self._destinations:
            self._destinations[href] = self._resolved(href) if len(href) <= MAX_TARGET_LENGTH else None
        destination = self._destinations[href]
        excess = len(destination or "") - _USUAL_ADDRESS_CHARS - (0 if is_repeated else 3 * len(href))
        if excess > self._spare_chars:
            return None if is_repeated else quote(href, safe="/?&=#%:;,+@")
        self._spare_chars -= max(0, excess)
        return destination

    def _resolved(self, href: str) -> str | None:
        if self._root and (path := _PLAIN_PATH.fullmatch(href.removeprefix(self._root[:-1]))):
            return self._root + path[1]
        is_mail = href.startswith("mailto:") and href.isascii() and href.isprintable()
        target = href if is_mail else absolute(href, self._base_url)
        return target and markdown.destination(target)

    def _joined(self, tokens: list[_Token], *, in_label: bool = False) -> str:
        tokens = _merged(tokens)
        if len(tokens) > 2 and (kept := _without_stray_emphasis(tokens)) != tokens:
            tokens = _merged(kept)
        written = []
        for at, token in enumerate(tokens):
            value = token.value
            if token.kind == "text":
                value = _normalized(value)
                if self._is_markdown:
                    value = markdown.escape(value, in_label=in_label, before_markup=at + 1 < len(tokens))
            elif token.kind == "code":
                value = markdown.code_span(_normalized(value))
            elif in_label and token.kind == "markup":
                value = value.replace("[", "\\lbrack ").replace("]", "\\rbrack ")
            written.append(value)
        text = "".join(written)
        return (_BREAKS.sub("\n", text) if LINE_BREAK in text else text).strip()


def _href(link: Span) -> str:
    return (link.node.attrs.get("href") or "").strip()


def _leads_within_page(href: str) -> bool:
    return href.startswith("#") and not href.startswith(("#/", "#!"))


def _leads_to_its_heading(link: Span, route: str) -> bool:
    """An app whose routes are fragments names a section at the route's end, as in `#/guide?id=setup`."""
    heading = link.node.parent
    return heading is not None and heading.tag in HEADINGS and route.endswith((f"={heading.id}", f"#{heading.id}"))


def _is_note_marker(span: Span, raw: str, block: TextBlock) -> bool:
    """Whether a number that opens a note is set right against a word, of which it would seem a part."""
    if not (raw.isdecimal() and len(raw) <= 3 and span.start and _WORD_END.search(block.parts[span.start - 1][-2:])):
        return False
    return span.node.tag == "button" or (span.kind == "link" and _leads_within_page(_href(span)))


def _part_of_fraction(span: Span, raw: str, block: TextBlock) -> str | None:
    """A raised number before a slash or a lowered one after it, as in 1 1/2; else None."""
    before = "".join(block.parts[max(0, span.start - 1) : span.start])
    after = "".join(block.parts[span.end : span.end + 1])
    if not raw.isdecimal():
        return None
    if span.kind == "sub":
        return raw if before in _FRACTION_BARS else None
    is_numerator = after in _FRACTION_BARS and (bar := span.node.next) and bar.next and bar.next.tag == "sub"
    return (f" {raw}" if before[-1:].isdigit() else raw) if is_numerator else None


def _is_in_figure(box: Box) -> bool:
    """Whether a picture has a caption to describe it."""
    for around in (box, box.parent, box.parent and box.parent.parent):
        if around is not None and around.tag == "figure":
            return around.first < around.end
    return False


def _label(label: str, span: Span, place: _Place) -> list[_Token]:
    """What an icon stands for. Beside words it is in brackets, so that it is not read as one of them."""
    text = place.block.text
    if span.kind != "checkbox" and len(label) > 1:
        is_repeated = len(text) <= _MAX_COMPARED_LENGTH and label.lower() in text.lower() and not icons.is_status(label)
        is_noise = icons.is_decoration(label) and (text or not place.in_cell)
        if is_repeated or is_noise or label.lower() == text.lower():
            return []
        label = f"[{label}]" if text else label
    following = "".join(place.block.parts[span.end : span.end + 1])
    return [_Token("text", f" {label}" if following[:1] in tuple(".,;:!?)") else f" {label} ")]


def _bracketed(inner: list[_Token], kind: SpanKind, raw: str) -> list[_Token]:
    opening, closing = _BRACKETS[kind]
    if kind != "struck" and raw.startswith(tuple("([" if kind == "note" else "\"'“‘„«")):
        return inner
    return _around_words(inner, lambda core: [_Token("text", opening), *core, _Token("text", closing)])


def _normalized(text: str) -> str:
    return visible(text if text.isprintable() and "  " not in text else _SPACES.sub(" ", text))


def _around_words(tokens: list[_Token], mark: Callable[[list[_Token]], list[_Token]]) -> list[_Token]:
    """Mark up the tokens, leaving the white space at their ends outside."""
    tokens = _merged(tokens)
    before = after = ""
    if tokens and tokens[0].kind == "text":
        value = tokens[0].value
        tokens[0] = _Token("text", value.lstrip())
        before = value[: len(value) - len(tokens[0].value)]
    if tokens and tokens[-1].kind == "text":
        value = tokens[-1].value
        tokens[-1] = _Token("text", value.rstrip())
        after = value[len(tokens[-1].value) :]
    core = [token for token in tokens if token.value]
    return [_Token("text", before), *(mark(core) if core else ()), _Token("text", after)]


def _merged(tokens: list[_Token]) -> list[_Token]:
    """Join neighbours of one kind, so that nothing can be assembled from pieces that were harmless apart."""
    if len(tokens) == 1 and tokens[0].value:
        return tokens[:]
    runs: list[tuple[_Token, list[str]]] = []
    for token in tokens:
        if not token.value:
            continue
        last = runs[-1][0] if runs else None
        if last and last.kind == token.kind and token.kind in ("text", "code"):
            runs[-1][1].append(token.value)
        elif last and (last.kind, token.kind) == ("close", "open") and last.value == token.value:
            runs.pop()
        else:
            runs.append((token, [token.value]))
    return [first if len(values) == 1 else _Token(first.kind, "".join(values)) for first, values in runs]


def _without_stray_emphasis(tokens: list[_Token]) -> list[_Token]:
    """Drop the emphasis that Markdown would show as asterisks, as in `**Note:**text`."""
    kept: list[_Token] = []
    opened_at = 0
    for at, token in enumerate(tokens):
        if token.kind == "open":
            opened_at = len(kept)
        elif token.kind == "close":
            before = kept[opened_at - 1] if opened_at else None
            after = tokens[at + 1] if at + 1 < len(tokens) else None
            opens, closes = _flanks(before, -1, kept[opened_at + 1], 0), _flanks(after, 0, kept[-1], -1)
            if token.value == "~~":  # This one matters more than the spaces that it needs.
                kept[opened_at:opened_at] = [] if opens else [_Token("text", " ")]
                kept += [token] if closes else [token, _Token("text", " ")]
                continue
            if not (opens and closes):
                del kept[opened_at]
                continue
        kept.append(token)
    return kept


def _flanks(outside: _Token | None, outer_end: int, inside: _Token, inner_end: int) -> bool:
    if outside is None:
        return True
    if outside.kind in ("open", "close"):
        return False
    beside = outside.value[outer_end]
    return beside.isspace() or beside in ".,;:!?()\"'" or (inside.kind == "text" and inside.value[inner_end].isalnum())
