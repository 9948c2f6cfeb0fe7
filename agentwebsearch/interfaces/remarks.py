"""What every interface says about a page or an answer, beside its text."""

from agentwebsearch.models import Page, SearchResponse


def facts_line(page: Page) -> str:
    """The facts on one line, a price with its range and currency; empty without any.

    >>> facts = {"price": "9", "max_price": "12", "currency": "EUR", "rating": "4"}
    >>> facts_line(Page(url=None, status="ok", facts=facts))
    'price 9 to 12 EUR, rating 4'
    """
    facts = dict(page.facts)
    for name, joint, other in (
        ("price", " to ", "max_price"),
        ("price", " ", "currency"),
        ("rating", "/", "best_rating"),
    ):
        if name in facts and other in facts:
            facts[name] += joint + facts.pop(other)
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in facts.items())


def omission_line(page: Page, remedy: str) -> str:
    """Empty unless prose was left out: every page has menus."""
    if not page.omitted_prose:
        return ""
    return f"Left out: {page.omitted_chars:,} characters, with prose such as comments. To get them, {remedy}."


def cited_answer(response: SearchResponse) -> str:
    """The answer with the positions of its sources, as in `Two a day.[1][3]`."""
    positions = {result.url: result.position for result in response.results}
    text = response.answer or ""
    for citation in sorted(response.citations, key=lambda citation: citation.end, reverse=True):
        marks = "".join(f"[{positions[url]}]" for url in citation.urls if url in positions)
        text = f"{text[: citation.end]}{marks}{text[citation.end :]}"
    return text
