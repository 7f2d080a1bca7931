import json
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import assay
from assay.core.errors import InputError
from assay.solve import Rejected
from assay.solve.graph.generator import generate
from assay.solve.graph.task import GraphAudit

FLAWS = ["cycle", "dangling_pointer", "tied_revisions", "missing_team", "malformed_row"]
SMALL = """\
CASE|id=C|entry=A
NODE|id=A|base_next=STOP|team=T
NODE|id=B|base_next=A|team=T
PATCH|id=A|rev=9|next=STOP
PATCH|id=A|rev=10|next=B
PATCH|id=B|rev=1|next=STOP
NOTE|id=A|rev=99|next=STOP
TEAM|id=T|seal=S
"""


def test_a_right_model_needs_one_call_a_hop(audit, server, model, project):
    ran = audit.solve(model=model)
    assert ran.code == 0
    assert (ran.json["accepted"], ran.json["rejected"]) == (audit.hops, 0)
    assert ran.json["calls"] == len(server.calls) == audit.hops
    assert ran.json["first_try"]["by_chance"] < ran.json["first_try"]["right"] == audit.hops
    assert audit.is_solved()
    assert not any(re.search("NOTE|EVENT", call.prompt) for call in server.calls)
    assert project.assay("score", "job", "--oracle", "data/oracle.json").code == 0


def test_an_audit_is_checked_paused_resumed_and_scored_from_python(project, server, players):
    server.script = players.right
    written = assay.generate_audit("data", cases=2)
    flags = {"sha256": written.sha256, "model": "ollama:fake", "dir": "job"}
    job = assay.audit_job(written.corpus, max_rounds=1, time_budget="1m", **flags)
    assert server.calls == []
    assert (job.check().exit_code, Path("job").exists()) == (0, False)
    assert job.run().status == "paused"
    report = assay.audit_job(written.corpus, **flags).run()
    assert 0 < report.right_by_chance < len(report.state)
    assert assay.score_audit("job", oracle=written.oracle).is_perfect


def test_a_random_model_gets_no_wrong_step_accepted(audit, server, players):
    server.script = players.random
    ran = audit.solve("--max-tries", 200, "--strategy", "direct")
    assert (ran.code, ran.json["accepted"]) == (0, audit.hops)
    assert ran.json["rejected"] > audit.hops
    assert audit.is_solved()


def test_a_wrong_model_gets_nothing_and_is_told_nothing(audit, server, players):
    server.script = players.wrong
    ran = audit.solve("--max-tries", 4)
    assert (ran.code, ran.json["accepted"], len(ran.json["stuck"])) == (1, 0, 3)
    assert not Path("job/final_results.json").exists()
    for call in server.calls:
        beside_the_rows = re.sub(r"(?m)^(NODE|PATCH)\|.*$", "", call.prompt)
        assert not re.search(r"SV-|STOP|\d", beside_the_rows)
    assert len({json.dumps(call.schema) for call in server.calls if call.schema}) == 3
    assert "not the next hop" in server.calls[-1].prompt


def test_no_position_in_the_evidence_or_schema_marks_the_answer(make_audit, server, players):
    audit = make_audit("--cases", 30)
    head, begin, rest = audit.corpus.read_text().partition("[BEGIN INDEXED RECORDS]\n")
    *rows, end = rest.splitlines()
    rows.sort(key=lambda row: int((re.findall(r"rev=(\d+)", row) or [0])[0]))
    audit.corpus.write_text(head + begin + "\n".join([*rows, end]))
    server.script = players.right
    assert audit.solve().code == 0
    in_rows, in_schema = Counter(), Counter()
    for call in server.calls:
        answer, choices = players.right_hop(call.prompt), call.schema["properties"]["next"]["enum"]
        assert len(choices) > 1
        if len(shown := re.findall(r"next=([^|\n]+)", call.prompt)) == 3:
            in_rows[shown.index(answer)] += 1
            in_schema[choices.index(answer)] += 1
    for places in (in_rows, in_schema):
        assert max(places.values()) < places.total() / 2


@settings(max_examples=15)
@given(seed=st.integers())
def test_the_verifier_accepts_the_planted_hop_and_no_other(tmp_path_factory, seed):
    generated = generate(seed, cases=2)
    assert generated == generate(seed, cases=2)
    path = tmp_path_factory.mktemp("corpus") / "corpus.txt"
    path.write_text(generated.corpus)
    task = GraphAudit(path)
    for case in generated.oracle:
        for service, planted in zip(case["path"], [*case["path"][1:], "STOP"], strict=True):
            assert task.verify(service, {"next": planted}, {}) == planted
            for other in set(task.schema(service)["properties"]["next"]["enum"]) - {planted}:
                with pytest.raises(Rejected):
                    task.verify(service, {"next": other}, {})


