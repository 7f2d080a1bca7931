import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.evals.comparison.pairing import CaseTracker, Pairable
from assay.ledger.records import CaseContent

WORDS = ["pear", "apple", "mango", "fig", "cherry", "banana", "lime", "date"]
APP = "def answer(vars):\n    return 'ok' if vars['word'] < 'g' else 'no'\n"
SUBJECTS = {
    "model": {"prompt": "{{ word }}"},
    "model and Python check": {"prompt": "{{ word }}", "checks": [{"python": "check.py:check"}]},
    "Python target": {"prompt": None, "target": {"python": "app.py:answer"}},
}


def paired(old, new):
    """Each letter is a row. A capital is that row edited. The result has each new row's old one."""

    def rows(letters):
        return [
            Pairable(
                "suite", str(number), None, None, CaseContent(letter, letter, letter, "checks")
            )
            for number, letter in enumerate(letters, 1)
        ]

    tracks = CaseTracker()
    before = {track: old[int(name[1]) - 1] for name, track in tracks.follow(rows(old)).items()}
    return "".join(before.get(track, "-") for track in tracks.follow(rows(new)).values())


@pytest.mark.parametrize(
    ("old", "new", "partners"),
    [
        ("abcd", "aBcd", "abcd"),
        ("abcd", "ABCD", "abcd"),
        ("abcd", "abcDx", "abcd-"),
        ("abcd", "xaBCd", "-abcd"),
        ("abcd", "bCd", "bcd"),
        ("abcd", "acdx", "acd-"),
        ("abcd", "xabc", "-abc"),
        ("abcde", "edcBa", "edcba"),
        ("aab", "baa", "baa"),
        ("abc", "acc", "abc"),
    ],
)
def test_content_comes_first_and_place_second(old, new, partners):
    assert paired(old, new) == partners


@given(st.text("abcdef", max_size=12), st.randoms(), st.text("xyz", max_size=3))
def test_no_order_and_no_new_row_parts_a_case_from_itself(old, random, added):
    new = "".join(random.sample(old + added, len(old + added)))
    assert paired(old, new) == "".join("-" if letter in added else letter for letter in new)


@pytest.fixture
def fruit(project, server):
    """Writes a suite whose rows have no id. Those before `g` in the alphabet pass."""
    server.script = lambda call: "ok" if call.prompt.split()[-1] < "g" else "no"
    project.write("app.py", APP)
    project.write("check.py", "def check(output, vars):\n    return output == 'ok'\n")

    def write(words, subject="model", **keys):
        project.write("cases.csv", "\n".join(["word", *words]))
        keys = {"cases": "cases.csv", "checks": [{"equals": "ok"}]} | SUBJECTS[subject] | keys
        project.suite(**keys)

    return write


def compared(project):
    return project.assay("compare", "previous", "latest", "--json").json


@pytest.mark.parametrize("subject", SUBJECTS)
def test_sorting_changes_nothing(project, fruit, subject):
    fruit(WORDS, subject, repeats=6)
    project.run()
    fruit(sorted(WORDS), subject, repeats=6)
    assert project.run("--baseline", "latest").code == 0
    found = compared(project)
    assert (found["changes"], found["notes"], found["pass_rate"]["cases"]) == ([], [], 8)
    trends = project.assay("trend", "--json").json["cases"]
    assert [t["recent"] for t in trends] == [["pass"] * 2] * 5 + [["fail"] * 2] * 3
    assert trends[0]["trials"] == 12
    history = project.assay("report", "--json").json["history"]
    assert [run["other_changes"] for run in history] == [[], []]


@pytest.mark.parametrize("subject", SUBJECTS)
@pytest.mark.parametrize("both", [False, True])
def test_runs_of_an_older_ledger_pair_too(project, fruit, as_format_2, subject, both):
    fruit(WORDS, subject)
    project.run()
    as_format_2()
    fruit(sorted(WORDS), subject)
    project.run()
    if both:
        as_format_2()
    found = compared(project)
    assert (found["changes"], found["pass_rate"]["cases"]) == ([], 8)


