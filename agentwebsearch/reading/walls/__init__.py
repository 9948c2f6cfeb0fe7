"""Whether a response is the content, or a wall that stands in its place."""

from agentwebsearch.reading.walls.judgement import judge

__all__ = ["judge"]
