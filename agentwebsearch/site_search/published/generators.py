"""Where the common documentation generators keep the index of their own search box, as a page's markup shows."""

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

from agentwebsearch.core.urls import absolute
from agentwebsearch.exchange import Response
from agentwebsearch.site_search.published import search_indexes as indexes
from agentwebsearch.site_search.published.base import SEARCH_INDEX, Listing, PublishedFile

_PATH = r"""[^\s"'<>=]{0,300}?"""
_ROOT = rf"""(?:src|href)=["']?(?P<root>{_PATH})"""
_VALUE = rf"""["'](?P<root>{_PATH})["']"""
_DOXYGEN_PAGES = ("pages.html", "annotated.html", "modules.html", "topics.html", "namespaces.html")


class _Generator(NamedTuple):
    sign: str
    """Its groups are `root`, the way from the page to the top of the manual, and perhaps `file`."""
    file: str
    parse: Callable[[str, Response], Listing]
    """Takes the address of the top of the manual."""


def _vitepress(root: str, script: Response) -> Listing:
    """The theme's script imports that of the search box, which imports an index for each language."""
    if "/@localSearchIndex" in script.url:
        return indexes.minisearch(root, script)
    names = re.findall(r"\./((?:VPLocalSearchBox|@localSearchIndex)[\w.-]{1,80}\.js)", script.text)
    name = min(names, key=lambda name: "Indexroot" not in name, default=None)
    url = absolute(name, script.url) if name else None
    return Listing(further=[PublishedFile(SEARCH_INDEX, url, functools.partial(_vitepress, root))] if url else [])


_GENERATORS = {
    "Sphinx": _Generator(rf"{_ROOT}_static/(?:documentation_options|doctools)\.js", "searchindex.js", indexes.sphinx),
    "Material for MkDocs": _Generator(
        rf"{_ROOT}assets/javascripts/bundle\.", "search/search_index.json", indexes.records
    ),
    "MkDocs": _Generator(rf"{_ROOT}search/main\.js", "search/search_index.json", indexes.records),
    "mdBook 0.5": _Generator(
        rf"""path_to_searchindex_js = ["'](?P<root>{_PATH})(?P<file>searchindex[\w-]*\.js)""", "", indexes.mdbook
    ),
    "mdBook": _Generator(rf"path_to_root = {_VALUE}", "searchindex.js", indexes.mdbook),
    "VitePress": _Generator(rf"{_ROOT}(?P<file>assets/chunks/theme\.[\w-]+\.js)", "", _vitepress),
    "Docusaurus": _Generator(rf"{_ROOT}assets/js/runtime~main\.", "search-index.json", indexes.records),
    "Just the Docs": _Generator(rf"{_ROOT}assets/js/just-the-docs\.js", "assets/js/search-data.json", indexes.records),
    "Documenter": _Generator(rf"documenterBaseURL ?= ?{_VALUE}", "search_index.js", indexes.records),
    "Quarto": _Generator(rf'name="quarto:offset" content={_VALUE}', "search.json", indexes.records),
    "pkgdown": _Generator(rf'data-search-index="(?P<root>{_PATH})search\.json', "search.json", indexes.records),
}


def search_index_of(page: Response) -> PublishedFile | None:
    for generator in _GENERATORS.values():
        if sign := re.search(generator.sign, page.text):
            root = absolute(f"{sign['root'].rstrip('/')}/" if sign["root"] else "./", page.url)
            parse = generator.parse
            if parse is indexes.sphinx and not re.search(r"(?:genindex|search)\.html", page.text):
                parse = functools.partial(indexes.sphinx, as_folders="genindex/" in page.text or "search/" in page.text)
            if root:
                url = root + (sign.groupdict().get("file") or generator.file)
                return PublishedFile(SEARCH_INDEX, url, functools.partial(parse, root))
    return None


def scripted_menu_of(page: Response) -> list[str]:
    """The contents pages of a Doxygen manual, whose menu only a script writes."""
    if not re.search(r'name="generator" content="Doxygen', page.text):
        return []
    return list(filter(None, (absolute(name, page.url) for name in _DOXYGEN_PAGES)))
