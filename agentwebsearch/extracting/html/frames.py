"""Frames and embedded documents: which of them show something to a visitor, where they lead, and how large they are."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import absolute, host_of, without_credentials
from agentwebsearch.extracting.html.ancestors import outwards
from agentwebsearch.extracting.html.blocks import Frame

TAGS = frozenset({"iframe", "embed", "object"})
MAX_FRAMES = 200
SCREEN = {"width": 1280, "height": 800}

_MAX_ADDRESS_LENGTH = 2000
_MAX_TITLE_LENGTH = 120
_MAX_NAME_LENGTH = 300
_MAX_FRAMESET_DEPTH = 5
_NAMED_ANCESTORS = 3
_LEAST_PIXELS = 40
# A script copies one of the others to `src` when the frame scrolls into view, or the visitor consents.
_ADDRESS_ATTRIBUTES = ("src", "data", "data-src", "data-lazy-src", "data-original", "data-cookieblock-src")
_AD_SIZES = frozenset(
    {(300, 250), (336, 280), (728, 90), (970, 90), (970, 250), (468, 60), (320, 50), (160, 600), (120, 600), (300, 600)}
)
_UNWANTED_HOST = re.compile(
    r"doubleclick|googlesyndication|googletag|googleads|adservice|adsystem|adnxs|adsrvr|adform|criteo|taboola|outbrain"
    r"|pubmatic|rubiconproject|openx|demdex|scorecardresearch|dianomi|mgid\.|revcontent|disqus|addthis|sharethis|ghbtns"
    r"|captcha|challenges\.|privacy-mgmt|cookiebot|js\.stripe|widgets\.wp\.|jetpack\."
    r"|(?:^|\.)(?:ads?|adserver|analytics|metrics|pixel|sync|track(?:ing|er)?|accounts|consent|cmp)\d?\.[^.]+\."
)
_UNWANTED_PATH = re.compile(
    r"/(?:ads?|adserver|adframe|advert\w{0,9}|pagead|banners?|sponsor\w{0,3}|pixels?|beacon|track(?:ing|er)|analytics"
    r"|\w{0,6}sync|ns\.html|(?:re|h)?captcha|plugins/(?:like|share|follow|page|comments)\w{0,9}|\w{1,9}[-_](?:button|btn))"
    r"(?![a-z]|[-_][a-z])"
)
_UNWANTED_NAME = re.compile(
    r"(?<![a-z])(?:ads?|adsbygoogle|advert[a-z]{0,9}|adslot|adunit|dfp|sponsor(?:ed)?|werbung|anzeige|publicidade?"
    r"|publicité|captcha|recaptcha|newsletter)(?![a-z])|广告|広告"
)
_UNWANTED_TITLE = re.compile(
    r"(?:3rd party )?(?:ads?|advert\w{0,9}|sponsored|werbung|anzeige|publicidade?|publicité|广告|広告|реклама)"
    r"(?: content)?"
)
_PLAYER_ADDRESS = re.compile(
    r"youtube|youtu\.be|vimeo|dailymotion|wistia|twitch\.|bilibili|loom\.com|spotify|soundcloud|bandcamp|podcast"
    r"|(?<![a-z])(?:player|videos?|audio|maps?)(?![a-z-])|openstreetmap|mapbox|codepen|jsfiddle|codesandbox|stackblitz"
    r"|replit|embedly|twitter\.com|instagram|tiktok|facebook\.com|\.(?:mp[34]|webm|ogg|mov|wav|swf)$"
)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|csv|txt|md)$", re.IGNORECASE)
_NOT_A_FRAME = re.compile(r"\.(?:svg|png|jpe?g|gif|webp|swf|js)$", re.IGNORECASE)
_LENGTH = re.compile(r"\s*+(\d{1,6}(?:\.\d{1,9})?)\s*+(%|v[hw]|r?em|px|\*|)")
_STYLED_LENGTHS = {
    side: re.compile(rf"(?<![-\w])(?:min-)?{side}\s{{0,9}}:\s{{0,9}}(?:calc\()?([^;]{{1,30}})") for side in SCREEN
}


def address_of(node: LexborNode, base_url: str | None) -> str | None:
    """What a frame shows: of a document viewer, the document. A relative address stays so without `base_url`."""
    written = _written_address(node)
    url = absolute(written, base_url or ("https://page/" if written.startswith("//") else None)) if written else None
    if url is None:
        return written if written and not base_url and absolute(written, "https://page/") else None
    for name, value in parse_qsl(urlsplit(url).query):
        if name in ("file", "url", "src") and is_document(value) and "view" in url.partition("?")[0].lower():
            return without_credentials(absolute(value, url) or url)
    return without_credentials(url)


def is_document(url: str) -> bool:
    return bool(_DOCUMENT.search(re.split("[?#]", url, maxsplit=1)[0]))


def title_of(node: LexborNode) -> str:
    return one_line(node.attrs.sget("title") or node.attrs.sget("aria-label"), _MAX_TITLE_LENGTH)


def pixels(node: LexborNode, side: str) -> float | None:
    """Its `width` or `height` on a desktop screen, if the element itself states it."""
    styled = _STYLED_LENGTHS[side].findall(node.attrs.sget("style")[:1000].lower())
    lengths = [_pixels(length, SCREEN[side]) for length in styled or [node.attrs.sget(side)]]
    return max((length for length in lengths if length is not None), default=None)


def is_unwanted(node: LexborNode) -> bool:
    """Whether it advertises, tracks, is a button or a picture, or is too small to show anything."""
    size = (pixels(node, "width"), pixels(node, "height"))
    if size in _AD_SIZES or any(length is not None and length < _LEAST_PIXELS for length in size):
        return True
    attributes, address = node.attrs, _written_address(node).lower()
    path = re.split("[?#]", address, maxsplit=1)[0]
    if _UNWANTED_HOST.search(host_of(absolute(address, "https://page/") or "")) or _UNWANTED_PATH.search(f"/{path}"):
        return True
    if _NOT_A_FRAME.search(path) or attributes.sget("type").startswith("image/"):
        return True
    if attributes.get("aria-hidden") == "true" or _UNWANTED_TITLE.fullmatch(title_of(node).lower()):
        return True
    around = (near for near in outwards(node, 1 + _NAMED_ANCESTORS) if near.tag not in ("main", "article"))
    names = (near.attrs.sget(name)[:_MAX_NAME_LENGTH] for near in around for name in ("id", "class", "name"))
    return bool(_UNWANTED_NAME.search(" ".join(names).lower()))


def is_player(node: LexborNode) -> bool:
    """Whether it is a video, a sound, a map, a post or a code sandbox, whose document has no text to read."""
    address = re.split("[?#]", _written_address(node).lower(), maxsplit=1)[0]
    if is_document(address):
        return False
    may_play = re.search("autoplay|encrypted-media|picture-in-picture", node.attrs.sget("allow"))
    return bool(may_play or _PLAYER_ADDRESS.search(address) or node.attrs.sget("type").startswith(("video", "audio")))


def may_hold_text(markup: str) -> bool:
    """Of one `iframe` tag inside the tags around it: whether a browser should load it."""
    return any(not is_unwanted(node) and not is_player(node) for node in LexborHTMLParser(markup).css("iframe"))


def of_frameset(frameset: LexborNode, share: float = 1, depth: int = 0) -> Iterator[Frame]:
    """Its frames in order, each with the share of the window that it takes."""
    widths = _shares(frameset.attrs.sget("cols"), SCREEN["width"])
    shares = (height * width for height in _shares(frameset.attrs.sget("rows"), SCREEN["height"]) for width in widths)
    children = [child for child in islice(frameset.iter(), MAX_FRAMES) if child.tag in ("frame", "frameset")]
    is_divided = "cols" in frameset.attrs or "rows" in frameset.attrs
    for child, own in zip(children, shares if is_divided else [1.0] * len(children), strict=False):
        if child.tag == "frameset" and depth < _MAX_FRAMESET_DEPTH:
            yield from of_frameset(child, share * own, depth + 1)
        elif child.tag == "frame" and own and not is_unwanted(child):
            yield Frame(child, None, 0, share * own)


def _shares(lengths: str, whole: int) -> list[float]:
    """Of a `rows` or `cols` attribute. What the fixed lengths leave goes to those with a `*`."""
    entries = lengths.split(",")[:MAX_FRAMES]
    fixed = [_pixels(entry, whole) for entry in entries]
    weights = [float(number[1]) if (number := _LENGTH.match(entry)) else 1 for entry in entries]
    rest = max(0, whole - sum(filter(None, fixed)))
    total_weight = sum(weight for weight, length in zip(weights, fixed, strict=True) if length is None) or 1
    sizes = [
        rest * weight / total_weight if size is None else size for weight, size in zip(weights, fixed, strict=True)
    ]
    total = sum(sizes) or 1
    return [size / total for size in sizes]


def _pixels(length: str, whole: int) -> float | None:
    found = _LENGTH.match(length)
    if not found or found[2] == "*":
        return None
    return float(found[1]) * (whole / 100 if found[2] in ("%", "vh", "vw") else 16 if "em" in found[2] else 1)


def _written_address(node: LexborNode) -> str:
    for name in _ADDRESS_ATTRIBUTES:
        address = node.attrs.sget(name).strip()
        if 0 < len(address) <= _MAX_ADDRESS_LENGTH and not address.startswith(("about:", "data:", "javascript:", "#")):
            return address
    return ""
