"""The one definition of the agent tools: Hermes, MCP and `agentwebsearch.tools` take all they offer from here.

Importing it needs the standard library alone, because Hermes lists the tools before our libraries are installed.
"""

from agentwebsearch.interfaces.tools.kagi_enriched_search import KAGI_ENRICHED_SEARCH
from agentwebsearch.interfaces.tools.tool import Host, Reply, Tool
from agentwebsearch.interfaces.tools.web_read import READ
from agentwebsearch.interfaces.tools.web_research import RESEARCH
from agentwebsearch.interfaces.tools.web_search import SEARCH

__all__ = ["KAGI_ENRICHED_SEARCH", "READ", "RESEARCH", "SEARCH", "TOOLS", "Host", "Reply", "Tool"]

TOOLS = (SEARCH, READ, RESEARCH, KAGI_ENRICHED_SEARCH)
