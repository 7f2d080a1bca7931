"""Each format draws the same blocks, and keeps any text as text."""

import html
import re

import click
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from assay.core.views.blocks import (
    Fields,
    Heading,
    Items,
    Section,
    Table,
    Verbatim,
    and_more,
    badge,
    dim,
)
from assay.core.views.html import as_html
from assay.core.views.markdown import as_markdown
from assay.core.views.terminal import as_terminal
from assay.core.views.text import one_line

VIEW = [
    Section((badge("fail"), "a", dim("")), [Fields([("expected", "no"), ("got", "yes")])]),
    Table(("suite", "prompt", "pass"), [["s", None, "7"], ["longer", "", "10"]]),
    Table(("metric",), []),
    Items(["one", "", "two"]),
    and_more(0),
    Heading("Tapes"),
    Table(("tape",), [], if_empty="No tapes."),
]
PIECES = [
    *"\\`*_[]()|~$@#+->=<&!:\"' \t\n\r\x00\x07\x9b\u202e日",
    *("a", "1", "1.", "2)", "    ", "```", "<b>", "</td>", "&amp;", "\x1b[2J", "http://a.b", "---"),
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)
quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def terminal(*blocks):
    return [click.unstyle(line) for line in as_terminal(blocks)]


def everywhere(text):
    return [
        Heading(text),
        text,
        Items([text]),
        Table((text, "b"), [[dim(text), "c"]]),
        Section(text, [Fields([("label", text)]), Verbatim(text)]),
    ]


def tags(page):
    return re.findall(r"<(/?\w+)", page)


def rendered(blocks):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(as_markdown(blocks))


def test_the_terminal():
    assert terminal(*VIEW) == [
        *("FAIL a", "  expected  no", "  got       yes", ""),
        *("suite   pass", "s       7", "longer  10", ""),
        *("one", "two", ""),
        *("Tapes", "No tapes."),
    ]


def test_markdown():
    assert as_markdown(VIEW).split("\n\n") == [
        "### **FAIL** a",
        "- expected: no\n- got: yes",
        "| suite | pass |\n|---|---|\n| s | 7 |\n| longer | 10 |",
        "- one\n- two",
        "## Tapes",
        "No tapes.\n",
    ]


def test_html():
    page = as_html(VIEW)
    assert re.sub("<.*?>", " ", page).split() == [
        *("FAIL", "a", "expected", "no", "got", "yes", "suite", "pass", "s", "7", "longer", "10"),
        *("one", "two", "Tapes", "No", "tapes."),
    ]
    assert [tags(page).count(tag) for tag in ("table", "tr", "li")] == [2, 5, 2]


def test_columns_line_up_beside_wide_characters_colours_and_tabs():
    rows = [["日本", "a"], [badge("pass", "abcde"), "b"], ["\t", "c"]]
    assert terminal(Table(("x", "y"), rows))[1:] == ["日本   a", "abcde  b", "\\t     c"]


@quick
@given(texts)
def test_no_text_steers_a_terminal(text):
    drawn = "".join(as_terminal(everywhere(text)))
    assert drawn.count("\x1b") == "".join(as_terminal(everywhere("a"))).count("\x1b")
    assert not set(drawn) & set("\n\r\x00\x07\x9b\u202e")


@quick
@given(texts)
@example("1. a")
@example("    # a")
@example("a ##")
def test_no_text_becomes_markdown(text):
    page = rendered(everywhere(text))
    assert tags(page) == tags(rendered(everywhere("a")))
    assert html.unescape(re.search("<h2>(.*)</h2>", page)[1]) == one_line(text).strip()


@quick
@given(texts)
def test_no_text_becomes_html(text):
    page = as_html(everywhere(text))
    assert tags(page) == tags(as_html(everywhere("a")))
    assert html.unescape(re.search("<p>(.*)</p>", page)[1]) == one_line(text)
