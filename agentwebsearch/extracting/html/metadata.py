"""A page's title and language, from the parse that the text comes from."""

import re

from agentwebsearch.core.languages import guess_language, language_code
from agentwebsearch.core.text import letters_of, one_line, terms
from agentwebsearch.core.urls import host_of
from agentwebsearch.extracting.html.blocks import TextBlock
from agentwebsearch.extracting.html.page import ParsedPage
from agentwebsearch.extracting.html.structured import has_type, text_of, unescaped, works_in

MAX_TITLE_LENGTH = 300
_MAX_HEADINGS = 10
_LEAST_SHARED_TERMS = 3
_LEAST_PROSE_LENGTH = 80

_SEPARATOR = re.compile(r"(?<! ) ++(?:[-|–—·•»«›>/~]|::|--) +|[|｜]|(?<=[^\x00-\u2e7f])[_-](?=[^\x00-\u2e7f])")
_TITLE_META = ("citation_title", "og:title", "twitter:title", "dc.title", "dcterms.title")
_SITE_META = ("og:site_name", "application-name", "apple-mobile-web-app-title")
_PLACEHOLDERS = frozenset({"", "untitled", "untitleddocument", "undefined", "null", "document", "notitle", "title"})


def title_of(page: ParsedPage) -> str | None:
    """The heading that the page's declared titles agree with, or else a declared title without the site's name."""
    sites = site_keys(page) | _banner_keys(page)
    declared = dict.fromkeys(filter(None, (*map(page.meta.get, _TITLE_META), page.title)))
    titles = [one_line(unescaped(title[: 4 * MAX_TITLE_LENGTH]), MAX_TITLE_LENGTH) for title in declared]
    titles = [title for title in titles if title]
    # A home page's title is the site's name, and what follows it is only a tagline.
    is_home = page.url is not None and page.url.count("/") == 3 and page.url.endswith("/")
    own = titles if is_home else [_without_site(title, sites) for title in titles]
    own = [title for title in own if (key := letters_of(title)) not in sites and key not in _PLACEHOLDERS]
    headlines = [text for work in works_in(page.json_ld)[:3] if (text := text_of(work.get("headline")))]
    headlines = [one_line(headline, MAX_TITLE_LENGTH) for headline in headlines]
    headings = _headings(page, "h1", sites)
    if heading := _agreed(page, headings, [*own, *headlines], sites):
        return heading
    # A `headline` may be a tagline or another article's, so it only helps to tell the title from what surrounds it.
    if headline := next((line for line in headlines if any(_is_part(line, title) for title in own)), None):
        return headline
    return next(iter([*own, *map(_words, headings), *headlines, *titles]), None)


def repeats_title(block: TextBlock, title: str | None) -> bool:
    return title is not None and len(block.text) <= MAX_TITLE_LENGTH and letters_of(block.text) == letters_of(title)


def site_keys(page: ParsedPage) -> set[str]:
    """The names that the site goes by, as `letters_of` gives them."""
    names = [page.meta.get(name) for name in _SITE_META]
    names += [text_of(item.get("name")) for item in page.json_ld[:20] if has_type(item, "WebSite")]
    if page.url:
        host = host_of(page.url).removeprefix("www.")
        names += [host, *host.split(".")[-2:-1]]
    return {letters_of(name[:MAX_TITLE_LENGTH]) for name in names if name} - {""}


def _banner_keys(page: ParsedPage) -> set[str]:
    """The end of `<title>`, if it heads the page with no prose before the heading that has the title's start.

    That is how a manual's long name is told from a page's short one, where nothing declares the site's name.
    """
    parts = _SEPARATOR.split((page.title or "")[:MAX_TITLE_LENGTH])
    if len(parts) < 2:
        return set()
    first, last, has_banner = letters_of(parts[0]), letters_of(parts[-1]), False
    for block in page.blocks:
        if block.box.tag in ("h1", "h2") and len(block.text) <= MAX_TITLE_LENGTH:
            if letters_of(block.text) == first:
                return {last} if has_banner and first != last else set()
            has_banner |= letters_of(block.text) == last
        elif has_banner and len(block.text) - block.link_chars >= _LEAST_PROSE_LENGTH:
            break
    return set()


def _headings(page: ParsedPage, tag: str, sites: set[str]) -> list[TextBlock]:
    found = [block for block in page.blocks if block.box.tag == tag and len(block.text) <= MAX_TITLE_LENGTH]
    return [block for block in found[:_MAX_HEADINGS] if (key := letters_of(block.text)) and key not in sites]


def _agreed(page: ParsedPage, headings: list[TextBlock], titles: list[str], sites: set[str]) -> str | None:
    """The heading that is a declared title or its main part, else its first part, else has mostly the same words."""
    titles = list(dict.fromkeys(titles))
    if main := next((block for block in headings if any(_is_part(block.text, title) for title in titles)), None):
        return _words(main)
    # A linked `h1` is often the site's logo, above an `h2` with the title.
    unlinked = [block for block in headings if not block.link_chars]
    firsts = {letters_of(_SEPARATOR.split(title, maxsplit=1)[0]) for title in titles}
    if first := next((block for block in unlinked if letters_of(block.text) in firsts), None):
        return _words(first)
    mains = {letters_of(part) for title in titles for part in (title, max(_SEPARATOR.split(title), key=len))}
    if lower := next((block for block in _headings(page, "h2", sites) if letters_of(block.text) in mains), None):
        return _words(lower)
    words = set(terms(unlinked[0].text)) if len(unlinked) == 1 else set()
    for declared in map(set, map(terms, titles if words else ())):
        if len(words & declared) >= max(_LEAST_SHARED_TERMS, max(len(words), len(declared)) * 0.4):
            return _words(unlinked[0])
    return None


def _is_part(text: str, title: str) -> bool:
    key, whole = letters_of(text), letters_of(title)
    return (
        bool(key)
        and key in whole
        and (2 * len(key) >= len(whole) or key == letters_of(max(_SEPARATOR.split(title), key=len)))
    )


def _words(heading: TextBlock) -> str:
    return heading.text.removesuffix("¶").removesuffix(" #").strip()


def _without_site(title: str, sites: set[str]) -> str:
    separators = list(_SEPARATOR.finditer(title))
    if not separators:
        return title
    first, last = separators[0], separators[-1]
    if letters_of(title[: first.start()]) in sites and letters_of(title[last.end() :]) not in sites:
        return title[first.end() :].strip() or title
    # The site's name may have a separator of its own, or a tagline after it.
    for separator in separators:
        rest = title[separator.end() :]
        if letters_of(rest) in sites or letters_of(_SEPARATOR.split(rest, maxsplit=1)[0]) in sites:
            return title[: separator.start()].strip() or title
    ending = letters_of(title[last.end() :])
    has_site = any(len(site) > 3 and site in ending and len(ending) <= len(site) + 15 for site in sites)
    is_site = has_site or (last[0].strip() in "|｜" and len(title) - last.end() < last.start())
    return (title[: last.start()].strip() if is_site else title) or title


def language_of(page: ParsedPage, sample: str) -> str | None:
    """The ISO 639 code that the page declares, unless the text is plainly in another language."""
    attributes = page.tree.root.attributes if page.tree.root else {}
    declared = (
        *(attributes.get(name) for name in ("lang", "xml:lang")),
        *(page.meta.get(name) for name in ("content-language", "og:locale", "dc.language", "language")),
    )
    return guess_language(sample, next(filter(None, map(language_code, declared)), None))
