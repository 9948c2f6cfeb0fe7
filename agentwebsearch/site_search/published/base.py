"""A file that a site may publish, and what it yields."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from agentwebsearch.core import loose_json
from agentwebsearch.exchange import Response
from agentwebsearch.site_search.mentions import Mention, WordIndex

MAX_MENTIONS = 100_000
SEARCH_INDEX = "search index"

_STRING = re.compile(r"""(['"`])((?:(?!\1)[^\\]|\\.)*+)\1""", re.DOTALL)
_STRING_START = re.compile(r"""['`](?=[\[{]")|"(?=[\[{]\\")""")
_ESCAPE = re.compile(r"""\\([\\'"`$])""")
_BARE_KEY = re.compile(r'"(?:[^"\\]|\\.)*+"?|(\w++)(:?)')


@dataclass(frozen=True, kw_only=True)
class Listing:
    mentions: Sequence[Mention] = ()
    words: WordIndex = field(default_factory=WordIndex)
    further: Sequence["PublishedFile"] = ()
    """Files that this one points to."""


@dataclass(frozen=True)
class PublishedFile:
    kind: str
    """How the report names it."""
    url: str
    parse: Callable[[Response], Listing]
    """Gives an empty listing for a file of another shape."""


def data_in(script: str) -> object:
    """The JSON that a script assigns or passes on: as it is, inside a string, or with bare keys. None if it has none.

    >>> data_in('index({a: [1]});'), data_in(r'''x = JSON.parse('{"it\\'s": 1}')''')
    ({'a': [1]}, {"it's": 1})
    """
    opening = re.search(r"[\[{]", script)
    if opening is None:
        return None
    start = opening.start()
    if start and _STRING_START.match(script, start - 1) and (string := _STRING.match(script, start - 1)):
        return loose_json.parse(_ESCAPE.sub(r"\1", string[2]))
    source = script[start : script.rfind("]" if opening[0] == "[" else "}") + 1]
    return loose_json.parse(source) or loose_json.parse(
        _BARE_KEY.sub(lambda token: f'"{token[1]}":' if token[2] else token[0], source)
    )
