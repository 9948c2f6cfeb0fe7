"""Untrusted text, in any script: decoding it, removing what people cannot see, and splitting it into terms."""

import re
import unicodedata
from typing import Any, Literal, TypeVar

Items = TypeVar("Items", str, tuple[Any, ...])

_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_JOINERS = f"\u200c-\u200f\u061c\u034f{_SELECTORS}"
_NEVER_SEEN = (
    "\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u115f\u1160\u180e\u200b\u202a-\u202e\u2060-\u206f\u3164"
    "\ud800-\udfff\ufeff\uffa0\ufff9-\ufffb\ufffe\uffff\U000e0000-\U000e007f"
)
_SUSPECT = re.compile(f"[{_NEVER_SEEN}{_JOINERS}]")
# The flags of England, Scotland and Wales are the only honest use of tag characters.
_FLAG = "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
_INVISIBLE = re.compile(f"({_FLAG})|[{_NEVER_SEEN}]+")
# A variation selector picks the form of the one character before it. Letters of ASCII have no forms.
_NEEDLESS_SELECTORS = re.compile(f"[{_SELECTORS}](?:[{_SELECTORS}]+|(?<=[A-Za-z].))")
# Persian, Indic scripts and emoji need up to two joiners in a row; a longer run can only carry a hidden message.
_JOINER_RUN = re.compile(f"([{_JOINERS}]{{2}})[{_JOINERS}]+")

HAN = "\u4e00-\u9fff"
KANA = "\u3040-\u30ff"
HANGUL = "\uac00-\ud7af"
CJK = f"{KANA}\u3400-\u4dbf{HAN}\uf900-\ufaff"
UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff{CJK}"
"""A character class of the scripts written without spaces: Thai, Lao, Burmese, Khmer, Japanese and Chinese."""
DENSE = re.compile(f"[{UNSPACED}{HANGUL}]")
"""A character of those, or a Korean syllable, which says about as much as a short word."""
_DENSE_RUN = re.compile(f"{DENSE.pattern}+")
# `\w` leaves out vowel signs, which would split every Indic word.
_WORD = "\\w\u0900-\u0963\u0966-\u0dff"
_TERM = re.compile(f"([{UNSPACED}{HANGUL}]+)|((?:(?![{UNSPACED}{HANGUL}_])[{_WORD}])+)")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_RUN_OF_SIGNS = re.compile(r"((?:[^\w\x00-\u02ff]|[\uff9e\uff9f]){100})")
_ASCII_TERM = re.compile("[a-z0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0640]")


def decode(body: bytes, content_type: str | None = None, url: str | None = None) -> str:
    """Bytes to text as a browser would: by BOM, header, declaration, then a guess. Never fails."""
    from w3lib.encoding import html_to_unicode

    if body[-5:].lower() == b"<meta":  # The library's detector panics on a body that is cut off just there.
        body += b" "
    return html_to_unicode(content_type, body, url=url)[1]


def visible(text: str) -> str:
    """The text without control and invisible characters. Tabs, line feeds and needed joiners stay.

    >>> visible("a\\x1b[0m\\u200bb\\U000e0041")
    'a[0mb'
    """
    if (text.isascii() and text.isprintable()) or not _SUSPECT.search(text):
        return text
    return _JOINER_RUN.sub(r"\1", _NEEDLESS_SELECTORS.sub("", _INVISIBLE.sub(r"\1", text)))


def one_line(text: str, max_length: int | None = None) -> str:
    """Visible text with single spaces, shortened with an ellipsis: fit for a title or a message.

    >>> one_line(" Tide\\n tables ", 8)
    'Tide ta…'
    """
    text = " ".join(visible(" ".join(text.split())).split())
    return text if max_length is None or len(text) <= max_length else f"{text[: max_length - 1].rstrip()}…"


def fold(text: str) -> str:
    """The text without case, accents or width variants, for matching.

    >>> fold("Ｃafé STRAßE")
    'cafe strasse'
    """
    if text.isascii():
        return text.lower()
    return normalized("NFC", _ACCENTS.sub("", normalized("NFKD", text).casefold()))


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """As `unicodedata.normalize`, whose time grows as the square of a run of combining marks. Long runs are split."""
    if len(text) < 1000 or unicodedata.is_normalized("NFKD", text):
        return unicodedata.normalize(form, text)
    return "".join([unicodedata.normalize(form, piece) for piece in _RUN_OF_SIGNS.split(text)])


def terms(text: str) -> list[str]:
    """Folded words, in order. Scripts without spaces, and Korean with its attached particles, give character pairs.

    >>> terms("Python 教程大全, café")
    ['python', '教程', '程大', '大全', 'cafe']
    """
    if text.isascii():
        return _ASCII_TERM.findall(text.lower())
    found: list[str] = []
    for run, word in _TERM.findall(fold(text)):
        if word:
            found.append(word)
        else:
            found.extend(ngrams(run, 2))
    return found


def words(text: str) -> list[str]:
    """As `terms`, but a run of a script without spaces stays whole."""
    return [run or word for run, word in _TERM.findall(fold(text))]


def dense_chars(text: str) -> int:
    """How many of its characters are `DENSE`."""
    return sum(map(len, _DENSE_RUN.findall(text)))


def ngrams(items: Items, length: int) -> list[Items]:
    """Each run of that length; the whole, if it is shorter."""
    return [items[at : at + length] for at in range(max(1, len(items) - length + 1))]


def letters_of(text: str) -> str:
    """The folded letters and digits, which stay the same however a name is punctuated."""
    return _NOT_A_LETTER.sub("", fold(text))


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "page"), counted(1200, "token")
    ('1 page', '1,200 tokens')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(*sentences: str | None) -> str | None:
    """The sentences that are not empty, with spaces between them; None if there are none."""
    return " ".join(filter(None, sentences)) or None
