import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.knowledge.text.outline import Outline


def facts(text, name="doc.md"):
    return [sentence.statement for sentence in Outline(text, name).facts]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Keys\n\nWelcome! Keys rotate\n**daily**. Any questions?", ["Keys rotate daily."]),
        (
            "Ferry reads tar files. It retries twice.",
            ["Ferry reads tar files.", "Ferry reads tar files. It retries twice."],
        ),
        ("## Uploads\n\nIt retries twice.", ["Uploads: It retries twice."]),
        (
            "Never do these:\n\n- Share keys.\n- Log tokens\n  - in tests\n\nKeys rotate daily.",
            [
                "Never do these: Share keys.",
                "Never do these: Log tokens",
                "Never do these: Log tokens: in tests",
                "Keys rotate daily.",
            ],
        ),
        ("## Rejected\n\n1. Redis\n2. Row locks", ["Rejected: Redis", "Rejected: Row locks"]),
        (
            "| Option | Notes |\n|---|---|\n| `ttl` | In seconds. Not cached. |",
            ["Option: `ttl`; Notes: In seconds. Not cached."],
        ),
        (
            "Rejected:\n\n- Use floats.\n\n| Key | Default |\n|---|---|\n| `ttl` | 5 |",
            ["Rejected: Use floats.", "Key: `ttl`; Default: 5"],
        ),
        (
            "Removed:\n\n| Key |\n|---|\n| `a` |\n| `b` |",
            ["Removed: Key: `a`", "Removed: Key: `b`"],
        ),
        ("Is the ledger replicated? No.", ["Is the ledger replicated? No."]),
        ("## May I reuse tokens?\n\nYes, once.", ["May I reuse tokens? Yes, once."]),
        ("Run `sync ./Pipx.toml. Now` daily.", ["Run `sync ./Pipx.toml. Now` daily."]),
        (
            "Install the tools first.\n\n```sh\napt install nss\n```",
            ["Install the tools first.", "Install the tools first. `apt install nss`"],
        ),
        (
            "```\nUsage: sync [OPTIONS]\n  -q, --quiet     Print no progress\n"
            "      --dry-run   Change nothing,\n                  as with\n"
            "                  --check before\n  -h              Help\n```",
            [
                "`-q, --quiet`: Print no progress",
                "`--dry-run`: Change nothing, as with --check before",
            ],
        ),
        (
            "```\n\t-key FILE\n\t    Where the key goes.\n\n\t-ec\n\t    Use curves.\n```",
            ["`-key FILE`: Where the key goes.", "`-ec`: Use curves."],
        ),
        (
            "Run:\n```\nsync \\\n  --from  my old disk \\\n  --to  my new disk\n```",
            ["Run: `sync \\` `--from  my old disk \\` `--to  my new disk`"],
        ),
        ("Keys rotate. See #284 (@dev)\n\nCloses #17, fixes #32.\n\nPR #34", ["Keys rotate."]),
        ("Still open:\n\n- #12\n\nBug #5 is back.", ["Still open: #12", "Bug #5 is back."]),
        ("# Contents\n\n- [Usage](#usage)\n  - [`up([x])`](api.md#up)\n\n[Read more](a.md)", []),
        ("Shells that work:\n\n- [Z shell](#zsh)", ["Shells that work: Z shell"]),
        ("## Plugins\n\n- [Key sync](https://example.org)", ["Plugins: Key sync"]),
        ("## On Arch\n```\npacman -S ferry\n```\n```\nok\n```", ["On Arch: `pacman -S ferry`"]),
        (
            "## [Set-up](a.md) <a name=x></a>\n\n- Keep nothing:<br/>\n\n      set keep off",
            ["Set-up: Keep nothing: set keep off"],
        ),
        (
            "## Ferry does not...\n\n* **Manage keys.** Another tool can.",
            ["Ferry does not... Manage keys.", "Ferry does not... Another tool can."],
        ),
        (
            "Hooks:\n\n- `saved`\n\n  Runs last.\n\n  Gets a path.\n\nKeys rotate.\n\n  Logs stay.",
            [
                "Hooks: `saved`",
                "Hooks: `saved`: Runs last.",
                "Hooks: `saved`: Gets a path.",
                "Keys rotate.",
                "Logs stay.",
            ],
        ),
        ("- `sync`\n\n  Never do this:\n\n  - Skip locks.", ["Never do this: Skip locks."]),
        ("For the path, call\n```\nbat -p\n```", ["For the path, call `bat -p`"]),
        ('<p>\n<a href="#a">Key Features</a> • <a href="#b">How To Use</a>\n</p>', []),
        ("Run the tests with:\n```sh\nmake test\n```\n", ["Run the tests with: `make test`"]),
        ("```\nthe code is no fact.\n```\nKeys rotate daily", ["Keys rotate daily"]),
        ("![[a.png]]\n\n[[Key|Keys]] rotate [daily](a.md).", ["Keys rotate daily."]),
        ("令牌会过期。缓存不共享。", ["令牌会过期。", "缓存不共享。"]),
    ],
)
def test_each_fact_has_the_context_that_it_needs(text, expected):
    assert facts(text) == expected


