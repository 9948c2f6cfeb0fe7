"""What a page's markup says about payment: schema.org's flag and sections, and text that it makes unreadable."""

import re
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode, SelectolaxError

from agentwebsearch.reading.html import ParsedPage
from agentwebsearch.reading.html.blocks import Box
from agentwebsearch.reading.html.structured import paid_parts, types_of
from agentwebsearch.reading.walls.view import size_of

_LETTERS_PER_WORD = 6
_MAX_SELECTORS = 5
_MAX_NODES = 200

_FLAG = re.compile(
    r"""isAccessibleForFree\\?["']?\s{0,9}(?::|content=)\s{0,9}\\?["']?(?:https?://schema\.org/)?[Ff]alse"""
)
# Only names and descendants: a stranger's selector could otherwise take any time to evaluate.
_PLAIN_SELECTOR = re.compile(r"[-\w.#]{1,80}(?: [-\w.#]{1,80})?")
_OBSCURED_NAME = re.compile(r"(?<![a-z])blur(?:red|ry)?(?![a-z])|obfuscat|scrambl", re.IGNORECASE)
_BLUR = re.compile(r"filter(?<!backdrop-filter)\s{0,3}:\s{0,3}blur\((?!0\)|0px)")
_GATES = "div[class*=paywall i], section[class*=paywall i], body [id*=paywall i], body [class*=regwall i]"
_PREVIEW_NAME = re.compile(r"snippet|preview|truncat|fade|excerpt|reduced|teaser|(?<![a-z])locked", re.IGNORECASE)
_LAST_NAME = re.compile(r"[.#]([-\w]+)$")
_PAID_NAME = re.compile(r"pay-?wall|premium|subscriber|(?<![a-z])(?:paid|locked|gated)(?![a-z])", re.IGNORECASE)


class Policy:
    def __init__(self, page: ParsedPage) -> None:
        self._page = page
        self._obscured: dict[Box, bool] = {}

    @cached_property
    def is_paid(self) -> bool:
        page = self._page
        return bool(_FLAG.search(page.source)) or page.meta.get("article:content_tier", "").lower() == "locked"

    @cached_property
    def has_gate(self) -> bool:
        """Whether an element is named as a paywall. Many sites have one on every page, in case it is needed."""
        source = self._page.source
        return ("aywall" in source or "egwall" in source) and self._page.tree.css_first(_GATES) is not None

    @cached_property
    def is_article(self) -> bool:
        """A paper's front page and its videos carry the flag too."""
        types = " ".join(kind for item in self._page.json_ld for kind in types_of(item))
        return "Article" in types or "Posting" in types or self._page.meta.get("og:type") == "article"

    def declared_size(self) -> int:
        """How long the page says its article is. The text in its data is measured, and never returned."""
        sizes = [0]
        for item in self._page.json_ld:
            count, body = str(item.get("wordCount")), item.get("articleBody")
            if count.isdecimal() and len(count) < 7:
                sizes.append(int(count) * _LETTERS_PER_WORD)
            if isinstance(body, str):
                sizes.append(size_of(re.sub("<[^<>]*>", "", body)))
        return max(sizes)

    def lacks_its_paid_part(self) -> bool:
        """Whether the sections that the markup names as paid are absent or empty."""
        return bool(self._selectors) and not any(node.text(strip=True) for node in self._sections)

    def marks_as_preview(self, box: Box) -> bool:
        """Whether this paragraph is named as a preview, or stands outside the paid part of a locked page."""
        near = [box] if box.parent is None else [box, box.parent]
        if any(_PREVIEW_NAME.search(around.names) for around in near):
            return True
        tier = self._page.meta.get("article:content_tier", "").lower()
        return tier == "locked" or (self.has_gate and tier != "metered" and not self.restricts(box, starting_from=0))

    def withheld_size(self) -> int:
        """How much text lies in paid sections that are hidden, or in blurred ones."""
        layout = self._page.layout
        hidden = sum(chars for node, chars in layout.hidden[:_MAX_NODES] if self._is_paid_text(node))
        return hidden + sum(len(block.text) for block in layout.blocks if self.obscures(block.box))

    def _is_paid_text(self, node: LexborNode) -> bool:
        if node.mem_id in self._section_ids or (node.parent is not None and node.parent.mem_id in self._section_ids):
            return node.tag == "p" or node.css_first("form, button") is None
        # A dormant prompt has such a name too, but it has something to click.
        is_named = _PAID_NAME.search(f"{node.id} {node.attrs.sget('class')}")
        return bool(is_named) and node.css_first("form, button, a") is None

    def restricts(self, box: Box, starting_from: int) -> bool:
        """Whether the box lies in a paid section that begins at or after this block."""
        around: Box | None = box
        while around is not None and around.first >= starting_from:
            if around.node.mem_id in self._section_ids:
                return True
            around = around.parent
        return False

    def obscures(self, box: Box) -> bool:
        """Whether the text in this box is blurred, scrambled, or shown to subscribers alone."""
        unknown = []
        around: Box | None = box
        while around is not None and around not in self._obscured:
            unknown.append(around)
            around = around.parent
        is_obscured = around is not None and self._obscured[around]
        for around in reversed(unknown):
            is_obscured = self._obscured[around] = is_obscured or self._is_obscured(around)
        return is_obscured

    def _is_obscured(self, box: Box) -> bool:
        if box.first == 0:  # A wrapper round the whole page is blurred only while a dialog is open.
            return False
        attributes = box.node.attributes
        if attributes.get("subscriptions-section") == "content" or _BLUR.search(attributes.get("style") or ""):
            return True
        names = box.names.split()
        is_named = any(_OBSCURED_NAME.search(name) and "backdrop" not in name for name in names)
        return is_named or not self._blurring_names.isdisjoint(names)

    @cached_property
    def _blurring_names(self) -> set[str]:
        """The classes and ids that the page's own style sheets blur."""
        names: set[str] = set()
        source = self._page.source
        for blur in islice(_BLUR.finditer(source), _MAX_NODES) if "blur(" in source else ():
            rule = source[max(0, blur.start() - 400) : blur.start()].rpartition("}")[2]
            selectors = rule.rpartition("{")[0].rpartition("<style>")[2].split(",")
            plain = [selector.strip() for selector in selectors if _PLAIN_SELECTOR.fullmatch(selector.strip())]
            names.update(name[1] for selector in plain if " " not in selector and (name := _LAST_NAME.search(selector)))
        return names

    @cached_property
    def _selectors(self) -> list[str]:
        selectors = (selector.strip() for selector in paid_parts(self._page.json_ld) or ())
        return list(filter(_PLAIN_SELECTOR.fullmatch, selectors))[:_MAX_SELECTORS]

    @cached_property
    def _sections(self) -> list[LexborNode]:
        found: list[LexborNode] = []
        for selector in self._selectors:
            try:
                found += self._page.tree.css(selector)[:_MAX_NODES]
            except SelectolaxError:
                continue
        return found

    @cached_property
    def _section_ids(self) -> set[int]:
        return {node.mem_id for node in self._sections}
