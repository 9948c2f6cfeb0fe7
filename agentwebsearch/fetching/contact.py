"""Recognises a refusal by a site that wants a contact address in the User-Agent."""

import re
from http import HTTPStatus

from agentwebsearch.core.urls import host_of
from agentwebsearch.exchange import Response

ADVICE = (
    "This site wants a contact in the User-Agent: the user can set AGENTWEBSEARCH_CONTACT to an e-mail address or a "
    "URL, or store one with `agentwebsearch setup`."
)
_ADVICE_FOR_OWN_USER_AGENT = (
    "This site wants a contact in the User-Agent: the user can add an e-mail address or a URL to "
    "AGENTWEBSEARCH_USER_AGENT, or unset that and set AGENTWEBSEARCH_CONTACT."
)

_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)
_MAX_BYTES = 64 * 1024
# Wikimedia's sites, whose policy asks for one although not all of their refusals say so.
_KNOWN_HOSTS = re.compile(
    r"(?:^|\.)(?:wiki(?:pedia|media|data|books|news|quote|source|versity|voyage|functions)|wiktionary|mediawiki)\.org$"
)
# Many a block page shows the visitor's User-Agent and says to contact the owner, so those words alone are too few.
_DEMAND = re.compile(
    r"\b(?:set|send|provide|include|add|declare|specify|supply|identify)\b[^.<>]{0,80}\buser[- ]agent"
    r"|\buser[-_ ]agent(?:[_ ]policy|[^.<>:]{0,60}\b(?:with|includ\w{1,3}|contain\w{0,3})\b[^.<>]{0,40}"
    r"(?:contact|e-?mail))"
    r"|\b(?:contact|e-?mail)\b[^.<>:]{0,40}\b(?:in|to) (?:\w{1,5} )?user[- ]agent",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\S@\S|https?://\S|User:\S")


def is_contact(text: str) -> bool:
    """Whether it holds what sites count as one: an e-mail address, a URL or a wiki's user name."""
    return bool(_ADDRESS.search(text))


def contact_advice(response: Response, user_agent: str, *, is_users_own: bool = False) -> str | None:
    """What to do about it, if the response is such a refusal of that User-Agent."""
    if response.status not in _REFUSALS or is_contact(user_agent):
        return None
    is_known = response.status != HTTPStatus.BAD_REQUEST and _KNOWN_HOSTS.search(host_of(response.url))
    if not (is_known or _DEMAND.search(response.body[:_MAX_BYTES].decode("latin-1"))):
        return None
    return _ADVICE_FOR_OWN_USER_AGENT if is_users_own else ADVICE
