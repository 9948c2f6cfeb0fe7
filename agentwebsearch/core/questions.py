"""A question that asks several things, split into questions that each ask one."""

import itertools
import re

from agentwebsearch.core.stop_words import STOP_WORDS
from agentwebsearch.core.text import DENSE, fold, words

MAX_PARTS = 4

_AND = r"and|und|sowie|et|y|e|en|и|а"
_ASKING = (
    r"what|which|who|whom|whose|when|where|why|how|whether|is|are|does|do|did|can|should|will"
    r"|was|wie|wer|wann|wo|warum|welche\w?|wieviele?|quel(?:le)?s?|qui|quand|où|comment|combien|pourquoi"
    r"|qué|cuál(?:es)?|quién|cuándo|dónde|cómo|cuánt[oa]s?|por qué|qual[ei]?|quais|quem|quando|onde|quant[oaie]s?"
    r"|wat|hoe|hoeveel|wanneer|waar|waarom|что|как|како[йе]|какая|какие|кто|когда|где|почему|сколько"
)
_PREPOSITION = r"in|of|on|for|with|at|to|from|after|under|by|im|von|für|bei|mit|dans|de|pour|sur|en|para|em|в|на|для"
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”|`[^`]*`|「[^「」]*」')
_NEXT_CLAUSE = re.compile(
    rf"(?<=\w[?;؟])\s+(?:(?:{_AND}|also),? )?|(?<=[？；])|，(?:以及|还有|另外|并且)?"
    rf"|(?:,? (?:{_AND}) )¿?(?=(?:(?:{_PREPOSITION}) )?(?:{_ASKING})\b)"
    r"|, and (?=the )|,? and (?=its |their )",
    re.IGNORECASE,
)
_COMPARISON = re.compile(r"compare (.+?) (?:with|to|against) (.+)", re.IGNORECASE)
_CONTRAST = re.compile(
    r"^(?:(?:what(?:'s| is| are) |explain |describe )?(?:the )?(?:\w+ )?differences? between|compare) (?=\S)"
    r"|(?<=.)(?:有什么|的)区别(?:是什么)?$",
    re.IGNORECASE,
)
_DENSE_ASKING = re.compile("什么|怎么|怎样|如何|多少|多久|哪|谁|几|吗")
_REPEATED_PREPOSITION = re.compile(rf",? (?:{_AND}|or|vs\.?|versus) (?=({_PREPOSITION}) )")
_WORD = r"[^\s,?]+"
_LIST = re.compile(rf"(?<!\S)({_WORD}(?:, {_WORD}){{0,6}}),? (?:{_AND}|or|vs\.?|versus) ({_WORD})")
_DENSE_LIST = re.compile(r"(?<![\w./-])([\w./-]+(?: ?、 ?[\w./-]+){0,6}) ?[和与及と] ?([\w./-]+)", re.ASCII)
_LONG_NAME = r"[A-Z][A-Za-z]{1,20} (?:[A-Z][a-z]{1,20}|\d[\d.]{0,8}(?<!\.))"
_LONG_NAMES = re.compile(rf"(?<!\S)({_LONG_NAME}) (?:{_AND}|or|vs\.?|versus) ({_LONG_NAME})\b")
_CONTRASTED_WORDS = re.compile(r"ifferences? between ([a-z]{1,30}) and ([a-z]{1,30})(?=\??$| in )")
_DENSE_PAIR = re.compile(r"(\w{2,4})[和与](\w{2,4})(的.{1,20}(?:分别|各)[是有为].*)")
_SETTING = re.compile(r"\bin ([A-Z]\w+(?: [A-Z][a-z]+)?)")
_NAME = re.compile(r"[A-Z]|\w[_.][a-z]|^--?\w|^\\\w|\(\)|^[\"`“]")
_PRONOUN = re.compile(r"\b(?:its?|they|their|them|he|his|she|her|es|er|sie|il|elle|sus?|он|она|его)\b|它|其")
_POSSESSIVE_PRONOUN = re.compile(r"\b(?:its|their)\b")
_ARTICLE = re.compile(r"\b(?:is|are|does|do|did) (?:an?|the) ")
_SUBJECT = re.compile(r"\b(?:does|did) (?!(?:an?|the|it) )(\w+)")
_COUNTED = re.compile(r"\b(?:many|much) \S+")
_POSSESSIVE = re.compile(r"['’]s$")


