"""Pages that need JavaScript for their content: empty apps, loading lines, skeletons and empty slots."""

import re
from dataclasses import dataclass

from agentwebsearch.extracting.html import TextBlock
from agentwebsearch.extracting.html.blocks import HEADINGS
from agentwebsearch.extracting.walls.detections import Detection, quoted
from agentwebsearch.extracting.walls.notices import own_wording
from agentwebsearch.extracting.walls.phrases import Wording
from agentwebsearch.extracting.walls.view import PageView, own_size

_MAX_PROSE = 600
_MAX_OTHER_TEXT = 1200
_FEW_WORDS = 40
_A_SENTENCE = 120
_A_PARAGRAPH = 250
_LONG_LIST = 24
_HEAVY_SOURCE = 20_000
_MAX_LINES = 40

_SKELETONS = (
    "[aria-busy=true], [class*=skeleton i], [class*=shimmer i], [class*=spinner i], .loader, .loading, #loading"
)
_WRITES = re.compile(r"innerHTML|innerText|textContent|document\.write|\.append(?:Child)?\(|insertAdjacent|\.html\(")
_REVEALS = re.compile(r"\.hidden\b|\.display\b|\.visibility\b|removeAttribute|classList|className|\.show\(|removeClass")
_TRY_LATER = "try again later, or use another source"


@dataclass(frozen=True)
class _SortedLines:
    """A sparse page's own lines, sorted by what they are."""

    loading: Wording | None
    failure: Wording | None
    asks_for_scripts: bool
    rest: list[tuple[TextBlock, int]]

    @property
    def size(self) -> int:
        return sum(size for _, size in self.rest)

    @property
    def sentences(self) -> int:
        return sum(size for _, size in self.rest if size > _FEW_WORDS)


def find(view: PageView) -> Detection | None:
    if view.prose > _MAX_PROSE or view.refresh_target:
        return None
    # Links are content too, where they fill the page's main part; and what we took for a menu may be the content.
    linked = sum(block.link_chars for block in view.blocks if view.zone(block) == "main")
    aside = sum(size for _, size in view.own_text("frame") if size > _A_PARAGRAPH)
    if max(linked, aside) > _MAX_OTHER_TEXT:
        return None
    shown = _sort_lines(view)
    if view.response.rendered:
        return _after_rendering(view, shown)
    if view.scripts:
        return _by_words(view, shown) or _by_structure(view, shown)
    is_only_a_request = shown.size < _FEW_WORDS and (shown.asks_for_scripts or (not shown.size and _has_request(view)))
    if is_only_a_request or (not view.size and not view.page.hidden_chars and view.has_empty_slot):
        return _shell("The page has no text without JavaScript")
    return None


def _sort_lines(view: PageView) -> _SortedLines:
    loading = failure = None
    asks_for_scripts, rest = False, []
    for block, size in view.own_text():
        wording = own_wording(block)
        if block.tag not in ("li", "td") and wording.is_label("loading"):
            loading = loading or wording
        elif size < _A_PARAGRAPH and _is_request(wording):
            asks_for_scripts = True
        elif size < _A_PARAGRAPH and wording.says("app error"):
            failure = failure or wording
        else:
            rest.append((block, size))
    return _SortedLines(loading, failure, asks_for_scripts, rest)


def _by_words(view: PageView, shown: _SortedLines) -> Detection | None:
    size = shown.size
    has_only_headings = all(block.tag in HEADINGS for block, _ in shown.rest)
    is_waiting = shown.loading or has_only_headings or (size < _A_SENTENCE and _has_skeleton(view))
    if is_waiting and _hides_its_text(view, size):
        return Detection("unfinished", "The page keeps its text hidden until a script reveals it")
    if shown.asks_for_scripts or _has_request(view):
        if size < _FEW_WORDS or (size < _A_PARAGRAPH and (shown.asks_for_scripts or view.has_empty_slot)):
            return _shell("The page shows next to nothing and asks for JavaScript")
        if view.has_empty_slot:
            return Detection("unfinished", "The page asks for JavaScript to fill the place for its content")
    if shown.failure and size < _A_SENTENCE:
        return _shell(f"The page shows only {quoted(shown.failure.text)} until its scripts run")
    if shown.loading and shown.sentences < _A_PARAGRAPH:
        return _not_yet_loaded(view, size, f"shows {quoted(shown.loading.text)} in place of its content")
    return None


