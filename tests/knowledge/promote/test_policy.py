import pytest
from msgspec import structs

from assay.cli.common.console import Console
from assay.testing import Scripted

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


def ask(library, answer, *citations, question=QUESTION):
    library.says({"answer": answer, "citations": [{"id": i, "quote": q} for i, q in citations]})
    return library.kb("ask", question, "-p", "auth")


def test_an_answer_comes_with_where_its_proof_is(library, claim, entailment):
    entailment.labels[said := "They expire after 15 minutes."] = "entailment"
    ran = ask(library, said, (claim.id, "expire after 15 minutes"))
    assert (ran.json["answer"], ran.json["verbatim"]) == (said, False)
    [citation] = ran.json["citations"]
    assert (ran.code, ran.json["known"]) == (0, True)
    assert (citation["source"], citation["locator"]) == ("doc.md", "L1-L1")


@pytest.mark.parametrize(
    ("answer", "quote"),
    [
        ("They expire after 30 minutes.", EXPIRY),
        ("Access tokens never expire.", EXPIRY),
        ("Admins extend them by email. Access tokens never expire.", EXPIRY),
        ("Yes.", EXPIRY),
        (EXPIRY, "Access tokens are short-lived"),
        (EXPIRY, None),
    ],
)
def test_an_unproven_answer_is_never_shown(library, claim, entailment, answer, quote):
    entailment.labels["Access tokens never expire."] = "contradiction"
    ran = ask(library, answer, *([(claim.id, quote)] if quote else []))
    assert (ran.code, ran.json["answer"], ran.json["citations"]) == (1, "I do not know.", [])
    assert [page["id"] for page in ran.json["closest"]] == [claim.id]


@pytest.mark.parametrize("added", ["Admins can extend them by email.", "They are kept in Redis."])
def test_the_page_stands_in_for_an_answer_that_adds_to_it(library, claim, entailment, added):
    invented = (claim.id, "Access tokens are short-lived")
    ran = ask(library, f"{EXPIRY} {added}", invented, (claim.id, EXPIRY))
    assert (ran.code, ran.json["answer"], ran.json["verbatim"]) == (0, EXPIRY, True)
    assert [citation["quote"] for citation in ran.json["citations"]] == [EXPIRY]
    assert "may not answer the question" in ran.err
    assert len(library.server.calls) == 1


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who may access the roof?", "Anyone may."),
        ("Where are access tokens stored?", "They are kept in Redis."),
        ("Can access tokens be revoked?", f"No, they cannot be revoked. {EXPIRY}"),
    ],
)
def test_a_page_beside_the_point_is_no_answer(library, claim, entailment, question, answer):
    ran = ask(library, answer, (claim.id, EXPIRY), question=question)
    assert (ran.code, ran.json["known"], ran.json["citations"]) == (1, False, [])
    assert [page["quote"] for page in ran.json["closest"]] == [EXPIRY]
    assert len(library.server.calls) == 1
    assert library.project.assay("show", "--json").json["trace"][-1]["accepted"] is False
    shown = library.project.assay("kb", "ask", question, "-p", "auth", "-m", "ollama:fake").out
    assert EXPIRY in shown.partition("The closest pages say:")[2]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (QUESTION, "They are kept in Redis."),
        ("How long are access tokens good for?", f"{EXPIRY} They are kept in Redis."),
    ],
)
def test_a_page_stands_in_if_it_holds_the_question_or_the_first_sentence(
    library, claim, entailment, question, answer
):
    ran = ask(library, answer, (claim.id, EXPIRY), question=question)
    assert (ran.code, ran.json["answer"], ran.json["closest"]) == (0, EXPIRY, [])


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (f"Yes, {EXPIRY}", f"Yes. {EXPIRY}"),
        ("**Yes**", f"Yes. {EXPIRY}"),
        (f"No. {EXPIRY}", "I do not know."),
        (f"No - {EXPIRY}", "I do not know."),
    ],
)
def test_a_leading_yes_or_no_is_checked(library, claim, entailment, answer, shown):
    question = "Do access tokens expire?"
    entailment.labels[f"{question} No."] = "contradiction"
    assert ask(library, answer, (claim.id, EXPIRY), question=question).json["answer"] == shown


def test_a_yes_about_another_matter_is_not_confirmed(library, claim, entailment):
    question = "Do refresh tokens expire?"
    entailment.labels[f"{question} No."] = "contradiction"
    ran = ask(library, f"Yes. {EXPIRY}", (claim.id, EXPIRY), question=question)
    assert (ran.json["answer"], ran.json["unconfirmed"]) == (EXPIRY, "yes")
    assert "could not confirm" in ran.err


def test_without_the_entailment_model_the_pages_speak_for_themselves(library, claim):
    ran = ask(library, "No. Access tokens never expire.", (claim.id, EXPIRY))
    assert (ran.code, ran.json["answer"], ran.json["verbatim"]) == (0, EXPIRY, True)
    assert ran.err.count("own words are used") == 1
    points = synthesize(library, claim, texts=["Access tokens never expire."]).json["points"]
    assert points == [{"text": EXPIRY, "cites": [claim.id]}]