@pytest.mark.parametrize(
    ("name", "withdrawn"),
    [
        ("a.md", "~~Logs are public.~~"),
        ("a.md", "- ~~Logs are\n  public. Really so.~~"),
        ("a.md", "<!-- Logs are public.\n\n## More\n\nSo are dumps. -->"),
        ("a.md", "<del>Logs are public.</del> <S>So are dumps.</S>"),
        ("a.md", "%% Logs are public. %%"),
        ("a.md", "[//]: # (Logs are public.)"),
        ("a.mdx", "{/* Logs are public. */}"),
        ("a.rst", ".. Logs are public.\n\n   So are dumps."),
        ("a.adoc", "// Logs are public.\n////\nSo are dumps.\n////"),
    ],
)
def test_withdrawn_text_is_no_fact(name, withdrawn):
    text = f"Keys rotate daily.\n\n{withdrawn}\n\nLocks expire hourly."
    assert facts(text, name) == ["Keys rotate daily.", "Locks expire hourly."]


@pytest.mark.parametrize(
    "fact",
    [
        "They are in Japan.",
        "Welcome emails go out hourly.",
        "Thanks to caching, builds are quick.",
        "Feel free to use up to 5 workers.",
    ],
)
def test_a_fact_that_opens_like_small_talk_is_kept(fact):
    assert facts(f"{fact} Thanks for reading. Welcome to the guide!") == [fact]


def test_a_correction_stands_and_code_hides_nothing():
    assert facts("Jobs wait ~~30~~ 60 seconds.") == ["Jobs wait 60 seconds."]
    shown = "Comments open with `<!--` and close with `-->` here."
    assert facts(shown) == [shown]
    assert facts("Title\n~~~~~\n\nKeys rotate.\n\nNext\n~~~~\n\n~~Logs stay.~~") == ["Keys rotate."]


RESTRUCTURED = """\
#######
 Ferry
#######

.. _setup:

Setup
*****

Install `the client <https://example.org/a.B>`_ with:

.. code-block:: console
    :caption: Not a fact at all

    $ pip install ferry

Start the server::

    ferry up

.. toctree::

    some other page

.. deprecated:: 2.1

    Uploads use FTP.

.. list-table::
    :header-rows: 1

    * - Key
      - Meaning
    * - ``ttl``
      - In seconds.
        Not cached.

#. Keys rotate daily.
"""


def test_restructured_text_is_read_as_its_markdown_would_be():
    found = Outline(RESTRUCTURED, "a.rst").facts
    assert {fact.topic for fact in found} == {"Ferry > Setup"}
    assert [(fact.statement, RESTRUCTURED[fact.start : fact.end][-9:]) for fact in found] == [
        ("Install the client with: `$ pip install ferry`", "all ferry"),
        ("Start the server: `ferry up`", " ferry up"),
        ("deprecated 2.1: Uploads use FTP.", " use FTP."),
        ("Key: ``ttl``; Meaning: In seconds. Not cached.", "t cached."),
        ("Keys rotate daily.", "te daily."),
    ]


def test_a_topic_holds_the_headings_above_it_and_no_sibling():
    text = "# Log\n\n## 2.0\n\n### Fixed\n\nKeys rotate.\n\n## 1.0\n\nLocks expire."
    assert [fact.topic for fact in Outline(text).facts] == ["Log > 2.0 > Fixed", "Log > 1.0"]


@pytest.mark.parametrize(
    ("name", "text", "topics"),
    [
        (
            "NEWS.md",
            "# Next\n\nKeys rotate.\n\n# 1.0\n\nLocks expire.",
            ["NEWS > Next", "NEWS > 1.0"],
        ),
        ("README.md", "### Keys\n\nKeys rotate.\n\n## Use\n\nLocks expire.", ["Keys", "Use"]),
        ("a.txt", "Keys\n====\n\nKeys rotate.\n\nUse\n====\n\nLocks expire.", ["Keys", "Use"]),
    ],
)
def test_a_first_heading_among_equals_is_no_title(name, text, topics):
    assert [fact.topic for fact in Outline(text, name).facts] == topics


PARTS = [
    "\n  -q  Print no progress",
    "Keys rotate. ",
    "It is so:",
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "# ",
    "```",
    "|",
    "---",
    "~~",
    "é",
    "::\n\n  a",
    ".. list-table::\n\n  * - a",
]


@given(st.lists(st.sampled_from(PARTS)), st.sampled_from(["a.md", "a.rst"]))
def test_sentences_are_in_order_and_within_the_text(parts, name):
    text, end = "".join(parts), 0
    for sentence in Outline(text, name).sentences:
        assert sentence.quote_start <= sentence.start <= sentence.end <= len(text)
        assert end <= sentence.start
        end = sentence.end
