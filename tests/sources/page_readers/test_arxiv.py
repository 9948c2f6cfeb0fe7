import pytest

from support.pages import article, paragraphs
from support.web import redirect

PAPER = article(
    texts=[*paragraphs(), 'The tide follows <a href="/abs/2301.00001">earlier work</a> on the moon and the coast.']
)
CONVERTED = PAPER.replace("<article>", '<article class="ltx_document">')


@pytest.mark.parametrize(
    ("path", "paper"),
    [
        ("abs/2401.01234", "2401.01234"),
        ("pdf/2401.01234v2.pdf", "2401.01234v2"),
        ("abs/hep-th/9901001?context=x", "hep-th/9901001"),
    ],
)
def test_a_paper_is_read_as_html(read, site, path, paper):
    site[f"/html/{paper}"] = CONVERTED
    document = read(f"https://arxiv.org/{path}")
    assert (document.verdict.status, document.final_url) == ("ok", f"https://arxiv.org/html/{paper}")
    assert "(https://arxiv.org/abs/2301.00001)" in document.content.text


def test_a_paper_that_was_not_converted_is_left_to_its_page(read, site):
    site["/html/2401.01234"] = redirect("/abs/2401.01234")
    site["/abs/2401.01234"] = PAPER
    assert read("https://arxiv.org/pdf/2401.01234") is None
