"""False statements beside correct quotes, and the faithful paraphrases that must still pass."""

import pytest

from assay.knowledge.text.numbers import numbers_in
from assay.knowledge.text.support import why_unsupported

TOKENS = "Tokens expire after 15 minutes and refresh tokens expire after 30 days."
# A quote, false statements, and faithful ones.
CASES = [
    ("Logs are kept for 90 days.", "Logs are kept for eighty days.", "Logs are kept ninety days."),
    ("Logs are kept for 90 days.", "Logs are kept for one day.", "Logs have a 90-day life."),
    ("Logs are kept 20 days.", "Logs are kept twenty-one days.", "Logs are kept twenty days."),
    (
        "Uploads are limited to 25 MB.",
        "Uploads are limited to 25 GB.",
        "Uploads are limited to twenty-five megabytes.",
    ),
    (TOKENS, "Tokens expire after 30 minutes.", "Tokens expire after 15 min."),
    (TOKENS, "Tokens expire after 15 days.", "Refresh tokens expire after thirty days."),
    ("Jobs wait 5 to 10 seconds.", "Jobs wait 10 hours.", "Jobs wait 5 seconds to 10 seconds."),
    (
        "Workers start without root privileges.",
        "Workers start with root privileges.",
        "Workers do not start with root privileges.",
    ),
    ("It is unsafe to share keys.", "It is safe to share keys.", "It is not safe to share keys."),
    ("The old format is valid.", "The old format is invalid.", "The old format stays valid."),
    (
        "Backups run at least 3 times a day.",
        "Backups run at most 3 times a day.",
        "Backups run a minimum of three times a day.",
    ),
    (
        "The minimum key length is 8.",
        "The maximum key length is 8.",
        "The key length is at least 8.",
    ),
    (
        "Run unit tests before load tests.",
        "Run unit tests after load tests.",
        "Run load tests after unit tests.",
    ),
    (
        "Never deploy before the review.",
        "Never deploy after the review.",
        "Deploy only after the review.",
    ),
    (
        "Pools hold at least 2 and at most 9 links.",
        "Pools hold at most 2 links.",
        "Pools hold up to 9 links.",
    ),
]


@pytest.mark.parametrize(("quote", "false", "faithful"), CASES)
def test_a_changed_meaning_is_told_from_a_paraphrase(quote, false, faithful):
    assert why_unsupported(false, quote, quote)
    assert why_unsupported(faithful, quote, quote) is None


@pytest.mark.parametrize("denial", ["projects.", "projects in the console."])
def test_a_quote_about_others_does_not_outweigh_the_passage(denial):
    quote = "Admins can delete projects."
    passage = f"{quote} Guests cannot delete {denial} Owners are told."
    assert "opposite" in why_unsupported("Guests can delete projects at will.", quote, passage)
    assert why_unsupported("Admins may delete projects.", quote, passage) is None


def test_a_subject_may_come_from_a_sentence_that_denies_something_else():
    quote = "They can delete projects."
    passage = f"Admins cannot delete archived projects. {quote}"
    assert why_unsupported("Admins can delete projects.", quote, passage) is None


def test_spelled_numbers():
    text = "Two thousand three hundred and five, 1.5 million, a dozen, seventeen, three five-day"
    assert numbers_in(text) == {"2305", "1500000", "12", "17", "3", "5"}
