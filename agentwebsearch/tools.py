"""The agent tools as plain functions, for agent frameworks. Each returns the text that the model should read.

They have the parameters, limits and replies of the MCP server's tools, and never raise: a wrong call returns a line
that begins with `Error:`. They block, are thread-safe, and share the client of `agentwebsearch.search`.
"""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Literal, ParamSpec, get_type_hints

from agentwebsearch.core.annotations import ShownAs
from agentwebsearch.core.deadline import Cancellation
from agentwebsearch.interfaces.tools import KAGI_ENRICHED_SEARCH, READ, RESEARCH, SEARCH, Host, Tool
from agentwebsearch.interfaces.tools.parameters import Parameter
from agentwebsearch.models import Backend, Category, Extractor, Format, Freshness, SafeSearch

if TYPE_CHECKING:
    from agentwebsearch.client import Client

__all__ = ["kagi_enriched_search", "web_read", "web_research", "web_search"]

_P = ParamSpec("_P")
_HOST = Host(max_seconds=120.0)


def _client() -> "Client":
    from agentwebsearch.shared_client import shared_client

    return shared_client()


def _reply(tool: Tool, sent: Mapping[str, object]) -> str:
    return tool.call(sent, _HOST, _client, Cancellation()).text


def _described_as(tool: Tool) -> Callable[[Callable[_P, str]], Callable[_P, str]]:
    """Gives a function the tool's descriptions as its docstring, and the tool's schemas in its annotations."""

    def describe(function: Callable[_P, str]) -> Callable[_P, str]:
        signature, hints = inspect.signature(function), get_type_hints(function)
        function.__doc__ = _docstring(tool)
        for parameter in tool.parameters:
            function.__annotations__[parameter.name] = Annotated[hints[parameter.name], ShownAs(_schema(parameter))]

        @functools.wraps(function)
        def answering_any_call(*args: _P.args, **kwargs: _P.kwargs) -> str:
            try:
                signature.bind(*args, **kwargs)
            except TypeError:
                # A model's missing, unknown or aliased argument. Too many positional ones are the programmer's.
                return _reply(tool, signature.bind_partial(*args).arguments | kwargs)
            return function(*args, **kwargs)

        return answering_any_call

    return describe


def _docstring(tool: Tool) -> str:
    """In Google's style, which frameworks parse."""
    lines = [f"    {parameter.name}: {parameter.description}" for parameter in tool.parameters if parameter.description]
    return "\n".join([tool.description, "", "Args:", *lines])


def _schema(parameter: Parameter) -> dict[str, object]:
    """A strict schema makes every parameter required, so the model needs null to ask for a default."""
    schema = {key: value for key, value in parameter.schema.items() if key != "description"}
    return schema if parameter.required else {"anyOf": [schema, {"type": "null"}]}


@_described_as(SEARCH)
def web_search(
    query: str,
    *,
    limit: int | None = None,
    offset: int | None = None,
    exclude_urls: list[str] | None = None,
    read: int | None = None,
    max_chars: int | None = None,
    site: str | None = None,
    include_domains: list[str] | None = None,
    exclude_domains: list[str] | None = None,
    freshness: Freshness | None = None,
    category: Category | None = None,
    language: str | None = None,
    region: str | None = None,
    safe_search: SafeSearch | None = None,
    engines: list[str] | None = None,
    backend: Backend | None = None,
    timeout: int | None = None,
) -> str:
    """Search the web, or one site, and optionally read the top results."""
    return _reply(SEARCH, locals())


@_described_as(READ)
def web_read(
    urls: list[str],
    *,
    query: str | None = None,
    start: int | None = None,
    max_chars: int | None = None,
    format: Format | None = None,
    links: bool | None = None,
    extractor: Extractor | None = None,
    backend: Backend | None = None,
    via: str | None = None,
    timeout: int | None = None,
) -> str:
    """Read up to ten pages or documents, in parts or only the passages that bear on a query."""
    return _reply(READ, locals())


@_described_as(RESEARCH)
def web_research(
    question: str,
    *,
    angles: list[str] | None = None,
    max_chars: int | None = None,
    worker: Literal["web", "gemini", "agy"] | None = None,
    verify: bool | None = None,
) -> str:
    """Research a question with several parts, and quote what answers each."""
    return _reply(RESEARCH, locals())


@_described_as(KAGI_ENRICHED_SEARCH)
def kagi_enriched_search(
    query: str,
    *,
    workflow: Literal["search", "images", "videos", "news", "podcasts"] | None = None,
    limit: int | None = None,
    include_enrichment: bool | None = None,
) -> str:
    """Search Kagi, with its answers and infoboxes. Needs `KAGI_API_KEY`, and Kagi bills it."""
    return _reply(KAGI_ENRICHED_SEARCH, locals())
