"""The slips that people and models make when they type or paste a web address. Text in, text out."""

import re
from urllib.parse import unquote

# In `example.org:8080/a` and `localhost:8080` what precedes the colon is a host, not a scheme.
SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)

_PATH = re.compile(r"/(?!/)|[.~\\]|[a-z]:(?:\\|/(?!/))", re.IGNORECASE)
# Without .md, .py and .zip, which are top-level domains too.
_FILE_ENDINGS = (
    *(".html", ".htm", ".xhtml", ".mhtml", ".markdown", ".rst", ".txt", ".json", ".xml", ".rss", ".csv", ".tsv"),
    *(".pdf", ".docx", ".xlsx", ".pptx", ".odt", ".epub", ".ipynb"),
)
_DOI = re.compile(r"(?:doi:\s*+)?(10\.\d{4,9}/\S++)", re.IGNORECASE)
_INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060\u202a\u202c"
_ENCLOSURES = ("<>", '""', "''", "``", "()", "[]", "**", "“”", "‘’", "„“", "«»", "「」", "（）")
_MAX_ENCLOSURES = 8
# A label, a bullet or a list's number.
_LEAD_IN = re.compile(
    r"(?:(?:url|link|source)(?::\s++|[:=](?=\S?https?:|\[|www\.))|view-source:|@(?=\S?https?:|\[|www\.)"
    r"|(?:[-*•]|\d{1,3}[.)]|\[\d{1,3}\]:?)\s++)",
    re.IGNORECASE,
)
_UNCLOSED_OPENING = re.compile(r"""[<"'`(\[*“‘„«「（]++(?=https?:|www\.)""", re.IGNORECASE)
_MARKDOWN_LINK = re.compile(
    r"(?:!?\[(?:[^\[\]]|\[[^\[\]]*+\])*+|https?://[^\s\[\]]++(?=\]\(https?://))"
    r'\]\(\s*+((?:https?:// )?\S+?)(?:\s++"[^"]*+")?\s*+\)[.,;]?'
)
_CITATION_MARK = re.compile(r"【[^【】†]{1,20}†[^【】]{0,80}】$")
_BETWEEN_ADDRESSES = re.compile(r"""\s++|["'],["']""")
_WHOLE_ADDRESS = re.compile(r"""[<"'`(\[]*+https?://[\w\[]""", re.IGNORECASE)
_ESCAPED_WHOLE = re.compile(r"https?%3A%2F%2F", re.IGNORECASE)
# By Markdown or a shell. A parser would take the backslash for a slash, and ask for another page.
_ESCAPED_PUNCTUATION = re.compile(r"\\([_()?&=#~*!])")
# A slip in the name counts only before two slashes, since `ttp:8080` and `htps/a` may name a host.
_SLOPPY_SCHEME = re.compile(
    r"(?:(?:h{1,2}t{1,3}p{1,2}|ttp)(s{0,2})\s*+[:;：.]*+\s*+[/\\／](?:\s?[/\\／])++(?::(?=\w))?+"
    r"|http(s?)[:：]\s*+[/\\]?+(?!\d++(?:[/?#]|$)))\s*+",
    re.IGNORECASE,
)
_SPACE_AFTER_HOST = re.compile(r"^([^\s/?#\\]++)\s++(?=/)")
_SPACE_AFTER_DOT = re.compile(r"^((?:[\w-]++\.)++) (?=[a-z0-9.-]++(?:[/?#]|$))")
_PUNCTUATION_AFTER_HOST = ",;:!)'\"`>*。，、；！）"
_STRAY_PUNCTUATION = tuple(".,;:!。，、；！'\"`*…”’")
_ESCAPED_AMPERSAND = re.compile(r"(?:&(?:amp;|#0?38;)++|\\u0026)(?=[\w.%-]++=)")


