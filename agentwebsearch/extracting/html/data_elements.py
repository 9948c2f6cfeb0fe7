"""The elements that describe a page rather than show it."""

from selectolax.lexbor import LexborHTMLParser, LexborNode


class DataElements:
    """Each list is in page order. One pass finds them all, since a pass costs the same whatever it looks for."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self.titles: list[LexborNode] = []
        self.metas: list[LexborNode] = []
        self.scripts: list[LexborNode] = []
        self.styles: list[LexborNode] = []
        self.properties: list[LexborNode] = []
        """Those with an `itemprop`."""
        by_tag = {"title": self.titles, "meta": self.metas, "script": self.scripts, "style": self.styles}
        # An element comes once for each selector that it matches.
        for node in tree.css("title, meta, script, style, [itemprop]:not(title, meta, script, style)"):
            if (found := by_tag.get(node.tag or "")) is not None:
                found.append(node)
            if "itemprop" in node.attrs:
                self.properties.append(node)
