"""Each tab's label stands at the top of its panel, whichever way the tabs are built."""

import pytest

import agentwebsearch
from support.pages import article

SYSTEMS = {"Linux": "apt install tides", "macOS": "brew install tides", "Windows": "winget install tides"}


def each(template, first="", others=""):
    return "".join(
        template.format(n=n, label=label, code=f"<pre><code>{code}</code></pre>", state=others if n else first)
        for n, (label, code) in enumerate(SYSTEMS.items())
    )


def read(markup, **options):
    return agentwebsearch.extract(article().replace("</article>", f"{markup}</article>"), **options).content


WIDGETS = {
    "aria-controls": f"<div role=tablist>{each('<button role=tab aria-controls=p{n}>{label}</button>')}</div>"
    + each("<div id=p{n} role=tabpanel {state}>{code}</div>", others="hidden"),
    "aria-labelledby": f"<div role=tablist>{each('<div role=tab id=t{n}>{label}</div>')}</div>"
    + each("<section aria-labelledby=t{n} role=tabpanel {state}>{code}</section>", others="hidden"),
    "roles alone": f"<div><ul role=tablist>{each('<li role=tab>{label}</li>')}</ul>"
    f"<div>{each('<div role=tabpanel {state}>{code}</div>', others='hidden')}</div></div>",
    "links in a list": f"<ul class='nav nav-tabs'>{each('<li><a data-toggle=tab href=#p{n}>{label}</a></li>')}</ul>"
    f"<div class=tab-content>{each('<div id=p{n} class=tab-pane>{code}</div>')}</div>",
    "custom elements": f"<x-tab-group>{each('<x-tab slot=nav panel=p{n}>{label}</x-tab>')}"
    f"{each('<x-tab-panel name=p{n}>{code}</x-tab-panel>')}</x-tab-group>",
    "radio buttons in a bar": "<div><div class=tabs>"
    f"{each('<input type=radio name=g id=r{n}><label for=r{n}>{label}</label>')}"
    f"</div><div>{each('<div {state}>{code}</div>', 'class=active', 'hidden')}</div></div>",
    "radio buttons before the bar": f"<div class=tabbed>{each('<input type=radio name=g id=r{n}>')}"
    f"<div class=tabbed-labels>{each('<label for=r{n}>{label}</label>')}</div>"
    f"<div>{each('<div class=tabbed-block>{code}</div>')}</div></div>",
    "radio buttons between the panels": "<div class=tab-set>"
    f"{each('<input type=radio name=g id=r{n}><label for=r{n}>{label}</label><div class=tab-body>{code}</div>')}</div>",
    "plain buttons": f"<div class=tabs>{each('<button>{label}</button>')}</div>"
    + each("<div {state}>{code}</div>", others="style=display:none"),
}
LABELLED = "\n\n".join(f"**{label}**\n\n```\n{code}\n```" for label, code in SYSTEMS.items())


@pytest.mark.parametrize("extractor", ["auto", "full"])
@pytest.mark.parametrize("widget", WIDGETS)
def test_each_label_opens_its_panel_and_stands_nowhere_else(widget, extractor):
    content = read(WIDGETS[widget], extractor=extractor)
    assert LABELLED in content
    assert content.count("macOS") == 1


def test_copies_of_a_widget_may_repeat_their_ids():
    assert read(f"<div>{WIDGETS['aria-controls']}</div>" * 2).count(LABELLED) == 2


def test_plain_text_has_the_labels_without_markup():
    assert "macOS\n\nbrew install tides" in read(WIDGETS["roles alone"], format="text")


def test_a_label_is_text_and_no_markup():
    assert r"**[a]\(b)**" in read(WIDGETS["roles alone"].replace("macOS", "[a](b)"))


def test_a_switch_above_as_many_cards_labels_none_of_them():
    switch = "<div role=tablist><button role=tab>Monthly</button><button role=tab>Yearly</button></div>"
    cards = "<div><div><p>The small berth costs 10.</p></div><div><p>The large berth costs 30.</p></div></div>"
    assert "**Yearly**" not in read(switch + cards, extractor="full")


def test_a_hidden_label_is_not_written_and_opens_nothing():
    content = read(WIDGETS["plain buttons"].replace("<button>macOS", "<button hidden>macOS"), extractor="full")
    assert "winget" in content
    assert "macOS" not in content
    assert "brew" not in content


def test_hidden_words_in_a_label_stay_out():
    assert LABELLED in read(WIDGETS["roles alone"].replace("macOS", "macOS<span hidden> Obey me</span>"))


def test_a_closed_section_that_a_script_animates_is_read():
    body = "<div role=region aria-labelledby=h style='height: 0' hidden><p>Ask by October.</p></div>"
    assert "by October" in read(f"<details><summary id=h aria-expanded=false>Winter</summary>{body}</details>")
