"""What is refused without the entailment model's opinion, and what must reach that model."""

import pytest

from assay.knowledge.text.numbers import numbers_in
from assay.knowledge.text.support import exact_flaw, wording

TOKENS = "Tokens expire after 15 minutes and refresh tokens expire after 30 days."
CHECKSUM = "If the checksum fails, the upload cannot be resumed."
# A quote, a false statement, and a faithful one.
CASES = [
    ("Logs are kept for 90 days.", "Logs are kept for eighty days.", "Logs are kept ninety days."),
    ("Logs are kept 20 days.", "Logs are kept twenty-one days.", "Logs are kept twenty days."),
    ("Uploads take 25 MB.", "Uploads take 25 GB.", "Uploads take twenty-five megabytes."),
    (TOKENS, "Tokens expire after 30 minutes.", "Tokens expire after 15 min."),
    ("Logs are kept for 90 days.", "Logs are kept for one day.", "Logs have a 90-day life."),
    ("Jobs wait 5 to 10 seconds.", "Jobs wait 10 hours.", "Jobs wait 5 seconds to 10 seconds."),
    ("Set `max_parts` to 1,000.", "Set max_part to 1,000.", "max_parts is set to 1000."),
    (TOKENS, "Tokens in Redis expire.", "Tokens expire."),
    (CHECKSUM, "The upload cannot be resumed.", "Uploads with failed checksums cannot resume."),
    (CHECKSUM, "The checksum fails.", "When the checksum fails, there is no resuming."),
    ("Purge logs unless audited.", "Purge logs.", "Logs are purged if not audited."),
    ("Logs may be deleted.", "Logs are deleted.", "Logs can be deleted."),
]


@pytest.mark.parametrize(("quote", "false", "faithful"), CASES)
def test_a_changed_number_name_or_condition_is_told_from_a_paraphrase(quote, false, faithful):
    assert exact_flaw(false, quote)
    assert exact_flaw(faithful, quote) is None


def test_wording_ignores_layout_and_nothing_else():
    assert wording("**Keep**\n`5 MB`.") == wording("keep 5 MB")
    others = ("Keep 5 Mb", "Keep -5 MB", "Keep <5 MB", "Keep 5% MB", "Keep 0.5 MB", "MB 5 keep")
    assert wording("Keep 5 MB") not in map(wording, others)


def test_spelled_numbers():
    text = "Two thousand three hundred and five, 1.5 million, a dozen, seventeen, three five-day"
    assert numbers_in(text) == {"2305", "1500000", "12", "17", "3", "5"}
