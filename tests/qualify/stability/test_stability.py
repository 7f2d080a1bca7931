import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.qualify.stability.agreement import CRITERION, agreement
from assay.qualify.stability.evaluation import PageGates
from assay.qualify.stability.models import SampleText, sample_of
from assay.testing import Scripted

RETRIES = "The Ferry uploader retries a broken part twice before it abandons the whole transfer."
LOGS = "Audit logs stay in cold storage for 30 days."
REWORDED = "A broken part is retried twice."
PAIR = ("--models", "ollama:fake,ollama:other")


@pytest.fixture
def stability(project):
    return lambda *flags: project.assay("eval", "stability", "--json", *flags)


@pytest.fixture
def claim(project):
    project.write("doc.md", f"{RETRIES}\n{LOGS}\n")
    proof = ("--source", "doc.md", "--quote", LOGS)
    assert project.assay("kb", "add", "claim", LOGS, "--id", "logs", "-p", "auth", *proof).code == 0
    return project.path / "knowledge/claims/logs.md"


@pytest.fixture
def extracts(server, claim, monkeypatch):
    """Has the models give the statements that a function of the call returns."""
    monkeypatch.setattr(PageGates, "trials", lambda self: [])  # They start processes.

    def script(statements, verdict=None):
        def reply(call):
            if not call.schema:
                return "Hm."  # With no first word, the judge's reason decides.
            if "verdict" in call.schema["properties"]:
                return json.dumps({"reason": "So.", "verdict": verdict(call)})
            claims = [
                {"statement": said, "quote": LOGS if "logs" in said else RETRIES}
                for said in statements(call)
            ]
            return json.dumps({"claims": claims})

        server.script = reply

    script(lambda call: [RETRIES, LOGS])
    return script


def figures(ran):
    return {name: metric["value"] for name, metric in ran.json["metrics"].items()}


def outcomes(ran):
    return {name: case["outcome"] for name, case in ran.cases.items()}


def test_without_a_base_it_runs_on_the_built_in_fixtures(project, stability):
    ran = stability("--skip-llm")
    assert (ran.code, ran.json["base"]) == (0, "built-in")
    assert outcomes(ran) == {"G1": "pass", "G2": "pass", "G6": "pass"}
    assert ran.json["metrics"]["G1_identical_manifests"]["out_of"] == [20, 20]
    assert not (project.path / "knowledge").exists()


def test_the_own_base_and_its_index_are_left_alone(project, stability, claim):
    def files():
        found = (*project.path.glob("knowledge/**/*"), *project.path.glob(".assay/knowledge/*"))
        return {path: path.stat().st_mtime_ns for path in found}

    claim.write_text(claim.read_text().replace("L2-L2", "L1-L1"))
    project.write(
        "knowledge/bare.md", "---\nid: b\ntype: claim\nscope: global\nstatus: active\n---\nB"
    )
    project.assay("kb", "reindex")
    before = files()
    ran = stability("--skip-llm")
    assert (ran.code, ran.json["base"], files()) == (1, "own", before)
    assert outcomes(ran) == {"G1": "pass", "G2": "pass", "G6": "fail"}
    assert ran.json["metrics"]["G6_locators"]["out_of"] == [0, 2]


def test_a_base_of_unreadable_pages_is_no_pass(project, stability):
    project.write("knowledge/broken.md", "No front matter.")
    ran = stability("--skip-llm")
    assert (ran.code, outcomes(ran)) == (1, {"G1": "skip", "G2": "skip", "G6": "fail"})
    assert "Not examined: broken.md" in ran.err


