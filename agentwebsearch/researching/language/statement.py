"""A sentence taken apart for comparing."""

import re
import unicodedata
from functools import cached_property

from agentwebsearch.core.text import fold, terms
from agentwebsearch.researching.language.date_mentions import take_dates
from agentwebsearch.researching.language.figures import Figure, slot
from agentwebsearch.researching.language.lexicon import VOCABULARY, Language, any_of, language_of, listed, whole
from agentwebsearch.researching.language.quantities import take_quantities

_LONGEST = 2000
_FOOTNOTE = re.compile(r"\[(?:\d{1,3}|[a-z])(?:[,–-] ?\d{1,3})*\]")
_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
_MARKS = str.maketrans({"’": "'", "‘": "'", "´": "'", "٫": ".", "٬": ",", "‑": "-", "‐": "-"})
_CONTRACTION = re.compile(r"\b(?:(?:wo|ca|sha|ai)n't|(do|does|did|is|are|was|were|has|have|had|\w+ld)n'?t|(\w+)n't)\b")
_NUMBER_SIGN = re.compile(r"\bno\. ?(?=\d)")
_SYMBOL_NAME = re.compile(r"(?<=[a-z])(?:\+\+|#)")
_CLAUSE_MARK = re.compile(r"[,;:()、—]")
_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]")
_HIRAGANA = re.compile("[\u3041-\u309f]+")
_FOREIGN_NEGATION = re.compile(whole(any_of(listed(VOCABULARY["foreign_negation"]))))
_KOREAN_NEGATION = re.compile(r"(?:않|없|아니|아닌|아닙|못하|못합|못했)\w*")
_KOREAN_ENDING = re.compile(
    r"(?<=\w\w)(?:[하한합했해되된됩됐]|이다|입니|이었)\w*|(?<=\w)(?:에서|으로|습니다|[은는이가을를의에로와과도지다])+\b"
    r"|\b(?:이다|입니|이었)\w*"
)

_SAYS = (
    "says?|said|reports that|reported that|states that|confirm(?:s|ed)|announced|claim(?:s|ed)|found that|shows? that"
)
_ATTRIBUTION = re.compile(
    rf"^[^,]{{0,60}}?\b(?:{_SAYS})\b(?: that)?,? (?=\S+ \S+ \S)|, [^,]{{0,60}}\b(?:{_SAYS})\b[^,]{{0,40}}$"
    r"|\b(?:according to|laut|selon|según|secondo|по данным) [^,]{1,60}(?:,|$)|^(?:据|根据|據)[^，,]{1,20}[，,]"
    r"|^[^、]{1,20}によると、?",
    re.IGNORECASE,
)
_TRAILING_CLAUSE = re.compile(
    r"(?:;|, (?:and|but|which|so|while|although|though|because|making|meaning|und|aber|et|mais|y|pero) ).*"
)


class Statement:
    """`words` are the meanings of its content words, in order; figures and negations are kept apart from them."""

    def __init__(self, text: str, language: Language | None = None) -> None:
        self.text = text
        self.language = language = language or language_of(text)
        written = _tidied(text)
        capitalised = [
            word for word in re.findall(r"[^\W\d_]+", written) if not word.islower() and word != word.lower()
        ]
        self._capitalised = frozenset(map(fold, capitalised)) - language.function
        opening = capitalised[:1] if written[:1].isupper() and not written[1:2].isupper() else []
        self.names = frozenset(
            language.meaning(word) for word in map(fold, capitalised[len(opening) :]) if word in self._capitalised
        )
        """The capitalised words, save the sentence's first."""

        folded = _SYMBOL_NAME.sub(lambda sign: "sharp" if sign[0] == "#" else "plusplus", fold(written))
        self.opens_with_pronoun = bool(language.pattern("pronouns").match(folded))
        """Whether it needs the sentence before it to say what it is about."""
        rest, dates = take_dates(_NUMBER_SIGN.sub("#", folded), language, self._capitalised)
        labelled = self._capitalised | {"version", "chapter", "section", "line", "route", "step", "phase", "type"}
        rest, quantities = take_quantities(rest, language, labelled)
        self.figures: list[Figure] = sorted([*dates, *quantities], key=slot)

        clauses = [_clause(clause, language) for clause in _clauses(rest, language)]
        self.words = tuple(dict.fromkeys(word for words, _ in clauses for word in words))
        self.word_set = frozenset(self.words)
        self.is_negated = any(is_denied for _, is_denied in clauses)
        self.denied = frozenset(word for words, is_denied in clauses if is_denied for word in words)
        """The words of the clauses that are negated."""

    @cached_property
    def core(self) -> "Statement":
        """Without who says so, and without a clause that is tacked on."""
        text = _TRAILING_CLAUSE.sub("", _ATTRIBUTION.sub(" ", self.text[:_LONGEST])).strip(' ,"“”')
        return self if text == self.text else Statement(text, self.language)


def _tidied(text: str) -> str:
    text = unicodedata.normalize("NFKC", _FRACTION.sub(" ", text[:_LONGEST].translate(_MARKS)))
    text = _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), text)
    return " ".join(_FOOTNOTE.sub("", text).split()).lstrip('"“„«「*')


def _clauses(text: str, language: Language) -> list[str]:
    if language.code == "en":
        text = _CONTRACTION.sub(lambda match: f"{match[1] or match[2] or ''} not", text)
    # In Japanese and Korean the negation comes last, and commas set off mere phrases.
    parts = [text] if language.code in ("ja", "ko") else _CLAUSE_MARK.split(text)
    return [clause for part in parts for clause in language.pattern("joining").split(part)]


def _clause(text: str, language: Language) -> tuple[list[str], bool]:
    """Its content words, and whether it is negated."""
    exempt = language.pattern("affirming").findall(text)
    text = language.pattern("affirming").sub(" ", text)
    text, denials = language.pattern("negation").subn("", text)
    if language.code == "en":
        text, foreign = _FOREIGN_NEGATION.subn("", text)
        denials += foreign
    elif language.code == "ko":
        text, denying_verbs = _KOREAN_NEGATION.subn("", text)
        denials += denying_verbs
        text = _KOREAN_ENDING.sub("", language.pattern("function").sub("", text))
    elif language.code in ("zh", "ja"):
        text = language.pattern("function").sub(" ", text) + "".join(exempt)
        # One by one: among pairs, a character that is added would look like one that is replaced.
        text = _HAN.sub(r" \g<0> ", _HIRAGANA.sub(" ", text))
    elif language.code == "th":
        text = language.pattern("function").sub("", text).replace(" ", "")
    words = [language.meaning(word) for word in terms(text) if word not in language.function or _is_name(word, text)]
    # In these, two negations cancel out; in many other languages they belong together.
    return words, denials % 2 == 1 if language.code in ("zh", "ja") else denials > 0


def _is_name(word: str, clause: str) -> bool:
    """Whether a lone letter names a thing, as in "plan A" and "vitamin D"."""
    return len(word) == 1 and bool(re.search(rf"\b(?:plan|vitamin|type|class|group|option|hepatitis) {word}\b", clause))
