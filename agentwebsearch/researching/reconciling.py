"""Combines the workers' results into one report. No I/O, and nothing depends on who finished first."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from agentwebsearch.core.text import counted
from agentwebsearch.researching import confidence
from agentwebsearch.researching.language.comparing import compare, disagrees, support
from agentwebsearch.researching.language.statement import Statement
from agentwebsearch.researching.language.topic import Topic
from agentwebsearch.researching.models import EvidenceItem, Finding, Report, WorkerOutput, WorkerResult

_Parser = Callable[[str], Statement]


@dataclass(frozen=True)
class _Claim:
    """One finding of one angle."""

    statement: Statement
    angle: str
    evidence: list[EvidenceItem]


@dataclass(eq=False)
class _Group:
    """Claims that say the same. The first has the longest wording."""

    claims: list[_Claim]
    opponents: list["_Group"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.claims[0].statement.text

    @property
    def evidence(self) -> list[EvidenceItem]:
        return [item for claim in self.claims for item in claim.evidence]

    @property
    def quoted_pages(self) -> set[str | None]:
        """Where its very words were seen."""
        return {item.url for item in self.evidence if item.quote == self.text and item.quote_status == "verified"}


def reconcile(question: str, results: Sequence[WorkerResult], worker: str = "custom") -> Report:
    """`results` are in the order of the angles."""
    outputs = {result.angle.name: result.output for result in results if result.status == "succeeded" and result.output}
    parse: _Parser = functools.cache(Statement)
    groups = _grouped([claim for angle, output in outputs.items() for claim in _claims(angle, output, parse)])
    topic = Topic(question)
    for first, second in itertools.combinations(groups, 2):
        if _contradict(first, second, topic):
            first.opponents.append(second)
            second.opponents.append(first)
    findings = confidence.in_order(
        confidence.scored(
            group.text,
            [angle for angle in outputs if any(claim.angle == angle for claim in group.claims)],
            group.evidence,
            sorted(opponent.text for opponent in group.opponents),
            len(outputs),
        )
        for group in groups
    )
    return Report(
        question=question,
        status="failed" if not outputs else "complete" if len(outputs) == len(results) else "partial",
        summary=_summary(outputs, findings, worker),
        findings=findings,
        report_summary=confidence.summarised(findings),
        worker_results=list(results),
        limitations=_limitations(results),
        worker=worker,
    )


def _claims(angle: str, output: WorkerOutput, parse: _Parser) -> list[_Claim]:
    """Each piece of evidence goes to the finding that it fits best, or to none."""
    claims = [_Claim(parse(text), angle, []) for text in dict.fromkeys(output.key_findings or [output.answer])]
    for item in output.evidence:
        fits = [_fit(item, claim.statement, parse) for claim in claims]
        for claim, fit in zip(claims, fits, strict=True):
            if fit and fit == max(fits):
                claim.evidence.append(item)
    return claims


def _fit(item: EvidenceItem, finding: Statement, parse: _Parser) -> float:
    fit = support(parse(item.claim), finding)
    if not item.quote:
        return fit
    quote = parse(item.quote)
    # A true quote does not back a claim that misreports it.
    if compare(quote, finding) != "same" and quote.word_set & finding.word_set and disagrees(quote, finding):
        return 0.0
    return max(fit, support(quote, finding))


def _grouped(claims: Sequence[_Claim]) -> list[_Group]:
    groups: list[_Group] = []
    for claim in sorted(claims, key=lambda claim: (-len(claim.statement.text), claim.statement.text, claim.angle)):
        # With every member, or "about 100" would join "100" to a wording that differs from it.
        alike = (g for g in groups if all(compare(claim.statement, other.statement) == "same" for other in g.claims))
        if group := next(alike, None):
            group.claims.append(claim)
        else:
            groups.append(_Group([claim]))
    return groups


def _contradict(first: _Group, second: _Group, topic: Topic) -> bool:
    wordings = ({claim.statement for claim in group.claims} for group in (first, second))
    clashes = [pair for pair in itertools.product(*wordings) if compare(*pair) == "conflict"]
    if not clashes or not (first.quoted_pages and second.quoted_pages):
        return bool(clashes)
    # Out of their pages, sentences lose what they were about. A page that says both is telling two things apart.
    is_one_page = first.quoted_pages & second.quoted_pages
    return not is_one_page and any(all(map(topic.is_self_contained, pair)) for pair in clashes)


def _summary(outputs: dict[str, WorkerOutput], findings: Sequence[Finding], worker: str) -> str:
    if not outputs:
        return "No angle succeeded, so there are no findings; the limitations say why."
    if worker != "web":
        return " ".join(dict.fromkeys(output.answer for output in outputs.values()))
    evidence = [item for finding in findings for item in finding.evidence]
    pages, sources = len({item.url for item in evidence}), confidence.count_sources(evidence)
    return (
        f"{counted(len(findings), 'passage')} quoted word for word from {counted(pages, 'page')} "
        f"({counted(sources, 'independent source')}). No model chose or judged them: they are what the pages say."
    )


def _limitations(results: Sequence[WorkerResult]) -> list[str]:
    """Failed angles, then unconfirmed quotes and unread pages, then the workers' open questions."""
    failed: dict[str, list[str]] = {}
    for result in results:
        if result.status != "succeeded":
            failed.setdefault(f"({result.status}): {result.error or 'No reason was given.'}", []).append(
                result.angle.name
            )
    evidence = dict.fromkeys(item for result in results for item in result.evidence)
    notes = [
        *(f"{', '.join(angles)} {reason}" for reason, angles in failed.items()),
        *(note for item in evidence if (note := _doubt(item))),
        *(note for result in results for note in result.limitations),
        *(f"Open question: {line}" for result in results if result.output for line in result.output.open_questions),
    ]
    if unchecked := len({(item.url, item.quote) for item in evidence if item.quote_status == "unchecked" and item.url}):
        notes.append(f"{counted(unchecked, 'quote')} not checked against the cited pages; the option verify does that.")
    return list(dict.fromkeys(notes))


def _doubt(item: EvidenceItem) -> str | None:
    if item.quote_status == "not_found":
        return f"A quote is not on the page that it cites, and counts for nothing: {item.url}"
    if item.page_status not in (None, "ok") and item.quote_status != "verified":
        return f"A cited page could not be checked ({item.page_status}): {item.url}"
    return None
