"""Marking a run's answers in a real Chromium, and what `models qualify` makes of the file."""

import json
import re
import shlex

import pytest

from assay.ledger.database import Ledger
from assay.reports.html import texts
from assay.testing import Scripted

from ...judge import conftest as judging

judge, locked, qualified = judging.judge, judging.locked, judging.qualified

pytestmark = pytest.mark.live

CRITERION = "Mentions a refund"


@pytest.fixture
def judged_run(project, request):
    """The model says each answer back. The judge looks for the criterion's last word."""

    def run(answers, checks=({"judge": {"criteria": CRITERION, "task": "Be kind."}},), sure=None):
        scripted = request.getfixturevalue("qualified")

        def word(call):
            criterion, work = scripted.asked(call)
            chance = (sure or {}).get(work, 0.999)
            said, other = ("Yes", "No") if criterion.split()[-1] in work else ("No", "Yes")
            return Scripted(said, tokens=[{said: chance, other: 1 - chance}])

        scripted.word = word
        cases = [{"id": f"c{n}", "vars": {"said": said}} for n, said in enumerate(answers)]
        project.run(
            "--judge-model", "ollama:fake", prompt="{{ said }}", cases=cases, checks=[*checks]
        )

    return run


def answer(page):
    return page.locator("#review-subject > div > .answer").text_content()


