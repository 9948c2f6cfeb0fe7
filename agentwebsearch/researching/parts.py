"""What one angle of the `web` worker looks for: its subject, its words, and the kind of answer that it asks for."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agentwebsearch.core.query_terms import Term, query_terms
from agentwebsearch.core.questions import split_question
from agentwebsearch.core.stop_words import STOP_WORDS
from agentwebsearch.core.text import DENSE, fold, ngrams, one_line, words
from agentwebsearch.extracting.passages.literals import ExactTerm, exact_query
from agentwebsearch.researching.models import ResearchAngle

Wanted = Literal["default", "number", "date", "version", "person"]

MAX_PARTS = 6

_LONGEST_QUERY = 300
_MAX_KEYWORDS = 24
_MAX_PLACES = 1000
_MAX_ANGLE_WORDS = 8
_BACKGROUND_WEIGHT = 0.3
_AS_SYNONYM = 0.85
# They frame a question, and its answer need not have them.
_FRAMING = re.compile(
    r"differen(?:ce|ces|t)|differs?|between|compare[ds]?|comparison|versus|explain|describe|tell|give|find|look|check"
    r"|please|means?|meaning|purpose|happens?|works?|used|uses|using|provides?|controls?|values?|ways?|kinds?|exactly"
    r"|actually|really|whether|whose|whom|they|them|these|those|he|she|his|her|our|us|has|had|been|being|am|may|might"
    r"|must|each|every|few|some|such|also|but|then|instead|against|before|option|setting|parameter|directive|variable"
    r"|allows?|allowed|takes?|holds?|makes?|puts?|go|goes|pros|cons|trade|offs?|tradeoffs?|s|t"
    r"|welche[mnrs]?|wann|wer|viele?|hat|sind|gibt|combien|quand|quels|quelles"
    r"|cuant[oa]s?|cuando|quien|како[йе]|какая|какие|кто|когда|сколько|почему"
)
# An answer says these in words of its own as often as not.
_VAGUE = re.compile(r"(?:last|need|keep|stay|wait|return|contain|follow|pick)s?|called|named|measured|later|up|only")
_DENSE_FRAMING = re.compile(
    "为什么|什么时候|是什么|有什么|是多少|什么|怎么样|怎么|怎样|如何|哪一年|哪些|哪个|哪里|多少|多久|多大|多长|几个|是否|请问|分别|作用"
    "|用途|区别|比较|可以|能够|应该|一个|这个|那个|使用|[的了吗呢是谁在和与及它被各有]|[\u3041-\u309f]+"
)
_LIMIT = "maximum limit max maximal most exceed longest largest under 最大 最多 上限 限制"
_SYNONYMS = [
    group.split()
    for group in (
        _LIMIT,
        "minimum min minimal least smallest 最小 最少",
        "default defaults 默认 缺省",
        "cost costs price priced fee pay bill 价格 费用",
        "created create wrote written author founded founder invented developed 创建 创立 创始",
        "added introduced new since",
        "released release published launched",
        "disable off ignore skip",
        "size length bytes large big 大小",
        "show display print",
        "delete remove 删除 移除",
        "name called named",
        "automatic automatically auto",
    )
]
_WANTED: dict[Wanted, re.Pattern[str]] = {
    "default": re.compile(r"\bdefaults?\b|默认|缺省|standardwert|par defaut|por defecto|по умолчанию"),
    "number": re.compile(
        r"\bhow (?:many|much)\b|^(?:\w+ )?how (?:long|old|far|often|big|large|tall|high|deep|heavy|wide)\b"
        r"|^(?!(?:how|why|when|where|who|is|are|does|do|can|should)\b|what (?:does|do|happens)\b)"
        r".*\b(?:maximum|minimum|limits?|size|length|number|port|timeout|price|costs?|population|height|percentage)\b"
        r"|多少|多久|多大|多长|几[个天次种年]|wie (?:viel|lang|hoch|oft)|combien|\bcuant|сколько|いくら"
    ),
    "date": re.compile(r"^when (?:was|were|did)\b|\b(?:what|which) (?:\w+ )?(?:year|date)\b|什么时候|哪一?年|何时"),
    "version": re.compile(r"\b(?:what|which) (?:\S+ )?(?:version|release)\b|哪个版本"),
    "person": re.compile(r"^(?:who|wer|qui|quien|кто)\b|谁"),
}
_ASKS_FOR_LIMIT = re.compile(r"\bhow (?:many|much|long|large|big)\b.{0,100}\b(?:can|may|allows?|allowed)\b")
_ASKS_FOR_DEFINITION = re.compile(r"^what is an? \w+(?: \w+)?(?: in| for)?[ ;?]*$|是什么[ ;?]*$|^什么是")
_COUNTED = re.compile(r"\b(?:how many|number of) (?:\w+ (?=\w+[^is]s\b)(?<!s )(?!does))?(\w+)")
_UNITS = re.compile(r"(?:second|minute|hour|day|week|month|year|byte|character|time)s")
_HOW_MUCH = re.compile(r"\bhow (?:long|often|old|far)\b|\bnumber of\b", re.IGNORECASE)
_LATIN_WORD = re.compile(r"[^\W_](?:(?:[\w+#]|[./-](?=\w)))*")


@dataclass(frozen=True)
class Name:
    """An identifier, or a proper name or version. A passage that is not about all of a part's answers nothing."""

    text: str
    is_identifier: bool = False

    def is_in(self, text: str, folded: str) -> bool:
        if self.text[0].isdigit():
            return bool(re.search(rf"(?<!\d)(?<!\d\.){re.escape(self.text)}(?!\d)", folded))
        if _exact(self.text, "code").search(text, folded):
            return True
        # An ordinary name may be inflected or shortened, as Postgres is. But "Recommended" is not "Recommends".
        beginning = self.text if self.text.isascii() else self.text[:3]
        is_ordinary = not self.is_identifier and self.text.istitle() and beginning in text
        return is_ordinary and _term(self.text).strength_in(folded) == 1


