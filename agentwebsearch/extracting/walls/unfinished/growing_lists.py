"""Pages that come with the first entries of their list, and load the rest as the visitor scrolls."""

import re
from collections import Counter
from itertools import accumulate

from agentwebsearch.extracting.html.blocks import Box
from agentwebsearch.extracting.walls.detections import Detection
from agentwebsearch.extracting.walls.view import PageView

_MIN_ENTRIES = 4
_MAX_CODE = 20_000
_MAX_SCRIPTS = 5
_MAX_NAMES = 10
_LOADS_ON_SIGHT = "[hx-trigger*=revealed], [hx-trigger*=intersect], [data-hx-trigger*=revealed], [data-infinite-scroll]"
_WATCHES_SCROLLING = re.compile(r"""IntersectionObserver|["']scroll["']|\.onscroll\b|\.scroll\(""")
_APPENDS = re.compile(r"insertAdjacent|\.append(?:Child)?\(|\.insertBefore\(|\.before\(|innerHTML\s{0,3}\+=")


def find(view: PageView) -> Detection | None:
    if view.response.rendered or not view.scripts:
        return None
    codes = [
        code
        for code in view.script_texts
        if len(code) < _MAX_CODE
        and ("scroll" in code or "Intersection" in code)
        and _WATCHES_SCROLLING.search(code)
        and _APPENDS.search(code)
    ][:_MAX_SCRIPTS]
    source = view.response.text
    has_attribute = "hx-trigger" in source or "data-infinite-scroll" in source
    if not (codes or has_attribute) or (entries := _main_list(view)) is None:
        return None
    around = entries.node.parent or entries.node
    if any(_is_named_in(code, entries) for code in codes) or (has_attribute and around.css_first(_LOADS_ON_SIGHT)):
        return Detection("unfinished", "The page loads more of its list as a visitor scrolls")
    return None


def _main_list(view: PageView) -> Box | None:
    """The box whose children of one kind hold most of the main text. An article's paragraphs are no list."""
    sizes = [len(block.text) if view.zone(block) == "main" else 0 for block in view.blocks]
    counts: Counter[tuple[Box, str, str]] = Counter()
    chars: Counter[tuple[Box, str, str]] = Counter()
    before = list(accumulate(sizes, initial=0))
    for box in view.page.layout.boxes:
        if box.parent and not (box.tag == "p" and view.is_article):
            kind = box.parent, box.tag, box.classes
            counts[kind] += 1
            chars[kind] += before[box.end] - before[box.first]
    lists = (kind for kind, count in counts.items() if count >= _MIN_ENTRIES and 2 * chars[kind] > before[-1])
    return next((kind[0] for kind in lists), None)


def _is_named_in(code: str, box: Box) -> bool:
    """Whether a script looks the box up by its id or a class, or uses the variable that an id makes."""
    own_id = re.escape(box.node.id or "")
    patterns = [rf"""["'#]{own_id}["' ]|(?<![\w.$]){own_id}\.(?:insertAdjacent|append|innerHTML)"""] if own_id else []
    patterns += [rf"""["']\w{{0,10}}\.{re.escape(name)}["']""" for name in box.classes.split()[:_MAX_NAMES]]
    return any(re.search(pattern, code) for pattern in patterns)
