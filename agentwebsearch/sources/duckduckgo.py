"""DuckDuckGo's two pages for browsers without scripts."""

import dataclasses
import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from agentwebsearch.plugins import Cursor, Failure, Hit, Request, Response, ScrapedEngine, SearchQuery
from agentwebsearch.searching.markup import attribute, text_of

# Its regions are a country and a language; the first of a country is that country's default.
_REGIONS = """
    us-en cn-zh de-de es-es fr-fr it-it nl-nl br-pt se-sv ru-ru jp-jp kr-kr ar-es at-de au-en be-nl be-fr bg-bg ca-en
    ca-fr ch-de ch-fr cl-es co-es cz-cs dk-da ee-et fi-fi gr-el hk-tzh hr-hr hu-hu id-en ie-en il-en in-en lt-lt lv-lv
    mx-es my-en no-no nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro sg-en sk-sk th-en tr-tr tw-tzh ua-uk uk-en us-es vn-en
    za-en sl-sl xa-ar
""".split()  # noqa: SIM905
_COUNTRIES = {"gb": "uk", "si": "sl", "sa": "xa"}
_LANGUAGES = {"jp": "ja", "kr": "ko", "tzh": "zh"}
_SAFE_SEARCH = {"strict": "1", "moderate": "-1", "off": "-2"}
_BANG = re.compile(r"(?<!\S)(![^\s\"]+|[^\s\"]+!|^\\[^\s\"]+|!)(?!\S)")


class DuckDuckGo(ScrapedEngine):
    origin = "https://html.duckduckgo.com"
    path = "/html/"
    index = "bing"
    filters = frozenset({"freshness", "language", "region", "safe_search"})
    max_query_length = 499
    page_interval = 1.0
    cooldown = 1800.0
    allowance = 5
    challenge = "#challenge-form, form[action*='anomaly.js'], [class*='anomaly-modal']"
    empty = ".no-results"

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        words = query.text_with_sites if len(query.text_with_sites) <= self.max_query_length else query.text
        # A bang would send the query on to another site.
        form = {"q": _BANG.sub(r'"\1"', words), "b": "", "kl": _region(query) or "wt-wt"}
        if query.freshness:
            form["df"] = query.freshness[0]
        if query.safe_search != "moderate":
            form["kp"] = _SAFE_SEARCH[query.safe_search]
        if cursor.token:
            form = {name: form[name] for name in ("df", "kp") if name in form} | cursor.token
        return Request(url=self.origin + self.path, method="POST", form=form, headers={"Referer": f"{self.origin}/"})

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        region = _region(query)
        ignored = ["language"] if query.language and not (region and _language(region) == _wanted(query)) else []
        return [*ignored, "region"] if query.region and not region else ignored

    def refuse_wall(self, response: Response) -> None:
        super().refuse_wall(response)
        if response.status == 202:
            detail = "DuckDuckGo is throttling this address (HTTP 202); wait, or use another engine."
            raise Failure("rate_limited", detail, retry_after=response.retry_after)

    def hits(self, page: LexborNode) -> Iterator[Hit]:
        for row in page.css(".web-result:not(.result--ad)"):
            link = row.css_first("a.result__a")
            yield Hit(
                url=attribute(link, "href"),
                title=text_of(link),
                snippet=text_of(row, ".result__snippet"),
                published=text_of(row, ".result__extras__url > span:not(.result__icon)"),
            )

    def next_page(self, page: LexborNode, query: SearchQuery, cursor: Cursor) -> dict[str, str] | None:
        """The hidden fields of the form that leads furthest on. Its button's words depend on the region."""
        forms = [
            {attribute(field, "name"): field.attributes.get("value") or "" for field in form.css("[type=hidden][name]")}
            for form in page.css("form")
        ]
        reached = int(cursor.token["s"]) if cursor.token else 0
        onward = [form for form in forms if form.get("s", "").isdecimal() and int(form["s"]) > reached]
        # It answers 403 to a second page for mainland China.
        if not onward or _region(query) == "cn-zh":
            return None
        return max(onward, key=lambda form: int(form["s"]))


class DuckDuckGoLite(DuckDuckGo):
    origin = "https://lite.duckduckgo.com"
    path = "/lite/"
    shares_limits_with = "duckduckgo"

    def hits(self, page: LexborNode) -> Iterator[Hit]:
        # One result is spread over several rows of a table, and not every result has them all.
        hits: list[Hit] = []
        for row in page.css("tr"):
            if link := row.css_first("a.result-link"):
                is_advert = "result-sponsored" in attribute(row, "class")
                hits.append(Hit(url="" if is_advert else attribute(link, "href"), title=text_of(link)))
            elif hits:
                snippet = text_of(row, ".result-snippet") or hits[-1].snippet
                published = text_of(row, ".timestamp") or hits[-1].published
                hits[-1] = dataclasses.replace(hits[-1], snippet=snippet, published=published)
        yield from hits


def _region(query: SearchQuery) -> str | None:
    country = _COUNTRIES.get(query.region or "", query.region)
    if not country and query.language and query.language_tag and query.language_tag.script == "hant":
        country = "tw"
    of_country = [region for region in _REGIONS if not country or region.startswith(f"{country}-")]
    of_language = [region for region in of_country if _language(region) == _wanted(query)]
    return next(iter(of_language or (of_country if country else [])), None)


def _wanted(query: SearchQuery) -> str | None:
    return query.language_tag.macrolanguage if query.language and query.language_tag else None


def _language(region: str) -> str:
    code = region.partition("-")[2]
    return _LANGUAGES.get(code, code)
