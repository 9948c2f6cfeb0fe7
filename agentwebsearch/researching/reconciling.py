"""Combines the workers' results into one report. No I/O, and nothing depends on who finished first."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from agentwebsearch.core.text import counted
from agentwebsearch.researching import confidence
from agentwebsearch.researching.citations import confirms, unanswered_note
from agentwebsearch.researching.comparing import compare, misreports, parse, support
from agentwebsearch.researching.models import EvidenceItem, Report, WorkerOutput, WorkerResult

# "The default is 5" may be about anything.
_LEAST_WORDS_IN_DISPUTE = 3
_QUOTED = "{} of {} answered. The findings are quoted word for word, and were chosen by matching words, not by a model."


@dataclass(frozen=True)
class _Claim:
    """One finding of one angle."""

    text: str
    angle: str
    evidence: list[EvidenceItem]


@dataclass(eq=False)
class _Group:
    """Claims that say the same. The first has the longest wording."""

    claims: list[_Claim]
    opponents: list["_Group"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.claims[0].text

    @property
    def evidence(self) -> list[EvidenceItem]:
        return [item for claim in self.claims for item in claim.evidence]


def reconcile(question: str, results: Sequence[WorkerResult], worker: str = "custom") -> Report:
    """`results` are in the order of the angles."""
    is_web = worker == "web"
    succeeded = sum(result.status == "succeeded" for result in results)
    # The web worker also has an output for a part that it could not answer: the closest passages.
    outputs = {one.angle.name: one.output for one in results if one.output and (is_web or one.status == "succeeded")}
    claims = [claim for angle, output in outputs.items() for claim in (_quotes if is_web else _claims)(angle, output)]
    groups = _grouped(claims, is_exact=is_web)
    for first, second in itertools.combinations(groups, 2):
        if (_quotes_contradict if is_web else _contradict)(first, second):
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
        status="failed" if not outputs else "complete" if succeeded == len(results) else "partial",
        summary=_QUOTED.format(succeeded, counted(len(results), "part")) if is_web and outputs else _summary(outputs),
        findings=findings,
        report_summary=confidence.summarised(findings),
        worker_results=list(results),
        limitations=_limitations(results, is_web=is_web),
        worker=worker,
    )


def _claims(angle: str, output: WorkerOutput) -> list[_Claim]:
    """Each piece of a model's evidence goes to the finding that it fits best, or to none."""
    claims = [_Claim(text, angle, []) for text in dict.fromkeys(output.key_findings or [output.answer])]
    for item in output.evidence:
        fits = [_fit(item, claim.text) for claim in claims]
        for claim, fit in zip(claims, fits, strict=True):
            if fit and fit == max(fits):
                claim.evidence.append(item)
    return claims


def _fit(item: EvidenceItem, finding: str) -> float:
    if not item.quote:
        return support(item.claim, finding)
    # A true quote does not back a claim that misreports it.
    return 0.0 if misreports(item.quote, finding) else max(support(item.claim, finding), support(item.quote, finding))


def _quotes(angle: str, output: WorkerOutput) -> list[_Claim]:
    """Each of the web worker's quotes, with those of other pages that have the same sentence."""
    return [
        _Claim(text, angle, [one for one in output.evidence if one is item or confirms(one, item)])
        for text in output.key_findings
        for item in [next(item for item in output.evidence if item.quote == text)]
    ]


def _grouped(claims: Sequence[_Claim], *, is_exact: bool) -> list[_Group]:
    def is_same(one: _Claim, other: _Claim) -> bool:
        return one.text == other.text if is_exact else compare(one.text, other.text) == "same"

    groups: list[_Group] = []
    for claim in sorted(claims, key=lambda claim: (-len(claim.text), claim.text, claim.angle)):
        if group := next((one for one in groups if all(is_same(claim, other) for other in one.claims)), None):
            group.claims.append(claim)
        else:
            groups.append(_Group([claim]))
    return groups


def _contradict(first: _Group, second: _Group) -> bool:
    return any(compare(one.text, other.text) == "conflict" for one in first.claims for other in second.claims)


def _quotes_contradict(first: _Group, second: _Group) -> bool:
    """Only answers to one part can. A page that says both is telling two things apart."""
    if {item.url for item in first.evidence} & {item.url for item in second.evidence}:
        return False
    answers = [
        (one.evidence[0], other.evidence[0])
        for one, other in itertools.product(first.claims, second.claims)
        if one.angle == other.angle and one.evidence[0].is_answer and other.evidence[0].is_answer
    ]
    return any(
        compare(one.claim, other.claim) == "conflict" and len(parse(one.claim).words) >= _LEAST_WORDS_IN_DISPUTE
        for one, other in answers
    )


def _summary(outputs: dict[str, WorkerOutput]) -> str:
    answers = dict.fromkeys(output.answer for output in outputs.values())
    return " ".join(answers) or "No angle succeeded, so there are no findings; the limitations say why."


def _limitations(results: Sequence[WorkerResult], *, is_web: bool) -> list[str]:
    """Failed angles, then unconfirmed quotes and unread pages, then the workers' open questions."""
    unsuccessful = [result for result in results if result.status != "succeeded"]
    if is_web:
        return list(dict.fromkeys([*map(unanswered_note, unsuccessful), *(n for r in results for n in r.limitations)]))
    failed: dict[str, list[str]] = {}
    for result in unsuccessful:
        failed.setdefault(f"({result.status}): {result.error or 'No reason was given.'}", []).append(result.angle.name)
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
