"""Pages that show a few lines while the place of their content is hidden or empty, and short pages like them."""

import pytest

from support.pages import paragraphs
from support.walls import BUNDLE, FOOTER, NAVIGATION, framed, page, prose, verdict

LINES = "<h1>Tides</h1><p>By the harbour desk, on the third of May. Follow us to get each new issue as it appears, and "
LINES += "share this one with your friends.</p>"
STORY = prose(paragraphs())
NOTICE = f"<div>{prose(paragraphs(4, seed=1))}</div>"
ANALYTICS = '<script src="https://stats.example/analytics.js"></script>'

UNFINISHED = {
    "revealed by its id": page(
        f'{LINES}<div id="js" class="rich" style="visibility:hidden">{STORY}</div>'
        "<script>document.querySelector('.rich').style.visibility = 'visible'</script>"
    ),
    "revealed by a bundle": framed(f'{LINES}<div class="post-body" style="opacity:0">{STORY}</div>{BUNDLE}'),
    "hidden main": page(f"{NAVIGATION}{LINES}<main hidden>{STORY}</main>{FOOTER}{BUNDLE}"),
    "cloaked": page(f"{LINES}<div v-cloak hidden>{STORY}</div>{BUNDLE}"),
    "Chinese": page(f'<h1>潮汐</h1><p>原创</p><div id="content" hidden>{"今天的潮水很高。" * 30}</div>{BUNDLE}'),
    "empty main beside a notice": page(f"{NAVIGATION}<main><div></div></main>{NOTICE}{BUNDLE}"),
    "mount point under a byline": framed(f'{LINES}<div id="story-root"></div>{BUNDLE}'),
    "custom element": framed(f'{LINES}<tide-report station="7"></tide-report>{BUNDLE}'),
    "lazy fragment": framed(f'{LINES}<div hx-get="/story" hx-trigger="load"></div>{BUNDLE}'),
    "left to the client": framed(f'{LINES}<!--$!--><template data-dgst="BAILOUT"></template><!--/$-->{BUNDLE}'),
    "one link": page(f'<a href="/">Back to the harbour</a><div id="viewer"></div>{BUNDLE}'),
    "only a link": page(f'<a href="/">Back to the harbour</a>{BUNDLE}'),
    "hidden paragraphs in main": framed(f'{LINES}<div id="s1" hidden>{STORY}</div>{BUNDLE}'),
    "filled by its own script": framed(f'{LINES}<ul class="rows"></ul><script>$(".rows").load("/rows")</script>'),
    "main filled by its own script": page(f"<main></main>{NOTICE}<script>$('main').html(story)</script>"),
    "may redirect": page(
        '<p>Taking you to the story, in just a moment or two.</p><script>if (a) location = "/a"</script>'
    ),
    "unfilled template": framed(f"<h1>{{{{ title }}}}</h1><p>High water is at {{{{ tide.time }}}}.</p>{BUNDLE}"),
    "chooses a language": page("<p>Redirecting</p><script>location = '/' + navigator.language</script>"),
}
WHOLE = {
    "hidden dialog": framed(f'{LINES}<div class="modal-content" hidden>{STORY}</div>{BUNDLE}'),
    "hidden for good": framed(f'{LINES}<div class="post-body" hidden>{STORY}</div>{ANALYTICS}'),
    "widgets": framed(f'{LINES}<share-buttons></share-buttons><div id="chat-root"></div>{BUNDLE}'),
    "icon in a line": framed(f"{LINES}<p>Open today <x-tick></x-tick></p>{BUNDLE}"),
    "a picture": page(f'{NAVIGATION}<main><h1>Chart</h1><img src="/chart.png"></main>{NOTICE}{BUNDLE}'),
    "long, with a mount point": framed(f'{LINES}{STORY}<div id="poll-root"></div><x-poll></x-poll>{BUNDLE}'),
    "one link and analytics": page(f'<a href="/">Back to the harbour</a><div id="top"></div>{ANALYTICS}'),
    "leaves on a click": page('<p>Closed.</p><script>back.onclick = () => { location = "/" }</script>'),
    "text in its footer": page(f'<a href="/in">Enter</a><footer>{prose(paragraphs(1))[:300]}</footer>{BUNDLE}'),
    "about templates": framed(f"{LINES}<p>Write <code>{{{{ a }}}}</code>.</p><pre>{{{{ b }}}}</pre>{BUNDLE}"),
}


@pytest.mark.parametrize("name", UNFINISHED)
def test_an_unfinished_page_asks_for_a_browser(name):
    found = verdict(UNFINISHED[name])
    assert found.status in ("partial", "needs_javascript")
    assert found.browser_may_help


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_page_starts_none(name):
    found = verdict(WHOLE[name])
    assert (found.status, found.browser_may_help) == ("ok", False)


def test_a_box_that_is_named_for_not_being_the_footer_holds_content():
    text = f'<div class="elements not-footer">{prose(paragraphs(3))}</div>'
    assert verdict(page(f'{NAVIGATION}{text}{FOOTER}<div id="accounts-app"></div>{BUNDLE}')).status == "ok"
