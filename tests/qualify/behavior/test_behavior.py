import json

import pytest
from msgspec import structs

from assay.knowledge.retrieve import receipts
from assay.qualify.behavior import grading
from assay.qualify.behavior.distractors import distractors_for
from assay.qualify.behavior.fixtures import shipped_fixtures
from assay.testing import Scripted

AUTH = {"type": "decision", "scope": "project:auth"}
PAGES = [
    {"id": "rotate", "title": "Rotate refresh tokens hourly", **AUTH},
    {"id": "old", "title": "Refresh tokens last a year", "status": "stale", **AUTH},
    {"id": "fonts", "title": "Use serif fonts", **AUTH},
]
FIXTURE = {
    "pages": PAGES,
    "task": "Issue refresh tokens",
    "project": "auth",
    "expect": {"selected": "rotate"},
}
QUIZ = {"question": "How often?", "must_contain": "hourly", "must_not_contain": ["yearly"]}


@pytest.fixture
def behavior(project):
    def run(*flags, **keys):
        fixture = {key: value for key, value in (FIXTURE | keys).items() if value is not None}
        project.write("one.yaml", fixture)
        return project.assay("eval", "behavior", "one.yaml", "--json", *flags)

    return run


@pytest.fixture
def own_page(project):
    added = ("decision", "Rotate refresh tokens hourly", "--id", "rotate", "--project", "auth")
    assert project.assay("kb", "add", *added).code == 0


def figures(ran):
    return {name: metric["value"] for name, metric in ran.json["metrics"].items()}


def reads_the_manifest(call):
    return "Hourly." if "hourly" in call.body["messages"][0]["content"] else "Daily."


@pytest.mark.parametrize("distractors", [0, 1000])
def test_every_shipped_fixture_is_delivered(project, distractors):
    ran = project.assay("eval", "behavior", "--distractors", distractors, "--json")
    assert (ran.code, figures(ran)["knowledge_utility"]) == (0, 1)
    assert ran.json["counts"]["pass"] == len(shipped_fixtures()) >= 6
    assert not (project.path / "knowledge").exists()
    if distractors:
        assert figures(ran)["rivals"] > 0  # They are no easy ones.


def test_no_shipped_question_gives_its_answer_away():
    for fixture in shipped_fixtures():
        for wanted in fixture.quiz.must_contain:
            assert grading.wording_flaws(fixture.quiz.question, [wanted], []), fixture.id


def test_distractors_are_seeded_and_share_scopes_and_words():
    [fixture] = [each for each in shipped_fixtures() if each.id == "tiers"]
    pages = distractors_for(fixture, 200)
    assert pages == distractors_for(fixture, 200)
    assert len({page.id for page in pages}) == 200
    assert {page.scope for page in pages} > {"global", "project:reports", "domain:health"}
    assert any('"export"' in page.body for page in pages)


@pytest.mark.parametrize(
    ("holds", "fails", "why"),
    [
        ({"selected": ["rotate"]}, {"selected": ["fonts"]}, "was not found relevant"),
        ({"selected": "ROTATE"}, {"selected": "old"}, "is excluded (its status is stale)"),
        ({"selected": {"rotate": "p1"}}, {"selected": {"rotate": "P3"}}, "is selected at P1"),
        ({"excluded": ["old"]}, {"excluded": ["fonts"]}, "fonts should be excluded"),
        ({"excluded": {"old": "stale"}}, {"excluded": {"old": "overdue"}}, 'as "overdue"'),
        ({"not_selected": "fonts"}, {"not_selected": "rotate"}, "should not be selected"),
        ({"gap": False}, {"gap": True}, "should be a gap"),
        ({"text_contains": [["x!", "HOURLY"]]}, {"text_contains": "serif"}, 'lacks "serif"'),
        ({"text_lacks": "serif"}, {"text_lacks": "hourly"}, 'has "hourly"'),
    ],
)
def test_each_expectation_can_hold_and_can_fail(behavior, holds, fails, why):
    assert behavior(expect=holds).code == 0
    ran = behavior(expect=fails)
    assert (ran.code, figures(ran)["knowledge_utility"]) == (1, 0)
    assert why in ran.json["fixtures"][0]["shortfalls"][0]


@pytest.mark.parametrize(("triggers", "fate"), [([], "selected"), (["*"], "excluded")])
def test_a_close_match_outlasts_loose_ones_but_no_triggered_rule(behavior, triggers, fate):
    rules = [
        {"id": f"r{n}", "title": f"Design tokens, rule {n}", "triggers": triggers, **AUTH}
        for n in range(20)
    ]
    close = {"id": "close", "title": "Rotate refresh tokens", "type": "pattern", "scope": "global"}
    assert behavior(pages=[*rules, close], task="Refresh tokens", expect={fate: "close"}).code == 0


