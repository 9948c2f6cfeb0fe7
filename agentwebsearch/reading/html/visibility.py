"""What a page's markup hides from people."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


class Visibility:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self.hidden = {
            node.mem_id
            for node in tree.css("body [hidden], body [style]")
            if "hidden" in node.attrs or _HIDING.search(node.attrs.sget("style"))
        }

    def is_hidden(self, node: LexborNode) -> bool:
        current: LexborNode | None = node
        while current is not None:
            if current.mem_id in self.hidden or current.tag in ("script", "style", "template", "head"):
                return True
            current = current.parent
        return False