def _by_structure(view: PageView, shown: _SortedLines) -> Detection | None:
    if not view.size:
        return _shell("The page has no text until its scripts run")
    if shown.size >= _A_SENTENCE:
        return None
    # A list of links is content, unless the page says that more is to come.
    is_list = sum(view.zone(block) == "main" for block in view.blocks) >= _LONG_LIST
    if not shown.sentences and (view.has_empty_slot or (_has_skeleton(view) and not (is_list and shown.rest))):
        return _not_yet_loaded(view, shown.size, "has an empty place where a script will put its content")
    if not is_list and (_is_mostly_code(view) or (shown.size < _FEW_WORDS and _is_drawn_by_script(view))):
        return _shell("The page is mostly scripts, with next to no text")
    return None


def _after_rendering(view: PageView, shown: _SortedLines) -> Detection | None:
    if shown.loading and shown.size < _A_SENTENCE:
        evidence = f"The page still showed {quoted(shown.loading.text)} after its scripts ran"
        return Detection("unfinished", evidence, _TRY_LATER)
    if shown.failure and shown.size < _FEW_WORDS:
        return Detection("outage", f"The page showed only {quoted(shown.failure.text)} after its scripts ran")
    zones = {view.zone(block) for block in view.blocks}
    if view.scripts and zones <= {"overlay"}:
        return Detection("shell", "The page still had no text after its scripts ran", _TRY_LATER)
    if view.scripts and "main" not in zones and view.has_empty_slot:
        return Detection(
            "unfinished", "The place for the page's content was still empty after its scripts ran", _TRY_LATER
        )
    return None


def _shell(evidence: str) -> Detection:
    return Detection("shell", evidence)


def _not_yet_loaded(view: PageView, size: int, evidence: str) -> Detection:
    """`unfinished` if the page shows navigation or some text of its own, else `shell`."""
    has_navigation = view.page.tree.css_first("nav, header, [role=navigation]") and _count_links(view) > 1
    return Detection("unfinished" if has_navigation or size >= _FEW_WORDS else "shell", f"The page {evidence}")


def _count_links(view: PageView) -> int:
    return sum(span.kind == "link" for block in view.blocks for span in block.spans)


def _is_request(wording: Wording) -> bool:
    """Whether the line asks for JavaScript, and not just for the comments' sake."""
    return wording.says("script_needed") and not wording.says("participation")


def _has_request(view: PageView) -> bool:
    nodes = view.page.tree.css("noscript")[:10]
    lines = (line for node in nodes for line in node.text(separator="\n").split("\n")[-_MAX_LINES:])
    return any(_is_request(Wording(line.strip())) for line in lines)


def _is_mostly_code(view: PageView) -> bool:
    source = len(view.page.source)
    if view.headline_at is None and view.size < _A_PARAGRAPH and source > 2 * _HEAVY_SOURCE:
        return True
    return sum(len(node.text()) for node in view.scripts) > max(_HEAVY_SOURCE, source / 2)


def _has_skeleton(view: PageView) -> bool:
    return any(view.visible_nodes(_SKELETONS))


def _hides_its_text(view: PageView, size: int) -> bool:
    """Whether paragraphs lie hidden that outweigh what shows, and a script could reveal them."""
    hidden = sum(
        chars
        for node, chars in view.page.layout.hidden[:_MAX_LINES]
        if chars > _A_SENTENCE
        and not re.search("cookie|consent|modal|dialog|menu|nav", f"{node.tag} {node.id} {node.attrs.sget('class')}")
        and sum(len(link.text()) for link in node.css("a")) < chars / 2
    )
    can_reveal = any("src" in node.attrs or _REVEALS.search(node.text()) for node in view.scripts)
    return hidden > 2 * size and can_reveal


def _is_drawn_by_script(view: PageView) -> bool:
    """Whether scripts are to fill a page that has only a few words, such as by writing into an empty element."""
    if not any(own_size(block) for block in view.blocks) and len(view.scripts) > 3:
        return True
    code = " ".join(node.text() for node in view.scripts)
    empty = (node.id for node in view.visible_nodes("div[id]:empty, section[id]:empty, ul[id]:empty, tbody[id]:empty"))
    return bool(_WRITES.search(code)) and any(name and name in code for name in empty)
