"""Whether a quote answers a part: the right subject, the part's words, and a value where one is asked for."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from urllib.parse import unquote

from agentwebsearch.core.stop_words import STOP_WORDS
from agentwebsearch.core.text import dense_chars, fold, one_line, terms
from agentwebsearch.extracting.passages.literals import ExactTerm
from agentwebsearch.reading.batch import ReadResult
from agentwebsearch.researching.comparing import MONTHS, NUMBER_WORDS
from agentwebsearch.researching.parts import Keyword, Name, Part, Wanted
from agentwebsearch.researching.workers.quotes import CHARS_SEARCHED, Quote, quotes_of

# The share of a part's words that an answer has.
_ANSWERING = 0.74
_ANSWERING_LOOSELY = 0.5
_SURE, _SURE_UNTITLED = 0.9, 0.97
_RELATED = 0.42
_PHRASE_CHARS = 30
_COUNT_CHARS = 45
_FITTING_TITLE = 0.6
_INTRODUCTION_CHARS = 1500
# What a word counts for when it is not in the sentence itself, or directly above it.
_IN_QUOTE, _IN_OUTER_TITLE = 0.75, 0.75
_IN_QUOTE_OF_VALUE = 0.6
_CHARS_PER_MENTION = 4000
_WORDS_PER_ABSENT = 4
_ARTICLE_CHARS = 12
_SCRAP_CHARS = 60
_FACTOR_PER_RANK = 0.97
_SMALL = "|".join(["zero", "one", *NUMBER_WORDS, r"\w+teen", "twenty", "thirty", "forty", "fifty", "sixty"])
_UNITS = r"\w*second|minute|hour|day|week|month|year|time|\w*byte|character|percent|\w*met(?:er|re)|mile|dollar|euro"
_VALUES: dict[Wanted, re.Pattern[str]] = {
    # "You can set a default" states none.
    "default": re.compile(
        r"(?i)\b(?:by|as|(?:is|are|was|be|remains) (?:\w+ )?the) default|[(,] ?(?:the )?default\W\W|\(default"
        r"|(?<![\w.-])default(?:s|ing|ed)?(?: to\b|\s?[:=)](?! see)"
        r"|\b[^.;]{0,80}?(?:\d|\b(?:is|are|was|be)\b|:(?! see)))|默认|缺省|standardwert|défaut|defecto|умолчанию"
    ),
    "number": re.compile(
        rf"(?<![A-Za-z\d_.-])\d|\b(?:(?:is|default of|to|usual|most|least) (?:{_SMALL})"
        rf"|(?:{_SMALL}) (?:{_UNITS})s?|twice|hundred"
        r"|thousand|[mb]illion|unlimited|no (?:\w+ )?(?:limit|maximum)|once an? \w+"
        r"|to the number of)\b|[两二三四五六七八九十百千万][个天次秒分小周年米元种]",
        re.IGNORECASE,
    ),
    "date": re.compile(rf"(?<![\d.])(?:1\d|20)\d\d(?!\d)|\b(?:{MONTHS.pattern}) \d|\b(?:in|since) version \d"),
    "version": re.compile(r"\d\.\d|[Vv]ersion \d"),
    "person": re.compile(
        r"[A-ZÀ-ÞА-Я][^\W\d_A-Z]+ (?:[A-Z]\. |v[ao]n )?[A-ZÀ-ÞА-Я]\w|\bby [A-Z]|(?<!自)由\w{2,4}[于在创发编开]|\w·\w"
    ),
}
_NO_QUANTITY = re.compile(
    r"\b(?:version|release|section|chapter|table|figure|appendix|rfc|step)s? [\d.]+"
    r"|\[\d+\]|(?<=\w)\(\d\w?\)|^\(?[\d.]+[.)] |: \d\.$|\b\d{1,4} times (?:more|as|less)"
    r"|(?<![\d.])\d++(?:\.\d++){2,}|\d[\d.]{0,8} (?:and|or) (?:later|earlier|newer)",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_JOINED = re.compile(r"[^\W_]++[ _-]?(?:(?!(?:in|of|to|and|or|the) )[a-z]++[ _])?")
_JOINED_BACKWARDS = re.compile(r"[^\W_]+ (?:of|for|per|in|on) (?:[a-z]+ ){0,2}")
_GIVES_DEFAULT = re.compile(r"(?:the |its )?default(?:s to| value| setting| is|:)|默认|缺省", re.IGNORECASE)
# As an index or a switch, these count nothing.
_ZERO_OR_ONE = re.compile(r"(?<![\d,.])[01](?![\d,.]\d|\d)")
_TITLE_DIVIDER = re.compile(r" [-–—|·:»] ")
_CHATTER = re.compile(r"(?i)\b(?:let.s (?:explore|dive|look)|contact (?:us|our)|click here|this (?:article|post))\b")
_BEFORE_SUBJECT = r"\W{0,3}(?:(?i:the|an?) (?:\w+ ){0,2})?(?:\w+ )??(?<!If )(?<!When )(?<!See )"
_HISTORY = re.compile(r"release|changelog|changes|what.s new|whatsnew|relnotes")


class Source:
    """A page that was read for a part. `listed_as`, its title as a result, often ends in the site's name."""

    def __init__(self, part: Part, page: ReadResult, listed_as: str, rank: int, most: int = CHARS_SEARCHED) -> None:
        self.page, self.rank = page, rank
        content = page.document.content
        self._folded = fold(content.text[:most])
        site_name = " ".join(_TITLE_DIVIDER.split(listed_as)[1:])
        self.label = f"{content.title or ''} {site_name} {unquote(page.url).replace('_', ' ')}"
        self.has_rival = bool(_found(part.rivals, self.label))
        # On "A versus B", each passage has to say which it means.
        self.subjects = [] if self.has_rival else [n for n in _found(part.names, self.label) if not n.is_identifier]
        """The part's names that the whole page is about."""
        if "date" in part.wanted:  # Every page of a manual has the version in its title.
            self.subjects = [name for name in self.subjects if not name.text[0].isdigit()]
        self.counts = {keyword: len(keyword.places_in(self._folded)) for keyword in part.keywords}
        self.length = len(self._folded)
        self.mentions = {name: self._folded.count(fold(name.text)) for name in part.names}
        sought = [name.text for name in part.names if name not in self.subjects]
        sought = [f'"{text}"' if " " in text else text for text in sought]
        sought += [term.text for keyword in part.keywords for term in keyword.terms[:1]]
        sought += [term.text for keyword in part.keywords for term in keyword.synonyms if term.text in self._folded][:6]
        self.quotes = quotes_of(page, " ".join(dict.fromkeys(sought)) or part.query, most)

    def has(self, name: Name) -> bool:
        return bool(self.mentions[name] or _found([name], self.label))

    def dwells_on(self, name: Name) -> bool:
        return self.mentions[name] >= max(2, self.length / _CHARS_PER_MENTION)


