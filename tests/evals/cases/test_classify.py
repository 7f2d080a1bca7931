import json

import pytest

import assay
from assay.testing import Scripted

ROWS = [
    {"text": "money back", "category": "refund_request"},
    {"text": "pay me", "category": "refund_request"},
    {"text": "where is it", "category": "delivery"},
    {"text": "it broke", "category": "damage"},
]
TRUTH = {row["text"]: row["category"] for row in ROWS}
LABELS = ["damage", "delivery", "refund_request"]


@pytest.fixture
def run(project, server):
    server.script = lambda call: TRUTH[call.prompt]

    def run(*flags, rows=ROWS, classify=None, **keys):
        project.write("cases.jsonl", "\n".join(map(json.dumps, rows)))
        classify = {"truth": "{{ category }}"} | (classify or {})
        keys = {"prompt": "{{ text }}", "cases": "cases.jsonl", "classify": classify} | keys
        return project.run(*flags, **keys)

    return run


def scores(ran):
    return ran.json["suites"][0]["classification"]


def test_wrong_outside_and_broken_answers_are_told_apart(run, server, model, project):
    answers = ["Refund_request.", "delivery", "It is on its way", Scripted(status=500)]
    server.script = lambda call: dict(zip(TRUTH, answers, strict=True))[call.prompt]
    ran = run(model=model)
    found = scores(ran)
    assert [case["outcome"] for case in ran.json["cases"]] == ["pass", "fail", "fail", "error"]
    assert (found["accuracy"], found["outside"], found["errors"]) == (0.25, 1, 1)
    assert found["macro_f1"] == pytest.approx(2 / 9)
    assert found["confusion"]["refund_request"] == dict(zip(LABELS, [0, 1, 1], strict=True))
    assert found["majority"]["accuracy"] == 0.5
    assert [row["predicted"] for row in project.samples()] == [
        "refund_request",
        "delivery",
        None,
        None,
    ]
    shown = project.assay("show").out
    assert "always refund_request" in shown
    assert "(outside)" in shown


def test_the_labels_are_in_a_prefix_that_every_case_shares(run, server):
    run(system="About {{ text }}:", classify={"labels": {label: f"a {label}" for label in LABELS}})
    [prefix] = {call.body["messages"][0]["content"].split("About")[0] for call in server.calls}
    assert "\ndelivery: a delivery\n" in prefix


def test_a_prompt_can_place_the_labels_itself(run, server):
    server.script = "damage"
    run(prompt="{{ labels | join('/') }}? {{ text }}", rows=ROWS[2:])
    assert server.calls[0].body["messages"] == [
        {"role": "user", "content": "damage/delivery? it broke"}
    ]


def test_a_sample_of_the_cases_is_offered_every_label(run, server):
    found = scores(run("--limit", "1"))
    assert (list(found["labels"]), found["samples"], found["macro_f1"]) == (LABELS, 1, 1)
    assert server.calls[0].schema["properties"]["label"]["enum"] == LABELS
    assert server.calls[0].body["max_tokens"] < 40
    assert server.calls[0].body["temperature"] == 0


def test_ollama_writes_only_the_words_that_decide(run, server, project):
    server.capabilities = ["completion", "thinking"]
    server.script = Scripted('"refund"', tokens=[{'"': 0.1}, {"refund": 0.6, "del": 0.2, "I": 0.2}])
    assert scores(run(model="ollama:fake"))["accuracy"] == 0.5
    body = server.calls[0].body
    assert (body["format"]["enum"], body["think"]) == (["damage", "delivery", "refund"], False)
    assert {(row["output"], row["confidence"]) for row in project.samples()} == {
        ("refund_request", 0.75)
    }


def test_llama_server_gets_a_grammar(run, server):
    server.routes["/props"] = {"default_generation_settings": {"n_ctx": 4096}, "total_slots": 1}
    server.script = "refund"
    assert scores(run())["accuracy"] == 0.5
    assert server.calls[0].body["grammar"] == 'root ::= "damage" | "delivery" | "refund"'


def test_the_start_of_a_label_is_no_label_from_a_model_that_was_free(run, server, model):
    server.script = "refund"
    assert scores(run(model=model))["outside"] == 4


def test_a_server_that_refuses_the_constraint_is_asked_without_it(run, server):
    refusal = Scripted(status=400, error="response_format is not supported")
    server.script = lambda call: refusal if call.schema else TRUTH[call.prompt]
    ran = run()
    assert (ran.code, scores(ran)["accuracy"]) == (0, 1)
    assert "cannot hold an answer to the labels" in ran.err


def test_an_answer_that_rambles_past_the_budget_is_outside_the_labels(run, server):
    server.script = Scripted("Well, it seems that", finish="length")
    assert (scores(run())["outside"], len(server.calls)) == (4, 4)


def test_a_model_that_turns_out_to_think_gets_room_for_it(run, server):
    def answer(call):
        if call.body["max_tokens"] < 100:
            return Scripted(reasoning="Hm, " * 40, finish="length")
        return Scripted(TRUTH[call.prompt], reasoning="Hm, so")

    server.script = answer
    assert scores(run())["accuracy"] == 1


