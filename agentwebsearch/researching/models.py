"""The public types of research: all of `schema`, and the report that can write itself."""

from agentwebsearch.researching.report_writer import render
from agentwebsearch.researching.schema import *  # noqa: F403
from agentwebsearch.researching.schema import ReportFields


class Report(ReportFields):
    """The outcome of a run: `complete` when every angle succeeded, `failed` when none has anything to report."""

    def to_markdown(self, max_chars: int | None = None) -> str:
        """Within `max_chars`, lesser findings give way first; contradictions, limitations and cited sources stay."""
        return render(self, max_chars)


ResearchResult = Report
"""The name that hermes-gemini-web-research gave it."""
