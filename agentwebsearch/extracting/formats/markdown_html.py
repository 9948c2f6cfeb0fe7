"""Finds the HTML elements in Markdown that are hidden, by the same rule as on any page.

The tags alone are copied into a page of their own, which is judged in the usual way. The Markdown is never rewritten.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.extracting.html.page import parse

CODE_SPAN = r"(?<![`\\])(?P<ticks>`{1,3})(?!`).*?(?<!`)(?P=ticks)(?!`)"
ATTRIBUTES = r"""(?:\s(?:[^<>"']++|"[^"]{0,2000}+"|'[^']{0,2000}+'){0,100}+)?"""
MAY_HIDE = re.compile(r"<(?:style|dialog)|\s(?:(?:style|class|color)\s*=|(?:hidden|popover)[\s=>/])", re.IGNORECASE)

_TAG = re.compile(rf"{CODE_SPAN}|(?<!\\)<(?P<slash>/?)(?P<name>[a-zA-Z][-a-zA-Z0-9]*+)(?P<attributes>{ATTRIBUTES})>")
_VOID = frozenset({"img", "br", "hr", "input", "source", "wbr"})
# Other names are a site's components, or would change how the tags after them are parsed.
_ORDINARY = frozenset(
    """a abbr article aside b blockquote button center cite code dd del details dialog div dl dt em figcaption figure
    font footer h1 h2 h3 h4 h5 h6 header i ins kbd label li main mark nav ol p pre q s section small span strong sub
    summary sup table tbody td tfoot th thead tr u ul""".split()  # noqa: SIM905
)
_MAX_DEPTH = 60
_TAGS_PER_PAGE = 10_000


@dataclass
class _Tag:
    name: str
    attributes: str
    start: int
    is_closing: bool
    end: int | None = None
    """Where its element ends, if it opens one."""
    is_paired: bool = False
    follows_text: bool = False


def hidden_spans(pieces: list[tuple[str, bool]], styles: str, deadline: Deadline) -> list[tuple[int, int]]:
    """Where hidden elements start and end, in order, in the joined `pieces`, each of which is code or not.

    `styles` are the document's `style` elements. Raises `Failure` (`timeout`, `too_large`).
    """
    tags = list(_tags(pieces, deadline))
    spans: list[tuple[int, int]] = []
    per_page = max(_TAGS_PER_PAGE, len(styles) // 4)  # Each page reads the styles anew.
    for first in range(0, len(tags), per_page):
        markup = "".join(_markup(tags[at], at) for at in range(first, min(len(tags), first + per_page)))
        page = parse(f"<!doctype html>{styles}<body>{markup}", None, deadline)
        for node in page.tree.body.traverse() if page.tree.body else ():
            deadline.check("reading the document")
            if not node.is_comment_node or (element := node.parent) is None or node.prev is not None:
                continue
            tag = tags[int(node.comment_content or 0)]
            is_inside_hidden = spans and tag.start < spans[-1][1]
            if (
                tag.end
                and not is_inside_hidden
                and page.visibility.hides(element, element.attributes, by_ancestor=True)
            ):
                spans.append((tag.start, tag.end))
    return spans


def _tags(pieces: list[tuple[str, bool]], deadline: Deadline) -> Iterator[_Tag]:
    """An opening tag is completed when its closing tag is met."""
    unclosed: list[_Tag] = []
    offset, follows_text = 0, False
    for text, is_code in pieces:
        deadline.check("reading the document")
        after, blank_line = 0, -1
        for match in () if is_code else _TAG.finditer(text):
            if not match["name"]:
                continue
            tag = _Tag(_name(match["name"]), match["attributes"], offset + match.start(), bool(match["slash"]))
            tag.follows_text = follows_text or bool(text[after : match.start()].strip())
            after, follows_text = match.end(), False
            if tag.is_closing:
                names = [opened.name for opened in unclosed]
                if tag.name not in names:
                    continue
                at = len(names) - 1 - names[::-1].index(tag.name)
                unclosed[at].end, unclosed[at].is_paired = offset + after, True
                del unclosed[at:]
            elif match["name"].lower() in _VOID or tag.attributes.endswith("/"):
                tag.end = offset + after
            else:
                # Left open in a sentence, a tag is more likely named than used. At a line's start it opens a block.
                if tag.attributes and (not match.start() or text[match.start() - 1] == "\n"):
                    if blank_line < after and (blank_line := text.find("\n\n", after)) < 0:
                        blank_line = len(text)
                    tag.end = offset + blank_line
                unclosed = [*unclosed[1 - _MAX_DEPTH :], tag]
            yield tag
        follows_text |= bool(text[after:].strip())
        offset += len(text)


def _name(written: str) -> str:
    is_html = written.lower() in _ORDINARY and (written.islower() or written.isupper())
    return written.lower() if is_html or "-" in written else f"x-{written.lower()}"


def _markup(tag: _Tag, index: int) -> str:
    """An element's first child is a comment with its index: an attribute would change how it is judged."""
    text = "text" * tag.follows_text
    if tag.is_closing:
        return f"{text}</{tag.name}>"
    opening = f"{text}<{tag.name}{tag.attributes}><!--{index}-->"
    return opening if tag.is_paired else f"{opening}text</{tag.name}>"