@dataclass(frozen=True)
class Keyword:
    """A word of the question, and what may stand for it."""

    text: str
    terms: tuple[Term, ...]
    weight: float = 1.0
    synonyms: tuple[Term, ...] = ()
    """Those of its terms that are other words."""

    def strength_in(self, folded: str) -> float:
        return max(term.strength_in(folded) * (_AS_SYNONYM if term in self.synonyms else 1) for term in self.terms)

    def places_in(self, folded: str) -> list[int]:
        return [at for term in self.terms for at, _ in itertools.islice(term.matches(folded), _MAX_PLACES)]


@dataclass(frozen=True, kw_only=True)
class Part:
    query: str
    names: tuple[Name, ...]
    keywords: tuple[Keyword, ...]
    phrases: tuple[tuple[Keyword, Keyword], ...]
    """The keywords that stand side by side, as in "page size"."""
    wanted: frozenset[Wanted]
    counted: Keyword | None = None
    """What "how many" asks about."""
    limit: Keyword | None = None
    """The word for a limit, if one is asked for."""
    defined: Keyword | None = None
    """The ordinary word that "what is a" asks about."""
    rivals: tuple[Name, ...] = ()
    """The subjects of the other parts, which this one's must not be confused with."""
    is_loose: bool = False
    """Whether its words are a caller's list of things to look for, of which a passage need not have all."""


def angles_from(question: str) -> list[ResearchAngle]:
    """One for each thing that the question asks.

    >>> [angle.name for angle in angles_from("How deep are Loch Ness and Lake Baikal?")]
    ['How deep are Loch Ness', 'How deep are Lake Baikal']
    """
    parts = {fold(part): part for part in split_question(question, MAX_PARTS)}.values()
    names = [one_line(part, 76) for part in parts]
    are_distinct = len({name.casefold() for name in names}) == len(names)
    return [
        ResearchAngle(name=name if are_distinct else f"{number}. {name}", description=one_line(part, 500))
        for number, (name, part) in enumerate(zip(names, parts, strict=True), 1)
    ]


