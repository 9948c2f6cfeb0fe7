"""Amounts of money and currencies, as people in any country write them."""

import re
from collections.abc import Iterator
from decimal import Decimal

_CODES = frozenset(
    """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF
    CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG
    HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD
    MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF
    SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES
    VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG""".split()  # noqa: SIM905
)
# Only signs of one currency: "$", "¥" and "kr" stand for several.
_SIGNS = {
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₽": "RUB",
    "₩": "KRW",
    "₺": "TRY",
    "₴": "UAH",
    "₫": "VND",
    "₪": "ILS",
    "฿": "THB",
    "₱": "PHP",
    "₦": "NGN",
    "zł": "PLN",
    "Kč": "CZK",
    "R$": "BRL",
    "US$": "USD",
    "円": "JPY",
    "원": "KRW",
    "руб": "RUB",
    "грн": "UAH",
    "RMB": "CNY",
    "RUR": "RUB",
}
_WITHOUT_CENTS = frozenset({"CLP", "COP", "HUF", "IDR", "ISK", "JPY", "KRW", "PYG", "VND"})
_WITH_THREE_DECIMALS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})

_NUMBER = r"\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3}(?!\d)){1,4}(?:[.,٫]\d{1,2})?|\d{1,13}(?:[.,٫٬]\d{1,16}){0,5}"
_UNIT = (
    r"[$€£¥￥₹₽₩₺₴₫₪฿₱₦円元원]|ریال|ريال|تومان|درهم|جنيه|บาท"
    r"|(?<![^\W\d])(?:zł|Kč|kr|Ft|lei|Rp|Rs|RM|TL|Fr|đ|руб|грн|лв|[Ee]uros?|[Dd]ollars?|USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY"
    r"|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|BRL|MXN|ZAR|AED|SAR|SGD|HKD|KRW|IDR|VND|KWD)(?![^\W\d])"
)
_ANY_NUMBER = re.compile(_NUMBER)
_MONEY = re.compile(rf"(?:{_UNIT})\.?\s?({_NUMBER})|(?<![\d.,])({_NUMBER})(?:[.,][-–])?\s?(?:{_UNIT})")
_DOT_BEFORE_THREE = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_MAX_LENGTH = 60
_MAX_DIGITS = 13


def currency_code(text: str) -> str | None:
    """The ISO 4217 code that the text is, or that a price names by code or sign."""
    if (code := text.strip().upper()) in _CODES:
        return code
    if len(text) > _MAX_LENGTH:
        return None
    codes = re.findall(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])", text) if _ANY_NUMBER.search(text) else []
    named = [*filter(_CODES.__contains__, codes), *(code for sign, code in _SIGNS.items() if sign in text)]
    return named[0] if named else None


def is_ambiguous(text: str) -> bool:
    """Whether a bare number, such as 1.299, may have either three decimals or a thousands separator."""
    return bool(_DOT_BEFORE_THREE.fullmatch(text))


def amounts(text: str, currency: str | None = None, *, for_people: bool = False) -> list[Decimal]:
    """The amount in a price, or both ends of a range. `for_people` reads a bare 1.299 as thousands.

    >>> [str(amount) for text in ("1.299,00", "$1,299", "1 299,5 kr", "10 – 20", "2 for 5") for amount in amounts(text)]
    ['1299.00', '1299', '1299.5', '10', '20']
    """
    text = text.strip()
    if len(text) > _MAX_LENGTH or text.startswith("-"):
        return []
    numbers = _ANY_NUMBER.findall(text)
    if len(numbers) > 2 or (len(numbers) == 2 and not re.search("[-–—~〜]", text)):
        return []
    dot_groups = for_people or numbers != [text] or currency in _WITHOUT_CENTS
    return [amount for number in numbers if (amount := _decimal(number, currency, dot_groups)) is not None]


def amounts_in(text: str, currency: str | None = None) -> Iterator[Decimal]:
    """Each number in running text that stands beside the sign or name of a currency."""
    for found in _MONEY.finditer(text):
        if (amount := _decimal(found[1] or found[2], currency, True)) is not None:
            yield amount


def plain(amount: Decimal) -> str:
    """A whole number, or one with at least two decimals and no needless zeros after those.

    >>> plain(Decimal("39.9")), plain(Decimal("39.000000")), plain(Decimal("39")), plain(Decimal("0.0125"))
    ('39.90', '39.00', '39', '0.0125')
    """
    whole, _, decimals = f"{amount:f}".partition(".")
    return f"{whole}.{f'{amount:.6f}'.partition('.')[2].rstrip('0'):0<2}" if decimals else whole


def _decimal(number: str, currency: str | None, dot_groups: bool) -> Decimal | None:
    number = re.sub(r"[^\d.,]", "", number.replace("٫", "."))
    *groups, last = re.split("[.,]", number)
    separators = re.findall("[.,]", number)
    if len(separators) != 1:
        has_decimals = len(set(separators)) > 1
    elif len(last) != 3 or len(groups[0]) > 3 or not int(groups[0]) or currency in _WITH_THREE_DECIMALS:
        has_decimals = True
    else:
        has_decimals = separators == ["."] and not dot_groups
    whole = groups if has_decimals else [*groups, last]
    # Indian grouping has pairs before the last three digits; anything else is a date or a version.
    if len(whole) > 1 and (len(whole[-1]) != 3 or any(len(group) not in (2, 3) for group in whole[1:])):
        return None
    if len(digits := "".join(whole)) > _MAX_DIGITS:
        return None
    return round(Decimal(f"{digits}.{last}"), min(len(last), 6)) if has_decimals else Decimal(digits)
