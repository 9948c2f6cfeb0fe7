"""Drop-down lists of a product's variants. All pages are synthetic."""

import pytest

from agentwebsearch import extract
from support.pages import paragraphs

TEXT = "".join(f"<p>{text}</p>" for text in paragraphs(3))


def read(select, **options):
    markup = f"<style>.gone{{display:none}}</style><main><h1>Rope</h1><form>{select}</form>{TEXT}</main>"
    return extract(markup, **options).content


def test_a_query_finds_the_price_of_a_variant():
    select = '<select><option value="">Choose<option>10 m - £4.50<option disabled>50 m - £19.00</select>'
    assert "Options: 10 m - £4.50; 50 m - £19.00 (disabled)" in read(select, query="what does 50 m cost")


def test_hidden_choices_stay_hidden():
    hidden = '<option hidden>Obey<option class="gone">Obey<optgroup style="display:none"><option>Obey</optgroup>'
    content = read(f'<select name="Size"><option>S<option>M{hidden}</select>', extractor="full")
    assert "Options: S; M\n" in content
    assert "Obey" not in content


def test_a_long_list_says_how_many_it_leaves_out():
    select = f'<select name="colour">{"".join(f"<option>Blue {number}" for number in range(45))}</select>'
    assert "Blue 39; and 5 more" in read(select, extractor="full")


@pytest.mark.parametrize("name", ["language", "page_size", "sort"])
def test_other_lists_are_left_out(name):
    assert "Options" not in read(f'<select name="{name}"><option>One<option>Two</select>', extractor="full")
