"""One Kagi search with every category kept: answers, infoboxes, news, videos and the rest."""

import itertools
import json
import re
from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from agentwebsearch.core import arguments
from agentwebsearch.core.loose_json import Json, objects_at, text_at
from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import absolute, without_credentials
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.plugins import Access, Deadline, Failure, SearchQuery
from agentwebsearch.searching.cleaning import MAX_SNIPPET, MAX_TITLE, MAX_URL
from agentwebsearch.searching.markup import html_to_text
from agentwebsearch.sources.kagi import api

Workflow = Literal["search", "images", "videos", "news", "podcasts"]

DEFAULT_TIMEOUT = api.SEARCH_SECONDS
DEFAULT_LIMIT = 10
MAX_LIMIT = 1024

CATEGORY_NAMES = {
    "search": "web_results",
    "image": "images",
    "video": "videos",
    "listicle": "listicles",
    "adjacent_question": "adjacent_questions",
    "direct_answer": "direct_answers",
    "related_search": "related_searches",
    "code": "code_results",
}
"""Any other category keeps Kagi's name."""

_MAIN_CATEGORY = {"search": "search", "images": "image", "videos": "video", "news": "news", "podcasts": "podcast"}
_OWN_FIELDS = frozenset({"success", "query", "workflow", "status", "error", "retry_after", "omitted"})
_CATEGORY_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
# Kagi's bookkeeping, and what an item already has as a field of its own.
_LEFT_OUT_PROPS = re.compile(r"sort_.*|.*thumbnail.*|language_probability|question|infobox")
_LINE_BREAK = re.compile(r"<br\s*/?>|</li>", re.IGNORECASE)
_MAX_CATEGORIES = 40
_MAX_FACTS = 30
_MAX_DEPTH = 3


def enriched_search(
    fetcher: Fetcher,
    deadline: Deadline,
    query: object,
    *,
    workflow: object = None,
    limit: object = None,
    include_enrichment: object = None,
    max_chars: object = None,
) -> Json:
    """`success`, `query`, `workflow` and each category that holds something, with up to `limit` items.

    `max_chars` bounds the reply as JSON; `omitted` then counts what did not fit. When `success` is false there are
    `status`, `error` and perhaps `retry_after` instead. Raises only `UsageError`.
    """
    text = SearchQuery.checked(query).text
    kind = arguments.choice("workflow", workflow, get_args(Workflow), "search")
    count = arguments.whole_number("limit", limit, DEFAULT_LIMIT, low=1, high=MAX_LIMIT)
    enriched = arguments.flag("include_enrichment", include_enrichment, True)
    budget = arguments.whole_number("max_chars", max_chars, None, low=1)

    head = {"success": True, "query": text, "workflow": kind}
    access = Access("kagi", fetcher, deadline)
    try:
        with access.obeying_cooldown():
            found = api.search({"query": text, "workflow": kind, "limit": count}, access)
    except Failure as failure:
        wait = {"retry_after": failure.retry_after} if failure.retry_after else {}
        return {**head, "success": False, "status": failure.status, "error": failure.detail, **wait}

    main = [name for name in (_MAIN_CATEGORY[kind], "search", *api.FALLBACK_CATEGORIES) if name in found][:1]
    names = dict.fromkeys([*main, *found] if enriched else main)
    categories = {
        CATEGORY_NAMES.get(name, name): items
        for name in itertools.islice(names, _MAX_CATEGORIES)
        if _CATEGORY_NAME.fullmatch(name) and name not in _OWN_FIELDS
        if (items := list(filter(None, map(_item, found[name][:count]))))
    }
    whole = {**head, **categories}
    return whole if budget is None else shortened(whole, budget)


def shortened(whole: Json, max_chars: int) -> Json:
    """A successful reply with as many of its items as fit in that many characters of JSON."""
    head = {name: value for name, value in whole.items() if name in _OWN_FIELDS}
    categories = {name: items for name, items in whole.items() if name not in _OWN_FIELDS}
    return whole if _size(whole) <= max_chars else _within(max_chars, head, categories)


def _item(item: Json) -> Json:
    fields = {
        "title": one_line(api.words_at(item, "title"), MAX_TITLE),
        "url": _link(text_at(item, "url")),
        "question": one_line(api.words_at(item, "props", "question"), MAX_TITLE),
        "snippet": one_line(api.words_at(item, "snippet"), 2 * MAX_SNIPPET),
        "published": one_line(text_at(item, "time"), 40),
        "image": _link(text_at(item, "image", "url")),
        "facts": _facts(objects_at(item, "props", "infobox")),
        "props": _bounded(props, _MAX_DEPTH) if isinstance(props := item.get("props"), dict) else None,
    }
    return {name: value for name, value in fields.items() if value}


def _link(url: str) -> str | None:
    link = absolute(url)
    return without_credentials(link) if link and len(link) <= MAX_URL else None


def _facts(rows: Sequence[Json]) -> dict[str, str]:
    """
    >>> _facts([{"header": "Opened", "value": "1902<br> <a href=x>Harbour</a> &amp; pier"}])
    {'Opened': '1902; Harbour & pier'}
    """
    facts: dict[str, str] = {}
    for row in rows[:_MAX_FACTS]:
        header = one_line(html_to_text(text_at(row, "header")), MAX_TITLE)
        lines = [facts.get(header, ""), *map(html_to_text, _LINE_BREAK.split(text_at(row, "value"))[:_MAX_FACTS])]
        if value := one_line("; ".join(filter(None, lines)), MAX_SNIPPET):
            facts[header] = value
    return facts


def _bounded(value: object, depth: int) -> object:
    """Free-form data, such as a forecast, made as safe to show as the rest."""
    if isinstance(value, str):
        return one_line(api.words_at(value), MAX_SNIPPET)
    if isinstance(value, list):
        return [_bounded(item, depth - 1) for item in value[:_MAX_FACTS]] if depth else None
    if isinstance(value, dict):
        names = [name for name in value if not _LEFT_OUT_PROPS.fullmatch(name)][:_MAX_FACTS]
        return {one_line(name, 60): _bounded(value[name], depth - 1) for name in names} if depth else None
    return value


def _within(budget: int, head: Json, categories: Mapping[str, Sequence[Json]]) -> Json:
    """Each category's best item, then each one's second best, and so on while there is room."""
    kept: dict[str, list[Json]] = {name: [] for name in categories}
    room = budget - _size({**head, "omitted": {name: len(items) for name, items in categories.items()}})
    for rank in range(max(map(len, categories.values()), default=0)):
        for name, items in categories.items():
            if len(kept[name]) == rank < len(items):
                cost = _size([items[rank]]) if rank else _size({name: [items[rank]]})
                if cost <= room:
                    room -= cost
                    kept[name].append(items[rank])
    omitted = {name: left for name, items in categories.items() if (left := len(items) - len(kept[name]))}
    return {
        **head,
        **{name: items for name, items in kept.items() if items},
        **({"omitted": omitted} if omitted else {}),
    }


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))
