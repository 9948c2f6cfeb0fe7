"""Plain text, XML and JSON, as they are. Nothing is parsed, so entities are never expanded and numbers stay exact."""

import json
import re

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import visible
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Block, BlockKind, Content, Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted

_LINE_ENDS = ("\r\n", "\r", "\f", "\v", "\x85")
# An escaped backslash is matched too, so that the `u` after it is left alone. ASCII and controls stay escaped.
_ESCAPES = re.compile(r"(?:\\\\)++|((?:\\u(?!00[0-9])[0-9a-fA-F]{4})++)")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_SLICE_CHARS = 2**20


class Text(DocumentFormat):
    media_type = "text/plain"

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        return Extracted(verbatim(response.text))


class Xml(DocumentFormat):
    media_type = "application/xml"

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        return Extracted(verbatim(response.text, "code"))


class JsonText(DocumentFormat):
    media_type = "application/json"

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        """Escaped letters are written out, for a query to find them and a model to read them."""
        text, parts, start = response.text, [], 0
        while start < len(text):
            deadline.check("reading the document")
            end = text.find('"', start + _SLICE_CHARS) + 1 or len(text)
            parts.append(_ESCAPES.sub(lambda run: json.loads(f'"{run[1]}"') if run[1] else run[0], text[start:end]))
            start = end
        return Extracted(verbatim("".join(parts), "code"))


def verbatim(text: str, kind: BlockKind = "paragraph") -> Content:
    """One block, however long: cuts and passages find the blank lines inside it."""
    shown, hidden_chars = cleaned(text)
    return Content(blocks=(Block(shown, kind),) if shown else (), hidden_chars=hidden_chars)


def cleaned(text: str) -> tuple[str, int]:
    """The visible text with line feeds for line ends, and the number of invisible characters that it had."""
    for line_end in _LINE_ENDS:
        text = text.replace(line_end, "\n")
    # In slices, since a substitution holds an object for every match until it is done.
    slices = (text[at : at + _SLICE_CHARS] for at in range(0, len(text), _SLICE_CHARS))
    shown = "".join(visible(_TERMINAL_COLOUR.sub("", part)) for part in slices)
    return shown.rstrip().lstrip("\n"), len(text) - len(shown)
