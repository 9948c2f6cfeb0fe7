"""Whether a page that is no wall is still not all there: it is a shell, or its content is framed or yet to come."""

from agentwebsearch.extracting.script_redirect import script_target
from agentwebsearch.extracting.walls.detections import Detection
from agentwebsearch.extracting.walls.unfinished import framed, growing_lists, late_content, shells
from agentwebsearch.extracting.walls.unfinished.framed import content_frames
from agentwebsearch.extracting.walls.view import PageView

__all__ = ["content_frames", "find"]


def find(view: PageView) -> Detection | None:
    detection = shells.find(view) or late_content.find(view) or growing_lists.find(view)
    if detection and script_target(view.page):
        return None
    if in_frame := framed.find(view):
        return in_frame
    return None if detection and framed.fills_the_page(view) else detection
