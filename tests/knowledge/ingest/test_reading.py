import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.knowledge.ingest.extraction.prompt import FACT
from assay.knowledge.ingest.extraction.task import Extraction, ProposedClaim
from assay.knowledge.text.passages import PASSAGE_CHARS, split_passages
from assay.runtime.privacy.confinement import UNCONFINED

PASSAGE = """\
# Ferry

Access tokens expire after 15 minutes. Refresh tokens last 30 days.
Ferry retries three times, but it does not follow symlinks.
Set `max_parts` to at most 1,000. Plain FTP is unsupported.
If the checksum fails, the upload cannot be resumed.
Never deploy while the staging tests are red.
Welcome to the Ferry guide!
"""
RETRIES = "Ferry retries three times, but it does not follow symlinks."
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


def verdict(statement, quote):
    task = Extraction("doc.md", PASSAGE, UNCONFINED)
    findings = task.findings({key: [ProposedClaim(statement, quote)] for key in task.passages})
    return findings.rejected[0].reason if findings.rejected else "kept"


@pytest.mark.parametrize(
    ("statement", "quote"),
    [
        ("Access tokens have a lifetime of fifteen minutes.", "expire after 15 minutes"),
        ("Ferry retries 3 times.", "Ferry retries three times, but it does not follow symlinks."),
        ("Ferry never follows symlinks.", "does not follow symlinks"),
        ("Ferry ignores symlinks.", "does not follow symlinks"),
        ("`max_parts` can be set to 1000.", "Set max_parts to at most 1,000."),
        ("Ferry does not support plain FTP.", "Plain FTP is unsupported."),
        ("An upload with a failed checksum cannot be resumed.", "the upload cannot be resumed"),
    ],
)
def test_a_faithful_paraphrase_is_kept(statement, quote):
    assert verdict(statement, quote) == "kept"


@pytest.mark.parametrize(
    ("statement", "quote", "reason"),
    [
        ("Ferry retries five times.", "retries three times", "lacks the number 5"),
        ("Access tokens expire after 1 minute.", "expire after 15 minutes", "lacks the number 1"),
        ("Access tokens expire after 30 minutes.", "expire after 15 minutes", "another sentence"),
        ("Set max_part to at most 1,000.", "at most 1,000", "lacks the name max_part"),
        ("Refresh tokens last 30 days in Redis.", "last 30 days", "lacks the name Redis"),
        ("Ferry follows symlinks.", "follow symlinks", "drops a negation"),
        ("Deploy while the staging tests are red.", "Never deploy", "drops a negation"),
        ("Access tokens do not expire.", "Access tokens expire", "adds a negation"),
        ("Plain FTP is not unsupported.", "FTP is unsupported", "adds a negation"),
        ("The upload cannot be resumed.", "the upload cannot be resumed", "drops a condition"),
        ("The checksum fails.", "the checksum fails", "drops a condition"),
        ("Plain FTP is unsupported.", "last 30 days", "does not say what is cited"),
        ("Refresh tokens are encrypted, signed and audited.", "Refresh tokens", "says more"),
        ("Access tokens expire. Plain FTP is gone.", "Access tokens expire", "what is cited"),
        ("Welcome to the Ferry guide!", "Welcome to the Ferry guide!", "no fact"),
        ("such as max_parts", "max_parts", "complete sentence"),
        ("max_parts", "max_parts", "no fact"),
    ],
)
def test_what_the_passage_does_not_say_is_rejected(statement, quote, reason):
    assert reason in verdict(statement, quote)


def test_each_sentence_of_a_statement_is_a_claim_and_small_talk_is_none():
    task = Extraction("doc.md", PASSAGE, UNCONFINED)
    reply = [
        ProposedClaim(
            f"{FACT} Ferry retries three times. Ferry does not follow symlinks.", RETRIES
        ),
        ProposedClaim("Small talk", "Welcome to the Ferry guide!"),
        ProposedClaim("", "# Ferry"),
    ]
    findings = task.findings(dict.fromkeys(task.passages, reply))
    assert [(claim.statement, claim.quote) for claim in findings.claims] == [
        ("Ferry retries three times.", RETRIES),
        ("Ferry does not follow symlinks.", RETRIES),
    ]
    assert (findings.quotes.proposed, findings.rejected) == (1, [])
    assert findings.passed_over == ["Welcome to the Ferry guide!", "# Ferry"]


def test_sentences_that_came_to_nothing_are_asked_about_once_more():
    table = "| Option | Default |\n|---|---|\n| `workers` | 4 |\n| `depth` | 9 |"
    prose = "Keys rotate daily. Logs are kept. We love it."
    text = f"# Ferry\n\n{prose}\n\n```\nrun it now.\n```\n\n{table}"
    task = Extraction("doc.md", text, UNCONFINED)
    [key] = task.passages
    reply = [
        ProposedClaim("Keys rotate daily.", "Keys rotate daily."),
        ProposedClaim("Logs are kept.", "Logs stay."),
        ProposedClaim("Small talk", "We love it."),
        ProposedClaim("The default of workers is 4.", "`workers` | 4"),
    ]
    [step] = task.pending({key: reply})
    assert task.evidence(step, {key: reply}).text.partition(":\n")[2] == (
        "Logs are kept.\n| Option | Default |\n|---|---|\n| `depth` | 9 |"
    )
    assert list(task.pending({key: reply, step: reply})) == []
    assert task.findings({key: reply, step: reply}).quotes.proposed == 3
    assert list(task.pending({key: []})) == []


def test_a_sentence_of_which_half_was_claimed_is_asked_about_too():
    task = Extraction("doc.md", RETRIES, UNCONFINED)
    [key] = task.passages
    half = ProposedClaim("Ferry does not follow symlinks.", "does not follow symlinks")
    other = ProposedClaim("Ferry retries three times.", "retries three times")
    assert len(list(task.pending({key: [half]}))) == 1
    assert list(task.pending({key: [half, other]})) == []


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
