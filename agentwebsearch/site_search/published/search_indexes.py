"""The formats of search indexes. Each reader takes the address of the top of the manual, and the file."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from agentwebsearch.core.loose_json import list_at, text_at, value_at
from agentwebsearch.core.urls import absolute
from agentwebsearch.exchange import Response
from agentwebsearch.site_search.mentions import Mention, WordIndex
from agentwebsearch.site_search.published.base import MAX_MENTIONS, Listing, data_in

_TAG = re.compile(r"</?[a-z][^<>]{0,300}>")
_URL_KEYS = ("location", "href", "url", "path", "u")
_NAME_KEYS = ("section", "title", "t")
_TEXT_KEYS = ("text", "content")
_MAX_NESTING = 3
_MAX_NAME_CHARS = 200


def sphinx(root: str, file: Response, *, as_folders: bool = False) -> Listing:
    """Titles, documented objects, index entries, and the pages on which each word's stem occurs."""
    data = data_in(file.text)
    names = [str(name) for name in list_at(data, "docnames")[:MAX_MENTIONS]]
    paths = (re.sub(r"(?<![^/])index/$", "", f"{name}/") if as_folders else f"{name}.html" for name in names)
    urls = [absolute(f"./{path}", root) or root for path in paths]
    named = itertools.islice(_sphinx_names(data), MAX_MENTIONS)
    mentions = [Mention(urls[at], _TAG.sub("", str(name))) for at, name in named if _is_index(at, urls)]
    numbers: dict[str, list[int]] = {}
    for word, places in (*_items(data, "terms"), *_items(data, "titleterms")):
        numbers.setdefault(word.lower(), []).extend(
            at for at in (places if isinstance(places, list) else [places]) if _is_index(at, urls)
        )
    return Listing(mentions=mentions, words=WordIndex(urls, numbers))


def _sphinx_names(data: object) -> Iterator[tuple[Any, object]]:
    yield from enumerate(list_at(data, "titles"))
    for prefix, members in _items(data, "objects"):
        # Before Sphinx 4.3 the members were keyed by name; since then the name ends each entry.
        entries = [[*entry, name] for name, entry in _items(members) if isinstance(entry, list)] or list_at(members)
        for entry in entries:
            if isinstance(entry, list) and entry:
                yield entry[0], f"{prefix}.{entry[-1]}".lstrip(".")
    for name, places in (*_items(data, "alltitles"), *_items(data, "indexentries")):
        yield from ((place[0], name) for place in list_at(places) if isinstance(place, list) and place)


def mdbook(root: str, file: Response) -> Listing:
    data = data_in(file.text)
    sections = value_at(data, "index", "documentStore", "docs")
    return Listing(
        mentions=[
            Mention(url, text_at(sections, str(at), "title"), text_at(sections, str(at), "body"))
            for at, path in enumerate(list_at(data, "doc_urls")[:MAX_MENTIONS])
            if (url := absolute(str(path), root))
        ]
    )


def minisearch(root: str, file: Response) -> Listing:
    """As VitePress stores it: the sections' titles, and the sections in which each word occurs."""
    data = data_in(file.text)
    sections = dict(itertools.islice(_items(data, "documentIds"), MAX_MENTIONS))
    urls = [absolute(str(path), root) or root for path in sections.values()]
    places = {key: at for at, key in enumerate(sections)}
    numbers = {
        str(entry[0]): [places[key] for _, counts in _items(entry[1]) for key, _ in _items(counts) if key in places]
        for entry in list_at(data, "index")
        if isinstance(entry, list) and len(entry) == 2
    }
    mentions = [Mention(urls[at], text_at(data, "storedFields", key, "title")) for key, at in places.items()]
    return Listing(mentions=mentions, words=WordIndex(urls, numbers))


def records(root: str, file: Response) -> Listing:
    """A list of objects with an address, a title and a text, under the names that the generators use for them."""
    return Listing(mentions=list(itertools.islice(_records(data_in(file.text), root, _MAX_NESTING), MAX_MENTIONS)))


def _records(value: object, root: str, depth: int) -> Iterator[Mention]:
    if isinstance(value, dict) and (key := next((key for key in _URL_KEYS if isinstance(value.get(key), str)), None)):
        name, text = (
            next(filter(None, (text_at(value, key) for key in keys)), "") for keys in (_NAME_KEYS, _TEXT_KEYS)
        )
        if len(name) > _MAX_NAME_CHARS or (key == "u" and "s" in value):  # Docusaurus has one key for both.
            name, text = "", name
        if url := absolute(value[key] or "./", root):
            yield Mention(url, _TAG.sub("", name), _TAG.sub(" ", text))
    elif depth:
        for inner in value.values() if isinstance(value, dict) else list_at(value):
            yield from _records(inner, root, depth - 1)


def _items(value: object, *path: str) -> list[tuple[str, Any]]:
    found = value_at(value, *path)
    return list(found.items()) if isinstance(found, dict) else []


def _is_index(number: object, urls: list[str]) -> bool:
    return isinstance(number, int) and 0 <= number < len(urls)
