"""The one definition of the agent tools: Hermes and MCP both take their schemas, checks and replies from here.

Importing it needs the standard library alone, because Hermes lists the tools before our libraries are installed.
"""

from agentwebsearch.interfaces.tools.kagi_enriched_search import KAGI_ENRICHED_SEARCH
from agentwebsearch.interfaces.tools.tool import Host, Reply, Tool
from agentwebsearch.interfaces.tools.web_read import READ
from agentwebsearch.interfaces.tools.web_research import RESEARCH
from agentwebsearch.interfaces.tools.web_search import SEARCH

__all__ = ["TOOLS", "Host", "Reply", "Tool"]

TOOLS = (SEARCH, READ, RESEARCH, KAGI_ENRICHED_SEARCH)
