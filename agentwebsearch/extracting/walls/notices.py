"""Finds a notice in place of the content. The more other text a page has, the more prominent the notice must be."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from urllib.parse import unquote

from agentwebsearch.extracting.html import TextBlock
from agentwebsearch.extracting.html.blocks import HEADINGS
from agentwebsearch.extracting.walls import protocol
from agentwebsearch.extracting.walls.phrases import WALLS, Wording, words_of
from agentwebsearch.extracting.walls.view import MAX_PROSE_MEASURED, PageView, own_size, size_of

_MAX_LINES = 20
_MAX_HEADLINE = 160
_MAX_NOTICE = 700
# The most that a page may say besides, for each strength of evidence.
_PROSE_BESIDE_A_LINE = 900
_PROSE_BESIDE_A_LABEL = 600
_PROSE_BESIDE_A_HEADLINE = 1500
_PROSE_BESIDE_BOTH = 3000
_PROSE_BEFORE_A_LINE = 150
_BARE = 200
_SENTENCE = 80
_FEW_WORDS = 3
_SURE = 0.75
_CERTAIN = 0.9
_A_HINT = 0.15
_ENOUGH_HINTS = 0.55
# The kinds that need neither a form nor a teaser.
_STANDALONE = ("challenge", "rate_limit", "region", "ban", "refusal", "missing", "outage", "parked")
# The general notices that come with a more telling one.
_GOES_WITH = dict.fromkeys(("challenge", "rate_limit", "region", "ban", "login"), ("refusal", "ban"))

_QUOTATION = re.compile(
    r'"[^"]{1,200}"|“[^”]{1,200}”|„[^“]{1,200}“|«[^»]{1,200}»|「[^」]{1,200}」|[\'‘](?<!\w.)[^\'‘’]{1,200}[\'’](?!\w)'
)


def own_wording(block: TextBlock) -> Wording:
    """A block's text without what it quotes or shows as code, since a page may only be discussing a wall."""
    text = block.text[: _MAX_NOTICE * 2]
    for span in block.spans[:_MAX_LINES]:
        if span.kind == "code":
            text = text.replace("".join(block.parts[span.start : span.end]).strip(), "")
    return Wording("" if block.is_code else _QUOTATION.sub(" ", text))


@dataclass(frozen=True)
class _Line:
    wording: Wording
    block: TextBlock
    prose_before: int


