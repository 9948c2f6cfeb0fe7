"""Markdown's syntax. Text is escaped only where it would otherwise turn into markup, so that it stays easy to read."""

import re
from collections.abc import Iterable

_MAY_BE_SYNTAX = re.compile(r"[\\`*_\[\]<&~$]")
_SYNTAX = re.compile(
    r"""
      \\(?=[!-/:-@\[-`{-~]|\s*\Z|\s*\u2028) | `
    | (?<!\s)\* | \*(?!\s)
    | (?<![^\W_])_ | _(?![^\W_])
    | (?<=\])\(
    | <(?![\s=\d$-]) | <(?=[^\s<]*@) | <\Z
    | &(?=\#?\w+;)
    | ~(?=~|\Z) | (?<=~)~ | \A~
    """,
    re.VERBOSE,
)
# Pages that load MathJax or KaTeX carry their formulas as TeX in the text.
_TEX = re.compile(
    r"\\\((?P<inline>(?:(?!\\[()]).){1,1000}+)\\\)"
    r"|\\\[(?P<display>(?:(?!\\[\[\]]).){1,2000}+)\\\]"
    r"|\$\$(?P<dollars>[^$]{1,2000}+)\$\$"
    r"|(?<![\w$])\$(?P<dollar>(?=[^$]{0,300}?(?:\\[a-zA-Z]|[_^]))[^\s$][^$]{0,300}+)(?<!\s)\$(?![\w$])"
)
_LINE_START = re.compile(
    r"^(?:(?=#{1,6}(?: |$)|>|[-+*](?: |$)|[-=:| ]+$|(?:[*_] ?){3,}$|~~~)|\d{1,9}(?=[.)](?: |$)))", re.MULTILINE
)
_DEFINITION = re.compile(r"(?<=\]):")
_BACKTICKS = re.compile("`+")
_SAFE_TARGET = re.compile(r'[^ ()<>\\`|"]*+(?:\([^ ()<>\\`|"]*+\)[^ ()<>\\`|"]*+)*+')
_UNSAFE_IN_TARGET = {ord(char): f"%{ord(char):02X}" for char in ' ()<>\\`|"'}


def may_be_syntax(text: str) -> bool:
    """False for most text, which `escape` would leave as it is."""
    return bool(_MAY_BE_SYNTAX.search(text))


def escape(text: str, *, in_label: bool = False, before_markup: bool = False, keeps_tex: bool = True) -> str:
    r"""Text that stays text anywhere but at the start of a line.

    >>> print(escape("[a](b), 2 * 3, snake_case, <b>"))
    [a]\(b), 2 * 3, snake_case, \<b>
    """
    if _MAY_BE_SYNTAX.search(text):
        may_have_tex = keeps_tex and not in_label and ("\\" in text or "$" in text)
        text = _around_tex(text) if may_have_tex else _escaped(text, in_label)
    if before_markup and text.endswith("!"):
        return text[:-1] + "\\!"
    return text


def _escaped(text: str, in_label: bool = False) -> str:
    text = _SYNTAX.sub(r"\\\g<0>", text)
    return text.replace("[", "\\[").replace("]", "\\]") if in_label else text


def _around_tex(text: str) -> str:
    written, end = [], 0
    for tex in _TEX.finditer(text):
        is_display = tex.lastgroup in ("display", "dollars")
        written += [_escaped(text[end : tex.start()]), formula(tex[tex.lastgroup or 0], is_display)]
        end = tex.end()
    return "".join(written) + _escaped(text[end:])


def escape_line_starts(text: str) -> str:
    """Keep lines of a paragraph from becoming headings, lists, rules, fences or link definitions."""
    if "\n" in text or _LINE_START.match(text):
        text = _LINE_START.sub(r"\g<0>\\", text)
    if (
        text.startswith("[")
        and (colon := _DEFINITION.search(text))
        and "](" not in text[: colon.start()].replace("\\](", "")
    ):
        return f"{text[: colon.start()]}\\{text[colon.start() :]}"
    return text


def formula(latex: str, is_display: bool) -> str:
    """LaTeX between dollar signs. It ignores spaces, so a space can break up what would be a link or a tag."""
    latex = " ".join(latex.split()).replace("](", "] (").replace("`", "'")
    latex = re.sub(r"<(?=\S)|<$", "< ", latex)
    fence = "$$" if is_display else "$"
    return f"{fence}{latex}{fence}"


def code_span(code: str) -> str:
    fence = "`" * (_longest_backtick_run(code) + 1)
    padding = " " if "`" in code else ""
    return f"{fence}{padding}{code}{padding}{fence}"


def fenced(code: str, language: str) -> str:
    fence = "`" * max(3, _longest_backtick_run(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def _longest_backtick_run(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)


def destination(url: str) -> str:
    """A URL that cannot end its link early. Balanced brackets, as in Wikipedia's addresses, stay."""
    return url if _SAFE_TARGET.fullmatch(url) else url.translate(_UNSAFE_IN_TARGET)


def table_row(cells: Iterable[str]) -> str:
    """A line of a pipe table, from cells that are each on one line."""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def table_head(cells: list[str]) -> str:
    return f"{table_row(cells)}\n{table_row(['---'] * len(cells))}"
