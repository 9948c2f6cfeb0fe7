"""Who wrote a page."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agentwebsearch.core.dates import iso_date
from agentwebsearch.core.text import letters_of, one_line
from agentwebsearch.extracting.html.blocks import TextBlock
from agentwebsearch.extracting.html.credits import Credits, names_of
from agentwebsearch.extracting.html.metadata import site_keys
from agentwebsearch.extracting.html.page import ParsedPage
from agentwebsearch.extracting.html.structured import has_type, listed, text_of, unescaped

_MAX_NAME_LENGTH = 80
_MAX_AUTHORS = 10

# These are repeated, once for each author.
_LIST_META = ("citation_author", "dc.creator", "dcterms.creator", "bepress_citation_author", "eprints.creators_name")
_META = (
    *("author", "article:author", "og:article:author", "og:author", "parsely-author", "sailthru.author", "byl"),
    *("citation_authors", "dc:creator", "dc.creator.personalname", "cxenseparse:author", "article:author_name"),
)
_AUTHOR_NAME = re.compile(r"author(?!i[zst])|byline|user-?name|autor|auteur|creator|posted-by", re.IGNORECASE)
_AUTHOR_PATH = re.compile(r"/(?:authors?|autor(?:en|es)?|auteurs?|autore|contributors?|writers?|byline)/[^/?#]", re.I)
_WROTE = (
    "written|posted|published|submitted|started|words|story|text|article|geschrieben|verfasst|veröffentlicht|écrit"
    "|publié|rédigé|escrito|publicado|scritto|pubblicato|geschreven|skrevet|skrivet"
)
_LABEL = (
    r"(?:(?:authors?|contributors?|autor(?:in|en|a|e)?|auteure?|yazar|penulis|szerző|tác giả|автор|текст|text|作者|著者"
    r"|記者|记者|撰文|文|글|작성자|लेखक|מאת)\s*[:：/／]\s*|(?:بقلم|מאת|author)\s+)"
)
_BY = re.compile(rf"(?:(?:{_WROTE}) )?(?:by|von|par|por|door|di|av|af|oleh)(?:\s*[:：]\s*|\s+)|{_LABEL}", re.IGNORECASE)
_LATER_BY = re.compile(
    rf"(?:[\d|·•–—-]|\d,|[AP]M|ago) (?:(?:{_WROTE}) )?(?:by|von|par|por|door):? |(?<=\s){_LABEL}", re.I
)
_OTHER_ROLE = re.compile(r"review|edit|photo|image|illustr|sponsor|power|translat|check|last post|foto|bild", re.I)
_AFTER_NAME = re.compile(
    r"\s{0,9}(?:[|·•⋅/(<（]| [-–—] |,? (?:on|at|am|le|el|in|updated|published|posted|last|view)\b|\s\d|: "
    r"|,? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d|\s\S{2,4}：).*",
    re.IGNORECASE,
)
_NOT_IN_A_NAME = re.compile(r"\b(?:min|read|posts|articles|about|by|from|author|writer|sign in|visit|home)\b", re.I)
_NOBODY = re.compile(r"unknown|undefined|null|none|n/a|authors?|.*[{}<>].*|.*://.*|www\..*", re.IGNORECASE)


def author_of(credits: Credits) -> str | None:
    """A person that the page names is preferred to the site's own name."""
    page = credits.page
    if page.posts:
        return _joined([page.posts[0].author])
    site = None
    for name in filter(None, map(_joined, filter(None, _candidates(credits)))):
        if letters_of(name) not in site_keys(page):
            return name
        site = site or name
    if site or any(has_type(item, "Product") for item in (*page.json_ld, *page.microdata)):
        return site  # On a product's page, a box named after an author is a customer's review.
    guesses = (_joined([_by_class_name(page.blocks[at])]) for at in credits.opening)
    return next(filter(None, guesses), None)


