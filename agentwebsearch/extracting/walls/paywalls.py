"""Articles that stop at a paywall. Markup says only that a page is paid, so it counts only with signs of a cut."""

import dataclasses
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from agentwebsearch.core.text import ngrams
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Content
from agentwebsearch.extracting.html import ParsedPage, TextBlock
from agentwebsearch.extracting.html.blocks import HEADINGS, Box
from agentwebsearch.extracting.walls.detections import Detection, quoted
from agentwebsearch.extracting.walls.notices import own_wording
from agentwebsearch.extracting.walls.paywall_markup import PaywallMarkup
from agentwebsearch.extracting.walls.phrases import Wording, words_of
from agentwebsearch.extracting.walls.view import MAX_PROSE_MEASURED, PageView, own_size, size_of

_PARAGRAPH = 100
_SHORT_PARAGRAPH = 50
_MIN_PROMPT = 12
_MAX_PROMPT = 300
_LEAD_PARAGRAPH = 350
_SHORT_TEASER = 1500
_UNMARKED_TEASER = 2250
_LONG_TEASER = 3500
_FEW_PARAGRAPHS = 4
_MORE_TEXT = 700
_NEARBY_LINES = 12
_MAX_LINES = 40
_MAX_LINES_WHEN_PAID = 400
_MAX_REPEATS = 2
_MAX_FRAGMENT = 40

_ELLIPSIS = re.compile(r"(?:\.\.\.|…|\. \. \.)[\])»”\"]?$")
_RUN = 4
_MAX_TEASER_CHARS = 100_000
# Markup adds a few words of its own, such as a list's numbers.
_LEAST_SHARE_SHOWN = 0.7
_LINK_TARGET = re.compile(r"\]\([^\s\[\]]*\)")


@dataclass(frozen=True)
class Cut:
    detection: Detection
    at: int
    """The first block that is no part of the teaser."""


def find(view: PageView) -> Detection | None:
    cut = Article(view).cut()
    return cut.detection if cut else None


