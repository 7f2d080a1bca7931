"""What the manual names must exist: pages, headings, commands, flags and files."""

import re
import runpy
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import click
import pytest

from assay.cli import assay
from assay.integrations.pytest import plugin as pytest_plugin

_FLAG = re.compile(r"(?<![\w-])(?:--[a-z][a-z\d-]*|-[a-z]\b)")
_CHECKOUT_PATH = re.compile(r"(?<![\w/.~-])(?:examples|scripts|src/assay|\.ci)/[\w./-]*")
_TEST_PATH = re.compile(r"(?:pytest|scripts/test)\b.* ((?:tests|benchmarks)/[\w./-]+)")
# Flags that a page names alone, and that belong to another program.
_FOREIGN = {
    "performance.md": {"--max-connections", "--max-tasks"},
    "promptfoo.md": {"-r", "--grader", "--repeat", "--filter-pattern", "--filter-metadata"},
}


def _below(command):
    if not isinstance(command, click.Group):
        return {}
    context = click.Context(command)
    return {name: command.get_command(context, name) for name in command.list_commands(context)}


def _flags(command):
    """Those of the command, and of any below it."""
    own = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return own.union(["--help"], *map(_flags, _below(command).values()))


def _pytest_flags():
    flags = set()
    group = SimpleNamespace(addoption=lambda name, **_: flags.add(name))
    pytest_plugin.pytest_addoption(
        SimpleNamespace(getgroup=lambda *_: group, addini=lambda *_, **__: None)
    )
    return flags


def unknown_words(code, foreign=()):
    """The subcommands and flags of Assay's that this piece of code names and Assay lacks."""
    code = re.sub(r'"[^"]*"', "TEXT", code)
    flags = set(_FLAG.findall(code))
    for_pytest = {flag for flag in flags if flag.startswith("--assay-")}
    unknown = for_pytest - _pytest_flags()
    if called := re.match(r"(?:.*[ /(])?assay ([a-z-].*)", code):
        words = called[1].split()
    elif code.startswith("-") or code.split()[0] in _below(assay):
        words = code.split()
    else:
        return unknown
    command = assay
    while words and re.fullmatch(r"[a-z][a-z-]*", words[0]) and _below(command):
        if words[0] not in _below(command):
            return unknown | {words[0]}
        command = _below(command)[words.pop(0)]
    named = set(_FLAG.findall(" ".join(words))) - for_pytest
    return unknown | named - _flags(command) - set(foreign)


def _code(page):
    inline = [span.content for span in page.spans if span.type == "code_inline"]
    unrun = [line for block in page.blocks if block.unrun for line in block.text.splitlines()]
    return [code for code in inline + unrun if code.strip()]


def _anchors(page):
    pairs = zip(page.tokens, page.tokens[1:], strict=False)
    titles = [inline.content for opening, inline in pairs if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def _links(page):
    addresses = [span.attrs.get("href") or span.attrs.get("src") for span in page.spans]
    return [link for link in map(urlsplit, filter(None, addresses)) if not link.scheme]


def test_links_resolve(page, read_page):
    def resolves(link):
        path = page.path.parent / unquote(link.path) if link.path else page.path
        return path.exists() and (not link.fragment or link.fragment in _anchors(read_page(path)))

    assert [link.geturl() for link in _links(page) if not resolves(link)] == []


def test_commands_and_flags_exist(page):
    foreign = _FOREIGN.get(page.path.name, ())
    found = {code: unknown_words(code, foreign) for code in _code(page)}
    assert {code: unknown for code, unknown in found.items() if unknown} == {}


def test_files_and_benchmarks_exist(page, checkout):
    code = "\n".join(_code(page))
    paths = [*_CHECKOUT_PATH.findall(code), *_TEST_PATH.findall(code)]
    assert [path for path in paths if not (checkout / path).exists()] == []
    for name, arguments in re.findall(r"-m benchmarks\.(\w+)(.*)", code):
        source = (checkout / f"benchmarks/{name}.py").read_text("utf-8")
        assert [flag for flag in _FLAG.findall(arguments) if f'"{flag}"' not in source] == []


def test_the_readme_leads_to_every_page(checkout, read_page):
    def linked_from(*paths):
        return {(p.parent / link.path).resolve() for p in paths for link in _links(read_page(p))}

    readme, guides = checkout / "README.md", set(checkout.glob("docs/*.md"))
    assert guides - linked_from(readme) == set()
    assert set(checkout.glob("docs/reference/*.md")) - linked_from(readme, *guides) == set()


def test_the_generated_pages_are_current(checkout):
    pages = runpy.run_path(str(checkout / "scripts/reference"))["pages"]()
    stale = [path.name for path, text in pages.items() if path.read_text("utf-8") != text]
    assert stale == [], "Run .venv/bin/python scripts/reference"


def test_only_a_handful_of_blocks_are_not_run(checkout, read_page):
    pages = map(read_page, [checkout / "README.md", *checkout.glob("docs/**/*.md")])
    assert sum(bool(block.unrun) for page in pages for block in page.blocks) <= 8


@pytest.mark.parametrize(
    ("code", "unknown"),
    [
        ("assay rnu suite.yaml", {"rnu"}),
        ("assay run PATH --every 30m", {"--every"}),
        ("kb receipt check", {"check"}),
        ("--no-such-flag N", {"--no-such-flag"}),
        ("pytest -x --assay-rewind", {"--assay-rewind"}),
        ("claude mcp add assay -- assay kb serve --port 1", {"--port"}),
        ('assay agent "Fix --this" --allow write', set()),
    ],
)
def test_unknown_words_are_found(code, unknown):
    assert unknown_words(code) == unknown
