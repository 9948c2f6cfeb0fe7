"""Where a page's script sends every visitor. One that first tests, computes or waits for something does not count."""

import re
from dataclasses import dataclass, field

from ada_url import URL

from agentwebsearch.core.urls import absolute, without_fragment
from agentwebsearch.extracting import javascript
from agentwebsearch.extracting.html import ParsedPage

MAX_DELAY = 10
"""In seconds, as for a meta refresh."""

_MAX_SCRIPT_CHARS = 4000
_MAX_SCRIPTS = 10
_MAX_DEPTH = 12
_MAX_STATEMENT_CHARS = 200

# These match a statement so far, without spaces, and with `()` or `{}` for each pair of brackets that has closed.
_NAVIGATION = re.compile(
    r"(?<![\w$.])(?:(?:window|document|self|top|parent)\.){0,2}location(?:(?:\.href)?=|\.(?:replace|assign)\()\Z"
)
_FUNCTION = r"(?:function[\w$]*\(\)\{|(?:\(\)|\w+)=>\{?)"
_SCHEDULER = (
    r"(?:(?:window\.|document\.)?(?:setTimeout\(|onload=|addEventListener\(.(?:load|DOMContentLoaded).,)"
    r"|(?:\$|jQuery)(?:\(\)\.ready)?\()"
)
_UNCONDITIONAL = re.compile(rf"(?:(?:{_SCHEDULER}|[(!]){_FUNCTION}|try\{{)*+")
_CALLS_BY_NAME = re.compile(rf"{_UNCONDITIONAL.pattern}{_SCHEDULER}?")
_CONDITION = re.compile(r"(?:else )?if\(\)\{?|else \{?|[\w$.]{1,60}(?:\(\))?(?:&&|\?)")
_DECLARED = re.compile(r"function([\w$]+)\(\)\{")
_AWAITS_ITS_BODY = re.compile(r"(?:(?:if|for|while|function[\w$]{0,60})\(\)|else |[-+=,.?:&|>])\Z")
# Where a script leaves early, or leaves something behind, going straight to its target is not the same.
_NOT_PLAIN = re.compile(r"\breturn\b|\bthrow\b|\.cookie\s{0,9}=(?!=)|Storage\.setItem|clearTimeout")


@dataclass
class _Script:
    """What one pass over the code finds."""

    navigations: list[tuple[str, str | None]] = field(default_factory=list)
    """For each, the unfinished statements around it, and its address if that is plain."""
    called: set[str] = field(default_factory=set)
    """The names that are called, or scheduled, without a condition."""
    is_late: bool = False


def script_target(page: ParsedPage) -> str | None:
    """The address of another page, if the scripts go there at once, and nowhere else."""
    code = _code_of(page)
    if "location" not in code or _NOT_PLAIN.search(code):
        return None
    script = _read(javascript.tokens_of(code), page.url)
    addresses = {address for _, address in script.navigations}
    if script.is_late or len(addresses) != 1 or not any(_runs(around, script) for around, _ in script.navigations):
        return None
    address = addresses.pop()
    target = absolute(address, page.base_url) if address else None
    return target if target and without_fragment(target) != without_fragment(page.url or "") else None


def may_navigate(page: ParsedPage) -> bool:
    """Whether a short script goes to another page without a click, under whatever other condition."""
    code = _code_of(page)
    if "location" not in code:
        return False
    script = _read(javascript.tokens_of(code), page.url)
    return not script.is_late and any(_runs(_CONDITION.sub("", around), script) for around, _ in script.navigations)


def _code_of(page: ParsedPage) -> str:
    """The short scripts that may take part in a redirect. Those of analytics stand beside them, and do not matter."""
    scripts = [node.text() for node in javascript.running_scripts(page) if "src" not in node.attrs]
    scripts.append(page.tree.body.attrs.sget("onload").removeprefix("javascript:") if page.tree.body else "")
    short = [code for code in scripts if len(code) <= _MAX_SCRIPT_CHARS]
    relevant = [code for code in short if code is scripts[-1] or re.search(r"location\b|\.cookie", code)]
    return "\n;".join(relevant) if len(relevant) <= _MAX_SCRIPTS else ""


def _read(tokens: list[str], url: str | None) -> _Script:
    script, constants = _Script(), javascript.constants_of(tokens)
    if url:
        constants |= dict.fromkeys(("location.search", "window.location.search"), URL(url).search)
    statements = [""]  # One for each open bracket.
    at = 0
    while at < len(tokens) and len(statements) <= _MAX_DEPTH:
        token = tokens[at]
        at += 1
        if javascript.is_string(token) and "".join(statements[-2:]).endswith("setTimeout("):
            at -= 1  # Code in a string is read as the function that it stands for.
            tokens[at : at + 1] = ["(", ")", "=>", "{", *javascript.tokens_of(javascript.unquoted(token)), "}"]
        elif token in (")", "}", "]") and len(statements) > 1:
            inside = statements.pop()
            if statements[-1].endswith("setTimeout(") and "," in inside:
                script.is_late |= not _is_prompt(inside.rpartition(",")[2])
            statements[-1] += token
            if token == "}" and re.match(r"(?:function[\w$]|if\(|else|try|catch|for\(|while\()", statements[-1]):
                statements[-1] = ""
        elif token == ";" or (token == "\n" and not _AWAITS_ITS_BODY.search(statements[-1])):
            statements[-1] = ""
        elif token != "\n":
            if token.isidentifier() and _CALLS_BY_NAME.fullmatch("".join(statements)):
                script.called.add(token)
            statements[-1] = (statements[-1] + token + " " * (token == "else"))[-_MAX_STATEMENT_CHARS:]
            if token in ("=", "(") and (navigation := _NAVIGATION.search(statements[-1])):
                around = "".join(statements[:-1]) + statements[-1][: navigation.start()]
                script.navigations.append((around, javascript.address_at(tokens, at, constants)))
            if token in ("(", "{", "["):
                statements.append("")
    return script


def _is_prompt(delay: str) -> bool:
    number = re.fullmatch(r"(\d{1,6}(?:e\d)?)(?:\*(\d{1,6}))?", delay)
    return number is not None and float(number[1]) * int(number[2] or 1) <= 1000 * MAX_DELAY


def _runs(around: str, script: _Script) -> bool:
    declared = _DECLARED.match(around)
    if declared and declared[1] in script.called:
        around = around[declared.end() :]
    return bool(_UNCONDITIONAL.fullmatch(around))