class Article:
    def __init__(self, view: PageView) -> None:
        self._view = view
        self._blocks = view.blocks
        self._markup = PaywallMarkup(view.page)
        self._start = 0 if view.headline_at is None else view.headline_at + 1

    def cut(self) -> Cut | None:
        return self._at_prompt() or self._without_prompt()

    def readable(self) -> list[TextBlock]:
        """The blocks before the cut that a visitor can read."""
        cut = self.cut()
        return [block for block in self._blocks[: cut.at if cut else None] if not self._markup.obscures(block.box)]

    def _at_prompt(self) -> Cut | None:
        """Look for a request to pay that stands where the text stops."""
        is_paid = self._markup.is_paid
        is_suspect = is_paid or self._markup.has_gate
        last: int | None = None
        read = distance = looked_at = 0
        for at, block in enumerate(self._blocks[self._start : self._start + _MAX_LINES_WHEN_PAID], self._start):
            if not is_suspect and (read > _UNMARKED_TEASER or looked_at > _MAX_LINES):
                break
            is_near = distance <= _NEARBY_LINES
            is_text = self._is_running_text(block)
            if (is_near or is_paid) and (prompt := self._prompt_at(at, read)):
                if self._stops_here(at, last, read, prompt, is_near):
                    evidence = f"The text breaks off at a request to subscribe or register ({quoted(prompt.text)})"
                    return Cut(Detection("paywall", evidence), self._start_of_prompt_box(at, last))
            elif is_text and not self._markup.obscures(block.box):
                last, read, distance = at, read + own_size(block), 0
            elif not is_text:
                # Without a headline to start from, the menus come first.
                distance += last is not None or own_size(block) > 0
            looked_at += is_near or last is not None
        return None

    def _prompt_at(self, at: int, read: int) -> Wording | None:
        block = self._blocks[at]
        if not size_of(block.text[: _MAX_PROMPT + 1]) >= _MIN_PROMPT or len(block.text) > _MAX_PROMPT:
            return None
        wording = own_wording(block)
        if wording.says("remainder"):
            return wording
        if read > _LONG_TEASER * 2:
            return None
        if wording.says("paywall"):
            return wording
        # A prompt is often a heading, which the buttons below it complete.
        if len(block.text) <= _MAX_FRAGMENT and wording.says("reading on"):
            joined = Wording(" ".join(line.text[:_MAX_FRAGMENT] for line in self._blocks[at : at + 3]))
            return joined if joined.says("paywall") else None
        return None

    def _stops_here(self, at: int, last: int | None, read: int, prompt: Wording, is_near: bool) -> bool:
        block = self._blocks[at]
        # On a front page, every paid story has the same badge.
        repeats = sum(other.text == block.text for other in self._blocks[:_MAX_LINES_WHEN_PAID])
        if repeats > _MAX_REPEATS or prompt.says("explanation") or self._goes_on_after(at, last):
            return False
        is_broken = last is not None and _breaks_off(self._blocks[last].text)
        if not is_near:
            return is_broken or read <= _LEAD_PARAGRAPH
        if prompt.says("remainder") or is_broken:
            return True
        return read <= (_LONG_TEASER if self._markup.is_paid else _UNMARKED_TEASER)

    def _goes_on_after(self, at: int, last: int | None) -> bool:
        """Whether the article continues past a prompt, which is then a badge or a dormant template."""
        teaser = None if last is None else self._blocks[last]
        prompt_start = self._start_of_prompt_box(at, last)
        runs: Counter[Box] = Counter()
        for block in self._blocks[at + 1 : at + _MAX_LINES_WHEN_PAID]:
            if not self._is_paragraph(block) or self._markup.restricts(block.box, starting_from=max(prompt_start, at)):
                continue
            container = _container(block)
            is_sibling = teaser is not None and container is _container(teaser)
            if is_sibling or not (container.first >= prompt_start and container.first <= at):
                wording = own_wording(block)
                if not wording.says("offer") and not wording.says("paywall"):
                    runs[container] += own_size(block) * (2 if is_sibling else 1)
                    if runs[container] > _MORE_TEXT:
                        return True
        return False

    def _start_of_prompt_box(self, at: int, last: int | None) -> int:
        """Where the box begins that holds the prompt and none of the article."""
        floor = self._start if last is None else last + 1
        box: Box | None = self._blocks[at].box
        while box is not None and box.first >= floor:
            at, box = box.first, box.parent
        return at

    def _without_prompt(self) -> Cut | None:
        """A script often adds the prompt later. If the page is marked as paid, see whether the text is all there."""
        markup = self._markup
        if not (markup.is_paid or markup.has_gate) or self._view.prose > MAX_PROSE_MEASURED or not markup.is_article:
            return None
        paragraphs = [self._blocks[at] for at in self._paragraphs]
        shown = sum(map(own_size, paragraphs))
        end = self._paragraphs[-1] + 1 if paragraphs else len(self._blocks)
        sign = self._sign_of_a_cut(paragraphs, shown) if shown <= _LONG_TEASER else None
        if sign is None and markup.is_paid and shown <= _SHORT_TEASER:
            sign = self._sign_of_a_teaser(paragraphs, shown, end)
        return Cut(Detection("paywall", f"The article is marked as paid and {sign}"), end) if sign else None

    def _sign_of_a_cut(self, paragraphs: list[TextBlock], shown: int) -> str | None:
        if paragraphs and _breaks_off(paragraphs[-1].text):
            return "its text breaks off in mid-sentence"
        if self._markup.withheld_size() > max(shown / 2, _LEAD_PARAGRAPH):
            return "it keeps the rest of its text from visitors"
        if self._markup.declared_size() > 2 * max(shown, self._view.prose / 2) + _LEAD_PARAGRAPH:
            return "it shows a fraction of its declared length"
        return None

    def _sign_of_a_teaser(self, paragraphs: list[TextBlock], shown: int, end: int) -> str | None:
        """Weaker evidence that a short text is a teaser. Shortness alone is none: short news is marked as paid too."""
        if self._markup.lacks_its_paid_part():
            return "the paid part is missing"
        if any(own_wording(block).says("offer") for block in self._blocks[end : end + _NEARBY_LINES]):
            return "an offer follows its first lines"
        is_lead_only = len(paragraphs) < 2 and shown <= _LEAD_PARAGRAPH and self._view.prose <= _SHORT_TEASER
        is_preview = 0 < len(paragraphs) <= _FEW_PARAGRAPHS and self._markup.marks_as_preview(paragraphs[-1].box)
        return "it shows only its first lines" if is_lead_only or is_preview else None

    @cached_property
    def _paragraphs(self) -> list[int]:
        """The article's paragraphs: those from the headline to the end of the longest run."""
        found = [at for at in range(self._start, len(self._blocks)) if self._is_paragraph(self._blocks[at])]
        runs: Counter[Box] = Counter()
        for at in found:
            runs[_container(self._blocks[at])] += own_size(self._blocks[at])
        end = max(runs, key=runs.__getitem__).end if runs else 0
        return [at for at in found if at < end]

    def _is_paragraph(self, block: TextBlock) -> bool:
        return self._is_running_text(block) and not self._markup.obscures(block.box)

    def _is_running_text(self, block: TextBlock) -> bool:
        least = _SHORT_PARAGRAPH if block.text[-1] in '.。!?…”"' else _PARAGRAPH
        is_fragment = block.tag == "p" and not block.link_chars and block.text.endswith(("...", "…"))
        if block.tag in HEADINGS or block.tag in ("figcaption", "li"):
            return False
        if own_size(block) < least and not (is_fragment and not Wording(block.text).is_label("loading")):
            return False
        return self._view.zone(block) == "main"


def _container(block: TextBlock) -> Box:
    """The nearest box that holds more than this block."""
    box = block.box
    while box.parent is not None and box.end - box.first < 2:
        box = box.parent
    return box


def _breaks_off(text: str) -> bool:
    """Whether a paragraph ends in an ellipsis, or in the middle of a sentence that follows whole ones."""
    if _ELLIPSIS.search(text[-8:]):
        return True
    ends_in_address = any(sign in text[-60:].rpartition(" ")[2] for sign in "@/.")
    return (text[-1].islower() or text[-1] in ",、，") and size_of(text) > 2 * _PARAGRAPH and not ends_in_address


def teaser(response: Response, page: ParsedPage, content: Content) -> Content:
    """The content without the request to subscribe, what follows it, or anything else that is kept from visitors."""
    lines = [tuple(words_of(block.text[:_MAX_TEASER_CHARS])) for block in Article(PageView(response, page)).readable()]
    # Content is matched to the page by runs of words, since each extractor splits and marks it up in its own way.
    shown = {*lines, *ngrams(tuple(word for line in lines for word in line), _RUN)}

    def is_shown(text: str) -> bool:
        runs = set(ngrams(tuple(words_of(_LINK_TARGET.sub("]", text[:_MAX_TEASER_CHARS]))), _RUN))
        return len(runs & shown) >= _LEAST_SHARE_SHOWN * len(runs)

    blocks = tuple(block for block in content.blocks if is_shown(block.text))
    # Without the markup, no query or fragment can reach what lies behind the cut.
    return dataclasses.replace(content, blocks=blocks, markup=None, omitted_prose=False)
