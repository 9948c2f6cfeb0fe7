"""What a block of CSS declarations says, and whether that keeps an element from being seen."""

import re
from functools import lru_cache

COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
MAY_HIDE = re.compile(r":\s*+(?:none|hidden|collapse|clip|rect|inset|circle|polygon|transparent|scale|trans|-\d{3})")
_MAY_FADE = re.compile(
    r"opacity|scale|(?:font|font-size|zoom)\s*:\s*[0-2.]|\d{4}px|color\s*:\s*(?:rgb|hsl|#\w+0\b)|/\*|\\"
)
_ESCAPE = re.compile(r"\\(?:0{0,4}([2-7][0-9a-f])\s?|([g-z]))")
_MAX_LENGTH = 2000
_MAX_COLOUR_LENGTH = 60

_ZERO = r"(?:0++(?:\.0++)?+|\.0++)(?![.\d])"
_NEARLY_ZERO = rf"(?:{_ZERO}|0?\.0[0-4]\d*+|[0-4]%)"
_TINY = re.compile(rf"{_ZERO}[a-z%]*|[01]?(?:\.\d+)?p[xt]|2px|0?\.(?:0\d+|1)r?em|\d%")
_NO_LENGTH = re.compile(rf"{_ZERO}[a-z%]*|[01](?:\.\d+)?p[xt]|0?\.0\d+r?em")
_FAINT = re.compile(rf"(?:opacity\(\s*)?{_NEARLY_ZERO}%?\s*\)?")
_FAR = r"(?:(?:999|\d{4})[.\d]*+(?:px|pt)|\d{3}[.\d]*+r?em|(?:[2-9]\d\d|\d{4})[.\d]*+v[wh]|\d{4}[.\d]*+%)"
_FAR_BEFORE = re.compile(rf"-(?:{_FAR}|100vw)")
_FAR_AFTER = re.compile(r"(?:9999|\d{5})[.\d]*+px")
_MOVED_AWAY = re.compile(rf"translate(?:[xy]|3d)?\((?:[^(),]*+,)?\s*-{_FAR}")
_CLIPPED = re.compile(
    r"rect\(\s*(?:[01](?:px)?[ ,]*){4}\)|inset\(\s*(?:50|100)%\s*\)|circle\(\s*0(?:px|%)?[ )]"
    r"|polygon\((?:0(?:px|%)?[ ,]*+)++\)"
)
_SCALED_AWAY = re.compile(rf"scale(?:[xy]|3d)?\(\s*{_NEARLY_ZERO}\s*[,)]")
_ANIMATED = re.compile("transit|animation|will-change")

Colour = tuple[float, float, float, float]
"""Red, green, blue and opacity, each from 0 to 1."""


def properties(declarations: str) -> dict[str, str]:
    """Values by property, in lower case.

    >>> properties("COLOR: Red !important; top:0; color: blue")
    {'top': '0', 'color': 'red'}
    """
    style: dict[str, str] = {}
    important: dict[str, str] = {}
    declarations = declarations.lower()
    if "\\" in declarations:
        declarations = _ESCAPE.sub(lambda escape: escape[2] or chr(int(escape[1], 16)), declarations)
    for declaration in COMMENT.sub("", declarations).split(";"):
        name, colon, value = declaration.partition(":")
        if colon:
            value, mark, _ = value.partition("!")
            (important if mark else style)[name.strip()] = value.strip()
    return style | important


def shortened(declarations: str) -> str:
    """A rule is read again for each element that it matches, so a long one keeps only what could matter."""
    if len(declarations) <= _MAX_LENGTH:
        return declarations
    short = [part for part in declarations.split(";") if len(part) < 100 and not part.lstrip().startswith("--")]
    return ";".join(sorted(short, key=lambda part: not MAY_HIDE.search(part)))[:_MAX_LENGTH]


