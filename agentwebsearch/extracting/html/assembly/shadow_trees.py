"""Declarative shadow trees: a `template` that a browser shows in place of its parent's children, with no script."""

from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.extracting.html.assembly.scoped_styles import resolve_styles

_ROOTS = 'template[shadowrootmode="open" i], template[shadowrootmode="closed" i]'
_BUILT_IN_HOSTS = frozenset(
    "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span".split()  # noqa: SIM905
)


def flatten(tree: LexborHTMLParser, is_on_white: Callable[[], bool], deadline: Deadline | None) -> int:
    """Give each host the children that it shows, and return the number of hosts."""
    waiting = tree.css(_ROOTS)
    hosts: set[int] = set()
    slots: list[LexborNode] = []
    for template in waiting:  # It grows by the trees inside each tree.
        if deadline:
            deadline.check("reading the page")
        host = template.parent
        if host is None or host.mem_id in hosts or not (host.tag in _BUILT_IN_HOSTS or "-" in (host.tag or "")):
            continue
        if (root := next(iter(template.template_fragments()), None)) is None:  # In SVG, it has no content.
            continue
        hosts.add(host.mem_id)
        resolve_styles(root, is_on_white=is_on_white(), host=host)
        waiting += root.css(_ROOTS)
        slots += _fill_slots(host, template, root)
        for node in list(root.iter(include_text=True)):
            template.insert_before(node, move=True)
        template.decompose(recursive=False)
    # Only now, because a slot may itself be assigned to one of an inner tree.
    for slot in slots:
        if {"hidden", "class", "style"}.isdisjoint(slot.attributes):
            slot.unwrap(delete_empty=True)
    return len(hosts)


def _fill_slots(host: LexborNode, template: LexborNode, root: LexborNode) -> list[LexborNode]:
    """Move the host's children into the slots, and return those. A slot that gets none keeps its own content."""
    slots = root.css("slot")
    by_name = {slot.attrs.sget("name"): slot for slot in reversed(slots)}
    filled: set[str] = set()
    for child in list(host.iter(include_text=True)):
        if child.mem_id == template.mem_id or child.is_comment_node:
            continue
        name = child.attrs.sget("slot") if child.is_element_node else ""
        if (slot := by_name.get(name)) is None:
            if child.is_element_node:
                child.attrs["hidden"] = ""
            else:
                child.decompose()
            continue
        if name not in filled:
            filled.add(name)
            for fallback in list(slot.iter(include_text=True)):
                fallback.decompose(recursive=False)
        slot.insert_child(child, move=True)
    return slots
