"""Swagger UI, Redoc and their relatives: which specification such a page shows."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import absolute, without_credentials
from agentwebsearch.extracting import javascript
from agentwebsearch.extracting.document import MAX_LINK_CHARS, ApiViewer, Link
from agentwebsearch.extracting.html import ParsedPage
from agentwebsearch.extracting.html.blocks import HEADINGS

MAX_SPECIFICATIONS = 20

_MAX_SETTINGS_CHARS = 100_000
_MAX_NAME_LENGTH = 60
_MAX_CANDIDATES = 5
_MAX_ENTRIES = 200
_LITTLE_TEXT = 250

# Where each viewer draws itself, and the attribute that may hold the address.
_ELEMENTS = {
    "Swagger UI": ("#swagger-ui, .swagger-ui, #swagger-ui-container, swagger-ui", "data-url"),
    "Redoc": ("redoc, #redoc, #redoc-container, #redoc_container, .redoc-wrap", "spec-url"),
    "RapiDoc": ("rapi-doc", "spec-url"),
    "Stoplight Elements": ("elements-api", "apidescriptionurl"),
    "Scalar": ("script#api-reference", "data-url"),
}
_ANY_ELEMENT = ", ".join(selector for selector, _ in _ELEMENTS.values())
_CALLS = {
    "Swagger UI": re.compile(r"SwaggerU[Ii](?:Bundle)?\s{0,9}\("),
    "Redoc": re.compile(r"Redoc\.(?:init|hydrate)\s{0,9}\("),
    "Scalar": re.compile(r"createApiReference\s{0,9}\("),
}
_LIBRARIES = {"Swagger UI": "swagger-ui", "Redoc": "redoc.", "Scalar": "scalar"}
_ANY_LIBRARY = re.compile("swagger|redoc|rapidoc|scalar|stoplight")
_SETTINGS_SCRIPT = re.compile(r"(?:initiali[sz]er|init|config|(?:^|/)index)\.js(?:$|\?)")
_DRAWN = ".redoc-wrap, .swagger-ui .opblock, .swagger-ui .info"
# Once it is drawn, a viewer links to what it shows.
_SHOWN_LINK = ".swagger-ui .info a.link[href]:has(.url), .redoc-wrap .api-info a[download][href]"
_VERSION = re.compile(r"""(?:openapi|swagger)\\?["']?\s{0,9}:\s{0,9}\\?["'][23]\.""")


def find_viewer(page: ParsedPage) -> ApiViewer | None:
    """Beside other text, a viewer counts only with its element, since a site may load its script everywhere."""
    is_sparse = len(page.blocks) < _LITTLE_TEXT and sum(len(block.text) for block in page.blocks) < _LITTLE_TEXT
    if not is_sparse and not _may_load_a_viewer(page):
        return None
    has_element = page.tree.css_first(_ANY_ELEMENT) is not None
    if not has_element and not is_sparse:
        return None
    scripts = javascript.running_scripts(page)
    sources = [source for node in scripts if (source := node.attrs.sget("src"))]
    codes = [node.text() for node in scripts]
    is_drawn = has_element and page.tree.css_first(_DRAWN) is not None
    for name, (selector, attribute) in _ELEMENTS.items():
        elements = page.tree.css(selector)[:_MAX_CANDIDATES] if has_element else []
        element = next((node for node in elements if _is_mount_point(page, node, is_drawn)), None)
        if element is None and (elements or not is_sparse):
            continue
        viewer = ApiViewer(name=name, base_url=page.base_url, is_drawn=is_drawn)
        shown = page.tree.css_first(_SHOWN_LINK) if element and is_drawn else None
        address = (shown and shown.attrs.sget("href")) or (element and element.attrs.sget(attribute))
        if address and (link := _link(address, "", page.base_url)):
            return replace(viewer, specifications=(link,))
        if calling := [code for code in codes if name in _CALLS and _CALLS[name].search(code)]:
            settings = [code for code in codes if code in calling or re.search("(?i)swagger|openapi|redoc", code)]
            return read_settings(viewer, "\n;".join(code for code in settings if len(code) <= _MAX_SETTINGS_CHARS))
        if element is not None and any(name in _LIBRARIES and _LIBRARIES[name] in url.lower() for url in sources):
            script = next(filter(_SETTINGS_SCRIPT.search, reversed(sources)), None)
            return replace(viewer, settings_url=script and absolute(script, page.base_url))
        if element is not None and (address or element.tag in ("script", "rapi-doc", "elements-api", "redoc")):
            return viewer
    return None


def _may_load_a_viewer(page: ParsedPage) -> bool:
    """A quick test, which nearly all pages fail."""
    sources = " ".join([node.attrs.get("src") or "" for node in page.data_elements.scripts]).lower()
    return bool(_ANY_LIBRARY.search(sources)) or "__redoc_state" in page.source or "spec-url" in page.source


def _is_mount_point(page: ParsedPage, node: LexborNode, is_drawn: bool) -> bool:
    """A section that tells of a viewer has its name too."""
    if node.tag == "script":
        return True
    is_empty = node.tag not in HEADINGS and node.tag != "a" and len(node.text(strip=True)) < _MAX_NAME_LENGTH
    return (is_drawn or is_empty) and not page.is_hidden(node)


def read_settings(viewer: ApiViewer, code: str) -> ApiViewer:
    """The viewer with what a script, or a file of JSON, tells it to load."""
    tokens = _with_parsed_strings(javascript.tokens_of(code if len(code) <= _MAX_SETTINGS_CHARS else ""))
    constants = javascript.constants_of(tokens)
    asked = dict(parse_qsl(urlsplit(viewer.base_url or "").query))
    single: list[str | None] = []
    listed: list[dict[str, str | None]] = []
    options: dict[str, str | None] = {}
    for key, in_list, start in _entries(tokens):
        value = javascript.address_at(tokens, start, constants)
        if in_list and key in ("url", "name", "title"):
            key = "url" if key == "url" else "name"
            if not listed or key in listed[-1]:
                listed.append({})
            listed[-1][key] = value
        elif key in ("url", "specUrl"):
            single.append(value)
        else:
            options[key] = value
    # Swagger UI once took these from the page's address by default, and now does so on request.
    if "queryConfigEnabled" in code or "location.search" in code:
        options |= asked
        single = [asked["url"]] if "url" in asked else single
    primary = asked.get("urls.primaryName") or options.get("urls.primaryName")
    listed.sort(key=lambda entry: primary is None or entry.get("name") != primary)
    # Of several addresses outside a list, only running the script could tell which is meant.
    entries = listed or [{"url": address} for address in set(single) if len(set(single)) == 1]
    links = [
        _link(entry.get("url"), entry.get("name") or "", viewer.base_url) for entry in entries[:MAX_SPECIFICATIONS]
    ]
    config = _link(options.get("configUrl"), "", viewer.base_url)
    return replace(
        viewer,
        specifications=tuple(filter(None, links)) if links and links[0] else (),
        settings_url=config.url if config else None,
    )


def inline_specification(codes: Sequence[str], deadline: Deadline) -> str | None:
    """As JSON, the first specification that one of these scripts holds as an object."""
    for code in [code for code in codes if _VERSION.search(code)][:_MAX_CANDIDATES]:
        tokens = _with_parsed_strings(javascript.tokens_of(code))
        for literal in _objects_with_version(tokens):
            deadline.check("reading the page")
            text = javascript.as_json(literal)
            try:
                if not {"paths", "webhooks"}.isdisjoint(json.loads(text)):
                    return text
            except (ValueError, RecursionError):
                continue
    return None


def _objects_with_version(tokens: Sequence[str]) -> Iterator[Sequence[str]]:
    starts: list[int] = []
    versioned: set[int] = set()
    for at, token in enumerate(tokens):
        if token == "{":
            starts.append(at)
        elif token == "}" and starts and (start := starts.pop()) in versioned:
            yield tokens[start : at + 1]
        elif token == ":" and starts and len(versioned) < _MAX_CANDIDATES:
            is_key = tokens[at - 1].strip("\"'") in ("openapi", "swagger")
            if is_key and _VERSION.search("".join(tokens[at - 1 : at + 2])):
                versioned.add(starts[-1])


def _with_parsed_strings(tokens: list[str]) -> list[str]:
    """With the tokens of each string that is given to `JSON.parse` in its place."""
    if "parse" not in tokens:
        return tokens
    opened: list[str] = []
    for token in tokens:
        is_json = javascript.is_string(token) and opened[-4:] == ["JSON", ".", "parse", "("]
        opened += javascript.tokens_of(javascript.unquoted(token)) if is_json else [token]
    return opened


def _entries(tokens: Sequence[str]) -> Iterator[tuple[str, bool, int]]:
    """Each key that matters, whether it is in a list of specifications, and where its value starts."""
    keys: list[str] = []  # For each open bracket, the key that it is the value of.
    count = 0
    for at, token in enumerate(tokens):
        if token in ("{", "[", "("):
            keys.append(javascript.unquoted(tokens[at - 2]) if at > 1 and tokens[at - 1] in (":", "=") else "")
            if token == "(" and "".join(tokens[max(0, at - 3) : at]) == "Redoc.init" and count < _MAX_ENTRIES:
                count += 1
                yield "url", False, at + 1
        elif token in ("}", "]", ")"):
            del keys[-1:]
        elif at and count < _MAX_ENTRIES and "servers" not in keys[-3:]:
            is_shorthand = token == "url" and tokens[at - 1] in ("{", ",", "\n") and tokens[at + 1 : at + 2] == [","]
            key = token if is_shorthand else javascript.unquoted(tokens[at - 1]) if token == ":" else ""
            if key in ("url", "specUrl", "name", "title", "configUrl", "urls.primaryName"):
                count += 1
                yield key, not {"urls", "sources"}.isdisjoint(keys[-2:]), at + (not is_shorthand)


def _link(address: str | None, name: str, base_url: str | None) -> Link | None:
    url = absolute(address, base_url) if address and len(address) <= MAX_LINK_CHARS else None
    return Link(url=without_credentials(url), label=one_line(name, _MAX_NAME_LENGTH)) if url else None