@pytest.mark.parametrize(
    ("bars", "code"),
    [
        ({}, 1),
        ({"min_accuracy": "75%"}, 0),
        ({"min_accuracy": 0.76}, 1),
        ({"min_macro_f1": 0.5, "min_accuracy": 0.5}, 0),
        ({"min_macro_f1": 0.6}, 1),
        ({"min_recall": 0.1}, 1),
    ],
)
def test_a_suite_gates_on_a_metric(run, server, bars, code):
    server.script = lambda call: (TRUTH | {"it broke": "delivery"})[call.prompt]
    assert run(classify=bars).code == code


def test_each_model_must_reach_the_bar_alone(run, server):
    server.script = lambda call: TRUTH[call.prompt] if call.model == "fake" else "damage"
    ran = run(model=None, models=["openai:fake", "openai:other"], classify={"min_accuracy": 0.5})
    columns = ran.json["suites"][0]["columns"]
    assert [column["classification"]["accuracy"] for column in columns] == [1, 0.25]
    assert ran.code == 1
    assert "openai:other has accuracy 0.25" in " ".join(ran.json["notes"])


def test_an_outage_that_may_be_why_a_bar_is_missed_leaves_it_undecided(run, server):
    server.script = lambda call: Scripted(status=500) if "it" in call.prompt else "refund_request"
    assert run(classify={"min_accuracy": 0.9}).code == assay.ExitCode.UNDECIDED
    server.script = lambda call: TRUTH[call.prompt]
    ran = run("--resume", classify={"min_accuracy": 0.9})
    assert (ran.code, scores(ran)["samples"], scores(ran)["errors"]) == (0, 4, 0)


def test_an_outage_does_not_earn_a_bar_on_precision(run, server):
    server.script = lambda c: Scripted(status=500) if c.prompt == "pay me" else TRUTH[c.prompt]
    assert run(classify={"min_precision": 1}).code == assay.ExitCode.UNDECIDED


def test_the_figures_follow_a_regrade_a_reuse_and_a_replay(run, server, project):
    server.script = lambda call: Scripted(TRUTH[call.prompt], tokens=[{TRUTH[call.prompt]: 1.0}])
    first = scores(run("--record", model="ollama:fake"))
    assert first["coverage"]
    assert scores(project.run("--changed")) == first
    assert scores(project.run("--replay")) == first
    relabelled = [ROWS[0] | {"category": "damage"}, *ROWS[1:]]
    project.write("cases.jsonl", "\n".join(map(json.dumps, relabelled)))
    again = scores(project.assay("regrade", "--json"))
    assert (again["accuracy"], again["coverage"][-1]["accuracy"]) == (0.75, 0.75)
    assert len(server.calls) == 4


def test_pruning_drops_the_names_of_labels_and_keeps_the_scores(run, project):
    run()
    for _ in range(2):
        assert project.assay("prune", "--older-than", "0s").code == 0
    assert b"refund_request" not in (project.path / ".assay/ledger.sqlite").read_bytes()
    found = assay.load_run().classification()
    assert (found.accuracy, found.labels["label 3"].support) == (1, 2)


def test_a_slice_has_its_own_figures(run, server):
    server.script = "delivery"
    slices = run("--by", "category").json["slices"]
    found = {part["value"]: part["suites"][0]["classification"]["accuracy"] for part in slices}
    assert found == {"damage": 0, "delivery": 1, "refund_request": 0}


def test_a_function_is_scored_as_a_model_is(project):
    suite = assay.Suite(
        name="digits",
        target=lambda vars: int(vars["labels"][vars["n"] > 2]),
        classify={"truth": "{{ big }}"},
        cases=({"n": n, "big": int(n > 1)} for n in range(4)),
    )
    found = assay.run(suite).classification()
    assert (found.accuracy, found.labels["1"].recall) == (0.75, 0.5)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (
            {"classify": {"labels": ["delivery", "damage", "refund"]}},
            "not one of the suite's `labels`",
        ),
        ({"classify": {"labels": ["damage", "damage"]}}, "listed once"),
        ({"classify": {"labels": "damage"}}, "list of labels"),
        ({"classify": {"truth": "category"}}, '"{{ category }}"'),
        ({"classify": {"truth": "{{ categry }}"}}, "category"),
        ({"classify": {"min_accuracy": 80}}, "Expected a share"),
        ({"classify": {"min_accuracy": 0.8}, "checks": [{"max_words": 1}]}, "min_cases_passed"),
        ({"rows": ROWS[:2]}, "fewer than two labels"),
        ({"rows": [*ROWS, {"text": "hm", "category": None}]}, "is empty here"),
        ({"settings": {"schema": {"type": "object"}}}, "cannot have"),
    ],
)
def test_a_mistake_is_named_before_any_call(run, server, keys, words):
    ran = run(**keys)
    assert (ran.code, server.calls) == (2, [])
    assert words in ran.err + ran.out.replace('\\"', '"')


@pytest.mark.live
@pytest.mark.parametrize("where", ["embedded", "ollama", "llama-server"])
def test_a_real_model_answers_with_a_label_in_few_tokens(project, real_model, where):
    project.write("cases.jsonl", "\n".join(map(json.dumps, ROWS)))
    keys = {"prompt": "{{ text }}", "cases": "cases.jsonl", "classify": {"truth": "{{ category }}"}}
    found = scores(project.run("--yes", model=real_model(where), **keys))
    print(where, "has an accuracy of", found["accuracy"])
    assert (found["outside"], found["errors"]) == (0, 0)
    for row in project.samples():
        assert 0 < row["confidence"] <= 1
        assert row["output_tokens"] <= 8
