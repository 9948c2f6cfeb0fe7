"""Pages that show a title, menus and a few lines, while the place of their content is hidden or empty."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html.ancestors import outwards
from agentwebsearch.extracting.html.blocks import HEADINGS
from agentwebsearch.extracting.script_redirect import may_navigate
from agentwebsearch.extracting.walls.detections import Detection
from agentwebsearch.extracting.walls.view import PageView, size_of

_MAX_PROSE = 1500
_FEW_LINES = 400
_FEW_WORDS = 40
_FEW_LINKS = 4
_A_SENTENCE = 120
_LEAST_HIDDEN = 250
_MAX_CLASSES = 10
_MAX_LINKED_CHARS = 1200
_MAX_NODES = 2000
_MAX_PLACES = 200
_MAX_HIDDEN = 40
_MAX_ANCESTORS = 40
_MAX_NAME_LENGTH = 200
_MAX_CODE = 200_000

_MAIN = "main, [role=main]"
_MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, [id$=-root], [id$=-app], [data-reactroot], [ng-view], "
    "[ui-view], [data-react-class], [data-page], [data-component], [hx-trigger*=load], [data-hx-trigger*=load], "
    "turbo-frame[src], include-fragment[src], [itemprop=articleBody], article, #content, #main-content, #article"
)
_PENDING = 'template[id*="B:"], template[data-dgst], template[id^="pl-"], script[data-island-id]'
_HOLD_A_LINE = frozenset({"p", "a", "span", "li", "td", "button", "svg", *HEADINGS})
_NAMED_PLACES = "div[id], section[id], div[class*=app], div[class*=view], div[class*=content], div[class*=mount]"
_ANY_PLACES = ":is(div, section, article, ul, ol, tbody):is([id], [class])"
_PLACE_NAME = re.compile(r"(?<![a-z])(?:content|story|article|post|results|viewer|app|root|mount)(?![a-z])")
_WRITES = re.compile(
    r"innerHTML|innerText|textContent|\.append(?:Child)?\(|insertAdjacent|replaceChildren|\.html\(|\.load\(|[rR]ender\(|mount\("
)
_MEDIA = "img, svg, video, audio, canvas, picture, iframe, embed, object, input, select, textarea"
_CONTENT_NAME = re.compile(r"article|content|story|post|entry|main|body|text|page|app|root|wrapper")
_NOT_CONTENT = re.compile(
    r"cookie|consent|modal|dialog|menu|nav|popup|popover|overlay|portal|toast|tooltip|drawer|chat|search|comment|share"
    r"|social|icon|button|logo|header|footer|sidebar|banner|player|video|audio|map|cart|login|theme|toggle|announcer"
    r"|related|recommend|newsletter|subscri|notif|alert|print|mobile|analytics|track|rating|review|spacer|divider"
    r"|taboola|outbrain|sponsor|skip|(?<![a-z])(?:ads?|fb|aside)(?![a-z])"
)
_REVEALS = re.compile(
    r"\.hidden\b|\.display\b|\.visibility\b|\.opacity\b|removeAttr|classList|className|\.show\(|removeClass|fadeIn"
    r"|\.css\(|cssText|\.style\s{0,3}="
)
_BINDING = re.compile(r"\{\{\s{0,3}[\w$.]{1,60}[^{}]{0,60}\}\}")
_NO_APP = re.compile(r"analytics|gtag|gtm|tagmanager|plausible|matomo|piwik|beacon|pixel|stats|/cdn-cgi/|adsbygoogle")


def find(view: PageView) -> Detection | None:
    if view.response.rendered or view.prose > _MAX_PROSE or not view.scripts or view.refresh_target:
        return None
    if _hides_its_content(view):
        return Detection("unfinished", "The page keeps its text hidden until a script reveals it")
    if _has_empty_main(view):
        return Detection("unfinished", "The page's main region is empty until its scripts run")
    main = [block for block in view.blocks if view.zone(block) == "main"]
    if view.prose > _FEW_LINES or sum(block.link_chars for block in main) > _MAX_LINKED_CHARS:
        return None
    if (
        sum(bool(_BINDING.search(b.text)) for b in main if not b.is_code and not any(s.kind == "code" for s in b.spans))
        > 1
    ):
        return Detection("unfinished", "The page shows a template that its scripts have yet to fill")
    if _has_mount_point(view):
        return Detection("unfinished", "The page has an empty place where a script will put its content")
    if len(main) > _FEW_LINKS or view.size >= _FEW_LINES or view.page.layout.frames:
        return None
    is_only_links = not view.prose and view.size < _A_SENTENCE
    has_a_place = is_only_links or (view.prose < _FEW_WORDS and _shows_any(view, _empty_places(view, _NAMED_PLACES)))
    if has_a_place and _loads_an_app(view):
        return Detection("unfinished", "The page has next to no text until its scripts run")
    if view.prose < _A_SENTENCE and may_navigate(view.page):
        return Detection("unfinished", "The page has next to no text, and a script that may lead to another")
    return None


def has_place_for_content(view: PageView) -> bool:
    """Whether a script is about to fill or reveal a place, so that a frame beside it is not all there is."""
    if view.response.rendered or view.prose > _FEW_LINES or not view.scripts:
        return False
    return _hides_its_content(view) or _has_mount_point(view)


def _hides_its_content(view: PageView) -> bool:
    """Whether running text lies hidden that outweighs what shows, in a place that a script is about to reveal."""
    least = max(_LEAST_HIDDEN, 2 * view.prose)
    largest = sorted(view.page.layout.hidden, key=lambda hidden: -hidden[1])[:_MAX_HIDDEN]
    for node, chars in largest:
        if 3 * chars < least or _is_beside_content(node):
            continue
        size = chars * size_of(sample := node.text(strip=True)[:1000]) // max(1, len(sample))
        if size < least or 2 * sum(len(link.text(strip=True)) for link in node.css("a")) > chars:
            continue
        if _is_named_in(_scripts_with(view, _REVEALS), node) or (_may_be_content(view, node) and _loads_an_app(view)):
            return True
    return False


def _scripts_with(view: PageView, change: re.Pattern[str]) -> list[str]:
    """The code of each script in the page that makes this kind of change."""
    return [code for code in view.script_texts if len(code) < _MAX_CODE and change.search(code)]


def _is_named_in(codes: list[str], node: LexborNode) -> bool:
    names = [name for name in (node.id, *_classes(node)[:_MAX_CLASSES]) if name and len(name) > 2]
    names += [f"{quote}{node.tag}{quote}" for quote in "'\"" if node.tag in ("main", "article")]
    return any(name in code for code in codes for name in names)


def _may_be_content(view: PageView, node: LexborNode) -> bool:
    attributes = node.attributes
    if "v-cloak" in attributes or "x-cloak" in attributes or "ng-cloak" in attributes:
        return True
    if view.prose < _LEAST_HIDDEN and _is_in_main(node) and len(node.css("p")) > 2:
        return True
    return bool(_CONTENT_NAME.search(_names(node))) or node.css_first("main, article, h1") is not None


def _has_empty_main(view: PageView) -> bool:
    regions = list(view.visible_nodes(_MAIN))
    if not regions:
        return False
    if not _loads_an_app(view):
        writing = _scripts_with(view, _WRITES)
        if not any(_is_named_in(writing, region) for region in regions[:_MAX_HIDDEN]):
            return False
    ids = {region.mem_id for region in regions}
    inside = (view.blocks[box.first : box.end] for box in view.page.layout.boxes if box.node.mem_id in ids)
    if any(block.tag not in HEADINGS for blocks in inside for block in blocks):
        return False
    # Some pages leave `main` empty and put their content after it.
    has_other_content = view.prose > _FEW_LINES and any(block.tag in HEADINGS for block, _ in view.own_text())
    return not has_other_content and not any(region.css_first(_MEDIA) for region in regions)


def _has_mount_point(view: PageView) -> bool:
    """Of a page with a line or two. Beside a sentence, only a place within the main region counts."""
    empty, writing = list(_empty_places(view, _ANY_PLACES)), _scripts_with(view, _WRITES)
    for node in empty:
        is_for_content = _is_in_main(node) or _PLACE_NAME.search(_names(node))
        if is_for_content and _is_named_in(writing, node) and not view.page.is_hidden(node):
            return True
    if not _loads_an_app(view) and not any("customElements" in code for code in view.script_texts):
        return False
    pending = (node.parent for node in view.page.tree.css(_PENDING)[:_MAX_HIDDEN] if node.parent)
    places = [*_empty_places(view, _MOUNT_POINTS), *_empty_custom_elements(view)]
    places += [node for node in empty if _PLACE_NAME.search(node.id or "")]
    if any(not _is_beside_content(node) and _is_in_main(node) for node in pending):
        return True
    # What we took for a menu or a footer may be the content.
    is_bare = view.prose < _A_SENTENCE and sum(size for _, size in view.own_text("frame")) < _MAX_PROSE
    return _shows_any(view, (node for node in places if is_bare or _is_in_main(node) or node.id in ("root", "app")))


def _shows_any(view: PageView, nodes: Iterator[LexborNode]) -> bool:
    """The last thing to ask, since it matches the page's rules against each element around each of them."""
    return any(not view.page.is_hidden(node) for node in nodes)