def test_claims_keep_the_headings_that_tell_them_apart(library):
    text = "# Backups\n\n## Staging\n\nBackups last 7 days.\n\n## Live\n\nBackups last 90 days."
    library.ingest(text, "--verbatim", model=None)
    pages = sorted(library.base, key=lambda page: page.title)
    said = ["Staging: Backups last 7 days.", "Live: Backups last 90 days."]
    cited = ((page.id, page.quote) for page in pages)
    ran = ask(library, "Backups stay a while.", *cited, question="How long do backups last?")
    assert sorted(ran.json["answer"].split("\n"), reverse=True) == said
    assert "(Backups > Live) Backups last 90 days." in library.server.calls[-1].prompt
    library.says({"points": [{"text": "Backups stay a while.", "cites": [pages[0].id]}]})
    assert library.kb("synthesize", "-p", "auth").json["points"][0]["text"] == said[0]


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


def test_a_point_does_not_stand_for_a_claim_that_it_only_cites(library, claim):
    library.says({"points": [{"text": EXPIRY, "cites": [page.id for page in library.base]}]})
    points = library.kb("synthesize", "-p", "auth").json["points"]
    assert points[0] == {"text": EXPIRY, "cites": [claim.id]}
    assert [point["text"] for point in points[1:]] == ["Invoices are sent monthly."]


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
    library.qualify()
    for name, text in OUTAGES.items():
        library.ingest(f"{text}\n", name=f"{name}.md", project=name)
    ids = {page.project: page.id for page in library.base}
    library.server.calls.clear()

    def run(supporting=("auth", "shop"), opposing=("blog",), model="ollama:fake", **reply):
        sides = {"supporting": [*map(ids.get, supporting)], "opposing": [*map(ids.get, opposing)]}
        library.says({"lesson": LESSON, "kind": "anti-pattern", **sides, **reply})
        return library.kb("mine", model=model)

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


def test_a_lesson_copied_from_a_note_must_count_it_as_evidence(library, mine):
    ran = mine(lesson=OUTAGES["blog"], kind="pattern", opposing=[])
    assert "is not listed as supporting" in ran.json["problems"][0]
    assert mine(["auth", "blog"], [], lesson=OUTAGES["blog"], kind="pattern").code == 0


@pytest.mark.parametrize(
    ("whole", "cut"),
    [
        ('Label small issues "good first issue".', "Label small issues "),
        ('Small issues need `"label": "easy"`.', "Small issues need `label: "),
        ('Small issues need `label="easy"`.', "Small issues need `label="),
    ],
)
def test_an_answer_that_breaks_off_at_a_double_quote_is_not_shown(library, entailment, whole, cut):
    library.ingest(f"{whole}\n", "--verbatim", model=None)
    [claim] = library.base
    entailment.labels[cut.strip()] = "entailment"
    ran = ask(library, cut, (claim.id, whole), question="Which label do small issues need?")
    assert ran.json["answer"] == whole


def test_a_model_that_mines_is_shown_no_double_quote_to_copy(library, mine):
    library.ingest('A "shared" token cache broke the workers.\n', name="more.md", project="wiki")
    mine()
    assert "A 'shared' token cache" in library.server.calls[-1].prompt


def test_unrelated_projects_cost_no_call(library, claim):
    library.qualify()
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


def refusals(library, *flags, model="ollama:fake"):
    """What `mine` and `promote` say, which must both refuse and call nothing."""
    before, dossier = library.files(), library.pages("dossier")[LESSON].id
    library.server.calls.clear()
    ran = [
        library.kb("mine", *flags, model=model),
        library.kb("promote", dossier, "--approve", *flags, model=model),
    ]
    assert [each.code for each in ran] == [1, 1]
    assert all("assay eval golden --model" in each.err for each in ran)
    assert (library.files(), library.server.calls) == (before, [])
    return ran[0].err


def test_the_gate_is_shut_until_the_model_has_passed(library, claim):
    ran = library.kb("mine")
    assert ran.code == 1
    assert "assay eval golden --model ollama:fake" in ran.err
    library.qualify()
    assert library.kb("mine").code == 0


def test_the_latest_complete_evaluation_counts(library, mine):
    mine()
    library.qualify(passes=False)
    assert "failed the golden evaluation" in refusals(library)
    assert promote(library, "--approve").code == 1
    library.qualify()
    assert library.evaluate(script=Scripted(status=500)).code == 3
    assert promote(library, "--approve").code == 0


def test_a_similar_name_or_a_moved_tag_does_not_open_it(library, mine):
    mine()
    assert "has had no golden evaluation" in refusals(library, model="ollama:other")
    library.server.digests["fake"] = "f" * 64
    assert "other weights" in refusals(library)


