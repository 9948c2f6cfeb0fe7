"""Synthetic pages."""

import random

_WORDS = (
    "harbour tide moon water coast boat channel current morning evening chart depth pilot anchor wind "
    "the of and a in to with over under near rises falls turns carries measures follows slowly twice"
)


def paragraphs(count=6, seed=0):
    """Distinct paragraphs of prose-like text, the same for the same seed."""
    chance, words = random.Random(seed), _WORDS.split()

    def sentence():
        return " ".join(chance.choices(words, k=chance.randint(10, 18))).capitalize() + "."

    return [" ".join(sentence() for _ in range(4)) for _ in range(count)]


def article(title="Tides", texts=None, *, head="", extra=""):
    body = "".join(f"<p>{text}</p>" for text in texts or paragraphs())
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>{head}</head><body>'
        '<nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
        f"<main><article><h1>{title}</h1>{body}</article></main>{extra}"
        "<footer>All rights reserved.</footer></body></html>"
    )
