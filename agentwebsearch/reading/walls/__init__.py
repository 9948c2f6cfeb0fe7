"""Whether a response is the content, or a wall that stands in its place."""

from agentwebsearch.reading.walls.judgement import judge
from agentwebsearch.reading.walls.paywalls import teaser

__all__ = ["judge", "teaser"]
