"""Whether two inline elements with no space between them show one word or two.

Style sheets set `<span>Price</span><span>$9</span>` apart, while word processors cut a run of text anywhere.
"""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

_CURRENCY_SIGNS = "$€£¥₹"
_FORMATTING_TAGS = frozenset({"b", "strong", "i", "em", "u", "font", "mark", "ins", "bdi"})
_STRUCK_TAGS = ("del", "s", "strike")
_TEXT_RUN_CLASS = re.compile(r"TextRun|Mso|CharOverride|SpellE|GramE|^(?:[cs]|T|font)\d{1,3}(?:\s|$)")
_TEXT_RUN_STYLE = re.compile(r"mso-|font-family|font-size:\s*[\d.]+pt|letter-spacing|white-space:\s*pre")
_SET_APART = re.compile(r"margin|padding|display|float")
_SENTENCE = re.compile(r"\w\s+[a-zß-ÿа-я]+\s+\S*$")
_OPEN_NUMBER = re.compile(r"\d[.,:]$|\d,\d\d?$")
_QUALIFIER = re.compile(r"(?:[A-Za-z_]\w++\.)++", re.ASCII)
"""The module or class before a name, as in `os.path.`."""
_CENTS_CLASS = re.compile(r"cents?(?![a-z])|fraction|decimal|pence", re.IGNORECASE)
_AMOUNT = re.compile(rf"(?:([{_CURRENCY_SIGNS}]|\b(?:USD|EUR|GBP|CHF|kr|zł))\s?|(?<![\d.,]))(\d[\d.,]*+)(?<=\d)$")


def separator(parts: Sequence[str], text: str, left: LexborNode, right: LexborNode) -> str:
    """What to put between the `parts` so far, which end with `left`, and the `text` that starts `right`."""
    before = parts[-1]
    last, first = before[-1], text[0]
    if left.tag in _STRUCK_TAGS and len(before) > 1:
        return " " if last.isalnum() and (first.isalnum() or first in _CURRENCY_SIGNS) else ""
    if last.isdigit() and first.isdigit() and _CENTS_CLASS.search(right.attributes.get("class") or ""):
        return decimal_sign(parts, text, is_price=True) or " "
    if len(before) < 2 or len(text) < 2 or not (last.isalnum() or last in ":.%)"):
        return ""
    if first in _CURRENCY_SIGNS:
        return " "
    if not (first.isupper() or first.isdigit()) or "mark" in (left.tag, right.tag):
        return ""
    if _QUALIFIER.fullmatch(before) and text.isidentifier() and (before[0].islower() or "_" in text):
        return ""
    if _is_text_run(left) and _is_text_run(right) and (last.isalnum() or _OPEN_NUMBER.search(before[-4:])):
        return ""
    continues = (first.isdigit() and (last.isdigit() or _OPEN_NUMBER.search(before[-4:]))) or last.isupper()
    if not continues and last.isalpha() and first.isalpha():
        return "" if _is_within_sentence(left, right) and _are_styled_alike(left, right) else " "
    return "" if continues and _is_one_word(parts, text, left, right) else " "


def raised_cents(parts: Sequence[str], raised: str, after: str) -> str:
    """Raised text as the end of the price that `parts` end with, with its decimal sign; empty if it is not."""
    if re.fullmatch(r"[.,]\d\d", raised) and parts[-1][-1:].isdigit():
        return raised
    if not re.fullmatch(r"\d\d", raised):
        return ""
    if re.search(rf"[{_CURRENCY_SIGNS}]\s?\d+[.,]$", "".join(parts[-4:])[-12:]):
        return raised
    sign = decimal_sign(parts, f"{raised} {after.lstrip()[:1]}")
    return sign + raised if sign else ""


def decimal_sign(parts: Sequence[str], cents: str, *, is_price: bool = False) -> str:
    """The sign that is missing before the raised cents of a price; empty if these are no cents.

    >>> decimal_sign(["$", "1,299"], "99"), decimal_sign(["1.299"], "99 €"), decimal_sign(["10"], "12")
    ('.', ',', '')
    """
    amount = _AMOUNT.search("".join(parts[-4:])[-30:])
    if amount is None or not re.match(r"\d\d(?!\w|[.,]\d)", cents) or re.search(r"[.,]\d\d?$", amount[2]):
        return ""
    if not (is_price or amount[1] or re.match(rf"\d\d\s?[{_CURRENCY_SIGNS}]", cents)):
        return ""
    return "," if "." in amount[2] else "."


def _is_text_run(node: LexborNode) -> bool:
    if node.tag in ("b", "i", "u", "strong", "em") and (inner := node.first_child) and inner.tag == "span":
        node = inner
    attributes = node.attributes
    style = attributes.get("style") or ""
    if _SET_APART.search(style):
        return False
    is_marked = "lang" in attributes or "data-contrast" in attributes or node.tag == "font"
    return is_marked or bool(_TEXT_RUN_STYLE.search(style) or _TEXT_RUN_CLASS.search(attributes.get("class") or ""))


def _is_within_sentence(left: LexborNode, right: LexborNode) -> bool:
    """Whether two neighbours stand between words. Badges and labels stand at either end, or among other elements."""
    between = left.next
    if between is None or between.mem_id != right.mem_id:
        return False
    before, after = (node.text_content if node is not None else None for node in (left.prev, right.next))
    return bool(before and after and re.search(r"\w,?\s+$", before[-10:]) and re.match(r"\s+[a-zß-ÿа-я]|[.,]", after))


def _are_styled_alike(left: LexborNode, right: LexborNode) -> bool:
    sides = [left.attributes, right.attributes]
    is_set_apart = any(side.get("class") or _SET_APART.search(side.get("style") or "") for side in sides)
    return left.tag == right.tag and not is_set_apart


def _is_one_word(parts: Sequence[str], text: str, left: LexborNode, right: LexborNode) -> bool:
    """Whether a number or an abbreviation goes on in the next element."""
    start = "".join(parts[-4:])[-60:]
    if re.search(r"\d\.$", start) or re.search(r"\d,(?:\d\|\d\d|\d\d\|\d)(?!\d)", f"{start[-4:]}|{text[:3]}"):
        return text[0].isdigit()
    sides = [left.attributes, right.attributes]
    if any(_SET_APART.search(side.get("style") or "") or "aria-hidden" in side for side in sides):
        return False
    classes = [side.get("class") for side in sides]
    if start[-1].isupper() and text[1].islower():
        return False
    if _SENTENCE.search(start):
        return classes[0] == classes[1] or not all(classes)
    # With no class to go by, a style sheet hardly sets them apart.
    parent = left.parent
    is_unnamed = not any(classes) and parent is not None and not parent.attributes.get("class")
    is_formatted = left.tag in _FORMATTING_TAGS and right.tag in _FORMATTING_TAGS and not any(classes)
    return is_formatted or (is_unnamed and parent is not None and parent.tag != "div")
