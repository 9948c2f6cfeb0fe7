"""What to return of a page that was both fetched and rendered."""

import dataclasses
import re

from agentwebsearch.core.text import letters_of
from agentwebsearch.reading.retries import Attempt

_MAX_LINKS = 200
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^\s\[\]]*\)")
_ADVICE_TO_RENDER = "; read it with the headless_browser backend"
# These say more about how the site treats a browser than about the text that it has already sent.
_NO_LOOK_AT_THE_PAGE = ("needs_javascript", "timeout", "unavailable", "blocked", "captcha", "rate_limited")


def better_of(direct: Attempt, rendered: Attempt) -> Attempt:
    """What the browser saw, unless that is no more than the first answer had."""
    seen, first = rendered.document, direct.document
    status = seen.verdict.status
    if status == "refused":
        return rendered
    # An answer without a response of its own names the frame or the specification that failed.
    says_more = first.content.blocks or (first.http_status and direct.response is None)
    if seen.http_status is None or (says_more and status in _NO_LOOK_AT_THE_PAGE):
        note = f"The browser did not help. {seen.verdict.detail}" if seen.backend else seen.verdict.detail
        return _without_advice(direct).with_note(note)
    if status not in ("ok", "partial") or not first.content.blocks or seen.final_url != first.final_url:
        return rendered
    source = direct.response.text if direct.response else ""
    had, has = _letters(first.content.text, source), _letters(seen.content.text, source)
    if has not in had:
        return rendered
    if status == "ok" and has == had:
        return rendered.with_note("The page looked unfinished, but a browser showed no more than this.")
    return _without_advice(direct).with_note("A browser showed no more than this.")


def _letters(text: str, source: str) -> str:
    """Without the links that the first answer had, since the extractor may pick a menu one time and not the other."""
    return letters_of(_LINK.sub(lambda link: "" if link[1] in source else link[1], text, count=_MAX_LINKS))


def _without_advice(attempt: Attempt) -> Attempt:
    """The browser has been tried, so asking for it would only repeat that."""
    verdict = attempt.document.verdict
    evidence, advice, rest = (verdict.detail or "").partition(_ADVICE_TO_RENDER)
    detail = f"{evidence}.{rest.partition('.')[2]}" if advice else verdict.detail
    return attempt.with_verdict(dataclasses.replace(verdict, detail=detail))
