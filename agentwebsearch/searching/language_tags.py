"""Language tags: as people type them, as a query's script shows them, and as a header names them."""

import re
from dataclasses import dataclass

from agentwebsearch.core.languages import language_by_script, language_code, share_outside

_TAG = re.compile(r"([a-z]{2,3})(?:[-_](?:([a-z]{4})|\d{3}))?(?:[-_]([a-z]{2}))?")
_CHINESE_SCRIPTS = {"cn": "hans", "sg": "hans", "tw": "hant", "hk": "hant", "mo": "hant"}


@dataclass(frozen=True)
class LanguageTag:
    """All in lower case. `script` is `hans` or `hant` for Chinese, and None for any other language."""

    language: str
    script: str | None = None
    region: str | None = None

    def __str__(self) -> str:
        """As browsers write it, which for Chinese is by a region that uses the script.

        >>> str(LanguageTag("de", region="ch")), str(LanguageTag("zh", "hant", "us"))
        ('de-CH', 'zh-TW')
        """
        region = self.region
        if self.script and _CHINESE_SCRIPTS.get(region or "") != self.script:
            region = "tw" if self.script == "hant" else "cn"
        return f"{self.language}-{region.upper()}" if region else self.language

    @property
    def accept_language(self) -> str:
        return self.language if str(self) == self.language else f"{self},{self.language};q=0.9"

    @property
    def with_variant(self) -> str:
        """For engines that know Chinese and Portuguese only by their variants, and Norwegian as Bokmål."""
        if self.language == "pt":
            return "pt-pt" if self.region == "pt" else "pt-br"
        return f"zh-{self.script}" if self.script else {"no": "nb", "nn": "nb"}.get(self.language, self.language)

    @property
    def macrolanguage(self) -> str:
        """For engines that have one code for both kinds of Norwegian."""
        return "no" if self.language in ("nb", "nn") else self.language


def parse_tag(typed: str) -> LanguageTag | None:
    """
    >>> parse_tag("zh_TW"), parse_tag("English")
    (LanguageTag(language='zh', script='hant', region='tw'), None)
    """
    if not (match := _TAG.fullmatch(typed.lower())):
        return None
    language, script, region = language_code(match[1]) or match[1], match[2], match[3]
    if script not in ("hans", "hant"):
        script = _CHINESE_SCRIPTS.get(region or "")
    return LanguageTag(language, script if language == "zh" else None, region)


def tag_for(text: str, language: str | None, script: str | None, region: str | None) -> LanguageTag | None:
    """What the caller said, completed from the text. Only Chinese, Japanese and Korean are told by their script."""
    language = language or _language_of(text, region)
    if language != "zh":
        return LanguageTag(language, region=region) if language else None
    of_text = "hant" if share_outside("gb2312", text) > share_outside("big5", text) else "hans"
    return LanguageTag("zh", script or _CHINESE_SCRIPTS.get(region or "", of_text), region)


def _language_of(text: str, region: str | None) -> str | None:
    language = language_by_script(text)
    if language == "zh" and region == "jp":
        return "ja"
    return language if language in ("ja", "ko", "zh") else None
