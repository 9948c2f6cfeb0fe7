"""Synthetic pages."""

import json
import random

_WORDS = (
    "harbour tide moon water coast boat channel current morning evening chart depth pilot anchor wind "
    "the of and a in to with over under near rises falls turns carries measures follows slowly twice"
)


def paragraphs(count=6, seed=0):
    """Distinct paragraphs of prose-like text, the same for the same seed."""
    chance, words = random.Random(seed), _WORDS.split()

    def sentence():
        return " ".join(chance.choices(words, k=chance.randint(10, 18))).capitalize() + "."

    return [" ".join(sentence() for _ in range(4)) for _ in range(count)]


def article(title="Tides", texts=None, *, head="", extra=""):
    body = "".join(f"<p>{text}</p>" for text in texts or paragraphs())
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>{head}</head><body>'
        '<nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
        f"<main><article><h1>{title}</h1>{body}</article></main>{extra}"
        "<footer>All rights reserved.</footer></body></html>"
    )


def scripted(script, *, shown="Loading…", title="Tides"):
    """A page that has nothing but what its script writes. `show()` puts the article there."""
    content = json.dumps(f"<article><h1>{title}</h1>{''.join(f'<p>{text}</p>' for text in paragraphs())}</article>")
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title></head><body>'
        f'<div id="root">{shown}</div>'
        f"<script>const show = () => {{ root.innerHTML = {content}; }}; {script}</script></body></html>"
    )


SCRIPT_ONLY = scripted("setTimeout(show, 100)")

SCRIPT_REVEALED = (
    article(extra="<script>setTimeout(() => { wait.remove(); story.hidden = false; }, 100)</script>")
    .replace("<main>", '<main><p id="wait">Loading, please wait…</p>')
    .replace("<article>", '<article id="story" hidden>')
)

SELF_CLEARING_CHALLENGE = (
    "<!doctype html><html><head><title>Just a moment...</title></head><body>"
    "<h1>Checking your browser before you continue</h1><p>Verifying that you are human. This takes a few seconds.</p>"
    "<script>fetch('/answer', {method: 'POST', body: String(6 * 7)}).then(() => location.assign('/cleared'))</script>"
    "</body></html>"
)


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


COMMENTS = '<section id="comments"><h2>Comments</h2><ol>{}</ol></section>'.format(
    "".join(
        f'<li class="comment" id="comment-{number}"><p>Visitor {number} writes that a grandfather of theirs '
        f"tended the lighthouse lamp for {number + 20} winters.</p></li>"
        for number in range(8)
    )
)

PRODUCT = article(
    "Storm lantern",
    head=json_ld({"@type": "Product", "name": "Storm lantern", "offers": {"price": 24.5, "priceCurrency": "EUR"}})
    + '<link rel="next" href="?page=2">',
    extra=COMMENTS,
)


def signed(name, count=6):
    """An article that carries `name` in its title and its last words, so that a wrong page or a part shows."""
    return article(f"Page {name}", [*paragraphs(count), f"The harbour master signs off here, at the end of {name}."])


def is_signed(page, name):
    """Whether a `Page` is the whole of `signed(name)`."""
    return (page.status, page.title) == ("ok", f"Page {name}") and page.content.endswith(f"at the end of {name}.")
