"""Taking apart what agy's model wrote: the answer, and the sources that it lists or links."""

import re
from collections.abc import Iterator, Mapping

from agentwebsearch.core.text import visible
from agentwebsearch.core.urls import absolute, host_of
from agentwebsearch.plugins import Hit
from agentwebsearch.sources.google import redirects

_MAX_CHARS = 200_000
_MAX_SOURCES = 100
_LABEL = r"^[ \t#>*_]*+{}[ \t*_]*+(?:[:：][*_]*+|$)"
_ANSWER_LABEL = re.compile(_LABEL.format("answer"), re.IGNORECASE | re.MULTILINE)
# In capitals it may also follow the answer on its line. A lone "source:" in lower case is a line of code.
_SOURCES_LABEL = re.compile(
    _LABEL.format("(?:(?i:sources)|Source|SOURCE)") + r"|[*_]{0,9}+\bSOURCES[*_]*+:[*_]*+", re.MULTILINE
)
# Brackets count only in pairs, as in Wikipedia's addresses.
_URL_CHARACTER = r"[^\s<>\"`|()\[\]\u3000-\u303f\uff01-\uff20]"
_URL = re.compile(rf"https?://(?:(?!,https?:){_URL_CHARACTER}|\({_URL_CHARACTER}{{0,200}}\))++", re.IGNORECASE)
_MARKDOWN_LINK = re.compile(rf"\[(?P<label>[^\[\]\n]{{0,300}})\]\((?P<url>{_URL.pattern})\)", re.IGNORECASE)
_BARE_ADDRESS = re.compile(rf"(?<![\w@./-])(?P<host>[\w-]++(?:\.[\w-]++)++)(?P<path>/(?:(?![,;]){_URL_CHARACTER})++)?")
_PUNCTUATION = ".,;:!?*'"


class WrittenAnswer:
    """`targets` are where Google's redirect links lead. Titles are never taken: the model may have made them up."""

    def __init__(self, text: str) -> None:
        text = visible(text[:_MAX_CHARS].replace("\r\n", "\n"))
        self._answer, self._listed = text, ""
        if labels := list(_SOURCES_LABEL.finditer(text)):
            self._answer, self._listed = text[: labels[-1].start()], text[labels[-1].end() :]
        if label := _ANSWER_LABEL.search(self._answer):
            self._answer = self._answer[label.end() :]

    @property
    def urls(self) -> list[str]:
        return _urls(f"{self._listed}\n{self._answer}")

    def answer(self, targets: Mapping[str, str]) -> str:
        """The answer, with each opaque link replaced by its target or left out."""

        def without_opaque_target(link: re.Match[str]) -> str:
            return link["label"] if redirects.is_redirect(link["url"]) and link["url"] not in targets else link[0]

        def resolved(found: re.Match[str]) -> str:
            url = found[0].rstrip(_PUNCTUATION)
            return targets.get(url, "") + found[0][len(url) :] if redirects.is_redirect(url) else found[0]

        return _URL.sub(resolved, _MARKDOWN_LINK.sub(without_opaque_target, self._answer)).strip()

    def hits(self, targets: Mapping[str, str]) -> list[Hit]:
        """The listed sources, then what the answer links. A site is left out where a page of it is known."""
        inline = [link[0] for link in _MARKDOWN_LINK.finditer(self._answer)]
        if not self._listed.strip():
            inline += _urls(self._answer)
        found = [hit for line in [*self._listed.split("\n"), *inline] for hit in _hits_in(line, targets)]
        with_pages = {_site(hit) for hit in found if not hit.domain_only}
        kept = {hit.url: hit for hit in found if not (hit.domain_only and _site(hit) in with_pages)}
        return list(kept.values())[:_MAX_SOURCES]


def _urls(text: str) -> list[str]:
    return [url.rstrip(_PUNCTUATION) for url in _URL.findall(text)]


def _hits_in(line: str, targets: Mapping[str, str]) -> Iterator[Hit]:
    """A line's URLs. Failing those, the addresses that it names without a scheme."""
    addresses = (absolute(targets.get(url, url)) for url in _urls(line))
    if urls := [url for url in addresses if url and not redirects.is_redirect(url)]:
        yield from map(_hit, urls)
        return
    for address in _BARE_ADDRESS.finditer(_URL.sub(" ", line)):
        site = redirects.site_hit(address["host"])
        if site and (url := absolute((address["path"] or "/").rstrip(_PUNCTUATION).replace("//", "/"), site.url)):
            yield _hit(url)


def _hit(url: str) -> Hit:
    """A model that knows only the domain often writes it as a URL."""
    return Hit(url=url, domain_only=not url.split("/", 3)[3])


def _site(hit: Hit) -> str:
    return host_of(hit.url).removeprefix("www.")