class Notices:
    def __init__(self, view: PageView) -> None:
        self._view = view
        self._is_error = view.response.status >= 400

    @cached_property
    def headlines(self) -> list[Wording]:
        """The title, then the top headings. One that is too long for a notice is left blank."""
        found = [Wording(_QUOTATION.sub(" ", self._view.page.title[:_MAX_NOTICE]))]
        found += map(own_wording, self._view.headings)
        return [wording if size_of(wording.text) <= _MAX_HEADLINE else Wording("") for wording in found]

    @cached_property
    def _opening(self) -> list[_Line]:
        """The first lines of the page's own text; of its dialogs or its frame, when it has next to none."""
        view = self._view
        blocks = list(islice(view.own_text(), _MAX_LINES))
        if view.prose <= _SENTENCE:
            # A long menu must not crowd out the little that the page says.
            shown = dict.fromkeys(chain(view.blocks[:_MAX_LINES], (block for block, _ in blocks)))
            blocks = [(block, 0) for block in shown]
        lines: list[_Line] = []
        before = 0
        for block, size in blocks:
            if before > _PROSE_BESIDE_A_LINE:
                break
            lines.append(_Line(own_wording(block), block, before))
            before += size if size > 30 and block not in view.headings else 0
        return lines

    def find(self, kind: str, *, labels: bool = True, headline_only: bool = False) -> str | None:
        """The words in which the page announces this kind of wall, if it does."""
        words = self._mention(kind, labels=labels, headline_only=headline_only)
        return None if words is None or self._has_content_beside(kind) else words

    def doubted(self, kind: str) -> str | None:
        """The words that would announce this kind of wall, but for the content beside them."""
        if self._view.prose > _PROSE_BESIDE_BOTH:
            return None
        # Beside a form, a line about robots or errors belongs to the form.
        words = self._mention(kind, labels=True, headline_only=len(self._view.fields) > 1)
        return words if words and self._has_content_beside(kind) else None

    def _mention(self, kind: str, *, labels: bool, headline_only: bool) -> str | None:
        prose = self._view.prose
        if prose > MAX_PROSE_MEASURED and not self._is_error:
            return None
        stated = [line for line in self.headlines if self._says(line, kind)]
        stated = [line for line in stated if self._is_borne_out(line) and self._is_strongest(line, kind)]
        named = [headline for headline in self.headlines if labels and headline.has_label(kind)]
        prominent = stated + [headline for headline in named if headline not in stated]
        if not prominent and headline_only:
            return None
        if not prominent and (words := self._in_place_of_text(kind)):
            return words
        if not prominent and prose > _PROSE_BESIDE_A_LINE and not self._is_error:
            return None
        lines = [line for line in self._opening if self._announces(line, kind)]
        if not prominent:
            lines = [line for line in lines if self._is_convincing(line, kind)]
            return self._in_first_lines(kind, lines, labels)
        if not self._is_error:
            if prose > _max_prose_beside(kind, len(prominent), bool(stated), bool(lines)):
                return None
            if not any(map(self._is_top, prominent)) and not self._outweighs_headline(bool(stated or lines)):
                return None
            if kind not in ("challenge", "age") and not lines and self._is_an_article(prominent[0]):
                return None
            if self._is_topic(stated[-1] if stated else named[-1], is_addressed=bool(lines), is_stated=bool(stated)):
                return None
        return min(prominent, key=lambda headline: headline not in stated).text

    def _in_place_of_text(self, kind: str) -> str | None:
        """An unmistakable first line under a headline such as "Oops!", however much the site suggests further down."""
        view = self._view
        if kind not in ("missing", "login") or view.prose > _PROSE_BESIDE_BOTH or not view.under_headline:
            return None
        line = _Line(own_wording(view.under_headline[0]), view.under_headline[0], 0)
        if line.wording.probability(kind) < _CERTAIN or not self._announces(line, kind):
            return None
        is_subject = kind == "missing" and (self.has_own_subject or view.is_article)
        return None if is_subject or self._is_explained or self._plain_statements > _BARE else line.wording.text

    def _has_content_beside(self, kind: str) -> bool:
        """Whether this looks like a help page, a question or an announcement: plain statements in the site's frame."""
        if self._is_error or kind not in _STANDALONE or not self._view.has_menu:
            return False
        if self.has_own_subject and not protocol.kind_of_address(self._view.response.url):
            return self._plain_statements > _SENTENCE / 2
        # Not-found pages joke, and parked ones advertise.
        return kind not in ("missing", "parked") and self._plain_statements > _SENTENCE

    @cached_property
    def _plain_statements(self) -> int:
        """How much the text under the headline says that is neither a notice nor the advice that goes with one."""
        total = 0
        for wording in (Wording(block.text) for block in self._view.under_headline if block.tag not in HEADINGS):
            if wording.probability("consent") < _SURE:
                sentences = zip(wording.sentences, wording.readings, strict=True)
                plain = (words for words, reading in sentences if reading["none"] > _SURE and len(words) > _FEW_WORDS)
                total += sum(len(" ".join(words)) for words in plain)
        return total

    @cached_property
    def likeliest(self) -> tuple[str, str] | None:
        """The kind and the words of a notice that no one line states plainly, on a page that says little else."""
        view = self._view
        if view.prose > _PROSE_BESIDE_A_LABEL or view.is_article or self.has_own_subject or self._is_explained:
            return None
        if len(view.fields) > 1 or self._is_list_of_links or any(view.is_entry(line.block) for line in self._opening):
            return None
        shown = (line for line in self._opening if view.zone(line.block) == "main" and own_size(line.block))
        shown = (line for line in shown if not self._is_in_a_subsection(line.block))
        lines = {line.text: line for line in (*self.headlines, *(line.wording for line in shown))}.values()
        readings = [reading for line in lines for reading in line.readings]
        hints = [reading for reading in readings if sum(reading[kind] for kind in _STANDALONE) > _A_HINT]
        totals = {kind: sum(reading[kind] for reading in hints) for kind in _STANDALONE}
        advice = max((reading["advice"] for reading in readings), default=0)
        content = sum(size_of(line.text) for line in lines if line.probability(*WALLS, "advice") < _A_HINT / 2)
        kind = max(totals, key=totals.__getitem__)
        if totals[kind] + advice / 4 < _ENOUGH_HINTS or content > _BARE or self._has_content_beside(kind):
            return None
        best = max(lines, key=lambda line: line.probability(kind))
        # An app that is yet to start has its site's title, which may name any subject.
        is_excused = self._may_be_an_app and (kind == "outage" or best is self.headlines[0])
        is_fragment = len(hints) == 1 and len(best.words) < _FEW_WORDS
        return None if is_excused or is_fragment else (kind, best.text)

    def _says(self, wording: Wording, kind: str) -> bool:
        """An app says that something went wrong until its scripts have run."""
        if not wording.says(kind) or wording.text.strip(" .").isdigit():
            return False
        may_start = kind == "outage" and self._view.scripts and not self._view.response.rendered
        return not (may_start and wording.says("app error") and _has_one_outage(wording))

    def _announces(self, line: _Line, kind: str) -> bool:
        wording, block = line.wording, line.block
        if size_of(block.text) > _MAX_NOTICE or block in self._view.headings or not self._says(wording, kind):
            return False
        is_aside = wording.says("explanation") or (kind == "login" and wording.says("participation"))
        return not is_aside and not self._view.is_entry(block)

    def _is_borne_out(self, headline: Wording) -> bool:
        """A title of a few words is easily misread, so the text below it must not be about something else."""
        view = self._view
        lines = (line for line in self._opening if line.block not in view.headings and view.zone(line.block) == "main")
        below = [line.wording for line in lines if size_of(line.wording.text) > 30]
        probability = headline.probability(*WALLS)
        if self._is_error or probability > _CERTAIN:
            return True
        if not below and view.prose <= _BARE:
            return probability > _SURE or not (self._may_be_an_app or self._is_list_of_links)
        if self._view.prose > _PROSE_BESIDE_A_LABEL and probability < _SURE:
            return False
        return any(wording.probability(*WALLS, "advice", "script") > _A_HINT for wording in below)

    def _is_convincing(self, line: _Line, kind: str) -> bool:
        """A line without a headline to match must be surer beside other text, or outside the page's main part."""
        view, wording = self._view, line.wording
        if kind not in WALLS:
            return True
        is_aside = view.zone(line.block) != "main" or not own_size(line.block)
        # An app keeps dialogs ready for every failure, and a list of links may name any subject.
        if is_aside and kind not in ("challenge", "age") and (self._may_be_an_app or self._is_list_of_links):
            return False
        is_slight = is_aside or view.prose > _BARE or (len(wording.words) < _FEW_WORDS and view.headline_at is not None)
        if is_slight and wording.probability(*WALLS) < _SURE and not self._is_error:
            return False
        return self._is_strongest(wording, kind)

    @cached_property
    def _may_be_an_app(self) -> bool:
        view = self._view
        return not self._is_error and not view.response.rendered and bool(view.scripts) and view.has_empty_slot

    @cached_property
    def _is_list_of_links(self) -> bool:
        view = self._view
        linked = sum(block.link_chars for block in view.blocks if view.zone(block) == "main")
        return not self._is_error and linked > _PROSE_BESIDE_A_HEADLINE

    def _is_strongest(self, wording: Wording, kind: str) -> bool:
        """Whether no other line names another kind of wall more surely."""
        rivals = [*self.headlines, *(line.wording for line in self._opening)]
        others = [other for other in _STANDALONE if other not in (kind, *_GOES_WITH.get(kind, ()))]
        strongest = max(
            (reading[other] for rival in rivals for reading in rival.readings for other in others), default=0
        )
        return wording.probability(kind) >= min(strongest, _SURE)

    def _is_top(self, headline: Wording) -> bool:
        """Whether this is the title or the first heading. A later one may head a section, as in a list of errors."""
        return headline in self.headlines[:2]

    def _outweighs_headline(self, is_sentence: bool) -> bool:
        room = _PROSE_BESIDE_A_HEADLINE if is_sentence else _BARE
        return self._view.prose <= room and not self.has_own_subject

    def _is_an_article(self, headline: Wording) -> bool:
        """News and forum questions have headlines such as "The post has been deleted" too."""
        view = self._view
        if view.prose <= 2 * _BARE:
            return False
        if "article:published_time" in view.page.meta or re.search("Article|Posting|QAPage", view.page.declared_types):
            return True
        runs = Counter(block.box.parent for block, size in islice(view.own_text(), 3 * _MAX_LINES) if size > _BARE)
        return headline.text.endswith(("?", "？")) or max(runs.values(), default=0) >= 3

    def _in_first_lines(self, kind: str, lines: list[_Line], labels: bool) -> str | None:
        if self._is_error and lines:
            return lines[0].wording.text
        if labels and self._view.prose <= _PROSE_BESIDE_A_LABEL and kind != "challenge":
            # In a table or a list, "404" is an entry.
            first = [line for line in self._opening[:8] if line.block.tag not in ("td", "th", "li", "dt", "dd")]
            lines = lines + [line for line in first if line.wording.is_label(kind) and not self.has_own_subject]
        line = next((line for line in lines if line.prose_before <= _PROSE_BEFORE_A_LINE), None)
        if line is None or (self._view.prose > _BARE and self.has_own_subject and kind != "login"):
            return None
        if kind == "outage" and self._is_in_a_subsection(line.block):
            return None
        return None if self._is_explained and self._view.prose > 2 * size_of(line.wording.text) else line.wording.text

    def _is_in_a_subsection(self, block: TextBlock) -> bool:
        """As a past incident is on a status page."""
        below = self._view.under_headline
        above = below[: below.index(block)] if block in below else []
        headings = [own_wording(line) for line in above if line.tag in HEADINGS]
        return len(headings) > 1 and all(heading.probability(*WALLS, "advice") < _A_HINT for heading in headings)

    def _is_topic(self, headline: Wording, *, is_addressed: bool, is_stated: bool) -> bool:
        """Whether the page is about such walls, or merely shares a name with them."""
        if any(wording.says("explanation") for wording in self.headlines):
            return True
        is_bare = self._view.prose <= _BARE
        if self._is_named_in_address(headline) and not (is_bare and (is_addressed or is_stated)):
            return self._view.prose > 2 * size_of(headline.text)
        if is_addressed or (is_stated and headline.says("visitor")):
            return False
        has_examples = sum(line.block.is_code for line in self._opening) > 1
        return self._is_explained or has_examples or (not is_stated and self._is_discussed(headline))

    @cached_property
    def _is_explained(self) -> bool:
        return any(line.wording.says("explanation") for line in self._opening)

    def _is_discussed(self, headline: Wording) -> bool:
        """Whether running text takes up the label, as a page about "404" or "CAPTCHA" does."""
        label = {word for word in headline.words if len(word) > 6 or (word.isdigit() and len(word) == 3)}
        sentences = [line.wording for line in self._opening if size_of(line.block.text) >= _SENTENCE]
        return any(not label.isdisjoint(wording.words) and not wording.says("visitor") for wording in sentences)

    @cached_property
    def has_own_subject(self) -> bool:
        """Whether the `h1` is the one that the address promised."""
        at = self._view.headline_at
        headline = None if at is None else Wording(self._view.blocks[at].text)
        return headline is not None and len(headline.words) > 1 and self._is_named_in_address(headline)

    def _is_named_in_address(self, headline: Wording) -> bool:
        response = self._view.response
        asked = response.redirected_from[0] if response.redirected_from else response.url
        path = set(words_of(unquote(asked.partition("?")[0]).split("/", 3)[-1])) if asked.count("/") > 2 else set()
        first_part = headline.parts[0].words if headline.parts else []
        shared = [word for word in first_part if word in path]
        return 2 * len(shared) > len(first_part) or any(word.isdigit() and len(word) == 3 for word in shared)


def _has_one_outage(wording: Wording) -> bool:
    return sum(reading["outage"] > 0.5 for reading in wording.readings) < 2


def _max_prose_beside(kind: str, headlines: int, is_stated: bool, is_addressed: bool) -> int:
    """Sites fill their not-found pages with suggestions, so those get the most room."""
    if is_addressed or (headlines > 1 and (is_stated or kind == "missing")):
        return MAX_PROSE_MEASURED if kind == "missing" else _PROSE_BESIDE_BOTH
    if kind == "missing":
        return _PROSE_BESIDE_BOTH
    return _PROSE_BESIDE_A_HEADLINE if is_stated else _PROSE_BESIDE_A_LABEL
