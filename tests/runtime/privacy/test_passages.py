from hypothesis import given
from hypothesis import strategies as st

from assay.runtime.privacy.passages import Passages

WORDS = [f"w{n}" for n in range(200)]


@given(st.integers(23, 200), st.data(), st.sampled_from([" ", "\n> ", ", ", " **"]))
def test_any_23_words_are_found_in_any_layout(length, data, gap):
    start = data.draw(st.integers(0, length - 23))
    passages = Passages([(" ".join(WORDS[:length]), "ours")])
    assert list(passages.within(f"Before {gap.join(WORDS[start : start + 23]).upper()} after"))


@given(st.integers(0, 185))
def test_15_words_could_be_anyones(start):
    passages = Passages([(" ".join(WORDS), "ours")])
    assert not list(passages.within(" ".join(WORDS[start : start + 15])))


def test_a_script_without_spaces():
    text = "".join(map(chr, range(0x4E00, 0x4E60)))
    assert list(Passages([(text, "ours")]).within(f"x{text[10:40]}y"))
