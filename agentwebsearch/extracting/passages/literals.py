"""What a query wants letter for letter: identifiers, flags, error messages and quoted phrases."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from agentwebsearch.core.stop_words import STOP_WORDS
from agentwebsearch.core.text import HANGUL, UNSPACED, fold, words

Kind = Literal["code", "phrase", "name", "message", "word"]
"""Only `code` and `phrase` are surely meant literally. A `name`, such as `KeepAlive`, may be a brand's; a `message`
has parts that vary; and a `word` merely gains from being defined."""

_MAX_LITERALS = 12
_MAX_LENGTH = 300
_MAX_NAME_WORDS = 4
_LETTER = f"[^\\W{UNSPACED}{HANGUL}]"
_TOKEN = re.compile(
    r'(?<!\d)"(?P<a>[^"]+)"|[“„](?P<b>[^“”]+)[“”]|`(?P<code>[^`]+)`|「(?P<c>[^」]+)」|«(?P<d>[^»]+)»'
    rf"|(?<!\S)['‘](?P<e>[^'’]+)['’](?!\w)|[^\s{UNSPACED}{HANGUL}，。？！、；：（）]+"
)
_MESSAGE = re.compile(r"(?:Uncaught )?(?:[\w.]*(?:error|exception|warning)|fatal|panic)(?:\[\w+\])?: \S+ \S", re.I)
_CODE = re.compile(
    r"--[^\W_][\w.-]*|-[A-Za-z]|\\[A-Za-z?!][\w+]*|[$@%][A-Za-z_][\w.]*|<[\w-]+>|~?(?:/[\w.{}-]+){2,}/?|\.[a-z][\w.-]+"
    r"|(?=.*[^\W\d_])[\w.-]*_[\w.-]*|[^\W\d]\w*(?:(?:::|->|#)[^\W\d]\w*)+"
)
_DOTTED = re.compile(r"[A-Za-z]\w*(?:\.[A-Za-z][\w-]+)+")
_BRAND = re.compile(r"\.(?:js|net|com|org|io|ai|dev|gov|edu|de|fr|uk|cn)$", re.IGNORECASE)
_NAME = re.compile(r"[A-Za-z\d]*(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2})[A-Za-z\d]*|[A-Z]+-?\d{3,}[\d-]*|0x[\da-fA-F]+", re.A)
_COMPOUND = re.compile(r"-?[A-Za-z]\w*(?:-\w+)+|-[A-Za-z]\w+|[A-Z]{4,}")
_TAG = re.compile(r"<[\w-]+>")
_LIKELY_NAME = re.compile(r"[A-Z]{6,}|[A-Z]\w*(?:-[A-Z]\w+)+|\w+(?:-\w+){2,}", re.ASCII)
_VERSION = re.compile(r"[vV]?\d{1,4}(?:\.\d{1,3}){2,3}")
_QUALIFIER = re.compile(r"\.|::|->|#")
# Emphasis, code spans, links and escapes, which Markdown puts between the characters that a page shows.
_MARKUP = r"[\\*`\[\]]{0,6}"
_SPACE = r"[\\*`\[\]]{0,6}\s[\s>]{0,80}+[\\*`\[\]]{0,6}"
_VARIANTS = {
    "-": "[-‐‑–−]",
    "$": r"\$\{?",
    "--": r"(?:\\?-\\?-|[–—]-?)(?:\\?\[no-?\\?\]-?)?",
    **dict.fromkeys("'’‘\"“”", "['’‘\"“”`]"),
}


@dataclass(frozen=True)
class ExactTerm:
    text: str
    """As typed, without quotes and a call's brackets."""
    kind: Kind

    def search(self, text: str, folded: str) -> re.Match[str] | None:
        """Where it stands as a whole. Letter case counts only in a short flag, where `-a` is not `-A`."""
        if self._longest_run not in folded:
            return None
        is_short_flag = self.text[0] in "-\\" and len(self.text) <= 3
        return self.as_typed.search(text) if is_short_flag else self._folded.search(folded)

    @cached_property
    def as_typed(self) -> re.Pattern[str]:
        return self._pattern(self.text)

    @cached_property
    def qualified(self) -> "tuple[str, ExactTerm] | None":
        """Of `Quay.moor`, the owner and the member, since a manual lists `moor` under `Quay`."""
        *owners, member = _QUALIFIER.split(self.text)
        is_qualified = self.kind == "code" and owners and owners[-1].isidentifier() and member.isidentifier()
        return (fold(owners[-1]), ExactTerm(member, "code")) if is_qualified else None

    @property
    def is_likely_name(self) -> bool:
        """Whether it is shaped like `ECONNRESET` or `Content-Type`, so that a look-alike must not pass for it."""
        return self.kind != "word" or bool(_LIKELY_NAME.fullmatch(self.text))

    @cached_property
    def without_sigil(self) -> "ExactTerm | None":
        """Of `$depth`, `depth`: a manual may use the one and define the other."""
        name = self.text[1:]
        return ExactTerm(name, "code") if self.text[0] in "$@" and len(name) > 1 and name.isidentifier() else None

    @cached_property
    def _folded(self) -> re.Pattern[str]:
        return self._pattern(fold(self.text))

    @cached_property
    def _longest_run(self) -> str:
        text = self.text.lstrip("vV") if _VERSION.fullmatch(self.text) else self.text
        return max(re.findall(r"[^\W_]+", fold(text)), key=len, default="")

    def _pattern(self, text: str) -> re.Pattern[str]:
        if _VERSION.fullmatch(text):
            number = r"\\?\.".join(text.lstrip("vV").split("."))
            return re.compile(rf"(?<!\d)(?<!\d\.)[vV]?{number}(?!\.?\d)")
        pattern = ""
        for token in re.findall(r"^--(?=\w)|[^\W_]+|\s+|\S", text):
            if token.isspace():
                pattern += _SPACE
            else:
                pattern += _MARKUP if pattern and not pattern.endswith(_SPACE) else ""
                pattern += _VARIANTS.get(token) or re.escape(token)
        if _TAG.fullmatch(text):
            pattern = pattern.removesuffix(">") + r"(?:\s[^<>]{0,300})?>"
        is_flag = text.startswith("-")
        if is_flag:
            pattern = rf"(?<!{_LETTER})(?<!-){pattern}"
        elif re.match(_LETTER, text):
            pattern = rf"(?<!{_LETTER}){pattern}"
        if re.fullmatch(_LETTER, text[-1:]):
            pattern += rf"(?!{_LETTER}|\\_{'|-[a-zA-Z0-9]' if '-' in text and ' ' not in text else ''})"
        return re.compile(pattern)


