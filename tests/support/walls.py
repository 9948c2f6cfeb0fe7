"""Synthetic walls and look-alikes, and the judgement of them."""

from agentwebsearch.exchange import Response
from agentwebsearch.extracting.html import parse
from agentwebsearch.extracting.walls import judge

URL = "https://harbour.example/news/spring-tides"
NAVIGATION = "<nav>" + " ".join(f'<a href="/{n}">Section {n}</a>' for n in range(12)) + "</nav>"
FOOTER = '<footer><p>© Harbour Desk. All rights reserved.</p><a href="/terms">Terms</a></footer>'
BUNDLE = '<script src="/assets/app.js"></script>'
LOGIN_FORM = (
    '<form method="post"><label>Email <input name="user"></label>'
    '<label>Password <input type="password" name="pass"></label><button>Go</button></form>'
)


def page(body, title="Harbour Desk", head=""):
    return f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title>{head}</head><body>{body}'


def framed(main, title="Harbour Desk", head=""):
    return page(f"{NAVIGATION}<main>{main}</main>{FOOTER}", title, head)


def prose(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def verdict(html, url=URL, **response):
    return judge(Response(url=url, body=html.encode(), **response), parse(html, url))


def status(html, url=URL, **response):
    return verdict(html, url, **response).status