def test_an_unwanted_gap_fails(behavior):
    assert behavior(task="Water the plants", expect={"gap": False}).code == 1


@pytest.mark.parametrize("forged", [False, True])
def test_a_receipt_that_proves_something_else_fails(behavior, monkeypatch, forged):
    def store(base, manifest):
        if forged:  # It is whole, and of another text.
            return receipts.store_receipt(base, structs.replace(manifest, text="Nothing."))
        receipt = receipts.store_receipt(base, manifest)
        path = receipts.receipt_path(base.config, receipt.id)
        path.write_text(path.read_text().replace("Issue", "Revoke"))
        return receipt

    monkeypatch.setattr(grading, "store_receipt", store)
    ran = behavior(expect={"receipt": True})
    assert ran.code == 1
    assert ("something else" if forged else "not verify") in ran.json["fixtures"][0]["shortfalls"][
        0
    ]


@pytest.mark.parametrize("pages", [None, PAGES])
def test_receipts_and_indexes_stay_out_of_the_users_state(
    behavior, project, own_page, monkeypatch, pages
):
    monkeypatch.setenv("ASSAY_HOME", str(project.path / "home"))
    assert behavior(pages=pages, expect={"receipt": True}).code == 0
    assert not [path for path in (project.path / "home").glob("*/*") if path.suffix != ".lock"]


def test_own_fixtures_join_the_shipped_ones_and_run_on_the_own_base(project, own_page):
    mine = {key: FIXTURE[key] for key in ("task", "project", "expect")}
    project.write("knowledge/fixtures/mine.yml", [mine, mine | {"id": "second"}])
    ran = project.assay("eval", "behavior", "--json")
    assert ran.code == 0
    assert {"mine-1", "second", "billing-gap"} <= ran.cases.keys()
    assert project.assay("kb", "lint").code == 0
    page = project.path / "knowledge/decisions/rotate.md"
    page.write_text(page.read_text().replace("active", "retracted"))
    assert project.assay("eval", "behavior", "--json").cases["second"]["outcome"] == "fail"


def test_distractors_never_enter_the_own_base(behavior, project, own_page):
    before = sorted((project.path / "knowledge").rglob("*"))
    assert behavior("--distractors", 50, pages=None).code == 0
    assert sorted((project.path / "knowledge").rglob("*")) == before


def test_a_gap_is_not_earned_by_a_slip(behavior, project, own_page):
    gap = {"pages": None, "expect": {"gap": True}}
    ran = behavior(project="auht", **gap)
    assert (ran.code, "Did you mean 'auth'" in ran.err) == (2, True)
    assert behavior("--kb", "knowlege", **gap).code == 2
    project.write("knowledge/broken.md", "No front matter.")
    assert "broken.md" in behavior(**gap).err


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("task:", "taks:", 6, "Did you mean 'task'"),
        ("task: Issue tokens", "task: ''", 6, "needs a text"),
        ("selected:", "selectd:", 8, "Did you mean 'selected'"),
        ("{a: P1}", "{b: P1}", 8, "No page has the id 'b'"),
        ("P1", "P4", 8, "no priority"),
        ("{a: P1}", "[]", 7, "expects nothing"),
        ("pattern", "patern", 3, "Unknown value"),
        ("global", "everywhere", 4, "is not a scope"),
        ("scope:", "scop:", 4, "Did you mean 'scope'"),
        ("    title: Rotate tokens\n", "", 2, "`title` needs a text"),
        ("must_contain: x\n", "", 9, "Nothing grades"),
        ("question: Why?\n", "", 9, "there is none"),
        ("must_contain: x", "must_contain: [[]]", 10, "needs a text"),
    ],
)
def test_a_mistake_is_named_with_its_line(project, old, new, line, words):
    text = (
        "pages:\n  - id: a\n    type: pattern\n    scope: global\n    title: Rotate tokens\n"
        "task: Issue tokens\nexpect:\n  selected: {a: P1}\nquestion: Why?\nmust_contain: x\n"
    )
    project.write("bad.yaml", text.replace(old, new))
    ran = project.assay("eval", "behavior", "bad.yaml")
    assert ran.code == 2
    assert f"bad.yaml:{line}: " in ran.err
    assert words in ran.err


def test_nothing_to_run_is_refused(project, behavior):
    (project.path / "none").mkdir()
    assert "holds no .yaml" in project.assay("eval", "behavior", "none").err
    assert "nothing to ask" in behavior("--llm", "--model", "ollama:fake").err
    assert "go with --llm" in behavior("--model", "ollama:fake").err


