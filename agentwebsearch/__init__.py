"""Web search and page reading for AI agents."""

import importlib
from typing import TYPE_CHECKING

from agentwebsearch.core.deadline import Cancellation
from agentwebsearch.errors import AgentWebSearchError, SettingsError, UsageError
from agentwebsearch.models import EngineReport, OutlineEntry, Page, ReadResponse, SearchResponse, SearchResult
from agentwebsearch.version import __version__

if TYPE_CHECKING:
    from agentwebsearch.client import Client
    from agentwebsearch.extracting.extract import extract
    from agentwebsearch.researching.models import (
        Report,
        ResearchAngle,
        ResearchRequest,
        ResearchResult,
        WorkerInput,
        WorkerOutput,
        WorkerResult,
    )
    from agentwebsearch.researching.orchestrator import ResearchOrchestrator, SemanticSynthesizer
    from agentwebsearch.researching.workers.gemini_cli import GeminiRunner, GeminiSemanticSynthesizer
    from agentwebsearch.settings import Settings
    from agentwebsearch.shared_client import kagi_enriched_search, read, research, search

__all__ = [
    "AgentWebSearchError",
    "Cancellation",
    "Client",
    "EngineReport",
    "GeminiRunner",
    "GeminiSemanticSynthesizer",
    "OutlineEntry",
    "Page",
    "ReadResponse",
    "Report",
    "ResearchAngle",
    "ResearchOrchestrator",
    "ResearchRequest",
    "ResearchResult",
    "SearchResponse",
    "SearchResult",
    "SemanticSynthesizer",
    "Settings",
    "SettingsError",
    "UsageError",
    "WorkerInput",
    "WorkerOutput",
    "WorkerResult",
    "__version__",
    "extract",
    "kagi_enriched_search",
    "read",
    "research",
    "search",
]

# Imported on first use, so that importing the package costs next to nothing.
_LAZY = {
    "Client": "client",
    "Settings": "settings",
    "extract": "extracting.extract",
    "kagi_enriched_search": "shared_client",
    "read": "shared_client",
    "research": "shared_client",
    "search": "shared_client",
    **dict.fromkeys(("GeminiRunner", "GeminiSemanticSynthesizer"), "researching.workers.gemini_cli"),
    **dict.fromkeys(("ResearchOrchestrator", "SemanticSynthesizer"), "researching.orchestrator"),
    **dict.fromkeys(("Report", "ResearchAngle", "ResearchRequest", "ResearchResult"), "researching.models"),
    **dict.fromkeys(("WorkerInput", "WorkerOutput", "WorkerResult"), "researching.models"),
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)
