"""What a page's markup says about payment: schema.org's flag and sections, and text that it makes unreadable."""

import re
from collections.abc import Iterator
from functools import cached_property

from selectolax.lexbor import LexborNode, SelectolaxError

from agentwebsearch.extracting.html import ParsedPage
from agentwebsearch.extracting.html.blocks import Box, inherited
from agentwebsearch.extracting.html.structured import paid_parts
from agentwebsearch.extracting.walls.view import size_of

_LETTERS_PER_WORD = 6
_SLOW_WORDS_PER_MINUTE = 120
_MAX_SELECTORS = 5
_MAX_NODES = 200
_MAX_NAMES = 300

_FLAG = re.compile(
    r"""isAccessibleForFree\\?["']?\s{0,9}(?::|content=)\s{0,9}\\?["']?(?:https?://schema\.org/)?[Ff]alse"""
)
# Only names and descendants: a page's selector could otherwise take any time to evaluate.
_PLAIN_SELECTOR = re.compile(r"[-\w.#]{1,80}(?: [-\w.#]{1,80})?")
_OBSCURED_NAME = re.compile(
    r"blur(?<![a-z]blur)(?<!backdrop-blur)(?:red|ry)?(?![a-z]|-none|-0|-up|-bg)|obfuscat|scrambl"
)
_BLUR = re.compile(r"filter(?<!backdrop-filter)\s{0,3}:\s{0,3}blur\((?!0\)|0px)")
_IN_A_NAME = re.compile(r"""\s(?:class|id)=["'][^"'<>]*$""")
_PREVIEW_NAME = re.compile(r"snippet|preview|truncat|fade|excerpt|reduced|teaser|(?<![a-z])locked", re.IGNORECASE)
_ONE_NAME = re.compile(r"[a-z]*[.#]([-\w]+)")
_PAID_NAME = re.compile(r"pay-?wall|premium|subscriber|(?<![a-z])(?:paid|locked|gated)(?![a-z])", re.IGNORECASE)
_READING_TIME = re.compile(r"(\d{1,3}) ?min", re.IGNORECASE)
_GATE_NAME = re.compile(
    r"(?:pay|reg|regi|registration|login|subscription|content)[-_]?(?:wall|gate|barrier)|no[-_]access"
    r"|(?:access|content)[-_]restrict|restrict(?:ed|ion)[-_](?:content|message)|(?:subscriber|member)s?[-_]only",
    re.IGNORECASE,
)
_PAID_META = re.compile(r"paid|premium|paywall|locked|subscriber")
_PAID_VALUES = frozenset({"true", "yes", "1", "paid", "premium", "hard", "locked", "subscription", "subscribers"})


class PaywallMarkup:
    def __init__(self, page: ParsedPage) -> None:
        self._page = page
        self._obscured: dict[Box, bool] = {}

    @cached_property
    def is_paid(self) -> bool:
        source = self._page.source
        if any(_FLAG.match(source, at) for at in _places("isAccessibleForFree", source)) or self._tier == "locked":
            return True
        # Publishers have names of their own for the flag.
        return any(
            value.lower() in _PAID_VALUES and _PAID_META.search(name) and "free" not in name
            for name, value in self._page.meta.items()
        )

    @cached_property
    def has_paywall_code(self) -> bool:
        """Whether the site has a paywall at all."""
        return "aywall" in self._page.source

    @property
    def _tier(self) -> str:
        return self._page.meta.get("article:content_tier", "").lower()

    @cached_property
    def has_gate(self) -> bool:
        """Whether an element is named as a paywall. Many sites have one on every page, in case it is needed."""
        source = self._page.source
        return any(_IN_A_NAME.search(source[max(0, at - _MAX_NAMES) : at]) for at in _places("aywall", source))

    def is_gate(self, box: Box) -> bool:
        """Whether the box is named as a paywall, or as its offer."""
        return bool(_GATE_NAME.search(box.names[:_MAX_NAMES]))

    def declared_size(self) -> int:
        """How long the page says its article is. The text in its data is measured, and never returned."""
        sizes = [0]
        for name in ("twitter:data1", "twitter:data2"):
            # The time is rounded up, and some sites reckon with slow readers.
            if minutes := _READING_TIME.match(self._page.meta.get(name, "")):
                sizes.append((int(minutes[1]) - 1) * _SLOW_WORDS_PER_MINUTE * _LETTERS_PER_WORD)
        for item in self._page.json_ld:
            count, body = str(item.get("wordCount")), item.get("articleBody")
            if count.isdecimal() and len(count) < 7:
                sizes.append(int(count) * _LETTERS_PER_WORD)
            if isinstance(body, str):
                sizes.append(size_of(re.sub("<[^<>]*>", "", body)))
        return max(sizes)

    def lacks_its_paid_part(self) -> bool:
        """Whether the sections that the markup names as paid are absent or empty."""
        return bool(self._selectors) and not self.shows_its_paid_part()

    def shows_its_paid_part(self) -> bool:
        return any(node.text(strip=True) for node in self._sections)

    def marks_as_preview(self, box: Box) -> bool:
        """Whether this paragraph is named as a preview, or stands outside the paid part of a locked page."""
        near = [box] if box.parent is None else [box, box.parent]
        if any(_PREVIEW_NAME.search(around.names) for around in near):
            return True
        is_before_gate = self.has_gate and self._tier != "metered" and not self.restricts(box, starting_from=0)
        return is_before_gate or self._tier == "locked"

    def withheld_size(self) -> int:
        """How much text lies in paid sections that are hidden, or in blurred ones."""
        layout = self._page.layout
        hidden = sum(chars for node, chars in layout.hidden[:_MAX_NODES] if self._is_paid_text(node))
        return hidden + sum(len(block.text) for block in layout.blocks if self.obscures(block.box))

    def hidden_size_in(self, box: Box) -> int:
        """How much text that is named as paid lies hidden among this box's own children."""
        hidden = ((node, chars) for node, chars in self._page.layout.hidden[:_MAX_NODES] if self._is_paid_text(node))
        return sum(chars for node, chars in hidden if node.parent is not None and node.parent.mem_id == box.node.mem_id)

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
        return inherited(box, self._obscured, False, lambda inner, outer: outer or self._is_obscured(inner))

    def _is_obscured(self, box: Box) -> bool:
        if box.first == 0:  # A wrapper round the whole page is blurred only while a dialog is open.
            return False
        attributes = box.node.attributes
        if attributes.get("subscriptions-section") == "content" or _BLUR.search(attributes.get("style") or ""):
            return True
        names = box.names[:_MAX_NAMES]
        return bool(_OBSCURED_NAME.search(names.lower())) or not self._blurring_names.isdisjoint(names.split())

    @cached_property
    def _blurring_names(self) -> set[str]:
        """The classes and ids that the page's own style sheets blur, whatever stands around them."""
        names: set[str] = set()
        source = self._page.source
        for at in _places("blur(", source):
            head, _, declarations = source[max(0, at - _MAX_NAMES) : at + 10].rpartition("{")
            if "}" not in declarations and _BLUR.search(declarations):
                selectors = head.rpartition("}")[2].rpartition("<style>")[2].split(",")
                names.update(name[1] for selector in selectors if (name := _ONE_NAME.fullmatch(selector.strip())))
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


def _places(text: str, source: str) -> Iterator[int]:
    """Where the text first occurs. On a large page this is many times quicker than a pattern or a selector."""
    at = -1
    for _ in range(_MAX_NODES):
        at = source.find(text, at + 1)
        if at < 0:
            return
        yield at