@dataclass(frozen=True)
class ExactQuery:
    terms: tuple[ExactTerm, ...]
    is_bare: bool
    """Whether the query asks for these and nothing else, so that only their own places match."""
    is_question: bool = False
    """Whether it has other words too, if only stop words."""


def exact_query(query: str) -> ExactQuery:
    """The terms of a query that are matched literally.

    >>> [term.text for term in exact_query('Is --dry-run, os.getcwd() or "low tide" new?').terms]
    ['--dry-run', 'os.getcwd', 'low tide']
    """
    query = query.strip()
    if _MESSAGE.match(query):
        return ExactQuery((ExactTerm(query[:_MAX_LENGTH], "message"),), is_bare=False)
    terms, others = [], []
    tokens = list(_TOKEN.finditer(query))
    for token in tokens:
        if token.lastgroup:
            quoted = token[token.lastgroup].strip()
            term = _term(quoted, is_alone=True) if " " not in quoted else None
            term = term if term and term.kind == "code" else ExactTerm(quoted, "phrase")
        else:
            term = _term(token[0], is_alone=token[0] == query)
        if term and fold(term.text).strip() and len(term.text) <= _MAX_LENGTH:
            terms.append(term)
        if not term or term.kind == "word":
            others += words(token[0])
    others += words(_TOKEN.sub(" ", query))
    is_bare = bool(terms) and len(terms) <= _MAX_LITERALS and STOP_WORDS.issuperset(others)
    is_bare = is_bare and any(term.kind != "word" for term in terms)
    return ExactQuery(tuple(dict.fromkeys(terms))[:_MAX_LITERALS], is_bare, bool(others))


def whole_name(query: str) -> ExactTerm | None:
    """A short query as the name that an entry may have, such as `timeout connect`."""
    parts = query.split()
    is_short = 0 < len(parts) <= _MAX_NAME_WORDS and len(query) <= _MAX_LENGTH
    is_name = is_short and all(re.fullmatch(r"\w[\w.-]*", part) for part in parts)
    return ExactTerm(" ".join(parts), "word") if is_name else None


def _term(token: str, *, is_alone: bool) -> ExactTerm | None:
    if not any(map(str.isalnum, token)):
        return (
            ExactTerm(token, "code")
            if is_alone or re.fullmatch(r"[<>=!&|?:@#~*+-]{2,4}(?<!--)(?<![?!]{2})", token)
            else None
        )
    text = re.sub(r"['’]s$", "", token.lstrip("([¿¡").rstrip(".,;:?!)]"))
    name, bracket, arguments = text.partition("(")
    if bracket and arguments != "s" and re.fullmatch(r"[A-Za-z_][\w.:]*", name):
        return ExactTerm(name, "code")
    # The value of `--color=auto` is the caller's own.
    text = text.partition("=")[0] or text
    if _CODE.fullmatch(text) or (_DOTTED.fullmatch(text) and not _BRAND.search(text)):
        return ExactTerm(text, "code")
    if _NAME.fullmatch(text) or _VERSION.fullmatch(text):
        return ExactTerm(text, "name")
    if is_alone and re.fullmatch(r"-[A-Za-z][\w-]*", text):
        return ExactTerm(text, "code")
    return ExactTerm(text, "word") if text and (is_alone or _COMPOUND.fullmatch(text)) else None
