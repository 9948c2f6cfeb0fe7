"""What kind of text a block outside the main content is: a menu, a notice, a comment or other prose."""

import re
from collections.abc import Sequence
from typing import Literal

from agentwebsearch.core.text import DENSE, UNSPACED
from agentwebsearch.extracting.html.blocks import HEADINGS, Box, TextBlock, inherited

_Role = Literal["menu", "notice", "comments", "other"]

_MENU_NAME = re.compile(
    r"nav(?<![a-z]nav)(?:bar|igation)?(?![a-z])|menu|breadcrumb|cookie|consent|gdpr|onetrust|didomi|usercentrics|cmpbox"
)
_NOTICE_NAME = re.compile(
    r"footer|contentinfo|copyright|legal|disclaimer|newsletter|subscri|sign-?up|log-?in|modal|dialog|popup|drawer|banner"
    r"|promo|advert|related|recommend|teaser|share|respond|comment-?form|review-?form|cart"
)
_COMMENTS_NAME = re.compile(r"comment|kommentar|comentario|(?<!p)review|testimonial|repl(?:y|ies)|answer|discussion")
_NOTICE_TEXT = re.compile(
    r"©|\(c\) \d|copyright|rights reserved|rechte vorbehalten|droits réservés|derechos reservados|cookie"
    r"|куки|クッキー|쿠키|newsletter|privacy policy|datenschutz|akismet|recaptcha|javascript"
    r"|email address will not|affiliate"
)
_CONSENT_TEXT = re.compile(r"(?:uses?|verwende[nt]|utili[sz]\w{1,20}|usamos|these|accept|allow)(?: \w+)? cookies")
_SENTENCE_END = re.compile(f"[.!?…。！？؟।{UNSPACED}]")
_MAX_NOTICE = 1000
_MAX_NAMES = 300
_COMMENT_CHARS = 40
_PARAGRAPH_CHARS = 70
_PROSE_CHARS = 400
_COMMENT_WEIGHT = 6


class OmittedBlocks:
    def __init__(self, blocks: Sequence[TextBlock], chosen: Sequence[int]) -> None:
        self._blocks = blocks
        self._chosen = bytes(chosen)
        self._roles: dict[Box, _Role] = {}

    def has_prose(self) -> bool:
        """Whether a comment was left out, or a few paragraphs of anything but notices and teasers."""
        total, seen = 0, set()
        for at, block in enumerate(self._blocks):
            text = block.text
            if self._chosen[at] or 2 * block.link_chars > len(text) or text in seen:
                continue
            size = (len(text) - block.link_chars) * (3 if not text.isascii() and DENSE.search(text[:20]) else 1)
            if size < _COMMENT_CHARS or block.tag in HEADINGS:
                continue
            seen.add(text)
            role = self._role(block.box)
            if role == "comments" and not _NOTICE_TEXT.search(text[:40].lower()):
                total += size * _COMMENT_WEIGHT
            elif role == "other" and size >= _PARAGRAPH_CHARS and not self._is_notice_or_teaser(at):
                total += size
            if total >= _PROSE_CHARS:
                return True
        return False

    def is_menu(self, block: TextBlock) -> bool:
        """Whether it only leads elsewhere, or asks for consent. A commenter's linked name belongs to the comment."""
        role = self._role(block.box)
        if role == "comments":
            return False
        if _CONSENT_TEXT.search(block.text[:_MAX_NOTICE].lower()):
            return True
        is_link = 5 * block.link_chars >= 4 * len(block.text)
        return role == "menu" or (
            is_link and not any(map(_is_contact, (span.node.attrs.get("href") for span in block.spans)))
        )

    def _role(self, box: Box) -> _Role:
        return inherited(box, self._roles, "other", self._role_inside)

    def _role_inside(self, box: Box, outer: _Role) -> _Role:
        # A wrapper round the main content is often named for the page's state, such as `menu-closed`.
        if outer == "menu" or self._chosen.find(1, box.first, box.end) >= 0:
            return outer
        names = box.names[:_MAX_NAMES].lower()
        if box.tag in ("nav", "menu") or _MENU_NAME.search(names):
            return "menu"
        is_notice = box.tag in ("footer", "dialog") or _NOTICE_NAME.search(names)
        if is_notice or (box.tag == "form" and outer == "comments"):
            return "notice"
        # Some themes put the comments in an article's footer.
        return "comments" if _COMMENTS_NAME.search(names) else outer

    def _is_notice_or_teaser(self, at: int) -> bool:
        text = self._blocks[at].text
        if text.endswith(("…", "...", "…]", "...]")) or _NOTICE_TEXT.search(text[:_MAX_NOTICE].lower()):
            return True
        if not _SENTENCE_END.search(text):  # A headline, or a row of labels.
            return True
        before = self._blocks[max(0, at - 2) : at]
        return any(block.tag in HEADINGS and block.link_chars == len(block.text) for block in before)


def _is_contact(href: str | None) -> bool:
    return bool(href and href.startswith(("tel:", "mailto:")))
