"""Whether a response is the content, or a wall that stands in its place."""

from agentwebsearch.extracting.walls.brevity import noting_brevity
from agentwebsearch.extracting.walls.judgement import judge
from agentwebsearch.extracting.walls.paywalls import teaser

__all__ = ["judge", "noting_brevity", "teaser"]
