"""A card's link reaches the Markdown even when it holds no words."""

import pytest

from support.markup import written

PICTURE = '<a href="https://shop.example/p/{0}"><img src="r.jpg"></a>'
OVERLAY = '<a class="cover" href="https://shop.example/p/{0}"></a>'


def listing(card):
    return f"<div>{''.join(map(card.format, range(3)))}</div>"


@pytest.mark.parametrize(
    "card",
    [
        f"<div>{PICTURE}<div>Rope {{0}}</div><div>€9.50</div></div>",
        f"<div>{PICTURE}<p>€9.50</p><p>Rope {{0}}</p></div>",
        f"<div><div>{PICTURE}<b>Sale</b></div><div><h3>Rope {{0}}</h3><p>Blue</p></div></div>",
        f'<div><p class="badge">New</p>{PICTURE}<p>Rope {{0}}</p></div>',
        f'<div>{PICTURE}<p>Hemp and Sons</p><p class="item-title">Rope {{0}}</p></div>',
        f"<li>{PICTURE} Rope {{0}}</li>",
        f"<figure>{PICTURE}<figcaption>Rope {{0}}</figcaption></figure>",
        f"<article><h2>Rope {{0}}</h2><p>Blue</p>{OVERLAY}</article>",
        f'<div>{OVERLAY}<h3>Rope {{0}}</h3><a href="https://shop.example/wish/{{0}}"><svg></svg></a></div>',
        '<div><h3>Rope {0}</h3><a href="https://shop.example/p/{0}"><span class="sr-only">View</span></a></div>',
        '<div><a href="https://shop.example/p/{0}"><div><img src="r.jpg" alt="A coil"></div></a><p>Rope {0}</p></div>',
    ],
)
def test_the_name_carries_the_link(card):
    content = written(listing(card))
    assert all(f"[Rope {number}](https://shop.example/p/{number})" in content for number in range(3))
    assert content.count("shop.example/p/") == 3
    assert "shop.example" not in written(listing(card), format="text")


def test_a_single_card_has_its_overlay_link():
    assert written(f"<div><h3>Rope</h3>{OVERLAY.format(1)}</div>") == "### [Rope](https://shop.example/p/1)"


@pytest.mark.parametrize(
    "markup",
    [
        listing(f'<div>{PICTURE}<h3>Rope</h3><a href="https://shop.example/p/{{0}}">Details</a></div>'),
        listing('<figure><a href="https://shop.example/{0}.jpg"><img src="r.jpg"></a><p>Rope</p></figure>'),
        listing('<div><a href="https://shop.example/wish/{0}"><i class="heart"></i></a><h3>Rope</h3></div>'),
        listing('<div><a hidden href="https://shop.example/p/{0}"></a><h3>Rope</h3></div>'),
        f"<section><h3>Rope</h3>{PICTURE.format(1)}</section>",
    ],
    ids=["linked elsewhere", "enlarged picture", "button", "hidden", "no listing"],
)
def test_other_links_stay_off_the_name(markup):
    assert "Rope" in written(markup)
    assert "[Rope" not in written(markup)
