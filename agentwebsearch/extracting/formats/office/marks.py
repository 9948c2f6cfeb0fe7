"""What anydoc's document model cannot say travels through it in the text, as characters that Unicode never assigns."""

SUPERSCRIPT = ("\ufdd0", "\ufdd1")
SUBSCRIPT = ("\ufdd2", "\ufdd3")
SLIDE = "\ufdd4"
"""Begins a paragraph that stands before a slide and holds its number."""
ALL = "".join((*SUPERSCRIPT, *SUBSCRIPT, SLIDE))


def removed(text: str) -> str:
    return text.translate(dict.fromkeys(map(ord, ALL)))
