import json
import re
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.core.sentences import sentences
from assay.qualify.golden.evaluation import likeness, one_to_one
from assay.qualify.golden.sources import shipped_sources
from assay.runtime.quotes.finding import Locator
from assay.testing import Scripted


def values(ran):
    return {name: metric["value"] for name, metric in ran.json["metrics"].items()}


def failed(ran):
    return {name for name, case in ran.cases.items() if case["outcome"] != "pass"}


def test_a_model_that_finds_the_facts_passes(library, model):
    ran = library.evaluate(model=model)
    assert (ran.code, len(ran.json["sources"])) == (0, 10)
    assert values(ran)["recall"] >= 0.95
    assert values(ran)["verbatim_before_repair"] == 1
    assert ran.json["calls"] == len(library.server.calls)
    assert "recall" in library.project.assay("show").out
    assert "recall" in library.project.assay("trend").out


def test_a_model_that_returns_nothing_fails_every_gate_that_counts_claims(library):
    ran = library.evaluate(script='{"claims": []}')
    assert (ran.code, failed(ran)) == (1, {"recall", "exact_locators", "verbatim_quotes"})
    assert (values(ran)["recall"], values(ran)["facts_quoted"]) == (0, 1)
    assert values(ran)["exact_locators"] is None


@pytest.mark.parametrize("has_entailment", [True, False])
@pytest.mark.parametrize("said", ["A queue exists.", "Queue {} drops jobs."])
def test_what_the_fallback_makes_up_for_is_not_the_models_work(
    library, request, has_entailment, said
):
    if has_entailment:
        request.getfixturevalue("entailment").labels["A queue exists."] = "entailment"
    library.project.write("own.yaml", labels := library.labelled())

    def misread(call):
        quotes = (claim["quote"] for claim in labels["claims"] if claim["quote"] in call.prompt)
        claims = [{"quote": quote, "statement": said.format(quote.split()[1])} for quote in quotes]
        return json.dumps({"claims": claims})

    found = values(library.evaluate("--sources", "own.yaml", script=misread))
    assert (found["recall"], found["recall_with_rescued"]) == (0, 1)
    assert found["sentences_rescued"] >= 30
    assert bool(found["statements_unchecked"]) != has_entailment


def test_a_model_that_copies_every_sentence_fails(library):
    def copy(call):
        passage = call.prompt.partition(":\n")[2]
        found = [passage[start:end].strip() for start, end in sentences(passage)]
        return json.dumps({"claims": [{"quote": text, "statement": text} for text in found]})

    ran = library.evaluate(script=copy)
    assert (ran.code, failed(ran)) == (1, {"recall", "filler_left_out"})


def test_invented_quotes_count_though_their_claims_are_dropped(library):
    def embroider(call):
        invented = {"quote": "Pigs are known to fly.", "statement": "Pigs are known to fly."}
        claims = json.loads(library.expected_claims(call))["claims"]
        return json.dumps({"claims": [*claims, invented, invented | {"quote": "Cows sing."}]})

    assert failed(library.evaluate(script=embroider)) == {"verbatim_quotes"}


def test_wrong_numbers_lose_recall(library):
    def miscount(call):
        return library.expected_claims(call, lambda text: re.sub(r"\d+", r"\g<0>7", text))

    assert "recall" in failed(library.evaluate(script=miscount))


def test_a_locator_that_is_a_line_too_wide_fails(library, monkeypatch):
    def widened(text, start, end, exact=Locator.of):
        return Locator(exact(text, start, end).first, exact(text, start, end).last + 1)

    monkeypatch.setattr(Locator, "of", widened)
    assert failed(library.evaluate()) == {"exact_locators"}


@pytest.mark.parametrize(
    ("claimed", "matches"),
    [
        ("It keeps bounces for fourteen days", True),
        ("The relay keeps bounces for 41 days.", False),
        ("The relay keeps bounces for 14 hours.", False),
        ("The relay keeps bounces.", False),
        ("The relay doesn't keep bounces for 14 days.", False),
        ("Invoices are due in 14 days.", False),
    ],
)
def test_matching_respects_numbers_and_negation(claimed, matches):
    assert bool(likeness("The relay keeps bounces for 14 days.", claimed)) is matches


@given(st.lists(st.lists(st.integers(0, 4), unique=True), max_size=5))
def test_matching_is_one_to_one_and_as_large_as_can_be(candidates):
    pairs = one_to_one(candidates)
    assert len(set(pairs.values())) == len(pairs)
    assert all(claim in candidates[fact] for fact, claim in pairs.items())
    assert len(pairs) == max(
        sum(claim in fits for fits, claim in zip(candidates, order, strict=False))
        for order in permutations(range(5))
    )


