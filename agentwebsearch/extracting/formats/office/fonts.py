"""What the name of a font says about the text that is set in it."""

import re

MONOSPACE = re.compile(r"courier|consolas|\bmono\b|menlo|monaco|lucida console|source code", re.IGNORECASE)
# The letters and signs of the Symbol font, from its place 0x20 on, and the ticks and boxes of Wingdings.
_SYMBOL = dict(
    enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ", 0x20)
)
_SYMBOL |= dict(enumerate("′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA2)) | {0xD6: "√", 0xD7: "⋅", 0xDE: "⇒", 0xE5: "∑"}
_SYMBOL_FONTS = {
    "Symbol": _SYMBOL,
    "Wingdings": {0xA8: "☐", 0x6F: "☐", 0xE0: "→", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑"},
}
_PRIVATE_USE = 0xF000
"""Office stores a symbol as its place in the font, or as that place counted from here."""


def symbol(font: str, place: int) -> str:
    """Empty if it is not known."""
    return _SYMBOL_FONTS.get(font, {}).get(place, "")


def as_shown(text: str, font: str, *, is_for_letters: bool = True) -> str:
    """The characters that a symbol font draws for this text.

    >>> as_shown("mg", "Symbol")
    'μγ'
    """
    if not (signs := _SYMBOL_FONTS.get(font)):
        return text
    table = {_PRIVATE_USE + place: sign for place, sign in signs.items()}
    return text.translate(table | {place: sign for place, sign in signs.items() if is_for_letters and place < 0x7F})