def _candidates(credits: Credits) -> Iterator[Iterable[str | None]]:
    page = credits.page
    yield from (_people(page, work) for work in credits.works)
    for name in _LIST_META:
        if name in page.meta:
            nodes = page.tree.css(f'meta[name="{name}" i], meta[property="{name}" i]')
            yield (node.attributes.get("content") for node in nodes[: 10 * _MAX_AUTHORS])
    yield from ([page.meta[name]] for name in _META if name in page.meta)
    yield from (_people(page, work) for work in credits.marked_works)
    for at in credits.opening:
        yield _byline(page.blocks[at], page.blocks[at - 1].text if at else "")
    if page.meta.get("twitter:label1", "").lower() in ("written by", "verfasst von", "écrit par", "escrito por"):
        yield [page.meta.get("twitter:data1")]
    for at in credits.closing:
        if re.match(_WROTE, page.blocks[at].text, re.IGNORECASE):
            yield _byline(page.blocks[at], "")


def _people(page: ParsedPage, work: dict[str, Any]) -> Iterator[str | None]:
    for person in listed(work.get("author") or work.get("creator"))[: _MAX_AUTHORS + 1]:
        for known in page.resolved(person):
            parts = (text_of(known.get(key)) for key in ("givenName", "familyName"))
            name = text_of(known.get("name")) or " ".join(filter(None, parts))
            yield name or (person if isinstance(person, str) and not person.startswith(("#", "/")) else None)


def _byline(block: TextBlock, line_before: str) -> list[str]:
    text = block.text
    if _OTHER_ROLE.search(line_before[:30]) and line_before.lower().endswith(("by", "by:")):
        return []
    by = _BY.match(text) or _LATER_BY.search(text)
    if by and _OTHER_ROLE.search(text[: by.start()]):
        return []
    links = [
        (span.node.attributes, "".join(block.parts[span.start : span.end]))
        for span in block.spans
        if span.kind == "link"
    ]
    links = [(attributes, words) for attributes, words in links if words.strip()]
    if by:
        name = _AFTER_NAME.sub("", text[by.end() :])
        # "By Friday, all boats must leave." is a sentence.
        is_sentence = text.endswith((".", "。")) and name.endswith((".", "。")) and len(name.split()) > 3
        lower_case = sum(word.islower() and len(word) > 3 for word in name.split())
        is_linked = any(name == words.strip() for _, words in links)
        if is_linked or (name[:1].isalpha() and not name[0].islower() and not is_sentence and lower_case < 2):
            return [name.removesuffix(".") if len(name.rpartition(" ")[2]) > 4 else name]
    if _OTHER_ROLE.match(text):
        return []
    marked = [
        words
        for attributes, words in links
        if "author" in (attributes.get("rel") or "") or _AUTHOR_PATH.search(attributes.get("href") or "")
    ]
    if not marked and _BY.fullmatch(f"{line_before[:30]} ") and not iso_date(text[:25]):
        marked = [_AFTER_NAME.sub("", text)]
    return [name for name in marked if _may_be_name(name)]


def _by_class_name(block: TextBlock) -> str | None:
    """The weakest sign: a byline's box holds dates, roles and buttons too."""
    if not _AUTHOR_NAME.search(names_of(block)) or _OTHER_ROLE.match(block.text):
        return None
    links = ("".join(block.parts[span.start : span.end]) for span in block.spans if span.kind == "link")
    name = next(filter(str.strip, links), None) or (
        "" if iso_date(block.text[:18]) else _AFTER_NAME.sub("", block.text)
    )
    return name if _may_be_name(name) else None


def _may_be_name(text: str) -> bool:
    is_label = _BY.fullmatch(f"{text.strip()} ") or ":" in text or _NOT_IN_A_NAME.search(text)
    return 0 < len(text.split()) <= 4 and not is_label and not iso_date(text)


def _joined(candidates: Iterable[str | None]) -> str | None:
    names = []
    for candidate in candidates:
        name = one_line(unescaped((candidate or "")[: 10 * _MAX_NAME_LENGTH]))
        by = _BY.match(name)
        # "Di Maria" and "von Arx" are names.
        if by and (by[0].lower().startswith("by") or (name[0].isupper() and len(name.split()) > 2) or ":" in by[0]):
            name = name[by.end() :]
        if 1 < len(name) <= _MAX_NAME_LENGTH and not _NOBODY.fullmatch(name) and any(char.isalpha() for char in name):
            names.append(name.strip(" ,"))
    names = list(dict.fromkeys(names))
    separator = "; " if any("," in name for name in names) else ", "
    return separator.join(names[:_MAX_AUTHORS]) + (" et al." if len(names) > _MAX_AUTHORS else "") or None
