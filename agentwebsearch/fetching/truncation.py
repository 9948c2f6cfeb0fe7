"""Whether a body stops short, judged by its own syntax, for when the transfer cannot tell."""

import json
import re

from agentwebsearch.exchange import SNIFF_BYTES, Response

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TAIL_BYTES = 2048
_MAX_PARSED_JSON_BYTES = 2**20
_QUOTING = ((b"<script", b"</script"), (b"<!--", b"-->"), (b"<textarea", b"</textarea"))
_END_OF_HEAD = re.compile(rb"</head[\s>]", re.IGNORECASE)
_HEAD = re.compile(rb"<head[\s>]", re.IGNORECASE)
_BODY = re.compile(rb"<body[\s>]", re.IGNORECASE)
_ONLY_OPENING = re.compile(rb"(?:\s|<(?:!|html)[^<>]*+>)*+", re.IGNORECASE)
_FIRST_ELEMENT = re.compile(rb"<([A-Za-z_][\w:.-]*+)[^<>]*+>")


def is_html(response: Response) -> bool:
    return response.media_type in _HTML_TYPES or (not response.media_type and response.body.lstrip().startswith(b"<"))


def seems_truncated(response: Response) -> bool:
    """Plain text and Markdown have no end mark, so of them only an empty body does."""
    body = response.body.strip()
    if not body:
        return True
    if body.startswith(b"%PDF-"):
        return b"%%EOF" not in body[-_TAIL_BYTES:]
    if response.media_type.endswith("json") and body.startswith((b"{", b"[")):
        return _is_unfinished_json(body)
    if b"\0" in body[:SNIFF_BYTES]:  # UTF-16, in which these patterns find nothing.
        body = response.text.strip().encode(errors="replace")
    if is_html(response):
        return _is_unfinished_html(body)
    return response.media_type.endswith("xml") and body.startswith(b"<") and _is_unfinished_xml(body)


def stops_within_an_element(response: Response) -> bool:
    """Stronger evidence than `seems_truncated`: a page that writes its end tags stops within text or a tag."""
    body = response.body.rstrip()
    if not is_html(response) or body.endswith(b">"):
        return False
    return bool(_END_OF_HEAD.search(body)) and not _has_end_tag(body.lower())


def _is_unfinished_html(body: bytes) -> bool:
    if b"<" not in body or _has_end_tag(body.lower()):  # Without a tag it is text under a server's default label.
        return False
    # End tags are optional, but a page that closes its head closes its body too.
    if _END_OF_HEAD.search(body) or not body.endswith(b">"):
        return True
    return bool(_ONLY_OPENING.fullmatch(body) or (_HEAD.search(body) and not _BODY.search(body)))


def _has_end_tag(body: bytes) -> bool:
    """One that a script or a comment only quotes does not count."""
    end = max(body.rfind(b"</body"), body.rfind(b"</html"))
    if end < 0:
        return False
    is_last = not body[end:].partition(b">")[2]
    return is_last or all(body.rfind(opening, 0, end) <= body.rfind(closing, 0, end) for opening, closing in _QUOTING)


def _is_unfinished_json(body: bytes) -> bool:
    if not body.endswith(b"}" if body.startswith(b"{") else b"]"):
        return True
    if len(body) <= _MAX_PARSED_JSON_BYTES:
        try:
            json.JSONDecoder(strict=False).raw_decode(body.decode("latin-1"))
        except (ValueError, RecursionError):
            return True
    return False


def _is_unfinished_xml(body: bytes) -> bool:
    root = _FIRST_ELEMENT.search(body)
    return root is None or not (root[0].endswith(b"/>") or b"</" + root[1] in body[-_TAIL_BYTES:])