def test_a_command_pairs_though_it_is_sent_its_id(project, fruit, as_format_2):
    code = APP + "import json, sys\nprint(answer(json.load(sys.stdin)))"
    keys = {"prompt": None, "target": {"command": [sys.executable, "-Sc", code]}}
    fruit(WORDS[:2], **keys)
    project.run()
    as_format_2()
    fruit(WORDS[1::-1], **keys)
    project.run()
    assert compared(project)["changes"] == []


def test_sorting_together_with_a_new_prompt(project, fruit):
    fruit(WORDS)
    project.run()
    fruit(sorted(WORDS), prompt="Now {{ word }}")
    project.run()
    assert compared(project)["changes"] == []


def test_an_edited_row_is_held_to_its_baseline(project, fruit):
    fruit(WORDS, repeats=5)
    project.run()
    fruit(["plum", *(word.replace("fig", "kiwi") for word in WORDS)], repeats=5)
    assert project.run("--baseline", "latest").code == 1
    assert [change["id"] for change in compared(project)["changes"]] == ["5"]


def test_given_ids_win_even_if_they_are_numbers(project, fruit):
    for words in (["apple", "pear"], ["pear", "apple"]):
        fruit([], cases=[{"id": n, "vars": {"word": w}} for n, w in enumerate(words, 1)])
        project.run()
    assert len(compared(project)["changes"]) == 2


def test_a_promptfoo_config_pairs_too(project, server):
    server.script = lambda call: call.prompt
    for words in (["ok", "no", "ok too"], ["no", "ok too", "ok"]):
        tests = [{"vars": {"w": w}, "assert": [{"type": "contains", "value": "ok"}]} for w in words]
        config = {"prompts": ["{{w}}"], "providers": ["ollama:chat:fake"], "tests": tests}
        project.write("promptfooconfig.json", json.dumps(config))
        assert project.assay("run", "promptfooconfig.json").code == 1
    assert compared(project)["changes"] == []


@pytest.mark.parametrize("subject", SUBJECTS)
@pytest.mark.parametrize("is_old", [False, True])
def test_watching_follows_rows(project, fruit, as_format_2, subject, is_old):
    def cycle(*words):
        fruit(words, subject)
        [found] = project.assay("watch", "suite.yaml", "--cycles", 1, "--json").json["cycles"]
        return [title.split()[0] for title in found["regressions"]]

    cycle("apple", "pear", "fig")
    if is_old:
        as_format_2()
    assert cycle("pear", "fig", "apple") == []
    assert cycle("pear", "apple") == []
    assert cycle("pear", "apple", "plum") == []
    assert cycle("lime", "pear", "orange", "plum") == ["suite/3"]
    assert cycle("plum", "orange", "pear", "lime") == []
    [regression] = project.assay("status", "--json").json["regressions"]
    assert regression["id"] == "2"


@pytest.mark.parametrize("subject", SUBJECTS)
def test_regrading_follows_rows(project, fruit, subject):
    fruit(WORDS, subject)
    project.run()
    fruit(["plum", *sorted(WORDS)], subject)
    cases = project.assay("regrade", "--json").json["cases"]
    assert [case["outcome"] for case in cases] == ["error", *["pass"] * 5, *["fail"] * 3]


@pytest.mark.parametrize("subject", ["model", "model and Python check"])
def test_only_what_changed_is_asked_after_sorting(project, server, fruit, subject):
    fruit(WORDS, subject, model="ollama:fake")
    project.run()
    for words in (sorted(WORDS), WORDS[::-1]):
        fruit(words, subject, model="ollama:fake")
        server.calls.clear()
        ran = project.run("--changed")
        assert sorted(call.prompt for call in server.calls) == ["lime", "mango", "pear"]
        assert [(case["id"], case["outcome"] == "pass") for case in ran.json["cases"]] == [
            (str(number), word < "g") for number, word in enumerate(words, 1)
        ]