def test_a_dependence_on_the_hash_seed_fails_g1_and_g2(project, stability, monkeypatch):
    project.assay("kb", "add", "pattern", "Keep audit logs in cold storage", "--scope", "global")
    project.write(
        "hooks/sitecustomize.py",
        """
        from assay.knowledge.store import indexing
        from assay.knowledge.retrieve import wording

        stems = indexing.stems
        indexing.stems = lambda text: list(set(stems(text)))
        wording._label = lambda page: " ".join(set(page.title.split()))
        """,
    )
    monkeypatch.setenv("PYTHONPATH", str(project.path / "hooks"))
    ran = stability("--skip-llm")
    assert ran.code == 1
    assert outcomes(ran) == {"G1": "fail", "G2": "fail", "G6": "skip"}
    assert figures(ran)["G6_locators"] is None


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "--skip-llm"),
        (("--models", "ollama:a,ollama:a"), "two or more"),
        (("--skip-llm", *PAIR), "calls no model"),
        (("--judge", *PAIR), "--judge-model"),
        (("--judge-model", "ollama:j", "--model", "ollama:a"), "between models"),
        (("--skip-llm", "--kb", "missing"), "no knowledge at"),
    ],
)
def test_bad_usage_names_the_fix(stability, flags, words):
    ran = stability(*flags)
    assert (ran.code, words in ran.err) == (2, True)


def test_g3_reads_twice_with_different_seeds_and_reuses_nothing(stability, extracts, server, model):
    for _ in range(2):
        server.calls.clear()
        ran = stability("--model", model)
        assert outcomes(ran) == {"G3": "pass", "G6-fresh": "pass"}
        assert len({call.seed for call in server.calls}) == len(server.calls) == 2
    assert figures(ran)[f"G3_exact {model}"] == 1
    assert "G4 was not run" in ran.err


def test_g3_fails_when_the_extractions_differ(stability, extracts, server):
    extracts(lambda call: [RETRIES] if len(server.calls) == 1 else [LOGS])
    ran = stability("--model", "ollama:fake")
    assert (ran.code, outcomes(ran)["G3"], figures(ran)["G3_fuzzy ollama:fake"]) == (1, "fail", 0)


def test_empty_extractions_do_not_agree(stability, extracts):
    extracts(lambda call: [])
    ran = stability(*PAIR)
    assert (ran.code, ran.json["counts"]["pass"]) == (1, 0)
    assert set(figures(ran).values()) == {None}


def test_an_outage_is_no_disagreement(stability, extracts, server):
    ran = stability("--models", "ollama:missing,ollama:fake")
    assert (ran.code, ran.cases["G4 with ollama:missing"]["cause"]) == (3, "model_missing")
    server.script = Scripted(status=401, error="no")
    assert stability("--model", "ollama:fake").code == 3
    server.stop()
    assert stability("--model", "ollama:fake").code == 4


def test_the_local_model_must_agree_with_the_compiler_more_closely(project, stability, extracts):
    extracts(lambda call: [LOGS, RETRIES if call.model == "fake" else REWORDED])
    ran = stability(*PAIR)
    assert 0.5 < figures(ran)["G4_fuzzy ollama:fake ollama:other"] < 0.75
    assert ran.code == 0
    project.write("assay.toml", '[roles]\ncompiler = "ollama:fake"\nlocal = "ollama:other"\n')
    ran = stability()
    assert (ran.code, outcomes(ran)["G4 with ollama:fake"]) == (1, "fail")
    assert "below the target of 0.8" in ran.out


@pytest.mark.parametrize(("verdict", "code"), [("pass", 0), ("fail", 1)])
def test_a_qualified_judge_turns_drift_into_a_warning(project, stability, extracts, verdict, code):
    extracts(
        lambda call: [RETRIES if call.model == "fake" else REWORDED],
        lambda call: verdict if RETRIES in call.prompt else ("fail", "pass")["yes!" in call.prompt],
    )
    rows = [
        {"criterion": CRITERION, "work": f"{work} {number}", "verdict": label}
        for work, label, count in (("no.", "fail", 19), ("yes!", "pass", 5))
        for number in range(count)
    ]
    project.write("own.json", rows)
    qualify = ("models", "qualify", "ollama:fake", "--role", "judge", "--examples", "own.json")
    assert project.assay(*qualify).code == 0
    project.write("assay.toml", '[roles]\njudge = "ollama:fake"\n')
    assert stability(*PAIR).code == 1
    ran = stability(*PAIR, "--judge")
    assert (ran.code, bool(ran.json["warnings"])) == (code, not code)
    assert ("Wording drift" in ran.err) == (not code)


