"""Which language a text is in, by its script and its commonest words."""

import re
from collections import Counter
from collections.abc import Mapping

from agentwebsearch.core.text import HAN, HANGUL, KANA

_CODE = re.compile(r"\s*([a-z]{2,3})(?:[-_][-\w]*)?\s*(?:,.*)?")
_ALIASES = {
    "eng": "en",
    "deu": "de",
    "ger": "de",
    "fra": "fr",
    "spa": "es",
    "zho": "zh",
    "iw": "he",
    "jp": "ja",
    "cn": "zh",
}
_UNDETERMINED = ("und", "mul", "zxx", "xx")
_LETTERS = {
    "ja": KANA,
    "ko": HANGUL,
    "zh": HAN,
    "th": "\u0e00-\u0e7f",
    "el": "\u0370-\u03ff",
    "he": "\u05d0-\u05ea",
    "ru": "\u0400-\u04ff",
    "ar": "\u0621-\u064a",
    "hi": "\u0900-\u097f",
    "vi": "ơưăđ\u1ea0-\u1ef9",
}
# Kana comes first, since Japanese is also written with Chinese characters.
_ANY_LETTER = dict.fromkeys(("ja", "ko", "zh", "ru", "ar", "he", "th", "hi"), 0.0)
_SHARES_OF_A_PAGE = {"ja": 0.1, "ko": 0.3, "zh": 0.3, "th": 0.3, "el": 0.4, "he": 0.4}
_COMMON_WORDS = {
    "en": "the and of that with for this are you from",
    "de": "der und die nicht mit ist von auf sich ein",
    "fr": "les des est une dans pour qui pas sur avec",
    "es": "los las del por una con para como más pero",
    "pt": "não uma com são dos das para mais também em",
    "it": "che della per non sono gli nel anche più di",
    "nl": "het een van niet zijn voor ook dat op wordt",
    "pl": "się nie jest że przez oraz dla tym jak czy",
    "tr": "bir ve için ile bu olarak daha çok olan gibi",
    "id": "yang dan dengan untuk dari ini tidak pada itu akan",
    "vi": "của và là có được trong những không một các",
    "ru": "и что это как из или его был также который",
    "uk": "і що це як від або його був також який",
    "ar": "في على إلى أن التي هذا الذي عن هذه كان",
    "fa": "که را این است برای با از می شده های",
    "hi": "के है में की और से को का हैं यह",
}
_WORD_SETS = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_MIN_DIFFERENT_WORDS = 5


def language_code(declared: str | None) -> str | None:
    """The language without its region.

    >>> language_code("pt_BR"), language_code("{{ lang }}")
    ('pt', None)
    """
    code = _CODE.fullmatch((declared or "")[:50].lower())
    return _ALIASES.get(code[1], code[1]) if code and code[1] not in _UNDETERMINED else None


def language_by_script(text: str, min_shares: Mapping[str, float] = _ANY_LETTER) -> str | None:
    """The first of the languages whose letters make up at least its share of the text.

    >>> language_by_script("Python 教程"), language_by_script("潮は満ちる"), language_by_script("Marée")
    ('zh', 'ja', None)
    """
    for language, share in () if text.isascii() else min_shares.items():
        if len(re.findall(f"[{_LETTERS[language]}]", text)) >= max(1, share * len(text)):
            return language
    return None


def share_outside(character_set: str, text: str) -> float:
    """The share of the text's Chinese characters that the character set, such as `gb2312` or `big5`, lacks."""
    han = "".join(re.findall(f"[{HAN}]", text))
    return 1 - len(han.encode(character_set, "ignore")) / 2 / len(han) if han else 0.0


def guess_language(sample: str, declared: str | None) -> str | None:
    """The declared language; guessed from the text if that is missing or English, the default of many templates."""
    if declared not in (None, "en"):
        return declared
    if language := language_by_script(sample, _SHARES_OF_A_PAGE):
        return language
    words = Counter(sample.lower().split())
    hits = {language: sum(words[word] for word in common) for language, common in _WORD_SETS.items()}
    best = max(hits, key=hits.__getitem__)
    is_clear = len(_WORD_SETS[best] & words.keys()) >= _MIN_DIFFERENT_WORDS
    return best if is_clear and (best == "en" or hits[best] > 3 * hits["en"]) else declared
