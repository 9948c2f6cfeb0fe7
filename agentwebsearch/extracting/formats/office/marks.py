"""What anydoc's document model cannot say travels through it in the text, as characters that Unicode never assigns."""

SUPERSCRIPT = ("\ufdd0", "\ufdd1")
SUBSCRIPT = ("\ufdd2", "\ufdd3")
SLIDE = "\ufdd4"
"""Begins a paragraph that stands before a slide and holds its number."""
CODE = "\ufdd5"
"""Begins a line of code on a slide."""
ALL = "".join((*SUPERSCRIPT, *SUBSCRIPT, SLIDE, CODE))


def removed(text: str) -> str:
    return text.translate(dict.fromkeys(map(ord, ALL)))