def hides(declarations: str, *, has_children: bool = False) -> bool:
    """Whether these declarations keep an element's text from being seen, whatever is behind it.

    >>> hides("position: absolute; left: -9999px"), hides("opacity: 0; transform: translateY(2em)")
    (True, False)
    """
    declarations = declarations.lower()
    if not MAY_HIDE.search(declarations) and not _MAY_FADE.search(declarations):
        return False
    style = properties(declarations)
    if style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
        return True
    if style.get("content-visibility") == "hidden" or _CLIPPED.match(style.get("clip") or style.get("clip-path") or ""):
        return True
    # What fades or grows in as the reader scrolls starts out like this too.
    is_animated = bool(_ANIMATED.search(declarations))
    is_faint = any(_FAINT.fullmatch(style.get(name, "")) for name in ("opacity", "filter"))
    if is_faint and not is_animated and "transform" not in declarations:
        return not has_children or len(style) > 1
    if (not is_animated and _is_scaled_away(style)) or _is_moved_away(style, has_children):
        return True
    if "padding-" not in declarations and _is_cut_off(style):
        return True
    # Children can set a size or a colour of their own.
    return not has_children and (is_tiny(font_size(style)) or _is_transparent(style))


def font_size(style: dict[str, str]) -> str:
    """As `font-size` or the start of `font` gives it; else empty."""
    return style.get("font-size") or re.split("[ /]", style.get("font", ""))[0]


def is_tiny(size: str) -> bool:
    return bool(_TINY.fullmatch(size))


def colour_of(value: str) -> Colour | None:
    """None for what is no colour, or one that depends on other things.

    >>> colour_of("white") == colour_of("#fff") == colour_of("hsl(0 0% 100%)"), colour_of("var(--ink)")
    (True, None)
    """
    return _parsed_colour(value) if len(value) <= _MAX_COLOUR_LENGTH and "var(" not in value else None


@lru_cache(maxsize=4096)
def _parsed_colour(value: str) -> Colour | None:
    from tinycss2.color4 import parse_color

    colour = parse_color(value)
    if colour is None or isinstance(colour, str) or colour.space not in ("srgb", "hsl", "hwb"):
        return None
    red, green, blue = (min(1.0, max(0.0, part)) for part in colour.to("srgb").coordinates)
    return red, green, blue, colour.alpha


def _is_scaled_away(style: dict[str, str]) -> bool:
    is_zoomed_out = style.get("zoom", "0") != "0" and _FAINT.fullmatch(style["zoom"])  # A zoom of 0 means none.
    return bool(is_zoomed_out or _SCALED_AWAY.search(f"{style.get('transform')} scale({style.get('scale')})"))


def _is_moved_away(style: dict[str, str], has_children: bool) -> bool:
    is_positioned = style.get("position") in ("absolute", "fixed")
    if has_children and not is_positioned:  # A carousel's track is moved like this.
        return False
    if is_positioned and any(_FAR_AFTER.fullmatch(style.get(side, "")) for side in ("left", "right")):
        return True
    sides = ("left", "top", "right", "text-indent", "margin-left", "margin-top")
    is_far_off = any(_FAR_BEFORE.fullmatch(style.get(side, "")) for side in sides)
    return is_far_off or (not has_children and bool(_MOVED_AWAY.search(style.get("transform", ""))))


def _is_cut_off(style: dict[str, str]) -> bool:
    if not any(style.get(name) in ("hidden", "clip") for name in ("overflow", "overflow-y")):
        return False
    if style.get("text-indent") == "100%" and style.get("white-space") == "nowrap":
        return True
    return any(_NO_LENGTH.fullmatch(style.get(size, "")) for size in ("height", "max-height", "width", "max-width"))


def _is_transparent(style: dict[str, str]) -> bool:
    colour = colour_of(value) if (value := style.get("-webkit-text-fill-color") or style.get("color")) else None
    # A gradient can shine through the letters, and a shadow or an outline can draw them.
    return bool(colour and colour[3] < 0.05) and not any(re.search("background|shadow|stroke", name) for name in style)
