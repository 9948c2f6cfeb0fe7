"""The words that the model knows: in the names that authors give their elements, and in short texts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, count, repeat
from typing import NamedTuple, Self

import numpy as np

from agentwebsearch.extracting.html.blocks import Layout
from agentwebsearch.extracting.html.model.shape import Floats, Indices

_END = "\x00"
"""Ends each string's words. Neither names nor visible text can hold it."""
_TEXT_WORD = re.compile(r" ?+([a-z]++[^\W\d_]*+|[©$€£%@|?:…\x00]|[^\W\d_]++)")
"""A run of letters or one sign. The first alternative only spares most letters the slow test for Unicode's."""
_CAPITALISED = re.compile("[A-Z](?=[a-z])")
_NAME_LETTERS = bytes(code if chr(code) in f"abcdefghijklmnopqrstuvwxyz{_END}" else 32 for code in range(256))
_MAX_NAMES_LENGTH = 120
_SHORT_TEXT = 60

ROLES = {
    "navigation": "nav navbar navigation menu menubar submenu dropdown topbar masthead navi mega toolbar",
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
    "signature": "signature sig profile avatar reactions",
    "review": "review reviews testimonial testimonials rating",
    "carousel": "carousel slider slide swiper slick",
    "card": "card item tile grid",
    "main": "main",
    "article": "article entry story",
    "content": "content body text prose markdown richtext rte wysiwyg description",
    "post": "post message topic thread answer postbody",
    "product": "product products",
    "price": "price prices amount preis prix precio prezzo",
    "person": "author user username poster creator nick nickname member byline fn autor",
    "panel": "faq faqs accordion tab tabs tabpanel details",
    "note": "note notes warning caution tip hint important admonition callout alert footnote footnotes blockquote",
    "list": "li",
}
"""Parts that a page can have, each with the words that name it."""
FURNITURE_ROLES = list(ROLES).index("card")
"""So many of them, from the first, are furniture."""
_ROLE_WORDS = [words.split() for words in ROLES.values()]
_ROLE_BITS = {
    word: sum(1 << bit for bit, others in enumerate(_ROLE_WORDS) if word in others) for word in chain(*_ROLE_WORDS)
}


def role_bits(*roles: str) -> int:
    return sum(1 << list(ROLES).index(role) for role in roles)


def name_words(names: str) -> list[str]:
    """The words in a tag, classes and id.

    >>> name_words("p postBody col-12")
    ['p', 'post', 'body', 'col']
    """
    spaced = _CAPITALISED.sub(r" \g<0>", names).replace(_END, f" {_END} ")
    return spaced.encode("ascii", "replace").lower().translate(_NAME_LETTERS).decode().split()


def text_words(text: str) -> list[str]:
    return _TEXT_WORD.findall(text.lower())


def _ends_of(text: str) -> str:
    """A short text, or the words with which a longer one begins and ends."""
    return text if len(text) <= _SHORT_TEXT else f"{text[:40].rpartition(' ')[0]} {text[-24:].partition(' ')[2]}"


def _factorized(strings: Iterable[str]) -> tuple[list[str], Indices]:
    """The distinct strings in order, and for each string its place among them."""
    places: dict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(places.__getitem__, strings), np.intp)
    return list(places), numbers


@dataclass(frozen=True)
class Bags:
    """The words of many strings, in one list. Equal strings share a bag."""

    words: list[str]
    vocabulary: list[str]
    word_numbers: Indices
    """For each word, its place in `vocabulary`."""
    owners: Indices
    """For each word, its bag."""
    shares: Floats
    """For each word, its weight: less in a large bag."""
    count: int
    bag_of: Indices
    """For each string, its bag."""

    @classmethod
    def of(cls, strings: Iterable[str], *, are_names: bool) -> Self:
        distinct, bag_of = _factorized(strings)
        # One pass over all the strings is several times quicker than one over each.
        joined = _END.join(distinct if are_names else map(_ends_of, distinct)) + _END
        words = name_words(joined) if are_names else text_words(joined)
        vocabulary, word_numbers = _factorized(words)
        is_end = word_numbers == word_numbers[-1]
        owners = np.cumsum(is_end) - is_end
        shares = np.maximum(np.bincount(owners) - 1, 1)[owners] ** -0.5 * ~is_end
        return cls(words, vocabulary, word_numbers, owners, shares, len(distinct), bag_of)

    def looked_up(self, values: Mapping[str, float]) -> Floats:
        """For each word, its value or 0."""
        return np.fromiter(map(values.get, self.vocabulary, repeat(0.0)), np.float64)[self.word_numbers]

    def weighed(self, weights: dict[str, float]) -> Floats:
        """For each string, the weighted sum of its words."""
        sums = np.bincount(self.owners, self.looked_up(weights) * self.shares, self.count)
        return sums.astype(np.float64)[self.bag_of]

    def roles(self) -> Indices:
        """For each string, one bit for each of the `ROLES` that it names."""
        bits = self.looked_up(_ROLE_BITS).astype(np.intp)
        return np.bitwise_or.reduceat(bits, np.searchsorted(self.owners, np.arange(self.count)))[self.bag_of]


class WordScores(NamedTuple):
    """The learned weights of words, summed. Below zero, they speak of furniture."""

    around: Floats
    """For each box, what its names say of all that is in it."""
    near: Floats
    """For each box, what they say of its own text and its children's."""
    inline: Floats
    text: Floats


class PageWords:
    def __init__(self, layout: Layout) -> None:
        self.boxes = Bags.of([f"{box.tag} {box.names[:_MAX_NAMES_LENGTH]}" for box in layout.boxes], are_names=True)
        self.inline = Bags.of([block.inline_names[:_MAX_NAMES_LENGTH] for block in layout.blocks], are_names=True)
        self.texts = Bags.of([block.text for block in layout.blocks], are_names=False)
        self.box_roles, self.inline_roles = self.boxes.roles(), self.inline.roles()

    def scores(self, lexicons: dict[str, dict[str, float]]) -> WordScores:
        bags = (self.boxes, self.boxes, self.inline, self.texts)
        return WordScores(*(bag.weighed(lexicons[name]) for bag, name in zip(bags, WordScores._fields, strict=True)))
