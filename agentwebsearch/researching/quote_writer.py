"""The `web` worker's report as Markdown: under each part its quotes, best first, or that it is unanswered."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from agentwebsearch.core.markdown import fenced
from agentwebsearch.core.text import counted
from agentwebsearch.researching.citations import (
    BRIEF_CHARS,
    Citations,
    as_text,
    confirms,
    document,
    listed,
    unanswered_note,
)
from agentwebsearch.researching.schema import EvidenceItem, ReportFields, WorkerResult

_BRIEF_LIMITATIONS = 3


@dataclass(frozen=True, eq=False)
class _Entry:
    item: EvidenceItem
    confirmations: list[EvidenceItem]
    opponents: list[str]


class QuoteWriter:
    def __init__(self, report: ReportFields) -> None:
        self._report = report
        # Answers lead.
        self._results = sorted(report.worker_results, key=lambda result: result.status != "succeeded")
        self._entries = [list(self._entries_of(result)) for result in self._results]

    def _entries_of(self, result: WorkerResult) -> Iterator[_Entry]:
        opponents = {finding.finding: finding.contradicts for finding in self._report.findings}
        for text in result.output.key_findings if result.output else []:
            if item := next((item for item in result.evidence if item.quote == text), None):
                yield _Entry(item, [one for one in result.evidence if confirms(one, item)], opponents.get(text, []))

    def text(self, room: int | None) -> str:
        """Each part's best sentence gets room first, then its whole quote, then each part's second quote, and so on."""
        in_turn = list(filter(None, itertools.chain(*itertools.zip_longest(*self._entries))))
        text = self._written(dict.fromkeys(in_turn, True), is_brief=False)
        if room is None or len(text) <= room:
            return text
        first = [own[0] for own in self._entries if own]
        first += [entry for entry in in_turn if entry.opponents and entry not in first]
        shown: dict[_Entry, bool] = {}
        text = self._written(shown, is_brief=True)
        for entry, is_whole in [*((entry, False) for entry in first), *((entry, True) for entry in (*first, *in_turn))]:
            may_fit = entry in shown or len(text) + len(entry.item.claim) < room
            if may_fit and len(longer := self._written(shown | {entry: is_whole}, is_brief=True)) <= room:
                shown[entry], text = is_whole, longer
        return text

    def _written(self, shown: Mapping[_Entry, bool], *, is_brief: bool) -> str:
        """`shown` tells of each quote whether it is shown whole, or by its best sentence."""
        report, citations = self._report, Citations()
        sections: list[tuple[str, list[str]]] = []
        seen: dict[tuple[str | None, str | None], bool] = {}
        for result, entries in zip(self._results, self._entries, strict=True):
            reason = as_text(result.error or "", BRIEF_CHARS)
            lines = [] if result.status == "succeeded" else [f"**Unanswered.** {reason}"]
            for entry in filter(shown.__contains__, entries):
                key = entry.item.url, entry.item.quote
                if not seen.get(key):
                    lines.append(_quoted(entry, citations, is_whole=shown[entry]))
                elif entry is entries[0]:
                    lines.append(f"{_quoted(entry, citations, is_whole=False)} (whole above)")
                seen[key] = seen.get(key) or shown[entry]
            angle = result.angle
            title = angle.description if angle.description.startswith(angle.name.rstrip("…")) else angle.name
            is_only = len(self._results) == 1 and title == report.question
            body = "\n\n".join(lines) or "Its quotes are left out to fit."
            sections.append(("" if is_only else as_text(title, BRIEF_CHARS), [body]))
        said = set(map(unanswered_note, self._results))
        notes = [note for note in report.limitations if note not in said]
        sections += [("Limitations", listed(notes, _BRIEF_LIMITATIONS if is_brief else None))]
        answered = sum(result.status == "succeeded" for result in self._results)
        disputes, left_out = report.report_summary.contradiction_count, sum(map(len, self._entries)) - len(shown)
        facts = [
            f"Status: {report.status}",
            f"{answered} of {counted(len(self._results), 'part')} answered, judged by matching words",
            counted(disputes, "contradiction") if disputes else "",
            f"{counted(left_out, 'quote')} left out to fit" if left_out else "",
        ]
        return document(report.question, facts, [*sections, ("Sources", list(citations.lines()))])


def _quoted(entry: _Entry, citations: Citations, *, is_whole: bool) -> str:
    item = entry.item
    marks = "".join(dict.fromkeys(map(citations.cite, (item, *entry.confirmations))))
    is_cut = not is_whole and item.claim != item.quote
    opening = (item.quote_lines or "").partition("\n")[0] if is_cut else ""
    notes = [
        "Related only" if item.is_answer is False else "",
        "**Another source says otherwise**" if entry.opponents else "",
        f"under “{as_text(item.section)}”" if item.section else "",
        f"from “{as_text(opening, 80)}”" if opening and not item.section and opening not in item.claim else "",
        "shortened" if is_cut else "",
    ]
    label = f"{marks} {', '.join(filter(None, notes))}".strip()
    if is_whole and item.quote_lines:
        return f"{label}\n{fenced(item.quote_lines, '')}"
    return f"{label} “{as_text(item.claim, BRIEF_CHARS) if is_cut else as_text(item.quote or '')}”"
