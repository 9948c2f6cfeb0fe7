"""When a page was published and last changed. Deadlines, events and updates are other dates."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from agentwebsearch.core.dates import dates_in, iso_date
from agentwebsearch.core.text import fold
from agentwebsearch.extracting.html.blocks import TextBlock
from agentwebsearch.extracting.html.credits import Credits, names_of
from agentwebsearch.extracting.html.page import ParsedPage
from agentwebsearch.extracting.html.structured import text_of

_SCHOLARLY_META = (
    *("citation_publication_date", "citation_date", "citation_online_date", "dc.date.issued", "dcterms.issued"),
    *("prism.publicationdate", "citation_year"),
)
_META = (
    *("article:published_time", "og:article:published_time", *_SCHOLARLY_META, "og:published_time", "parsely-pub-date"),
    *("sailthru.date", "dcterms.created", "dc.date.created", "dc.date", "dcterms.date", "dc:date"),
)
_OTHER_META = re.compile(
    r"pub(?:lish(?:ed)?|lication)?[-_.]?(?:date|time|at)$|^(?:article[.:])?(?:date|created|published)$"
)
_MODIFIED_META = (
    *("article:modified_time", "og:updated_time", "datemodified", "dcterms.modified", "dc.date.modified"),
    *("last-modified", "revised"),
)
_PUBLISHED = re.compile(
    fold(
        "publi|posted|submitted|written|created|started|start date|asked|"
        "veröffentlicht|erschienen|erstellt|verfasst|pubblic"
        "|gepubliceerd|geplaatst|opublikowan|yayın|опубликован|опублікован|发布|發布|發佈|发表|公開|投稿|掲載|입력|등록|작성|نشر"
    )
)
_OTHER_DATE = re.compile(
    fold(
        r"updat|modif|edited|review|revis|aktuali[sz]|geändert|stand\b|actualiz|atualiz|à jour|aggiorn|bijgewerkt"
        r"|обновл|更新|수정|deadline|expir|\bends?\b|until|\bdue\b|valid|closes?\b|\bstarts\b|\bbegins\b|\bwhen\b|event|effective"
        r"|joined|since|\bborn\b|deliver|retrieved|accessed|frist|\bbis\b|gültig|jusqu|limite|hasta|scadenza|\bдо\b"
        r"|截止|締切|期限|開催|마감"
    )
)
_LABEL = re.compile(r"(?:date|datum|fecha|data|дата|日期|时间|日付|on|am|le|el)\W*")
_RANGE = re.compile(r"\s*(?:[-–—]|to|bis)\s*(?:[a-z]+\.? )?\d{1,2}(?:[,./]| (?!min))")
_BY = re.compile(r"(?:by|von|par|por|door|di)\b")
_DATE_NAME = re.compile(r"publish|posted|byline|dateline|meta|(?:post|entry|article)[-_]*(?:date|time|info)", re.I)
_OTHER_NAME = re.compile(r"event|deadline|expir|countdown|(?<![a-z])(?:updated?|modified)|comment-(?:meta|date)", re.I)
_DAY_FIRST = frozenset({"de", "fr", "es", "it", "pt", "nl", "vi", "id", "el", "tr", "en-gb", "en-au", "en-in", "en-ie"})
_MAX_WORDS_BEFORE = 3
_MAX_LABEL = 30


def published_of(credits: Credits) -> str | None:
    # Broken templates print the start of Unix time.
    return next((date for date in _candidates(credits) if date and date not in ("1970-01-01", "1969-12-31")), None)


def modified_of(credits: Credits) -> str | None:
    declared = (text_of(work.get("dateModified")) for work in credits.works)
    return next(filter(None, map(_declared, (*declared, *map(credits.page.meta.get, _MODIFIED_META)))), None)


def _candidates(credits: Credits) -> Iterator[str | None]:
    page, meta = credits.page, credits.page.meta
    yield from (post.date for post in page.posts[:1])
    keys = ("datePublished", "dateCreated", "uploadDate", "datePosted")
    yield from (_declared(text_of(work.get(key))) for work in credits.works for key in keys if key in work)
    yield from (_declared(meta[name]) for name in _META if name in meta)
    yield from (_declared(text_of(work.get(key))) for work in credits.marked_works for key in keys if key in work)
    # As `itemprop`, this name may be a review's.
    others = (name for name in meta if _OTHER_META.search(name) or (name == "datepublished" and not page.microdata))
    yield from (_declared(meta[name]) for name in others)
    day_first = _writes_day_first(page)
    for at in credits.opening:
        yield _dateline(
            page.blocks[at], page.blocks[at - 1].text if at and at - 1 != credits.heading_at else "", day_first
        )
    for block in map(page.blocks.__getitem__, credits.closing):
        if _PUBLISHED.search(fold(block.text[:_MAX_LABEL])):
            yield _dateline(block, "", day_first)
    if in_path := re.search(r"/(20\d\d[-/]\d\d[-/]\d\d)\b", page.url or ""):
        yield iso_date(in_path[1])
    # Journals often give only the year or the month.
    for name in (*_SCHOLARLY_META, "dc.date"):
        if partial := re.fullmatch(r"([12][0-9]{3})(?:[-/](0?[1-9]|1[0-2]))?", meta.get(name, "")):
            yield f"{partial[1]}-{partial[2]:0>2}" if partial[2] else partial[1]


def _declared(text: str | None) -> str | None:
    if text and re.fullmatch(r"1[0-9]{9}(?:[0-9]{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC).date().isoformat()
    return iso_date(text)


def _writes_day_first(page: ParsedPage) -> bool:
    language = ((page.tree.root.attrs.get("lang") if page.tree.root else None) or "").lower()
    return language in _DAY_FIRST or language.partition("-")[0] in _DAY_FIRST


def _dateline(block: TextBlock, line_before: str, day_first: bool) -> str | None:
    """The date in a line that gives the date of publication, or a date and hardly anything else."""
    text = fold(block.text)
    dates = dates_in(text, day_first=day_first)
    if "time" in block.inline_names and block.box.end - block.box.first < 5:
        dates = _marked_dates(block, text) or dates
    if not dates:
        return None
    names = names_of(block)
    label = fold(line_before) if len(line_before) <= _MAX_LABEL and not re.search(r"\d", line_before) else ""
    position = 0
    for date, start, end in dates:
        before, position = text[position:start], end
        last_words = re.split(r"[|·•]", before)[-1]
        if _OTHER_DATE.search(last_words if last_words.strip() else label):
            continue
        is_sentence = text.endswith((".", "。", "!")) and len(text[end:].split()) + len(last_words.split()) > 2
        if _PUBLISHED.search(last_words[-2 * _MAX_LABEL :]) and not (
            is_sentence and _is_statement(last_words, text[end:])
        ):
            return date
        if _BY.match(text) and not is_sentence:
            return date
        if is_sentence or _RANGE.match(text, end):
            return None
        if _OTHER_NAME.search(names) and not re.search("publish|dateline", names):
            continue
        if _LABEL.fullmatch(last_words.strip()) or _DATE_NAME.search(names):
            return date
        # A name, a category or a weekday may come first, but an unknown label announces another date.
        is_labelled = last_words.rstrip().endswith((":", "："))
        words_after = re.split(r"[|·•]", text[end:])[0].split()
        if not is_labelled and len(last_words.split()) <= _MAX_WORDS_BEFORE and len(words_after) <= 8:
            return date
    return None


def _is_statement(before: str, after: str) -> bool:
    """Whether a sentence says when something else was published, as in "The rules were published on …"."""
    return len(after.split()) > 6 or (len(before.split()) > 3 and " by " not in before and not _PUBLISHED.match(before))


def _marked_dates(block: TextBlock, text: str) -> list[tuple[str, int, int]]:
    """The dates of the block's `time` elements, each with where its words stand in the folded text."""
    found = []
    for time in block.node.css("time[datetime]")[:4]:
        words = fold(" ".join(time.text().split()))
        date, start = iso_date(time.attrs.get("datetime")), text.find(words)
        names = f"{time.attrs.get('class')} {time.attrs.get('itemprop')}".lower()
        if date and words and start >= 0 and ("publish" in names or not _OTHER_NAME.search(names)):
            # The element may hold its own label, as in "Updated 3 May".
            start += len(other[0]) if (other := re.match(rf".{{0,10}}?(?:{_OTHER_DATE.pattern})", words)) else 0
            found.append((date, start, text.find(words) + len(words)))
    return found
