"""Sentences from the translation catalogs of web frameworks.

The saved pages are nearly all English or German. Without harmless sentences in the other languages, the classifier
would take their words for "page" and "please" as signs of a wall.
"""

import gettext
import re
from pathlib import Path
from typing import NamedTuple

from agentwebsearch.extracting.walls.phrases import words_of
from training.notice_examples import Words

PACKAGES = ("django==5.2.20", "django-allauth==65.23.4", "django-oscar==4.2.1", "wagtail==8.1.1")

_PLACEHOLDER = re.compile(r"%\(\w+\)\w|%\w|\{\w*\}|<[^<>]*>")
# The few messages that are walls, by their English words.
_WALLS = {
    "page not found": "missing",
    "requested page could not be found": "missing",
    "page you are looking for can": "missing",
    "requested product no longer exists": "missing",
    "you do not have permission to access this area": "refusal",
    "you are not permitted to access this page": "refusal",
    "you are sending too many requests": "rate_limit",
    "you need a password to access": "login",
    "only logged-in users will be able to view": "login",
    "a server error occurred": "outage",
    "server error (500)": "outage",
}


class Translation(NamedTuple):
    english: Words
    words: Words
    kind: str | None
    """None unless it is a known wall."""


def translations(folder: Path) -> list[Translation]:
    found = {}
    for path in sorted(folder.rglob("*.mo")):
        with path.open("rb") as file:
            # The standard library has no public way to list a catalog.
            catalog = vars(gettext.GNUTranslations(file))["_catalog"]
        for english, text in catalog.items():
            if isinstance(english, str) and 2 < len(english.split()) < 30:
                kind = next((kind for words, kind in _WALLS.items() if words in english.lower()), None)
                words = _words(text)
                found[words] = Translation(_words(english), words, kind)
    return [translation for translation in found.values() if translation.words]


def _words(message: str) -> Words:
    return tuple(words_of(_PLACEHOLDER.sub(" ", message)))
