"""Refuses, before parsing, the markup that would take the parser far longer than its size suggests.

HTML's parsing rules search the open elements for most tags, compare each attribute with those before it, and reopen
unclosed formatting in every new paragraph. The parser cannot be interrupted, so we estimate that work from the tags.
"""

import re
from collections import Counter
from itertools import pairwise
from operator import itemgetter

from agentwebsearch.errors import Failure

MAX_TAGS = 600_000
MAX_ATTRIBUTES = 1_000
MAX_DISTINCT_NAMES = 30_000
MAX_SEARCH_STEPS = 250_000_000  # About a second. A page 10,000 levels deep needs 100 million.
QUICK_SEARCH_STEPS = 64_000_000
"""For a process that serves other calls too, since the parser holds the interpreter."""
_MAX_REOPENED_CHARS = 32_000_000
_MAX_REOPENED = 1_000_000
_UNCHECKED_SIZE = 30 * MAX_DISTINCT_NAMES  # Too few characters to hold a harmful number of names.
_FORMATTING_WEIGHT = 3
_MAX_ALIKE = 3  # The parser reopens no more than this many equal elements.
_SEARCH_REACH = 12

_VALUE = r"""=\s*+(?:"[^"]*+"|'[^']*+')?+"""
_RAW_TEXT = "|".join(rf"(?i:{name})[\s>][^<]*+(?:<(?!/(?i:{name}))[^<]*+)*+" for name in ("script", "style"))
_COMMENT = r"!--.*?(?:--!?>|(?<=--)>|\Z)"
_ONE_TAG = rf"(/?[a-zA-Z][^\s/>]*+)([^>=]*+(?:{_VALUE}[^>=]*+)*+)"
_TAG = re.compile(rf"<(?:{_COMMENT}|{_RAW_TEXT}|{_ONE_TAG})", re.DOTALL)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)\s*+(?:=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?+""")
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"}
_SELF_ENDING = {"p", "li", "dd", "dt", "td", "th", "tr", "option", "a", "tbody", "thead"}
_ENDED_BY = {"dt": "dd", "dd": "dt", "td": "th", "th": "td"}
_FORMATTING = {"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}
_INLINE = _FORMATTING | {"a", "span", "label", "sup", "sub"}
_TABLE_PARTS = {"table", "td", "th", "tr", "tbody", "thead"}
_BARRIERS = {"table", "td", "th", "object", "applet", "marquee", "template", "caption", "select"}
_BLOCKS = {"div", "section", "article", "ul", "ol", "dl", "li", "dd", "dt", "form", "center", "blockquote", "nav"}

# Most tags count towards no limit but those on their number. Passing over them in one match is several times faster.
_SHORT_TAG = rf"/?[a-zA-Z][^\s/>]*+[^>=]{{0,60}}+(?:{_VALUE}[^>=]{{0,60}}+){{0,30}}+>"
# The commonest tags in their commonest form are short tags too, but need no test of their name or their quoting.
_COMMON_TAG = r"""(?:div|span|li|p|ul|td|tr|img|svg|path|option|button|h[1-6])(?: [-a-z]{1,40}+="[^"]*+"){0,30}+>"""
_COMMON_LINK = r"""a(?: [-a-z]{1,40}+="[^"]{0,600}+"){0,10}+>"""
_COUNTED_NAME = rf"(?i:html|body|a|{'|'.join(sorted(_FORMATTING))})[\s/]"
_UNUSUAL_TAG = re.compile(
    rf"(?:[^<]*+<(?:/[a-z]++>|{_COMMON_TAG}|{_COMMON_LINK}|{_COMMENT}|{_RAW_TEXT}"
    rf"|(?!{_COUNTED_NAME}){_SHORT_TAG}|(?!/?[a-zA-Z])))*+"
    rf"[^<]*+(?:<{_ONE_TAG})?",
    re.DOTALL,
)


class DeepNesting(Failure):
    """The markup needs more steps than were allowed."""


def check_markup(text: str, *, max_steps: int = MAX_SEARCH_STEPS) -> None:
    """Raises `too_large` for a page that would take the parser too much time or memory."""
    most_tags = text.count("<")
    if most_tags > 4 * MAX_TAGS:
        raise _refusal(f"has more than {MAX_TAGS:,} tags")
    if len(text) <= _UNCHECKED_SIZE and not _may_nest_badly(most_tags, most_tags, set(), max_steps):
        unusual = set(_UNUSUAL_TAG.findall(text))
        _check_names(unusual)
        if not _may_nest_badly(most_tags, most_tags, unusual, max_steps):
            return
    tags: list[tuple[str, str]] = _TAG.findall(text)
    if len(tags) > MAX_TAGS:
        raise _refusal(f"has {len(tags):,} tags, and the limit is {MAX_TAGS:,}")
    distinct = set(tags)
    _check_names(distinct)
    if _may_nest_badly(len(tags), _most_levels(tags), distinct, max_steps):
        _check_nesting(tags, max_steps)


def _most_levels(tags: list[tuple[str, str]]) -> int:
    """An element that the very next tag closes stays open for no other."""
    return 1 + sum(
        count
        for (name, following), count in Counter(pairwise(map(itemgetter(0), tags))).items()
        if name[:1].isalpha() and following != f"/{name}" and not (following == name and name in _SELF_ENDING)
    )


def _may_nest_badly(count: int, levels: int, distinct: set[tuple[str, str]], max_steps: int) -> bool:
    formatting = [len(rest) for name, rest in distinct if rest and name.lower() in _FORMATTING]
    longest_link = max((len(rest) for name, rest in distinct if name in ("a", "A")), default=0)
    return (
        count * min(levels, count // 2) > max_steps
        or _MAX_ALIKE * len(formatting) * count > _MAX_REOPENED
        or (_MAX_ALIKE * sum(formatting) + longest_link) * count > _MAX_REOPENED_CHARS
    )


def _refusal(reason: str, kind: type[Failure] = Failure) -> Failure:
    return kind("too_large", f"The page's markup {reason}, which is too much to read; try another source.")


def _check_names(tags: set[tuple[str, str]]) -> None:
    crowded = [rest for name, rest in tags if len(rest) > 2 * MAX_ATTRIBUTES]
    # The attributes of repeated `html` and `body` tags pile up on one element.
    crowded.append(" ".join(rest for name, rest in tags if len(name) == 4 and name.lower() in ("html", "body")))
    if any(len(set(_ATTRIBUTE.findall(rest))) > MAX_ATTRIBUTES for rest in crowded):
        raise _refusal(f"gives one element more than {MAX_ATTRIBUTES:,} attributes")
    if sum(len(name) + len(rest) for name, rest in tags) > _UNCHECKED_SIZE:
        names = {name for name, _ in tags}
        names.update(_ATTRIBUTE.findall(" ".join({rest for _, rest in tags})))
        if len(names) > MAX_DISTINCT_NAMES:
            raise _refusal(f"uses more than {MAX_DISTINCT_NAMES:,} different names for tags and attributes")


def _check_nesting(tags: list[tuple[str, str]], max_steps: int) -> None:
    open_elements: list[str] = []
    unclosed: dict[str, list[str]] = {name: [] for name in _FORMATTING}
    kinds_unclosed: dict[str, int] = {}
    links = [0]  # For each unclosed link, the longest so far: only one link is ever reopened.
    steps = reopened = unclosed_chars = reopened_chars = 0
    for name, rest in tags:
        name = name.lower()
        steps += len(open_elements) + _FORMATTING_WEIGHT * len(kinds_unclosed)
        if is_end := name.startswith("/"):
            name = name[1:]
            _close(open_elements, name)
            if unclosed.get(name):
                kind = unclosed[name].pop()
                unclosed_chars -= (len(kind) - len(name)) * (kinds_unclosed[kind] <= _MAX_ALIKE)
                _forget(kinds_unclosed, kind)
            elif name == "a" and len(links) > 1:
                links.pop()
        elif name and name not in _VOID and not (rest.endswith("/") and "svg" in open_elements[-_SEARCH_REACH:]):
            if open_elements and open_elements[-1] == _ENDED_BY.get(name):
                open_elements.pop()
            elif name in _SELF_ENDING:
                _close(open_elements, name, implied=True)
            open_elements.append(name)
            if name in _FORMATTING:
                unclosed[name].append(name + rest)
                kinds_unclosed[name + rest] = kinds_unclosed.get(name + rest, 0) + 1
                unclosed_chars += len(rest) * (kinds_unclosed[name + rest] <= _MAX_ALIKE)
            elif name == "a":
                links.append(max(links[-1], len(rest)))
        if name not in _INLINE and name not in _TABLE_PARTS:
            reopened += len(kinds_unclosed)
            reopened_chars += 0 if is_end else unclosed_chars + links[-1]
        if steps > max_steps:
            raise _refusal(f"nests elements {len(open_elements):,} levels deep", DeepNesting)
        if reopened_chars > _MAX_REOPENED_CHARS:
            raise _refusal("leaves tags with long attributes open, which every paragraph would repeat")
        if reopened > _MAX_REOPENED:
            raise _refusal(f"leaves {len(kinds_unclosed):,} formatting tags open")


def _forget(counts: dict[str, int], key: str) -> None:
    counts[key] -= 1
    if not counts[key]:
        del counts[key]


def _close(open_elements: list[str], name: str, *, implied: bool = False) -> None:
    """Close the nearest such element, unless the parser might keep it open."""
    for depth in range(1, min(len(open_elements), _SEARCH_REACH) + 1):
        inner = open_elements[-depth]
        if inner == name:
            del open_elements[-depth:]
            return
        if name in _TABLE_PARTS:
            is_in_the_way = inner in ("table", "template")
        elif name in _BLOCKS and not implied:
            is_in_the_way = inner in _BARRIERS
        else:
            is_in_the_way = inner not in _INLINE and (inner != "p" or name in _INLINE)
        if is_in_the_way:
            return
