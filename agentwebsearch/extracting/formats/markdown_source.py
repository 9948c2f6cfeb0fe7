"""Splits Markdown into code and prose, and drops what no renderer would show.

A full parser would rewrite the dialects that sites serve (components, admonitions, formulas) and is too slow for a
large file. This scan only has to know where code is, so that everything else can stay as it was written.
"""

import re
from collections import deque
from collections.abc import Iterator

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.extracting.formats.markdown_html import ATTRIBUTES, CODE_SPAN, MAY_HIDE, hidden_spans

_TOKEN = re.compile(
    r"^(?P<margin>[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) +)?)(?P<fence>`{3,}+(?!.*`)|~{3,}+).*"
    r"|(?<=\n\n)(?P<indented> {4}|\t)"
    rf"|{CODE_SPAN}"
    r"|(?P<comment><!--)"
    r"|^ {0,3}\[[^\]\n]{1,50}\]: *(?P<remark>#|<>) +[(\"'].*"
    rf"|<(?P<unseen>script|style|svg|template|SCRIPT|STYLE|SVG|TEMPLATE){ATTRIBUTES}>",
    re.MULTILINE,
)
_WINDOW_CHARS = 2**17
_INDENTED_LINES = re.compile(r"(?:\n*+(?: {4}|\t).*)++")
# What follows these is indented because it belongs to them, not because it is code.
_CONTAINER = re.compile(r"\s|[-*+:] |\d+[.)] |<|!!!|\?\?\?|===|\[\^")


class MarkdownScanner:
    def __init__(self, text: str, deadline: Deadline) -> None:
        self._text = text
        self._deadline = deadline
        self._never_closed: set[str] = set()
        self._styles: list[str] = []
        self.hidden_chars = 0

    def __iter__(self) -> Iterator[tuple[str, bool]]:
        """Each stretch of the text, and whether it is code. Raises `Failure` (`timeout`, `too_large`)."""
        if not MAY_HIDE.search(self._text):
            yield from self._pieces()
            return
        pieces = list(self._pieces())
        spans = deque(hidden_spans(pieces, "".join(self._styles), self._deadline))
        self.hidden_chars += sum(end - start for start, end in spans)
        offset = 0
        prose: list[str] = []
        for text, is_code in pieces:
            shown, at, end = [], offset, offset + len(text)
            while spans and spans[0][0] < end:
                shown.append(text[at - offset : max(0, spans[0][0] - offset)])
                at = min(end, spans[0][1])
                if spans[0][1] > end:
                    break
                spans.popleft()
            kept, offset = "".join([*shown, text[at - offset :]]), end
            if not is_code:
                prose.append(kept)
            elif kept:  # The prose on both sides of a hidden block of code is one stretch.
                yield "".join(prose), False
                yield kept, True
                prose = []
        yield "".join(prose), False

    def _pieces(self) -> Iterator[tuple[str, bool]]:
        """Without comments, scripts and the like."""
        text = self._text
        prose: list[str] = []
        kept_to = position = window_end = 0
        while position < len(text):
            self._deadline.check("reading the document")
            if window_end <= position:
                window_end = _end_of_window(text, position)
            token = _TOKEN.search(text, position, window_end)
            if not token:
                position = window_end
                if text.startswith("\n\n", position):
                    yield "".join([*prose, text[kept_to:position]]), False
                    prose, kept_to = [], position
                continue
            position = token.end()
            if end := self._end_of_code(token):
                yield "".join([*prose, text[kept_to : token.start()]]), False
                yield text[token.start() : end], True
                prose, kept_to, position = [], end, end
            elif end := self._end_of_hidden(token):
                prose.append(text[kept_to : token.start()])
                self.hidden_chars += end - token.start()
                if token["unseen"] in ("style", "STYLE"):
                    self._styles.append(text[token.start() : end])
                kept_to = position = end
        yield "".join([*prose, text[kept_to:]]), False

    def _end_of_code(self, token: re.Match[str]) -> int | None:
        text = self._text
        if fence := token["fence"]:
            margin = len(token["margin"]) + 3
            closing = re.compile(rf"^[ \t>]{{0,{margin}}}{fence[0]}{{{len(fence)},}}+[ \t]*$", re.MULTILINE)
            closed = closing.search(text, token.end())
            return closed.end() if closed else len(text)
        if token["indented"]:
            before = text[max(0, token.start() - 2000) : token.start()].rstrip("\n").rpartition("\n")[2]
            lines = None if _CONTAINER.match(before) else _INDENTED_LINES.match(text, token.start())
            return lines.end() if lines else None
        return None

    def _end_of_hidden(self, token: re.Match[str]) -> int | None:
        if token["remark"]:
            return token.end()
        name = token["comment"] or token["unseen"]
        if not name or name in self._never_closed:
            return None
        if token["comment"]:
            if (closed := self._text.find("-->", token.start() + 2)) >= 0:
                return closed + len("-->")
        elif token[0].endswith("/>"):
            return token.end()
        else:
            depth = 0
            for tag in re.compile(rf"<(/?){name}(?:\s[^<>]*+)?>", re.IGNORECASE).finditer(self._text, token.start()):
                depth += -1 if tag[1] else 1
                if not depth:
                    return tag.end()
        self._never_closed.add(name)  # Looking again for each of thousands would take quadratic time.
        return None


def _end_of_window(text: str, start: int) -> int:
    """A search cannot be interrupted, so each covers a few lines only: up to a blank one, where there is one."""
    blank = text.find("\n\n", start + _WINDOW_CHARS, start + 2 * _WINDOW_CHARS)
    end = blank if blank >= 0 else text.find("\n", start + _WINDOW_CHARS)
    return end if end >= 0 else len(text)