def test_the_lift_is_paired_by_seed(behavior, server, model):
    server.script = reads_the_manifest
    ran = behavior("--llm", "--model", model, "--repeats", 2, **QUIZ)
    assert ran.code == 0
    found = figures(ran)
    assert (found["with_manifest"], found["without_manifest"], found["lift"]) == (1, 0, 1)
    assert found["lift_low"] < 0 < found["lift_high"]  # One fixture proves little.
    assert [call.seed for call in server.calls] == [1, 1, 2, 2]
    assert {call.prompt for call in server.calls} == {"How often?"}


@pytest.mark.parametrize(("says", "code"), [("Hourly", 0), ("Daily", 1), ("Hourly or YEARLY", 1)])
def test_a_model_that_ignores_the_manifest_has_no_lift(behavior, server, says, code):
    server.script = says
    ran = behavior("--llm", "--model", "ollama:fake", **QUIZ)
    assert (ran.code, figures(ran)["lift"], figures(ran)["knowledge_utility"]) == (code, 0, 1)


def test_a_broken_call_is_never_a_pass_or_a_wrong_answer(behavior, server):
    server.script = Scripted("Hourly", finish="length")
    ran = behavior("--llm", "--model", "ollama:fake", "--repeats", 1, **QUIZ)
    assert (ran.code, ran.cases["one/answer"]["cause"]) == (3, "output_truncated")
    assert (figures(ran)["with_manifest"], figures(ran)["broken_answers"]) == (0, 2)
    server.script = Scripted(status=401, error="no")
    ran = behavior("--llm", "--model", "ollama:fake", **QUIZ)
    assert (ran.code, figures(ran)["lift"]) == (3, None)
    server.stop()
    assert behavior("--llm", "--model", "ollama:fake", **QUIZ).code == 4


def test_a_recording_replays_and_is_logged(behavior, project, server):
    server.script = reads_the_manifest
    flags = ("--llm", "--model", "ollama:fake", "--distractors", 30)
    recorded = behavior(*flags, "--record", **QUIZ)
    server.stop()
    replayed = behavior(*flags, "--replay", **QUIZ)
    assert (replayed.code, figures(replayed)) == (0, figures(recorded))
    assert "knowledge" in (project.path / "knowledge/log.md").read_text()


@pytest.mark.parametrize("pages", [None, PAGES])
def test_a_private_projects_fixture_stays_on_this_machine(
    behavior, project, server, own_page, pages
):
    project.write("assay.toml", '[projects.auth]\nextract = "local"\n')
    server.script = reads_the_manifest
    assert behavior("--llm", "--model", "openai:fake", pages=pages, **QUIZ).code == 3
    assert not server.calls
    assert behavior("--llm", "--model", "ollama:fake", "--record", pages=pages, **QUIZ).code == 0
    assert not any("How often" in path.read_text() for path in project.path.glob("tapes/*"))


def test_a_private_namesake_does_not_confine_the_shipped_fixtures(project, server):
    project.write("assay.toml", '[projects.auth]\nextract = "local"\n')
    ran = project.assay("eval", "behavior", "--llm", "-m", "openai:fake", "--repeats", 1, "--json")
    assert (ran.json["counts"]["error"], len(server.calls)) == (0, 2 * len(shipped_fixtures()))


def test_a_global_page_that_cites_a_private_one_stays_too(behavior, project, server, own_page):
    project.write("assay.toml", '[projects.auth]\nextract = "local"\n')
    added = ("pattern", "Issue refresh tokens hourly", "--id", "all", "--cites", "rotate")
    assert project.assay("kb", "add", *added, "--scope", "global").code == 0
    keys = {"pages": None, "project": None, "expect": {"selected": "all"}, **QUIZ}
    assert behavior("--llm", "--model", "openai:fake", "--distractors", 5, **keys).code == 3
    assert not server.calls


@pytest.mark.live
def test_a_real_model_is_asked_both_ways(behavior, project, real_model):
    settings = '{max_tokens = 32, truncated = "grade"}'
    alias = f'[models.brief]\nmodel = "{real_model("embedded")}"\nsettings = {settings}\n'
    project.write("assay.toml", alias)
    quiz = QUIZ | {"question": "How often do we rotate refresh tokens?"}
    ran = behavior("--llm", "--model", "brief", "--yes", "--repeats", 1, **quiz)
    [pair] = ran.json["fixtures"][0]["answers"]
    print(json.dumps(pair))
    right, unaided = pair["with_manifest"], pair["without_manifest"]
    assert right["text"]
    assert unaided["text"]
    assert (ran.code == 0) == right["passed"]
    assert figures(ran)["lift"] == right["passed"] - unaided["passed"]