def _empty_custom_elements(view: PageView) -> Iterator[LexborNode]:
    body = view.page.tree.body
    for node in islice(body.traverse(), _MAX_NODES) if body else ():
        parent = node.parent if node.is_element_node and "-" in (node.tag or "") else None
        if parent and parent.tag not in _HOLD_A_LINE and _is_empty_place(view, node):
            yield node


def _empty_places(view: PageView, selector: str) -> Iterator[LexborNode]:
    return (node for node in view.page.tree.css(selector)[:_MAX_PLACES] if _is_empty_place(view, node))


def _is_empty_place(view: PageView, node: LexborNode) -> bool:
    inner = list(islice(node.traverse(include_text=True), _MAX_HIDDEN))
    if len(inner) == _MAX_HIDDEN or node.tag in ("a", "span", "script", "button", "li", "input", "img", "link", "meta"):
        return False
    texts = (text for text in inner if text.is_text_node and not text.is_empty_text_node)
    if any(text.parent and text.parent.tag not in ("script", "style", "noscript") for text in texts):
        return False
    return node.css_first(_MEDIA) is None and not _is_beside_content(node)


def _loads_an_app(view: PageView) -> bool:
    sources = (script.attrs.sget("src").lower() for script in view.scripts)
    is_module = any(script.attrs.get("type") == "module" for script in view.scripts)
    return is_module or any(source and not _NO_APP.search(source) for source in sources)


def _is_in_main(node: LexborNode) -> bool:
    return any(
        near.tag in ("main", "article") or near.attrs.get("role") == "main" for near in outwards(node, _MAX_ANCESTORS)
    )


def _is_beside_content(node: LexborNode) -> bool:
    """Whether it is a widget by its name, or stands in a menu, a footer or a dialog."""
    if _NOT_CONTENT.search(_names(node)):
        return True
    return any(near.tag in ("nav", "footer", "aside", "header", "dialog") for near in outwards(node, _MAX_ANCESTORS))


def _classes(node: LexborNode) -> list[str]:
    return node.attrs.sget("class")[:_MAX_NAME_LENGTH].split()


def _names(node: LexborNode) -> str:
    names = (node.attrs.sget(name)[:_MAX_NAME_LENGTH] for name in ("id", "class", "role", "data-component"))
    return " ".join((node.tag or "", *names)).lower()
