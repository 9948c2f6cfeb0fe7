"""Plain text, as it is."""

from agentwebsearch.deadline import Deadline
from agentwebsearch.exchange import Response
from agentwebsearch.reading.document import Block, BlockKind, Content, Style
from agentwebsearch.text import visible

_LINE_ENDS = ("\r\n", "\r", "\f", "\v", "\x85")


def read(response: Response, style: Style, deadline: Deadline) -> Content:
    return verbatim(response.text)


def verbatim(text: str, kind: BlockKind = "paragraph") -> Content:
    """One block, however long: cuts and passages find the blank lines inside it."""
    shown, hidden_chars = cleaned(text)
    return Content(blocks=(Block(shown, kind),) if shown else (), hidden_chars=hidden_chars)


def cleaned(text: str) -> tuple[str, int]:
    """The visible text with line feeds for line ends, and the number of invisible characters that it had."""
    for line_end in _LINE_ENDS:
        text = text.replace(line_end, "\n")
    shown = visible(text)
    return shown.rstrip().lstrip("\n"), len(text) - len(shown)