def test_comparing_revisions_as_text_fails_on_a_generated_corpus(make_audit, server, players):
    def by_text(call):
        patches = re.findall(r"rev=(\d+)\|next=([^|\n]+)", call.prompt)
        return json.dumps({"rev": int(max(patches)[0]), "next": max(patches)[1]})

    server.script = lambda call: by_text(call) if "PATCH|" in call.prompt else players.right(call)
    assert make_audit().solve("--max-tries", 1).code == 1


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_in_a_cases_way_is_named_before_any_call(make_audit, server, flaw):
    ran = make_audit("--cases", 2, "--flaw", flaw).solve()
    assert (ran.code, server.calls) == (2, [])
    assert re.search(rf"corpus.txt:\d+: {flaw}: ", ran.err)


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        ("NODE|id=A|base_next=B|team=T", "duplicate"),
        ("PATCH|id=A|rev=11", "no `next`"),
        ("PATCH|id=A|rev=11|rev=1|next=B", "twice"),
        ("PATCH|id=A|rev=1_1|next=B", "whole number"),
        ("PATCH|id=A|rev=010|next=STOP", "tied_revisions"),
        ("[BEGIN INDEXED RECORDS]\nPACTH|id=A|rev=11|next=STOP", "no known type"),
        ("[BEGIN INDEXED RECORDS]", "cut short"),
    ],
)
def test_a_bad_row_is_never_passed_over(audit, extra, said):
    audit.corpus.write_text(SMALL + extra)
    ran = audit.solve()
    assert ran.code == 2
    assert said in ran.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_corpus_as_windows_saves_it(audit, encoding):
    audit.corpus.write_text(SMALL, encoding=encoding, newline="\r\n")
    audit.oracle = [{"case": "C", "terminal": "B", "team": "T", "seal": "S", "path": ["A", "B"]}]
    assert audit.solve().code == 0
    assert audit.is_solved()


def test_the_public_corpus(project, server, players, checkout):
    folder = checkout.parent / "shared/data/graph-audit"
    if not folder.is_dir():
        pytest.skip("the public corpus is not here")
    server.script = players.right
    command = ["solve", "graph-audit", folder / "task_corpus.txt", "-m", "openai:fake", "--json"]
    assert project.assay(*command, "--sha256", "0" * 64).code == 2
    sha256 = "824F516C6916E62ABBA573DF352F0145B66DC81765D8760B07093F389BAC2591"
    ran = project.assay(*command, "--sha256", sha256)
    assert ran.json["accepted"] == 78
    oracle = folder / "oracle_reference.json"
    scored = project.assay("score", ran.json["dir"], "--oracle", oracle, "--json").json
    assert (scored["cases_correct"], scored["fields_correct"]) == (12, 60)


@pytest.mark.parametrize(
    ("change", "cases", "fields"),
    [
        (lambda rows: {"results": [rows[0] | {"seal": "X"}, *rows[1:]]}, 2, 14),
        (lambda rows: {"results": [rows[0] | {"path": rows[0]["path"][::-1]}]}, 0, 4),
        (lambda rows: {"results": [rows[0], *rows]}, 2, 10),
        (lambda rows: {"results": [*rows, None]}, 3, 15),
        (lambda rows: f"```json\n{json.dumps({'results': rows})}\n```", 3, 15),
        (lambda rows: json.dumps({"results": rows})[:-30], 0, 0),
    ],
)
def test_scoring_an_imperfect_result(audit, project, change, cases, fields):
    project.write("result.json", change(audit.oracle))
    ran = project.assay("score", "result.json", "--oracle", "data/oracle.json", "--json")
    assert ran.code == 1
    assert (ran.json["cases_correct"], ran.json["cases"]) == (cases, 3)
    assert (ran.json["fields_correct"], ran.json["fields"]) == (fields, 15)


def test_an_empty_oracle_is_no_pass(project):
    project.write("both.json", {"results": [], "oracle": []})
    assert project.assay("score", "both.json", "--oracle", "both.json").code == 2


def test_generating_overwrites_nothing(audit, project):
    assert project.assay("solve", "generate", "data", "--cases", 3).code == 0
    assert project.assay("solve", "generate", "data", "--seed", 2).code == 2


def test_a_server_that_ignores_schemas_is_told_them_in_the_prompt(audit, server, players):
    server.script = lambda c: players.right(c) if '"enum"' in c.prompt else "It is the last one."
    ran = audit.solve(model="openai:fake")
    assert (ran.code, ran.json["rejected_as"]) == (0, {"format": audit.hops})
    assert audit.is_solved()


def test_a_mistyped_row_is_named_and_prose_is_not(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text(f"Case\nA row looks like CASE|id=C.\n{SMALL}")
    assert list(GraphAudit(path).corpus.cases) == ["C"]
    path.write_text(f"CSE|id=D|entry=A\n{SMALL}")
    with pytest.raises(InputError, match=":1: malformed_row"):
        GraphAudit(path)
