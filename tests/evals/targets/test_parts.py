import json
import re
import sys

import pytest

import assay

RESULT = {
    "answer": "Refunds take 5 days.",
    "passages": [
        {"id": 7, "text": "Pumps ship from the depot, and refunds too.", "score": 0.9},
        {"page_content": "Refunds take 5 days.", "metadata": {"source": "refunds.md"}},
    ],
    "days": 5,
    "session": "not for the ledger",
}
TARGET = {"python": "app.py:answer", "parts": ["passages", "days"]}


@pytest.fixture
def checked(project):
    def run(*checks, result=RESULT, flags=(), target=TARGET, **keys):
        project.write("app.py", f"def answer(vars):\n    return {result!r}")
        return project.run(*flags, prompt=None, target=target, checks=list(checks), **keys)

    return run


def test_the_answer_is_graded_and_only_named_parts_are_kept(project, checked):
    assert checked({"equals": "Refunds take 5 days."}, flags=["--record"]).code == 0
    [sample] = project.samples()
    assert sample["evidence"] == {"parts": {"passages": RESULT["passages"], "days": 5}}
    assert "not for the ledger" not in (project.path / "tapes/suite.jsonl").read_text()


def test_a_command_and_a_service_give_parts_too(project, server):
    parts = {"texts": "passages[*].text"}
    result = {"reply": "Yes.", "passages": [{"text": "a"}, {"text": "b"}]}
    command = [sys.executable, "-c", f"print({json.dumps(result)!r})"]
    ran = project.run(
        target={"command": command, "path": "reply", "parts": parts},
        checks=[{"retrieved": {"expected": "b", "in": "texts"}}],
    )
    assert (ran.code, project.samples()[0]["output"]) == (0, "Yes.")
    server.script = "It is stop."
    service = {
        "http": f"{server.url}/v1/chat/completions",
        "body": {"model": "fake", "messages": [{"role": "user", "content": "Hi"}]},
        "path": "choices[0].message.content",
        "parts": {"finish": "choices[0].finish_reason"},
    }
    assert project.run(target=service, checks=[{"contains": "{{ finish }}"}]).code == 0


@pytest.mark.parametrize(
    ("check", "outcome"),
    [
        ({"contains": "{{ days }} {{ unit }}"}, "pass"),
        ({"number": "{{ days }}"}, "pass"),
        ({"number": "{{ days + 1 }}"}, "fail"),
        ({"equals": "{{ passages[1].page_content }}"}, "pass"),
        ({"not": {"contains": "{{ days }}"}}, "fail"),
        ({"any_of": [{"contains": "no"}, {"all_of": [{"number": "{{ days }}"}]}]}, "pass"),
        ({"all_of": [{"contains": "{{ unit }}!"}, {"number": "{{ days }}"}]}, "fail"),
        ({"contains": "{{ passages[5].text }}"}, "error"),
        ({"not": {"contains": "{{ passages }}"}}, "error"),
    ],
)
def test_templates_name_parts(checked, check, outcome):
    assert checked(check, vars={"unit": "days"}).case["outcome"] == outcome


@pytest.mark.parametrize(
    ("value", "outcome", "recall", "rank"),
    [
        ("refunds.md", "pass", 1, 2),
        (["7", "REFUNDS.md"], "pass", 1, 1),
        ('["7", "other.md"]', "fail", 0.5, 1),
        ({"expected": ["7", "other.md"], "min_recall": 0.5}, "pass", 0.5, 1),
        ({"expected": "refunds.md", "top": 1}, "fail", 0, 0),
        ("ship from the  depot", "pass", 1, 1),
        ("refunds", "fail", 0, 0),  # A name is not found by being mentioned.
        ("0.9", "fail", 0, 0),
    ],
)
def test_recall_and_rank(project, checked, value, outcome, recall, rank):
    checked({"retrieved": value})
    [check] = project.samples()[0]["checks"]
    assert (check["outcome"], check["score"], check["rank"]) == (outcome, recall, rank)


def test_recall_and_rank_are_summed_up(project, checked):
    expected = {"first": "7", "second": "refunds.md", "half": ["7", "other.md"], "none": "other.md"}
    cases = [
        {"id": name, "vars": {"group": name == "first"}, "checks": [{"retrieved": value}]}
        for name, value in expected.items()
    ]
    cases[0]["repeats"] = 5  # It still counts once.
    top = {"retrieved": {"expected": "refunds.md", "top": 1}}
    ran = checked(top, cases=cases, flags=["--by", "group"])

    def figures(of):
        return [tuple(each.values()) for each in of["suites"][0]["columns"][0]["retrieval"]]

    wanted = [("the first 1 of the passages", 4, 0, 0), ("the passages", 4, 0.625, 0.625)]
    assert figures(ran.json) == wanted
    assert sorted(figures(part)[1][1:] for part in ran.json["slices"]) == [(1, 1, 1), (3, 0.5, 0.5)]
    assert re.search(r"the passages +4 +6\d\S*% +0.62", project.assay("show").out)
    assert "retrieved among" in project.assay("report", "--format", "markdown").out
    project.assay("prune", "--older-than", "0s")
    assert figures(project.assay("show", "--json").json) == wanted


def test_nothing_retrieved_fails(checked):
    assert checked({"retrieved": "a"}, result=RESULT | {"passages": []}).case["outcome"] == "fail"


def test_a_missing_part_is_the_targets_error(project, checked):
    assert checked({"min_words": 1}, result={"answer": "Hi"}).case["cause"] == "target_error"
    assert "nothing at passages" in project.samples()[0]["detail"]


@pytest.mark.parametrize(
    ("check", "keys", "said"),
    [
        ({"contains": "{{ pasages }}"}, {}, "'passages'"),
        ({"contains": "{{ days }} {{ unit }}"}, {}, "'unit' is missing"),
        ({"retrieved": {"expected": "a", "in": "sources"}}, {}, "no part 'sources'"),
        ({"retrieved": "a"}, {"target": {"python": "app.py:answer"}}, "parts: [passages]"),
        ({"grounded": "{{ passages }}"}, {"target": {"python": "app.py:answer"}}, "`parts`"),
        ({"min_words": 1}, {"vars": {"days": 3}}, "both a part"),
    ],
)
def test_mistakes_are_found_before_any_call(checked, check, keys, said):
    ran = checked(check, **keys)
    assert (ran.code, said in ran.err) == (2, True), ran.err


def test_a_part_names_no_file(project, checked):
    project.write("notes.txt", "Refunds take 5 days.")
    ran = checked({"equals": "{{ days }}"}, result=RESULT | {"days": {"file": "notes.txt"}})
    assert ran.case["cause"] == "check_error"


def test_a_replay_and_a_regrade_have_the_parts(project, checked):
    check = {"retrieved": "refunds.md"}
    assert checked(check, flags=["--record"]).code == 0
    project.suite(prompt=None, target=TARGET, checks=[{"number": "{{ days }}"}])
    assert project.assay("regrade").code == 0
    assert checked(check, flags=["--replay"]).code == 0
    moved = TARGET | {"parts": {"passages": "days"}}
    assert checked(check, flags=["--replay"], target=moved).case["cause"] == "tape_mismatch"


def test_a_callable_check_gets_the_parts_with_the_variables(project):
    suite = assay.Suite(
        name="app",
        target={"python": lambda vars: RESULT, "parts": "days"},
        cases=[{"days_promised": 5}, {"days_promised": 3}],
        checks=[lambda output, vars: vars["days"] == vars["days_promised"]],
    )
    assert [row["outcome"] for row in assay.run(suite).rows()] == ["pass", "fail"]