@dataclass(frozen=True, kw_only=True, eq=False)
class Judgement:
    quote: Quote
    sentence: str
    """The one that comes closest to answering."""
    score: float
    is_answer: bool
    is_sure: bool
    """Whether it answers so plainly that looking further is not worth the requests."""


def judge(part: Part, sources: Sequence[Source]) -> list[Judgement]:
    """The quotes that answer the part or come close, best first."""
    weights = keyword_weights(part, sources)
    judged = (_Reading(part, source, quote).judgement(weights) for source in sources for quote in source.quotes)
    return sorted(filter(None, judged), key=lambda one: (not one.is_answer, -one.score))


def is_history(part: Part, label: str) -> bool:
    """Whether a page lists past changes, while the part asks how things are."""
    asks_for_history = part.wanted & {"date", "version"} or _HISTORY.search(fold(part.query))
    return bool(_HISTORY.search(fold(label)) and not asks_for_history)


def keyword_weights(part: Part, sources: Sequence[Source]) -> dict[Keyword, float]:
    """Rare words say more, within bounds: on pages about the question, its most telling words are common too."""
    counts = {one: sum(source.counts[one] for source in sources) for one in part.keywords}
    length = sum(source.length for source in sources)
    return {one: one.weight * math.sqrt(math.log(3 + length / 1000 / (counts[one] + 1))) for one in part.keywords}


