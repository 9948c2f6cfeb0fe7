"""What the reader makes of a piece of markup, with no choice of content in the way."""

import agentwebsearch


def written(body, **options):
    page = f"<!doctype html><meta charset=utf-8><title>Notes</title><body>{body}"
    return agentwebsearch.extract(page, url="https://example.org/a/b", extractor="full", **options).content
