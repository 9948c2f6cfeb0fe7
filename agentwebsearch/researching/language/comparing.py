"""Whether two statements say the same, say opposite things, or neither; and whether one supports the other.

Both verdicts need the same subject matter: one statement may add a word or two, but if each has a word that the other
lacks, they may be about different things. Two findings left apart cost a line; a false verdict misleads.
"""

import itertools
import re

from agentwebsearch.researching.language.figures import Figure, Quantity, Relation, compare_figures, slot
from agentwebsearch.researching.language.lexicon import VOCABULARY, listed
from agentwebsearch.researching.language.statement import Statement

_SAME_OVERLAP = 0.74
_CONFLICT_OVERLAP = 0.8
_PREFIXES = listed(VOCABULARY["negating_prefixes"])
_SHORTEST_NEGATED_STEM = 4
# Words that only look like another with a negating prefix.
_NO_OPPOSITES = re.compile("in(?:flamm|valu|habit|come|put|form|sight|take|crea|stall|deed|door)|imp(?:ort|r|l)|displ")
_DIRECTION = re.compile(r"\b(from|to) (?:the )?([^\W\d]+)")
_LEADING_LABEL = re.compile(r"(?:\S+ ){0,2}?[^\s\d]*+\d\S*+ \S++ \S")
_LEAST_SUPPORT_SHARE = 0.6


def compare(first: Statement, second: Statement) -> Relation:
    """
    >>> compare(Statement("The toll is $1,000."), Statement("The toll is one thousand dollars"))
    'same'
    >>> compare(Statement("The toll is $10."), Statement("Officials say the toll is $90."))
    'conflict'
    >>> compare(Statement("The car toll is $10."), Statement("The lorry toll is $90."))
    'unrelated'
    """
    if first.text == second.text:
        return "same"
    if first.language is not second.language:
        first, second = _in_one_language(first, second)
    relation = _compare(first, second)
    if relation == "unrelated" and first.word_set & second.word_set and _compare_cores(first, second) == "conflict":
        return "conflict"
    return relation


def opposes(first: Statement, second: Statement) -> bool:
    """Whether one has a word, and the other its opposite instead."""
    return bool(_opposite_pair(first.word_set - second.word_set, second.word_set - first.word_set, first))


def _in_one_language(first: Statement, second: Statement) -> tuple[Statement, Statement]:
    """Two short sentences may be taken for different languages, and their words are then stemmed differently."""
    if len(set(first.text.lower().split()) & set(second.text.lower().split())) < 2:
        return first, second
    candidates = [
        (Statement(first.text, language), Statement(second.text, language))
        for language in sorted((first.language, second.language), key=lambda language: language.code)
    ]
    return min(candidates, key=lambda pair: len(pair[0].words) + len(pair[1].words))


def _compare_cores(first: Statement, second: Statement) -> Relation:
    if first.core is first and second.core is second:
        return "unrelated"
    # In "Acme said that sales rose 5%", the speaker is also the subject.
    both_cut = first.core is not first and second.core is not second
    if both_cut and not (first.core.names and second.core.names) and _speaker(first) != _speaker(second):
        return "unrelated"
    return _compare(first.core, second.core)


def _speaker(statement: Statement) -> str | None:
    opening = statement.words[0] if statement.words else None
    is_anyone = opening in statement.language.meanings("unnamed_speakers")
    return None if is_anyone or opening in statement.core.word_set else opening


def _compare(first: Statement, second: Statement) -> Relation:
    shared = first.word_set & second.word_set
    only_first, only_second = first.word_set - shared, second.word_set - shared
    if not shared or min(len(only_first), len(only_second)) > 1:
        return "unrelated"
    opposite = _opposite_pair(only_first, only_second, first)
    only_first, only_second = only_first - opposite, only_second - opposite
    added = only_first | only_second
    overlap = (len(shared) + bool(opposite)) / (len(shared) + bool(opposite) + len(added))
    if (only_first and only_second) or overlap < _SAME_OVERLAP or _swaps_roles(first, second):
        return "unrelated"
    if added & (first.names | second.names | first.language.meanings("qualifiers")):
        return "unrelated"

    polarity = _compare_polarity(first, second, opposite)
    figures = _compare_all_figures(first, second)
    if polarity == figures == "same":
        return "same"
    can_conflict = overlap >= _CONFLICT_OVERLAP and not (first.opens_with_pronoun or second.opens_with_pronoun)
    return "conflict" if can_conflict and {polarity, figures} == {"same", "conflict"} else "unrelated"