def test_an_unqualified_judge_settles_nothing(stability, extracts):
    extracts(lambda call: [RETRIES if call.model == "fake" else REWORDED], lambda call: "pass")
    ran = stability(*PAIR, "--judge-model", "ollama:other")
    assert (ran.code, ran.cases["G4-J with ollama:fake"]["cause"]) == (3, "judge_unqualified")


@pytest.mark.parametrize(
    ("other", "is_near_miss"),
    [
        ("Logs are kept for thirty days.", True),
        ("Logs are kept for 90 days.", False),
        ("Logs are kept for 30 hours.", False),
        ("Logs are not kept for 30 days.", False),
        ("Audit logs stay in cold storage.", False),
    ],
)
def test_a_changed_number_or_negation_is_never_put_to_the_judge(other, is_near_miss):
    [match] = agreement({"a": [LOGS]}, {"a": [other]}).differences
    assert 0.2 <= match.overlap < 0.8
    assert match.is_near_miss == is_near_miss


def test_private_sources_are_read_only_on_this_machine(project, stability, extracts, server):
    project.write("assay.toml", '[projects.auth]\nextract = "local"\n')
    ran = stability("--models", "ollama:fake,openai:other", "--model-chars", 1)
    assert "Private sources are left out" in ran.err
    assert server.calls
    assert not any("Audit logs" in json.dumps(call.body) for call in server.calls)
    ran = stability("--model", "ollama:fake", "--record")
    assert (ran.code, list(ran.json["sample"])) == (0, ["doc.md"])
    assert not any("Audit logs" in path.read_text() for path in project.path.glob("tapes/*"))


def test_a_recording_replays(stability, extracts, server):
    recorded = stability(*PAIR, "--record")
    server.stop()
    replayed = stability(*PAIR, "--replay")
    assert (replayed.code, figures(replayed)) == (0, figures(recorded))


def test_the_sample_is_bounded_and_does_not_depend_on_order():
    texts = [SampleText(f"{n}.md", f"Widget {n} holds nine bolts.\n\n" * 500) for n in range(30)]
    sample = sample_of(texts, 2000)
    assert sample == sample_of(texts[::-1], 2000)
    assert len(sample) > 1
    assert 2000 <= sum(len(each.text) for each in sample) < 2800
    assert len(sample_of(texts[:1], 2000)[0].text) >= 2000


def test_agreement_counts_both_directions_and_each_source_apart():
    assert agreement({"a": [LOGS]}, {"a": [LOGS, RETRIES]}).fuzzy() == 0.75
    assert agreement({"a": [LOGS]}, {"a": [LOGS.upper(), RETRIES]}).exact == (1, 2)
    assert agreement({"a": [LOGS]}, {"b": [LOGS]}).fuzzy() == 0
    assert agreement({"a": [LOGS]}, {"a": []}).fuzzy() == 0


_STATEMENTS = st.lists(
    st.lists(st.sampled_from(LOGS.split()[:2] + RETRIES.split()[1:4]), min_size=1).map(" ".join),
    min_size=1,
    max_size=4,
)


@given(_STATEMENTS, _STATEMENTS)
def test_agreement_is_symmetric_and_whole_with_itself(one, other):
    fuzzy = agreement({"a": one}, {"a": other}).fuzzy()
    assert 0 <= fuzzy == agreement({"a": other}, {"a": one}).fuzzy() <= 1
    assert agreement({"a": one}, {"a": one[::-1]}).fuzzy() == 1
