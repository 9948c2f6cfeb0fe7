"""The words that the model knows: in the names that authors give their elements, and in short texts."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Self

import numpy as np

from agentwebsearch.reading.html.blocks import Layout
from agentwebsearch.reading.html.model.shape import Floats, Indices

TEXT_WORD = re.compile(r"[^\W\d_]+|[©$€£%@|?:…]")
_NAME_WORD = re.compile(r"[a-z]{2,}|h[1-6]|^[a-z]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MAX_NAMES_LENGTH = 120
_SHORT_TEXT = 60

ROLES = {
    "navigation": "nav navbar navigation menu menubar submenu dropdown topbar masthead navi mega",
    "footer": "footer contentinfo copyright colophon legal disclaimer disclosure",
    "header": "header banner",
    "aside": "aside sidebar complementary rail side",
    "widget": "widget widgets",
    "related": "related recommended recommendations recommend popular trending similar more latest recent teaser "
    "upsell",
    "comment": "comment comments respond disqus reply replies kommentar kommentare commentlist",
    "social": "share sharing social sharedaddy follow likes",
    "promotion": "ad ads advert advertisement promo sponsor sponsored newsletter subscribe signup cta subscription",
    "overlay": "cookie cookies consent gdpr modal popup dialog overlay drawer onetrust",
    "byline": "author byline bio meta date time published tags tag category categories",
    "caption": "caption figcaption figure credit credits gallery",
    "trail": "breadcrumb breadcrumbs pagination pager toc",
    "form": "form search login filter filters facet facets sort cart",
    "main": "main",
    "article": "article entry story",
    "content": "content body text prose markdown richtext rte wysiwyg description",
    "post": "post message topic thread answer postbody",
    "signature": "signature sig user profile avatar reactions",
    "product": "product products price",
    "card": "card item tile grid",
    "review": "review reviews testimonial testimonials rating",
    "carousel": "carousel slider slide swiper slick",
    "panel": "faq faqs accordion tab tabs tabpanel details",
    "table": "table",
    "list": "li",
    "quote": "blockquote",
}
"""Parts that a page can have, each with the words that name it."""
_ROLE_BITS = {word: 1 << bit for bit, words in enumerate(ROLES.values()) for word in words.split()}


def name_words(names: str) -> list[str]:
    """The words in a tag, classes and id.

    >>> name_words("p postBody col-12")
    ['p', 'post', 'body', 'col']
    """
    return _NAME_WORD.findall(names if names.islower() else _HUMP.sub(" ", names).lower())


def text_words(text: str) -> list[str]:
    """The words of a short text, or those with which a longer one begins and ends."""
    if len(text) > _SHORT_TEXT:
        text = f"{text[:40].rpartition(' ')[0]} {text[-24:].partition(' ')[2]}"
    return TEXT_WORD.findall(text.lower())


@dataclass(frozen=True)
class Bags:
    """The words of many strings, in one list. Equal strings share a bag."""

    words: list[str]
    owners: Indices
    """For each word, its bag."""
    shares: Floats
    """For each word, its weight: less in a large bag."""
    count: int
    bag_of: Indices
    """For each string, its bag."""

    @classmethod
    def of(cls, strings: Iterable[str], split: Callable[[str], list[str]]) -> Self:
        numbers: dict[str, int] = {}
        bag_of = np.array([numbers.setdefault(string, len(numbers)) for string in strings])
        bags = list(map(split, numbers))
        sizes = np.array(list(map(len, bags)))
        owners = np.repeat(np.arange(len(bags)), sizes)
        return cls(list(chain.from_iterable(bags)), owners, sizes[owners] ** -0.5, len(bags), bag_of)

    def roles(self) -> Indices:
        """For each string, one bit for each of the `ROLES` that it names."""
        bits = np.zeros(self.count, np.intp)
        np.bitwise_or.at(bits, self.owners, np.fromiter(map(_ROLE_BITS.get, self.words, repeat(0)), np.intp))
        return bits[self.bag_of]


@dataclass(frozen=True)
class PageWords:
    boxes: Bags
    inline: Bags
    texts: Bags

    @classmethod
    def of(cls, layout: Layout) -> Self:
        return cls(
            Bags.of([f"{box.tag} {box.names[:_MAX_NAMES_LENGTH]}" for box in layout.boxes], name_words),
            Bags.of([block.inline_names[:_MAX_NAMES_LENGTH] for block in layout.blocks], name_words),
            Bags.of([block.text for block in layout.blocks], text_words),
        )
