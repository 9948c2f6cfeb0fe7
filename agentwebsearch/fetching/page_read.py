"""What the browser needs to know to read a page whole, as opposed to loading a search engine's results."""

from collections.abc import Callable
from dataclasses import dataclass

from agentwebsearch.exchange import Response


@dataclass(frozen=True, kw_only=True)
class PageRead:
    """With one, a page is scrolled and its frames are read. The functions are called off the browser's thread."""

    call: object
    """Pages of one site that are open together use one context if this is the same."""
    is_frame_wanted: Callable[[str], bool]
    """Of an `iframe` tag inside the tags around it: whether it may hold text for a reader."""
    status_of_frame: Callable[[Response], str]
    before_frame: Callable[[str], None] | None = None
    """Sees the URL of every request for a frame first, and may raise a `Failure`."""
    fetched: Response | None = None
    """The page's response, if the browser is to start from it and not ask for it again."""
