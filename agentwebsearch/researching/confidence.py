"""How far a finding can be trusted, from its evidence alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import get_args

from agentwebsearch.core.text import terms
from agentwebsearch.core.url_identity import page_key
from agentwebsearch.core.urls import site_of
from agentwebsearch.researching.models import EvidenceItem, Finding, Level, QuoteStatus, ReportSummary

_TRUST: dict[QuoteStatus | None, float] = {
    "verified": 1.0,
    "unchecked": 0.7,
    None: 0.7,
    "unreadable": 0.5,
    "not_found": 0.0,
}
# Two authors may well arrive at the same short sentence, but not at the same long one.
_TERMS_OF_A_COPY = 15


def evidence_score(item: EvidenceItem) -> float:
    if is_discredited(item):
        return 0.0
    bonuses = ((0.15, item.url), (0.10, item.quote), (0.05, item.source_title), (0.05, item.published_date))
    score = min(1.0, item.confidence + sum(bonus for bonus, present in bonuses if present))
    return round(score * _TRUST[item.quote_status], 3)


def is_discredited(item: EvidenceItem) -> bool:
    """The page lacks the quote, or does not exist."""
    return item.quote_status == "not_found" or item.page_status == "not_found"


def count_sources(evidence: Iterable[EvidenceItem]) -> int:
    """Pages count as one when they share a registrable domain, their text, or a long quote."""
    sources: list[set[object]] = []
    for item in evidence:
        if item.url and not is_discredited(item):
            marks: set[object] = {site_of(item.url), site_of(item.copy_of or item.url)}
            if len(quoted := tuple(terms(item.quote or ""))) >= _TERMS_OF_A_COPY:
                marks.add(quoted)
            joined = marks.union(*(source for source in sources if source & marks))
            sources = [*(source for source in sources if not source & marks), joined]
    return len(sources)


def scored(
    text: str, angles: Sequence[str], evidence: Iterable[EvidenceItem], contradicts: Sequence[str], angle_count: int
) -> Finding:
    """A finding that `angles`, of `angle_count` successful ones, arrived at."""
    items = _distinct(evidence)
    scores = [evidence_score(item) for item in items]
    sources = count_sources(items)
    mean = sum(scores) / len(scores) if scores else 0.0
    consensus = round(0.45 * len(angles) / max(1, angle_count) + 0.35 * min(sources / 3, 1) + 0.20 * mean, 3)
    return Finding(
        finding=text,
        supporting_angles=list(angles),
        evidence=items,
        source_count=sources,
        source_diversity=round(sources / len(items), 3) if items else 0.0,
        consensus_score=consensus,
        confidence=_confidence(consensus, items, sources, is_disputed=bool(contradicts)),
        severity=_severity(consensus, is_disputed=bool(contradicts)),
        best_evidence=items[0] if items else None,
        best_evidence_score=scores[0] if scores else 0.0,
        contradicts=list(contradicts),
    )


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        findings,
        key=lambda one: (-len(one.supporting_angles), -one.consensus_score, -one.best_evidence_score, one.finding),
    )


def summarised(findings: Sequence[Finding]) -> ReportSummary:
    confidences, severities = Counter(one.confidence for one in findings), Counter(one.severity for one in findings)
    return ReportSummary(
        finding_count=len(findings),
        confidence_counts={level: confidences[level] for level in get_args(Level)},
        severity_counts={level: severities[level] for level in get_args(Level)},
        contradiction_count=len({frozenset((one.finding, other)) for one in findings for other in one.contradicts}),
    )


def _distinct(evidence: Iterable[EvidenceItem]) -> list[EvidenceItem]:
    """Best first, and once each, however many angles brought it."""
    best: dict[object, EvidenceItem] = {}
    for item in sorted(evidence, key=lambda item: (-evidence_score(item), bool(item.copy_of), item.model_dump_json())):
        source = page_key(item.url) if item.url else item.source_title
        best.setdefault((source, *terms(item.quote or item.claim)), item)
    return list(best.values())


def _confidence(consensus: float, items: Sequence[EvidenceItem], sources: int, *, is_disputed: bool) -> Level:
    """Angles share one model or one search, so their agreement alone proves little: checked sources decide."""
    if items and all(item.is_answer is False for item in items):
        return "low"
    verified = count_sources(item for item in items if item.quote_status == "verified")
    is_clean = not is_disputed and not any(map(is_discredited, items))
    if is_clean and verified >= (2 if consensus >= 0.8 else 3):
        return "high"
    return "medium" if (sources and consensus >= 0.55) or (verified and is_clean) else "low"


def _severity(consensus: float, *, is_disputed: bool) -> Level:
    if is_disputed and consensus >= 0.65:
        return "high"
    return "medium" if is_disputed or consensus >= 0.75 else "low"