class _Reading:
    """One quote, held against one part."""

    def __init__(self, part: Part, source: Source, quote: Quote) -> None:
        self._part, self._source, self._quote = part, source, quote
        self._outer = " ".join([*quote.passage.headings, *quote.passage.terms])
        self._names = [name for name in part.names if name not in source.subjects]
        """Those that the passage itself has to be about."""
        self._titled = [name for name in self._names if self._is_title(name)]

    def judgement(self, weights: dict[Keyword, float]) -> Judgement | None:
        part, quote = self._part, self._quote
        subject = self._subject_certainty()
        statements = [one for one in quote.sentences if not one.endswith(("?", "？"))]
        # A question is no answer, and a list of them is a table of contents.
        if not subject or len(statements) * 2 < len(quote.sentences):
            return None
        titles = "" if part.wanted else self._outer  # A title explains nothing, but may hold a value.
        coverage, is_valued, sentence = max(
            ((self._coverage(one, weights), self._has_value(one), one) for one in statements),
            key=lambda rated: rated[0] * (1 if rated[1] else 0.55) * (0.8 if rated[2] in titles else 1),
        )
        if coverage < (_RELATED * 0.7 if part.is_loose else _RELATED):
            return None
        has_substance = bool(part.wanted and is_valued) or len(quote.text) + 2 * dense_chars(quote.text) >= _SCRAP_CHARS
        is_anothers, fit = self._is_anothers_entry(), self._fit_of_title(weights)
        factors = (
            (1.6, self._titled),
            (1 + 0.6 * fit, True),
            (1.15, quote.text.startswith(quote.title) if self._titled else quote.start < _INTRODUCTION_CHARS and fit),
            (1.15, "default" in part.wanted and self._matches("number", sentence)),
            (1.3, not part.wanted and part.keywords and 0 in part.keywords[-1].places_in(fold(sentence))),
            (0.55, not is_valued),
            (0.6, not has_substance),
            (0.4, _CHATTER.search(quote.text)),
            (0.7, is_anothers),
            (0.75, quote.kind == "code"),
            (0.7, is_dated := is_history(part, self._source.label)),
        )
        score = subject * coverage**2 * (0.6 + 0.4 * quote.passage.score) * _FACTOR_PER_RANK**self._source.rank
        is_covered = coverage >= (_ANSWERING_LOOSELY if part.is_loose else _ANSWERING)
        is_answer = subject == 1 and is_covered and is_valued and not (is_anothers and part.wanted)
        is_answer = is_answer and (part.is_loose or bool(self._titled) or self._has_telling_words())
        # An identifier has an entry of its own somewhere, and so has a setting that a manual's page merely mentions.
        lacks_entry = not self._titled and any(self._source.subjects or _is_identifier(name) for name in self._names)
        is_titled = self._titled or fit >= _FITTING_TITLE
        is_plain = coverage >= (_SURE if is_titled else _SURE_UNTITLED) or bool(is_titled and not part.wanted)
        return Judgement(
            quote=quote,
            sentence=sentence,
            score=score * math.prod(factor for factor, applies in factors if applies),
            is_answer=is_answer,
            is_sure=is_answer and is_plain and not (lacks_entry or is_dated) and quote.page.document.counts_as_read,
        )

    def _has_telling_words(self) -> bool:
        """However well the rest matches, a short question needs each of its words in the quote or above it."""
        found = [strength > 0 for one, strength in self._strengths_around.items() if one.weight == 1]
        return found.count(False) <= (len(found) - 1) // _WORDS_PER_ABSENT or not found

    def _share_of_phrases(self, text: str) -> float:
        """How far the part's phrases are here too, as "page size" is in "the size of a page"."""
        texts = [fold(_CAMEL_HUMP.sub(" ", one)) for one in (text, self._quote.title, self._source.label)]
        return fmean(max(_closeness(one, *phrase) for one in texts) for phrase in self._part.phrases)

    def _said_by(self, sentence: str) -> str:
        """A term with its value, or "The default is 5", is about whatever its entry or paragraph opens with."""
        quote = self._quote
        if _GIVES_DEFAULT.match(sentence) or (quote.passage.terms and sentence in one_line(quote.title)):
            at = quote.sentences.index(sentence)
            return " ".join(dict.fromkeys([*quote.sentences[:2], *quote.sentences[max(0, at - 1) : at + 1]]))
        return sentence

    def _fit_of_title(self, weights: dict[Keyword, float]) -> float:
        """1 when the title has the part's words and no others, as `page_size` has for "the page size"."""
        title = fold(_CAMEL_HUMP.sub(" ", self._quote.title[:200])).partition("(")[0]
        strengths = {one: one.strength_in(title) for one in weights}
        recall = sum(weights[one] * strength for one, strength in strengths.items()) / (sum(weights.values()) or 1)
        own = [word for word in terms(title) if word not in STOP_WORDS and not word.isdigit()]
        return math.sqrt(recall * min(1, sum(strengths.values()) / max(1, len(own))))

    def _is_anothers_entry(self) -> bool:
        """Whether the part asks about one identifier, and the quote defines another."""
        asked = any(map(_is_identifier, self._names))
        return bool(asked and not self._titled and _IDENTIFIER.search(self._quote.title[:200]))

    def _is_title(self, name: Name) -> bool:
        """Whether the quote is from the entry, section or page that is named after it."""
        quote, forms = self._quote, [name]
        titles = [quote.title, *quote.passage.terms]
        if name.is_identifier:
            titles += [*quote.passage.headings[-2:], quote.page.document.content.title or ""]
            # A manual lists `Quay.moor` as `moor`, under `Quay`.
            qualified = ExactTerm(name.text, "code").qualified
            if qualified and qualified[0] in fold(f"{self._outer} {self._source.label}"):
                forms.append(Name(qualified[1].text, is_identifier=True))
        return any(_found(forms, title[:200]) for title in titles)

    def _subject_certainty(self) -> float:
        """1 if it is about all that the part names, less if it may be, and 0 if it is about something else."""
        part, source = self._part, self._source
        context = f"{self._outer} {self._quote.text}"
        missing = [name for name in self._names if name not in self._titled and not _found([name], context)]
        has_rival = source.has_rival or _found(part.rivals, context)
        if any(name.is_identifier or has_rival for name in missing):
            return 0.0
        if _found(part.rivals, self._quote.title) and not _found(part.names, context):
            return 0.0
        # An entry's own name all but settles whose it is.
        doubtful = [name for name in missing if not (self._titled and not source.subjects and source.mentions[name])]
        if len(doubtful) <= len(part.names) // 4:
            return 1.0
        is_likely = (source.dwells_on(name) or name.text.isupper() or name.text[0].isdigit() for name in doubtful)
        is_anchored = len(doubtful) < len(part.names) or all(map(source.dwells_on, doubtful))
        return 0.75 if all(is_likely) and is_anchored else 0.0

    @cached_property
    def _strengths_around(self) -> dict[Keyword, float]:
        quote = self._quote
        in_quote = _IN_QUOTE_OF_VALUE if self._part.wanted and not self._titled else _IN_QUOTE
        places = (
            (1.0, fold(f"{quote.title} {quote.columns}")),
            # The rows of a table are about different things.
            (in_quote if quote.kind != "table" or self._titled else 0.3, fold(quote.text)),
            (_IN_OUTER_TITLE, fold(f"{self._outer} {self._source.label}")),
        )
        return {one: max(worth * one.strength_in(text) for worth, text in places) for one in self._part.keywords}

    def _coverage(self, sentence: str, weights: dict[Keyword, float]) -> float:
        said = self._said_by(sentence)
        folded = fold(said)
        around = self._strengths_around
        found = sum(weight * max(one.strength_in(folded), around[one]) for one, weight in weights.items())
        total = sum(weights.values())
        usual = total / len(weights) if weights else 1.0
        for name in self._names:
            worth = usual * (2 if name in self._titled else 1)
            found += worth * (1 if name in self._titled or _found([name], sentence) else _IN_QUOTE)
            total += worth
        coverage = found / total if total else 1.0
        if not self._part.phrases:
            return coverage
        loss = 0.3 if self._part.wanted else 0.15
        return coverage * (1 - loss + loss * self._share_of_phrases(said if self._part.wanted else self._quote.text))

    def _has_value(self, sentence: str) -> bool:
        """Whether the sentence gives what is asked for, and gives it of the right thing."""
        part = self._part
        said = f"{self._quote.title} {self._said_by(sentence)}"
        # With nothing asked but "what is X", a mere mention of X is no answer.
        if part.defined and not part.wanted:
            places, texts = part.defined.places_in, (fold(sentence), fold(self._quote.title))
            return any(at + 2 * dense_chars(one[:at]) <= _ARTICLE_CHARS for one in texts for at in places(one))
        if not part.wanted:
            openings = (_BEFORE_SUBJECT + re.escape(name.text) for name in self._names or part.names)
            is_defined = self._titled or self._quote.passage.is_definition
            return bool(part.keywords or is_defined or any(re.match(one, sentence) for one in openings))
        named = [*self._titled, *_found(self._names, f"{self._outer} {said}")]
        unnamed = [name for name in self._names if name not in named]
        if any(name.is_identifier or _found([name], self._quote.text) for name in unnamed):
            return False
        if _found(part.rivals, sentence) and not _found(part.names, said):
            return False
        if part.wanted & {"date", "person"} and not all(_is_whole_in(name, said) for name in part.names):
            return False
        if "person" in part.wanted and not all(one.strength_in(fold(said)) for one in part.keywords if one.synonyms):
            return False
        if part.limit and not self._titled and not part.limit.strength_in(fold(f"{self._quote.columns} {said}")):
            return False
        # A word that the whole page lacks may be the subject, typed in lower case.
        if not all(self._source.counts[one] or one.weight < 1 or self._strengths_around[one] for one in part.keywords):
            return False
        if part.counted and not self._counts(part.counted, sentence):
            return False
        return all(self._matches(kind, sentence) for kind in part.wanted)

    def _counts(self, counted: Keyword, sentence: str) -> bool:
        """Whether a number stands near the thing counted, or under its name."""
        said = self._said_by(sentence)
        if counted.strength_in(fold(f"{self._quote.title} {said if said != sentence or self._titled else ''}")):
            return True
        folded = fold(sentence)
        nearby = (folded[max(0, at - _COUNT_CHARS) : at + _COUNT_CHARS] for at in counted.places_in(folded))
        return any(self._matches("number", _ZERO_OR_ONE.sub("", text)) for text in nearby)

    def _matches(self, kind: Wanted, sentence: str) -> bool:
        """A value that the question itself has, or that numbers a section or a release, does not count."""
        for name in self._part.names:
            release = r"(?: \d+\.[\d.]+)?" if kind == "number" else ""
            sentence = re.sub(rf"(?<![\w.]){re.escape(name.text)}{release}(?!\.?\w)", "_", sentence)
        return bool(_VALUES[kind].search(_NO_QUANTITY.sub("", sentence) if kind == "number" else sentence))


def _is_identifier(name: Name) -> bool:
    return name.is_identifier or bool(_IDENTIFIER.search(name.text))


def _closeness(folded: str, left: Keyword, right: Keyword) -> float:
    """1 if the two words are joined, and a little if they are only near each other."""
    places = itertools.product(left.places_in(folded), right.places_in(folded))
    near = [(first, second) for first, second in places if 0 < abs(first - second) <= _PHRASE_CHARS]
    is_joined = any(_JOINED.fullmatch(folded, *at) or _JOINED_BACKWARDS.fullmatch(folded, *at[::-1]) for at in near)
    return 1.0 if is_joined else 0.1 * bool(near)


def _is_whole_in(name: Name, text: str) -> bool:
    """Not merely as the start of a longer name: 3.2.11 has another date than 3.2, and the Quay SDK another author."""
    if name.text[0].isdigit():
        return bool(re.search(rf"(?<![\d.]){re.escape(name.text)}(?:\.0)?(?!\.?\d)", text))
    return bool(_found([name], re.sub(rf"{re.escape(name.text)} (?=[A-Z]{{2}})", "", text)))


def _found(names: Sequence[Name], text: str) -> list[Name]:
    folded = fold(text)
    return [name for name in names if name.is_in(text, folded)]
