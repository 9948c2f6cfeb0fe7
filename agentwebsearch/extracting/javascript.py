"""Just enough JavaScript to read the strings and object literals that a script states plainly. Nothing is run."""

import json
import re
from collections.abc import Mapping, Sequence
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
_OWN_FRAGMENT = re.compile(r"(?:(?:window|document|self)\.)?location\.hash")
_SUBSTITUTED_ORIGIN = re.compile(rf"^\$\{{{_OWN_ORIGIN.pattern}\}}")
_ENDS_EXPRESSION = frozenset({",", ";", ")", "}", "]", "\n"})
_RUNNABLE_TYPES = ("", "module", "text/javascript", "application/javascript")
_MAX_EXPRESSION_TOKENS = 40
_MAX_ADDRESS_LENGTH = 2000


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


def constants_of(tokens: Sequence[str]) -> dict[str, str]:
    """The variables that are set only once, and to an address that `address_at` can read."""
    assignments: dict[str, int | None] = {}
    for at, name in enumerate(tokens[:-2]):
        if tokens[at + 1] == "=" or (tokens[at + 1], tokens[at + 2]) == ("+", "="):
            assignments[name] = None if name in assignments or tokens[at + 1] == "+" else at + 2
    constants: dict[str, str] = {}
    for name, start in assignments.items():
        if start and (value := address_at(tokens, start, constants)):
            constants[name] = value
    return constants


def address_at(tokens: Sequence[str], start: int, constants: Mapping[str, str]) -> str | None:
    """The address that the expression at `start` gives, if it only joins strings and constants.

    The page's own origin and fragment count as empty, which leaves a relative address.

    >>> address_at(tokens_of("location.origin + base + '/a'"), 0, {"base": "/v2"})
    '/v2/a'
    >>> address_at(tokens_of("'/' + language()"), 0, {})
    """
    terms: list[list[str]] = [[]]
    for token in tokens[start : start + _MAX_EXPRESSION_TOKENS]:
        if token == "+":
            terms.append([])
        elif token in _ENDS_EXPRESSION and (terms[-1] or token != "\n"):
            break
        elif token != "\n":
            terms[-1].append(token)
    address = ""
    for term in terms:
        value = _value_of(term, constants)
        if value is None or len(address := address + value) > _MAX_ADDRESS_LENGTH:
            return None
    return address or None


def _value_of(term: list[str], constants: Mapping[str, str]) -> str | None:
    if len(term) == 1 and is_string(term[0]):
        text = _SUBSTITUTED_ORIGIN.sub("", unquoted(term[0]))
        return None if "${" in text else text
    name = "".join(term)
    return "" if _OWN_ORIGIN.fullmatch(name) or _OWN_FRAGMENT.fullmatch(name) else constants.get(name)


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
