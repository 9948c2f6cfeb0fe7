"""Telling a page of decoys from a page of answers.

A decoy is about nothing in the query, or about its first word alone. So what counts is how much of the rest of the
query the results mention, allowing for misspelling and inflection. Where words cannot tell, the results stand.
"""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from urllib.parse import unquote

from agentwebsearch.errors import Failure
from agentwebsearch.searching.engine import Hit
from agentwebsearch.text import fold, one_line, terms
from agentwebsearch.urls import host_of

_STOP_WORDS_BY_LANGUAGE = (
    "a about after all an and any are as at be best by can could did do does for from get has have how i if in into is "
    "it its me much many my no not of on or should so than that the their there this to top use vs was we were what "
    "when where which who why will with would you your",
    "am auf aus bei das dem den der des die ein eine für im ist kann man mit und von wie wo warum zu zum",
    "au aux avec ce comment dans de du en est et la le les pour pourquoi que quel quelle qui sur un une",
    "al como con cual del el es las los para por se una y da dos em na o os um uma che come di il per",
    "в и из как на по с что это для",
)
STOP_WORDS = frozenset(fold(" ".join(_STOP_WORDS_BY_LANGUAGE)).split())

# A longer word is rarer and so says more, up to a point; and no snippet has room for all of a long query.
MAX_WORD_WEIGHT = 8
ENOUGH_WEIGHT = 36
# The share of the query's weight that the results must mention: on average, or in the best three.
MEAN_SHARE = 0.25
BEST_SHARE = 0.62
# Engines that are not known to serve decoys get the benefit of the doubt, if the first word is there.
LENIENCY = 0.5

