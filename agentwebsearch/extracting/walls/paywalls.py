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
from agentwebsearch.extracting.walls import protocol
from agentwebsearch.extracting.walls.detections import Detection, quoted
from agentwebsearch.extracting.walls.notices import own_wording
from agentwebsearch.extracting.walls.paywall_markup import PaywallMarkup
from agentwebsearch.extracting.walls.phrases import Wording, words_of
from agentwebsearch.extracting.walls.view import LINK_TARGET, MAX_PROSE_MEASURED, PageView, own_size, size_of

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
_A_HINT = 0.15
_LIKELY = 0.5
_VERY_LIKELY = 0.65
_SURE = 0.8
_CERTAIN = 0.9

_ELLIPSIS = re.compile(r"(?:\.\.\.|…|\. \. \.)[\])»”\"]?$")
_RUN = 4
_MAX_TEASER_CHARS = 100_000
# Markup adds a few words of its own, such as a list's numbers.
_LEAST_SHARE_SHOWN = 0.7


@dataclass(frozen=True)
class Cut:
    detection: Detection
    at: int
    """The first block that is no part of the teaser."""


def find(view: PageView) -> Detection | None:
    return Article(view).wall()


class Article:
    def __init__(self, view: PageView) -> None:
        self._view = view
        self._blocks = view.blocks
        self._markup = PaywallMarkup(view.page)
        self._start = 0 if view.headline_at is None else view.headline_at + 1

    def cut(self) -> Cut | None:
        return self._at_prompt() or self._without_prompt()

    def wall(self) -> Detection | None:
        cut = self.cut()
        return cut.detection if cut else None

    def doubt(self) -> Detection | None:
        """Marks of a teaser that are too weak for a verdict."""
        if (at := self._closing_prompt) is not None:
            words = quoted(self._blocks[at].text)
            return Detection("maybe_teaser", f"The text ends at a request to subscribe ({words})")
        if not self._may_be_a_teaser or self._shown > _LONG_TEASER:
            return None
        markup = self._markup
        if self._is_short_of_declared_length:
            evidence = "The article is much shorter than the page declares"
        elif markup.is_paid and self._shown <= _SHORT_TEASER:
            evidence = "The article is short and marked as paid"
        elif self._shown <= _SHORT_TEASER and self._ends_in_ellipsis:
            evidence = "The article is short and ends in an ellipsis"
        elif self._shown <= _SHORT_TEASER and self._paragraphs and self._offer_follows:
            evidence = "The article is short and an offer follows it"
        elif markup.has_paywall_code and self._is_lead_only:
            evidence = "The article has only its first lines, on a site with a paywall"
        else:
            return None
        return Detection("maybe_teaser", evidence)

    def readable(self) -> list[TextBlock]:
        """The blocks before the cut that a visitor can read."""
        cut = self.cut()
        return [block for block in self._blocks[: cut.at if cut else None] if not self._markup.obscures(block.box)]

    def _at_prompt(self) -> Cut | None:
        """Look for a request to pay that stands where the text stops."""
        is_paid = self._markup.is_paid
        is_suspect = is_paid or self._markup.has_gate
        if not is_suspect and self._is_plainly_whole():
            return None
        last: int | None = None
        read = distance = looked_at = 0
        for at, block in enumerate(self._blocks[self._start : self._start + _MAX_LINES_WHEN_PAID], self._start):
            if not is_suspect and (read > _UNMARKED_TEASER or looked_at > _MAX_LINES):
                break
            is_near = distance <= _NEARBY_LINES
            is_text = self._is_running_text(block)
            if (is_near or is_paid) and (prompt := self._prompt_at(at, read)):
                if self._stops_here(at, last, read, prompt, is_near):
                    return Cut(_broken_off_at(prompt), self._start_of_prompt_box(at, last))
            elif is_text and not self._markup.obscures(block.box):
                last, read, distance = at, read + own_size(block), 0
            elif not is_text:
                # Without a headline to start from, the menus come first.
                distance += last is not None or own_size(block) > 0
            looked_at += is_near or last is not None
        return None

    @cached_property
    def _closing_prompt(self) -> int | None:
        """Where an unmistakable request to pay ends the text. After a long text, it may be dormant."""
        if self._is_front_page or self._view.prose > MAX_PROSE_MEASURED or not self._paragraphs:
            return None
        for at, block in enumerate(self._blocks[self._end - 1 : self._end + 2], self._end - 1):
            if len(block.text) <= _MAX_PROMPT and own_size(block) and self._view.zone(block) == "main":
                wording = own_wording(block)
                if wording.probability("paywall", "remainder") > _CERTAIN and not self._view.is_entry(block):
                    return None if wording.says("free to read") else at
        return None

    def _is_plainly_whole(self) -> bool:
        """A long page that is no article, or more text in one box than a teaser has. That settles most pages."""
        view = self._view
        if self._is_front_page or (view.prose > MAX_PROSE_MEASURED and not view.is_article):
            return True
        runs: Counter[Box] = Counter()
        for block in self._blocks[self._start : self._start + 3 * _MAX_LINES]:
            if self._is_running_text(block):
                runs[container := _container(block)] += own_size(block)
                if runs[container] > _UNMARKED_TEASER:
                    return not self._markup.obscures(block.box)
        return False

    def _prompt_at(self, at: int, read: int) -> Wording | None:
        block = self._blocks[at]
        if not size_of(block.text[: _MAX_PROMPT + 1]) >= _MIN_PROMPT or len(block.text) > _MAX_PROMPT:
            return None
        # Without any mark of payment, a link in a menu, or one before the text begins, is no prompt.
        is_marked = self._markup.is_paid or self._markup.has_gate
        if not is_marked and not own_size(block) and (not read or self._view.zone(block) == "frame"):
            return None
        wording = own_wording(block)
        if wording.says("free to read"):
            return None
        if wording.probability("remainder") > _SURE:
            return wording
        if read > _LONG_TEASER * 2:
            return None
        # The more the page looks whole, the plainer its words must be.
        is_suspect = is_marked and read <= _SHORT_TEASER
        least = _LIKELY if is_suspect else _VERY_LIKELY if read <= _MORE_TEXT else _SURE
        if wording.probability("paywall", "remainder") > least:
            return wording
        # After the first lines of an article, a request to sign in withholds the rest.
        if (
            read
            and wording.probability("login", "refusal") > _SURE
            and self._view.is_article
            and not wording.says("participation")
        ):
            return wording if self._view.zone(block) == "main" else None
        # A prompt is often a heading, which the buttons below it complete.
        if len(block.text) <= _MAX_FRAGMENT and wording.probability("paywall") > _A_HINT:
            joined = Wording(" ".join(line.text[:_MAX_FRAGMENT] for line in self._blocks[at : at + 3]))
            return joined if joined.probability("paywall") > least else None
        return None

    def _stops_here(self, at: int, last: int | None, read: int, prompt: Wording, is_near: bool) -> bool:
        block = self._blocks[at]
        # On a front page, every paid story has the same badge.
        repeats = sum(other.text == block.text for other in self._blocks[:_MAX_LINES_WHEN_PAID])
        if repeats > _MAX_REPEATS or prompt.says("explanation") or self._goes_on_after(at, last):
            return False
        if self._is_front_page or self._view.is_entry(block):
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
        """A script often adds the prompt later, or its words are new to us. See whether the text is all there."""
        if not self._may_be_a_teaser or self._shown > _LONG_TEASER:
            return None
        if (at := self._closing_prompt) is not None:
            return Cut(_broken_off_at(own_wording(self._blocks[at])), min(at, self._end))
        markup = self._markup
        is_marked = markup.is_paid or markup.has_gate
        sign = self._sign_of_a_cut() if is_marked or self._offer_follows else None
        if sign is None and self._shown <= _SHORT_TEASER and not self._is_said_to_be_free:
            sign = self._sign_of_a_teaser() if markup.is_paid else self._sign_without_the_flag()
        premise = "is marked as paid" if is_marked else "is on a site that sells access"
        return Cut(Detection("paywall", f"The article {premise} and {sign}"), self._end) if sign else None

    def _sign_of_a_cut(self) -> str | None:
        if self._paragraphs and _breaks_off(self._blocks[self._end - 1].text):
            return "its text breaks off in mid-sentence"
        if self._markup.withheld_size() > max(self._shown / 2, _LEAD_PARAGRAPH):
            return "it keeps the rest of its text from visitors"
        return "it shows a fraction of its declared length" if self._is_short_of_declared_length else None

    def _sign_of_a_teaser(self) -> str | None:
        """Weaker evidence that a short text is a teaser. Shortness alone is none: short news is marked as paid too."""
        # Some sites name a paid part on every article, and show it whole all the same.
        if self._markup.lacks_its_paid_part() and (
            len(self._paragraphs) <= _FEW_PARAGRAPHS or self._shown <= _MORE_TEXT
        ):
            return "the paid part is missing"
        if self._offer_follows or self._gate_follows:
            return "an offer follows its first lines"
        has_few = 0 < len(self._paragraphs) <= _FEW_PARAGRAPHS
        is_preview = has_few and self._markup.marks_as_preview(self._blocks[self._end - 1].box)
        # Even a brief has more than this, unless the markup shows that this is the paid text.
        is_scant = 0 < len(self._paragraphs) < _FEW_PARAGRAPHS and self._shown <= _MORE_TEXT
        is_scant = is_scant and not self._markup.shows_its_paid_part()
        return "it shows only its first lines" if self._is_lead_only or is_preview or is_scant else None

    def _sign_without_the_flag(self) -> str | None:
        if not self._paragraphs:
            return None
        if self._gate_follows or (self._offer_follows and (self._markup.has_gate or self._is_lead_only)):
            return "an offer follows its first lines"
        if self._markup.hidden_size_in(_container(self._blocks[self._end - 1])) > max(self._shown / 2, _LEAD_PARAGRAPH):
            return "it keeps the rest of its text from visitors"
        if not self._markup.has_paywall_code:
            return None
        return self._sign_of_a_cut() if self._ends_in_ellipsis or self._is_short_of_declared_length else None

    @cached_property
    def _may_be_a_teaser(self) -> bool:
        """A paper's front page and its videos carry the flag too."""
        if self._view.prose > MAX_PROSE_MEASURED or self._is_front_page:
            return False
        return self._view.is_article or self._is_dated

    @property
    def _is_dated(self) -> bool:
        """Whether the headline stands in an `article` element with a date, as on a site that declares no type."""
        box = None if self._view.headline_at is None else self._blocks[self._view.headline_at].box
        while box is not None and box.tag != "article":
            box = box.parent
        return box is not None and box.node.css_first("time") is not None

    @cached_property
    def _is_front_page(self) -> bool:
        return protocol.is_home(self._view.response.url) and self._view.prose > _MORE_TEXT and not self._markup.is_paid

    @cached_property
    def _shown(self) -> int:
        return sum(own_size(self._blocks[at]) for at in self._paragraphs)

    @property
    def _end(self) -> int:
        return self._paragraphs[-1] + 1 if self._paragraphs else len(self._blocks)

    @property
    def _is_lead_only(self) -> bool:
        return len(self._paragraphs) < 2 and self._shown <= _LEAD_PARAGRAPH and self._view.prose <= _SHORT_TEASER

    @property
    def _ends_in_ellipsis(self) -> bool:
        if not self._paragraphs:
            return False
        last = self._blocks[self._end - 1]
        # The excerpts in a list of other articles end so too.
        cut_short = sum(bool(_ELLIPSIS.search(self._blocks[at].text[-8:])) for at in self._paragraphs)
        return bool(_ELLIPSIS.search(last.text[-8:])) and cut_short <= _MAX_REPEATS and not self._view.is_entry(last)

    @cached_property
    def _is_short_of_declared_length(self) -> bool:
        return self._markup.declared_size() > 2 * max(self._shown, self._view.prose / 2) + _LEAD_PARAGRAPH

    @cached_property
    def _following(self) -> list[TextBlock]:
        return self._blocks[self._end : self._end + _NEARBY_LINES]

    @cached_property
    def _offer_follows(self) -> bool:
        """In a menu or a footer, an offer counts only on a page that is marked as paid."""
        lines = (block for block in self._following if self._markup.is_paid or self._view.zone(block) == "main")
        return any(own_wording(block).probability("offer", "paywall") > _LIKELY for block in lines)

    @property
    def _is_said_to_be_free(self) -> bool:
        """A meter that has not run out shows the whole article, and an offer below it."""
        return any(own_wording(block).says("free to read") for block in self._following[:_FEW_PARAGRAPHS])

    @property
    def _gate_follows(self) -> bool:
        """In any language: a box named as a paywall shows right after the text, with something to click."""
        for block in self._following[:_FEW_PARAGRAPHS]:
            box: Box | None = block.box
            while box is not None and box.first >= self._end:
                if self._markup.is_gate(box) and self._view.zone(block) == "main" and box.node.css_first("a, button"):
                    return True
                box = box.parent
        return False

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


def _broken_off_at(prompt: Wording) -> Detection:
    return Detection("paywall", f"The text breaks off at a request to subscribe or register ({quoted(prompt.text)})")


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
        runs = set(ngrams(tuple(words_of(LINK_TARGET.sub("]", text[:_MAX_TEASER_CHARS]))), _RUN))
        return len(runs & shown) >= _LEAST_SHARE_SHOWN * len(runs)

    blocks = tuple(block for block in content.blocks if is_shown(block.text))
    # Without the markup, no query or fragment can reach what lies behind the cut.
    return dataclasses.replace(content, blocks=blocks, markup=None, omitted_prose=False)
