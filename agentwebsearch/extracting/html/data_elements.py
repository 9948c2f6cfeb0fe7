"""The elements that describe a page rather than show it."""

from selectolax.lexbor import LexborHTMLParser, LexborNode


class DataElements:
    """Each list is in page order."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self.titles: list[LexborNode] = []
        self.metas: list[LexborNode] = []
        self.scripts: list[LexborNode] = []
        self.styles: list[LexborNode] = []
        self.properties = tree.css("[itemprop]")
        by_tag = {"title": self.titles, "meta": self.metas, "script": self.scripts, "style": self.styles}
        for node in tree.css("title, meta, script, style"):
            by_tag[node.tag or ""].append(node)
