"""What is written is read back, and anything else is refused in words: never by a crash."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.core.config import load_config
from assay.core.errors import InputError
from assay.core.files.front_matter import split_front_matter
from assay.core.files.rows import read_rows
from assay.core.files.scalars import as_data
from assay.core.files.yaml_reader import line_of, read_yaml
from assay.core.pages.reading import parse_page
from assay.ledger.records import Usage
from assay.models.records import Reply, Request, Tool
from assay.models.tapes.files import Entry, Header, Tape, read_tape, write_tape
from assay.runtime.decoding import decode_calls, decode_json, invented_value
from assay.runtime.quotes.finding import Locator, find_quotes

PATH = Path("file")
SCALARS = st.none() | st.booleans() | st.integers() | st.text(max_size=8)
DATA = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.text(max_size=4), DATA, max_size=3)


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=14).map("".join)


@st.composite
def damaged(draw, content):
    """`content` with a few bytes cut out, or others put in their place."""
    start = draw(st.integers(0, len(content)))
    noise = st.binary(max_size=3) | st.sampled_from([b'"', b"[", b"\n", b"null", b"\\ud800", b"-1"])
    return content[:start] + draw(noise) + content[start + draw(st.integers(0, 9)) :]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@given(OBJECTS, st.sampled_from(["{}", "```json\n{}\n```", "Here it is: {}\nDone."]))
def test_a_decision_is_found_in_any_wrapping(data, wrapping):
    assert decode_json(wrapping.format(json.dumps(data))).data == data


@given(OBJECTS, st.data())
def test_a_cut_decision_is_never_completed(data, more):
    text = json.dumps(data)
    with pytest.raises(ValueError, match="JSON"):
        decode_json(text[: more.draw(st.integers(0, len(text) - 1))])


@given(st.lists(st.text("abé1_", min_size=1, max_size=4), min_size=1, max_size=4))
def test_a_restatement_may_hold_only_whole_words_of_the_original(words):
    original = ", ".join(words).upper()
    assert invented_value(words, original) is None
    assert invented_value([*words, "z"], f"{original} az z.5") == "z"


@settings(max_examples=200)
@given(
    made_of(
        *'{}[]",: \n\\1',
        *("```", '"name"', '"arguments"', '"tool_calls"', '"function"', '"answer"', "1e999"),
        *("<function=f>", "<parameter=a>", "<parameter=b>", "</parameter>", "[TOOL_CALLS]f[ARGS]"),
        *('"\\ud800"', '{"name": "f", "arguments": ', "<tool_call>f<arg_key>a</arg_key>"),
    )
)
def test_any_reply_gives_calls_or_a_reason(text):
    tool = Tool("f", "", {"properties": {"a": True, "b": {"type": "integer"}}})
    with suppress(ValueError):
        assert isinstance(decode_calls(text, Request((), tools=(tool,))), str | tuple)


def tape_of(*calls):
    header = Header(run="r", recorded=datetime(2025, 1, 2, tzinfo=UTC), passed=True)
    entries = [
        Entry(asked="m", request=request, reply=Reply(text=text, usage=Usage()), fingerprint="f")
        for request, text in calls
    ]
    return Tape(header, entries)


@settings(max_examples=40)
@given(st.lists(st.tuples(OBJECTS, st.text("a\n\r\u2028\x85\0é\ufeff")), max_size=3))
def test_a_tape_is_read_back(folder, calls):
    write_tape(folder / "tape.jsonl", tape_of(*calls))
    assert read_tape(folder / "tape.jsonl") == tape_of(*calls)


@pytest.fixture(scope="module")
def tape_bytes(folder):
    write_tape(folder / "sound.jsonl", tape_of(({"a": [1]}, "ok")))
    return (folder / "sound.jsonl").read_bytes()


@given(st.data())
def test_a_damaged_tape_is_read_or_refused_by_name(folder, tape_bytes, data):
    path = folder / "damaged.jsonl"
    path.write_bytes(data.draw(damaged(tape_bytes)))
    try:
        assert len(read_tape(path).entries) <= 1
    except InputError as error:
        assert path.name in str(error)


@given(st.lists(OBJECTS, max_size=3), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_rows_are_read_back_with_their_lines(folder, rows, encoding):
    lines = [json.dumps(row, ensure_ascii=False) for row in rows]
    for name, text in (("r.jsonl", "\r\n".join(lines)), ("r.json", "[" + ",\n".join(lines) + "]")):
        (folder / name).write_bytes(text.encode(encoding))
        read = [(place.line, as_data(row)) for place, row in read_rows(folder / name)]
        assert read == list(enumerate(rows, 1))


SOUND = {
    "c.csv": b'Title\nid;a\n1;"x\ny"\n',
    "c.json": b'[{"a": [1.10, "x"]},\n{"a": {}}]',
    "c.jsonl": b'{"a": [1.10, "x"]}\n{"a": {}}\n',
    "c.yaml": b"- &x {a: [1.10, 'x']}\n- <<: *x\n  b: |\n    text\n",
}


@settings(max_examples=200)
@pytest.mark.filterwarnings("ignore::assay.core.errors.InputWarning")
@given(st.sampled_from(sorted(SOUND)), st.data())
def test_damaged_rows_are_read_or_refused_by_name(folder, name, data):
    (folder / name).write_bytes(data.draw(damaged(SOUND[name])))
    try:
        assert all(name in str(place) for place, _ in read_rows(folder / name, ["a"]))
    except InputError as error:
        assert name in str(error)


@given(damaged(b'[roles]\ndefault = "a"\n[models.a]\nmodel = "ollama:a"\nlocal = true\n'))
def test_a_damaged_configuration_is_read_or_refused_by_name(tmp_path_factory, content):
    folder = tmp_path_factory.getbasetemp() / "configuration"
    folder.mkdir(exist_ok=True)
    (folder / "assay.toml").write_bytes(content)
    try:
        assert load_config(folder).root == folder
    except InputError as error:
        assert "assay.toml" in str(error)


@given(st.dictionaries(st.text("ab", min_size=1), DATA, max_size=3), st.booleans())
def test_yaml_is_read_back_with_its_aliases(data, flow):
    document = {"first": data, "again": data}
    assert read_yaml(PATH, text=yaml.safe_dump(document, default_flow_style=flow)) == document


@settings(max_examples=200)
@given(
    made_of(*"[]{},\n\t\"'|?#a", ": ", "- ", "  ", "&x ", "*x", "<<: ", "!t ", "---\n", "\\ud800")
)
def test_any_yaml_gives_a_value_and_a_line_or_an_input_error(text):
    with suppress(InputError):
        read_yaml(PATH, text=text)
        assert 1 <= line_of(PATH, ("a", 0), text) <= text.count("\n") + 2


@settings(max_examples=200)
@given(
    made_of(
        *("---\n", "...\n", "\n", " ", "# Title\n", "id: a\ntype: claim\n", "- ", "[", "]", "{}"),
        *("scope: global\nstatus: active\n", "triggers: ", "review_by: ", "assay_format: ", "1\n"),
    )
)
def test_front_matter_loses_nothing_or_is_refused(text):
    with suppress(InputError):
        parts = split_front_matter(text, PATH)
        assert "\n".join(text.split("\n")[parts.body_line - 1 :]).endswith(parts.body)
        if parts.header is not None:
            assert "\n".join(text.split("\n")[parts.header_line - 1 :]).startswith(parts.header)
    with suppress(InputError):
        assert parse_page(f"---\n{text}---\nBody", PATH).id


MARKDOWN = made_of(
    *(
        "not ",
        "a ",
        "the ",
        "Cache",
        "é",
        "日本",
        "2.5",
        "-5",
        "&amp;",
        "<=",
        "\n",
        "\r\n",
        " ",
        ".",
    ),
    *("**", "`", "[a b]", "(x)", "[^1]", "<b>", "> ", '"', "'"),
)


@settings(max_examples=200)
@given(MARKDOWN, MARKDOWN, MARKDOWN)
def test_a_span_is_the_sources_own_text_on_the_lines_that_it_names(before, quote, after):
    source = before + quote.replace("**", "") + after
    for span in find_quotes(quote, source):
        assert span.text == source[span.start : span.end]
        assert not span.exact or span.text == quote.strip()
        assert Locator.of(source, span.start, span.end).holds(span.text, source)


@given(st.lists(st.sampled_from(["keep", "cache", "5", "days", "safe"]), min_size=2), st.data())
def test_a_quote_is_found_through_layout_but_not_past_a_word(words, data):
    gap = data.draw(st.sampled_from([" ", "\n", " **", "` ", " the "]))
    quote = " ".join(words)
    assert list(find_quotes(quote, gap.join(words)))
    assert not list(find_quotes(quote, f"{gap}not{gap}".join(words)))
