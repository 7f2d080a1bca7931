import pytest

from assay.knowledge.rules.cues import rules_in
from assay.knowledge.text.outline import Outline


def rules(text, name="adr.md"):
    return [(kind, found.statement) for kind, found in rules_in(Outline(text, name), name)]


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("We decided to keep sessions in Postgres.", "decision"),
        ("we've agreed not to use Redis", "decision"),
        ("Never log a card number.", "anti-pattern"),
        ("Please don\u2019t catch bare exceptions.", "anti-pattern"),
        ("Migrations **must not** drop a column.", "anti-pattern"),
        ("Apps must not use ASP.NET, nor must GOV.UK pages.", "anti-pattern"),
        ("For example, each topic must have replicas.", None),
        ("Force pushes to main are forbidden.", "anti-pattern"),
        ("Every endpoint must check the tenant.", "constraint"),
        ("Store amounts as cents, never as floats.", "constraint"),
        ("The pager never fired that night.", None),
        ("The disk must have been full.", None),
        ("Must every endpoint check the tenant?", None),
        ('The form says "name must be set" in red.', None),
        ("Workers do not share any memory.", None),
        ("~~Every endpoint must check the tenant.~~", None),
        ("```\n# Callers must hold the lock.\n```", None),
    ],
)
def test_the_wording_tells_the_kind(sentence, kind):
    assert [found for found, _ in rules(sentence)] == ([kind] if kind else [])


RECORD = """\
# Queues

## Status

{}

## Context

We will outgrow cron soon. Jobs must survive a restart.

## Considered options

### Kafka

Each topic must have three replicas.

## Decision

Jobs go through Postgres. It is already running.

Never do these:

- poll faster than once a second
"""


def test_a_record_is_read_by_its_sections():
    assert rules(RECORD.format("Accepted")) == [
        ("constraint", "Jobs must survive a restart."),
        ("decision", "Jobs go through Postgres."),
        ("anti-pattern", "Never do these: poll faster than once a second"),
    ]


def test_a_rule_and_its_list_are_one_rule_with_one_quote():
    text = "Each host must do one of these:\n\n- use the proxy\n- stay offline\n\nIt is cheap."
    [(kind, rule)] = rules_in(Outline(text), "a.md")
    assert rule.statement == "Each host must do one of these: use the proxy; stay offline"
    assert (kind, text[rule.quote_start : rule.end]) == ("constraint", text.rpartition("\n\n")[0])


def test_the_items_of_a_long_list_are_rules_each():
    items = "".join(f"- deploy the service number {n} by hand\n" for n in range(30))
    assert len(rules(f"Never do these:\n\n{items}")) == 30
    assert len(rules(f"You must do one of these:\n\n{items}")) == 1


def test_a_chosen_option_stands_without_its_list_of_reasons():
    text = '# Names\n\n## Decision Outcome\n\nChosen option: "Dashes", because\n\n* They sort well.'
    assert rules(text) == [("decision", 'Chosen option: "Dashes"')]
    assert rules(text, "docs/adr-template.md") == []
    assert rules("# Decisions\n\nAll our records are listed below.") == []


@pytest.mark.parametrize(
    "status",
    [
        "Superseded by 7",
        "**Rejected**",
        "Accepted\n\nSuperceded by 9",
        "Reverted by 8",
        "Old\nSuperseded: 2019-12-19",
    ],
)
def test_a_retired_record_has_no_rule_and_its_decision_is_no_fact(status):
    assert rules(RECORD.format(status)) == []
    facts = [fact.text for fact in Outline(RECORD.format(status)).facts]
    assert "We will outgrow cron soon." in facts and "Jobs go through Postgres." not in facts
