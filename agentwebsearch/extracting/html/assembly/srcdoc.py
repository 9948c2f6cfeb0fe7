"""Frames whose document stands in their `srcdoc` attribute."""

from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.urls import absolute
from agentwebsearch.extracting.html import css_declarations, frames
from agentwebsearch.extracting.html.assembly.scoped_styles import resolve_styles
from agentwebsearch.extracting.html.assembly.streaming import ParseInner

_KEPT_ATTRIBUTES = ("id", "class", "style", "hidden", "slot")
_MAX_DEPTH = 3


def inline_frames(
    tree: LexborHTMLParser, parse_inner: ParseInner, is_on_white: Callable[[], bool], deadline: Deadline | None
) -> int:
    """Replace each by a box that holds its body, and return their number."""
    inlined = 0
    for _ in range(_MAX_DEPTH):
        before = inlined
        for frame in tree.css("iframe[srcdoc]")[: frames.MAX_FRAMES]:
            if deadline:
                deadline.check("reading the page")
            # A player's `srcdoc` is only a poster, which saves loading it before the first click.
            if frames.is_unwanted(frame) or frames.is_player(frame):
                continue
            inner = parse_inner(frame.attrs.sget("srcdoc"))
            if inner is None or inner.root is None or inner.body is None:
                continue
            resolve_styles(inner.root, is_on_white=is_on_white())
            _resolve_links(inner)
            inner.strip_tags(["script", "meta", "title"])
            box = tree.create_node("div")
            for name in _KEPT_ATTRIBUTES:
                if name in frame.attrs:
                    box.attrs[name] = frame.attrs.sget(name)
            for node in inner.body.iter(include_text=True):
                box.insert_child(node)
            if _is_hidden(inner.root) or _is_hidden(inner.body):
                box.attrs["hidden"] = ""
            frame.insert_before(box, move=True)
            frame.decompose()
            inlined += 1
        if inlined == before:
            break
    return inlined


def _is_hidden(node: LexborNode) -> bool:
    return "hidden" in node.attrs or css_declarations.hides(node.attrs.sget("style"), has_children=True)


def _resolve_links(inner: LexborHTMLParser) -> None:
    """Against its own `base`. Without one, it has that of the page."""
    element = inner.css_first("base[href]")
    if element and (base := absolute(element.attrs.sget("href"))):
        for name in ("href", "src"):
            for node in inner.css(f"[{name}]"):
                node.attrs[name] = absolute(node.attrs.sget(name), base) or ""
