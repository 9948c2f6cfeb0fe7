"""Articles that break off. A page's paywall markup states a policy, so it counts only beside signs of a cut."""

import dataclasses
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from agentwebsearch.exchange import Response
from agentwebsearch.reading.document import Content
from agentwebsearch.reading.html import ParsedPage, TextBlock
from agentwebsearch.reading.html.blocks import HEADINGS, Box
from agentwebsearch.reading.walls.findings import Finding, quoted
from agentwebsearch.reading.walls.notices import spoken
from agentwebsearch.reading.walls.phrases import Wording, words_of
from agentwebsearch.reading.walls.policy import Policy
from agentwebsearch.reading.walls.view import View, own_size, size_of

_PARAGRAPH = 100
_SHORT_PARAGRAPH = 50
_MAX_PROMPT = 300
_STANDFIRST = 350
_SHORT_TEASER = 1500
_LONG_TEASER = 3500
_MORE_TEXT = 700
_NEARBY_LINES = 8
_MAX_LINES = 40
_MAX_LINES_WHEN_PAID = 400
_KEY_WORDS = 8

_ELLIPSIS = re.compile(r"(?:\.\.\.|…|\. \. \.)[\])»”\"]?$")
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")


@dataclass(frozen=True)
class Cut:
    finding: Finding
    at: int
    """The first block that is no part of the teaser."""


def find(view: View) -> Finding | None:
    cut = _Article(view).cut()
    return cut.finding if cut else None


def teaser(response: Response, page: ParsedPage, content: Content) -> Content:
    """The content of a paywalled page up to the cut: without the sales pitch, or what is kept from visitors."""
    article = _Article(View(response, page))
    cut = article.cut()
    shown = page.blocks[: cut.at] if cut else page.blocks
    allowed = (
        f" {' '.join(word for block in shown if not article.is_withheld(block) for word in words_of(block.text))} "
    )
    rest = f" {' '.join(word for block in page.blocks for word in words_of(block.text))} "
    kept = []
    for block in content.blocks:
        opening = (
            f" {' '.join(words_of(_LINK_TARGET.sub('] ', block.text))[block.kind == 'list_item' :][:_KEY_WORDS])} "
        )
        if opening in allowed:
            kept.append(block)
        elif opening in rest and kept:
            break
    return dataclasses.replace(content, blocks=tuple(kept))


class _Article:
    def __init__(self, view: View) -> None:
        self._view = view
        self._blocks = view.blocks
        self._policy = Policy(view.page)
        self._start = 0 if view.headline_at is None else view.headline_at + 1

    def cut(self) -> Cut | None:
        return self._at_prompt() or (self._without_prompt() if self._policy.is_paid else None)

    def is_withheld(self, block: TextBlock) -> bool:
        return self._policy.obscures(block.box)

    def _at_prompt(self) -> Cut | None:
        """Look for a request to pay that stands where the text stops."""
        is_suspect = self._policy.is_paid or "paywall" in self._view.page.source
        last: int | None = None
        read = looked_at = 0
        for at in range(self._start, len(self._blocks)):
            block = self._blocks[at]
            if looked_at > (_MAX_LINES_WHEN_PAID if is_suspect else _MAX_LINES):
                break
            if read > _LONG_TEASER and not is_suspect:
                break
            is_near = at - (self._start + _NEARBY_LINES if last is None else last) <= _NEARBY_LINES
            if (is_near or self._policy.is_paid) and (wording := self._as_prompt(block, read)):
                if self._stops_here(at, last, read, wording, is_near):
                    evidence = f"The text breaks off at a request to subscribe or register ({quoted(wording.text)})"
                    return Cut(Finding("paywall", evidence), self._start_of_pitch(at, last))
            elif self._is_paragraph(block):
                last, read = at, read + own_size(block)
            looked_at += 1
        return None

    def _as_prompt(self, block: TextBlock, read: int) -> Wording | None:
        if not 4 < len(block.text) <= _MAX_PROMPT:
            return None
        wording = spoken(block)
        return wording if wording.says("remainder") or (read <= _LONG_TEASER * 2 and wording.says("paywall")) else None

    def _stops_here(self, at: int, last: int | None, read: int, prompt: Wording, is_near: bool) -> bool:
        block = self._blocks[at]
        # On a front page, every paid story has the same badge.
        if prompt.says("explanation") or sum(other.text == block.text for other in self._blocks) > 2:
            return False
        if self._goes_on_after(at, last):
            return False
        is_broken = last is not None and _breaks_off(self._blocks[last].text)
        if not is_near:
            return is_broken or read <= _STANDFIRST
        if prompt.says("remainder") or is_broken:
            return True
        return read <= (_LONG_TEASER if self._policy.is_paid else _SHORT_TEASER * 1.5)

    def _goes_on_after(self, at: int, last: int | None) -> bool:
        """Whether the article continues past a prompt, which is then a badge or a dormant template."""
        teaser = None if last is None else self._blocks[last]
        pitch = self._start_of_pitch(at, last)
        runs: Counter[Box] = Counter()
        for block in self._blocks[at + 1 : at + _MAX_LINES_WHEN_PAID]:
            if not self._is_paragraph(block) or self._policy.restricts(block.box, starting_from=max(pitch, at)):
                continue
            container = _container(block)
            is_sibling = teaser is not None and container is _container(teaser)
            if is_sibling or not (container.first >= pitch and container.first <= at):
                wording = spoken(block)
                if not wording.says("offer") and not wording.says("paywall"):
                    runs[container] += own_size(block) * (2 if is_sibling else 1)
                    if runs[container] > _MORE_TEXT:
                        return True
        return False

    def _start_of_pitch(self, at: int, last: int | None) -> int:
        """Where the box begins that holds the prompt and none of the article."""
        floor = self._start if last is None else last + 1
        box: Box | None = self._blocks[at].box
        while box is not None and box.first >= floor:
            at, box = box.first, box.parent
        return at

    def _without_prompt(self) -> Cut | None:
        """A script often adds the prompt later. The page says that it is paid: see whether the text is all there."""
        paragraphs = self._paragraphs
        shown = sum(own_size(self._blocks[at]) for at in paragraphs)
        if shown > _LONG_TEASER or not self._policy.is_article:
            return None
        end = paragraphs[-1] + 1 if paragraphs else len(self._blocks)
        after = [spoken(block) for block in self._blocks[end : end + _NEARBY_LINES]]
        if paragraphs and _breaks_off(self._blocks[end - 1].text):
            sign = "its text breaks off in mid-sentence"
        elif self._policy.withheld_size() > max(shown / 2, _STANDFIRST):
            sign = "it keeps the rest of its text from visitors"
        elif self._policy.declared_size() > 2 * self._view.prose + _STANDFIRST:
            sign = "it shows a fraction of its declared length"
        elif shown <= _SHORT_TEASER and self._policy.lacks_its_paid_part():
            sign = "the paid part is missing"
        elif shown <= _SHORT_TEASER and any(wording.says("offer") for wording in after):
            sign = "an offer follows its first lines"
        elif self._view.prose <= _SHORT_TEASER and shown <= _STANDFIRST:
            sign = "it shows only its first lines"
        else:
            return None
        return Cut(Finding("paywall", f"The article is marked as paid and {sign}"), end)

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
        least = _SHORT_PARAGRAPH if block.text[-1] in '.。!?…”"' else _PARAGRAPH
        if own_size(block) < least or block.tag in HEADINGS or block.tag in ("figcaption", "li"):
            return False
        return self._view.region(block) == "main" and not self.is_withheld(block)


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
