"""Links, images and emphasis inside Markdown prose."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from agentwebsearch.core.text import visible
from agentwebsearch.core.urls import absolute
from agentwebsearch.extracting.formats.markdown_html import CODE_SPAN

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

DEFINITION = re.compile(r"^ {0,3}\[(?!\^)(?P<name>[^\]\n]{1,200})\]: *<?(?P<target>[^\s<>]++)>?(?: +[\"'(].*)?$", re.M)

_LABEL = r"(?:[^\[\]\\]|\\.|\[[^\[\]]{0,500}+\]){0,1000}+"
_TARGET = r"<[^<>\n]*+>|(?:[^\s()]++|\([^\s()]*+\))*+"
_LINK = re.compile(
    rf"{CODE_SPAN}|(?<!\\)(?P<image>!?)\[(?P<label>{_LABEL})\]"
    rf"(?:\( *+(?P<target>{_TARGET})(?P<title>\s++(?:\"[^\"\n]*+\"|'[^'\n]*+'))? *\)|\[(?P<name>[^\[\]]{{0,200}}+)\])"
)
_ANCHOR_TAG = re.compile(rf"{CODE_SPAN}|(?P<tag><a\s[^<>]*+>|</a>)")
_IMAGE_DATA = re.compile(
    r"data:[\w.+-]{1,40}/[\w.+-]{1,60}(?:;[\w=-]{1,40}){0,3};base64,[\w+/=%-]*+(?:\n[\w+/=]{20,}+)*+"
)
_MARKUP = re.compile(r"[*_`\[<&\\~]")
_LINE_BREAKING_TAG = re.compile(r"</?(?:br|p|div|li|tr|td|th|h\d|summary)\b", re.IGNORECASE)


def without_image_data(text: str) -> str:
    return _IMAGE_DATA.sub("data:", text) if ";base64," in text else text


def relinked(text: str, base: str | None, links: bool, references: frozenset[str], nested: bool = False) -> str:
    """The text with its links made absolute, or without their targets. Inline image data is never a target."""

    def rewrite(link: re.Match[str]) -> str:
        if link["ticks"] or (link["name"] is not None and (link["name"] or link["label"]).lower() not in references):
            return link[0]
        label = link["label"] if nested else relinked(link["label"], base, links, references, nested=True)
        target = (link["target"] or "").strip("<>")
        if not links or target.lower().startswith(("data:", "javascript:")):
            return f"![{label}]()" if link["image"] and label else label
        if link["name"] is not None:
            return f"{link['image']}[{label}][{link['name']}]"
        return f"{link['image']}[{label}]({_resolved(link['target'], base)}{link['title'] or ''})"

    def redefine(definition: re.Match[str]) -> str:
        if not links or definition["target"].lower().startswith("data:"):
            return ""
        return f"[{definition['name']}]: {_resolved(definition['target'], base)}"

    if not links and "<a" in text:
        text = _ANCHOR_TAG.sub(lambda match: "" if match["tag"] else match[0], text)
    if "]:" in text:
        text = DEFINITION.sub(redefine, text)
    return _LINK.sub(rewrite, text) if "](" in text or "][" in text else text


def inline_links(text: str, references: Mapping[str, str]) -> Iterator[tuple[re.Match[str], str]]:
    """Each link or image outside code, with its target. `references` has the defined targets, by lower-case name."""
    for link in _LINK.finditer(text):
        if link["name"] is not None:
            yield link, references.get((link["name"] or link["label"]).lower(), "")
        elif not link["ticks"]:
            yield link, link["target"].strip("<>")


def plain(text: str) -> str:
    """The words without inline markup."""
    if not _MARKUP.search(text):
        return text
    # Character references can spell what was not there to be cleaned.
    return visible(_words(_parser().parseInline(text)))


def _resolved(target: str, base: str | None) -> str:
    if not base or target.startswith(("http://", "https://")):
        return target
    address = absolute(target.strip("<>"), base)
    return address.replace("(", "%28").replace(")", "%29") if address else target


def _words(tokens: Iterable["Token"]) -> str:
    parts = []
    for token in tokens:
        if token.children:
            parts.append(_words(token.children))
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif token.type == "html_inline":
            parts.append(" " if _LINE_BREAKING_TAG.match(token.content) else "")
        else:
            parts.append(token.content)
    return "".join(parts)


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("strikethrough")
    parser.parseInline("*a*")  # It builds its rule tables on first use, which is not safe in several threads at once.
    return parser
