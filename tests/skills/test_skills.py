import pytest

import assay
from assay.testing import Scripted


def test_a_folder_of_skills_runs(project, server, skill):
    skill(format_markers="[ok, fine]")
    skill("free", format_markers=None, model="ollama:other")
    skill("untested", test_input=None, model=None)
    project.write("skills/README.md", "# My skills\n")
    ran = project.assay("run", "skills", "--json")
    assert {name: (case["outcome"], case["cause"]) for name, case in ran.cases.items()} == {
        "greet": ("fail", None),
        "free": ("pass", None),
        "untested": ("skip", "no_test_input"),
    }
    assert (ran.cases["greet"]["markers"], ran.cases["greet"]["characters"]) == ([1, 2], 2)
    assert "1/2" in project.assay("show").out
    assert project.assay("run", "skills/free.md", "skills/untested.md").code == 0


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"test_inptu": "x"}, "greet.md:6: Unknown key 'test_inptu'"),
        ({"body": "Greet them."}, "no {{ input }}"),
        ({"body": "{{ input }} {{ name }}"}, "greet.md:7"),
    ],
)
def test_a_mistake_in_a_skill(project, server, skill, keys, words):
    skill(**keys)
    assert words in project.assay("run", "skills").err


def test_ask_uses_the_tested_prompt_and_asks_once_more(project, server, skill):
    skill(settings="{top_k: 3}", test_checks="[contains: Ada]")
    project.assay("run", "skills")
    server.script = ["wrong", "ok then"]
    assert project.assay("ask", "greet", "Ada") == (0, "ok then\n", "")
    tested, first, second = server.calls
    assert first.body["messages"] == tested.body["messages"]
    assert first.body["options"]["top_k"] == 3
    assert 'missing "ok"' in second.prompt
    assert "rejected" in project.assay("show").out


@pytest.mark.parametrize(("reply", "code"), [("wrong", 1), (Scripted("ok", finish="length"), 3)])
def test_ask_fails_clearly(project, server, skill, reply, code):
    path = skill()
    server.script = reply
    ran = project.assay("ask", path, "x")
    assert (ran.code, ran.out, len(server.calls)) == (code, "", 2)
    with pytest.raises(assay.NoVerifiedAnswer):
        assay.ask("greet", "x")
    assert "Did you mean 'greet'?" in project.assay("ask", "greeet", "x").err


def test_precooked_answers_need_proof_and_are_dropped_on_a_change(project, server, skill, watch):
    skill()
    project.assay("run", "skills")
    assert "too few samples" in project.assay("precook").out
    watch()
    assert project.assay("precook", "--input", "Bo", "--json").json["skills"][0]["stored"] == 2
    server.calls.clear()
    assert [assay.ask("greet", text).precooked for text in ("Ada", "Bo", "Cy")] == [
        True,
        True,
        False,
    ]
    assert len(server.calls) == 1

    digest, server.digests["fake"] = server.digests["fake"], "moved"
    assert not assay.ask("greet", "Ada").precooked
    server.digests["fake"] = digest
    assert not assay.ask("greet", "Ada").precooked
    skill(body="Hail {{ input }}")
    assert not assay.ask("greet", "Bo").precooked


def test_the_example_skills_load_and_one_needs_no_model(project, server, checkout):
    skills = checkout / "examples/skills"
    ran = project.assay("run", skills, "--model", "ollama:fake", "--json")
    assert len(ran.cases) == 11
    assert [case["outcome"] for case in ran.json["cases"] if case["model"] is None] == ["pass"]
    assert assay.ask(skills / "text-statistics.md", "a b b").text == "Words: 3\nCommonest: b"


def test_ask_refuses_to_drop_its_input_and_passes_over_a_broken_neighbour(project, server, skill):
    skill("deaf", "No slot.", test_input=None)
    assert "no {{ input }}" in project.assay("ask", "deaf", "x").err
    skill("broken", unknown="key")
    skill().rename("skills/zz.md")
    assert project.assay("ask", "greet", "x").code == 0


def test_each_test_input_is_a_case_and_one_regression_drops_all_answers(
    project, server, skill, watch
):
    server.script = lambda call: f"ok {call.prompt}"
    skill(test_inputs="[Bo, {input: Cy, id: third, checks: [{contains: Cy}]}]")
    ran = project.assay("run", "skills", "--json")
    ids = [case["id"] for case in ran.json["cases"]]
    assert (ran.code, len(set(ids)), {"greet", "third"} < set(ids)) == (0, 3, True)
    watch()
    assert project.assay("precook", "--json").json["skills"][0]["stored"] == 3
    assert assay.ask("greet", " Cy\n").precooked

    server.script = lambda call: "ok" if "Cy" in call.prompt else f"ok {call.prompt}"
    assert watch().code == 1
    assert not assay.ask("greet", "Ada").precooked


@pytest.mark.parametrize("inputs", ["[Bo, Bo]", '[""]', "[{text: Bo}]", "Bo"])
def test_mistaken_test_inputs_are_refused(project, server, skill, inputs):
    skill(test_inputs=inputs)
    assert (project.assay("run", "skills").code, server.calls) == (2, [])


@pytest.mark.parametrize(("temperature", "answers"), [(0.8, 3), (0, 1)])
def test_sampled_answers_are_kept_as_a_pool(project, server, skill, watch, temperature, answers):
    server.script = lambda call: f"ok {len(server.calls)}"
    skill(settings=f"{{temperature: {temperature}}}")
    watch(2)
    [stored] = assay.precook(inputs=["Bo\n"], pool=3).skills
    assert (stored.stored, stored.answers) == (2, 2 * answers)
    server.calls.clear()
    for text in ("Ada", "Bo"):
        assert len({assay.ask("greet", text).text for _ in range(35)}) == answers
    assert not server.calls
