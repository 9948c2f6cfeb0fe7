"""The text that Codex's endpoint writes for a model: its headers, numbered lines and markers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agentwebsearch.plugins import Hit

FAILED = "Internal Error ()"
NOTHING_FOUND = "Empty search results"

_REFERENCE = r"turn\d++[a-z_]++\d++"
_PRIVATE_USE_MARKER = re.compile("\ue200[^\ue200-\ue202\n]*+\ue202(?P<payload>[^\ue200\ue201]*+)\ue201")
# Chinese and Japanese pages use these brackets for their own ends, so only what is shaped like a marker counts.
_BRACKET_MARKER = re.compile(rf"【(?P<payload>(?:\d+†|{_REFERENCE})(?:[^【】]|【[^【】]*+】)*+)】")
_DOMAIN_SUFFIX = re.compile(r"†[\w.:-]*+$")
_LABEL = re.compile(r"(?:^|(?<= ))L(?P<number>\d{1,7})(?:@P\d+(?:-\d+)?)?:(?: |$)", re.MULTILINE)
_TITLE_LINE = re.compile(r"^(?P<title>.{0,1000}?) ?\((?P<url>https?://\S{1,2048})\)$", re.MULTILINE)
_RESULT = re.compile(rf"{_TITLE_LINE.pattern}\n.{{0,200}}?\[wordlim: \d+\](?P<rest>.*)", re.MULTILINE)
_RESULT_FIELDS = re.compile(r"^(?: ?(?:Published|Crawled|Content type): [^;]*;)*")


@dataclass(frozen=True)
class Window:
    """A run of a page's lines, by number."""

    header: str
    lines: dict[int, str]

    @property
    def title(self) -> str | None:
        found = _TITLE_LINE.match(self.header)
        return without_markers(found["title"]) if found else None

    @property
    def total(self) -> int | None:
        return _total(self.header)

    @property
    def redirected_to(self) -> str | None:
        found = re.search(r"Redirected to URL: (\S+?);?(?:\s|$)", self.header)
        return found[1] if found else None

    def field(self, name: str) -> str | None:
        found = re.search(rf"[\];] {name}: ([^;\n]{{1,80}})", self.header)
        return found[1].strip() if found else None


def window_of(output: str) -> Window:
    """
    >>> window_of("Total lines: 3\\nL0: Caches L1: The L7: and\\nL2:   L2: caches").lines
    {0: 'Caches', 1: 'The L7: and', 2: '  L2: caches'}
    """
    output = output.replace("\r\n", "\n")
    labels = list(_labels(output))
    ends = [*(label.start() - 1 for label in labels[1:]), len(output.rstrip("\n"))]
    lines = {int(label["number"]): output[label.end() : end] for label, end in zip(labels, ends, strict=False)}
    return Window(output[: labels[0].start()] if labels else output, lines)


def without_markers(text: str) -> str:
    """A link keeps its words, and a mere reference goes.

    >>> without_markers("See 【3†the tables†example.net】【turn0view0】, 【注意】")
    'See the tables, 【注意】'
    """
    text = _BRACKET_MARKER.sub(_link_words, _PRIVATE_USE_MARKER.sub(_link_words, text))
    return re.sub("[\ue200-\ue202]", "", text)


def listed_hits(output: str) -> list[Hit]:
    """The results as the text lists them, for a reply that lacks them as data."""
    return [
        Hit(
            url=found["url"],
            title=without_markers(found["title"]),
            snippet=without_markers(_RESULT_FIELDS.sub("", found["rest"])),
        )
        for found in _RESULT.finditer(output)
    ]


def _link_words(marker: re.Match[str]) -> str:
    number, _, words = marker["payload"].partition("†")
    return _DOMAIN_SUFFIX.sub("", words) if number.isdecimal() else ""


def _total(header: str) -> int | None:
    found = re.findall(r"Total lines: (\d{1,7})", header)
    return int(found[-1]) if found else None


def _labels(output: str) -> Iterator[re.Match[str]]:
    """A page may say "L2: " itself. So inside a line, a label counts only if it is the next and no line begins so."""
    found = list(_LABEL.finditer(output))
    leading = {
        label.start(): int(label["number"]) for label in found if output[label.start() - 1 : label.start()] != " "
    }
    taken = set(leading.values())
    total = _total(output[: min(leading, default=len(output))])
    previous = None
    for label in found:
        number = int(label["number"])
        if previous is None:
            is_real = label.start() in leading or output.endswith(f"Total lines: {total} ", 0, label.start())
        elif label.start() in leading:
            is_real = number > previous
        else:
            is_real = number == previous + 1 and number not in taken and (total is None or number < total)
        if is_real:
            previous = number
            yield label
