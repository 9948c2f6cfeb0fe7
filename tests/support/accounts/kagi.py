"""Kagi's API v1. Requests are also validated against Kagi's OpenAPI file, where that lies beside the checkout."""

import functools
import re
from datetime import date

import pytest

from support.accounts.service import PAGE, SOURCES, Service, has_keys, json_post
from support.data import DATA, REQUIRED
from support.web import json_reply

KEY = "kagi-fake"
SPECIFICATION = DATA.parent / "contracts" / "kagi-openapi.yaml"

needs_specification = pytest.mark.skipif(
    not SPECIFICATION.exists() and not REQUIRED, reason="Kagi's OpenAPI file is not beside the checkout"
)


def item(url, title="Sailor&#39;s tides", **fields):
    return {"url": url, "title": title, "snippet": "Two a day &amp; more.", **fields}


def results(**categories):
    return json_reply({"meta": {"trace": "t1", "node": "n1", "ms": 180}, "data": categories})


def error(status, code, message=None, *, spelling="errors", headers=None):
    detail = {"code": code, "url": "https://help.kagi.com/api/errors", "message": message, "location": None}
    body = {"meta": {"trace": "t3"}, "data": None, spelling: [detail]}
    return json_reply(body, status, {"x-kagi-trace": "trace-7", **(headers or {})})


class Kagi(Service):
    """`web` is the whole ranking and `extras` the other categories. `pages` has a URL's Markdown, or its entry."""

    def __init__(self):
        super().__init__()
        self.environment = {"AGENTWEBSEARCH_KAGI_URL": self.origin, "KAGI_API_KEY": KEY}
        self.web = [item(url, time="2026-03-01T00:00:00Z") for url in SOURCES]
        self.page_size = 20
        self.extras = {"adjacent_question": [item(SOURCES[1], "Moon", props={"question": "Why tides?"})]}
        self.pages = {}

    def check(self, visit):
        body = json_post(visit)
        assert not visit.query
        if SPECIFICATION.exists() or REQUIRED:
            validate(visit.path.removeprefix("/api/v1"), body)
        {"/api/v1/search": _check_search, "/api/v1/extract": _check_extract}[visit.path](body)

    def answer(self, visit):
        if "Authorization" not in visit.headers:
            return error(401, "general.no_authorization_provided")
        if visit.headers["Authorization"] != f"Bearer {KEY}":
            return error(400, "general.invalid_token", "bad key")
        return self._search(visit.json) if visit.path.endswith("search") else self._extract(visit.json)

    def _search(self, body):
        first = (body.get("page", 1) - 1) * self.page_size
        workflow = body.get("workflow", "search")
        main = "news" if workflow == "news" else workflow.removesuffix("s")
        categories = {main: self.web[first : first + self.page_size], **({} if first else self.extras)}
        return results(**{name: items[: body.get("limit")] for name, items in categories.items() if items})

    def _extract(self, body):
        found = [(page["url"], self.pages.get(page["url"], PAGE)) for page in reversed(body["pages"])]
        data = [{"url": url, **({"markdown": page} if isinstance(page, str) else page)} for url, page in found if page]
        return json_reply({"meta": {"trace": "t2"}, "data": data})


def _check_search(body):
    has_keys(body, ["query"], ["workflow", "limit", "page", "timeout", "safe_search", "filters", "lens", "lens_id"])
    assert body["query"].strip()
    assert body.get("workflow", "search") in ("search", "images", "videos", "news", "podcasts")
    assert 1 <= body.get("limit", 1) <= 1024
    assert 1 <= body.get("page", 1) <= 10
    assert not ("lens" in body and "lens_id" in body), "lens_id is ignored beside a lens"
    filters = body.get("filters", {})
    assert re.fullmatch("[A-Z]{2}", filters.get("region", "US"))
    date.fromisoformat(filters.get("after", "2026-01-01"))


def _check_extract(body):
    has_keys(body, ["pages"], ["timeout"])
    assert 1 <= len(body["pages"]) <= 10
    assert all(page["url"].startswith("https://") for page in body["pages"])
    assert 0.5 <= body.get("timeout", 1) <= 10


def validate(path, body):
    """Stricter than the file, which lets a misspelt field pass."""
    from jsonschema import Draft4Validator, Draft202012Validator

    document = _specification()
    schema = document["paths"][path]["post"]["requestBody"]["content"]["application/json"]["schema"]
    root = {"allOf": [schema], "components": document["components"]}
    Draft4Validator(root, format_checker=Draft202012Validator.FORMAT_CHECKER).validate(body)


@functools.cache
def _specification():
    import yaml

    document = yaml.safe_load(SPECIFICATION.read_text(encoding="utf-8"))
    for schema in document["components"]["schemas"].values():
        schema.setdefault("additionalProperties", False)
    return document
