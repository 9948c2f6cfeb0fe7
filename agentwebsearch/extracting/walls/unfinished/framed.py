"""Pages whose content is in a frame, or is an embedded document."""

from agentwebsearch.core.urls import absolute, site_of, without_fragment
from agentwebsearch.extracting.html import frames
from agentwebsearch.extracting.html.blocks import Frame, TextBlock
from agentwebsearch.extracting.walls.detections import Detection
from agentwebsearch.extracting.walls.unfinished.late_content import has_place_for_content
from agentwebsearch.extracting.walls.view import PageView

_A_SENTENCE = 120
_LITTLE_PROSE = 250
_SOME_PROSE = 600
_AN_INTRODUCTION = 1500
_LEAST_PIXELS = 300
_TALL_PIXELS = 500
_SCREEN_PIXELS = 800
_MAX_ADDRESS_SHOWN = 300
_MAX_LINKED_CHARS = 1200
_LEAST_SHARE_OF_LARGEST = 0.4
"""In a frameset, smaller frames are its menus and banners."""


def content_frames(view: PageView) -> tuple[str, ...]:
    """The addresses of the frames that hold the page's content, in page order."""
    page = view.page
    if not page.layout.frames or view.prose > _AN_INTRODUCTION:
        return ()
    largest = max(frame.share for frame in page.layout.frames)
    found = []
    for frame in page.layout.frames:
        url = frames.address_of(frame.node, page.base_url)
        if not url or without_fragment(url) == without_fragment(page.url or ""):
            continue
        if frame.share >= _LEAST_SHARE_OF_LARGEST * largest if largest else _holds_content(view, frame, url):
            found.append(url)
    return () if found and has_place_for_content(view) else tuple(dict.fromkeys(found))


def find(view: PageView) -> Detection | None:
    urls = content_frames(view)
    if not urls:
        return None
    more = " and the other frames that are linked" if len(urls) > 1 else ""
    # An address that does not parse could be any words of the page.
    address = absolute(urls[0]) if len(urls[0]) <= _MAX_ADDRESS_SHOWN else None
    return Detection("unfinished", "The page's content is in a frame", f"read {address or 'its link'}{more} for it")


def fills_the_page(view: PageView) -> bool:
    """Whether a player or a map is what the page is for, so that it is whole with next to no text."""
    page = view.page
    return any(
        frames.is_player(frame.node) and frames.address_of(frame.node, page.base_url) and _is_in_main(view, frame)
        for frame in page.layout.frames
    ) and not (page.hidden_chars > _LITTLE_PROSE or any(view.visible_nodes("#root:empty, #app:empty, #__next:empty")))


def _is_in_main(view: PageView, frame: Frame) -> bool:
    return frame.box is None or view.zone(TextBlock("", 0, frame.box, [], [], [])) == "main"


def _holds_content(view: PageView, frame: Frame, url: str) -> bool:
    """The more text a page has of its own, the plainer it must be that the frame is the larger part."""
    width, height = frames.pixels(frame.node, "width"), frames.pixels(frame.node, "height")
    is_own = frames.is_document(url) or not absolute(url) or site_of(url) == site_of(view.page.address or "")
    # A script often stretches a site's own frame to fit its text.
    least = _LEAST_PIXELS / 2 if is_own and view.prose < _A_SENTENCE else _LEAST_PIXELS
    if any(length is not None and length < least for length in (width, height)):
        return False
    is_player = frames.is_player(frame.node) and not (is_own and (height or 0) > _SCREEN_PIXELS)
    if is_player or not _is_in_main(view, frame):
        return False
    if (
        view.prose > _SOME_PROSE
        or sum(block.link_chars for block in view.blocks if view.zone(block) == "main") > _MAX_LINKED_CHARS
    ):
        return is_own and (height or 0) >= _SCREEN_PIXELS
    if (height or 0) >= _TALL_PIXELS:
        return True
    # Scripts talk to other sites through frames that state no size, and that a linked style sheet hides.
    is_placed = height is not None or frame.at < len(view.blocks) or len(view.page.layout.frames) == 1
    return is_placed and (is_own or view.prose <= _LITTLE_PROSE)
