"""What a line says, in many languages. A classifier knows the sentences of notices, which vary without end. The
`.ini` files beside this one hold fixed phrases, such as the labels of buttons, by kind and language.

Semicolons separate phrases. In a phrase, `(a|b)` is a choice, `(a|)` is optional, `word*` takes any ending and `…`
skips a few words. Case, accents and punctuation do not count, and English contractions are spelt out.

A phrase may stand anywhere in a line. A *label*, such as "Not found", is so short that it must be the whole line, or
a whole part of a title.
"""

import configparser
import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from importlib import resources

from agentwebsearch.core.text import DENSE, terms
from agentwebsearch.extracting.walls import classifier

_MAX_LINE = 700
_MAX_LABEL = 70
_MAX_TITLE = 200
_KEY_LENGTH = 4
_MAX_SENTENCES = 6
_LIKELY = 0.5
_LEAST_FOR_A_KIND = 0.35
_GAP = r"(?:\S+ ){0,9}?"

_OWN_WORD = re.compile(f"(?<={DENSE.pattern})(?=.)")
_CONTRACTION = re.compile(r"\b(?:cannot|can['’]t)\b|n['’]t\b|['’](?:re|ve|m)\b|(?<=\bit)['’]s\b|(?<=here)['’]s\b", re.I)
_SPELT_OUT = {"cannot": "can not", "can't": "can not", "n't": " not", "'re": " are", "'ve": " have", "'m": " am"}
_TITLE_BREAK = re.compile(r" [-/] |[|:·•–—»«‹›!.,()\[\]_，。！：｜]|(?<=[^\x00-\x7f])-")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?؟।])\s|(?<=[。！？])| [-–—|·•»] |[|｜]")
# Stand-ins that carry a table's syntax through `terms`, which drops punctuation.
_SYNTAX = {"(": " 0open ", ")": " 0close ", "|": " 0or ", "…": " 0gap ", ";": " 0end ", "*": "0any"}


def words_of(text: str) -> list[str]:
    """Folded words. Where a script has no spaces, or attaches its particles, each character is a word."""
    if "'" in text or "’" in text or "cannot" in text.lower():
        text = _CONTRACTION.sub(lambda found: _SPELT_OUT.get(found[0].lower().replace("’", "'"), " is"), text)
    return terms(text if text.isascii() else _OWN_WORD.sub(" ", text).replace("ı", "i"))


class _Phrase:
    """One phrase as steps, each a list of choices. It is compiled only once a line has one of its `keys`."""

    def __init__(self, source: str) -> None:
        self.steps = [
            [choice.split() for choice in (group or word).split("0or")]
            for group, word in re.findall(r"0open (.*?) 0close|(\S+)", source)
        ]

    @property
    def keys(self) -> set[str]:
        """The beginnings of the words, one of which a matching line must have. Long words are the rarest."""
        needed = [[max(choice, key=len) for choice in step] for step in self.steps if all(step) and step != [["0gap"]]]
        rarest = max(needed, key=lambda words: min(len(word.removesuffix("0any")) for word in words))
        return {word[:_KEY_LENGTH] for word in rarest}

    @functools.cached_property
    def pattern(self) -> re.Pattern[str]:
        def word_pattern(word: str) -> str:
            return _GAP if word == "0gap" else word.replace("0any", r"\S*+") + " "

        steps = ("|".join("".join(map(word_pattern, choice)) for choice in step) for step in self.steps)
        return re.compile(" " + "".join(f"(?:{step})" for step in steps))


@functools.cache
def tables() -> dict[str, dict[str, str]]:
    """Each kind's phrases by language, as written."""
    parser = configparser.ConfigParser(interpolation=None)
    for file in resources.files(__name__).iterdir():
        if file.name.endswith(".ini"):
            parser.read_string(file.read_text(encoding="utf-8"))
    return {kind: dict(parser[kind]) for kind in parser.sections()}


