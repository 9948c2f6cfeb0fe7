"""Whether a page that is no wall still needs a browser: it is a shell, or a part of its content is yet to come."""

from agentwebsearch.extracting.walls.unfinished.shells import find

__all__ = ["find"]