def test_other_settings_do_not_open_it(library, mine):
    mine()
    for settings in ("{top_p = 0.5}", "{extra = {mirostat = 1}}"):
        alias = f'[models.tuned]\nmodel = "ollama:fake"\nsettings = {settings}\n'
        library.project.write("assay.toml", alias)
        assert "other settings" in refusals(library, model="tuned")


def test_a_changed_prompt_does_not_open_it(library, mine, monkeypatch):
    mine()
    monkeypatch.setattr("assay.knowledge.ingest.vetting.PROMPT", "List the facts.")
    assert "another prompt" in refusals(library)


def test_neither_the_log_nor_a_replay_opens_it(library, mine):
    mine()
    assert library.evaluate("--record").code == 0
    (library.project.path / "assay.lock").unlink()
    assert library.evaluate("--replay").code == 0
    assert "PASSED" in (library.base.folder / "log.md").read_text()
    refusals(library)


def test_the_local_route_has_its_own_gate(library, mine):
    mine()
    library.project.write("assay.toml", '[projects.auth]\ndossier = "local"\n')
    assert "ollama:other" in refusals(library, "--local-model", "ollama:other")


def test_a_dossier_of_no_model_needs_one_that_has_passed(library, mine):
    mine()
    library.base.save(structs.replace(library.pages("dossier")[LESSON], extracted_by=None))
    assert promote(library, "--approve").code == 1
    assert promote(library, "--approve", "--model", "ollama:fake").code == 0


def test_claims_are_labelled_by_their_models_latest_verdict(library, claim):
    def is_labelled():
        return "(unvetted)" in library.context("access tokens", "auth").text

    assert (claim.vetted, is_labelled()) == (False, True)
    library.qualify()
    assert not is_labelled()
    library.qualify(passes=False)
    assert is_labelled()


def test_unvetted_claims_feed_nothing_until_a_vetted_model_finds_them_too(library):
    def ingest(model):
        for name, text in OUTAGES.items():
            library.ingest(f"{text}\n", name=f"{name}.md", project=name, model=model)

    library.qualify()
    ingest("ollama:other")
    for page in library.base:
        library.edit(page, "vetted: false", "vetted: true" if page.project == "shop" else "")
    mined = library.kb("mine").json
    assert (mined["groups"], mined["unvetted"]) == (0, 3)
    ingest("ollama:fake")
    assert {page.extracted_by.model for page in library.base} == {"ollama:fake"}
    library.says({"lesson": LESSON, "kind": "pattern", "supporting": [], "opposing": []})
    assert library.kb("mine").json["groups"] == 1


def test_evidence_whose_model_has_since_failed_blocks_promotion(library, mine):
    library.qualify("ollama:other")
    for page in library.base:
        library.base.delete(page)
    for name, text in OUTAGES.items():
        library.ingest(f"{text}\n", name=f"{name}.md", project=name, model="ollama:other")
    mine()
    library.qualify("ollama:other", passes=False)
    assert "unvetted" in promote(library, "--approve").err


def test_status_tells_each_roles_standing(library):
    roles = '[roles]\ndefault = "ollama:other"\ncompiler = "ollama:fake"\n'
    library.project.write("assay.toml", roles)
    library.qualify()
    rows = library.project.assay("status", "--json").json["roles"]
    standing = {row["role"]: row["qualification"] for row in rows}
    assert standing["compiler"].startswith("passed the golden evaluation")
    assert standing["local"] == "has had no golden evaluation"


def test_a_persons_doubt_outlasts_every_ingest_and_verdict(library):
    library.qualify()
    library.ingest(EXPIRY)
    library.edit(library.pages()[EXPIRY], "\nvetted: true", "\nvetted: false")
    library.ingest(None, "--fresh")
    for passes in (True, False, True):
        library.qualify(passes=passes)
        assert library.pages()[EXPIRY].vetted is False
    assert library.kb("mine").json["unvetted"] == 1
    [again] = library.ingest(f"\n# Moved\n\n{EXPIRY}", name="other.md").json["claims"]
    assert again["vetted"] is False


def test_a_failed_models_claim_is_labelled_whatever_its_file_says(library, claim):
    library.qualify(passes=False)
    library.edit(claim, "vetted: false", "vetted: true")
    assert "(unvetted)" in library.context("access tokens", "auth").text
    assert "(unvetted)" in library.project.assay("kb", "search", "tokens", "-p", "auth").out


def test_a_dossier_whose_author_has_failed_is_written_again(library, mine):
    mine()
    library.qualify(passes=False)
    library.qualify("ollama:other")
    for name in OUTAGES:
        library.server.script = library.copy_sentences
        library.ingest(name=f"{name}.md", project=name, model="ollama:other")
    assert "assay kb mine" in promote(library, "--approve").err
    assert len(mine(model="ollama:other").json["dossiers"]) == 1
    assert promote(library, "--approve").code == 0