def rows_in(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def test_doubt_comes_first_and_the_verdict_only_after_the_mark(judged_run, open_report):
    sure = {"A refund, I think.": 0.985, "A refund?": 0.55}
    judged_run(["A refund.", "A refund, I think.", "A refund?"], sure=sure)
    page = open_report()
    page.get_by_role("button", name="c1").click()
    assert page.locator(".checks .chip").text_content() == "99% sure"
    page.keyboard.press("r")
    seen = []
    for key in "gbg":
        assert not re.search(r"[Pp]ass|[Ff]ail|Undecided|sure|The judge", page.inner_text("body"))
        page.keyboard.press(key)
        seen.append((answer(page), page.locator("#review-outcome .badge").first.text_content()))
        page.keyboard.press("Enter")
    assert seen == [
        ("A refund?", "!The judge gave no verdict"),
        ("A refund, I think.", "✕The judge disagrees"),
        ("A refund.", "✓The judge agrees"),
    ]
    assert (
        page.locator("#review-progress").text_content()
        == "2 good, 1 bad · the judge agrees on 1 of 3"
    )


def test_marks_and_notes_survive_a_reload_and_can_be_taken_back(
    judged_run, open_report, save_marks
):
    judged_run(["A refund.", "No.", "Never."])
    page = open_report(at="#review=1")
    page.keyboard.type("gngood, but short\njbjbu")
    page.reload()
    assert page.locator("#review-place").text_content() == "3 of 3"
    page = open_report()
    page.get_by_role("button", name="Review answers").click()
    assert answer(page) == "Never."
    asked = {"criterion": CRITERION, "task": "Be kind."}
    assert rows_in(save_marks(page)) == [
        asked
        | {"work": "A refund.", "verdict": "pass", "note": "good, but short", "case": "suite/c0"},
        asked | {"work": "No.", "verdict": "fail", "case": "suite/c1"},
    ]


def test_the_file_tells_how_far_the_judge_agrees(
    project, judged_run, open_report, save_marks, locked
):
    odd = "A refund\r\nof \u202e5\u2028\x1b euros"
    good = [odd, "Your money back.", *(f"A refund of {n}." for n in range(4))]
    judged_run([*good, *(f"Sorry {n}." for n in range(19)), "Sorry 0."])
    page = open_report(at="#review=1")
    assert page.locator("#review-place").text_content() == "1 of 25"
    page.keyboard.type("gj" * 6 + "bj" * 19)
    assert "the judge agrees on 24 of 25" in page.locator("#review-progress").text_content()
    assert rows_in(save_marks(page))[0]["work"] == odd
    ran = project.assay(*shlex.split(page.locator("#review-command").text_content())[1:])
    assert (ran.code, "It agrees with you on 24 of 25 drafts (96%)." in ran.out) == (0, True)
    assert len(locked()) == 2


def test_each_criterion_is_asked_of_the_reply_that_the_judge_read(
    project, qualified, open_report, save_marks
):
    turns = [
        {"user": "A refund.", "checks": [{"judge": [CRITERION, "Says sorry"]}]},
        {"user": "Bye."},
    ]
    project.run("--judge-model", "ollama:fake", prompt=None, cases=[{"turns": turns}])
    page = open_report(at="#review=1")
    page.keyboard.type("gjb")
    assert [(row["criterion"], row["work"]) for row in rows_in(save_marks(page))] == [
        (CRITERION, "A refund."),
        ("Says sorry", "A refund."),
    ]


def test_a_refused_judge_can_be_given_examples(project, judge, open_report, save_marks):
    judge.always("pass")
    ran = project.run("--judge-model", "ollama:fake", checks=[{"judge": CRITERION}])
    assert ran.case["cause"] == "judge_unqualified"
    page = open_report(at="#review=1")
    page.keyboard.press("b")
    [row] = rows_in(save_marks(page))
    assert (row["criterion"], row["work"], row["verdict"]) == (CRITERION, "Say it.", "fail")


def test_with_no_judge_the_person_says_what_good_means(project, server, open_report, save_marks):
    server.script = ["Hello.", Scripted("Cut sh", finish="length"), "Go away."]
    project.run("-j", 1, repeats=3)
    page = open_report(at="#review=1")
    assert page.locator("#review-place").text_content() == "1 of 2"
    page.get_by_label("Criterion").fill("Is polite")
    page.keyboard.type("\ngjb")
    rows = rows_in(save_marks(page))
    assert {(row["criterion"], row["task"]) for row in rows} == {("Is polite", "Say it.")}
    assert {row["work"] for row in rows} == {"Hello.", "Go away."}


def test_a_page_that_must_cut_keeps_the_most_doubtful_whole(
    judged_run, open_report, save_marks, monkeypatch
):
    monkeypatch.setattr(texts, "BUDGET", 6000)
    answers = [f"A refund {n}{' and more' * 100}" for n in range(10)]
    judged_run(answers, sure={answers[6]: 0.985})
    page = open_report(at="#review=1")
    assert page.locator("#review-place").text_content() == "1 of 1"
    page.keyboard.press("g")
    assert [row["work"] for row in rows_in(save_marks(page))] == [answers[6]]


def test_the_command_never_names_a_file_that_lacks_a_mark(judged_run, open_report, save_marks):
    judged_run(["A refund.", "No."])
    page = open_report(at="#review=1")
    command = page.locator("#review-command")
    for second, key in enumerate("gb"):
        page.clock.set_fixed_time(f"2030-01-02T03:04:0{second}")
        page.keyboard.type(f"{key}j")
        assert not command.is_visible()
        path = save_marks(page)
        assert re.fullmatch(rf"marks-2030010\d-\d+0{second}\.jsonl", path.name)
        assert (path.name in command.inner_text(), len(rows_in(path))) == (True, second + 1)


def test_a_mark_stays_with_its_answer_when_the_run_goes_on(
    project, server, open_report, save_marks
):
    server.script = ["One.", "Two."]
    project.run("-j", 1, repeats=2)
    open_report(at="#review=1").keyboard.type("gjb")
    with Ledger(project.path / ".assay") as ledger, ledger.transaction() as db:
        db.execute("UPDATE samples SET output = 'Asked again.' WHERE output = 'One.'")
    rows = rows_in(save_marks(open_report(at="#review=1")))
    assert [(row["work"], row["verdict"]) for row in rows] == [("Two.", "fail")]


def test_a_calibration_that_was_settled_early_is_not_unfinished(project, judge, open_report):
    project.run("--judge-model", "ollama:fake", checks=[{"judge": CRITERION}])
    [run] = [r for r in project.assay("runs", "--json").json["runs"] if r["command"] != "run"]
    page = open_report(run["run"])
    assert page.locator("button.case").count() < 100
    assert page.locator("#notes").text_content() == ""
    assert page.get_by_role("region", name="By suite").locator(".badge.pass").count() == 2


def test_a_preference_shows_how_sure_the_judge_was(project, qualified, server, open_report):
    def reply(call):
        if not call.prompt.endswith("1 or 2?"):
            return "New"
        new, old = "21" if "<answer1>\nOld" in call.prompt else "12"
        return Scripted(new, tokens=[{new: 0.9, old: 0.1}])

    server.script = reply
    check = {"better_than": {"answer": "Old", "task": "Say it."}}
    project.run("--judge-model", "ollama:fake", checks=[check])
    assert open_report(at="#case=suite/a").locator(".checks .chip").text_content() == "90% sure"
