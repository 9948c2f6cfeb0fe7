"""A picture's real address, which a page that loads its pictures late keeps anywhere but in `src`."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html import siblings
from agentwebsearch.extracting.html.visibility import Attributes

_LAZY_SOURCES = (
    *("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-original-src"),
    *("data-actualsrc", "data-echo", "data-url", "data-image", "data-full-src", "data-hi-res-src", "data-cfsrc"),
)
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLACEHOLDER = re.compile(
    r"^\s*(?:data:|about:|blob:|#|$)|place-?holder|lqip|\{\w+\}|[?&,/](?:blur|e_blur)[=:_]"
    r"|(?:^|[/_-])(?:blank|spacer|pixel|transparent|clear|empty|gr[ae]y|loading|loader|spinner|lazy(?:[-_]?load)?|1x1|px)"
    r"(?:[-_]\w{1,10})?\.(?:gif|png|svg|jpe?g|webp)",
    re.IGNORECASE,
)
_CANDIDATE = re.compile(r"(?![\s,])(\S++)(?:(?<=,)|\s*+(?:(\d{1,9}(?:\.\d{1,9})?)[wx])?[^,]*+)")
_ADDRESS = re.compile(r"(?:https?:)?/\S+")
_PICTURE_FILE = re.compile(r"[^\s{}]{1,500}\.(?:png|jpe?g|gif|webp|avif)(?:\?\S*)?", re.IGNORECASE)


def addresses_of(image: LexborNode) -> Iterator[str]:
    """The addresses that an `img` may have, best first, and without placeholders."""
    attributes = image.attributes
    has_lazy_set = "data-srcset" in attributes or "data-lazy-srcset" in attributes
    yield from filter(_is_real, (attributes.get(name) or "" for name in _LAZY_SOURCES))
    # Beside a set, `src` is the fallback for old browsers, or a tiny preview.
    yield from filter(_is_real, _largest(attributes))
    if not has_lazy_set:
        yield from filter(_is_real, [attributes.get("src") or ""])
    parent = image.parent
    if parent is not None and parent.tag == "picture":
        for source in islice(parent.iter(), 10):
            yield from filter(_is_real, _largest(source.attributes))
    for copy in _copies(image):
        yield from filter(_is_real, [copy.attributes.get("src") or "", *_largest(copy.attributes)])
    others = (value or "" for name, value in attributes.items() if name.startswith("data-") or "src" in name)
    yield from filter(_is_real, filter(_PICTURE_FILE.fullmatch, others))
    sources = (value or "" for name, value in attributes.items() if "src" in name)
    yield from filter(_is_real, filter(_ADDRESS.fullmatch, sources))


def picture_in(noscript: LexborNode) -> LexborNode | None:
    """The `img` that a `noscript` holds for visitors without scripts."""
    return next((inner for inner in islice(noscript.traverse(), 8) if inner.tag == "img"), None)


def is_tracking_pixel(attributes: Attributes) -> bool:
    """Whether it counts visits or fills space. A placeholder has that size until its picture is loaded."""
    is_tiny = any((attributes.get(side) or "").removesuffix("px") in ("0", "1") for side in ("width", "height"))
    return is_tiny and not any(name in attributes for name in (*_LAZY_SOURCES, *_SOURCE_SETS))


def _is_real(address: str) -> bool:
    return not _PLACEHOLDER.search(address[:500])


def _largest(attributes: Attributes) -> Iterator[str]:
    for name in _SOURCE_SETS:
        if candidates := _CANDIDATE.findall(attributes.get(name) or ""):
            yield max(candidates, key=lambda candidate: float(candidate[1] or 1))[0].rstrip(",")


def _copies(image: LexborNode) -> Iterator[LexborNode]:
    for node in filter(None, (image, image.parent)):
        for beside in (siblings.after(node), siblings.before(node)):
            copy = picture_in(beside) if beside is not None and beside.tag == "noscript" else None
            if copy is not None and copy.attributes.get("alt") in (None, "", image.attributes.get("alt")):
                yield copy
