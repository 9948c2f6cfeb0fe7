"""Title, author, date and language, from the parse that the text comes from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from agentwebsearch.reading.html.blocks import TextBlock
from agentwebsearch.reading.html.dates import iso_date
from agentwebsearch.reading.html.languages import guess_language, language_code
from agentwebsearch.reading.html.page import ParsedPage
from agentwebsearch.reading.html.structured import listed, text_of, types_of
from agentwebsearch.text import fold, one_line

MAX_TITLE_LENGTH = 300
_MAX_NAME_LENGTH = 80
_MAX_AUTHORS = 10
_BYLINE_REACH = 12

_TITLE_SEPARATOR = re.compile(r" +(?:[-|–—·•»/]|::) +|[|｜]")
_WORK_TYPE = re.compile("Article|Posting|Report|Recipe|Review$|Question|HowTo|Book|Episode")
_AUTHOR_META = ("author", "article:author", "dc.creator", "dcterms.creator", "parsely-author", "sailthru.author", "byl")
_DATE_META = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date", "dc.date.issued"),
    *("dcterms.issued", "og:published_time", "parsely-pub-date", "pubdate", "publishdate", "publish-date"),
    *("publish_date", "sailthru.date", "dcterms.created", "dc.date", "dcterms.date", "date"),
)
_MODIFIED_META = ("article:modified_time", "og:updated_time", "datemodified", "dcterms.modified", "dc.date.modified")
_AUTHOR_NAMES = re.compile(r"author|byline|username|autor|auteur|creator|posted-by", re.IGNORECASE)
_DATE_NAMES = re.compile(r"date|time|publish|posted|meta|byline|datum|info", re.IGNORECASE)
_UPDATED = re.compile(r"updat|modifi|aktualis|actualiz|mis à jour|edited|reviewed|更新", re.IGNORECASE)
_BY = re.compile(
    r"(?:(?:written|posted|words|story) )?(?:by|von|par|por|door|author|autor|作者)(?:\s*[:：]\s*|\s+)", re.IGNORECASE
)
_AFTER_NAME = re.compile(
    r"\s*(?:[|·•/(]| [-–—] |,? (?:on|am|le|in|updated|published|posted|last)\b|,? \w+\.? \d|\s\d).*", re.IGNORECASE
)


def title_of(page: ParsedPage) -> str | None:
    """The heading that the page's declared titles agree with, or else a declared title without the site's name."""
    headlines = (text_of(work.get("headline")) for work in _works(page))
    declared = [page.meta.get("og:title"), *headlines, page.meta.get("twitter:title"), page.title]
    titles = [one_line(title, MAX_TITLE_LENGTH) for title in declared if title and one_line(title)]
    headings = [_words(block) for block in page.blocks if block.tag == "h1" and len(block.text) <= MAX_TITLE_LENGTH][
        :10
    ]
    site = _key(page.meta.get("og:site_name", ""))
    own = [_without_site(title, site) for title in titles]
    for heading in headings:
        key = _key(heading)
        if key and key != site and any(key in _key(title) and 2 * len(key) >= len(_key(title)) for title in own):
            return heading
    return next((title for title in own if _key(title) != site), None) or next(iter(own + headings), None)


def repeats_title(block: TextBlock, title: str | None) -> bool:
    return title is not None and len(block.text) <= MAX_TITLE_LENGTH and _key(block.text) == _key(title)


def _words(heading: TextBlock) -> str:
    return heading.text.removesuffix("¶").removesuffix(" #").strip()


def _key(text: str) -> str:
    return "".join(re.findall(r"\w+", fold(text)))


def _without_site(title: str, site: str) -> str:
    separators = list(_TITLE_SEPARATOR.finditer(title))
    if not separators:
        return title
    first, last = separators[0], separators[-1]
    if site and _key(title[: first.start()]) == site:
        return title[first.end() :].strip() or title
    ending = title[last.end() :]
    is_site = _key(ending) == site or ("|" in last[0] and len(ending) < last.start())
    return (title[: last.start()].strip() if is_site else title) or title


def _works(page: ParsedPage) -> list[dict[str, Any]]:
    items = [entity for item in page.json_ld for entity in (item, *listed(item.get("mainEntity"))[:1])]
    return [item for item in items if any(_WORK_TYPE.search(kind) for kind in types_of(item))][:5]


def _around_start(page: ParsedPage, chosen: Sequence[bool]) -> list[TextBlock]:
    """The short blocks where a byline stands: after the heading, and around the first long passage."""
    blocks = page.blocks
    start = next((at for at, block in enumerate(blocks) if chosen[at] and len(block.text) > 80), 0)
    heading = next((at for at in range(start, -1, -1) if blocks and blocks[at].tag == "h1"), start)
    near = [*range(heading, min(heading + _BYLINE_REACH, start + 3)), *range(start - 1, start - _BYLINE_REACH, -1)]
    return [blocks[at] for at in dict.fromkeys(near) if 0 <= at < len(blocks) and len(blocks[at].text) < 150]


def _naming(block: TextBlock) -> str:
    return f"{block.box.names} {block.inline_names} {block.box.parent.names if block.box.parent else ''}"


def author_of(page: ParsedPage, chosen: Sequence[bool]) -> str | None:
    if page.posts:
        return _names([page.posts[0].author])
    by_id = {item["@id"]: item for item in page.json_ld if isinstance(item.get("@id"), str)}
    for work in _works(page):
        people = [
            by_id.get(str(person.get("@id")), {}) | person if isinstance(person, dict) else {"name": person}
            for person in listed(work.get("author"))[: _MAX_AUTHORS + 1]
        ]
        if names := _names(text_of(person.get("name")) for person in people):
            return names
    if "citation_author" in page.meta:
        return _names(node.attributes.get("content") for node in page.tree.css('meta[name="citation_author"]'))
    declared = (page.meta.get(name) for name in _AUTHOR_META)
    return next(filter(None, (_names([name]) for name in (*declared, *_bylines(page, chosen)))), None)


def _bylines(page: ParsedPage, chosen: Sequence[bool]) -> Iterator[str]:
    for block in _around_start(page, chosen):
        by = _BY.match(block.text)
        if by and block.text[by.end() : by.end() + 1].isupper() and not block.text.endswith("."):
            yield _AFTER_NAME.sub("", block.text[by.end() :])
        elif _AUTHOR_NAMES.search(_naming(block)):
            links = ["".join(block.parts[span.start : span.end]) for span in block.spans if span.kind == "link"]
            name = next(filter(str.strip, links), None) or _AFTER_NAME.sub("", block.text)
            if 0 < len(name.split()) <= 4 and not iso_date(name) and not _BY.fullmatch(name + " ") and ":" not in name:
                yield name


def _names(candidates: Iterable[str | None]) -> str | None:
    names = []
    for candidate in candidates:
        name = one_line(candidate or "")
        name = name[by.end() :] if (by := _BY.match(name)) and name[0].isupper() else name
        if 1 < len(name) <= _MAX_NAME_LENGTH and "://" not in name and any(char.isalpha() for char in name):
            names.append(name.strip(" ,"))
    names = list(dict.fromkeys(names))
    separator = "; " if any("," in name for name in names) else ", "
    return separator.join(names[:_MAX_AUTHORS]) + (" et al." if len(names) > _MAX_AUTHORS else "") or None


def published_of(page: ParsedPage, chosen: Sequence[bool]) -> str | None:
    return next(filter(None, map(iso_date, _date_candidates(page, chosen))), None)


def _date_candidates(page: ParsedPage, chosen: Sequence[bool]) -> Iterator[str | None]:
    yield from (post.date for post in page.posts[:1])
    yield from (text_of(work.get("datePublished") or work.get("dateCreated")) for work in _works(page))
    yield from (page.meta.get(name) for name in _DATE_META)
    yield from (text_of(item.get("datePublished")) for item in page.json_ld if "WebPage" in types_of(item))
    for node in page.tree.css('[itemprop="datePublished"], time[pubdate], time.published')[:1]:
        yield node.attributes.get("datetime") or node.attributes.get("content") or node.text()
    for block in _around_start(page, chosen):
        if not _UPDATED.match(block.text.lower().removeprefix("last ")):
            if "time" in block.inline_names and (time := block.node.css_first("time[datetime]")):
                yield time.attributes.get("datetime")
            if len(block.text) < 50 or _DATE_NAMES.search(_naming(block)) or _BY.match(block.text):
                yield block.text
    if in_path := re.search(r"/(20\d\d[-/]\d\d[-/]\d\d)\b", page.url or ""):
        yield in_path[1]


def modified_of(page: ParsedPage) -> str | None:
    pages = [item for item in page.json_ld if any(kind.endswith("Page") for kind in types_of(item))]
    declared = [text_of(item.get("dateModified")) for item in (*_works(page), *pages[:3])]
    return next(filter(None, map(iso_date, (*declared, *map(page.meta.get, _MODIFIED_META)))), None)


def language_of(page: ParsedPage, sample: str) -> str | None:
    """The ISO 639 code that the page declares, unless the text is plainly in another language."""
    attributes = page.tree.root.attributes if page.tree.root else {}
    declared = (
        *(attributes.get(name) for name in ("lang", "xml:lang")),
        *(page.meta.get(name) for name in ("content-language", "og:locale", "dc.language", "language")),
    )
    return guess_language(sample, next(filter(None, map(language_code, declared)), None))
