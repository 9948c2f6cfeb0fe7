"""Small invented manuals on a loopback site."""

from support.web import Reply

FILLER = (
    "<p>The kiln stands in the yard behind the workshop, and whoever fires it keeps a record of every load.</p>"
    "<p>Shelves are brushed before each firing, so that no crumb of old clay falls on the ware below them.</p>"
    "<p>The door is bricked up at dusk, and it stays shut until the bricks have cooled enough to be touched.</p>"
)


def manual_page(title, body="", links=(), head=""):
    """`links` are pairs of a target and its label."""
    menu = "".join(f'<li><a href="{target}">{label}</a></li>' for target, label in links)
    main = f"<main><h1>{title}</h1>{FILLER}{body}</main>"
    return f"<html><head><title>{title}</title>{head}</head><nav><ul>{menu}</ul></nav>{main}</html>"


def publish_chapters(site, count=60, folder="/docs/", head=""):
    """A start page with links that say nothing, to chapters that say little."""
    links = [(f"c{number}.html", f"Chapter {number}") for number in range(count)]
    site[folder] = manual_page("Pottery", links=links, head=head)
    for target, label in links:
        site[folder + target] = manual_page(label, f"<p>This is all that {label} has to add on the matter.</p>")


def plain(text):
    return Reply(text, content_type="text/plain")


def paths(response, site):
    return [result.url.removeprefix(site.origin) for result in response.results]
