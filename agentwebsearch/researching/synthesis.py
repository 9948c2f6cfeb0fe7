"""Letting a model rewrite a report, without letting it add a source, a quote or a figure, or hide a dispute."""

import logging
import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.secrets import redacted_line
from agentwebsearch.core.text import one_line
from agentwebsearch.core.url_identity import page_key
from agentwebsearch.errors import Failure
from agentwebsearch.researching import confidence
from agentwebsearch.researching.comparing import compare, parse
from agentwebsearch.researching.models import Finding, Report
from agentwebsearch.researching.quoting import SearchableText

_log = logging.getLogger(__name__)

MAX_SUMMARY_CHARS = 4000

_ADDRESS = re.compile(r"(?:https?://|www\.)[^\s<>\"“”]+", re.IGNORECASE)
_QUOTED = re.compile(r'"([^"]+)"|[“„]([^“”„]+)[”“]|«([^«»]+)»|「([^「」]+)」')
_CITATION_MARK = re.compile(r" ?\[\d{1,3}(?:, ?\d{1,3})*\]")
# Anything shorter between quotation marks is a term, not a quotation.
_SHORTEST_QUOTATION = 20


class Synthesizer(Protocol):
    def rewrite(self, report: Report, seconds: float, deadline: Deadline) -> Report:
        """Blocks. Only the summary and the findings of what it returns are used. Raises `Failure`."""


def synthesized(report: Report, synthesizer: Synthesizer, seconds: float, deadline: Deadline) -> Report:
    """The rewritten report; or, whatever goes wrong, the given one with the reason."""
    try:
        deadline.check("starting the synthesis")
        return _within_evidence(report, synthesizer.rewrite(report.model_copy(deep=True), seconds, deadline))
    except Failure as failure:
        reason = failure.detail
    except Exception as error:
        _log.debug("A synthesizer failed unexpectedly", exc_info=True)
        reason = f"The synthesizer failed with {type(error).__name__} ({redacted_line(str(error))})."
    note = f"There is no synthesis, so this is the deterministic report. {reason}"
    return report.model_copy(update={"synthesis_error": reason, "limitations": [*report.limitations, note]})


def _within_evidence(report: Report, draft: Report) -> Report:
    # The report numbers its own sources; a model's numbers would point at the wrong ones.
    summary = one_line(_CITATION_MARK.sub("", draft.summary), MAX_SUMMARY_CHARS)
    if not summary:
        raise Failure("unrecognized", "The synthesis has no summary.")
    _reject_unsupported(report, [summary, *(finding.finding for finding in draft.findings)])

    angles = [result.angle.name for result in report.worker_results if result.status == "succeeded"]
    findings = {finding.finding: finding for finding in report.findings}
    for drafted in draft.findings:
        basis = [finding for finding in report.findings if _is_basis(finding, drafted)]
        if _may_replace(drafted.finding, basis) and all(finding.finding in findings for finding in basis):
            for finding in basis:
                del findings[finding.finding]
            supporting = [angle for angle in angles if any(angle in finding.supporting_angles for finding in basis)]
            evidence = [item for finding in basis for item in finding.evidence]
            merged = confidence.scored(drafted.finding, supporting, evidence, [], len(angles))
            findings.setdefault(merged.finding, merged)
    ordered = confidence.in_order(findings.values())
    changes = {"summary": summary, "findings": ordered, "report_summary": confidence.summarised(ordered)}
    return report.model_copy(update={**changes, "synthesis_method": "semantic"})


def _reject_unsupported(report: Report, texts: Sequence[str]) -> None:
    evidence = [item for finding in report.findings for item in finding.evidence if not confidence.is_discredited(item)]
    said = "\n".join([report.question, *(one.finding for one in report.findings), *(i.quote or "" for i in evidence)])
    known = {page_key(url) for url in (*_addresses(said), *(item.url for item in evidence if item.url))}
    searchable = SearchableText(said)
    for text in texts:
        if any(page_key(url) not in known for url in _addresses(text)):
            raise Failure("unrecognized", "The synthesis cited a source that no worker had found.")
        quotations = ["".join(groups) for groups in _QUOTED.findall(text)]
        if any(len(quoted) >= _SHORTEST_QUOTATION and not searchable.has(quoted) for quoted in quotations):
            raise Failure("unrecognized", "The synthesis gave a quote that no worker had found.")


def _addresses(text: str) -> Iterator[str]:
    return (url.rstrip(".,;:!?)]") for url in _ADDRESS.findall(text))


def _is_basis(finding: Finding, drafted: Finding) -> bool:
    """Whether the draft rewrites this finding, which it shows by citing the same evidence."""
    own, cited = ({(item.claim, item.url, item.quote) for item in one.evidence} for one in (finding, drafted))
    return bool(own & cited)


def _may_replace(text: str, basis: Sequence[Finding]) -> bool:
    """Disputed findings stay as they are, and a rewording keeps to the figures and the sense of what it replaces."""
    statement, originals = parse(text), [parse(finding.finding) for finding in basis]
    figures = {figure for original in originals for figure in (*original.figures, *original.labels)}
    return (
        bool(basis)
        and not any(finding.contradicts for finding in basis)
        and figures.issuperset((*statement.figures, *statement.labels))
        and all(compare(text, finding.finding) != "conflict" for finding in basis)
    )
