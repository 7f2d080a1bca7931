import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.evals.checks.differences import phrase_difference, text_difference
from assay.testing import Scripted

LONG = "The quick brown fox jumps over the lazy dog. " * 20


def field(equals):
    return {"json_field": {"path": "a", "equals": equals}}


@pytest.mark.parametrize(
    ("check", "answer", "told"),
    [
        ({"equals": "refund"}, '"refund"', "the answer is a JSON string"),
        ({"equals": '"refund"'}, "refund", "the expected text is a JSON string"),
        ({"equals": "a b"}, "a  b", 'at character 3 it has a space instead of "b": "a \\x20b"'),
        ({"equals": "a b"}, "a\nb", 'a line break instead of a space: "a\\nb", not "a b"'),
        ({"equals": "a b"}, "a\tb", "a tab instead of a space"),
        ({"equals": "pay"}, "p\u0430y", 'U+0430 CYRILLIC SMALL LETTER A instead of "a"'),
        ({"equals": "ace"}, "\u0430ce", "U+0430 CYRILLIC"),
        ({"equals": "1-2"}, "1\u20132", "U+2013 EN DASH"),
        ({"equals": "ok"}, "o\u200dk", 'U+200D ZERO WIDTH JOINER instead of "k": "o\\u200dk"'),
        ({"equals": "\u2764"}, "\u2764\ufe0f", "VARIATION SELECTOR-16 instead of the end"),
        ({"equals": LONG + "cat"}, LONG + "cot", 'character 902 it has "o" instead of "a"'),
        ({"equals": LONG}, LONG + "More.", 'dog. More.", not "…'),
        ({"starts_with": "Dear Ada"}, "Dear\nAda, hello", "a line break instead of a space"),
        ({"contains": "New York"}, "It is New\nYork.", '"New\\nYork." comes close'),
        ({"icontains": "new york"}, "It is New  York.", "a space instead of"),
        ({"markers": ["New York"]}, "It is New\nYork.", "comes close"),
        ({"ends_with": "Done"}, "Done\u200d", 'it goes on with "\\u200d"'),
        (field(5), '{"a": "5"}', 'a is "5", which is text and not a number'),
        (field(True), '{"a": "true"}', "which is text and not a boolean"),
        (field(1), '{"a": true}', "which is a boolean and not a number"),
        (field([1]), '{"a": "[1]"}', "which is text and not a list"),
        (field("[1]"), '{"a": [1]}', "is a list, and what is expected is text that holds JSON"),
        (field("x y"), '{"a": "x  y"}', 'a is "x \\x20y"; at character 3'),
        (field("x"), '{"a": "x "}', "a space instead of the end"),
        (field({"b": [LONG, 2]}), json.dumps({"a": {"b": [LONG, 3]}}), "a.b[1] is 3"),
        (field({"b": 1}), '{"a": {"b ": 1}}', 'lacks the key "b" and has the extra key "b "'),
        (field([1, 2]), '{"a": [1]}', "a has 1 item, not 2"),
        (
            {"tool_called": {"name": "f", "arguments": {"n": 5}}},
            Scripted(tool_calls=[("f", {"n": "5", "more": 1})]),
            'arguments.n is "5", which is text and not a number',
        ),
    ],
)
def test_a_difference_that_is_hard_to_see_is_told(project, server, check, answer, told):
    server.script = answer
    project.suite(checks=[check], tools=[{"name": "f"}] if "tool_called" in check else None)
    ran = project.assay("run", "suite.yaml")
    assert ran.code == 1
    assert told in ran.out


def test_a_plain_difference_needs_no_words():
    for expected, got in (("yes", "no"), ("card_lost", "card_found"), ("да", "нет")):
        assert text_difference(expected, got) == ""
    assert phrase_difference("refund", "We will re send it.") == ""


@given(st.text(), st.text(), st.text(min_size=1, max_size=3), st.text(min_size=12))
def test_a_late_difference_is_always_found_and_is_told_on_one_line(one, other, more, start):
    told = text_difference(start + one, start + one + more)
    assert f"at character {len(start + one) + 1:,} " in told
    assert told.isprintable()
    assert (text_difference(one, other) + phrase_difference(one, other)).isprintable()
