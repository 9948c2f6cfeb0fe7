"""Synthetic result pages in each engine's format. None of this is a capture.

Each dialect reads a request as strictly as the engine is known to, and writes results, empty pages and challenges.
"""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

from support import vendors
from support.web import Reply, json_reply

XML = "application/xml; charset=utf-8"


@dataclass(frozen=True)
class Row:
    url: str
    title: str
    snippet: str = ""


@dataclass(frozen=True)
class Dialect:
    path: str
    page_size: int
    read: Callable
    """From the request's fields to its words and the index of its first row."""
    write: Callable
    """From the rows, the words and the index of the next page's first row (None at the end) to a reply."""
    challenge: Reply
    fields: Callable = lambda visit: visit.query | visit.form
    """From the visit to the request's fields."""


def document(body, title="Search"):
    return f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head><body>{body}</body></html>'


def fill(template, rows, link=lambda url: url):
    return "".join(
        template.format(url=escape(link(row.url)), title=escape(row.title), snippet=escape(row.snippet)) for row in rows
    )


def duckduckgo_request(fields):
    assert "s" not in fields or fields["vqd"] == f"token-{len(fields['q'])}", "a further page needs the form's token"
    return fields["q"], int(fields.get("s", 0))


def duckduckgo_link(url):
    return f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&rut=1"


def duckduckgo_form(words, following):
    fields = {"q": words, "s": following, "vqd": f"token-{len(words)}", "kl": "wt-wt"}
    inputs = "".join(f'<input type="hidden" name="{name}" value="{escape(str(v))}">' for name, v in fields.items())
    return f'<form class="next_form" method="post"><input type="submit" value="Next">{inputs}</form>' * bool(following)


def duckduckgo(rows, words, following):
    row = """<div class="result web-result"><h2><a class="result__a" href="{url}">{title}</a></h2>
        <a class="result__snippet" href="{url}">{snippet}</a></div>"""
    results = fill(row, rows, duckduckgo_link) or '<div class="web-result"><p class="no-results">No results.</p></div>'
    return document(f'<div id="links">{results}<div class="nav-link">{duckduckgo_form(words, following)}</div></div>')


def duckduckgo_lite(rows, words, following):
    row = """<tr><td><a class="result-link" href="{url}">{title}</a></td></tr>
        <tr><td class="result-snippet">{snippet}</td></tr>"""
    results = fill(row, rows, duckduckgo_link) or '<tr><td><span class="no-results">No results.</span></td></tr>'
    return document(f"<table>{results}</table>{duckduckgo_form(words, following)}")


def yahoo(rows, words, following):
    row = """<li><div class="algo algo-sr"><div class="compTitle"><a href="{url}"><h3>{title}</h3></a></div>
        <div class="compText"><p>{snippet}</p></div></div></li>"""
    results = fill(row, rows, lambda url: f"https://r.search.yahoo.com/_ylt=A/RV=2/RU={quote(url, safe='')}/RK=2/RS=x")
    onward = f'<a class="next" href="/search?p=x&amp;b={following + 1}&amp;pz=7">Next</a>' if following else ""
    return document(f'<div id="web"><ol>{results}</ol></div><div class="compPagination">{onward}</div>')


def bing_link(url):
    return f"https://www.bing.com/ck/a?!&&p=1&u=a1{base64.urlsafe_b64encode(url.encode()).decode().rstrip('=')}&ntb=1"


def bing(rows, words, following):
    row = '<li class="b_algo"><h2><a href="{url}">{title}</a></h2><div class="b_caption"><p>{snippet}</p></div></li>'
    results = fill(row, rows, bing_link) or '<li class="b_no">There are no results.</li>'
    return document(f'<ol id="b_results">{results}</ol>')


def brave(rows, words, following):
    row = """<div class="snippet" data-type="web"><a href="{url}"><div class="title">{title}</div></a>
        <div class="content">{snippet}</div></div>"""
    onward = f'<a href="/search?q=x&amp;offset={following // 20}">Next</a>' if following else ""
    return document(f'<main id="results">{fill(row, rows)}</main>{onward}')


def mojeek(rows, words, following):
    row = '<li><h2><a href="{url}">{title}</a></h2><p class="s">{snippet}</p></li>'
    onward = f'<a href="/search?q=x&amp;s={following + 1}">Next</a>' if following else ""
    return document(f'<ul class="results-standard">{fill(row, rows)}</ul><div class="pagination">{onward}</div>')


def baidu(rows, words, following):
    row = """<div class="result c-container" mu="{url}"><h3><a href="http://www.baidu.com/link?url=x">{title}</a></h3>
        <span class="summary-text_1">{snippet}</span></div>"""
    results = fill(row, rows) or '<div class="nors">抱歉，未找到相关结果。</div>'
    onward = f'<a href="/s?wd=x&amp;pn={following}">下一页</a>' if following else ""
    return document(f'<div id="content_left">{results}</div><div id="page">{onward}</div>')


def so360(rows, words, following):
    row = """<li class="res-list"><h3 class="res-title"><a href="https://www.so.com/link?m=x" data-mdurl="{url}">
        {title}</a></h3><p class="res-desc">{snippet}</p></li>"""
    onward = f'<a id="snext" href="/s?q=x&amp;pn={following // 10 + 1}">下一页</a>' if following else ""
    return document(f'<ul class="result">{fill(row, rows)}</ul>{onward}')


def searxng(rows, words, following):
    return json_reply({"results": [{"url": row.url, "title": row.title, "content": row.snippet} for row in rows]})


