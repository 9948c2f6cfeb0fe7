"""One block's text with its links, emphasis, code and formulas, written so that page text stays text."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from agentwebsearch.reading.document import Style
from agentwebsearch.reading.html import markdown
from agentwebsearch.reading.html.blocks import LINE_BREAK, Span, TextBlock
from agentwebsearch.text import one_line, visible
from agentwebsearch.urls import absolute

MAX_TARGET_LENGTH = 2000
_MAX_DESCRIPTION_LENGTH = 500
_MARKERS = {"bold": "**", "italic": "*", "struck": "~~"}
_SPACES = re.compile(rf"[^\S {LINE_BREAK}][^\S{LINE_BREAK}]*| [^\S{LINE_BREAK}]+")
_BREAKS = re.compile(rf" ?{LINE_BREAK}[ {LINE_BREAK}]*")
_NOT_A_POWER = re.compile(r"st|nd|rd|th|er|re|e|ème|[oa]|TM|SM|[\W_]*|\[.*\]|\(.*\)")
_FILE_NAME = re.compile(r"\S+\.(?:png|jpe?g|gif|webp|svg|avif)|image|img|picture|photo|icon|logo|avatar", re.IGNORECASE)
_PERMALINK_SIGNS = ("#", "¶", "§", "🔗", "")


@dataclass(slots=True)
class _Token:
    kind: Literal["text", "code", "markup", "open", "close"]
    """`text` and `code` are still the page's raw words; the rest is finished Markdown."""
    value: str


class InlineWriter:
    def __init__(self, style: Style, base_url: str | None) -> None:
        self._is_markdown = style.format == "markdown"
        self._has_links = self._is_markdown and style.links
        self._base_url = base_url

    def write(self, block: TextBlock, *, is_heading: bool = False) -> str:
        """The block's lines, joined by line feeds. Markdown is escaped, but not what only matters at a line's start."""
        if not block.spans and LINE_BREAK not in block.parts:
            return markdown.escape(block.text) if self._is_markdown else block.text
        opening: dict[int, int] = defaultdict(int)
        closing: dict[int, list[Span]] = defaultdict(list)
        for span in block.spans:
            opening[span.start] += 1
            closing[span.end - 1].append(span)
        stack: list[list[_Token]] = [[]]
        for at, part in enumerate(block.parts):
            if at in opening:
                stack += [[] for _ in range(opening[at])]
            stack[-1].append(_Token("text", _tidied(part)))
            for span in closing.get(at, ()):
                inner = stack.pop()
                stack[-1].extend(self._marked(span, inner, is_heading))
        return self._joined(stack[0])

    def _marked(self, span: Span, inner: list[_Token], is_heading: bool) -> list[_Token]:
        raw = "".join([token.value for token in inner])
        if span.kind == "image":
            return self._image(span)
        if span.kind in ("math", "display_math"):
            return [_Token("markup", markdown.formula(raw, span.kind == "display_math") if self._is_markdown else raw)]
        if not raw.strip():
            return inner
        if span.kind in ("sup", "sub"):
            return self._raised_or_lowered(span, inner, raw.strip())
        if span.kind == "link":
            return self._link(span, inner, is_heading)
        if not self._is_markdown:
            return inner
        if span.kind == "code" and all(token.kind != "markup" for token in inner):
            words = "".join(token.value for token in inner if token.kind == "text").replace(LINE_BREAK, " ")
            return _around_words([_Token("text", words)], lambda core: [_Token("code", core[0].value)])
        if span.kind in _MARKERS and (span.kind == "struck" or not is_heading):
            marker = _MARKERS[span.kind]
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

    def _link(self, span: Span, inner: list[_Token], is_heading: bool) -> list[_Token]:
        href = (span.node.attributes.get("href") or "").strip()
        if href.startswith("#") and not href.startswith(("#/", "#!")):
            is_permalink = "".join(token.value for token in inner).strip() in _PERMALINK_SIGNS
            return [] if is_permalink else inner
        target = self._target(href) if self._has_links else None
        if target is None:
            return inner
        words = [token for token in inner if not token.value.startswith("![") or token.kind != "markup"]
        if not any(token.value.strip() for token in words if token.kind not in ("open", "close")):
            return inner  # A linked picture: its description is what matters.

        def linked(core: list[_Token]) -> list[_Token]:
            label = self._joined(core, in_label=True).replace("\n", " ")
            return [_Token("markup", f"[{label}]({markdown.destination(target)})")]

        return _around_words(words, linked)

    def _image(self, span: Span) -> list[_Token]:
        attributes = span.node.attributes
        description = one_line(attributes.get("alt") or "", _MAX_DESCRIPTION_LENGTH)
        is_speck = any((attributes.get(side) or "").removesuffix("px") in ("0", "1") for side in ("width", "height"))
        if not self._is_markdown or not description or is_speck or _FILE_NAME.fullmatch(description):
            return []
        sources = (attributes.get(name) for name in ("data-src", "data-lazy-src", "data-original", "src"))
        target = next(filter(None, (self._target(source) for source in sources if source and self._has_links)), None)
        label = markdown.escape(description, in_label=True)
        return [_Token("markup", f"![{label}]({markdown.destination(target) if target else ''})")]

    def _target(self, href: str) -> str | None:
        if len(href) > MAX_TARGET_LENGTH:
            return None
        if href.startswith("mailto:") and href.isascii() and href.isprintable():
            return href
        return absolute(href, self._base_url)

    def _joined(self, tokens: list[_Token], *, in_label: bool = False) -> str:
        tokens = _merged(tokens)
        if len(tokens) > 2 and len(kept := _without_stray_emphasis(tokens)) < len(tokens):
            tokens = _merged(kept)
        written = []
        for at, token in enumerate(tokens):
            value = token.value
            if token.kind == "text":
                value = _tidied(value)
                if self._is_markdown:
                    value = markdown.escape(value, in_label=in_label, before_markup=at + 1 < len(tokens))
            elif token.kind == "code":
                value = markdown.code_span(_tidied(value))
            elif in_label and token.kind == "markup":
                value = value.replace("[", "\\lbrack ").replace("]", "\\rbrack ")
            written.append(value)
        text = "".join(written)
        return (_BREAKS.sub("\n", text) if LINE_BREAK in text else text).strip()


def _tidied(text: str) -> str:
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
            if not (_flanks(before, -1, kept[opened_at + 1], 0) and _flanks(after, 0, kept[-1], -1)):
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