def parts_for(question: str, angles: Sequence[ResearchAngle]) -> dict[ResearchAngle, Part]:
    is_split = list(angles) == angles_from(question)
    parts = [_part(one.description, question) if is_split else _callers_part(question, one, angles) for one in angles]

    def rivals(part: Part) -> tuple[Name, ...]:
        own = set(part.names)
        others = (set(other.names) - own for other in parts if own - set(other.names))
        return tuple(name for name in itertools.chain(*others) if not name.is_identifier)

    return {angle: replace(part, rivals=rivals(part)) for angle, part in zip(angles, parts, strict=True)}


def as_query(text: str) -> str:
    """The text as it is, unless an engine would choke on its length."""
    shortened = text if len(text) <= _LONGEST_QUERY else " ".join(_search_words(text))
    return (shortened or text)[:_LONGEST_QUERY]


def _part(text: str, question: str = "") -> Part:
    # The capital of a part's first word marks a name if that word stood inside a sentence of the question.
    was_inside = re.search(rf"[\w,] {re.escape(text.partition(' ')[0])}", question)
    names = tuple(dict.fromkeys(_names(f" {text}" if was_inside else text)))[:_MAX_KEYWORDS]
    rest = text
    for name in sorted(names, key=lambda name: -len(name.text)):
        rest = re.sub(rf"(?<![A-Za-z\d]){re.escape(name.text)}s?(?![A-Za-z\d])", ";", rest)
    folded = fold(rest).strip()
    keywords = list(_keywords(_HOW_MUCH.sub(" ", rest)))
    if _ASKS_FOR_LIMIT.search(folded):
        keywords.append(replace(_keyword("maximum"), weight=0.6, synonyms=()))
    counted = next((one for one in keywords if one.text in _COUNTED.findall(folded)), None)
    if counted and _UNITS.fullmatch(counted.text):  # The answer may come in another unit.
        keywords[keywords.index(counted)], counted = replace(counted, weight=_BACKGROUND_WEIGHT), None
    return Part(
        query=as_query(text),
        names=names,
        keywords=tuple(dict.fromkeys(keywords))[:_MAX_KEYWORDS],
        phrases=tuple(pair for pair in itertools.pairwise(keywords) if _is_phrase(*pair, folded)),
        wanted=frozenset(kind for kind, pattern in _WANTED.items() if pattern.search(folded)),
        counted=counted,
        defined=keywords[-1] if keywords and _ASKS_FOR_DEFINITION.search(folded) else None,
        limit=next((one for one in keywords if one.text in ("maximum", "max", "limit")), None),
    )


def _is_phrase(first: Keyword, second: Keyword, folded: str) -> bool:
    is_joined = re.search(rf"{first.text}(?:[ -]| of (?:an? |the )?){second.text}", folded)
    is_telling = first.weight == second.weight == 1
    return bool(is_joined) and is_telling and not _WANTED["default"].search(f"{first.text} {second.text}")


