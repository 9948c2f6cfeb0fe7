"""The choices of a drop-down list that picks a product's size, colour or the like. They are one click away."""

import re

from selectolax.lexbor import LexborNode

from agentwebsearch.core.money import amounts_in
from agentwebsearch.core.text import one_line
from agentwebsearch.extracting.html.visibility import Attributes, Visibility

_MAX_OPTIONS = 40
_MAX_OPTION_CHARS = 100
_VARIANT_NAME = re.compile(r"attribute|varia[nt]|options?\[|size|colou?r|taille|gr(?:ö|oe)(?:ß|ss)e|talla|taglia", re.I)
_OTHER_NAME = re.compile(r"page|font|text|theme|scheme|filter|sort", re.IGNORECASE)


def variants_of(select: LexborNode, attributes: Attributes, visibility: Visibility) -> str:
    """Empty for any other list, such as one of languages or of sort orders."""
    name = f"{attributes.get('name') or ''} {attributes.get('id') or ''}"
    if _OTHER_NAME.search(name):
        return ""
    options = [option for option in select.css("option") if _is_choice(option, visibility)]
    texts = [one_line(option.text(deep=False), _MAX_OPTION_CHARS) for option in options[:_MAX_OPTIONS]]
    if len(texts) < 2 or not (_VARIANT_NAME.search(name) or all(any(amounts_in(text)) for text in texts)):
        return ""
    shown = [
        f"{text} (disabled)" if "disabled" in option.attributes else text
        for option, text in zip(options, texts, strict=False)
    ]
    more = f"; and {len(options) - len(shown)} more" if len(options) > len(shown) else ""
    return f"Options: {'; '.join(shown)}{more}"


def _is_choice(option: LexborNode, visibility: Visibility) -> bool:
    """A prompt such as "Choose a size" has an empty value."""
    if not option.attributes.get("value", "its text") or not option.text(deep=False, strip=True):
        return False
    group = option.parent if option.parent and option.parent.tag != "select" else None
    return not any(visibility.hides(node, node.attributes, by_ancestor=True) for node in (option, group) if node)