def mwmbl(rows, words, following):
    found = [{"url": row.url, "title": [{"value": row.title}], "extract": [{"value": row.snippet}]} for row in rows]
    return json_reply(found)


def wikipedia(rows, words, following):
    found = [{"title": row.title, "snippet": escape(row.snippet)} for row in rows]
    return json_reply({"query": {"search": found}} | ({"continue": {"sroffset": following}} if following else {}))


def bing_news(rows, words, following):
    row = "<item><title>{title}</title><link>{url}</link><description>{snippet}</description></item>"
    items = fill(row, rows, lambda url: f"http://www.bing.com/news/apiclick.aspx?ref=x&url={quote(url, safe='')}")
    return Reply(f'<?xml version="1.0"?><rss version="2.0"><channel>{items}</channel></rss>', content_type=XML)


def hackernews(rows, words, following):
    found = [{"url": row.url, "title": row.title, "objectID": "1"} for row in rows]
    return json_reply({"hits": found, "nbPages": 99 if following else 0})


def stackexchange(rows, words, following):
    found = [{"link": row.url, "title": escape(row.title), "body": escape(row.snippet)} for row in rows]
    return json_reply({"items": found, "has_more": bool(following), "quota_remaining": 299})


def arxiv(rows, words, following):
    row = '<entry><title>{title}</title><summary>{snippet}</summary><link rel="alternate" href="{url}"/></entry>'
    total = f"<opensearch:totalResults>{999 if following else 0}</opensearch:totalResults>"
    namespaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/"'
    feed = f'<?xml version="1.0"?><feed {namespaces}>{total}{fill(row, rows)}</feed>'
    return Reply(feed, content_type=XML)


def github(rows, words, following):
    found = [{"html_url": row.url, "full_name": row.title, "description": row.snippet} for row in rows]
    return json_reply({"total_count": 999 if following else len(rows), "items": found})


def by_row(words, field, first):
    """Reads a request that names its first row, counted from `first`."""
    return lambda fields: (fields[words], int(fields.get(field, first)) - first)


def by_page(words, field, first, size):
    return lambda fields: (fields[words], (int(fields.get(field, first)) - first) * size)


def single(words):
    return lambda fields: (fields[words], 0)


def vendor(path, page_size, words, write):
    """A free tier. With a key it is in `support.accounts.vendors`."""

    def fields(visit):
        assert not {"authorization", "x-api-key"} & {name.lower() for name in visit.headers}, "a key was sent"
        return {"q": words(visit)}

    return Dialect(path, page_size, single("q"), lambda rows, *_: write(rows), vendors.refusal(429), fields)


ANOMALY = Reply(document('<form id="challenge-form" action="//duckduckgo.com/anomaly.js">Pick the ducks.</form>'), 202)
TOO_MANY = Reply("Too many requests", 429, content_type="text/plain")
THROTTLED = Reply(json.dumps({"error_id": 502, "error_message": "too many requests"}), 400, {}, "application/json")
BING_CHECK = Reply(document('<div class="captcha">One last step<div id="turnstile-widget"></div></div>'))
BRAVE_CHECK = Reply(document('<script>start({page:"/captcha",challengeSet:{}})</script>'), 429)
MOJEEK_CHECK = Reply(document('<div class="captcha-wrap">Verification required</div>', "Captcha"))
CONSENT = Reply(document('<form class="consent-form" method="post"><button>Accept all</button></form>'))

DIALECTS = {
    "duckduckgo": Dialect("/html/", 10, duckduckgo_request, duckduckgo, ANOMALY),
    "duckduckgo_lite": Dialect("/lite/", 10, duckduckgo_request, duckduckgo_lite, ANOMALY),
    "yahoo": Dialect("/search", 7, by_row("p", "b", 1), yahoo, CONSENT),
    "bing": Dialect("/search", 10, single("q"), bing, BING_CHECK),
    "brave": Dialect("/search", 20, by_page("q", "offset", 0, 20), brave, BRAVE_CHECK),
    "mojeek": Dialect("/search", 10, by_row("q", "s", 1), mojeek, MOJEEK_CHECK),
    "baidu": Dialect("/s", 10, by_row("wd", "pn", 0), baidu, Reply(document("", "百度安全验证"))),
    "so360": Dialect("/s", 10, by_page("q", "pn", 1, 10), so360, Reply(document("", "访问异常页面"))),
    "keenable": vendor("/v1/search/public", 50, vendors.keenable_words, vendors.keenable),
    "parallel": vendor("/mcp", 10, vendors.parallel_words, vendors.parallel),
    "exa": vendor("/mcp", 30, vendors.exa_words, vendors.exa),
    "searxng": Dialect("/search", 10, by_page("q", "pageno", 1, 10), searxng, TOO_MANY),
    "mwmbl": Dialect("/api/v1/search/", 100, single("s"), mwmbl, TOO_MANY),
    "wikipedia": Dialect("/w/api.php", 20, by_row("srsearch", "sroffset", 0), wikipedia, TOO_MANY),
    "bing_news": Dialect("/news/search", 12, by_row("q", "first", 1), bing_news, BING_CHECK),
    "hackernews": Dialect("/api/v1/search", 30, by_page("query", "page", 0, 30), hackernews, TOO_MANY),
    "stackexchange": Dialect("/2.3/search/advanced", 30, by_page("q", "page", 1, 30), stackexchange, THROTTLED),
    "arxiv": Dialect("/api/query", 30, by_row("search_query", "start", 0), arxiv, TOO_MANY),
    "github": Dialect("/search/repositories", 30, by_page("q", "page", 1, 30), github, TOO_MANY),
}