def split_question(question: str, most: int = MAX_PARTS) -> list[str]:
    """The things that a question asks, each fit to be searched for alone. Most questions are their own only part.

    The rules know English well, and the conjunctions and question words of a few other languages.

    >>> split_question("How deep is Loch Ness, and when does it freeze?")
    ['How deep is Loch Ness', 'when does it freeze Loch Ness']
    >>> split_question("default of pool_size and retry_count in Quay")
    ['default of pool_size in Quay', 'default of retry_count in Quay']
    >>> split_question("pros and cons of tidal power")
    ['pros and cons of tidal power']
    """
    text = " ".join(question.split())
    clauses = _clauses(text)
    if len(clauses) > 1:
        clauses[1:] = [_with_subject(clause, clauses[0]) for clause in clauses[1:]]
    parts = [part for clause in clauses for part in _coordinated(clause)]
    # "A and B in X and Y" asks four things.
    crossed = [piece for part in parts for piece in _coordinated(part)]
    parts = list(dict.fromkeys(crossed if len(crossed) <= most else parts))
    parts = [_CONTRAST.sub("", part) for part in parts]
    if len(parts) > most:
        parts[most - 1 :] = [" ".join(parts[most - 1 :])]
    return parts if len(parts) > 1 else [question]


def _masked(text: str) -> str:
    """Of the same length, with each quotation as one word, so that nothing splits it."""
    return _QUOTED.sub(lambda quoted: '"' + "x" * (len(quoted[0]) - 1), text)


def _clauses(text: str) -> list[str]:
    masked = _masked(text)
    if compared := _COMPARISON.fullmatch(masked):
        sides = [text[slice(*compared.span(side))] for side in (1, 2)]
        if all(len(_topic_words(side)) > 1 for side in sides):
            return sides
    clauses, start = [], 0
    for joint in _NEXT_CLAUSE.finditer(masked):
        sides = [text[start : joint.start()], text[joint.end() :]]
        if joint[0] == "，" and not all(map(_DENSE_ASKING.search, sides)):
            continue
        # "When and where was it built" has one topic.
        if all(map(_topic_words, sides)):
            clauses.append(text[start : joint.start()])
            start = joint.end()
    return [clause.strip(" ,;?¿？；") for clause in (*clauses, text[start:])]


def _coordinated(clause: str) -> list[str]:
    """One clause for each of several names that share the rest of it."""
    masked = _masked(clause)
    if joint := _REPEATED_PREPOSITION.search(masked):
        first = masked.rfind(f" {joint[1]} ", 0, joint.start())
        if first > 0:
            return [clause[: joint.start()], f"{clause[:first]} {clause[joint.end() :]}"]
    if (pair := _CONTRASTED_WORDS.search(masked)) and all(map(_topic_words, pair.groups())):
        return [clause[: pair.start(1)] + clause[slice(*pair.span(side))] + clause[pair.end() :] for side in (1, 2)]
    if pair := _DENSE_PAIR.fullmatch(clause):
        return [pair[1] + pair[3], pair[2] + pair[3]]
    if (pair := _LONG_NAMES.search(masked)) and _is_name(pair[1].split()[0]) and pair.start():
        return [clause[: pair.start()] + name + clause[pair.end() :] for name in pair.groups()]
    for listed in itertools.chain(_LIST.finditer(masked), _DENSE_LIST.finditer(masked)):
        spans = [item.span() for item in re.compile(r"[^\s,、]+").finditer(masked, *listed.span(1))]
        names = [clause[start:end] for start, end in (*spans, listed.span(2))]
        if all(map(_is_name, names)) or (listed.re is _DENSE_LIST and all(name[0].isalpha() for name in names)):
            return [clause[: listed.start()] + name + clause[listed.end() :] for name in names]
    return [clause]


def _with_subject(clause: str, first: str) -> str:
    """A clause that refers back, or names nothing itself, is about what the first one names."""
    if not _PRONOUN.search(clause) and _proper_name(clause):
        return clause
    subject = next(iter(_SETTING.findall(first)), "") or _proper_name(first) or next(iter(_SUBJECT.findall(first)), "")
    if not subject and _POSSESSIVE_PRONOUN.search(clause):
        subject = " ".join(_topic_words(_ARTICLE.split(first, maxsplit=1)[-1])[:2])
    return f"{clause} {subject}" if subject and fold(subject) not in fold(clause) else clause


def _proper_name(clause: str) -> str:
    """The first run of capitalised words, other than the "CPUs" of "how many CPUs".

    The word that opens a sentence counts only for a capital inside it.
    """
    name: list[str] = []
    for at, word in enumerate(DENSE.sub(" ", _COUNTED.sub("many", clause)).split()):
        if word[0].isupper() and _is_name(word) and (at or not word.istitle() or DENSE.search(clause)):
            name.append(_POSSESSIVE.sub("", word.rstrip(",")))
            if name[-1] != word:
                break
        elif name:
            break
    return " ".join(name)


def _is_name(word: str) -> bool:
    return bool(_NAME.search(word) or word[0].isupper()) and fold(word) not in STOP_WORDS


def _topic_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS and not re.fullmatch(_ASKING, word)]
