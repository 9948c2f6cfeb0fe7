"""The search operators that people type into a query. `site:` is enforced here; the others are only recognised."""

import fnmatch
import re
from dataclasses import dataclass
from urllib.parse import unquote

from ada_url import URL

from agentwebsearch.core.urls import has_public_suffix, host_of, parse_typed
from agentwebsearch.errors import Failure

# After a digit, the mark stands for inches.
_PHRASE = r'(?<!\d)"[^"]*"|[“„][^“”]*[“”]'
# A Chinese keyboard gives the wide colon, and needs no space before the operator.
_START = r"(?<![A-Za-z0-9_/.:=&?@-])"
# Nor do Chinese, Japanese and Korean need one after a host.
_HOST_BEFORE_CJK = r"[A-Za-z0-9.-]+\.[A-Za-z]{2,}(?=[\u3040-\u9fff\uac00-\ud7af][^\s./]*+(?!\S))"
_ADDRESS = r'(?:(?!,-?(?i:site):)[^\s()"|;，。、；？！（）]|\([^\s()]*\))++'
_ALTERNATIVES = r"\([\w.-]++(?:(?: (?i:OR) | ?[|,] ?)[\w.-]++)*+\)"
_SITE = rf'\+?(?i:site)[:：](?P<value>"[^"\s]+"|{_ALTERNATIVES}|{_HOST_BEFORE_CJK}|{_ADDRESS})[,;，。、；？！]?'
# Editors and keyboards turn the hyphen into other dashes.
_NEGATION = r"(?:[-–−－]|NOT\s+)"
_SITE_TOKEN = re.compile(
    rf"{_PHRASE}|{_START}(?P<negated>{_NEGATION})?{_SITE}|(?P<opens>{_START}{_NEGATION}\()|(?P<closes>\))"
)
# What is left around the operators once each is replaced by NUL, which no query holds.
_LOWER_CASE_OR = re.compile(r"(?<=\0)\s+or\s+(?=\0)", re.IGNORECASE)
_SITE_RUN = re.compile(r"\0(?:\s*+(?:OR|AND|\|)?\s*+\0)*")
_BRACKETED_RUN = re.compile(rf"{_NEGATION}?\(\s*\0\s*\)")
_JOINED_RUN = re.compile(r"(?:(?<!\S)(?:OR|AND|\|)\s+)?\0(?:\s+(?:OR|AND|\|)(?!\S))?")

_NAMED = r"filetype|ext|(?:all)?in(?:title|url|text|body|anchor)|before|after|related"
_OTHER_OPERATOR = re.compile(
    rf"(?<![^\s(])(?:-?(?P<named>(?i:{_NAMED})):(?:{_PHRASE}|\S+)"
    rf"|(?P<excluded_words>-(?:{_PHRASE}|[^\W\d]\S*))|(?P<OR>OR)(?!\S))|(?P<quotes>{_PHRASE})"
)


@dataclass(frozen=True)
class Site:
    """A host with its subdomains, and perhaps a path. `www.` is a subdomain like any other."""

    host: str
    path: str = ""

    def covers(self, url: str) -> bool:
        """A path ends at a whole segment or a file's extension, unless it ends in `*`.

        >>> [Site("a.org", "/doc").covers(f"https://www.a.org/{path}") for path in ("Doc/1", "doc.html", "docker")]
        [True, True, False]
        """
        if not f".{host_of(url)}".endswith(f".{self.host}"):
            return False
        path, pattern = f"{_path_of(url)}/", re.sub(r"[?\[]", r"[\g<0>]", self.path)
        return any(fnmatch.fnmatchcase(path, pattern + ending) for ending in ("/*", ".[a-z]*"))


@dataclass(frozen=True)
class Operators:
    text: str
    """The query with its `site:` operators spelt as engines expect them."""
    words: str
    """The query without them."""
    included: tuple[Site, ...]
    excluded: tuple[Site, ...]
    others: tuple[str, ...]
    """The other kinds in use: `quotes`, `excluded_words`, `OR`, or a name such as `filetype`."""


def parse_operators(query: str) -> Operators:
    """Any one of the included sites will do. A `site:` inside quotes, or without a domain, is only a word.

    >>> found = parse_operators('"spring tide" (Site:a.org/Sea or site:b.org) -site:www.a.org ext:pdf')
    >>> found.text
    '"spring tide" (site:a.org/Sea OR site:b.org) -site:www.a.org ext:pdf'
    >>> found.words, found.excluded, found.others
    ('"spring tide" ext:pdf', (Site(host='www.a.org', path=''),), ('quotes', 'ext'))
    """
    included: list[Site] = []
    excluded: list[Site] = []
    spellings: list[str] = []
    in_negated_group = False

    def take(token: re.Match[str]) -> str:
        nonlocal in_negated_group
        if token["opens"] or token["closes"]:
            in_negated_group = bool(token["opens"])
        values = _values(token["value"] or "")
        sites = [site for value in values if (site := _site(value))]
        if not sites or len(sites) < len(values):
            return token[0]
        (excluded if token["negated"] or in_negated_group else included).extend(sites)
        sign, joint = ("-", " ") if token["negated"] else ("", " OR ")
        before = " " if query[: token.start()][-1:].strip(" (") else ""
        after = " " if query[token.end() :][:1].strip(" )") else ""
        spellings.append(before + joint.join(f"{sign}site:{value}" for value in values) + after)
        return "\0"

    marked = _LOWER_CASE_OR.sub(" OR ", _SITE_TOKEN.sub(take, query.replace("\0", " ")))
    text = "".join(part + spelling for part, spelling in zip(marked.split("\0"), [*spellings, ""], strict=True))
    words = " ".join(_JOINED_RUN.sub(" ", _BRACKETED_RUN.sub("\0", _SITE_RUN.sub("\0", marked))).split())
    kinds = ((found["named"] or "").lower() or str(found.lastgroup) for found in _OTHER_OPERATOR.finditer(words))
    return Operators(text, words, tuple(included), tuple(excluded), tuple(dict.fromkeys(kinds)))


def without_operators(words: str) -> str:
    """For an engine that would require an operator as if it were a word. Quoted phrases stay.

    >>> without_operators('"spring tide" OR neap -moon filetype:pdf intitle:table')
    '"spring tide" neap table'
    """

    def kept(found: re.Match[str]) -> str:
        is_wanted_word = "in" in (found["named"] or "").lower() and not found[0].startswith("-")
        return found[0].partition(":")[2] if is_wanted_word else found["quotes"] or ""

    return " ".join(_OTHER_OPERATOR.sub(kept, words).split())


def is_domain(name: str) -> bool:
    """Whether the name is like `example.org` or `edu`."""
    return bool(re.fullmatch(r"[\w.-]+", name)) and ("." in name or has_public_suffix(name))


def _values(typed: str) -> list[str]:
    """The addresses of one operator, without scheme or the sentence's punctuation. Hosts may be joined by commas."""
    if re.fullmatch(_ALTERNATIVES, typed):
        return [host for host in re.findall(r"[\w.-]+", typed) if host.upper() != "OR"]
    value = re.sub(r"^(?i:https?)://", "", typed.strip('"').rstrip(".,:!?"))
    return [value] if "/" in value else value.split(",")


def _site(value: str) -> Site | None:
    try:
        url = parse_typed(value.lstrip("*.")).href
    except Failure:
        return None
    return Site(host_of(url), _path_of(url)) if is_domain(host_of(url)) else None


def _path_of(url: str) -> str:
    return unquote(URL(url).pathname).lower().rstrip("/")
