import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.runtime.quotes.finding import Locator, find_quote, find_quotes

WORDS = ["tokens", "expire", "after", "cache", "größe", "must", "rotate", "max_age", "daily"]
sentences = st.lists(st.sampled_from([*WORDS, "15", "2.5", "not"]), min_size=3, max_size=9)


@pytest.mark.parametrize(
    ("quote", "source"),
    [
        ("Never share a cache.", "**Never** share a `cache`."),
        ("Tokens expire after 15 minutes.", "Tokens expire\r\n> after 15\u00a0minutes."),
        ("See the guide for more.", "See the [guide](https://x.test/for/2) for more."),
        ('It\'s "final" - 5-10 days', "It’s “ﬁnal” — 5–10 days"),
        ("set max_age to 5", "Set max\\_age to <code>5</code>"),
        ("Restart server daily", "Restart the server daily"),
        ("Steps: stop it. Wait", "Steps:\n1. stop it\n2. Wait"),
        ("a < b", "a &lt; b"),
        ("令牌在15分钟后过期。", "令牌在**15分钟**后\n过期。"),
        ("café opens", "cafe\u0301 opens"),
    ],
)
def test_layout_is_repaired_to_the_sources_own_text(quote, source):
    span = find_quote(quote, f"Before it.\n\n{source} \n\nAfter it.")
    assert (span.text, span.exact) == (source, False)


@pytest.mark.parametrize(
    ("quote", "source"),
    [
        ("expires after 30 minutes", "expires after 15 minutes"),
        ("5 days", "It takes 2.5 days"),
        ("30 days", "It takes 130 days"),
        ("the limit is 10", "the limit is 10,000"),
        ("the limit is 10.", "the limit is 10.5"),
        ("offset is 5", "offset is -5"),
        ("holds 102 rows", "holds 10² rows"),
        ("takes 5 Mb", "takes 5 MB"),
        ("pass -V to it", "pass -v to it"),
        ("safe to share", "unsafe to share"),
        ("You can", "You can't"),
        ("You must share it", "You must **not** share it"),
        ("You must ... share it", "You must not share it"),
        ("It is now kept", "It is not kept"),
        ("It is notable", "It is not able"),
        ("x > 5", "x < 5"),
        ("x == 5", "x != 5"),
        ("costs $5", "costs €5"),
        ("has few users", "has a few users"),
        ("read grid[0] first", "read grid[0][1] first"),
        ("see [it](https://x.test/v3)", "see [it](https://x.test/v2)"),
        ("令牌会过期", "令牌不会过期"),
        ("", "anything"),
        ("**", "anything"),
    ],
)
def test_a_changed_meaning_is_never_bridged(quote, source):
    assert find_quote(quote, source) is None


def test_a_verbatim_place_beats_an_earlier_repaired_one():
    source = "Keys *rotate* daily.\nKeys rotate daily.\nKeys rotate daily."
    spans = list(find_quotes("Keys rotate daily.", source))
    assert [str(Locator.of(source, span.start, span.end)) for span in spans] == ["L2-L2", "L3-L3"]


@given(sentences, st.data())
def test_any_layout_is_found_and_located(words, data):
    marks, gaps = st.sampled_from(["", "**", "`", "_"]), st.sampled_from([" ", "\n", "\r\n> "])
    dressed = "".join(
        f"{(mark := data.draw(marks))}{word}{mark}{data.draw(gaps)}" for word in words
    )
    source = f"# Title\x0c\n\n{dressed}\nEnd"
    span = find_quote(" ".join(words), source)
    assert span.text == source[span.start : span.end]
    locator = Locator.of(source, span.start, span.end)
    assert locator.first == 3
    assert Locator.parse(str(locator)).holds(span.text, source)
    assert not Locator(locator.first - 1, locator.last).holds(span.text, source)


@given(sentences, st.data())
def test_a_word_put_in_or_left_out_is_never_found(words, data):
    at = data.draw(st.integers(1, len(words) - 1))
    changed = [*words[:at], data.draw(st.sampled_from(["never", "16", "only"])), *words[at:]]
    plain, other = (f"Start {' '.join(each)} end" for each in (words, changed))
    assert find_quote(plain, other) is None
    assert find_quote(other, plain) is None


@given(st.text(max_size=8), st.text(max_size=40))
def test_whatever_is_found_is_the_sources_text(quote, source):
    span = find_quote(quote, f"{source} {quote}")
    assert span is None or span.text == f"{source} {quote}"[span.start : span.end] != ""


@pytest.mark.parametrize("text", ["", "12", "L0-L1", "L5-L4", "L1-L2 x"])
def test_a_malformed_locator_is_none(text):
    assert Locator.parse(text) is None
