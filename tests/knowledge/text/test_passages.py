from hypothesis import given
from hypothesis import strategies as st

from assay.knowledge.text.passages import PASSAGE_CHARS, split_passages

BLOCKS = [
    "# Heading",
    "Title\n~~~~~",
    "A {} sentence. Another one follows.",
    "```sh\n# {} in code\n\nrun it\n```",
    "```\nan unclosed {} fence",
    "- {} item\n" * 90,
    "Long {} text. " * 80,
    "{}" + "字" * 2000,
    "---",
]


@given(st.lists(st.sampled_from(BLOCKS), max_size=6), st.sampled_from(["\n\n", "\n\n\n"]))
def test_passages_are_bounded_slices_that_miss_no_text(blocks, gap):
    source = gap.join(block.replace("{}", "MARK") for block in blocks)
    passages, end = split_passages(source), 0
    for passage in passages:
        assert passage.start >= end
        end = passage.start + len(passage.text)
        assert source[passage.start : end] == passage.text
        assert len(passage.text) <= 3 * PASSAGE_CHARS
    assert sum(passage.text.count("MARK") for passage in passages) == source.count("MARK")


def test_a_rule_at_the_top_is_not_front_matter_and_badges_are_not_text():
    assert "Keys rotate." in split_passages("---\nKeys rotate.\n\n---\nMore.")[0].text
    assert split_passages("# Ferry\n\n[![CI](https://x.test/a.svg)](https://x.test)\n") == []
    badge = ".. image:: https://x.test/a.svg\n    :alt: CI status\n\n"
    [passage] = split_passages(f"Ferry\n=====\n\n{badge}Keys rotate.")
    assert (passage.topic, passage.text) == ("Ferry", "Keys rotate.")
