"""Whatever a model proposes, no fact is lost and none is invented."""

import pytest

from assay.core.errors import InputError
from assay.models.entailment.backend import Entailment

WRITES = "Writes are synchronous."
BOTH = "Snapshots are encrypted but not signed."
HALVES = ("Snapshots are encrypted.", "Snapshots are not signed.")


def ingested(library, text, *claims):
    library.proposes(*claims)
    ran = library.ingest(text)
    assert ran.code == 0, ran.err
    return [claim["statement"] for claim in ran.json["claims"]]


@pytest.mark.parametrize(
    ("label", "kept"),
    [("entailment", "A write is synchronous."), ("contradiction", WRITES), ("unsure", WRITES)],
)
def test_other_words_are_kept_only_if_they_follow(library, entailment, label, kept):
    entailment.labels["A write is synchronous."] = label
    assert ingested(library, WRITES, ("A write is synchronous.", WRITES)) == [kept]
    assert len(library.server.calls) == 1


def test_a_wrong_number_falls_whatever_the_entailment_model_says(library, entailment):
    text = "Locks last 5 minutes. Leases last 9 minutes."
    entailment.labels[wrong := "Locks last 9 minutes."] = "entailment"
    assert wrong not in ingested(library, text, (wrong, "Locks last 5 minutes."))


@pytest.mark.parametrize(
    "claims",
    [
        [],
        [("Small talk", WRITES)],
        [(WRITES, "made up")],
        [("such as writes", WRITES)],
        [("Writes are asynchronous.", WRITES)],
    ],
)
def test_a_weak_model_loses_no_fact(library, claims):
    assert ingested(library, f"Welcome! {WRITES}", *claims) == [WRITES]


def test_half_a_sentence_does_not_stand_for_the_whole(library, entailment):
    entailment.labels = dict.fromkeys(HALVES, "entailment")
    assert ingested(library, BOTH, (f"Technical: {' '.join(HALVES)}", BOTH)) == [*HALVES]
    library.proposes((HALVES[0], BOTH))
    claims = library.ingest(None, "--fresh").json["claims"]
    assert [claim["statement"] for claim in claims] == [HALVES[0], BOTH]


def test_only_a_vetted_model_is_believed_about_small_talk(library):
    library.qualify()
    lines = ("Nobody enjoyed that afternoon.", "Never share a token cache.")
    claims = [("Small talk", line) for line in lines]
    assert ingested(library, " ".join(lines), *claims) == [lines[1]]


def test_an_item_is_not_parted_from_what_introduces_it(library):
    text = "Never do these:\n\n- Share signing keys.\n"
    kept = ingested(library, text, ("Share signing keys.", "Share signing keys."))
    assert kept == ["Never do these: Share signing keys."]


def test_withdrawn_text_proves_nothing(library, entailment):
    old = ("Logs are public.", "Jobs wait 30 seconds.", "Dumps are public.")
    entailment.labels = dict.fromkeys(old, "entailment")
    text = f"~~{old[0]}~~\n\nJobs wait ~~30~~ 60 seconds.\n\n<!-- {old[2]} -->"
    claims = zip(old, (old[0], "Jobs wait", old[2]), strict=True)
    assert ingested(library, text, *claims) == ["Jobs wait 60 seconds."]


@pytest.mark.parametrize("gap", ["", f"Why {'lorem ' * 30}?"])
def test_a_quote_that_stands_twice_is_located_by_its_statement(library, entailment, gap):
    quote, said = "It retries 3 times.", "Downloads retry 3 times."
    entailment.labels[said] = "entailment"
    library.proposes((said, quote))
    text = "".join(f"## {name}\n\n{quote}\n{gap}\n\n" for name in ("Uploads", "Downloads"))
    claims = library.ingest(text).json["claims"]
    assert claims[-1]["locator"] == "L8-L8"
    assert (claims[-1]["statement"], claims[0]["locator"]) == (said, "L3-L3")


def test_the_same_sentence_under_two_headings_is_two_claims(library):
    text = "".join(f"## {name}\n\nThe limit is 5 MB.\n\n" for name in ("Uploads", "Mail"))
    for _ in range(2):
        claims = library.ingest(text, "--verbatim", model=None).json["claims"]
        assert [claim["locator"] for claim in claims] == ["L3-L3", "L7-L7"]
    assert len(list(library.base)) == 2


def test_a_refused_download_is_asked_about_once_and_loses_nothing(library, monkeypatch):
    asked = []

    async def refuse(self):
        asked.append(self)
        raise InputError("It needs a download.")

    monkeypatch.setattr(Entailment, "probe", refuse)
    claims = [("Writes are asynchronous.", WRITES), (HALVES[0], BOTH)]
    assert ingested(library, f"{WRITES} {BOTH}", *claims) == [WRITES, BOTH]
    assert len(asked) == 1


def test_a_verdict_is_not_asked_for_twice_and_replays_from_a_tape(library, entailment):
    entailment.labels[said := "A write is synchronous."] = "entailment"
    ingested(library, WRITES, (said, WRITES))
    assert library.ingest().json["calls"] == 0
    assert [statement for _, statement in entailment.asked].count(said) == 1
    library.ingest(None, "--record")
    entailment.labels.clear()
    assert [c["statement"] for c in library.ingest(None, "--replay").json["claims"]] == [said]


def test_a_repeated_passage_is_read_once_and_claimed_at_each_place(library):
    section = f"### Limits\n\nThe limit is 5 MB.\nWhy {'lorem ' * 30}?\n\n"
    parts = (f"## {name}\n\nWhat {'ipsum ' * 30}?\n\n{section}" for name in ("Uploads", "Mail"))
    ran = library.ingest("# Ferry\n\n" + "".join(parts))
    assert [claim["locator"] for claim in ran.json["claims"]] == ["L9-L9", "L18-L18"]
    assert len(library.server.calls) == 1
