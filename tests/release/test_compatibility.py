"""The guard itself: what it lets pass, and what it reports."""

from typing import Literal

import pytest

import agentwebsearch
from support.release import library
from support.release.compatibility import breaking_changes
from support.release.programs import describe_schema


def changes(old, new):
    return "\n".join(breaking_changes(library.describe(old), library.describe(new)))


def released(query, limit=10, *, region=None): ...


@pytest.mark.parametrize(
    "function",
    [
        lambda query, limit=10, *, site=None, region=None: None,
        lambda query, limit=10, region=None: None,
        lambda query="", limit=10, *, region=None: None,
    ],
    ids=["new option", "keyword may be positional", "argument became optional"],
)
def test_a_wider_signature_passes(function):
    assert changes(released, function) == ""


@pytest.mark.parametrize(
    ("function", "reported"),
    [
        (lambda query, limit=10: None, "region was removed"),
        (lambda text, limit=10, *, region=None: None, "query was removed"),
        (lambda query, limit=5, *, region=None: None, "'10' became '5'"),
        (lambda query, site=None, limit=10, *, region=None: None, "position: 1 became 2"),
        (lambda query, *, limit=10, region=None: None, "position was removed"),
        (lambda query, limit=10, *, key, region=None: None, "required: 'key' was added"),
    ],
)
def test_a_narrower_signature_fails(function, reported):
    assert reported in changes(released, function)


def test_a_status_may_be_added_but_not_removed():
    assert changes(Literal["ok"], Literal["ok", "gone"]) == ""
    assert "'gone' was removed" in changes(Literal["ok", "gone"], Literal["ok"])


def test_a_method_may_be_added_but_not_removed(monkeypatch):
    before = library.describe(agentwebsearch.Client)
    monkeypatch.setattr(agentwebsearch.Client, "crawl", released, raising=False)
    assert breaking_changes(before, library.describe(agentwebsearch.Client)) == []
    monkeypatch.delattr(agentwebsearch.Client, "close")
    assert breaking_changes(before, library.describe(agentwebsearch.Client)) == ["members > close was removed"]


def test_a_removed_export_fails(monkeypatch):
    names = {"agentwebsearch.errors": ["UsageError"]}
    before = library.describe_modules(names)
    monkeypatch.delattr("agentwebsearch.errors.UsageError")
    assert breaking_changes(before, library.describe_modules(names)) == [
        "agentwebsearch.errors > UsageError was removed"
    ]


@pytest.mark.parametrize(
    ("limit", "required", "passes"),
    [
        ({"type": "integer", "maximum": 50, "description": "Reworded."}, [], True),
        ({"type": ["integer", "null"]}, [], True),
        ({"type": "integer", "maximum": 10}, [], False),
        ({"type": "integer", "minimum": 5}, [], False),
        ({"type": "string", "maximum": 20}, [], False),
        ({"type": "integer", "maximum": 20}, ["limit"], False),
    ],
)
def test_a_tool_argument_may_only_accept_more(limit, required, passes):
    old = describe_schema({"properties": {"limit": {"type": "integer", "maximum": 20, "description": "How many."}}})
    new = describe_schema({"properties": {"limit": limit, "site": {"type": "string"}}, "required": required})
    assert (breaking_changes(old, new) == []) is passes