def _callers_part(question: str, angle: ResearchAngle, angles: Sequence[ResearchAngle]) -> Part:
    """The angle's own words decide, and the question's say what it is about."""
    own, whole = _part(angle.description), _part(question)

    def named_in(one: ResearchAngle) -> list[Name]:
        text = f"{one.name} {one.description}"
        return [name for name in whole.names if name.is_in(text, fold(text))]

    # An angle that names one side of a comparison is not about the other.
    sides = [set(_names(side)) for side in split_question(question, MAX_PARTS)]
    shared = [name for name in whole.names if all(name in side for side in sides) and not name.text[0].isdigit()]
    others = {name.text for other in angles for name in named_in(other) if name not in [*shared, *named_in(angle)]}
    asked = [word for word in _search_words(question) if not (named_in(angle) and word in others)]
    known = {fold(word) for word in asked}
    added = {fold(word): word for word in _search_words(f"{angle.name} {angle.description}") if fold(word) not in known}
    # Chinese has no capitals, so a subject shows only by being both the angle's name and in its description.
    subject = [Name(angle.name)] if DENSE.match(angle.name) and angle.name in angle.description[:-1] else []
    background = [one for one in (*_keywords(angle.name), *whole.keywords) if one not in own.keywords]
    return replace(
        own,
        query=as_query(" ".join([*asked[:_MAX_KEYWORDS], *list(added.values())[:_MAX_ANGLE_WORDS]]) or question),
        names=tuple(dict.fromkeys([*own.names, *subject, *named_in(angle), *shared[:1]])),
        keywords=(*own.keywords, *(replace(one, weight=one.weight * _BACKGROUND_WEIGHT) for one in background)),
        wanted=own.wanted if len(own.keywords) <= 3 else frozenset(),
        is_loose=True,
    )


def _names(text: str) -> Iterator[Name]:
    for term in exact_query(text).terms:
        if term.kind in ("code", "phrase"):
            yield Name(term.text, is_identifier=True)
            text = text.replace(term.text, " ; ")
    tokens = list(_LATIN_WORD.finditer(DENSE.sub(";", text)))
    # In Title Case or capitals, a capital says nothing. Amid Chinese, any Latin word is a name.
    is_amid_dense = bool(DENSE.search(text))
    has_plain_case = len(tokens) < 4 or any(token[0].islower() for token in tokens)
    last_end = -2
    for token in tokens:
        word = token[0]
        is_capitalised = has_plain_case and word[0].isupper() and (token.start() > 0 or not word.istitle())
        is_mixed = word[1:] != word[1:].lower() and not word.isupper() and "-" not in word
        is_version = word[0].isdigit() and token.start() == last_end + 1
        is_word = not word[0].isdigit() and _says_something(word)
        if is_version or (is_word and (is_capitalised or is_mixed or is_amid_dense)):
            yield Name(word[:-1] if word.endswith("s") and word[:-1].isupper() else word)
            last_end = token.end()


def _keywords(text: str) -> Iterator[Keyword]:
    for word in words(_DENSE_FRAMING.sub(" ", text)):
        if not DENSE.search(word):
            yield from [_keyword(word)] if _says_something(word) else []
        elif len(word) == 2:
            yield _keyword(word)
        elif len(word) > 2:
            # Where its words end is unknown, so a character counts as found in either pair that it belongs to.
            for at in range(len(word)):
                pairs = ngrams(word[max(0, at - 1) : at + 2], 2)
                yield Keyword(pairs[-1], tuple(term for pair in pairs for term in _keyword(pair).terms), 0.5)


def _keyword(word: str) -> Keyword:
    synonyms = next((group for group in _SYNONYMS if word in group or word.removesuffix("s") in group), [])
    terms = tuple(map(_term, dict.fromkeys([word, *synonyms])))
    return Keyword(word, terms, _BACKGROUND_WEIGHT if _VAGUE.fullmatch(word) else 1.0, synonyms=terms[1:])


def _search_words(text: str) -> list[str]:
    written = (word.strip(".,;:!?()，。？！、；：") for word in _DENSE_FRAMING.sub(" ", text).split())
    return list(dict.fromkeys(word for word in written if any(map(_says_something, words(word)))))


def _says_something(word: str) -> bool:
    return fold(word) not in STOP_WORDS and not _FRAMING.fullmatch(fold(word))


@functools.lru_cache(maxsize=1000)
def _term(word: str) -> Term:
    return next(iter(query_terms(word)), None) or Term(word, "exact", re.compile(re.escape(word)))


_exact = functools.lru_cache(maxsize=1000)(ExactTerm)