_OPERATOR = re.compile(
    r'(?<!\S)(?:-"[^"]*"|-\S+|OR|AND|NOT|\(?(?:site|host|domain|filetype|ext|inurl|url|lang|language|loc|location'
    r"|before|after|since|contains|ip|related):\S+)(?!\S)|\b(?:all)?in(?:title|body|text|anchor):"
)
_SITE = re.compile(r"(?<![\w-])(?:site|host|domain):(?:https?://)?[*.]*([\w.-]+)")
_SAME_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK"}
_UNSPACED = ("CJK", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")


def refuse_decoys(query: str, hits: Sequence[Hit], *, suspect: bool) -> None:
    """Raise `off_topic` if the hits are not about the query. The detail shows what was withheld."""
    if not is_on_topic(query, hits, suspect=suspect):
        examples = "; ".join(f"“{one_line(hit.title, 60)}” ({one_line(hit.url, 100)})" for hit in hits[:2])
        raise Failure(
            "off_topic",
            f"Its {len(hits)} results look unrelated to the query and were withheld, such as {examples}. "
            "If these are what you meant, search with their words.",
        )


def is_on_topic(query: str, hits: Sequence[Hit], *, suspect: bool) -> bool:
    """`suspect` is for an engine that is known to serve decoys."""
    if not hits or _keeps_to_site(query, hits):
        return True
    first, rest = _split(_OPERATOR.sub(" ", query))
    scripts = _scripts(" ".join(f"{hit.title} {hit.snippet}" for hit in hits))
    # Results in another script may be a translation. But a suspect's answer to Latin words is seldom that.
    comparable = [term for term in rest if _script(term) in (*scripts, "DIGIT", "LATIN" if suspect else "")]
    if not any(_script(term) != "DIGIT" for term in comparable) or _needs_simplifying(query, hits):
        return True
    texts = [fold(f"{hit.title} {hit.snippet} {unquote(hit.url.partition('://')[2])}") for hit in hits]
    words = [set(terms(text)) for text in texts]
    # One more word, or a result or two, is too little to tell a decoy from a loose match.
    if len(hits) < 3 or (len(comparable) == 1 and not suspect):
        return any(any(_mentions(term, texts, words)) for term in [*first, *comparable])
    found = {term: _mentions(term, texts, words) for term in comparable}
    wanted = min(sum(map(_expected_weight, comparable)), ENOUGH_WEIGHT)
    shares = [min(1, sum(_weight(term) for term in found if found[term][at]) / wanted) for at in range(len(hits))]
    is_excused = not suspect and any(any(_mentions(term, texts, words)) for term in first if term not in STOP_WORDS)
    strictness = LENIENCY if is_excused else 1
    return fmean(shares) >= MEAN_SHARE * strictness or fmean(sorted(shares)[-3:]) >= BEST_SHARE


def _split(query: str) -> tuple[list[str], list[str]]:
    """The terms of the first word, and the telling terms of the others."""
    words = [found for word in query.split() if (found := terms(word))]
    if not words:
        return [], []
    first, others = words[0], [term for word in words[1:] for term in word]
    if _script(first[-1]) in _UNSPACED and _script(first[-1]) != "HANGUL":
        first, others = first[:1], first[1:] + others
    telling = (term for term in others if term not in STOP_WORDS and term not in first)
    return first, list(dict.fromkeys(term for term in telling if len(term) > 1))[:60]


def _mentions(term: str, texts: list[str], words: list[set[str]]) -> list[bool]:
    """For each result, whether it has the term: as it is, inside a compound, inflected or spelt correctly."""
    if len(term) < 4 or term.isdecimal():
        return [term in own for own in words]
    vocabulary = set().union(*words)
    # The longer the word, the more of its ending may differ.
    stem = term[: max(4, len(term) - 3)]
    longest = len(term) + (3 if len(term) > 6 else 0)
    variants = {word for word in vocabulary if word.startswith(stem) and len(word) <= longest}
    variants |= {word for word in vocabulary if word.startswith(term) and len(word) <= len(term) + 3}
    variants |= {word for word in vocabulary if sorted(word) == sorted(term) and word[0] == term[0]}
    if len(term) == 4:
        return [not variants.isdisjoint(own) for own in words]
    variants |= set(difflib.get_close_matches(term, vocabulary, cutoff=0.8))
    return [
        term in text.replace(" ", "") or not variants.isdisjoint(own) for text, own in zip(texts, words, strict=True)
    ]


def _weight(term: str) -> int:
    if term.isdecimal():
        return 2
    return 5 if _script(term) in _UNSPACED else min(len(term), MAX_WORD_WEIGHT)


def _expected_weight(term: str) -> float:
    """Every other pair of characters straddles two words, and no result can be expected to have it."""
    return _weight(term) * (0.6 if _script(term) in _UNSPACED else 1)


def _script(text: str) -> str:
    name = unicodedata.name(text[-1] if text[0].isdecimal() else text[0], "").partition(" ")[0]
    return _SAME_SCRIPT.get(name, name)


def _scripts(text: str) -> set[str]:
    """The scripts in which a fair part of the text is written, by its size in UTF-8."""
    sizes: Counter[str] = Counter()
    for letter, count in Counter(filter(str.isalpha, text)).items():
        sizes[_script(letter)] += count * len(letter.encode())
    return {script for script, size in sizes.items() if size >= sizes.total() / 4}


def _keeps_to_site(query: str, hits: Sequence[Hit]) -> bool:
    """An engine that obeyed `site:` has read the query."""
    sites = tuple(f".{site.lower().removeprefix('www.')}" for site in _SITE.findall(query))
    return all(f".{host_of(hit.url)}".endswith(sites) for hit in hits)


def _needs_simplifying(query: str, hits: Sequence[Hit]) -> bool:
    """Whether traditional Chinese was answered in simplified characters, which share too few pairs with it."""
    return traditional_share(query) > 0.2 and traditional_share("".join(hit.title for hit in hits)) < 0.03


def traditional_share(text: str) -> float:
    """The share of the Chinese characters that are not in the simplified set, GB 2312."""
    han = "".join(re.findall("[\u4e00-\u9fff]", text))
    return 1 - len(han.encode("gb2312", "ignore")) / 2 / len(han) if han else 0.0
