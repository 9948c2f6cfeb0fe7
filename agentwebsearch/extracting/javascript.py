"""Just enough JavaScript to read the strings and object literals that a script states plainly. Nothing is run."""

import json
import re
from collections.abc import Sequence
from itertools import islice

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html import ParsedPage

MAX_TOKENS = 3_000_000

# A string that is never closed ends with its line, so that no character is looked at twice.
_TOKEN = re.compile(
    r"""//[^\n]*+|/\*.*?(?:\*/|\Z)|<!--[^\n]*+|-->|("(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?"""
    r"|\d[\d.]*+(?:e[-+]?\d++)?|[\w$]++|=>|[=!]==?|\S|\n)",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "", "f": "", "\n": ""}
_OWN_ORIGIN = re.compile(r"(?:(?:window|document|self)\.)?location\.origin")
_SUBSTITUTED_ORIGIN = re.compile(rf"^\$\{{{_OWN_ORIGIN.pattern}\}}")
_ENDS_EXPRESSION = frozenset({",", ";", ")", "}", "]", "\n"})
_RUNNABLE_TYPES = ("", "module", "text/javascript", "application/javascript")
_MAX_EXPRESSION_TOKENS = 40
_MAX_LOOKUPS = 3


def running_scripts(page: ParsedPage) -> list[LexborNode]:
    """The script elements that a browser of today runs."""
    return [
        node
        for node in page.data_elements.scripts
        if node.attrs.sget("type").strip().lower() in _RUNNABLE_TYPES
        and "nomodule" not in node.attrs
        and (node.parent is None or node.parent.tag != "noscript")
    ]


def tokens_of(code: str) -> list[str]:
    """Names, numbers, strings with their quotes, signs and line feeds, without comments.

    >>> tokens_of("go('//a') // now")
    ['go', '(', "'//a'", ')']
    """
    return [token for found in islice(_TOKEN.finditer(code), MAX_TOKENS) if (token := found[1])]


def is_string(token: str) -> bool:
    return len(token) > 1 and token[0] in "\"'`" and token[-1] == token[0]


def unquoted(token: str) -> str:
    """The value of a string; any other token as it is."""
    if not is_string(token):
        return token
    if "\\" not in token:
        return token[1:-1]
    text = _ESCAPE.sub(lambda sign: _ESCAPED.get(sign[3], sign[3]) or _by_code(sign), token[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _by_code(sign: re.Match[str]) -> str:
    return "" if sign[3] else chr(int(sign[1] or sign[2], 16))


def address_at(tokens: Sequence[str], start: int, lookups: int = _MAX_LOOKUPS) -> str | None:
    """The address that the expression at `start` gives, if it only joins strings and constants.

    The page's own origin and fragment count as empty, which leaves a relative address.

    >>> address_at(tokens_of("location.origin + base + '/a'; var base = '/v2'"), 0)
    '/v2/a'
    >>> address_at(tokens_of("'/' + language()"), 0)
    """
    terms = [""]
    for token in tokens[start : start + _MAX_EXPRESSION_TOKENS]:
        if token == "+":
            terms.append("")
        elif token in _ENDS_EXPRESSION and (terms[-1] or token != "\n"):
            break
        elif token != "\n":
            terms[-1] += token
    address = ""
    for term in terms:
        value = _value_of(term, tokens, lookups)
        if value is None:
            return None
        address += value
    return address or None


def _value_of(term: str, tokens: Sequence[str], lookups: int) -> str | None:
    if is_string(term) and len(tokens_of(term)) == 1:
        text = _SUBSTITUTED_ORIGIN.sub("", unquoted(term))
        return None if "${" in text else text
    if _OWN_ORIGIN.fullmatch(term) or re.fullmatch(r"(?:\w{1,9}\.)?location\.hash", term):
        return ""
    if not lookups or not term.isidentifier():
        return None
    assignments = [at for at, token in enumerate(tokens[:-2]) if token == term and tokens[at + 1] in ("=", "+")]
    plain = [at for at in assignments if tokens[at + 1] == "="]
    is_constant = len(plain) == 1 and not any(tokens[at + 1 : at + 3] == ["+", "="] for at in assignments)
    return address_at(tokens, plain[0] + 2, lookups - 1) if is_constant else None


def as_json(literal: Sequence[str]) -> str:
    """The tokens of an object literal as JSON. Where it holds code, the result is not valid.

    >>> as_json(tokens_of("{a: 'b', 200: [-1, true,],}"))
    '{"a":"b","200":[-1,true]}'
    """
    tokens = [token for token in literal if token != "\n"]
    written = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        if is_string(token) or following == ":":
            written.append(json.dumps(unquoted(token), ensure_ascii=False))
        elif token != "," or following not in ("}", "]"):
            written.append("null" if token == "undefined" else token)
    return "".join(written)
