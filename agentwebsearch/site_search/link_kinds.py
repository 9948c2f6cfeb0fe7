"""What a link's label and address tell of its page, whatever the query."""

import re

from agentwebsearch.core.text import fold
from agentwebsearch.extracting.document import Link

_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|js|mjs|json|map|woff2?|ttf|zip|[gx]z|tgz|bz2|zst|tar|7z|rar|exe|msi|dmg|pkg"
    r"|deb|rpm|apk|jar|whl|iso|bin|mp[34]|webm|mov|ogg|wav|epub|asc|sig|sha\d*|rss|atom|inv)(?:\?|$)"
    r"|/(?:_sources|cdn-cgi)/|/llms-(?:full|small|ctx)",
    re.IGNORECASE,
)
# Some sites act on a plain GET.
_ACTION = re.compile(
    r"^/(?:log|sign)[-_]?(?:in|out|off|up)(?:\.\w+)?(?:\?|$)|/(?:(?:log|sign)[-_]?(?:in|out|off)|unsubscribe)(?:\.\w+)?\?"
    r"|[?&](?:action|do|add[-_]to[-_]cart|replytocom|share|oldid|diff|_wpnonce|token)=",
    re.IGNORECASE,
)
_QUALIFIER = r"(?:(?:the|general|main|complete|full|master|global|alphabetical|keyword|permuted|\w{1,30}'s) ){0,4}"
# The whole label must say so: a page on creating an index is no index.
_CONTENTS = re.compile(
    rf"{_QUALIFIER}(?:index|(?:table of )?contents|toc|site ?map|a ?[-–] ?z|all (?:pages|items|classes|docs|topics)"
    r"|(?:keyword|api|command|directive|function|option|concept|class|module|document|page|topic)s? (?:index|list)"
    r"|.*quick[- ]reference|(?:alphabetical |complete )?list(?:ing)? of (?:all )?\w+"
    r"|inhalt(?:sverzeichnis)?|stichwortverzeichnis|sommaire|table des matieres|plan du site|indice|contenidos?"
    r"|mapa del sitio|sumario|содержание|оглавление|предметныи указатель|карта саита|目录|目錄|索引|目次|목차|색인)"
    r"(?: on one page)?"
)
_CONTENTS_PATH = re.compile(r"/(?:(?:gen|book|the|keyword[-_]?)index(?:-all)?|index-all|sitemap|contents|toc)$")
_SECTION = re.compile(
    r"(?:\S+ ){0,3}(?:docs|documentation|reference|manual|guides?|handbook|api|commands|directives|modules|parameters"
    r"|options|settings|configuration|functions|how-?tos?|tutorials?|help|support|faq|glossary|appendi\w+"
    r"|dokumentation|handbuch|referenz|documentacion|документация|文档|ドキュメント|문서)"
)
_HISTORY = re.compile(r"change-?(?:log|s\b)|release|whats-?new|what's new|\bnews\b|history|relnotes")
_COPY = re.compile(r"/(?:print|all)$|/_modules/|[-_]source$|^(?>.*?/src/).*\.rs$")
_LANGUAGES = "ar|cs|da|de|el|en|es|fa|fi|fr|he|hu|it|ja|ko|nl|pl|pt|ro|ru|sv|th|tr|uk|vi|zh"
_EDITION = re.compile(
    rf"(?:(?<=/)|(?<=\.)|(?<=lang=)|(?<=hl=))({_LANGUAGES})(?:[-_][a-z]{{2,4}})?(?=[/.&]|$)"
    r"|(?<=/)(v?\d{1,2}(?:\.[\dx]{1,3}){0,2}|dev|devel|next|nightly)(?=/)"
)

CONTENTS = 1.0
SECTION = 0.5


def is_readable(path: str) -> bool:
    """False for a picture, an archive and the like, and for a link that does something."""
    return not (_NOT_A_PAGE.search(path) or _ACTION.search(path))


def hub_value(link: Link, path: str) -> float:
    """How likely the page is to list others: `CONTENTS`, `SECTION` or 0."""
    label = fold(link.label[:80]).strip(" .:»→")
    is_declared = not {"index", "contents", "frame"}.isdisjoint(link.relation.split())
    if is_declared or _CONTENTS.fullmatch(label) or _CONTENTS_PATH.search(path):
        return CONTENTS
    return SECTION if _SECTION.fullmatch(label) else 0.0


def is_history(words: str) -> bool:
    """Release notes mention everything, and explain little."""
    return bool(_HISTORY.search(words.lower()))


def is_copy(path: str) -> bool:
    """Whether it is the whole manual on one page, or the source code of what it describes."""
    return bool(_COPY.search(path))


def editions_in(path: str) -> set[str]:
    """The languages and versions that a path names.

    >>> sorted(editions_in("/pt-br/3.11/library"))
    ['3.11', 'pt']
    """
    return {language or version for language, version in _EDITION.findall(path.lower())}