def test_no_server_is_no_verdict(library):
    library.server.stop()
    ran = library.evaluate()
    assert (ran.code, ran.json["metrics"]) == (4, {})
    assert not (library.project.path / "assay.lock").exists()


def test_recording_leaves_a_tape_and_an_entry_with_its_command(library):
    project = library.project
    library.server.script = library.expected_claims
    project.write("assay.toml", '[roles]\ncompiler = "ollama:fake"\n')
    for flags in ((), ("--model", "ollama:fake")):
        recording = project.spawn("eval", "golden", "--record", *flags)
        recording.communicate()
        assert recording.returncode == 0
    log = (project.path / "knowledge/log.md").read_text()
    assert log.count("assay eval golden --record --model ollama:fake\n") == 2
    assert "| recall |" in log
    library.server.calls.clear()
    ran = library.evaluate("--replay")
    assert (ran.code, library.server.calls) == (0, [])
    assert {case["source"] for case in ran.json["cases"]} == {"tape"}


@pytest.mark.parametrize(
    ("labels", "said"),
    [
        ("text: Rain falls.\nclaims:\n- {statement: Snow falls., quote: Snow}\n", "labels.yaml:3"),
        ("text: Rain falls.\nclaims: []\n", "0 distinct expected claims"),
        ("text: Rain falls.\nclaims: [{statement: Rain falls., quote: Rain}]", "at least 30"),
        ("claims: []\n", "`text`, or its path as `file`"),
        ("file: gone.md\nclaims: []\n", "gone.md"),
        ("", "labels.yaml"),
    ],
)
def test_mistakes_in_own_sources_are_refused_before_any_call(library, labels, said):
    library.project.write("labels.yaml", labels)
    ran = library.evaluate("--sources", "labels.yaml")
    assert (ran.code, library.server.calls) == (2, [])
    assert said in ran.err


@pytest.mark.parametrize(("facts", "said"), [(29, "29 distinct expected"), (30, "copies them all")])
def test_copies_do_not_make_a_small_corpus_large(library, facts, said):
    claims = library.labelled()["claims"][:facts]
    text = " ".join(claim["quote"] for claim in claims) + " Hello there." * 20
    for name in "abc":
        library.project.write(f"labels/{name}.yaml", {"text": text, "claims": claims})
    ran = library.evaluate("--sources", "labels")
    assert (ran.code, said in ran.err, library.server.calls) == (2, True, [])


def test_a_private_source_goes_to_no_model_elsewhere(library):
    project = library.project
    project.write("assay.toml", '[projects.auth]\nextract = "local"\n')
    text, claims = library.labelled().values()
    library.ingest(text)
    project.write("labels.yaml", {"file": "doc.md", "claims": claims})
    library.server.calls.clear()
    ran = library.evaluate("--sources", "labels.yaml", model="openai:fake")
    assert (ran.code, library.server.calls) == (2, [])
    assert "must stay on this machine" in ran.err
    project.write("labels.yaml", {"text": text.replace("\n", " Hi. "), "claims": claims})
    ran = library.evaluate("--sources", "labels.yaml", "-p", "auth", model="openai:fake")
    assert "must stay on this machine" in ran.err


def test_broken_calls_are_named(library):
    ran = library.evaluate(script=Scripted('{"claims": []}', finish=None))
    assert ran.code == 1
    assert "incomplete_reply" in ran.json["metrics"]["unread_passages"]["note"]


def test_compare_shows_both_runs_metrics(library):
    library.qualify()
    library.qualify(passes=False)
    out = library.project.assay("compare", "previous", "latest").out
    assert re.search(r"recall +1.00 \(30 of 30\) +0.00 \(0 of 30\)", out)


@pytest.mark.live
def test_a_real_model_is_measured(project, real_model, monkeypatch):
    for least in ("LEAST_FACTS", "LEAST_FILLER"):  # A corpus of the least size takes minutes.
        monkeypatch.setattr(f"assay.qualify.golden.sources.{least}", 1)
    for number, source in enumerate(shipped_sources().sources[:1]):
        claims = [{"statement": c.statement, "quote": c.quote} for c in source.claims]
        project.write(f"labels/{number}.yaml", {"text": source.text, "claims": claims})
    model = real_model("ollama")
    ran = project.assay("eval", "golden", "--sources", "labels", "-m", model, "--yes", "--json")
    print(values(ran))
    assert ran.code in (0, 1)
    assert values(ran)["exact_locators"] in (1, None)
    entries = json.loads((project.path / "assay.lock").read_text())["qualifications"]
    [entry] = (entry for entry in entries if entry["role"] == "extractor")
    assert entry["qualified"] is (ran.code == 0)
