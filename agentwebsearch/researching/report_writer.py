"""A report as Markdown. Whatever a page or a model wrote stays text."""

import bisect
from collections.abc import Iterator, Sequence

from agentwebsearch.core import arguments
from agentwebsearch.core.text import counted, one_line
from agentwebsearch.researching.citations import BRIEF_CHARS, Citations, as_text, document, listed
from agentwebsearch.researching.quote_writer import QuoteWriter
from agentwebsearch.researching.schema import EvidenceItem, Finding, ReportFields, WorkerResult

_EVIDENCE_SHOWN = 3
_BRIEF_LIMITATIONS = 8
_CUT = "\n\n[Cut to fit.]"


def render(report: ReportFields, max_chars: int | None) -> str:
    room = arguments.whole_number("max_chars", max_chars, None, low=1)
    # A report stored by version 0.1.0 did not judge whether its parts were answered.
    is_judged = all(item.is_answer is not None for result in report.worker_results for item in result.evidence)
    is_quoted = report.worker == "web" and report.synthesis_method != "semantic" and report.worker_results and is_judged
    text = QuoteWriter(report).text(room) if is_quoted else _findings_text(report, room)
    if room is None or len(text) <= room:
        return text
    whole_lines = text[: max(0, room - len(_CUT))].rpartition("\n")[0].rstrip()
    return whole_lines + _CUT if whole_lines else text[:room]


def _findings_text(report: ReportFields, room: int | None) -> str:
    text = _ReportWriter(report, report.findings, is_brief=False).text()
    if room is None or len(text) <= room:
        return text
    ranked = _by_importance(report)

    def brief(count: int) -> str:
        return _ReportWriter(report, ranked[:count], is_brief=True).text()

    return brief(bisect.bisect_right(range(1, len(ranked) + 1), room, key=lambda count: len(brief(count))))


def _by_importance(report: ReportFields) -> list[Finding]:
    """Each dispute with all its sides; then each angle's best finding, each angle's second, and so on."""
    by_text = {finding.finding: finding for finding in report.findings}
    disputed = [by_text[text] for dispute in _disputes(report.findings) for text in dispute]
    settled = [finding for finding in report.findings if not finding.contradicts]
    angles = [finding.supporting_angles[:1] for finding in settled]
    return disputed + [settled[at] for at in sorted(range(len(settled)), key=lambda at: angles[:at].count(angles[at]))]


def _disputes(findings: Sequence[Finding]) -> list[list[str]]:
    """The findings that are linked by contradictions, in groups."""
    opponents = {finding.finding: finding.contradicts for finding in findings if finding.contradicts}
    disputes: list[list[str]] = []
    for text in opponents:
        if not any(text in dispute for dispute in disputes):
            disputes.append(dispute := [text])
            for member in dispute:
                dispute += [other for other in opponents[member] if other in opponents and other not in dispute]
    return disputes


class _ReportWriter:
    """Writes once what a model found."""

    def __init__(self, report: ReportFields, shown: Sequence[Finding], *, is_brief: bool) -> None:
        self._report = report
        self._shown = {finding.finding: finding for finding in report.findings if finding in shown}
        self._is_brief = is_brief
        self._levels_differ = len({finding.confidence for finding in report.findings}) > 1
        self._citations = Citations()

    def text(self) -> str:
        report = self._report
        summary = one_line(report.summary, 3 * BRIEF_CHARS if self._is_brief else None)
        sections = {
            "Summary, written by a model" if report.synthesis_method == "semantic" else "Summary": [as_text(summary)],
            "Contradictions": list(self._contradictions()),
            "Findings": [line for one in self._shown.values() if not one.contradicts for line in self._finding(one)],
            "Angles": [] if self._is_brief else [line for one in report.worker_results for line in self._angle(one)],
            "Limitations": listed(report.limitations, _BRIEF_LIMITATIONS if self._is_brief else None),
            "Sources": list(self._citations.lines()),
        }
        return document(report.question, self._counts(), list(sections.items()))

    def _counts(self) -> list[str]:
        report, counts = self._report, self._report.report_summary
        succeeded = sum(result.status == "succeeded" for result in report.worker_results)
        levels = ", ".join(f"{number} {level}" for level, number in counts.confidence_counts.items() if number)
        left_out = len(report.findings) - len(self._shown)
        return [
            f"Status: {report.status}",
            f"{report.worker} worker",
            f"{succeeded} of {counted(len(report.worker_results), 'angle')}",
            counted(len(report.findings), "finding") + (f" (confidence: {levels})" if self._levels_differ else ""),
            counted(counts.contradiction_count, "contradiction") if counts.contradiction_count else "",
            f"{counted(left_out, 'finding')} left out to fit" if left_out else "",
        ]

    def _contradictions(self) -> Iterator[str]:
        for dispute in _disputes(self._report.findings):
            # One side alone would read as settled.
            if sum(text in self._shown for text in dispute) > 1:
                yield "\nThese disagree:\n"
                for text in filter(self._shown.__contains__, dispute):
                    yield from self._finding(self._shown[text])

    def _finding(self, finding: Finding) -> Iterator[str]:
        facts = [counted(finding.source_count, "source") if finding.source_count else "no source"]
        if finding.is_verbatim:
            quoted = [item for item in finding.evidence if item.quote == finding.finding]
            others = [item for item in finding.evidence if item not in quoted]
            marks = "".join(dict.fromkeys(self._citations.cite(item) for item in quoted[:_EVIDENCE_SHOWN]))
            notes = facts if len(finding.evidence) > 1 else []
            notes += ["related only"] if all(item.is_answer is False for item in quoted) else []
            notes += [f"under “{as_text(quoted[0].section)}”"] if quoted[0].section else []
            yield f"- “{as_text(finding.finding)}” {marks}" + (f" — {', '.join(notes)}" if notes else "")
        else:
            others = finding.evidence
            facts += [f"{finding.confidence} confidence"] if self._levels_differ else []
            facts.append(f"from {as_text(', '.join(finding.supporting_angles))}")
            yield f"- {as_text(self._fitted(finding.finding))} — {', '.join(facts)}"
        for item in others[: 1 if self._is_brief else _EVIDENCE_SHOWN]:
            yield f"  - {self._evidence(item)}"

    def _evidence(self, item: EvidenceItem) -> str:
        said = f"“{as_text(self._fitted(item.quote))}”" if item.quote else as_text(self._fitted(item.claim))
        state = {
            "verified": "verified",
            "not_found": "**not found on the page**",
            "unreadable": f"page unreadable: {item.page_status}",
            "unchecked": "unchecked",
            None: "no quote" if item.page_status in (None, "ok") else f"no quote; page: {item.page_status}",
        }[item.quote_status]
        return f"{said} {self._citations.cite(item)} — {state}"

    def _angle(self, result: WorkerResult) -> Iterator[str]:
        facts: list[str] = [result.status]
        if result.usage and result.usage.total_tokens is not None:
            facts.append(counted(result.usage.total_tokens, "token"))
        yield f"- {as_text(result.angle.name)}: {', '.join(facts)}."
        used = {(item.url, item.quote or item.claim) for one in self._report.findings for item in one.evidence}
        spare = [item for item in result.evidence if (item.url, item.quote or item.claim) not in used]
        for item in spare[:_EVIDENCE_SHOWN]:
            yield f"  - Backs no finding: {self._evidence(item)}"

    def _fitted(self, text: str) -> str:
        return one_line(text, BRIEF_CHARS if self._is_brief else None)
