"""Parts of a page that the server sends at its end, for a line of script to move into their placeholders."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.core.deadline import Deadline

_REACT_PLACEHOLDER = re.compile(r"(.{0,100})([BP]):([0-9a-f]{1,8})")
_BIG_PIPE_PLACEHOLDER = "data-big-pipe-placeholder-id"
_BIG_PIPE_PART = "data-big-pipe-replacement-for-placeholder-with-id"
_MAX_ROUNDS = 10
_MAX_PARTS = 1000
_MAX_LOADING_LINE = 40
_MAX_FALLBACK_NODES = 300
_MARKO_PLACEHOLDERS = '[id^="af"][id*="ph"]'

OTHER_PLACEHOLDERS = f"{_MARKO_PLACEHOLDERS}, [{_BIG_PIPE_PLACEHOLDER}]"
"""Selects those that are no `template` element."""

ParseInner = Callable[[str], LexborHTMLParser | None]
"""Parses markup that the page holds as a string. It gives None once too many were parsed."""


class _Part(NamedTuple):
    placeholder: LexborNode
    fallback: list[LexborNode]
    """What shows after the placeholder until the part has arrived."""
    holder: LexborNode
    """Its children are the part."""


def place_parts(tree: LexborHTMLParser, parse_inner: ParseInner, deadline: Deadline | None) -> int:
    """Put each part in place of its fallback, and return their number."""
    placed = 0
    for _ in range(_MAX_ROUNDS):  # A part in a `template` or in JSON hides its own placeholders until it is placed.
        before = placed
        for parts in (_react(tree), _solid(tree), _marko(tree), _big_pipe(tree, parse_inner)):
            for part in islice(parts, _MAX_PARTS):
                if deadline:
                    deadline.check("reading the page")
                placed += _place(part)
        if placed == before or placed >= _MAX_PARTS:
            break
    return placed


def _place(part: _Part) -> bool:
    around: LexborNode | None = part.placeholder
    while around is not None and around.tag != "html" and around.mem_id != part.holder.mem_id:
        around = around.parent
    if around is not None and around.mem_id == part.holder.mem_id:  # It is in its own part.
        return False
    # A placeholder in a fallback that has gone has no place left, and its part is dropped with it.
    for node in list(part.holder.iter(include_text=True)):
        if around is None:
            node.decompose(recursive=False)
        else:
            part.placeholder.insert_before(node, move=True)
    for node in (part.placeholder, *part.fallback):
        node.decompose(recursive=False)
    return True


def _react(tree: LexborHTMLParser) -> Iterator[_Part]:
    """The segment `S:1` belongs at the Suspense boundary `B:1` (`$RC`), or at the gap `P:1` in another (`$RS`)."""
    placeholders = tree.css('template[id*="B:"], template[id*="P:"]')
    segments = {node.id: node for node in tree.css('[id*="S:"]')} if placeholders else {}
    for placeholder in placeholders:
        name = _REACT_PLACEHOLDER.fullmatch(placeholder.id or "")
        if name and (segment := segments.pop(f"{name[1]}S:{name[3]}", None)):
            yield _Part(placeholder, _react_fallback(placeholder) if name[2] == "B" else [], segment)


def _react_fallback(placeholder: LexborNode) -> list[LexborNode]:
    """It ends at the comment that closes the boundary, and may hold other boundaries."""
    fallback: list[LexborNode] = []
    depth = 0
    for node in _following(placeholder):
        comment = node.comment_content if node.is_comment_node else None
        depth += (comment in ("$", "$?", "$!", "$~")) - (comment == "/$")
        if depth < 0:
            return fallback
        fallback.append(node)
    # A minifier has removed the comments.
    return [
        node for node in fallback[:1] if node.text().endswith(("...", "…")) and len(node.text()) < _MAX_LOADING_LINE
    ]


def _solid(tree: LexborHTMLParser) -> Iterator[_Part]:
    """The template `1` belongs between the template and the comment named `pl-1` (`$df`)."""
    placeholders = tree.css('template[id^="pl-"]')
    templates = {node.id: node for node in tree.css("template[id]")} if placeholders else {}
    for placeholder in placeholders:
        template = templates.pop((placeholder.id or "").removeprefix("pl-"), None)
        if template and (content := template.template_fragments()):  # In SVG, it has none.
            yield _Part(placeholder, _until_comment(placeholder), content[0])


def _until_comment(placeholder: LexborNode) -> list[LexborNode]:
    fallback: list[LexborNode] = []
    for node in _following(placeholder):
        if node.is_comment_node and node.comment_content == placeholder.id:
            return fallback
        fallback.append(node)
    return []


def _marko(tree: LexborHTMLParser) -> Iterator[_Part]:
    """The hidden element `af1` replaces `afph1` (`$af`). A name for the app may follow each `af`."""
    placeholders = tree.css(_MARKO_PLACEHOLDERS)
    holders = {node.id: node for node in tree.css('[id^="af"][style*="none"]')} if placeholders else {}
    for placeholder in placeholders:
        if holder := holders.pop("".join((placeholder.id or "").rsplit("ph", 1)), None):
            yield _Part(placeholder, [], holder)


def _big_pipe(tree: LexborHTMLParser, parse_inner: ParseInner) -> Iterator[_Part]:
    """Drupal sends each part in a list of commands, as JSON."""
    placeholders = tree.css(f"[{_BIG_PIPE_PLACEHOLDER}]")
    scripts = {node.attrs[_BIG_PIPE_PART]: node for node in tree.css(f"[{_BIG_PIPE_PART}]")} if placeholders else {}
    for placeholder in placeholders:
        script = scripts.pop(placeholder.attrs[_BIG_PIPE_PLACEHOLDER], None)
        if script and (inner := parse_inner(f"<body>{_inserted_markup(script.text())}")) and inner.body:
            yield _Part(placeholder, [], inner.body)


def _inserted_markup(commands: str) -> str:
    try:
        return "".join(command["data"] for command in json.loads(commands) if command.get("method") == "replaceWith")
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return ""


def _following(node: LexborNode) -> Iterator[LexborNode]:
    after = node.next
    for _ in range(_MAX_FALLBACK_NODES):
        if after is None:
            return
        yield after
        after = after.next
