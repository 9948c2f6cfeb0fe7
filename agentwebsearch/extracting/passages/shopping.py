"""Queries for a price, for stock or for a rating. A page shows "$39.00" or "Sold out" without the word asked for."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

from agentwebsearch.core import money
from agentwebsearch.core.text import fold, words
from agentwebsearch.extracting.indexed_content import IndexedContent, pieces, without_link_targets
from agentwebsearch.extracting.passages.retrieval import Passage

_ASKING = {
    "price": (
        r"pric(?:es?|ed|ing)|costs?|how much|preise?|kostet|kosten|prix|tarifs?|co[uû]te?|precios?|cuesta|costo|coste"
        r"|preços?|custa|prezz[oi]|costa|prijs|kost|pris(?:et)?|hinta|cen[ayę]|kosztuje|ár|ára|preț|fiyatı?|цен[аыу]"
        r"|стоимость|стоит|ціна|вартість|τιμή|harga|giá|(?:ال)?سعر|ثمن|قیمت|מחיר",
        "价格|價格|价钱|價錢|售价|售價|多少钱|多少錢|価格|値段|料金|いくら|가격|얼마|ราคา|कीमत|मूल्य",
    ),
    "availability": (
        r"stock|availab(?:le|ility)|sold out|verfügbar(?:keit)?|lieferbar(?:keit)?|lager(?:bestand)?|vorrätig"
        r"|disponib\w+|disponív\w+|existencias|estoque|voorraad|dostępn\w+|skladem|stokta|stok|наличи[ие]|наявн\w+"
        r"|متوفر|موجود",
        "库存|庫存|有货|有貨|现货|在庫|재고|สต็อก|स्टॉक",
    ),
    "rating": (
        r"ratings?|rated|stars|bewertung(?:en)?|valoración|calificación|avaliação|valutazione|beoordeling|ocena|рейтинг",
        "评分|評分|評価|평점",
    ),
}
_QUESTIONS = {
    topic: re.compile(rf"(?<!\w)(?:{fold(spaced)})(?!\w)|{fold(unspaced)}")
    for topic, (spaced, unspaced) in _ASKING.items()
}
_STOCK_TEXT = re.compile(
    fold(
        r"(?:in|out of|low|en|de|em|sin|sem|fuera de) (?:stock|estoque)|sold out|unavailable|pre-?order|back-?order"
        r"|only \d+ left|auf lager|lieferbar|ausverkauft|vorrätig|épuisé|agotado|esgotado|esaurito|disponibile|voorraad"
        r"|uitverkocht|i lager|på lager|dostępny|skladem|stokta|tükendi|в наличии|в наявності|有货|缺货|售罄|现货|在庫"
        r"|売り切れ|품절|재고|متوفر"
    )
)
_FACTS = {
    "price": ("price", "max_price", "currency"),
    "availability": ("availability",),
    "rating": ("rating", "best_rating", "review_count", "rating_count"),
}
_FILLERS = frozenset(
    fold("current product item quanto cuanto combien cuál сколько какая wieviel aktuelle hoeveel berapa").split()
)
_MAX_WORDS_OF_BARE_QUESTION = 4
_MAX_LINE = 300
_MAX_STOCK_LINE = 100
_MAX_LINES = 20_000
_MAX_PASSAGES = 30


class ShoppingQuery:
    def __init__(self, query: str, facts: Mapping[str, str]) -> None:
        folded = fold(query)
        self._facts = facts
        self._asking = [pattern for pattern in _QUESTIONS.values() if pattern.search(folded)]
        for pattern in self._asking:
            folded = pattern.sub(" ", folded)
        rest = words(folded)
        # On a page that sells nothing, "carbon price policy" is an ordinary query.
        is_bare = len(rest) <= _MAX_WORDS_OF_BARE_QUESTION and all(len(word) <= 4 or word in _FILLERS for word in rest)
        self.topics = [
            topic for topic, pattern in _QUESTIONS.items() if pattern in self._asking and (is_bare or topic in facts)
        ]
        self.is_bare = is_bare and bool(self.topics)
        """Whether the query asks for nothing else."""

    def explains(self, word: str) -> bool:
        return self.is_bare or any(_QUESTIONS[topic].search(word) for topic in self.topics)

    def passages(self, topic: str, indexed: IndexedContent, start: int, end: int) -> list[Passage]:
        """The lines that show the answer. Of prices, only the page's own, if its data says which that is."""
        found: list[Passage] = []
        for number, (begin, stop) in enumerate(_lines(indexed, start, end)):
            text = indexed.text[begin:stop].rstrip()
            if self._shows(topic, without_link_targets(text)) and all(text != known.text for known in found):
                found.append(
                    Passage(text=text, start=begin, end=begin + len(text), score=1, headings=(), heading_blocks=())
                )
            if len(found) >= _MAX_PASSAGES or number >= _MAX_LINES:
                break
        if topic == "price" and "price" not in self._facts:
            return found
        return sorted(found, key=lambda passage: len(passage.text) > _MAX_STOCK_LINE)[
            : 1 + ("max_price" in self._facts)
        ]

    def facts_line(self, topics: list[str]) -> str:
        names = [name for topic in topics if topic in self._facts for name in _FACTS[topic] if name in self._facts]
        return ", ".join(f"{name}: {self._facts[name]}" for name in names)

    def _shows(self, topic: str, text: str) -> bool:
        if topic == "availability":
            return len(text) <= _MAX_STOCK_LINE and bool(_STOCK_TEXT.search(fold(text)))
        if topic != "price":
            return False
        amounts = filter(None, money.amounts_in(re.sub(r"[*\\]", "", text), self._facts.get("currency")))
        own = {Decimal(self._facts[name]) for name in ("price", "max_price") if name in self._facts}
        return any(not own or amount in own for amount in amounts)


def _lines(indexed: IndexedContent, start: int, end: int) -> Iterator[tuple[int, int]]:
    for index in range(max(0, indexed.index_at(start)), len(indexed.blocks)):
        begin, stop = max(start, indexed.starts[index]), min(end, indexed.end_of(index))
        if begin >= end:
            return
        if begin < stop and indexed.blocks[index].kind != "code":
            yield from pieces(indexed.text, begin, stop, _MAX_LINE)
