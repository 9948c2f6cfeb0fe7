"""Formulas that come without MathML."""

import pytest

from support.markup import written


def tag(name, *inner, attributes=""):
    return f"<{name} {attributes}>{''.join(inner)}</{name}>"


def chtml(kind, *inner):
    if kind in ("mi", "mn", "mo"):
        inner = [f'<mjx-c class="mjx-c{ord(char):X} TEX-I"></mjx-c>' for char in inner[0]]
    return tag(f"mjx-{kind}", *inner)


def svg(kind, *inner, height=0):
    if kind in ("mi", "mn", "mo"):
        inner = [f'<use data-c="{ord(char):X}"></use>' for char in inner[0]]
    return tag("g", *inner, attributes=f'data-mml-node="{kind}" transform="translate(9,{height})"')


def span(classes, *inner):
    return tag("span", *inner, attributes=f'class="{classes}"')


def stack(*levels, below=False):
    rows = span("vlist-r", span("vlist", *(span("", span("pstrut"), level) for level in levels)))
    return span("vlist-t vlist-t2" if below else "vlist-t", rows)


X, TWO, N = chtml("mi", "𝑥"), chtml("mn", "2"), chtml("mi", "n")


def sentence(markup):
    return written(f"<p>So {markup} holds.").removeprefix("So ").removesuffix(" holds.")


@pytest.mark.parametrize(
    ("drawn", "latex"),
    [
        (chtml("msup", X, chtml("script", TWO)), "x^{2}"),
        (chtml("msubsup", X, chtml("script", TWO, chtml("spacer"), N)), "x_{n}^{2}"),
        (
            chtml("mfrac", chtml("frac", chtml("num", X), chtml("dbox", chtml("line"), chtml("row", chtml("den", N))))),
            r"\frac{x}{n}",
        ),
        (chtml("msqrt", chtml("sqrt", chtml("surd", chtml("mo", "√")), chtml("box", X))), r"\sqrt{x}"),
        (chtml("mroot", chtml("root", N), chtml("sqrt", chtml("surd"), chtml("box", X))), r"\sqrt[n]{x}"),
        (
            chtml(
                "munderover",
                chtml("over", N),
                chtml("box", chtml("munder", chtml("row", chtml("base", chtml("mo", "∑"))), chtml("under", TWO))),
            ),
            r"\sum _{2}^{n}",
        ),
        (
            chtml("mtable", chtml("table", chtml("mtr", chtml("mtd", X), chtml("mtd", N)))),
            r"\begin{matrix}x & n\end{matrix}",
        ),
        ("<mjx-mi><mjx-c>y</mjx-c></mjx-mi><mjx-mi hidden>z</mjx-mi>", "y"),
    ],
)
def test_mathjax_html(drawn, latex):
    assert sentence(f"<mjx-container class=MathJax>{chtml('math', drawn)}</mjx-container>") == f"${latex}$"


@pytest.mark.parametrize(
    ("drawn", "latex"),
    [
        (svg("mfrac", svg("mn", "12"), svg("mi", "𝑛"), "<rect/>"), r"\frac{12}{n}"),
        (svg("msubsup", svg("mi", "x"), svg("mn", "2", height=400), svg("mi", "n", height=-200)), "x_{n}^{2}"),
        (svg("msqrt", tag("g", svg("mi", "x")), svg("mo", "√")), r"\sqrt{x}"),
    ],
)
@pytest.mark.parametrize("wrapper", ["mjx-container", "span"])
def test_mathjax_svg(drawn, latex, wrapper):
    assert sentence(tag(wrapper, tag("svg", svg("math", drawn), attributes="height=2ex"))) == f"${latex}$"


@pytest.mark.parametrize(
    ("drawn", "latex"),
    [
        (span("mord", "x", span("msupsub", stack("2"))), "x^{2}"),
        (span("mord", "x", span("msupsub", stack("n", below=True))), "x_{n}"),
        (span("mord", "x", span("msupsub", stack("n", "2", below=True))), "x_{n}^{2}"),
        (span("mfrac", stack("b", span("frac-line"), "a", below=True)), r"\frac{a}{b}"),
        (span("mord sqrt", stack("x", "<svg></svg>")), r"\sqrt{x}"),
        (span("mop op-limits", stack(span("mtight", "i"), span("mop", "∑"), span("mtight", "n"))), r"\sum _{i}^{n}"),
    ],
)
def test_katex_html(drawn, latex):
    assert sentence(span("katex", span("katex-html", span("base", drawn)))) == f"${latex}$"


@pytest.mark.parametrize(
    "markup",
    [
        '<span data-formula="a^2+b"><svg><path/></svg></span>',
        '<span data-tex="a^2+b"></span>',
        '<mjx-container><svg><g data-mml-node=math data-latex="a^2+b"></g></svg></mjx-container>',
        '<span class=ql-formula data-value="a^2+b"><span class=katex>a2+b</span></span>',
        '<span class="math inline">a^2+b</span>',
        '<img alt="$a^2+b$" src=f.png>',
        '<img class=latex alt="\\(a^2+b\\)" src=f.png>',
        '<img src="https://tex.example/latex.php?latex=a%5E2%2Bb&bg=fff">',
        '<img src="https://latex.example/svg.image?\\dpi{110}a^2+b">',
    ],
)
def test_source_is_taken_from_wherever_the_page_keeps_it(markup):
    assert sentence(markup) == "$a^2+b$"


def test_result_of_a_calculation_is_no_formula():
    assert sentence('<span data-formula="price*2">42</span>') == "42"


@pytest.mark.parametrize(
    "markup",
    [
        "<d-math>x^{2}</d-math>",
        '<script type="math/mml"><math><msup><mi>x</mi><mn>2</mn></msup></math></script>',
        '<span data-mathml="<math><msup><mi>x</mi><mn>2</mn></msup></math>"><svg></svg></span>',
    ],
)
def test_source_in_other_holders(markup):
    assert written(f"<p>So {markup}.") == "So $x^{2}$."
