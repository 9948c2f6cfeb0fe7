"""Whether a piece of evidence speaks for a finding."""

from agentwebsearch.researching.language.comparing import compare, opposes
from agentwebsearch.researching.language.figures import Figure, compare_figures, slot
from agentwebsearch.researching.language.statement import Statement

_LEAST_SHARE = 0.6


def support(claim: Statement, finding: Statement) -> float:
    """1 when they say the same, 0 when the claim is about something else or says otherwise.

    >>> finding = Statement("The bridge toll is 10 euros")
    >>> [support(Statement(claim), finding) > 0 for claim in ("A toll of €10", "A toll of €90", "The bridge is red")]
    [True, False, False]
    """
    relation = compare(claim, finding)
    if relation != "unrelated":
        return float(relation == "same")
    shared = claim.word_set & finding.word_set
    if not shared or disagrees(claim, finding) or (claim.names - finding.word_set and finding.names - claim.word_set):
        return 0.0
    qualifiers = finding.language.meanings("qualifiers")
    if (claim.word_set - shared) & qualifiers and (finding.word_set - shared) & qualifiers:
        return 0.0
    matched = len(shared) + sum(is_among(figure, claim.figures) for figure in finding.figures)
    sizes = sorted(len(statement.words) + len(statement.figures) for statement in (claim, finding))
    if matched < 2 or matched < sizes[0] * _LEAST_SHARE or (finding.figures and matched == len(shared)):
        return 0.0
    return min(0.99, 2 * matched / sum(sizes))


def disagrees(text: Statement, finding: Statement) -> bool:
    """Whether a text on the finding's subject has another figure in place of one of its own, or the other polarity."""
    shared = text.word_set & finding.word_set
    for figure in finding.figures:
        opponents = [other for other in text.figures if slot(other) == slot(figure)]
        if opponents and all(compare_figures(figure, other) == "conflict" for other in opponents):
            return True
    denies = [len(statement.denied & shared) * 2 > len(shared) for statement in (text, finding)]
    return (denies[0] != denies[1]) != opposes(text, finding)


def is_among(figure: Figure, figures: list[Figure]) -> bool:
    return any(compare_figures(figure, other) == "same" for other in figures)
