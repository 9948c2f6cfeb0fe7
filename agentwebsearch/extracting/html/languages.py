"""A page's language: what it declares, checked against its script and its commonest words."""

import re
from collections import Counter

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
# Kana comes first, since Japanese is also written with Chinese characters.
_SCRIPTS = (
    ("ja", re.compile("[\u3040-\u30ff]"), 0.1),
    ("ko", re.compile("[\uac00-\ud7af]"), 0.3),
    ("zh", re.compile("[\u4e00-\u9fff]"), 0.3),
    ("th", re.compile("[\u0e00-\u0e7f]"), 0.3),
    ("el", re.compile("[\u0370-\u03ff]"), 0.4),
    ("he", re.compile("[\u05d0-\u05ea]"), 0.4),
)
_ANY_SCRIPT = re.compile("|".join(script.pattern for _, script, _ in _SCRIPTS))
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
_ANY_COMMON_WORD = frozenset().union(*_WORD_SETS.values())
_MIN_DIFFERENT_WORDS = 5


def language_code(declared: str | None) -> str | None:
    """The language without its region.

    >>> language_code("pt_BR"), language_code("{{ lang }}")
    ('pt', None)
    """
    code = _CODE.fullmatch((declared or "")[:50].lower())
    return _ALIASES.get(code[1], code[1]) if code and code[1] not in _UNDETERMINED else None


def guess_language(sample: str, declared: str | None) -> str | None:
    """Templates often say English whatever is written in them, so only that declaration can be overruled."""
    if declared not in (None, "en"):
        return declared
    if _ANY_SCRIPT.search(sample):
        for language, script, share in _SCRIPTS:
            if len(script.findall(sample)) > share * len(sample):
                return language
    words = Counter(filter(_ANY_COMMON_WORD.__contains__, sample.lower().split()))
    hits = {language: sum(words[word] for word in common & words.keys()) for language, common in _WORD_SETS.items()}
    best = max(hits, key=hits.__getitem__)
    is_clear = len(_WORD_SETS[best] & words.keys()) >= _MIN_DIFFERENT_WORDS
    return best if is_clear and (best == "en" or hits[best] > 3 * hits["en"]) else declared
