"""The tool `kagi_enriched_search`. Its parameters and JSON are those that hermes-kagi-plugin's users know."""

import json
from typing import Any

from agentwebsearch.core.fitting import largest_fitting
from agentwebsearch.interfaces.tools.fence import Fence
from agentwebsearch.interfaces.tools.limits import DEFAULT_LIMIT
from agentwebsearch.interfaces.tools.parameters import Parameter
from agentwebsearch.interfaces.tools.tool import Call, Tool

WORKFLOWS = ("search", "images", "videos", "news", "podcasts")

_FOR_MORE = (
    "omitted counts the items that did not fit. For more of one kind, repeat the call with that workflow and "
    "include_enrichment=false; Kagi bills each call."
)


def _answer(call: Call, options: dict[str, Any]) -> str:
    from agentwebsearch.sources.kagi.enriched import shortened

    call.progress("Asking kagi")
    found = call.client.kagi_enriched_search(**options, cancel=call.cancel)
    if not found["success"]:
        return json.dumps({**found, "error": call.host.note(found["error"])}, ensure_ascii=False)
    if DEFAULT_LIMIT.holds(whole := _reply(found)):
        return whole
    return largest_fitting(lambda chars: _reply(shortened(found, chars)), DEFAULT_LIMIT.holds, DEFAULT_LIMIT.chars)[1]


def _reply(found: dict[str, Any]) -> str:
    fence = Fence()
    return fence.reply(fence.around(json.dumps(found, ensure_ascii=False)), _FOR_MORE if "omitted" in found else None)


KAGI_ENRICHED_SEARCH = Tool(
    name="kagi_enriched_search",
    title="Search Kagi, with its answers and infoboxes",
    description=(
        "Search Kagi, billed to the user's account. Returns JSON by category, empty ones left out: web_results, "
        "direct_answers, infobox, adjacent_questions, related_searches, news, videos, images and more."
    ),
    parameters=(
        Parameter("query", "string", required=True),
        Parameter("workflow", "string", "What to look for. Default search.", choices=WORKFLOWS),
        Parameter("limit", "integer", "Items per category. Default 10.", low=1, high=100, clamped=True),
        Parameter("include_enrichment", "boolean", "false keeps only the main results."),
    ),
    answer=_answer,
    needs_variable="KAGI_API_KEY",
)