@functools.cache
def _index(kind: str) -> dict[str, list[_Phrase]]:
    source = ";".join(tables().get(kind, {}).values()).translate(str.maketrans(_SYNTAX))
    index = defaultdict(list)
    for written in filter(None, " ".join(words_of(source)).split("0end")):
        phrase = _Phrase(written)
        for key in phrase.keys:
            index[key].append(phrase)
    return dict(index)


WALLS = (
    *("challenge", "rate_limit", "region", "ban", "refusal", "browser", "login"),
    *("paywall", "remainder", "consent", "age", "missing", "outage", "parked"),
)
"""The classifier's kinds of sentence that announce a wall. Its others are `offer`, `appeal` (for a donation or the
like), `script` (asking for JavaScript), `advice` ("try again later") and `none`."""


class Wording:
    """One line of a page, ready for matching. Only its beginning is looked at, which bounds the work."""

    def __init__(self, text: str) -> None:
        self.text = text[:_MAX_LINE]
        self.words = words_of(self.text)
        self._spaced = f" {' '.join(self.words)} "
        self._keys = {word[:_KEY_LENGTH] for word in self.words}

    @functools.cached_property
    def sentences(self) -> list[list[str]]:
        """The words of each sentence, or of each part of a title."""
        parts = _SENTENCE_BREAK.split(self.text)
        sentences = [self.words] if len(parts) == 1 else map(words_of, parts)
        return [words for words in sentences if words][:_MAX_SENTENCES]

    @functools.cached_property
    def readings(self) -> list[dict[str, float]]:
        """For each sentence, the probability of each kind."""
        return list(map(classifier.shipped_classifier().probabilities, self.sentences))

    def probability(self, *kinds: str) -> float:
        """That the likeliest sentence is of one of these kinds."""
        return max((sum(map(reading.__getitem__, kinds)) for reading in self.readings), default=0.0)

    @functools.cached_property
    def _kinds(self) -> set[str]:
        """A sentence may be a wall, and lie between two kinds. It then counts as the likelier."""
        found = set()
        for reading in self.readings:
            if reading["none"] < _LIKELY:
                is_wall = sum(map(reading.__getitem__, WALLS)) >= _LIKELY
                kind = max(WALLS if is_wall else reading, key=reading.__getitem__)
                found.update([kind] if reading[kind] >= _LEAST_FOR_A_KIND else [])
        return found

    def says(self, kind: str) -> bool:
        """Whether a sentence of this kind, or a phrase from its table, stands anywhere in the line.

        >>> Wording("Désolé, cette page n’existe plus.").says("missing")
        True
        """
        if kind in WALLS or kind == "offer":
            return kind in self._kinds
        return any(pattern.search(self._spaced) for pattern in self._patterns(kind))

    def is_label(self, kind: str) -> bool:
        """Whether the line is nothing but labels of this kind, and words such as "error".

        >>> Wording("Error 404: Not Found").is_label("missing"), Wording("404 ways to cook").is_label("missing")
        (True, False)
        """
        labels = list(self._patterns(f"{kind} label")) if len(self.text) <= _MAX_LABEL else []
        if not any(label.search(self._spaced) for label in labels):
            return False
        patterns = labels + list(self._patterns("filler label"))
        spaces = [at for at, character in enumerate(self._spaced) if character == " "]
        reached = {0}
        for start in spaces:
            if start in reached:
                fitting = [pattern for pattern in patterns if pattern.match(self._spaced, start)]
                reached.update(
                    end for end in spaces for pattern in fitting if pattern.fullmatch(self._spaced, start, end + 1)
                )
        return spaces[-1] in reached

    def has_label(self, kind: str) -> bool:
        """Whether a whole part of this title is such a label, as in "Sign in | Harbour Desk"."""
        return any(self._patterns(f"{kind} label")) and any(part.is_label(kind) for part in (self, *self.parts))

    @functools.cached_property
    def parts(self) -> list["Wording"]:
        return [Wording(part) for part in _TITLE_BREAK.split(self.text[:_MAX_TITLE]) if part.strip()]

    def _patterns(self, kind: str) -> Iterator[re.Pattern[str]]:
        index = _index(kind)
        return (phrase.pattern for key in self._keys & index.keys() for phrase in index[key])