def _opposite_pair(only_first: frozenset[str], only_second: frozenset[str], statement: Statement) -> frozenset[str]:
    pairs = itertools.product(sorted(only_first), sorted(only_second)) if len(only_first | only_second) <= 12 else ()
    for pair in pairs:
        if frozenset(pair) in statement.language.opposites or _is_prefixed(*sorted(pair, key=len)):
            return frozenset(pair)
    return frozenset()


def _is_prefixed(shorter: str, longer: str) -> bool:
    # The stem of "safe" keeps its e, and that of "unsafe" does not.
    is_prefixed = any(longer.rstrip("e") == prefix + shorter.rstrip("e") for prefix in _PREFIXES)
    return is_prefixed and len(shorter) >= _SHORTEST_NEGATED_STEM and not _NO_OPPOSITES.match(longer)


def _swaps_roles(first: Statement, second: Statement) -> bool:
    """Whether two words changed sides round a third, as in "A beats B" and "B beats A", or "from" became "to"."""
    if any(_directions(one, "from") & _directions(other, "to") for one, other in ((first, second), (second, first))):
        return True
    places = [second.words.index(word) for word in first.words if word in second.word_set]
    return any(max(places[:at]) > places[at] > min(places[at + 1 :]) for at in range(1, len(places) - 1))


def _directions(statement: Statement, way: str) -> set[str]:
    """The words that follow this one of "from" and "to", and never the other."""
    found = _DIRECTION.findall(statement.text.lower())
    return {word for said, word in found if said == way} - {word for said, word in found if said != way}


def _compare_polarity(first: Statement, second: Statement, opposite: frozenset[str]) -> Relation:
    if opposite:
        if not (first.is_negated or second.is_negated):
            return "conflict"
        # "Not safe" is "unsafe", but "did not rise" is not "fell".
        means_the_same = first.is_negated != second.is_negated and _is_prefixed(*sorted(opposite, key=len))
        return "same" if means_the_same else "unrelated"
    if first.is_negated and second.is_negated:
        shared = first.word_set & second.word_set
        return "same" if first.denied & shared == second.denied & shared else "unrelated"
    if not (first.is_negated or second.is_negated):
        return "same"
    denying, affirming = (first, second) if first.is_negated else (second, first)
    denies_the_other = len(denying.denied & affirming.word_set) * 3 >= len(denying.denied) * 2
    return "conflict" if denies_the_other else "unrelated"


def _compare_all_figures(first: Statement, second: Statement) -> Relation:
    """One figure that differs is a conflict. With two, one tells the cases apart: 5 million in 2010, 6 in 2020."""
    if len(first.figures) != len(second.figures):
        return "unrelated"
    pairs = list(zip(first.figures, second.figures, strict=True))
    unequal = [pair for pair in pairs if compare_figures(*pair) != "same"]
    if not unequal:
        return "same"
    if len(unequal) > 1 or compare_figures(*unequal[0]) != "conflict":
        return "unrelated"
    if all(slot(figure) == "name" for figure in unequal[0]):
        is_numbered_subject = all(isinstance(figure, Quantity) for figure in unequal[0]) and all(
            _LEADING_LABEL.match(statement.text) for statement in (first, second)
        )
        excludes_others = first.word_set & second.word_set & first.language.meanings("superlatives")
        if (len(pairs) > 1 or is_numbered_subject) and not excludes_others:
            return "unrelated"  # Line 1 and line 2 may both have opened in 1990.
    return "conflict"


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
    if matched < 2 or matched < sizes[0] * _LEAST_SUPPORT_SHARE or (finding.figures and matched == len(shared)):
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