def repaired(typed: str) -> str:
    """Undoes only the slips that no working address has. Punctuation after a path may be a part of it, and stays."""
    address = _without_enclosures(typed)
    if _ESCAPED_WHOLE.match(address):
        address = unquote(address)
    if address.lower().startswith(("http:\\/\\/", "https:\\/\\/")):  # Copied out of JSON.
        address = address.replace("\\/", "/")
    scheme, at = "", 0
    while found := _SLOPPY_SCHEME.match(address, at):  # Of two, the second was pasted.
        scheme, at = "https://" if found[1] or found[2] else "http://", found.end()
    rest = address[at:] if scheme else address.removeprefix("://")
    if scheme:
        rest = _SPACE_AFTER_HOST.sub(r"\1", _SPACE_AFTER_DOT.sub(r"\1", rest))
    if not re.search(r"[/?#\\]", rest.removeprefix("//")) and (scheme or not SCHEME.match(rest)):
        rest = rest.rstrip(_PUNCTUATION_AFTER_HOST)
    path, mark, query = _without_backslash_escapes(rest).partition("?")
    return f"{scheme}{path}{mark}{_ESCAPED_AMPERSAND.sub('&', query)}"


def _without_backslash_escapes(address: str) -> str:
    """Only between the host and a plain `?`: in a query parsers keep a backslash, and it may be meant."""
    host, slash, rest = address.partition("/")
    if "?" in host:
        return address
    path, *query = re.split(r"(?<!\\)\?", rest, maxsplit=1)
    return host + slash + "?".join((_ESCAPED_PUNCTUATION.sub(r"\1", path), *query))


def _without_enclosures(typed: str) -> str:
    address = typed
    for _ in range(_MAX_ENCLOSURES):
        address = _CITATION_MARK.sub("", address.strip().strip(_INVISIBLE).strip())
        bare = address.rstrip(".,;")
        if link := _MARKDOWN_LINK.fullmatch(address):
            address = link[1]
        elif lead_in := _LEAD_IN.match(address):
            address = address[lead_in.end() :]
        elif (
            len(bare) > 1
            and bare[0] + bare[-1] in _ENCLOSURES
            and not re.fullmatch(r"\[[\da-fA-F]*:[\da-fA-F:.]*\]", bare)
        ):
            address = bare[1:-1]
        elif opening := _UNCLOSED_OPENING.match(address):
            address = address[opening.end() :]
        else:
            break
    return address


def has_several(typed: str) -> bool:
    """Whether it is a list of addresses, which a parser would take for one with a long path.

    >>> has_several("https://a.example/, https://b.example/"), has_several("https://a.example/?to=https://b.example/")
    (True, False)
    """
    return sum(bool(_WHOLE_ADDRESS.match(word)) for word in _BETWEEN_ADDRESSES.split(typed)) > 1


def doi_in(address: str) -> str | None:
    """The DOI that it is. A parser would take its prefix for a short form of an IP address."""
    found = _DOI.fullmatch(address)
    return found[1] if found else None


def is_path(address: str) -> bool:
    """Such as `./page`, `page.html` or `saved/page.html`: its first part cannot be a public host."""
    if _PATH.match(address):
        return True
    if SCHEME.match(address):
        return False
    first, *rest = re.split(r"[/\\]", address.lower())
    if not rest:
        return first.endswith(_FILE_ENDINGS) and not re.search(r"[?#]", first)
    return may_be_path(address) and rest[-1].endswith((*_FILE_ENDINGS, ".md"))


def may_be_path(typed: str) -> bool:
    """Whether it begins with what could be a folder as well as a host on the local network.

    >>> may_be_path("saved/tides"), may_be_path("example.org/tides")
    (True, False)
    """
    return bool(re.match(r"(?!localhost[/\\])[^.:。/\\]++[/\\]", repaired(typed), re.IGNORECASE))


def stray_ending(typed: str) -> str | None:
    """Words or punctuation at the end of an address that may belong to the sentence it was copied from.

    >>> stray_ending("example.org/a)."), stray_ending("example.org/a (Tides)"), stray_ending("example.org/Tide_(sea)")
    (').', ' (Tides)', None)
    """
    address = repaired(typed)
    kept = re.split(r"(?<! ) ++[-–—(|]", address, maxsplit=1)[0]
    unopened = {pair[1]: kept.count(pair[1]) - kept.count(pair[0]) for pair in ("()", "[]", "<>", "（）")}
    while kept.endswith(_STRAY_PUNCTUATION) or unopened.get(kept[-1:], 0) > 0:
        unopened[kept[-1]] = unopened.get(kept[-1], 0) - 1
        kept = kept[:-1]
    return address[len(kept) :] or None
