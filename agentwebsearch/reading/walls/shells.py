"""Pages whose content is yet to come: empty apps, loading lines, skeletons and empty slots."""

import re
from itertools import islice

from agentwebsearch.reading.html.blocks import HEADINGS
from agentwebsearch.reading.walls.findings import Finding, quoted
from agentwebsearch.reading.walls.notices import spoken
from agentwebsearch.reading.walls.phrases import Wording
from agentwebsearch.reading.walls.view import View, own_size

_MAX_PROSE = 600
_MAX_LINKED = 1200
_FEW_WORDS = 40
_A_SENTENCE = 120
_A_PARAGRAPH = 250
_FULL_NAVIGATION = 8
_HEAVY_SOURCE = 20_000
_MAX_LINES = 40

_SKELETONS = (
    "[aria-busy=true], [class*=skeleton i], [class*=shimmer i], [class*=spinner i], .loader, .loading, #loading"
)
_WRITES = re.compile(r"innerHTML|innerText|textContent|document\.write|\.append(?:Child)?\(|insertAdjacent|\.html\(")
_REVEALS = re.compile(r"\.hidden\b|\.display\b|\.visibility\b|removeAttribute|classList|className|\.show\(|removeClass")
_STILL = "try again later, or use another source"


def find(view: View) -> Finding | None:
    if view.prose > _MAX_PROSE or view.refresh_target:
        return None
    # Links are content too, where they fill the page's main part.
    linked = sum(block.link_chars for block in view.blocks if view.region(block) == "main")
    if linked > _MAX_LINKED:
        return None
    lines = [(block, size, spoken(block)) for block, size in islice(view.own_text(), _MAX_LINES)]
    loading = [wording for block, _, wording in lines if block.tag not in ("li", "td") and wording.is_label("loading")]
    asking = [wording for _, size, wording in lines if size < _A_PARAGRAPH and wording.says("script_needed")]
    said = view.prose - sum(size for _, size, wording in lines if wording in loading or wording in asking)
    # Text that we took for a menu or a dialog may be the content after all.
    if sum(size for block, size in view.own_text("frame") if size > _A_PARAGRAPH) > 2 * _MAX_PROSE:
        return None
    if view.response.rendered:
        return _after_rendering(view, loading, said)
    if not view.scripts:
        is_only_a_request = said < _FEW_WORDS and (asking or (_asks_for_scripts(view) and not said))
        if is_only_a_request or (not view.size and not view.page.hidden_chars and view.has_empty_slot):
            return _shell("The page has no text without JavaScript")
        return None
    has_only_headings = all(block.tag in HEADINGS for block, _, _ in lines)
    if (loading or has_only_headings or (said < _A_SENTENCE and _has_skeleton(view))) and _hides_its_text(view, said):
        return Finding("unfinished", "The page keeps its text hidden until a script reveals it")
    if said < _A_SENTENCE and (asking or (_asks_for_scripts(view) and (said < _FEW_WORDS or view.has_empty_slot))):
        return _shell("The page shows next to nothing and asks for JavaScript")
    sentences = sum(size for _, size, wording in lines if size > _FEW_WORDS and wording not in loading)
    if loading and sentences < _A_PARAGRAPH:
        return _waiting(view, said, f"shows {quoted(loading[0].text)} in place of its content")
    return _by_structure(view, said, sentences)


def _by_structure(view: View, said: int, sentences: int) -> Finding | None:
    if not view.size:
        return _shell("The page has no text until its scripts run")
    if _count_links(view) >= _FULL_NAVIGATION and not view.has_empty_slot:
        # A list of links is content, where it is the page's main part.
        if said < _FEW_WORDS and _has_skeleton(view):
            return _waiting(view, said, "shows a placeholder in place of its content")
        if sum(view.region(block) == "main" for block in view.blocks) >= _FULL_NAVIGATION * 3:
            return None
    if not sentences and said < _A_SENTENCE and (view.has_empty_slot or _has_skeleton(view)):
        return _waiting(view, said, "has an empty place where a script will put its content")
    code = sum(len(node.text()) for node in view.scripts)
    is_heavy = code > _HEAVY_SOURCE and code > 0.5 * len(view.page.source)
    if (is_heavy and said < _A_SENTENCE) or (not sentences and said < _FEW_WORDS and _is_drawn_by_script(view)):
        return _shell("The page is mostly scripts, with next to no text")
    return None


def _after_rendering(view: View, loading: list[Wording], said: int) -> Finding | None:
    if loading and said < _A_SENTENCE:
        evidence = f"The page still showed {quoted(loading[0].text)} after its scripts ran"
        return Finding("unfinished", evidence, _STILL)
    if not view.scripts:
        return None
    if not any(view.region(block) != "overlay" for block in view.blocks):
        return Finding("shell", "The page still had no text after its scripts ran", _STILL)
    if not said and view.has_empty_slot and not any(view.region(block) == "main" for block in view.blocks):
        return Finding("unfinished", "The place for the page's content was still empty after its scripts ran", _STILL)
    return None


def _shell(evidence: str) -> Finding:
    return Finding("shell", evidence)


def _waiting(view: View, said: int, evidence: str) -> Finding:
    """With its navigation or some text of its own the page is partly there; without, it is not there at all."""
    has_navigation = view.page.tree.css_first("nav, header, [role=navigation]") and _count_links(view) > 1
    return Finding("unfinished" if has_navigation or said >= _FEW_WORDS else "shell", f"The page {evidence}")


def _count_links(view: View) -> int:
    return sum(span.kind == "link" for block in view.blocks for span in block.spans)


def _asks_for_scripts(view: View) -> bool:
    nodes = view.page.tree.css("noscript")[:10]
    texts = (text for node in nodes for text in node.text(separator="\n").split("\n")[-_MAX_LINES:])
    wordings = (Wording(text.strip()) for text in texts)
    return any(wording.says("script_needed") and not wording.says("participation") for wording in wordings)


def _has_skeleton(view: View) -> bool:
    return any(view.visible_nodes(_SKELETONS))


def _hides_its_text(view: View, said: int) -> bool:
    """Whether paragraphs lie hidden that outweigh what shows, and a script could reveal them."""
    hidden = sum(
        chars
        for node, chars in view.page.layout.hidden[:_MAX_LINES]
        if chars > _A_SENTENCE
        and not re.search("cookie|consent|modal|dialog|menu|nav", f"{node.tag} {node.id} {node.attrs.sget('class')}")
        and sum(len(link.text()) for link in node.css("a")) < chars / 2
    )
    can_reveal = any("src" in node.attrs or _REVEALS.search(node.text()) for node in view.scripts)
    return hidden > 2 * said and can_reveal


def _is_drawn_by_script(view: View) -> bool:
    """A few words are a whole page, unless an empty element awaits a script that writes."""
    if not any(own_size(block) for block in view.blocks) and len(view.scripts) > 3:
        return True
    code = " ".join(node.text() for node in view.scripts)
    empty = (node.id for node in view.visible_nodes("div[id]:empty, section[id]:empty, ul[id]:empty, tbody[id]:empty"))
    return bool(_WRITES.search(code)) and any(name and name in code for name in empty)
