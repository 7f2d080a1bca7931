import pytest

from assay.cli.console import Console

EXPIRY = "Access tokens expire after 15 minutes."
QUESTION = "When do access tokens expire?"
OUTAGES = {
    "auth": "Sharing the token cache between workers caused an outage.",
    "shop": "A token cache shared between workers leaked sessions.",
    "blog": "The shared token cache works well for workers.",
}
LESSON = "Never share a token cache between workers."


@pytest.fixture
def claim(library):
    library.ingest(f"{EXPIRY}\nInvoices are sent monthly.\n")
    library.server.calls.clear()
    return library.pages()[EXPIRY]


def ask(library, answer, *citations):
    library.says({"answer": answer, "citations": [{"id": i, "quote": q} for i, q in citations]})
    return library.kb("ask", QUESTION, "-p", "auth")


def test_an_answer_comes_with_where_its_proof_is(library, claim):
    ran = ask(library, "No. They expire after 15 minutes.", (claim.id, "expire after 15 minutes"))
    assert ran.json["answer"] == "They expire after 15 minutes."
    [citation] = ran.json["citations"]
    assert (ran.code, ran.json["known"]) == (0, True)
    assert (citation["source"], citation["locator"]) == ("doc.md", "L1-L1")


@pytest.mark.parametrize(
    ("answer", "quote"),
    [
        ("They expire after 30 minutes.", EXPIRY),
        ("Access tokens never expire.", EXPIRY),
        (f"{EXPIRY} Admins can extend them by email.", EXPIRY),
        ("Yes.", EXPIRY),
        (EXPIRY, "Access tokens are short-lived"),
        (EXPIRY, None),
    ],
)
def test_an_unproven_answer_is_never_shown(library, claim, answer, quote):
    ran = ask(library, answer, *([(claim.id, quote)] if quote else []))
    assert (ran.code, ran.json["answer"], ran.json["citations"]) == (1, "I do not know.", [])


def test_a_page_outside_the_manifest_cannot_be_cited(library, claim):
    other = library.pages()["Invoices are sent monthly."]
    assert not ask(library, other.title, (other.id, other.quote)).json["known"]


def test_it_says_when_it_does_not_know(library, claim):
    ran = library.kb("ask", "Which kubernetes version runs?", "-p", "auth")
    assert (ran.code, ran.json["known"], library.server.calls) == (0, False, [])
    assert ask(library, "I don't know.").code == 0


def test_a_claim_with_a_broken_proof_is_no_evidence(library, claim):
    library.edit(claim, "L1-L1", "L2-L2")
    assert "lost their proof" in ask(library, EXPIRY, (claim.id, EXPIRY)).json["reason"]


def synthesize(library, claim, *flags, texts=(EXPIRY, "Tokens expire after 60 minutes.")):
    library.says({"points": [{"text": text, "cites": [claim.id]} for text in texts]})
    return library.kb("synthesize", "-p", "auth", *flags)


def test_a_summary_keeps_proven_points_and_goes_stale_with_its_claims(library, claim):
    ran = synthesize(library, claim)
    page = library.base.get(ran.json["id"])
    assert (page.cites, len(ran.json["uncited"])) == ((claim.id,), 1)
    assert "60" not in page.details.replace(claim.id, "")
    library.project.write("doc.md", "Invoices are sent monthly.\n")
    library.capture("doc.md")
    assert library.base.get(page.id).status == "stale"


def test_a_topic_narrows_the_claims(library, claim):
    assert synthesize(library, claim, "access tokens").json["uncited"] == []
    assert synthesize(library, claim, "kubernetes").code == 2


def test_a_summary_with_no_proven_point_is_not_written(library, claim):
    assert synthesize(library, claim, texts=["Tokens live in Redis."]).code == 1
    assert library.pages("entity") == {}


def test_an_edited_summary_is_not_overwritten_unasked(library, claim):
    synthesize(library, claim)
    page = library.base.get(synthesize(library, claim).json["id"])
    library.edit(page, "# Summary", "# My summary")
    assert synthesize(library, claim).code == 2
    assert synthesize(library, claim, "--replace").code == 0


@pytest.fixture
def mine(library):
    for name, text in OUTAGES.items():
        library.ingest(f"{text}\n", name=f"{name}.md", project=name)
    ids = {page.project: page.id for page in library.base}
    library.server.calls.clear()

    def run(supporting=("auth", "shop"), opposing=("blog",), lesson=LESSON):
        sides = {"supporting": [*map(ids.get, supporting)], "opposing": [*map(ids.get, opposing)]}
        library.says({"lesson": lesson, "kind": "anti-pattern", **sides})
        return library.kb("mine")

    return run


def promote(library, *flags):
    return library.kb("promote", library.pages("dossier")[LESSON].id, *flags, model=None)


def test_a_dossier_holds_both_sides_and_is_written_once(library, mine):
    assert mine().json["dossiers"][0]["projects"] == ["auth", "shop"]
    supporting, against = library.pages("dossier")[LESSON].body.split("## Evidence against")
    assert OUTAGES["shop"] in supporting
    assert OUTAGES["blog"] in against
    assert (mine().json["already_mined"], len(library.server.calls)) == (1, 1)


def test_one_project_or_an_invented_lesson_makes_no_dossier(library, mine):
    assert mine(supporting=["auth"]).json["no_lesson"] == 1
    assert mine(lesson="Never keep a token cache in Redis.").code == 1
    assert mine(opposing=["auth"]).code == 1
    assert library.pages("dossier") == {}


def test_unrelated_projects_cost_no_call(library, claim):
    library.ingest("Access to the roof needs a key.\n", name="b.md", project="house")
    library.server.calls.clear()
    assert (library.kb("mine").json["groups"], library.server.calls) == (0, [])


def test_a_lesson_reaches_other_projects_only_on_approval(library, mine, monkeypatch):
    mine()
    assert promote(library).code == 1
    monkeypatch.setattr(Console, "confirm", lambda *_: False)
    assert promote(library).code == 1
    assert library.context("add a token cache", "new").gap
    assert promote(library, "--approve", "--by", "ops").code == 0
    text = library.context("add a token cache", "new").text
    assert f"BANNED: {LESSON}" in text
    assert "outage" not in text
    assert promote(library, "--approve").code == 1


def test_evidence_that_has_gone_stale_blocks_promotion(library, mine):
    mine()
    library.project.write("shop.md", "Nothing happened.\n")
    library.capture("shop.md", project="shop")
    ran = promote(library, "--approve")
    assert ran.code == 1
    assert "Fewer than two projects" in ran.err
