"""The types of body that can be read, one file each, and what a request for them should say."""

from collections.abc import Mapping

from agentwebsearch.exchange import Response
from agentwebsearch.extracting.formats.compressed import is_gzipped, unpacked
from agentwebsearch.extracting.formats.sniffing import sniff

ACCEPT = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,application/xml;q=0.8,*/*;q=0.7"
ACCEPT_HTML = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


def size_limit(head: bytes, headers: Mapping[str, str]) -> int:
    """The most bytes worth downloading of a body that begins so: none of a type that cannot be read."""
    response = Response(url="", headers=headers, body=head)
    return sniff(unpacked(response)[0] if is_gzipped(head) else response).max_bytes
